#include "models/kohonen/neighbourhood.h"

#include <stdlib.h>

#include "models/common.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum { TINY_NODES = 128, TINY_WEIGHTS = 1024 };

/* This is a choice of place on each of the first few axes. */
typedef struct {
    int64_t number; /* among all such choices, the last axis running fastest */
    int64_t across;
    int64_t gaps; /* from the winner, summed over those axes */
} LatticeLine;

/* The walk over lines branches on these, so that it can be compiled for the common case. */
typedef struct {
    Geometry geometry;
    bool even;
} Style;

static Status create_footprints(const Lattice *lattice, Range nodes, Arena *arena,
                                Footprints *footprints) {
    const int64_t pairs = lattice->nodes * nodes.count;
    TRY(ARENA_NEW(arena, footprints->measures, pairs));
    TRY(ARENA_NEW(arena, footprints->pulls, pairs + PULL_MARGIN));
    for (int64_t pair = 0; pair < pairs; pair++)
        footprints->measures[pair] =
            lattice_measure(lattice, pair / nodes.count, nodes.first + pair % nodes.count);
    return ARENA_NEW(arena, footprints->stamps, lattice->nodes);
}

Status neighbourhood_create(const Config *config, const CodebookShape *shape, Codebook *codebook,
                            Shortlist *shortlist, Arena *arena, Neighbourhood *neighbourhood) {
    *neighbourhood =
        (Neighbourhood){.config = config,
                        .rule = rule_of(&config->kohonen),
                        .lattice = lattice_of(&config->kohonen),
                        .share = shape->share,
                        .holds_all = shape->count == lattice_of(&config->kohonen).nodes,
                        .codebook = codebook,
                        .shortlist = shortlist,
                        .motion = {.spans = neighbourhood->spans,
                                   .pull.raw = ~0,
                                   .has_masks = rule_of(&config->kohonen)->even}};
    for (int square = 0; square < KNOWN_ROOTS; square++)
        neighbourhood->roots[square] = (uint8_t)whole_root(square);
    const Lattice *lattice = &neighbourhood->lattice;
    if (!neighbourhood->rule->even)
        TRY(profiles_create(&config->kohonen, lattice, arena, &neighbourhood->profiles));
    const bool tiny = share_is_slice(&shape->share) && lattice->nodes <= TINY_NODES &&
                      lattice->nodes * shape->inputs <= TINY_WEIGHTS;
    if (tiny && (neighbourhood->rule->even || neighbourhood->profiles.table))
        TRY(create_footprints(lattice, shape->share.range, arena, &neighbourhood->footprints));
    return PNSIM_OK;
}

static void flush(Neighbourhood *hood) {
    codebook_move(hood->codebook, &hood->motion);
    if (hood->shortlist)
        shortlist_follow(hood->shortlist, &hood->motion);
    hood->motion.count = 0;
}

/* Adds those of `nodes` that lie within `line`. */
SPECIALISED void add_span(Neighbourhood *hood, Range line, Range nodes, const Word *pulls) {
    const Range moved = range_overlap(line, nodes);
    if (moved.count > 0)
        hood->spans[hood->motion.count++] =
            (NodeSpan){moved, pulls ? pulls + (moved.first - nodes.first) : NULL};
}

SPECIALISED Cut cut_at(const Neighbourhood *hood, Geometry geometry, int64_t across) {
    const int64_t columns = hood->lattice.columns;
    const int staggered = geometry.hexagonal && across % 2;
    const bool known =
        geometry.metric == METRIC_EUCLIDEAN && !geometry.hexagonal && hood->limit < KNOWN_ROOTS;
    const int64_t along =
        known ? hood->roots[hood->limit - across] : reach_along(geometry, across, hood->limit);
    const int64_t side = geometry.hexagonal ? (along + 2 - staggered) / 2 : along + 1;
    return (Cut){across, min64(side, geometry.wrap ? (columns - staggered) / 2 + 1 : columns),
                 staggered};
}

SPECIALISED const Word *pulls_of(Neighbourhood *hood, LatticeLine line, Cut cut) {
    Profiles *profiles = &hood->profiles;
    const int64_t slot = line.gaps & (profiles->slots - 1);
    const ProfileTag tag = profiles->tags[slot];
    if (tag.generation != profiles->generation || tag.across != cut.across) {
        if (tag.generation == profiles->generation)
            flush(hood); /* waiting spans may still point into the slot */
        profiles_fill(profiles, slot, cut);
    }
    return profiles_slot(profiles, slot);
}

SPECIALISED void visit_line(Neighbourhood *hood, Style style, LatticeLine line) {
    const int64_t columns = hood->lattice.columns, start = line.number * columns;
    const Range whole = {start, columns};
    const Cut cut = cut_at(hood, style.geometry, line.across);
    if (cut.side == 0)
        return;
    if (hood->motion.count >= MOST_SPANS)
        flush(hood);
    const Word *pulls = style.even ? NULL : pulls_of(hood, line, cut);

    /* Odd rows lie half a cell to the right, so their cut begins a column sooner. */
    const int64_t middle =
        hood->centre[hood->lattice.axes - 1] - (cut.staggered && line.number % 2);
    Range nodes = {start + middle - (cut.side - 1), 2 * cut.side - 1 + cut.staggered};
    if (style.geometry.wrap)
        nodes.count = min64(nodes.count, columns);
    add_span(hood, whole, nodes, pulls);
    if (style.geometry.wrap) {
        const int64_t turn = nodes.first < start ? columns : -columns;
        add_span(hood, whole, (Range){nodes.first + turn, nodes.count}, pulls);
    }
}

