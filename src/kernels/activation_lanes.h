/*
 * The activations and their slopes, for the plain and the vector kernels alike. They work on
 * vectors of the build's width, and on vectors of one lane in the plain kernels.
 */
#ifndef KERNELS_ACTIVATION_LANES_H
#define KERNELS_ACTIVATION_LANES_H

#include "kernels/activation.h"

#ifdef VECTOR_BYTES
#define LANE_BYTES VECTOR_BYTES
#else
#define LANE_BYTES 4
#endif

typedef float Reals __attribute__((vector_size(LANE_BYTES)));
typedef uint32_t Raws __attribute__((vector_size(LANE_BYTES)));

/* It takes IEEE operations alone, so that every processor gives the same bits. */
static inline Reals sigmoid(Reals sum) {
    /* Sums are held within +-30, which keeps outputs and deltas far from the denormal numbers. */
    const Raws thirty = (Raws)((Reals){0} + 30.0F);
    const Raws sign = (Raws)sum & 0x80000000U, size = (Raws)sum ^ sign;
    const Raws inside = (Raws)((Reals)size < 30.0F);
    const Reals x = -(Reals)(sign | (size & inside) | (thirty & ~inside));

    /* e^x = 2^n e^r. Adding 1.5 * 2^23 rounds n into the low bits; ln 2 comes in two parts. */
    const Reals shifted = x * 0x1.715476p0F + 0x1.8p23F, n = shifted - 0x1.8p23F;
    const Reals r = x - n * 0x1.62e4p-1F - n * 0x1.7f7d1cp-20F, r2 = r * r;
    const Reals tail = (1.0F / 24 + r * (1.0F / 120)) + r2 * (1.0F / 720 + r * (1.0F / 5040));
    const Reals series = 1.0F + (r + r2 * ((0.5F + r * (1.0F / 6)) + r2 * tail));
    return 1.0F / (1.0F + (Reals)((Raws)series + ((Raws)shifted << 23)));
}

static inline Reals real_outputs(ActivationKind kind, Reals sums) {
    return kind == ACTIVATION_SIGMOID ? sigmoid(sums) : (Reals)((Raws)sums & (Raws)(sums > 0));
}

/* Multiplies errors by the slopes at these outputs. */
static inline Reals real_deltas(ActivationKind kind, Reals outputs, Reals errors) {
    return kind == ACTIVATION_SIGMOID ? outputs * (1 - outputs) * errors
                                      : (Reals)((Raws)errors & (Raws)(outputs > 0));
}

/* The slopes at these fixed-point outputs. A ReLU is flat at both ends of its range. */
static inline Raws raw_slopes(const Activation *activation, Raws outputs) {
    return activation->kind == ACTIVATION_SIGMOID
               ? outputs * ((1U << activation->format.fraction) - outputs)
               : -(Raws)(outputs - 1 < (uint32_t)activation->most - 1);
}

#endif
