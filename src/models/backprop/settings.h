/* What follows from a config and its data before there is a network. See ModelKind. */
#ifndef MODELS_BACKPROP_SETTINGS_H
#define MODELS_BACKPROP_SETTINGS_H

#include "models/model.h"

enum { MOST_LAYERS = 256 };

/* Of inputs, activations and targets. */
static inline Format activation_format(const BackpropConfig *backprop) {
    return backprop->format.is_float ? backprop->format
                                     : (Format){.fraction = (int)backprop->activation_bits};
}

/* Float has no use for them. */
static inline int guard_bits_of(const BackpropConfig *backprop) {
    return backprop->format.is_float ? 0 : (int)backprop->guard_bits;
}

static inline bool compresses(const BackpropConfig *backprop) {
    return backprop->gradient != GRADIENT_EXACT;
}

/* Exact integer sums have no order, so it does not matter which replica holds a term. */
static inline bool keeps_sums_apart(const BackpropConfig *backprop) {
    return backprop->replicas > 1 && (backprop->format.is_float || compresses(backprop));
}

typedef struct {
    int layers;
    int64_t inputs, sizes[MOST_LAYERS];
    int64_t widest; /* of the inputs and all layers */
} NetworkShape;

NetworkShape network_shape(const Config *config, const Schema *schema);

/* With the bias. */
static inline int64_t shape_fan_in(const NetworkShape *shape, int layer) {
    return (layer > 0 ? shape->sizes[layer - 1] : shape->inputs) + 1;
}

Status backprop_encoding(Config *config, Encoding *encoding);
Status backprop_resolve(Config *config, const Schema *schema, int64_t *nodes);

#endif
