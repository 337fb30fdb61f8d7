/*
 * This searches only the tiles that could hold the answer. No node of a tile is nearer the input
 * than the tile's box is, in the coarse measure and in float too, since rounding keeps order.
 */
#include "kernels/vector/codebook_visit.h"

/* ---- Bounds ---- */

VECTOR_INLINE uint32_t *present_bounds(const Boxes *boxes) {
    return boxes->bounds[boxes->turn];
}

/* Bounds the groups that were not bounded ahead, and gives the least bound of all. */
VECTOR_INLINE uint32_t bound_groups(const Codebook *book, Measure measure) {
    const Codebook local = *book; /* no store through a vector can touch a copy */
    U32 *bounds = (U32 *)present_bounds(&local.boxes), least = u32_all(UINT32_MAX);
    uint16_t *bounded = local.boxes.bounded;
    const int turn = 1 << local.boxes.turn;
    for (int64_t group = 0; group < local.boxes.groups; group += 2) {
        if (!(bounded[group] & bounded[group + 1] & turn))
            bound_pair(&local, measure, group, bounds);
        least = u32_min(least, u32_min(bounds[group], bounds[group + 1]));
        UNROLLED (g, 2)
            bounded[group + g] &= (uint16_t) ~(turn | GROUP_MOVED);
    }
    return u32_least_lane(least);
}

/* A group that has just moved is in cache, and is likely to move again. */
VECTOR_INLINE void bound_ahead(const Codebook *book, Measure measure, Range groups) {
    const Codebook local = *book;
    for (int64_t group = groups.first; group < range_end(groups); group++) {
        if (local.boxes.bounded[group] & (1 << local.boxes.turn | GROUP_MOVED))
            continue;
        const U32 *box = group_boxes(&local, measure.cells, group);
        U32 sums[BOUNDED_AT_ONCE] = {0};
        for (int64_t cell = 0; cell < measure.cells; cell++, box += 2) {
            __builtin_prefetch(box + 2 * measure.cells);
            UNROLLED (turn, BOUNDED_AT_ONCE)
                sums[turn] = add_box(measure, sums[turn], u32_all(local.boxes.coming[turn][cell]),
                                     box, local.coarse_shift);
        }
        UNROLLED (turn, BOUNDED_AT_ONCE)
            ((U32 *)local.boxes.bounds[turn])[group] =
                finish_bounds(&local, measure, group, sums[turn]);
        local.boxes.bounded[group] = GROUP_MOVED - 1;
    }
}

/* Lists the groups that have a tile within reach. */
VECTOR_INLINE int64_t list_groups(const Boxes *boxes, uint32_t reach) {
    const U32 *bounds = (const U32 *)present_bounds(boxes);
    int64_t count = 0, *listed = boxes->listed;
    for (int64_t first = 0, groups = boxes->groups; first < groups; first += LISTED_AT_ONCE) {
        const int64_t end = min64(first + LISTED_AT_ONCE, groups);
        U32 least = u32_all(UINT32_MAX);
        UNROLLED (i, LISTED_AT_ONCE)
            least = u32_min(least, bounds[first + i]);
        if (!u32_lanes_within(least, u32_all(reach)))
            continue;
        for (int64_t group = first; group < end; group++) {
            listed[count] = group;
            count += u32_lanes_within(bounds[group], u32_all(reach)) != 0;
        }
    }
    return count;
}

/* ---- Visits ---- */

VECTOR_INLINE void add_tile_cell(const Codebook *book, Measure measure, const U32 *weights,
                                 const U32 *ahead, int64_t cell, TileDistances *sums) {
    __builtin_prefetch(ahead + cell * TILE_VECTORS);
    UNROLLED (v, TILE_VECTORS)
        sums->vectors[v] = add_cell(measure, sums->vectors[v], u32_all(book->scanned[0][cell]),
                                    weights[cell * TILE_VECTORS + v], book->coarse_shift);
}

VECTOR_INLINE TileDistances measure_tile(const Codebook *book, Measure measure, int64_t tile,
                                         int64_t next) {
    const U32 *weights = tile_weights(book, measure.cells, tile);
    const U32 *ahead = tile_weights(book, measure.cells, next);
    /* Whole numbers may be summed in any order, so several cells can be under way at once. */
    const int ways = measure.is_float || measure.cells <= 2 ? 1 : PANEL_TILES;
    TileDistances parts[PANEL_TILES] = {0};
    int64_t cell = 0;
    for (; cell + ways <= measure.cells; cell += ways)
        UNROLLED (way, ways)
            add_tile_cell(book, measure, weights, ahead, cell + way, &parts[way]);
    for (; cell < measure.cells; cell++)
        add_tile_cell(book, measure, weights, ahead, cell, &parts[0]);
    TileDistances sums = parts[0];
    UNROLLED (way, ways - 1) {
        UNROLLED (v, TILE_VECTORS) {
            const U32 part = parts[way + 1].vectors[v];
            if (measure.metric == METRIC_CHESSBOARD)
                sums.vectors[v] = (U32)u16_max((U16)sums.vectors[v], (U16)part);
            else
                sums.vectors[v] += part;
        }
    }
    UNROLLED (v, TILE_VECTORS)
        sums.vectors[v] = finish(measure, sums.vectors[v]) | vacant_lanes(book, tile, v);
    return sums;
}

