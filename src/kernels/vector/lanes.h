/* These are masks, random draws, and operations across the 32-bit lanes of a vector. */
#ifndef KERNELS_VECTOR_LANES_H
#define KERNELS_VECTOR_LANES_H

#include "kernels/draw.h"
#include "kernels/vector/vector.h"

VECTOR_INLINE I32 lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return *(const I32 *)numbers;
}

/* Takes the lanes of `chosen` where `mask` is set, else those of `other`. */
#define SELECT(mask, chosen, other) (((mask) & (chosen)) | (~(mask) & (other)))

VECTOR_INLINE bool any_set(I32 mask) {
    return byte_signs((I8)mask) != 0;
}

/* Bit i is the sign of lane i. */
VECTOR_INLINE uint32_t lane_signs(I32 lanes) {
#if VECTOR_BYTES == 64
    return _mm512_movepi32_mask((Native)lanes);
#else
    return (uint32_t)VECTOR_OP(movemask_ps)((F32)lanes);
#endif
}

VECTOR_INLINE U16 u16_gap(U16 a, U16 b) {
    return u16_subtract_saturated(a, b) | u16_subtract_saturated(b, a);
}

VECTOR_INLINE U16 u16_shift_right(U16 values, int places) {
#if VECTOR_BYTES == 64
    return values >> (U16)i16_all((int16_t)places); /* one step less than by a scalar, on Intel */
#else
    return values >> places;
#endif
}

/* Bit i says whether lane i of `values` is at most that of `limits`. */
VECTOR_INLINE uint64_t u32_lanes_within(U32 values, U32 limits) {
#if VECTOR_BYTES == 64
    return _mm512_cmple_epu32_mask((Native)values, (Native)limits);
#else
    return lane_signs(values <= limits);
#endif
}

VECTOR_INLINE uint32_t u32_least_lane(U32 values) {
#if VECTOR_BYTES == 64
    return _mm512_reduce_min_epu32((Native)values);
#else
#if VECTOR_BYTES == 32
    values = u32_min(values, (U32)simde_mm256_permute4x64_epi64((Native)values, 0x4e));
#endif
    values = u32_min(values, (U32)VECTOR_OP(shuffle_epi32)((Native)values, 0x4e));
    return u32_min(values, (U32)VECTOR_OP(shuffle_epi32)((Native)values, 0xb1))[0];
#endif
}

/*
 * These do weight_draw for a vector of nodes, in two steps: once for the nodes, then for each
 * input.
 */
VECTOR_INLINE U32 node_draws(uint64_t key, int64_t first_node) {
    U32 bits = (U32)lane_numbers() + node_salt(key, first_node);
    SCRAMBLE(bits);
    return bits;
}

VECTOR_INLINE U32 weight_draws(uint64_t key, U32 of_nodes, int64_t input) {
    U32 bits = of_nodes + input_salt(key, input);
    SCRAMBLE(bits);
    return bits;
}

#endif
