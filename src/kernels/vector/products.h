/*
 * These products need 64 bits. A vector of 32-bit lanes becomes two of 64, in the order that the
 * processor finds cheapest: the first has the lower two of every four lanes.
 */
#ifndef KERNELS_VECTOR_PRODUCTS_H
#define KERNELS_VECTOR_PRODUCTS_H

#include "kernels/vector/vector.h"

/* SSE2 multiplies only unsigned lanes, and lacks the rounded product of 16-bit ones. */
#if VECTOR_BYTES == 16 && defined(__SSE2__)
#define IS_SSE2 true
#else
#define IS_SSE2 false
#endif

typedef struct {
    I64 half[2];
} Doubled;

VECTOR_BINARY(unsigned_product, U64, U64, mul_epu32)

/* Multiplies the low 32 bits of each lane. */
VECTOR_INLINE I64 signed_product(I64 a, I64 b) {
    if (!IS_SSE2)
        return (I64)VECTOR_OP(mul_epi32)((Native)a, (Native)b);
    const U32 excess = (U32)((I32)a >> 31 & (I32)b) + (U32)((I32)b >> 31 & (I32)a);
    return (I64)(unsigned_product((U64)a, (U64)b) - ((U64)excess << 32));
}

VECTOR_INLINE I64 times_word(I64 a, int32_t word) {
    return signed_product(a, (I64)i32_all(word));
}

VECTOR_INLINE Doubled from_words(I32 low, I32 high) {
    return (Doubled){{(I64)VECTOR_OP(unpacklo_epi32)((Native)low, (Native)high),
                      (I64)VECTOR_OP(unpackhi_epi32)((Native)low, (Native)high)}};
}

/* Joins the values of the even lanes with those of the odd ones. */
VECTOR_INLINE Doubled interleaved(I64 even, I64 odd) {
    return (Doubled){{(I64)VECTOR_OP(unpacklo_epi64)((Native)even, (Native)odd),
                      (I64)VECTOR_OP(unpackhi_epi64)((Native)even, (Native)odd)}};
}

VECTOR_INLINE I32 high_words(Doubled values) {
    return (I32)VECTOR_OP(shuffle_ps)((F32)values.half[0], (F32)values.half[1], 0xdd);
}

VECTOR_INLINE I32 low_words(Doubled values) {
    return (I32)VECTOR_OP(shuffle_ps)((F32)values.half[0], (F32)values.half[1], 0x88);
}

/* Gives the high words of a * b + addend. */
VECTOR_INLINE I32 high_products(I32 a, I32 b, int64_t addend) {
    const Doubled as = from_words(a, a), bs = from_words(b, b);
    return high_words((Doubled){{signed_product(as.half[0], bs.half[0]) + addend,
                                 signed_product(as.half[1], bs.half[1]) + addend}});
}

/* Deals 64-bit lanes in plain order into the even blocks of 128 bits, and the odd ones. */
VECTOR_INLINE Doubled deal_blocks(I64 first, I64 second) {
    const Native a = (Native)first, b = (Native)second;
#if VECTOR_BYTES == 64
    return (Doubled){
        {(I64)_mm512_shuffle_i64x2(a, b, 0x88), (I64)_mm512_shuffle_i64x2(a, b, 0xdd)}};
#elif VECTOR_BYTES == 32
    return (Doubled){{(I64)simde_mm256_permute2x128_si256(a, b, 0x20),
                      (I64)simde_mm256_permute2x128_si256(a, b, 0x31)}};
#else
    return (Doubled){{(I64)a, (I64)b}};
#endif
}

VECTOR_INLINE I64 widen(HalfI32 value) {
#if VECTOR_BYTES == 64
    return (I64)_mm512_cvtepi32_epi64((__m256i)value);
#elif VECTOR_BYTES == 32
    return (I64)simde_mm256_cvtepi32_epi64((simde__m128i)value);
#else
    return __builtin_convertvector(value, I64);
#endif
}

VECTOR_INLINE Doubled in_plain_order(I32 values) {
    const HalfI32 *halves = (const HalfI32 *)&values;
    return (Doubled){{widen(halves[0]), widen(halves[1])}};
}

/* Moves the odd 32-bit lanes to where a product reads them. */
VECTOR_INLINE I64 odd_words(I64 values) {
    return (I64)VECTOR_OP(shuffle_epi32)((Native)values, 0xf5);
}

VECTOR_INLINE I64 where_negative(I64 values) {
    return odd_words((I64)((I32)values >> 31));
}

VECTOR_INLINE void add_doubled(Doubled *sums, Doubled terms) {
    UNROLLED (half, 2)
        sums->half[half] += terms.half[half];
}

VECTOR_INLINE I64 add_halves(Doubled values, bool in_words) {
    if (in_words)
        return (I64)((I32)values.half[0] + (I32)values.half[1]);
    return values.half[0] + values.half[1];
}

/* Lane i is the sum of the lanes of rows[i]. With `in_words`, a lane is two sums of 32 bits. */
VECTOR_INLINE I64 sum_each(I64 rows[LANES_64], bool in_words) {
    UNROLLED (row, LANES_64 / 2)
        rows[row] = add_halves(interleaved(rows[2 * row], rows[2 * row + 1]), in_words);
    UNROLLED (round, LANES_64 / 4)
        UNROLLED (row, LANES_64 / 4 - round)
            rows[row] = add_halves(deal_blocks(rows[2 * row], rows[2 * row + 1]), in_words);
    return rows[0];
}

#endif
