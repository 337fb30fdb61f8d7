/*
 * Ranks the nodes of some tiles. All are measured as in a scan, and only those that could still
 * take a place are then measured exactly. Boxes rule out tiles as in codebook_pruned.c.
 */
#include "kernels/vector/codebook_visit.h"

enum { RANKED_VECTORS = RANKED_TILES * TILE_VECTORS, FIRST_TILES = 4 };

/* Slots outside a part get the greatest distance. Past the last part, that one is measured again.
 */
VECTOR_INLINE void measure_parts(const Codebook *book, Measure measure, const TilePart *parts,
                                 int64_t count, U32 *distances) {
    const uint32_t *input = book->scanned[0];
    const int coarse_shift = book->coarse_shift;
    for (int64_t first = 0; first < count; first += PANEL_TILES) {
        const U32 *weights[PANEL_TILES];
        UNROLLED (tile, PANEL_TILES)
            weights[tile] =
                tile_weights(book, measure.cells, parts[min64(first + tile, count - 1)].tile);
        U32 sums[PANEL_VECTORS] = {0};
        _Pragma("GCC unroll 2") for (int64_t cell = 0; cell < measure.cells; cell++) {
            UNROLLED (v, PANEL_VECTORS)
                sums[v] =
                    add_cell(measure, sums[v], u32_all(input[cell]),
                             weights[v / TILE_VECTORS][cell * TILE_VECTORS + v % TILE_VECTORS],
                             coarse_shift);
        }
        UNROLLED (v, PANEL_VECTORS) {
            const uint32_t slots = parts[min64(first + v / TILE_VECTORS, count - 1)].slots;
            const uint32_t size = measure.is_float ? INT32_MAX : UINT32_MAX; /* a NaN has a sign */
            distances[first * TILE_VECTORS + v] =
                (finish(measure, sums[v]) & size) |
                lanes_of_bits(~slots >> v % TILE_VECTORS * LANES_32);
        }
    }
}

/* Gives a distance that at least `places` lanes are within, from the least of groups of lanes. */
VECTOR_INLINE uint32_t enough_within(const U32 *distances, int64_t vectors, int places) {
    const int64_t groups = min64(divide_up(2 * (int64_t)places, LANES_32), vectors);
    U32 minima[RANKED_VECTORS];
    for (int64_t group = 0; group < groups; group++) {
        U32 least = distances[group];
        for (int64_t v = group + groups; v < vectors; v += groups)
            least = u32_min(least, distances[v]);
        minima[group] = least;
    }
    U32 enough = u32_all(UINT32_MAX);
    for (int64_t group = 0; group < groups; group++) {
        if (places == 1) {
            enough = minima[group];
            break;
        }
        I32 within = {0};
        for (int64_t other = 0; other < groups; other++)
            UNROLLED (lane, LANES_32)
                within -= u32_all(minima[other][lane]) <= minima[group];
        enough = u32_min(enough, minima[group] | (U32)(within < places));
    }
    return u32_least_lane(enough);
}

/* Gives the greatest scanned distance of a node that may tie with one at this exact distance. */
VECTOR_INLINE uint32_t reach_of(const Codebook *book, Measure measure, const Ranking *ranking,
                                uint64_t distance) {
    const uint64_t tying = distance | (uint64_t)ignored_bits(ranking->form, distance);
    const uint32_t scanned =
        (uint32_t)min64((int64_t)(tying >> 2 * book->coarse_shift), UINT32_MAX - 1);
    return is_coarse(book, measure) ? doubt_limit(book, scanned) : scanned;
}

VECTOR_INLINE uint32_t first_reach(const Codebook *book, Measure measure, const Ranking *ranking,
                                   const U32 *distances, int64_t vectors) {
    if (ranking->count == ranking->places)
        return reach_of(book, measure, ranking,
                        (uint64_t)ranking->matches[ranking->places - 1].distance);
    const uint32_t enough = enough_within(distances, vectors, ranking->places);
    if (!is_coarse(book, measure))
        return reach_of(book, measure, ranking, enough);
    const uint32_t doubtful = doubt_limit(book, enough);
    return ranking->form.leading == 0
               ? doubtful
               : reach_of(book, measure, ranking, (uint64_t)doubtful << 2 * book->coarse_shift);
}

