/* What the passes of a fixed-point layer share. With cells of 16 bits, a lane holds two inputs. */
#ifndef KERNELS_VECTOR_LAYER_FIXED_H
#define KERNELS_VECTOR_LAYER_FIXED_H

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

/* Writes the low 16 bits of each stored input, once shifted up and then down. */
VECTOR_INLINE void pair_inputs(const Matrix *matrix, const Word *inputs, int up, int down,
                               InputPair *pairs) {
    const Range stored = matrix->stored.inputs;
    HalfI16 *narrow = (HalfI16 *)pairs;
    for (int64_t input = stored.first; input < range_end(stored); input += LANES_32)
        *narrow++ = __builtin_convertvector(*(const U32 *)&inputs[input] << up >> down, HalfI16);
}

bool ISA_SYMBOL(layer_fixed_learn)(Layer *layer, const Lesson *lesson);
void ISA_SYMBOL(layer_fixed_settle)(Layer *layer);

#endif
