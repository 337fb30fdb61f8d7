/* A box is cut into slabs by one prime factor of its stations at a time. */
#include "machine/tiles.h"

/* A large prime would leave thin strips, so two unequal halves are better unless it divides. */
enum { LARGEST_PRIME_CUT = 5 };

typedef struct {
    int axis;
    int64_t parts, stations, span;
} Cut;

PnTiles pn_tiles_of(const MachineConfig *machine, const int64_t *sizes, int axes) {
    PnTiles tiling = {.axes = axes, .pns = machine->pns, .levels = 1, .spans = {1}};
    for (int axis = 0; axis < axes; axis++)
        tiling.map.sizes[axis] = sizes[axis];
    for (int level = 0; level < machine_level_count(machine) - 1; level++) {
        const int64_t span = tiling.spans[level] * machine->levels[level].size;
        if (span == 0 || span >= machine->pns)
            break;
        tiling.spans[tiling.levels++] = span;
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

/* An even cut matters most, and then a long axis. Gives how uneven the best is, from 1 up. */
static double choose_axis(const PnTiles *tiling, const Tile *tile, int64_t parts, int *best) {
    int64_t longest = 1;
    for (int axis = 0; axis < tiling->axes; axis++)
        longest = max64(longest, tile->sizes[axis]);
    double least = 0, unevenness = 1;
    for (int axis = 0; axis < tiling->axes; axis++) {
        const double size = (double)max64(tile->sizes[axis], 1);
        const double uneven = (double)(divide_up((int64_t)size, parts) * parts) / size;
        const double cost = uneven + 0.05 * ((double)longest / size - 1);
        if (axis == 0 || cost < least) {
            least = cost;
            unevenness = uneven;
            *best = axis;
        }
    }
    return unevenness;
}

static Cut cut_of(const PnTiles *tiling, const Tile *tile, int64_t pns) {
    int level = tiling->levels - 1;
    while (tiling->spans[level] >= pns)
        level--;
    Cut cut = {.span = tiling->spans[level], .stations = divide_up(pns, tiling->spans[level])};
    cut.parts = largest_factor(cut.stations);
    if (choose_axis(tiling, tile, cut.parts, &cut.axis) > 1 && cut.parts > LARGEST_PRIME_CUT)
        choose_axis(tiling, tile, cut.parts = 2, &cut.axis);
    return cut;
}

/* A part's PNs, counted from the box's first. */
static Range pns_of_part(Cut cut, int64_t pns, int64_t part) {
    const Range stations = split_share(cut.stations, cut.parts, (Range){part, 1});
    return range_overlap((Range){stations.first * cut.span, stations.count * cut.span},
                         (Range){0, pns});
}

/* Each part gets a length in proportion to its PNs. */
static Range slab_of(int64_t size, int64_t pns, Range own) {
    return split_share(size, pns, own);
}

int64_t pn_tiles_owner(const PnTiles *tiling, int64_t node) {
    int64_t place[MOST_TILED_AXES];
    for (int axis = tiling->axes - 1; axis >= 0; node /= tiling->map.sizes[axis--])
        place[axis] = node % tiling->map.sizes[axis];
    Tile tile = tiling->map;
    Range pns = {0, tiling->pns};
    while (pns.count > 1) {
        const Cut cut = cut_of(tiling, &tile, pns.count);
        const int64_t station =
            split_owner(tile.sizes[cut.axis], pns.count, place[cut.axis]) / cut.span;
        const Range own =
            pns_of_part(cut, pns.count, split_owner(cut.stations, cut.parts, station));
        const Range slab = slab_of(tile.sizes[cut.axis], pns.count, own);
        place[cut.axis] -= slab.first;
        tile.sizes[cut.axis] = slab.count;
        pns = (Range){pns.first + own.first, own.count};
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
    Tile tile = tiling->map;
    for (int64_t pns = tiling->pns; pns > 1;) {
        const Cut cut = cut_of(tiling, &tile, pns);
        const Range own =
            pns_of_part(cut, pns, split_owner(cut.stations, cut.parts, pn / cut.span));
        tile.sizes[cut.axis] = slab_of(tile.sizes[cut.axis], pns, own).count;
        pn -= own.first;
        pns = own.count;
    }
    return nodes_in(tiling, &tile);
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

/* A part like one of the two before it holds nothing new. */
static void find_shapes(PnTiles *tiling, Tile *tile, Range pns) {
    if (pns.count == 1) {
        note_tile(tiling, tile, pns.first);
        return;
    }
    const Cut cut = cut_of(tiling, tile, pns.count);
    const int64_t size = tile->sizes[cut.axis];
    Range seen[2] = {{0}}; /* a length and its PNs */
    for (int64_t part = 0; part < cut.parts; part++) {
        const Range own = pns_of_part(cut, pns.count, part);
        const int64_t length = tile->sizes[cut.axis] = slab_of(size, pns.count, own).count;
        Range *like = &seen[length % 2];
        if (length > 0 && (like->first != length || like->count != own.count))
            find_shapes(tiling, tile, (Range){pns.first + own.first, own.count});
        *like = (Range){length, own.count};
    }
    tile->sizes[cut.axis] = size;
}

void pn_tiles_find_shapes(PnTiles *tiling) {
    Tile tile = tiling->map;
    find_shapes(tiling, &tile, (Range){0, tiling->pns});
}
