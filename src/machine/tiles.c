/*
 * A box is cut into equal slabs by one prime factor of its stations at a time. Where that does not
 * come out even, it is cut in two, with lines and stations as nearly in proportion as can be.
 */
#include "machine/tiles.h"

#include <math.h>
#include <string.h>

enum { KNOWN_BOXES = 1021, KNOWN_AXES = 3, KNOWN_DEPTHS = 32 };
enum { MANY_CHIPS = 16, MOST_IDLE_CHIPS = 128 };

typedef struct {
    int axis;
    int64_t parts;
    int64_t lines, pns; /* of each part but the last, which takes the rest */
    double cost;
} Cut;

PnTiles pn_tiles_of(const MachineConfig *machine, int64_t pns, const int64_t *sizes, int axes) {
    PnTiles tiling = {.axes = axes, .pns = pns, .levels = 1, .spans = {1}};
    for (int axis = 0; axis < axes; axis++)
        tiling.whole.sizes[axis] = sizes[axis];
    const int64_t slices = machine->split_inputs;
    int64_t span = 1;
    for (int level = 0; level < machine_level_count(machine) - 1; level++) {
        span *= machine->levels[level].size;
        if (span == 0 || span / slices >= pns)
            break;
        if (span % slices == 0)
            tiling.spans[tiling.levels++] = span / slices;
    }
    return tiling;
}

/* It looks for small factors only, and takes what they leave as one. */
static int64_t largest_factor(int64_t number) {
    static const int primes[] = {2, 3, 5, 7, 11, 13};
    for (int index = 0; index < COUNT_OF(primes) && number > primes[index]; index++)
        while (number > primes[index] && number % primes[index] == 0)
            number /= primes[index];
    return number;
}

static int64_t nearest_share(int64_t whole, int64_t part, int64_t of) {
    return (int64_t)((double)whole * (double)part / (double)of + 0.5);
}

/* Its cost is the load of the fuller part's PNs, over the mean. */
static Cut cut_along(int axis, int64_t size, int64_t pns, int64_t span) {
    const int64_t stations = divide_up(pns, span), parts = largest_factor(stations);
    if (size % parts == 0 && pns % span == 0)
        return (Cut){axis, parts, size / parts, pns / parts, 1};
    int64_t lines = nearest_share(size, stations / 2 * span, pns);
    const int64_t own = span * clamp64(nearest_share(pns, lines, size * span), 1, stations - 1);
    lines = nearest_share(size, own, pns);
    const double fuller =
        fmax((double)lines / (double)own, (double)(size - lines) / (double)(pns - own));
    return (Cut){axis, 2, lines, own, fuller * (double)pns / (double)size};
}

/* An even cut matters most, and then a long axis. */
static Cut cut_of(const PnTiles *tiling, const Tile *tile, int64_t pns) {
    int level = tiling->levels - 1;
    while (tiling->spans[level] >= pns)
        level--;
    int64_t longest = 1;
    for (int axis = 0; axis < tiling->axes; axis++)
        longest = max64(longest, tile->sizes[axis]);
    Cut best = {.cost = INFINITY};
    for (int axis = 0; axis < tiling->axes; axis++) {
        Cut cut = cut_along(axis, tile->sizes[axis], pns, tiling->spans[level]);
        cut.cost += 0.05 * ((double)longest / (double)tile->sizes[axis] - 1);
        best = cut.cost < best.cost ? cut : best;
    }
    return best;
}

/* Narrows a box, and its PNs, to one part. */
static void take_part(Cut cut, int64_t part, Tile *tile, Range *pns) {
    const bool is_last = part == cut.parts - 1;
    tile->sizes[cut.axis] = is_last ? tile->sizes[cut.axis] - part * cut.lines : cut.lines;
    *pns = (Range){pns->first + part * cut.pns, is_last ? pns->count - part * cut.pns : cut.pns};
}

int64_t pn_tiles_owner(const PnTiles *tiling, int64_t node) {
    int64_t place[MOST_TILED_AXES];
    for (int axis = tiling->axes - 1; axis >= 0; node /= tiling->whole.sizes[axis--])
        place[axis] = node % tiling->whole.sizes[axis];
    Tile tile = tiling->whole;
    Range pns = {0, tiling->used_pns};
    while (pns.count > 1) {
        const Cut cut = cut_of(tiling, &tile, pns.count);
        const int64_t part = cut.lines ? min64(place[cut.axis] / cut.lines, cut.parts - 1) : 1;
        place[cut.axis] -= part * cut.lines;
        take_part(cut, part, &tile, &pns);
    }
    return pns.first;
}

static int64_t nodes_in(const PnTiles *tiling, const Tile *tile) {
    int64_t nodes = 1;
    for (int axis = 0; axis < tiling->axes; axis++)
        nodes *= tile->sizes[axis];
    return nodes;
}

int64_t pn_tiles_nodes_on(const PnTiles *tiling, int64_t pn) {
    if (pn >= tiling->used_pns)
        return 0;
    Tile tile = tiling->whole;
    for (Range pns = {0, tiling->used_pns}; pns.count > 1 && nodes_in(tiling, &tile) > 0;) {
        const Cut cut = cut_of(tiling, &tile, pns.count);
        take_part(cut, min64((pn - pns.first) / cut.pns, cut.parts - 1), &tile, &pns);
    }
    return nodes_in(tiling, &tile);
}

/* The boxes at one depth are mostly alike, so each depth remembers its last cut. */
typedef struct {
    int64_t pns, sizes[KNOWN_AXES];
    Cut cut;
} KnownCut;

typedef struct {
    const PnTiles *tiling;
    const TileVisitor *visitor;
    TileBox box;
    KnownCut cuts[KNOWN_DEPTHS];
} Visit;

