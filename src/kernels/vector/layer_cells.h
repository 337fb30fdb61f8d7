/* How a step changes a weight and its momentum word, in cells of 16 bits and of 32. */
#ifndef KERNELS_VECTOR_LAYER_CELLS_H
#define KERNELS_VECTOR_LAYER_CELLS_H

#include "kernels/vector/layer_pairs.h"

/* Ways to find the echo, which is the share of the last change that is repeated. */
typedef enum {
    ECHO_EXACT,     /* the guard bits hold all of its fraction, as they do for a momentum of 1/2 */
    ECHO_UNGUARDED, /* it is truncated, and there are no guard bits */
    ECHO_STRONG,    /* the momentum is above 1/2, so what the echo loses fits a signed product */
    ECHO_GUARDED,   /* serves always */
} Echo;

/* A lesson's terms for the cells. Loops take them by value, with `echo` and `clamps` constant. */
typedef struct {
    Echo echo;
    bool clamps; /* else the format fills a cell, which saturates by itself */
    int guard_bits;
    int32_t momentum, most;
} CellTerms;

VECTOR_INLINE CellTerms cell_terms(const Arithmetic *arithmetic, int32_t momentum) {
    const int guard_bits = arithmetic->guard_bits;
    const bool exact = ((int64_t)momentum << guard_bits) % (1 << MOMENTUM_FRACTION) == 0;
    const int32_t most = format_max(arithmetic->format);
    return (CellTerms){.echo = exact                ? ECHO_EXACT
                               : !guard_bits        ? ECHO_UNGUARDED
                               : momentum > 1 << 15 ? ECHO_STRONG
                                                    : ECHO_GUARDED,
                       .clamps = most != INT16_MAX,
                       .guard_bits = guard_bits,
                       .momentum = momentum,
                       .most = most};
}

VECTOR_INLINE CellTerms compiled_for(CellTerms terms, Echo echo, bool clamps) {
    return (CellTerms){echo, clamps, echo == ECHO_UNGUARDED ? 0 : terms.guard_bits, terms.momentum,
                       terms.most};
}

/* Calls `loop(terms, ...)`, compiled once for each echo. */
#define FOR_ITS_ECHO(loop, terms, clamps, ...)                                                   \
    ((terms).echo == ECHO_EXACT ? loop(compiled_for(terms, ECHO_EXACT, clamps), __VA_ARGS__)     \
     : (terms).echo == ECHO_UNGUARDED                                                            \
         ? loop(compiled_for(terms, ECHO_UNGUARDED, clamps), __VA_ARGS__)                        \
     : (terms).echo == ECHO_STRONG ? loop(compiled_for(terms, ECHO_STRONG, clamps), __VA_ARGS__) \
                                   : loop(compiled_for(terms, ECHO_GUARDED, clamps), __VA_ARGS__))

/* Likewise, with clamps and without. */
#define FOR_ITS_TERMS(loop, terms, ...)                            \
    ((terms).clamps ? FOR_ITS_ECHO(loop, terms, true, __VA_ARGS__) \
                    : FOR_ITS_ECHO(loop, terms, false, __VA_ARGS__))

/* With an exact echo, a momentum word loses so much for each unit of its change. */
VECTOR_INLINE int32_t decay_of(CellTerms terms) {
    return (int32_t)((int64_t)((1 << MOMENTUM_FRACTION) - terms.momentum) << terms.guard_bits >>
                     MOMENTUM_FRACTION);
}

/* `values`, negated where `signs` is negative. They must be zero wherever `signs` is. */
VECTOR_INLINE I16 i16_signed_as(I16 values, I16 signs) {
#if VECTOR_BYTES == 64
    return (I16)_mm512_mask_sub_epi16((Native)values, _mm512_movepi16_mask((Native)signs),
                                      (Native){0}, (Native)values);
#elif VECTOR_BYTES == 32
    return (I16)VECTOR_OP(sign_epi16)((Native)values, (Native)signs);
#else
    return (I16)((U16)(values ^ signs >> 15) - (U16)(signs >> 15));
#endif
}

