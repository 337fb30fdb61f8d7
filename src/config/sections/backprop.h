#ifndef CONFIG_SECTIONS_BACKPROP_H
#define CONFIG_SECTIONS_BACKPROP_H

#include "config/sections/machine.h"
#include "config/sections/stop.h"
#include "kernels/activation.h"

typedef enum { GRADIENT_EXACT, GRADIENT_SIGN, GRADIENT_THRESHOLD, GRADIENT_TOP_K } Gradient;

typedef struct {
    IntegerList hidden;
    ActivationKind activation;
    Loss loss;
    Format format;
    int64_t activation_bits, delta_bits, rate_bits;
    Rounding rounding;
    Schedule rate, momentum;
    const char *propagation; /* a name, since programs can register their own rules */
    double threshold;
    int64_t accumulate, noise_bits, guard_bits;
    int64_t replicas;
    AllReduce all_reduce;
    Gradient gradient;
    double gradient_threshold;
    int64_t top_k;
    bool stripes, pipeline;
    double delta_limit, epsilon;
    StopConfig stop;
    Init init;
    double init_range;
} BackpropConfig;

#endif