static Cut cut_at(Visit *visit, int depth, int64_t pns) {
    const Tile *tile = &visit->box.tile;
    KnownCut *known = &visit->cuts[depth % KNOWN_DEPTHS];
    if (known->pns != pns || visit->tiling->axes > KNOWN_AXES ||
        memcmp(known->sizes, tile->sizes, sizeof known->sizes) != 0) {
        *known = (KnownCut){pns, .cut = cut_of(visit->tiling, tile, pns)};
        memcpy(known->sizes, tile->sizes, sizeof known->sizes);
    }
    return known->cut;
}

static void visit_box(Visit *visit, int depth, Range pns, bool is_full) {
    const TileVisitor *visitor = visit->visitor;
    TileBox *box = &visit->box;
    const int64_t all = nodes_in(visit->tiling, &box->tile);
    const int64_t found = is_full || all == 0 ? all : visitor->count(visitor->counted, box);
    if (found == 0)
        return;
    if (pns.count == 1 || found == pns.count * visit->tiling->most_nodes) {
        visitor->take(visitor->taker, pns, found / pns.count);
        return;
    }
    const Cut cut = cut_at(visit, depth, pns.count);
    const Range whole = {box->origin.sizes[cut.axis], box->tile.sizes[cut.axis]};
    for (int64_t part = 0; part < cut.parts; part++) {
        Range own = pns;
        take_part(cut, part, &box->tile, &own);
        box->origin.sizes[cut.axis] += part * cut.lines;
        visit_box(visit, depth + 1, own, found == all);
        box->origin.sizes[cut.axis] = whole.first;
        box->tile.sizes[cut.axis] = whole.count;
    }
}

void pn_tiles_visit(const PnTiles *tiling, const TileVisitor *visitor) {
    visit_box(&(Visit){tiling, visitor, .box.tile = tiling->whole}, 0, (Range){0, tiling->used_pns},
              false);
}

static bool fits_in(const PnTiles *tiling, const Tile *tile, const Tile *other) {
    for (int axis = 0; axis < tiling->axes; axis++)
        if (tile->sizes[axis] > other->sizes[axis])
            return false;
    return true;
}

/* With no room for another shape, the last one grows to hold it. */
static void note_tile(PnTiles *tiling, const Tile *tile, int64_t pn) {
    if (nodes_in(tiling, tile) > tiling->most_nodes) {
        tiling->most_nodes = nodes_in(tiling, tile);
        tiling->fullest_pn = pn;
    }
    int kept = 0;
    for (int shape = 0; shape < tiling->shape_count; shape++)
        if (fits_in(tiling, tile, &tiling->shapes[shape]))
            return;
    for (int shape = 0; shape < tiling->shape_count; shape++)
        if (!fits_in(tiling, &tiling->shapes[shape], tile))
            tiling->shapes[kept++] = tiling->shapes[shape];
    if (kept < MOST_TILE_SHAPES)
        tiling->shapes[kept++] = *tile;
    for (int axis = 0; axis < tiling->axes; axis++)
        tiling->shapes[kept - 1].sizes[axis] =
            max64(tiling->shapes[kept - 1].sizes[axis], tile->sizes[axis]);
    tiling->shape_count = kept;
}

typedef struct {
    Tile tile;
    int64_t pns;
} KnownBox;

/* A box like an earlier one holds nothing new, and most are. */
static void find_shapes(PnTiles *tiling, const Tile *tile, Range pns, KnownBox *boxes) {
    const int64_t nodes = nodes_in(tiling, tile);
    KnownBox *known = &boxes[(uint64_t)(31 * nodes + 7 * tile->sizes[0] + pns.count) % KNOWN_BOXES];
    const size_t bytes = (size_t)tiling->axes * sizeof *tile->sizes;
    if (nodes == 0 || (known->pns == pns.count && memcmp(&known->tile, tile, bytes) == 0))
        return;
    *known = (KnownBox){*tile, pns.count};
    if (pns.count == 1) {
        note_tile(tiling, tile, pns.first);
        return;
    }
    const Cut cut = cut_of(tiling, tile, pns.count);
    for (int64_t part = 0; part < cut.parts; part += cut.parts - 1) {
        Tile slab = *tile;
        Range own = pns;
        take_part(cut, part, &slab, &own);
        find_shapes(tiling, &slab, own, boxes);
    }
}

static void try_pns(PnTiles *best, int64_t pns, KnownBox *boxes) {
    PnTiles tiling = *best;
    tiling.used_pns = pns;
    tiling.most_nodes = tiling.shape_count = 0;
    for (int box = 0; box < KNOWN_BOXES; box++)
        boxes[box].pns = 0;
    find_shapes(&tiling, &tiling.whole, (Range){0, pns}, boxes);
    if (best->used_pns == 0 || tiling.most_nodes < best->most_nodes)
        *best = tiling;
}

/*
 * Fewer chips may cut more evenly, so the last ones stay idle where that makes the fullest PN
 * lighter. Among many, a chip that is not full always does, or one more PN could spoil the cuts.
 */
void pn_tiles_find_shapes(PnTiles *tiling) {
    KnownBox boxes[KNOWN_BOXES];
    const int64_t nodes = nodes_in(tiling, &tiling->whole);
    const int64_t chip = tiling->levels > 1 ? tiling->spans[1] : 1, full = tiling->pns / chip;
    try_pns(tiling, full >= MANY_CHIPS && nodes > tiling->pns ? full * chip : tiling->pns, boxes);
    for (int64_t chips = (tiling->used_pns - 1) / chip;
         chips >= max64(full - MOST_IDLE_CHIPS, 1) &&
         divide_up(nodes, chips * chip) < tiling->most_nodes && nodes > tiling->pns;
         chips--)
        try_pns(tiling, chips * chip, boxes);
}
