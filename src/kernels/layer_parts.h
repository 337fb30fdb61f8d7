/* The plain and the vector kernels of a layer share these. */
#ifndef KERNELS_LAYER_PARTS_H
#define KERNELS_LAYER_PARTS_H

#include "kernels/activation_lanes.h"
#include "kernels/layer.h"

extern const LayerKernels layer_plain_fixed, layer_plain_float;

/* A float change below this is zero. Else momentum would decay into slow denormal numbers. */
#define SMALLEST_CHANGE 0x1p-100F

static inline const Word *pass_inputs(const Pass *pass, int64_t row) {
    return pass->inputs + row * pass->input_stride;
}

static inline Word *pass_outputs(const Pass *pass, int64_t row) {
    return pass->outputs + row * pass->output_stride;
}

/* Gives 2^-fraction. */
static inline float real_unit(int fraction) {
    return (Word){.raw = (127 - fraction) << 23}.real;
}

/* No input is larger in size than 2 to this power. */
static inline int input_bits(const Arithmetic *arithmetic) {
    return arithmetic->activation_bits - arithmetic->hidden.format.is_signed;
}

static inline Format delta_format(const Arithmetic *arithmetic) {
    return (Format){.is_signed = true, .fraction = arithmetic->delta_bits - 1};
}

/* The least raw error that is not below epsilon. */
static inline int32_t least_miss(const Arithmetic *arithmetic, double epsilon) {
    return (int32_t)ceil(epsilon * (1 << arithmetic->activation_bits));
}

/* A weight's sum drops so many places to become its step, in the units of momentum. */
static inline int step_places(const Arithmetic *arithmetic) {
    return gradient_fraction(arithmetic) - arithmetic->format.fraction - arithmetic->guard_bits;
}

/* Follows an update, which leaves every sum at zero. */
static inline void layer_forget_lessons(Layer *layer) {
    layer->sums_in_use = false;
    layer->queue.count = 0;
    layer->queue.bound = 0;
}

/* Visits every cell: the plain search, and the only one for WATCH_ALL. */
void layer_watch_all(const Layer *layer, const Matrix *copies, const Watch *watch);

#endif
