/*
 * Ranks the nodes of some tiles. All are measured as in a scan, and only those that could still
 * take a place are then measured exactly.
 */
#include "kernels/vector/codebook_best.h"

enum { RANKED_VECTORS = RANKED_TILES * TILE_VECTORS };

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

VECTOR_INLINE void rank(const Codebook *book, Measure measure, const TilePart *parts, int count,
                        Ranking *ranking) {
    U32 distances[RANKED_VECTORS];
    measure_parts(book, measure, parts, count, distances);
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

#define RANK_KERNEL(name, metric, is_float)                                                      \
    static void name(const Codebook *book, const TilePart *parts, int count, Ranking *ranking) { \
        rank(book, (Measure){metric, is_float, book->node_cells}, parts, count, ranking);        \
    }

RANK_KERNEL(packed_euclidean, METRIC_EUCLIDEAN, false)
RANK_KERNEL(packed_manhattan, METRIC_MANHATTAN, false)
RANK_KERNEL(packed_chessboard, METRIC_CHESSBOARD, false)
RANK_KERNEL(real_euclidean, METRIC_EUCLIDEAN, true)
RANK_KERNEL(real_manhattan, METRIC_MANHATTAN, true)
RANK_KERNEL(real_chessboard, METRIC_CHESSBOARD, true)

const RankKernels ISA_SYMBOL(codebook_ranking) = {
    .packed = {packed_euclidean, packed_manhattan, packed_chessboard},
    .real = {real_euclidean, real_manhattan, real_chessboard},
};
