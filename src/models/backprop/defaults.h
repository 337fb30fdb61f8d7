/* The defaults that follow from the network and its data. docs/backprop.md gives their formulas. */
#ifndef MODELS_BACKPROP_DEFAULTS_H
#define MODELS_BACKPROP_DEFAULTS_H

#include "models/backprop/settings.h"

static inline bool follows_thesis(const BackpropConfig *backprop) {
    return backprop->activation == ACTIVATION_SIGMOID && backprop->loss == LOSS_SQUARED;
}

/* Settles the activation and the loss, which the encoding of the rows needs. */
void derive_activation(Config *config);

/* Says so if the rate has settled them. It waits for the start, where an earlier run has had its
 * say. */
void notice_derived_activation(const Config *config);

/* Gives each other unset key its value, `presentations` too. */
void derive_defaults(Config *config, const Schema *schema);

/* A layer's first weights lie within this of zero, unless backprop.init_range is set. */
double usual_init_range(const BackpropConfig *backprop, const NetworkShape *shape, int layer);

#endif
