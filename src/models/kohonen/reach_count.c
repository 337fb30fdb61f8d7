#include "models/kohonen/reach_count.h"

#include <stdlib.h>

_Static_assert((int)MOST_AXES <= (int)MOST_TILED_AXES, "a map can be tiled");

/* Counts the places at this gap along an axis: on average over all winners, or from the middle. */
static double places_at(Geometry geometry, int64_t size, int64_t gap, bool is_mean) {
    if (gap == 0)
        return 1;
    if (is_mean && !geometry.wrap)
        return 2 * (double)(size - gap) / (double)size;
    return 2 * gap < size ? 2 : 1;
}

static int compare_across(const void *left, const void *right) {
    const int64_t a = ((const LineCount *)left)->across, b = ((const LineCount *)right)->across;
    const double x = ((const LineCount *)left)->lines, y = ((const LineCount *)right)->lines;
    return a != b ? (a > b) - (a < b) : (x > y) - (x < y);
}

static Status add_axis(Geometry geometry, int64_t size, bool is_mean, Arena *arena, BoxView *view) {
    const int64_t gaps = is_mean && !geometry.wrap ? size : size / 2 + 1, before = view->count;
    TRY(ARENA_RESIZE(arena, view->counts, before * gaps));
    LineCount *counts = view->counts;
    for (int64_t gap = 1; gap < gaps; gap++)
        for (int64_t at = 0; at < before; at++)
            counts[gap * before + at] =
                (LineCount){widen(geometry, counts[at].across, gap),
                            counts[at].lines * places_at(geometry, size, gap, is_mean)};
    if (before > 1)
        qsort(counts, (size_t)(before * gaps), sizeof *counts, compare_across);
    view->count = 1;
    for (int64_t at = 1; at < before * gaps; at++) {
        if (counts[at].across == counts[view->count - 1].across)
            counts[view->count - 1].lines += counts[at].lines;
        else
            counts[view->count++] = counts[at];
    }
    return PNSIM_OK;
}

/* The longest axis goes last, where it has a closed form; but hexagonal rows must stay rows. */
static Status view_box(const Lattice *lattice, const int64_t *sizes, bool is_mean, Arena *arena,
                       BoxView *view) {
    int last = lattice->axes - 1;
    for (int axis = 0; !lattice->geometry.hexagonal && axis < lattice->axes; axis++)
        last = sizes[axis] > sizes[last] ? axis : last;
    *view = (BoxView){arena_copy(arena, &(LineCount){0, 1}, 1, sizeof(LineCount)), 1, sizes[last]};
    TRY(arena_status(arena));
    for (int axis = 0; axis < lattice->axes; axis++)
        if (axis != last)
            TRY(add_axis(lattice->geometry, sizes[axis], is_mean, arena, view));
    return PNSIM_OK;
}

/* A run of consecutive nodes counts as the box of whole lines that it would fill. */
static Tile strip_of(const Lattice *lattice, int64_t nodes) {
    Tile strip = {{0}};
    for (int axis = lattice->axes - 1; axis >= 0; axis--) {
        strip.sizes[axis] = min64(nodes, lattice->sizes[axis]);
        nodes = divide_up(nodes, lattice->sizes[axis]);
    }
    return strip;
}

Status reach_counter_create(Lattice lattice, NodeSet nodes, int64_t pns, Arena *arena,
                            ReachCounter *counter) {
    const PnTiles *tiling = nodes.tiling;
    *counter =
        (ReachCounter){.lattice = lattice,
                       .shapes = tiling ? tiling->shapes : NULL,
                       .tile_count = tiling ? tiling->shape_count : 1,
                       .most_nodes = tiling ? tiling->most_nodes : divide_up(lattice.nodes, pns)};
    const Tile strip = strip_of(&lattice, counter->most_nodes);
    TRY(view_box(&lattice, lattice.sizes, true, arena, &counter->map));
    counter->lines = counter->map.count;
    for (int tile = 0; tile < counter->tile_count; tile++) {
        TRY(view_box(&lattice, (tiling ? &tiling->shapes[tile] : &strip)->sizes, false, arena,
                     &counter->tiles[tile]));
        counter->lines += counter->tiles[tile].count;
    }
    return PNSIM_OK;
}

