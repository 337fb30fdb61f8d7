/* Vector operations on the tiles of a Matrix. */
#ifndef KERNELS_VECTOR_LAYER_TILE_H
#define KERNELS_VECTOR_LAYER_TILE_H

#include "kernels/layer_parts.h"
#include "kernels/vector/lanes.h"

/* A row of a tile has a 32-bit lane per node, in so many vectors. */
enum { PARTS = TILE / LANES_32 };

/* So many rows share one reading of the weights, in a forward pass. Their sums fill 8 registers. */
enum { ROWS_TOGETHER = PARTS > 2 ? 2 : 4 };

#define EACH_TILE(first_node, matrix)                       \
    for (int64_t first_node = (matrix)->stored.nodes.first; \
         (first_node) < range_end((matrix)->stored.nodes); (first_node) += TILE)

/* A pass that follows an update starts here, where the weights are still in the cache. */
VECTOR_INLINE int64_t last_tile(const Matrix *matrix) {
    return range_end(matrix->stored.nodes) - TILE;
}

/* The first cell of the tile that starts at a node. */
VECTOR_INLINE void *tile_at(const Matrix *matrix, int64_t first_node) {
    const int64_t nodes_before = first_node - matrix->stored.nodes.first;
    return (char *)matrix->cells + nodes_before * matrix->stored.inputs.count * matrix->cell_bytes;
}

/* A mask of the nodes from `first` on that lie in `range`. */
VECTOR_INLINE I32 lanes_within(int64_t first, Range range) {
    return (U32)(lane_numbers() + (int32_t)(first - range.first)) < (uint32_t)range.count;
}

/* The values from `first` on, with zero for the nodes outside `range`. */
VECTOR_INLINE I32 load_within(const Word *values, int64_t first, Range range) {
    return *(const I32 *)&values[first] & lanes_within(first, range);
}

VECTOR_INLINE I32 i32_clamp(I32 value, int32_t low, int32_t high) {
    return i32_min(i32_max(value, i32_all(low)), i32_all(high));
}

/* Alternate lanes of `a` and `b`, across the whole width: first their low halves, then the high. */
VECTOR_INLINE void zip(I32 a, I32 b, I32 *low, I32 *high) {
#if VECTOR_BYTES == 64
    const I32 lanes = lane_numbers(), order = lanes >> 1 | (lanes & 1) << 4;
    *low = (I32)_mm512_permutex2var_epi32((Native)a, (Native)order, (Native)b);
    *high = (I32)_mm512_permutex2var_epi32((Native)a, (Native)(order + 8), (Native)b);
#else
    const Native first = VECTOR_OP(unpacklo_epi32)((Native)a, (Native)b);
    const Native second = VECTOR_OP(unpackhi_epi32)((Native)a, (Native)b);
#if VECTOR_BYTES == 32
    *low = (I32)simde_mm256_permute2x128_si256(first, second, 0x20);
    *high = (I32)simde_mm256_permute2x128_si256(first, second, 0x31);
#else
    *low = (I32)first;
    *high = (I32)second;
#endif
#endif
}

enum { ZIP_ROUNDS = LANES_32 == 16 ? 4 : LANES_32 == 8 ? 3 : 2 };

VECTOR_INLINE void transpose(I32 rows[LANES_32]) {
    UNROLLED (round, ZIP_ROUNDS) {
        I32 zipped[LANES_32];
        UNROLLED (row, LANES_32 / 2)
            zip(rows[row], rows[row + LANES_32 / 2], &zipped[2 * row], &zipped[2 * row + 1]);
        UNROLLED (row, LANES_32)
            rows[row] = zipped[row];
    }
}

/* Visits the cells whose first byte is marked, in the row of a tile that starts at `input`. */
static inline void visit_marked(const Watch *watch, int64_t first_node, int64_t input,
                                uint64_t bytes) {
    for (; bytes; bytes &= bytes - 1) {
        const int byte = __builtin_ctzll(bytes);
        watch->visit(watch->context, first_node + byte / 4, input + byte % 4 / 2);
    }
}

/* Gives a mask of the cells that are due. */
typedef I32 Due(I32 weights, I32 copies, I32 limit);

VECTOR_INLINE void visit_due(const Layer *layer, const Matrix *copies, const Watch *watch, Due *due,
                             I32 limit) {
    const int64_t inputs = copies->held.inputs.count, step = 4 / copies->cell_bytes;
    const uint64_t lane_starts = UINT64_C(0x1111111111111111);
    for (int64_t first = last_tile(copies); first >= copies->stored.nodes.first; first -= TILE) {
        const I32 *weight = tile_at(&layer->weights, first);
        const I32 *copy = tile_at(copies, first);
        uint64_t held = 0;
        UNROLLED (part, PARTS)
            held |= byte_signs((I8)lanes_within(first + part * LANES_32, copies->held.nodes))
                    << part * VECTOR_BYTES;
        for (int64_t input = 0; input < inputs; input += step) {
            uint64_t marked = 0;
            UNROLLED (part, PARTS)
                marked |= byte_signs((I8)due(*weight++, *copy++, limit)) << part * VECTOR_BYTES;
            if (__builtin_expect((marked & held) == 0, 1))
                continue;
            const bool two_cells = step == 2 && input + 1 < inputs;
            const uint64_t cell_starts = two_cells ? lane_starts | lane_starts << 2 : lane_starts;
            visit_marked(watch, first, input, marked & held & cell_starts);
        }
    }
}

/* The search of both number types. */
VECTOR_INLINE void watch_tiles(const Layer *layer, const Matrix *copies, const Watch *watch,
                               Due *drifted, Due *flipped, I32 limit) {
    if (watch->kind == WATCH_DRIFT)
        visit_due(layer, copies, watch, drifted, limit);
    else if (watch->kind == WATCH_SIGN)
        visit_due(layer, copies, watch, flipped, limit);
    else
        layer_watch_all(layer, copies, watch);
}

#endif