VECTOR_INLINE I32 i32_signed_as(I32 values, I32 signs) {
#if VECTOR_BYTES == 32
    return (I32)VECTOR_OP(sign_epi32)((Native)values, (Native)signs);
#else
    return (values ^ signs >> 31) - (signs >> 31);
#endif
}

VECTOR_INLINE U16 i16_size(I16 values) {
    return IS_SSE2 ? (U16)i16_signed_as(values, values) : (U16)VECTOR_OP(abs_epi16)((Native)values);
}

VECTOR_INLINE U32 i32_size(I32 values) {
    return (U32)VECTOR_OP(abs_epi32)((Native)values);
}

/* What the last momentum word adds to the next: its echo, and what its guard bits held. */
VECTOR_INLINE I16 narrow_carry(CellTerms terms, I16 last) {
    if (terms.echo == ECHO_EXACT)
        return (I16)((U16)last - (U16)(last >> terms.guard_bits) * (uint16_t)decay_of(terms));
    if (terms.echo == ECHO_STRONG) {
        const I16 change = last & i16_all((int16_t) - (1 << terms.guard_bits));
        const I16 loss = i16_signed_as(i16_all((int16_t)terms.momentum), change);
        return last + i16_signed_as(i16_multiply_high(change, loss), change);
    }
    const I16 remainder = last & i16_all((int16_t)((1 << terms.guard_bits) - 1));
    const U16 echo =
        u16_multiply_high(i16_size(last ^ remainder), (U16)i16_all((int16_t)terms.momentum));
    return i16_signed_as((I16)echo, last) + remainder;
}

VECTOR_INLINE I32 wide_carry(CellTerms terms, I32 last) {
    if (terms.echo == ECHO_EXACT)
        return last - (last >> terms.guard_bits) * decay_of(terms);
    const I32 remainder = last & ((1 << terms.guard_bits) - 1);
    const U16 size = (U16)i32_size(last ^ remainder),
              momentum = (U16)i16_all((int16_t)terms.momentum);
    const U32 echo = (U32)u16_multiply_high(size, momentum) + ((U32)(size * momentum) >> 16);
    return i32_signed_as((I32)echo, last) + remainder;
}

VECTOR_INLINE I16 narrow_clamp(CellTerms terms, I16 value) {
    const I16 most = i16_all((int16_t)terms.most);
    return terms.clamps ? i16_min(i16_max(value, ~most), most) : value;
}

/* Gives the new weights. */
VECTOR_INLINE I16 store_narrow(CellTerms terms, I16 next, I16 *weight, I16 *last) {
    const I16 moved = narrow_clamp(terms, i16_add_saturated(*weight, next >> terms.guard_bits));
    *weight = moved;
    *last = next;
    return moved;
}

VECTOR_INLINE I16 step_narrow(CellTerms terms, I16 step, I16 *weight, I16 *last) {
    const I16 next = i16_add_saturated(step, narrow_carry(terms, *last));
    return store_narrow(terms, narrow_clamp(terms, next), weight, last);
}

/* For steps that may not fit in a cell: those of an even input, and of the next. */
VECTOR_INLINE void step_narrow_far(CellTerms terms, I32 even, I32 odd, I16 *weight, I16 *last) {
    const I32 carry = (I32)narrow_carry(terms, *last);
    even = i32_clamp(even + ((I32)((U32)carry << 16) >> 16), ~terms.most, terms.most);
    odd = i32_clamp(odd + (carry >> 16), ~terms.most, terms.most);
    store_narrow(terms, join(even, odd), weight, last);
}

VECTOR_INLINE void step_wide(CellTerms terms, I32 step, I32 *weight, I32 *last) {
    const I32 next = i32_clamp(step + wide_carry(terms, *last), ~terms.most, terms.most);
    *weight = i32_clamp(*weight + (next >> terms.guard_bits), ~terms.most, terms.most);
    *last = next;
}

#endif
