#include "models/backprop/settings.h"

NetworkShape network_shape(const Config *config, const Schema *schema) {
    const IntegerList hidden = config->backprop.hidden;
    NetworkShape shape = {.layers = (int)hidden.count + 1, .inputs = schema->inputs.count};
    for (int layer = 0; layer < shape.layers; layer++) {
        shape.sizes[layer] = layer < hidden.count ? hidden.items[layer] : schema->targets.count;
        shape.widest_layer = max64(shape.widest_layer, shape.sizes[layer]);
    }
    shape.widest = max64(shape.inputs, shape.widest_layer);
    return shape;
}

Arithmetic arithmetic_of(const BackpropConfig *backprop) {
    return (Arithmetic){.format = backprop->format,
                        .activation = backprop->activation,
                        .loss = backprop->loss,
                        .activation_bits = (int)backprop->activation_bits,
                        .delta_bits = (int)backprop->delta_bits,
                        .rate_bits = (int)backprop->rate_bits,
                        .noise_bits = (int)backprop->noise_bits,
                        .guard_bits = backprop->format.is_float ? 0 : (int)backprop->guard_bits,
                        .rounding = backprop->rounding,
                        .accumulates = backprop->accumulate > 1};
}
