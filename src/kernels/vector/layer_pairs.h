/* The passes of a fixed-point layer share these. With 16-bit cells, a lane holds two inputs. */
#ifndef KERNELS_VECTOR_LAYER_PAIRS_H
#define KERNELS_VECTOR_LAYER_PAIRS_H

#include "kernels/vector/layer_tile.h"
#include "kernels/vector/products.h"

/* Two adjoining 16-bit inputs, to be given to every lane. */
typedef int32_t InputPair __attribute__((may_alias));

VECTOR_INLINE bool is_narrow(const Matrix *matrix) {
    return matrix->cell_bytes == 2;
}

/* The stored inputs up to the end of the last pair in use. */
VECTOR_INLINE Range paired_inputs(const Matrix *matrix) {
    const int64_t first = matrix->stored.inputs.first;
    return (Range){first, (range_end(matrix->held.inputs) - first + 1) & -2};
}

/* Joins the 16-bit values for an even input and the next. */
VECTOR_INLINE I16 join(I32 even, I32 odd) {
#if VECTOR_BYTES == 32
    return (I16)simde_mm256_blend_epi16((Native)even, (Native)((U32)odd << 16), 0xaa);
#else
    return (I16)(((U32)even & 0xffff) | (U32)odd << 16);
#endif
}

#if VECTOR_BYTES < 64
/* The lanes of `a` and then of `b`, which all lie below 2^16. */
VECTOR_INLINE U16 low_halves(I32 a, I32 b) {
#if VECTOR_BYTES == 32
    return (U16)simde_mm256_permute4x64_epi64(simde_mm256_packus_epi32((Native)a, (Native)b), 0xd8);
#else
    return (U16)simde_mm_packs_epi32((Native)(a - 0x8000), (Native)(b - 0x8000)) ^ 0x8000;
#endif
}
#endif

/* Writes the stored inputs in 16 bits each: shifted up, then down, masked, and flipped. */
VECTOR_INLINE void pair_inputs(const Matrix *matrix, const Word *inputs, int up, int down,
                               uint16_t mask, uint16_t flipped, InputPair *pairs) {
    const Range stored = matrix->stored.inputs;
    for (int64_t at = 0; at < stored.count; at += TILE) {
        I32 values[PARTS];
        UNROLLED (part, PARTS)
            values[part] =
                (I32)(((const U32 *)&inputs[stored.first + at])[part] << up) >> down & mask;
#if VECTOR_BYTES == 64
        *(HalfI16 *)&pairs[at / 2] = __builtin_convertvector(*values ^ flipped, HalfI16);
#else
        UNROLLED (part, PARTS / 2)
            ((U16 *)&pairs[at / 2])[part] =
                low_halves(values[2 * part], values[2 * part + 1]) ^ flipped;
#endif
    }
}

bool ISA_SYMBOL(layer_fixed_learn)(Layer *layer, const Lesson *lesson);
void ISA_SYMBOL(layer_fixed_settle)(Layer *layer);

#endif
