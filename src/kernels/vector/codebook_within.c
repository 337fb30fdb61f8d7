/* Finds the lowest node within a distance of the input. */
#include "kernels/vector/codebook_best.h"

/* Tiles of one band interleave their nodes, but a later band has only later ones. */
static int64_t panels_up_to(const Codebook *book, int64_t local) {
    const int64_t tiles = tiling_slot(&book->tiling, local) / TILE_NODES + 1;
    return divide_up(round_up(tiles, max64(book->tiling.across, 1)), PANEL_TILES);
}

VECTOR_INLINE int64_t lowest_of(const Codebook *book, Measure measure, int64_t vector,
                                uint64_t lanes, uint64_t limit, int64_t lowest) {
    const bool coarse = is_coarse(book, measure);
    const Squares squares = coarse ? square_gaps(book, measure, vector) : (Squares){0};
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        if (!coarse || exact_distance(&squares, lane) <= limit)
            return min64(lowest, tiling_local(&book->tiling, vector * LANES_32 + lane));
    }
    return lowest;
}

VECTOR_INLINE int64_t first_within(const Codebook *book, Measure measure, uint64_t limit,
                                   int64_t lowest) {
    const uint32_t scanned =
        (uint32_t)min64((int64_t)limit >> 2 * book->coarse_shift, UINT32_MAX - 1);
    const U32 reach = u32_all(is_coarse(book, measure) ? doubt_limit(book, scanned) : scanned);
    for (int64_t panel = 0, end = panels_up_to(book, lowest); panel < end; panel++) {
        PanelDistances distances;
        measure_panel(book, measure, panel, 1, &distances);
        for (int v = 0; v < PANEL_VECTORS; v++) {
            const uint64_t lanes = u32_lanes_within(distances.vectors[v], reach);
            if (lanes) {
                lowest = lowest_of(book, measure, panel * PANEL_VECTORS + v, lanes, limit, lowest);
                end = panels_up_to(book, lowest);
            }
        }
    }
    return lowest;
}

#define WITHIN_KERNEL(name, metric, is_float)                                                     \
    static int64_t name(const Codebook *book, Wide limit, int64_t known) {                        \
        return first_within(book, (Measure){metric, is_float, book->node_cells}, (uint64_t)limit, \
                            known);                                                               \
    }

WITHIN_KERNEL(packed_euclidean, METRIC_EUCLIDEAN, false)
WITHIN_KERNEL(packed_manhattan, METRIC_MANHATTAN, false)
WITHIN_KERNEL(packed_chessboard, METRIC_CHESSBOARD, false)
WITHIN_KERNEL(real_euclidean, METRIC_EUCLIDEAN, true)
WITHIN_KERNEL(real_manhattan, METRIC_MANHATTAN, true)
WITHIN_KERNEL(real_chessboard, METRIC_CHESSBOARD, true)

const WithinKernels ISA_SYMBOL(codebook_within) = {
    .packed = {packed_euclidean, packed_manhattan, packed_chessboard},
    .real = {real_euclidean, real_manhattan, real_chessboard},
};
