/* What follows from a config and its data before there is a network. */
#ifndef MODELS_BACKPROP_SETTINGS_H
#define MODELS_BACKPROP_SETTINGS_H

#include "kernels/layer.h"
#include "models/model.h"

enum { MOST_LAYERS = 256 };

/* It is not yet prepared for the kernels. */
Arithmetic arithmetic_of(const BackpropConfig *backprop);

/* Outputs and targets have this format. */
static inline Format output_format(const BackpropConfig *backprop) {
    return backprop->format.is_float
               ? backprop->format
               : activation_format(ACTIVATION_SIGMOID, (int)backprop->activation_bits);
}

/* Of the message that carries a fixed-point parameter with so many fraction bits. */
static inline int parameter_bits(const Schedule *schedule, int fraction) {
    return (int)max64(bits_for(quantize(schedule_largest(schedule), fraction)), 16);
}

/* The bits of a PN's register for the rate, in fixed point. */
static inline int rate_register_bits(const BackpropConfig *backprop) {
    const int64_t largest = quantize(schedule_largest(&backprop->rate), (int)backprop->rate_bits);
    return (int)max64(bits_for(largest), RATE_PLACES);
}

static inline bool has_momentum(const BackpropConfig *backprop) {
    return schedule_largest(&backprop->momentum) > 0;
}

/* Whether any delta needs the slope of a sigmoid. */
static inline bool has_sigmoid_slope(const BackpropConfig *backprop) {
    return backprop->activation == ACTIVATION_SIGMOID || backprop->loss == LOSS_SQUARED;
}

static inline bool compresses(const BackpropConfig *backprop) {
    return backprop->gradient != GRADIENT_EXACT;
}

static inline bool has_stripes(const BackpropConfig *backprop) {
    return backprop->gradient == GRADIENT_SIGN && backprop->stripes;
}

/* Exact integer sums have no order, so it does not matter which replica holds a term. */
static inline bool keeps_sums_apart(const BackpropConfig *backprop) {
    return backprop->replicas > 1 && (backprop->format.is_float || compresses(backprop));
}

typedef struct {
    int layers;
    int64_t inputs, sizes[MOST_LAYERS];
    int64_t widest_layer;
    int64_t widest; /* of the inputs and all layers */
} NetworkShape;

NetworkShape network_shape(const Config *config, const Schema *schema);

/* It counts the bias. */
static inline int64_t shape_fan_in(const NetworkShape *shape, int layer) {
    return (layer > 0 ? shape->sizes[layer - 1] : shape->inputs) + 1;
}

#endif