/* A loose box that has caused a visit in vain is fitted anew, while its tile is in cache. */
VECTOR_INLINE void visit(Codebook *book, Measure measure, int64_t tile, int64_t next, Seen *seen) {
    Boxes *boxes = &book->boxes;
    TileDistances *distances = (TileDistances *)boxes->kept_distances + seen->kept;
    *distances = measure_tile(book, measure, tile, next);
    present_bounds(boxes)[tile] = UINT32_MAX;
    boxes->work.visits++;
    const uint32_t slots = slots_within(distances, seen->limit);
    if (slots) {
        boxes->kept_tiles[seen->kept++] = tile;
        take_in(distances, slots, seen);
        seen->limit = limit_of(book, measure, seen);
    } else if (boxes->loose[tile]) {
        boxes->fit(book, tile);
    }
}

VECTOR_INLINE int64_t first_tile_within(const Boxes *boxes, uint32_t reach) {
    for (int64_t group = 0;; group++) {
        const uint64_t tiles =
            u32_lanes_within(((const U32 *)present_bounds(boxes))[group], u32_all(reach));
        if (tiles)
            return group * LANES_32 + __builtin_ctzll(tiles);
    }
}

/* Visits the tiles of the listed groups whose bounds are within reach. */
VECTOR_INLINE void visit_within(Codebook *book, Measure measure, int64_t groups, uint32_t reach,
                                Seen *seen) {
    const Boxes *boxes = &book->boxes;
    int64_t count = 0, *queue = boxes->queue;
    for (int64_t i = 0; i < groups; i++) {
        const int64_t group = boxes->listed[i];
        uint64_t tiles =
            u32_lanes_within(((const U32 *)present_bounds(boxes))[group], u32_all(reach));
        for (; tiles; tiles &= tiles - 1)
            queue[count++] = group * LANES_32 + __builtin_ctzll(tiles);
    }
    for (int64_t i = 0; i < count; i++)
        if (present_bounds(boxes)[queue[i]] <= seen->limit)
            visit(book, measure, queue[i], queue[min64(i + 1, count - 1)], seen);
}

/* Near boxes come first, in rounds of growing reach, since what they find rules out the rest. */
VECTOR_INLINE Seen explore(Codebook *book, Measure measure) {
    Boxes *boxes = &book->boxes;
    Seen seen = nothing_seen(false);
    const int64_t first = first_tile_within(boxes, bound_groups(book, measure));
    visit(book, measure, first, first, &seen);
    const int64_t groups = list_groups(boxes, seen.limit);
    if (measure.cells > 2) {
        visit_within(book, measure, groups, seen.limit / 4, &seen);
        visit_within(book, measure, groups, seen.limit / 2, &seen);
    }
    visit_within(book, measure, groups, seen.limit, &seen);
    boxes->turn = (boxes->turn + 1) % BOUNDED_AT_ONCE;
    return seen;
}

/* ---- Answers ---- */

VECTOR_INLINE Match nearest(Codebook *book, Measure measure) {
    const Seen seen = explore(book, measure);
    Best best = {UINT64_MAX, 0};
    for (int64_t i = 0; i < seen.kept; i++) {
        const TileDistances *distances = (const TileDistances *)book->boxes.kept_distances + i;
        offer_tile(book, measure, book->boxes.kept_tiles[i], distances, &seen, &best);
    }
    return match_at(book, best.distance, best.node);
}

#define PRUNED_KERNELS(name, metric, is_float)                                       \
    static Match name##_nearest(Codebook *book) {                                    \
        Match match;                                                                 \
        WITH_CELLS(book, match = nearest(book, (Measure){metric, is_float, cells})); \
        return match;                                                                \
    }                                                                                \
    static void name##_ahead(const Codebook *book, Range groups) {                   \
        bound_ahead(book, (Measure){metric, is_float, book->node_cells}, groups);    \
    }                                                                                \
    static const PrunedSearch name = {name##_nearest, name##_ahead};

PRUNED_KERNELS(packed_euclidean, METRIC_EUCLIDEAN, false)
PRUNED_KERNELS(packed_manhattan, METRIC_MANHATTAN, false)
PRUNED_KERNELS(packed_chessboard, METRIC_CHESSBOARD, false)
PRUNED_KERNELS(real_euclidean, METRIC_EUCLIDEAN, true)
PRUNED_KERNELS(real_manhattan, METRIC_MANHATTAN, true)
PRUNED_KERNELS(real_chessboard, METRIC_CHESSBOARD, true)

const PrunedKernels ISA_SYMBOL(codebook_pruned) = {
    .packed = {&packed_euclidean, &packed_manhattan, &packed_chessboard},
    .real = {&real_euclidean, &real_manhattan, &real_chessboard},
};
