/* Beyond vector.h, prototypes need byte products and population counts. */
#ifndef KERNELS_VECTOR_PROTOTYPES_OPS_H
#define KERNELS_VECTOR_PROTOTYPES_OPS_H

#include "kernels/vector/lanes.h"

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

#ifdef VECTOR_ICE_LAKE

enum { MULTIPLIES_BYTES = 1, TALLY_MOST = INT32_MAX };

/* Gives sums + the four products in each lane. */
VECTOR_INLINE I32 accumulate_bytes(I32 sums, I32 unsigned_bytes, I32 signed_bytes) {
    return (I32)_mm512_dpbusd_epi32((Native)sums, (Native)unsigned_bytes, (Native)signed_bytes);
}

/* A tally counts the set bits of up to TALLY_MOST cells in each lane; tally_total reads it. */
VECTOR_INLINE I32 tally_bits(I32 tally, I32 bits) {
    return tally + (I32)_mm512_popcnt_epi32((Native)bits);
}

VECTOR_INLINE I32 tally_total(I32 tally) {
    return tally;
}

#else

/* The byte products of these sets saturate, and their tallies are a count for each byte. */
enum { MULTIPLIES_BYTES = 0, TALLY_MOST = UINT8_MAX / 8 };

VECTOR_INLINE U8 bits_in_bytes(U32 bits) {
#if defined(__aarch64__)
    return (U8)vcntq_u8((uint8x16_t)bits);
#elif VECTOR_BYTES >= 32
    /* The counts for 0 to 15, a byte each, in every 128 bits. */
    const Native in_nibble =
        (Native)((U32)(0x01010101 * ((lane_numbers() & 1) + (lane_numbers() >> 1 & 1))) +
                 0x02010100);
    return (U8)VECTOR_OP(shuffle_epi8)(in_nibble, (Native)(bits & 0x0f0f0f0f)) +
           (U8)VECTOR_OP(shuffle_epi8)(in_nibble, (Native)(bits >> 4 & 0x0f0f0f0f));
#else
    const U32 in_pairs = bits - (bits >> 1 & 0x55555555);
    const U32 in_nibbles = (in_pairs & 0x33333333) + (in_pairs >> 2 & 0x33333333);
    return (U8)((in_nibbles + (in_nibbles >> 4)) & 0x0f0f0f0f);
#endif
}

VECTOR_INLINE I32 tally_bits(I32 tally, I32 bits) {
    return (I32)((U8)tally + bits_in_bytes((U32)bits));
}

VECTOR_INLINE I32 tally_total(I32 tally) {
    return i16_multiply_pairs((I16)(((U16)tally & 0xff) + ((U16)tally >> 8)), i16_all(1));
}

#endif

#endif
