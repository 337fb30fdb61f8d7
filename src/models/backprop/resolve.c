/* Refuses the settings that make no sense, and says how to encode rows. */
#include "models/backprop/resolve.h"

#include "models/backprop/defaults.h"
#include "models/backprop/rule.h"

static Status check_format(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    const Format format = backprop->format;
    char name[FORMAT_NAME_BYTES];
    format_name(format, name);
    if (!format.is_signed)
        return CONFIG_INVALID(config, &backprop->format,
                              "%s is unsigned, and weights need a sign: use Qm.n or float", name);
    if (format.is_float && backprop->noise_bits > 0)
        return CONFIG_INVALID(config, &backprop->noise_bits, "noise needs a fixed-point format");
    if (backprop->noise_bits >= format_bits(format))
        return CONFIG_INVALID(config, &backprop->noise_bits,
                              "%s has only %d bits apart from its sign", name,
                              format_bits(format) - 1);
    const int most_guard_bits = (int)max64(format_bits(format) - 2, 0);
    if (backprop->guard_bits > most_guard_bits)
        return CONFIG_INVALID(config, &backprop->guard_bits,
                              "%s has room for at most %d guard bits", name, most_guard_bits);
    if (!format.is_float && backprop->delta_limit > 0)
        return CONFIG_INVALID(
            config, &backprop->delta_limit,
            "this key is for float only; in %s, backprop.delta_bits sets the smallest delta", name);
    return PNSIM_OK;
}

static bool vanishes(double rate, const BackpropConfig *backprop) {
    return backprop->format.is_float ? (float)rate == 0
                                     : quantize(rate, (int)backprop->rate_bits) == 0;
}

/* A schedule may end at zero, or pause there, if it says so. */
static Status check_rate(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    const double largest = schedule_largest(&backprop->rate);
    double least = largest;
    for (int64_t step = 0; step < backprop->rate.count; step++)
        if (backprop->rate.steps[step].value > 0)
            least = fmin(least, backprop->rate.steps[step].value);
    if (vanishes(least, backprop))
        return CONFIG_INVALID(config, &backprop->rate,
                              "a rate of %g quantizes to zero, so nothing would be learned", least);
    const int term_bits =
        (int)(backprop->delta_bits + backprop->activation_bits + backprop->rate_bits) - RATE_PLACES;
    if (!backprop->format.is_float &&
        ldexp(largest * (double)backprop->accumulate, term_bits) > 0x1p63)
        return CONFIG_INVALID(config, &backprop->accumulate,
                              "at rate %g a weight's sum could overflow 64 bits; the limit is %.0f",
                              largest, floor(ldexp(1 / largest, 63 - term_bits)));
    return PNSIM_OK;
}

static Status check_replicas(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    const long long replicas = backprop->replicas;
    if (backprop->accumulate % replicas != 0)
        return CONFIG_INVALID(config, &backprop->replicas,
                              "%lld replicas cannot share the %lld rows of an update equally; make "
                              "backprop.accumulate a multiple of %lld",
                              replicas, (long long)backprop->accumulate, replicas);
    if (compresses(backprop) && replicas == 1)
        return CONFIG_INVALID(
            config, &backprop->gradient,
            "a network without replicas sends no gradients; set backprop.replicas above 1");
    return PNSIM_OK;
}

static Status check_keys(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    const PropagationRule *rule;
    if (backprop->hidden.count >= MOST_LAYERS)
        return CONFIG_INVALID(config, &backprop->hidden, "there can be at most %d hidden layers",
                              MOST_LAYERS - 1);
    if (schedule_largest(&backprop->momentum) >= 1)
        return CONFIG_INVALID(config, &backprop->momentum,
                              "must stay below 1, or a change would never die away");
    TRY(check_format(config));
    TRY(check_replicas(config));
    return rule_find(config, &rule);
}

Status backprop_encoding(Config *config, Encoding *encoding) {
    TRY(check_keys(config));
    derive_activation(config);
    CONFIG_DERIVE(config, data.scale, SCALE_COLUMNS);
    const Arithmetic arithmetic = arithmetic_of(&config->backprop);
    *encoding = (Encoding){
        .format = input_format(&arithmetic),
        .target_format = output_format(&config->backprop),
        .treatment = arithmetic.activation == ACTIVATION_RELU ? INPUTS_STANDARDIZED : INPUTS_SCALED,
        .needs_targets = true,
        .labels_are_certain = arithmetic.loss == LOSS_CROSS_ENTROPY};
    return PNSIM_OK;
}

Status backprop_resolve(Config *config, const Schema *schema, int64_t *nodes) {
    TRY(check_keys(config));
    if (max64(schema->inputs.count, schema->targets.count) > LAYER_MOST_NODES)
        return CONFIG_INVALID(config, &config->data.source,
                              "a network has at most %d inputs, and as many outputs",
                              LAYER_MOST_NODES);
    derive_defaults(config, schema);
    TRY(check_rate(config));
    *nodes = schema->targets.count;
    for (int64_t layer = 0; layer < config->backprop.hidden.count; layer++)
        *nodes += config->backprop.hidden.items[layer];
    if (config->backprop.replicas > 1 && *nodes * config->backprop.replicas > INT32_MAX)
        return CONFIG_INVALID(config, &config->backprop.replicas,
                              "all replicas together can have at most %d nodes", INT32_MAX);
    return PNSIM_OK;
}
