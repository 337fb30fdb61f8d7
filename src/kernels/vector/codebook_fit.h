/* This fits the box of a tile tightly round its weights. */
#ifndef KERNELS_VECTOR_CODEBOOK_FIT_H
#define KERNELS_VECTOR_CODEBOOK_FIT_H

#include "kernels/vector/codebook_tile.h"

/* Turns a float's bits into a number that sorts as the float does. */
VECTOR_INLINE U32 sortable(U32 bits) {
    return bits ^ ((U32)((I32)bits >> 31) | UINT32_C(0x80000000));
}

VECTOR_INLINE uint32_t from_sortable(uint32_t key) {
    return key >> 31 ? key ^ UINT32_C(0x80000000) : ~key;
}

VECTOR_INLINE U32 lesser(bool is_float, U32 a, U32 b) {
    return is_float ? u32_min(a, b) : (U32)u16_min((U16)a, (U16)b);
}

/* Gives the least of each vector's lanes, in lanes 0 and 1. */
VECTOR_INLINE U32 least_of_each(bool is_float, U32 a, U32 b) {
    U32 both = lesser(is_float, (U32)VECTOR_OP(unpacklo_epi32)((Native)a, (Native)b),
                      (U32)VECTOR_OP(unpackhi_epi32)((Native)a, (Native)b));
#if VECTOR_BYTES == 64
    both = lesser(is_float, both, (U32)_mm512_shuffle_i32x4((Native)both, (Native)both, 0x4e));
    both = lesser(is_float, both, (U32)_mm512_shuffle_i32x4((Native)both, (Native)both, 0xb1));
#elif VECTOR_BYTES == 32
    both = lesser(is_float, both, (U32)simde_mm256_permute4x64_epi64((Native)both, 0x4e));
#endif
    return lesser(is_float, both, (U32)VECTOR_OP(unpackhi_epi64)((Native)both, (Native)both));
}

/*
 * The greatest of some numbers is the complement of their least complement. For a plain `~`, GCC 12
 * picks an AVX-512 instruction that waits for the cell before, which takes four times as long.
 */
VECTOR_INLINE void fit_corners(const Codebook *book, int64_t cells, uint64_t tile, bool is_float) {
    const U32 *weights = tile_weights(book, cells, (int64_t)tile);
    uint32_t *box =
        (uint32_t *)group_boxes(book, cells, (int64_t)(tile / LANES_32)) + tile % LANES_32;
    U32 vacant[TILE_VECTORS], occupied[TILE_VECTORS];
    UNROLLED (v, TILE_VECTORS) {
        vacant[v] = vacant_lanes(book, (int64_t)tile, v);
        occupied[v] = lanes_of_bits(~(uint64_t)book->vacant[tile] >> v * LANES_32);
    }
    for (int64_t cell = 0; cell < cells; cell++, box += (int64_t)2 * LANES_32) {
        U32 lows = u32_all(UINT32_MAX), complements = lows;
        UNROLLED (v, TILE_VECTORS) {
            const U32 bits = weights[cell * TILE_VECTORS + v];
            const U32 keys = is_float ? sortable(bits) : bits;
            const U32 low = keys | vacant[v], complement = low ^ occupied[v];
            lows = v ? lesser(is_float, lows, low) : low;
            complements = v ? lesser(is_float, complements, complement) : complement;
        }
        const uint64_t least = ((U64)least_of_each(is_float, lows, complements))[0];
        const uint32_t low = (uint32_t)least, high = ~(uint32_t)(least >> 32);
        box[0] = is_float ? from_sortable(low) : low;
        box[LANES_32] = is_float ? from_sortable(high) : high;
    }
}

VECTOR_INLINE void fit_tile(Codebook *book, int64_t cells, int64_t tile, bool is_float) {
    fit_corners(book, cells, (uint64_t)tile, is_float);
    book->boxes.loose[tile] = false;
    book->boxes.work.fits++;
}

#endif
