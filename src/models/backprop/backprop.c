/* Back propagation: what its config says to files and studies, and its table of functions. */
#include <string.h>

#include "models/backprop/network.h"
#include "models/backprop/plan.h"
#include "models/backprop/resolve.h"

static bool is_given(const Config *config, const void *field) {
    return config_is_set(config, field) && !config_is_derived(config, field);
}

static WeightLayout layout(const Config *config) {
    const BackpropConfig *keys = &config->backprop;
    return (WeightLayout){
        .init = &keys->init,
        .sizes_key = "backprop.hidden",
        .shape = {keys->hidden, .activation = keys->activation, .loss = keys->loss},
        .lacks_sizes = !config_is_set(config, &keys->hidden),
        .lacks_other = !is_given(config, &keys->activation) || !is_given(config, &keys->loss),
        .layers = keys->hidden.count + 1,
        .format = keys->format,
        .word_bits = format_bits(keys->format)};
}

static bool converges_by_itself(const Config *config) {
    return config->backprop.epsilon > 0;
}

static const char *name(const Config *config, const Schema *schema, Arena *arena) {
    const char *hidden = sizes_to_text(config->backprop.hidden, "-", arena);
    return hidden ? arena_format(arena, "%lld-%s%s%lld", (long long)schema->inputs.count, hidden,
                                 *hidden ? "-" : "", (long long)schema->targets.count)
                  : NULL;
}

/* The weights fit only their own activation, so it overrules what the rate has suggested. */
static void take_shape(Config *config, WeightShape shape) {
    BackpropConfig *keys = &config->backprop;
    CONFIG_DERIVE(config, backprop.hidden, shape.sizes);
    if (!is_given(config, &keys->activation)) {
        keys->activation = shape.activation;
        config->places[key_named("backprop.activation")] = "backprop.init";
    }
    if (!is_given(config, &keys->loss)) {
        config_claim(config, &keys->loss);
        keys->loss = shape.loss;
    }
}

/* A weight multiplies its input, and the bias takes the rest. */
static void rescale(const Config *config, Rescaling input, double *weights) {
    const Arithmetic arithmetic = arithmetic_of(&config->backprop);
    const Columns *old = input.old, *now = input.now;
    const double bias_input = word_to_real(arithmetic_bias(&arithmetic), input_format(&arithmetic));
    const double weight = weights[input.is];
    const double shift = (now->offset[input.is] - old->offset[input.was]) * old->factor[input.was];
    weights[input.is] = weight * old->factor[input.was] / now->factor[input.is];
    weights[now->count] += weight * shift / bias_input;
}

/* Floats are added PN by PN, and round differently for each split. */
static bool learns_by_machine(const Config *config) {
    return config->backprop.format.is_float &&
           strcmp(config->backprop.propagation, "partial-sum") == 0;
}

/* Weights do not depend on the rule, which may be one that only another program knows. */
static void forget_training(Config *config) {
    config->backprop.propagation = "partial-sum";
    config->backprop.replicas = 1;
    config->backprop.gradient = GRADIENT_EXACT;
}

const ModelKind backprop_model = {
    .encoding = backprop_encoding,
    .resolve = backprop_resolve,
    .plan = backprop_plan,
    .host_bytes = backprop_bytes,
    .layout = layout,
    .converges_by_itself = converges_by_itself,
    .name = name,
    .take_shape = take_shape,
    .rescale = rescale,
    .learns_by_machine = learns_by_machine,
    .forget_training = forget_training,
    .create = backprop_create,
    .randomise = backprop_randomise,
    .list = backprop_list,
    .destroy = backprop_destroy,
    .collect = backprop_collect,
    .start = backprop_start,
    .resume = backprop_resume,
    .lose_nodes = backprop_lose_nodes,
    .train = backprop_train,
    .probe = backprop_probe,
    .evaluate = backprop_evaluate,
    .inspect = backprop_inspect,
    .outputs = backprop_outputs,
    .apply = backprop_apply,
};