/* Offers the ranking those of the measured nodes that could take a place. */
VECTOR_INLINE void settle(const Codebook *book, Measure measure, const TilePart *parts, int count,
                          const U32 *distances, Ranking *ranking) {
    const int64_t vectors = (int64_t)count * TILE_VECTORS;
    const U32 reach = u32_all(first_reach(book, measure, ranking, distances, vectors));
    int listed[RANKED_VECTORS], listed_count = 0;
    for (int v = 0; v < vectors; v++) {
        listed[listed_count] = v;
        listed_count += u32_lanes_within(distances[v], reach) != 0;
    }
    const bool coarse = is_coarse(book, measure);
    for (int i = 0; i < listed_count; i++) {
        const int v = listed[i];
        const int64_t vector = parts[v / TILE_VECTORS].tile * TILE_VECTORS + v % TILE_VECTORS;
        const Squares squares = coarse ? square_gaps(book, measure, vector) : (Squares){0};
        for (uint64_t lanes = u32_lanes_within(distances[v], reach); lanes; lanes &= lanes - 1) {
            const int lane = __builtin_ctzll(lanes);
            ranking_offer(ranking, coarse ? exact_distance(&squares, lane) : distances[v][lane],
                          tiling_local(&book->tiling, vector * LANES_32 + lane));
        }
    }
}

VECTOR_INLINE void rank_parts(const Codebook *book, Measure measure, const TilePart *parts,
                              int count, Ranking *ranking) {
    U32 distances[RANKED_VECTORS];
    measure_parts(book, measure, parts, count, distances);
    settle(book, measure, parts, count, distances, ranking);
}

/* Adds tiles whose bounds are within reach, while there is room, and strikes them off. */
VECTOR_INLINE int list_tiles(const Codebook *book, int64_t *group, uint32_t reach, TilePart *parts,
                             int count) {
    uint32_t *bounds = book->boxes.bounds[0];
    for (; *group < book->boxes.groups; ++*group)
        for (uint64_t tiles = u32_lanes_within(((const U32 *)bounds)[*group], u32_all(reach));
             tiles; tiles &= tiles - 1) {
            if (count == RANKED_TILES)
                return count;
            const int64_t tile = *group * LANES_32 + __builtin_ctzll(tiles);
            parts[count++] = (TilePart){tile, (uint16_t)~book->vacant[tile]};
            bounds[tile] = UINT32_MAX;
        }
    return count;
}

/* The tiles with the nearest boxes come first, since what they hold rules out most of the rest. */
VECTOR_INLINE void rank_boxed(Codebook *book, Measure measure, Ranking *ranking) {
    U32 *bounds = (U32 *)book->boxes.bounds[0], distances[RANKED_VECTORS + PANEL_VECTORS];
    for (int64_t group = 0; group < book->boxes.groups; group += 2)
        bound_pair(book, measure, group, bounds);
    const int first_tiles = FIRST_TILES + ranking->places / TILE_NODES;
    uint32_t reach =
        (uint32_t)min64(enough_within(bounds, book->boxes.groups, first_tiles), UINT32_MAX - 1);
    TilePart parts[RANKED_TILES];
    int count = 0;
    for (int64_t group = 0, pass = 0; group < book->boxes.groups; pass++) {
        const int measured = count;
        count = list_tiles(book, &group, reach, parts, count);
        measure_parts(book, measure, parts + measured, count - measured,
                      distances + (int64_t)measured * TILE_VECTORS);
        book->boxes.work.visits += count - measured;
        if (pass == 0)
            group = 0;
        if (count > 0 && (count == RANKED_TILES || group == book->boxes.groups)) {
            settle(book, measure, parts, count, distances, ranking);
            count = 0;
        }
        if (group < book->boxes.groups)
            reach = first_reach(book, measure, ranking, distances, (int64_t)count * TILE_VECTORS);
    }
}

#define RANK_KERNEL(name, metric, is_float)                                                     \
    static void name##_parts(const Codebook *book, const TilePart *parts, int count,            \
                             Ranking *ranking) {                                                \
        rank_parts(book, (Measure){metric, is_float, book->node_cells}, parts, count, ranking); \
    }                                                                                           \
    static void name##_boxed(Codebook *book, Ranking *ranking) {                                \
        rank_boxed(book, (Measure){metric, is_float, book->node_cells}, ranking);               \
    }                                                                                           \
    static const RankSearch name = {name##_parts, name##_boxed};

RANK_KERNEL(packed_euclidean, METRIC_EUCLIDEAN, false)
RANK_KERNEL(packed_manhattan, METRIC_MANHATTAN, false)
RANK_KERNEL(packed_chessboard, METRIC_CHESSBOARD, false)
RANK_KERNEL(real_euclidean, METRIC_EUCLIDEAN, true)
RANK_KERNEL(real_manhattan, METRIC_MANHATTAN, true)
RANK_KERNEL(real_chessboard, METRIC_CHESSBOARD, true)

const RankKernels ISA_SYMBOL(codebook_ranking) = {
    .packed = {&packed_euclidean, &packed_manhattan, &packed_chessboard},
    .real = {&real_euclidean, &real_manhattan, &real_chessboard},
};