/* The gaps in whole columns that are within reach, to one side and to the other. */
static bool find_sides(Geometry geometry, int64_t across, int64_t limit, int64_t sides[2]) {
    if (across > (geometry.hexagonal ? reach_across(geometry, 0, limit) : limit))
        return false;
    const int64_t along = reach_along(geometry, across, limit), is_shifted = across % 2;
    /* In a shifted row the nearest nodes are half a cell away, one of which counts as gap 0. */
    sides[0] = geometry.hexagonal ? (along + 2 - is_shifted) / 2 - 1 : along;
    sides[1] = geometry.hexagonal ? (along + is_shifted) / 2 : along;
    return true;
}

/* Returns the mean number of places from gap 1 up to this one, on one side of a winner. */
static double mean_places_beside(int64_t columns, int64_t gap) {
    const double most = (double)clamp64(gap, 0, columns - 1);
    return most - most * (most + 1) / 2 / (double)columns;
}

double reach_mean(const ReachCounter *counter, int64_t limit) {
    const Geometry geometry = counter->lattice.geometry;
    const BoxView *map = &counter->map;
    double nodes = 0;
    int64_t sides[2];
    for (const LineCount *at = map->counts;
         at < map->counts + map->count && find_sides(geometry, at->across, limit, sides); at++) {
        const double places = geometry.wrap
                                  ? (double)min64(map->columns, sides[0] + 1 + sides[1])
                                  : (sides[0] >= 0) + mean_places_beside(map->columns, sides[0]) +
                                        mean_places_beside(map->columns, sides[1]);
        nodes += at->lines * places;
    }
    return nodes;
}

int64_t reach_busiest(const ReachCounter *counter, int64_t limit) {
    int64_t most = 0, sides[2];
    for (const BoxView *tile = counter->tiles; tile < counter->tiles + counter->tile_count;
         tile++) {
        int64_t nodes = 0;
        for (const LineCount *at = tile->counts;
             at < tile->counts + tile->count &&
             find_sides(counter->lattice.geometry, at->across, limit, sides);
             at++)
            nodes += (int64_t)at->lines * min64(tile->columns, sides[0] + 1 + sides[1]);
        most = max64(most, nodes);
    }
    return min64(most, counter->most_nodes);
}

/* A run takes whole slices of the box along each axis in turn, and what is left along the next. */
static int64_t window_in_run(const Lattice *lattice, const int64_t *sizes, int64_t limit,
                             int64_t run) {
    const Geometry geometry = lattice->geometry;
    const int64_t across = 2 * reach_across(geometry, 0, limit) + 1;
    const int64_t along = (geometry.hexagonal ? 1 : 2) * reach_along(geometry, 0, limit) + 1;
    int64_t slice = 1, whole = 1, rest = 0;
    for (int axis = lattice->axes - 1; axis >= 0; axis--) {
        const int64_t side = min64(axis == lattice->axes - 1 ? along : across, sizes[axis]);
        rest = min64(run / slice % sizes[axis] * whole + rest, side * whole);
        whole *= side;
        slice *= sizes[axis];
    }
    return run >= slice ? whole : rest;
}

int64_t reach_window(const ReachCounter *counter, int64_t limit, int64_t groups) {
    const Lattice *lattice = &counter->lattice;
    int64_t most = 0;
    for (int tile = 0; tile < counter->tile_count; tile++)
        most = max64(most,
                     window_in_run(lattice,
                                   counter->shapes ? counter->shapes[tile].sizes : lattice->sizes,
                                   limit, divide_up(counter->most_nodes, groups)));
    return most;
}
