/*
 * One vector vocabulary serves every width. Lane-wise arithmetic, shifts and comparisons are C
 * operators on the types below; what C cannot say comes from SIMDe.
 */
#ifndef KERNELS_VECTOR_VECTOR_H
#define KERNELS_VECTOR_VECTOR_H

#include <stdint.h>
#include <string.h>

#if VECTOR_BYTES == 64
/* SIMDe lacks some 512-bit operations, and this width is only ever built natively. */
#include <immintrin.h>
#ifdef VECTOR_ICE_LAKE
#define ISA_SYMBOL(name) name##_avx512icl
#else
#define ISA_SYMBOL(name) name##_avx512
#endif
#define VECTOR_OP(name) _mm512_##name
typedef __m512i Native;
#elif VECTOR_BYTES == 32
#include <simde/x86/avx2.h>
#define ISA_SYMBOL(name) name##_avx2
#define VECTOR_OP(name) simde_mm256_##name
typedef simde__m256i Native;
#else
#include <simde/x86/sse4.1.h>
#define ISA_SYMBOL(name) name##_baseline
#define VECTOR_OP(name) simde_mm_##name
typedef simde__m128i Native;
#endif

/*
 * Inlining gives each kind of kernel loops of its own, and unrolling keeps their arrays in
 * registers. A sanitizer would take minutes to instrument all of those copies.
 */
#ifdef __SANITIZE_ADDRESS__
#define VECTOR_INLINE static inline __attribute__((unused))
#define UNROLL
#else
#define VECTOR_INLINE static inline __attribute__((always_inline, unused))
#define UNROLL _Pragma("GCC unroll 16")
#endif
#define UNROLLED(index, count) UNROLL for (int64_t index = 0; (index) < (count); (index)++)

enum { LANES_32 = VECTOR_BYTES / 4, LANES_64 = VECTOR_BYTES / 8 };

/* Arrays of any element type may be read through these, at any alignment. */
#define VECTOR_OF(bytes) __attribute__((vector_size(bytes), may_alias, aligned(1)))
typedef int8_t I8 VECTOR_OF(VECTOR_BYTES);
typedef uint8_t U8 VECTOR_OF(VECTOR_BYTES);
typedef int16_t I16 VECTOR_OF(VECTOR_BYTES);
typedef uint16_t U16 VECTOR_OF(VECTOR_BYTES);
typedef int32_t I32 VECTOR_OF(VECTOR_BYTES);
typedef uint32_t U32 VECTOR_OF(VECTOR_BYTES);
typedef int64_t I64 VECTOR_OF(VECTOR_BYTES);
typedef uint64_t U64 VECTOR_OF(VECTOR_BYTES);
typedef float F32 VECTOR_OF(VECTOR_BYTES);

/* These vectors have as many lanes as another, but are twice or half as wide. */
typedef int16_t HalfI16 VECTOR_OF(VECTOR_BYTES / 2);
typedef int32_t HalfI32 VECTOR_OF(VECTOR_BYTES / 2);
typedef int64_t TwiceI64 VECTOR_OF(VECTOR_BYTES * 2);
typedef double TwiceF64 VECTOR_OF(VECTOR_BYTES * 2);

#define VECTOR_BINARY(name, Result, Operand, operation)            \
    VECTOR_INLINE Result name(Operand a, Operand b) {              \
        return (Result)VECTOR_OP(operation)((Native)a, (Native)b); \
    }

VECTOR_BINARY(i16_add_saturated, I16, I16, adds_epi16)
VECTOR_BINARY(u16_add_saturated, U16, U16, adds_epu16)
VECTOR_BINARY(u16_subtract_saturated, U16, U16, subs_epu16)
VECTOR_BINARY(i16_min, I16, I16, min_epi16)
VECTOR_BINARY(i16_max, I16, I16, max_epi16)
VECTOR_BINARY(u16_min, U16, U16, min_epu16)
VECTOR_BINARY(u16_max, U16, U16, max_epu16)
VECTOR_BINARY(i32_min, I32, I32, min_epi32)
VECTOR_BINARY(i32_max, I32, I32, max_epi32)
VECTOR_BINARY(u32_min, U32, U32, min_epu32)
VECTOR_BINARY(i16_multiply_high, I16, I16, mulhi_epi16)
VECTOR_BINARY(u16_multiply_high, U16, U16, mulhi_epu16)
VECTOR_BINARY(i16_multiply_rounded, I16, I16, mulhrs_epi16) /* (a * b + 2^14) >> 15 */
VECTOR_BINARY(i16_multiply_pairs, I32, I16, madd_epi16)     /* a0 * b0 + a1 * b1 */

/* Gives sums + a0 * b0 + a1 * b1, wrapping. */
VECTOR_INLINE I32 i16_accumulate_pairs(I32 sums, I16 a, I16 b) {
#ifdef VECTOR_ICE_LAKE
    return (I32)_mm512_dpwssd_epi32((Native)sums, (Native)a, (Native)b);
#else
    return (I32)((U32)sums + (U32)i16_multiply_pairs(a, b));
#endif
}

/* Bit i is the top bit of byte i. */
VECTOR_INLINE uint64_t byte_signs(I8 bytes) {
#if VECTOR_BYTES == 64
    return _mm512_movepi8_mask((Native)bytes);
#else
    return (uint32_t)VECTOR_OP(movemask_epi8)((Native)bytes);
#endif
}

VECTOR_INLINE I16 i16_all(int16_t value) {
    return (I16)VECTOR_OP(set1_epi16)(value);
}

VECTOR_INLINE I32 i32_all(int32_t value) {
    return (I32)VECTOR_OP(set1_epi32)(value);
}

VECTOR_INLINE U32 u32_all(uint32_t value) {
    return (U32)i32_all((int32_t)value);
}

VECTOR_INLINE F32 f32_all(float value) {
    return (F32)VECTOR_OP(set1_ps)(value);
}

#endif
