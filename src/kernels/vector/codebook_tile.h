/* These see a codebook's tiles and panels, in vectors of this width. */
#ifndef KERNELS_VECTOR_CODEBOOK_TILE_H
#define KERNELS_VECTOR_CODEBOOK_TILE_H

#include "kernels/codebook_layout.h"
#include "kernels/vector/lanes.h"

enum {
    TILE_VECTORS = TILE_NODES / LANES_32, /* also the stride of a node's cells */
    PANEL_TILES = PANEL_VECTORS / TILE_VECTORS,
    PANEL_NODES = PANEL_VECTORS * LANES_32,
};

/* Where the first cells of a vector of slots lie, both counted in vectors. */
VECTOR_INLINE int64_t vector_start(int64_t cells, int64_t vector) {
    const int64_t within = vector & (TILE_VECTORS - 1);
    return (vector - within) * cells + within;
}

VECTOR_INLINE U32 *tile_weights(const Codebook *book, int64_t cells, int64_t tile) {
    return (U32 *)book->cells + tile * cells * TILE_VECTORS;
}

/* Gives, for each cell, a vector of the group's lows and one of its highs. */
VECTOR_INLINE U32 *group_boxes(const Codebook *book, int64_t cells, int64_t group) {
    return (U32 *)book->boxes.corners + group * cells * 2;
}

/* Gives all ones in lane i if bit i is set. */
VECTOR_INLINE U32 lanes_of_bits(uint64_t bits) {
    return (U32)((u32_all((uint32_t)bits) & u32_all(1) << (U32)lane_numbers()) != 0);
}

/* Does SELECT, in one instruction. */
VECTOR_INLINE U32 u32_blend(U32 mask, U32 chosen, U32 other) {
#if VECTOR_BYTES == 32
    return (U32)simde_mm256_blendv_epi8((Native)other, (Native)chosen, (Native)mask);
#else
    return SELECT(mask, chosen, other);
#endif
}

VECTOR_INLINE U32 vacant_lanes(const Codebook *book, int64_t tile, int64_t vector) {
    return lanes_of_bits((uint64_t)book->vacant[tile] >> vector * LANES_32);
}

#endif
