/* A node's activation function: its range, its values, and what it costs a PN. */
#ifndef KERNELS_ACTIVATION_H
#define KERNELS_ACTIVATION_H

#include "base/arena.h"
#include "base/format.h"

typedef enum { ACTIVATION_SIGMOID, ACTIVATION_RELU } ActivationKind;
typedef enum { LOSS_SQUARED, LOSS_CROSS_ENTROPY } Loss;

/* What a PN does for one node, apart from rescaling. */
typedef struct {
    int steps;                       /* from the net input to the output */
    int slope_products, slope_steps; /* from an error to a delta */
} ActivationCost;

static inline ActivationCost activation_cost(ActivationKind kind) {
    /* A sigmoid is clamped and looked up, and its slope is o * (1 - o). A ReLU is only clamped. */
    return kind == ACTIVATION_SIGMOID ? (ActivationCost){2, 2, 1} : (ActivationCost){1, 0, 1};
}

/*
 * The fixed-point format of its outputs. A network's inputs have that of its hidden nodes, so a
 * ReLU's has a sign, for inputs that are centred.
 */
static inline Format activation_format(ActivationKind kind, int bits) {
    return kind == ACTIVATION_SIGMOID
               ? (Format){.fraction = bits}
               : (Format){.is_signed = true, .whole = 2, .fraction = bits - 3};
}

typedef struct {
    ActivationKind kind;

    /* The rest is for fixed point. */
    Format format;
    int places;            /* from a node's sum to its net input */
    int32_t least, most;   /* of the net input */
    const uint16_t *table; /* by net input, which may be negative; NULL where that is the output */
    int slope_fraction;    /* the fraction bits of raw_slopes() */
} Activation;

/* Its outputs have so many bits, and come from sums with `sum_fraction` fraction bits. */
Status activation_create(ActivationKind kind, int bits, int sum_fraction, Arena *arena,
                         Activation *activation);

#endif
