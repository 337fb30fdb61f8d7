/* Pulls vectors of weights toward the input. */
#ifndef KERNELS_VECTOR_CODEBOOK_PULL_H
#define KERNELS_VECTOR_CODEBOOK_PULL_H

#include "kernels/vector/codebook_tile.h"

/* These are constants at every use, so that each kind of move gets loops of its own. */
typedef struct {
    bool is_float;
    Rounding rounding;
    int64_t cells; /* of a node; a constant only where there are few */
    bool even;     /* every pull is the motion's or zero, and prepare_even has run */
} Manner;

/* A strip is one vector of slots, or a whole tile. A pull of zero moves nothing. */
typedef struct {
    U32 *weights;
    int vectors;
    U32 pulls[TILE_VECTORS];
    U32 nodes[TILE_VECTORS]; /* the low bits of their numbers, for the draws */
    const U32 *next;         /* the following strip's weights */
    bool all_move;           /* a constant: a span covers every slot */
} Strip;

/* The processor does not foresee where the next strip starts. */
VECTOR_INLINE void prefetch_next(Manner manner, const Strip *strip, int64_t cell) {
    if (manner.cells > 2)
        __builtin_prefetch(&strip->next[cell * TILE_VECTORS], 1);
}

VECTOR_INLINE void move_real(const Codebook *book, Manner manner, Strip strip) {
    const Word *input = book->input;
    for (int64_t cell = 0; cell < manner.cells; cell++) {
        const F32 value = f32_all(input[cell].real);
        prefetch_next(manner, &strip, cell);
        UNROLLED (v, strip.vectors) {
            const I32 still = strip.pulls[v] == 0; /* adding zero would change a weight of -0 */
            const F32 weights = (F32)strip.weights[cell * TILE_VECTORS + v];
            const F32 moved = weights + (F32)strip.pulls[v] * (value - weights);
            strip.weights[cell * TILE_VECTORS + v] = (U32)SELECT(still, (I32)weights, (I32)moved);
        }
    }
}

/*
 * Gives the weights after a pull below 1. Where the input is below the weight, their 16-bit
 * difference is 2^16 too great, and so the step is too great by exactly the pull.
 */
VECTOR_INLINE U16 pulled(U16 weights, U16 input, U16 pulls, Rounding rounding, U16 chance) {
    const U16 difference = input - weights, below = (U16)(input < weights);
    const U16 floored = weights + u16_multiply_high(difference, pulls) - (below & pulls);
    const U16 dropped = difference * pulls;
    switch (rounding) {
    case ROUND_TRUNCATE:
        return floored - (below & (U16)(dropped != 0));
    case ROUND_NEAREST:
        return floored + (dropped >> 15);
    case ROUND_STOCHASTIC:
        return floored - (U16)(dropped > ~chance);
    default:
        return floored;
    }
}

/* Adds the whole difference once for each 1 in the pull. Only this can leave the format. */
VECTOR_INLINE U16 overshot(U16 moved, U16 weights, U16 input, U16 wholes, U16 top) {
    const U16 up = u16_subtract_saturated(input, weights);
    const U16 down = u16_subtract_saturated(weights, input);
    UNROLLED (whole, 2) {
        const U16 due = (U16)(wholes > (uint16_t)whole);
        moved = u16_subtract_saturated(u16_add_saturated(moved, up & due), down & due);
    }
    return u16_min(moved, top);
}

VECTOR_INLINE U16 in_both_halves(U32 values) {
    return (U16)(values | values << 16);
}

VECTOR_INLINE void move_packed(const Codebook *book, const Motion *motion, Manner manner,
                               Strip strip, bool overshoots) {
    const uint32_t *input = book->packed_input;
    const uint64_t key = motion->rounding_key;
    const Format format = book->shape.format;
    const U16 top = (U16)i16_all((int16_t)(format_max(format) - format_min(format)));
    U16 fractions[TILE_VECTORS], wholes[TILE_VECTORS];
    U32 draws[TILE_VECTORS];
    UNROLLED (v, strip.vectors) {
        fractions[v] = in_both_halves(strip.pulls[v] & 0xffff);
        wholes[v] = in_both_halves(strip.pulls[v] >> 16);
        draws[v] = strip.nodes[v] + node_salt(key, 0);
        SCRAMBLE(draws[v]);
    }
    for (int64_t cell = 0; cell < manner.cells; cell++) {
        const U16 value = (U16)u32_all(input[cell]);
        prefetch_next(manner, &strip, cell);
        UNROLLED (v, strip.vectors) {
            const U16 chance = (U16)weight_draws(key, draws[v], cell);
            const U16 weights = (U16)strip.weights[cell * TILE_VECTORS + v];
            const U16 moved = pulled(weights, value, fractions[v], manner.rounding, chance);
            strip.weights[cell * TILE_VECTORS + v] =
                (U32)(overshoots ? overshot(moved, weights, value, wholes[v], top) : moved);
        }
    }
}

