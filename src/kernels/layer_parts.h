/* What the plain and the vector kernels of a layer share. */
#ifndef KERNELS_LAYER_PARTS_H
#define KERNELS_LAYER_PARTS_H

#include "kernels/layer.h"

extern const LayerKernels layer_plain_fixed, layer_plain_float;

/* A float change below this is zero. Else momentum would decay into slow denormal numbers. */
#define SMALLEST_CHANGE 0x1p-100F

/* The sigmoid table runs from minus this to just below it. */
static inline int32_t sigmoid_reach(const Arithmetic *arithmetic) {
    return 2 << arithmetic->activation_bits;
}

static inline Word output_of_sum(const Arithmetic *arithmetic, int64_t sum) {
    const int64_t reach = sigmoid_reach(arithmetic);
    const int64_t index = (int64_t)shift(sum, arithmetic->format.fraction + 2, ROUND_NEAREST, 0);
    return (Word){.raw = arithmetic->sigmoid[clamp64(index, -reach, reach - 1)]};
}

static inline Format delta_format(const Arithmetic *arithmetic) {
    return (Format){.is_signed = true, .fraction = arithmetic->delta_bits - 1};
}

/* The least raw error that is not below epsilon. */
static inline int32_t least_miss(const Arithmetic *arithmetic, double epsilon) {
    return (int32_t)ceil(epsilon * (1 << arithmetic->activation_bits));
}

/* From a weight's sum to its step, in the units of momentum. */
static inline int step_places(const Arithmetic *arithmetic) {
    return arithmetic->delta_bits + 8 + arithmetic->activation_bits - arithmetic->format.fraction -
           arithmetic->guard_bits;
}

/* In fixed point. They take 128 bits, so the vector kernels of wide formats use them too. */
bool layer_plain_output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                               const Word *targets, const Marking *marking, Word *deltas);
void layer_plain_hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs,
                               Sums sums, int fraction, double delta_limit, Word *deltas);

/* Visits every cell: the plain search, and the only one for WATCH_ALL. */
void layer_watch_all(const Layer *layer, const Matrix *copies, const Watch *watch);

#endif