/* At least so many lines from this one on have no node on this rank. */
SPECIALISED int64_t foreign_lines(const Neighbourhood *hood, int64_t line) {
    const Share *share = &hood->share;
    const int64_t columns = hood->lattice.columns;
    const int64_t start = share->period ? line * columns % share->period : line * columns;
    if (start >= range_end(share->range))
        return share->period ? (share->period - start + share->range.first) / columns : INT64_MAX;
    return start + columns > share->range.first ? 0 : (share->range.first - start) / columns;
}

static void visit_axis(Neighbourhood *hood, int axis, LatticeLine outer);

SPECIALISED void walk_axis(Neighbourhood *hood, Style style, int axis, LatticeLine outer) {
    const Geometry geometry = style.geometry;
    const int64_t size = hood->lattice.sizes[axis], centre = hood->centre[axis];
    const int64_t reach = reach_across(geometry, outer.across, hood->limit);
    const int64_t before = min64(reach, geometry.wrap ? (size - 1) / 2 : centre);
    const int64_t after = min64(reach, geometry.wrap ? size / 2 : size - 1 - centre);
    const bool innermost = axis == hood->lattice.axes - 2;
    for (int64_t offset = -before; offset <= after; offset++) {
        int64_t place = centre + offset;
        if (geometry.wrap)
            place += place < 0 ? size : place < size ? 0 : -size;
        const int64_t gap = llabs(offset);
        const LatticeLine line = {outer.number * size + place, widen(geometry, outer.across, gap),
                                  outer.gaps + gap};
        const int64_t foreign =
            innermost && !hood->holds_all ? foreign_lines(hood, line.number) : 0;
        if (foreign > 0)
            offset += min64(foreign, size - place) - 1;
        else if (innermost)
            visit_line(hood, style, line);
        else
            visit_axis(hood, axis + 1, line);
    }
}

static void visit_axis(Neighbourhood *hood, int axis, LatticeLine outer) {
    const Geometry geometry = hood->lattice.geometry;
    if (geometry.hexagonal || geometry.wrap)
        walk_axis(hood, (Style){geometry, hood->rule->even}, axis, outer);
    else if (!hood->rule->even)
        walk_axis(hood, (Style){{.metric = geometry.metric}, false}, axis, outer);
    else if (geometry.metric == METRIC_EUCLIDEAN)
        walk_axis(hood, (Style){{.metric = METRIC_EUCLIDEAN}, true}, axis, outer);
    else
        walk_axis(hood, (Style){{.metric = geometry.metric}, true}, axis, outer);
}

static void add_lines(Neighbourhood *hood, int64_t winner) {
    for (int axis = hood->lattice.axes - 1; axis > 0; axis--) {
        hood->centre[axis] = winner % hood->lattice.sizes[axis];
        winner /= hood->lattice.sizes[axis];
    }
    hood->centre[0] = winner;
    visit_axis(hood, 0, (LatticeLine){0});
}

static void draw_footprint(const Neighbourhood *hood, int64_t winner, Word *pulls) {
    const int64_t count = hood->share.range.count, limit = hood->limit;
    const int64_t *measures = hood->footprints.measures + winner * count;
    const Word *table = hood->profiles.table;
    for (int64_t i = 0; i < count; i++)
        pulls[i].raw = -(measures[i] <= limit) & (table ? table[measures[i]].raw : ~0);
}

static void add_footprint(Neighbourhood *hood, int64_t winner) {
    Word *pulls = hood->footprints.pulls + winner * hood->share.range.count;
    const int64_t stamp = hood->rule->even ? hood->limit + 1 : hood->profiles.generation;
    if (hood->footprints.stamps[winner] != stamp)
        draw_footprint(hood, winner, pulls);
    hood->footprints.stamps[winner] = stamp;
    hood->spans[hood->motion.count++] = (NodeSpan){hood->share.range, pulls};
}

static void set_limit(Neighbourhood *hood, double reach) {
    if (reach >= hood->least_reach && reach < hood->next_reach)
        return;
    const Lattice *lattice = &hood->lattice;
    hood->limit = lattice_limit(lattice, reach);
    hood->least_reach = distance_of(lattice->geometry, hood->limit);
    hood->next_reach =
        hood->limit < lattice->widest ? distance_of(lattice->geometry, hood->limit + 1) : INFINITY;
}

void neighbourhood_move(Neighbourhood *neighbourhood, int64_t winner, const Setting *setting,
                        int64_t presentation) {
    const Config *config = neighbourhood->config;
    const KohonenConfig *map = &config->kohonen;
    const NeighbourhoodRule *rule = neighbourhood->rule;
    const double reach = rule->reach(setting, config, presentation);
    if (reach < 0)
        return;
    set_limit(neighbourhood, reach);
    Motion *motion = &neighbourhood->motion;
    if (rule->even)
        motion->pull = pull_of(rule->strength(setting, map, 0), map->format.is_float, PULL_BITS);
    else
        profiles_set(&neighbourhood->profiles, setting, neighbourhood->limit);
    if (map->rounding == ROUND_STOCHASTIC)
        motion->rounding_key = update_key(config->seed, RANDOM_ROUNDING, presentation, 0);
    if (neighbourhood->footprints.pulls)
        add_footprint(neighbourhood, winner);
    else
        add_lines(neighbourhood, winner);
    flush(neighbourhood);
}