/*
 * Under one pull p, a weight becomes ((1 - p) w + (p x + h)) rounded down, where h is a half or
 * nothing. The second term is the same for all nodes, which saves half the work.
 */
VECTOR_INLINE bool may_pull_evenly(const Motion *motion, Manner manner, bool takes_masks) {
    if (manner.is_float || (manner.rounding != ROUND_NEAREST && manner.rounding != ROUND_FLOOR) ||
        motion->pull.raw <= 0 || motion->pull.raw >= 1 << PULL_BITS)
        return false;
    for (int64_t i = 0; !(takes_masks && motion->has_masks) && i < motion->count; i++)
        if (motion->spans[i].pulls)
            return false;
    return true;
}

enum { FRACTION_BIAS = VECTOR_BYTES == 64 ? 0 : 0x8000 }; /* only AVX-512 compares without a sign */

VECTOR_INLINE void prepare_even(Codebook *book, const Motion *motion, Manner manner) {
    const U16 pull = (U16)i16_all((int16_t)motion->pull.raw);
    const uint16_t half = manner.rounding == ROUND_NEAREST ? 0x8000 : 0;
    for (int64_t cell = 0; cell < manner.cells; cell += LANES_32) {
        const U16 input = *(const U16 *)(book->packed_input + cell), low = input * pull;
        *(U16 *)(book->even_wholes + cell) = u16_multiply_high(input, pull) + ((low & half) >> 15);
        *(U16 *)(book->even_carries + cell) = (low + half) ^ (0xffff ^ FRACTION_BIAS);
    }
}

typedef struct {
    U16 kept;    /* 1 - p */
    U16 wholes;  /* of the second term */
    I16 carries; /* the greatest fraction of the first that carries nothing, less FRACTION_BIAS */
} EvenPull;

VECTOR_INLINE U16 pulled_evenly(U16 weights, EvenPull pull) {
    const I16 fraction = (I16)(weights * pull.kept ^ FRACTION_BIAS);
    const U16 floored = u16_multiply_high(weights, pull.kept) + pull.wholes;
#if VECTOR_BYTES == 64
    const __mmask32 carried = _mm512_cmpgt_epu16_mask((Native)fraction, (Native)pull.carries);
    return (U16)_mm512_mask_add_epi16((Native)floored, carried, (Native)floored,
                                      (Native)i16_all(1));
#else
    return floored - (U16)(fraction > pull.carries);
#endif
}

VECTOR_INLINE U32 where_pulled(U32 pulls, U32 moved, U32 weights) {
#if VECTOR_BYTES == 64
    return (U32)_mm512_mask_mov_epi32(
        (Native)weights, _mm512_test_epi32_mask((Native)pulls, (Native)pulls), (Native)moved);
#else
    return u32_blend((U32)(pulls == 0), weights, moved);
#endif
}

VECTOR_INLINE void move_evenly(const Codebook *book, const Motion *motion, Manner manner,
                               Strip strip) {
    const uint32_t *wholes = book->even_wholes, *carries = book->even_carries;
    const U16 kept = (U16)i16_all((int16_t)-motion->pull.raw);
    _Pragma("GCC unroll 2") for (int64_t cell = 0; cell < manner.cells; cell++) {
        const EvenPull pull = {kept, (U16)u32_all(wholes[cell]), (I16)u32_all(carries[cell])};
        prefetch_next(manner, &strip, cell);
        UNROLLED (v, strip.vectors) {
            const U32 weights = strip.weights[cell * TILE_VECTORS + v];
            const U32 moved = (U32)pulled_evenly((U16)weights, pull);
            strip.weights[cell * TILE_VECTORS + v] =
                strip.all_move ? moved : where_pulled(strip.pulls[v], moved, weights);
        }
    }
}

VECTOR_INLINE U32 all_pulls(const Strip *strip) {
    U32 bits = {0};
    UNROLLED (v, strip->vectors)
        bits |= strip->pulls[v];
    return bits;
}

VECTOR_INLINE void move_strip(const Codebook *book, const Motion *motion, Manner manner,
                              Strip strip) {
    if (manner.is_float)
        move_real(book, manner, strip);
    else if (manner.even)
        move_evenly(book, motion, manner, strip);
    else if (u32_lanes_within(u32_all(1 << PULL_BITS), all_pulls(&strip)))
        move_packed(book, motion, manner, strip, true);
    else
        move_packed(book, motion, manner, strip, false);
}

#endif
