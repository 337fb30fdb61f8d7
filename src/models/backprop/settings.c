#include "models/backprop/settings.h"

#include "config/targets.h"
#include "models/backprop/rule.h"

NetworkShape network_shape(const Config *config, const Schema *schema) {
    const IntegerList hidden = config->backprop.hidden;
    NetworkShape shape = {.layers = (int)hidden.count + 1, .inputs = schema->inputs.count};
    shape.widest = shape.inputs;
    for (int layer = 0; layer < shape.layers; layer++) {
        shape.sizes[layer] = layer < hidden.count ? hidden.items[layer] : schema->targets.count;
        shape.widest = max64(shape.widest, shape.sizes[layer]);
    }
    return shape;
}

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

static bool vanishes(double rate, Format format) {
    return format.is_float ? (float)rate == 0 : quantize(rate, RATE_FRACTION) == 0;
}

/* A schedule may end at zero, or pause there, if it says so. */
static Status check_rate(const Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    const double largest = schedule_largest(&backprop->rate);
    double least = largest;
    for (int64_t step = 0; step < backprop->rate.count; step++)
        if (backprop->rate.steps[step].value > 0)
            least = fmin(least, backprop->rate.steps[step].value);
    if (vanishes(least, backprop->format))
        return CONFIG_INVALID(config, &backprop->rate,
                              "a rate of %g quantizes to zero, so nothing would be learned", least);
    const int term_bits = (int)(backprop->delta_bits + backprop->activation_bits) + 8;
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
    if (backprop->pipeline && backprop->accumulate == replicas)
        return CONFIG_INVALID(config, &backprop->pipeline,
                              "needs several rows between updates; make backprop.accumulate at "
                              "least %lld",
                              2 * replicas);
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
    TRY(check_rate(config));
    TRY(check_replicas(config));
    return rule_find(config, &rule);
}

Status backprop_encoding(Config *config, Encoding *encoding) {
    TRY(check_keys(config));
    CONFIG_DERIVE(config, data.scale, SCALE_COLUMNS);
    *encoding = (Encoding){.format = activation_format(&config->backprop),
                           .treatment = INPUTS_SCALED,
                           .needs_targets = true};
    return PNSIM_OK;
}

/* A small network can lie on a plateau for a long time, and a long run of one takes very little. */
static int64_t usual_presentations(const Config *config, const Schema *schema) {
    enum { LEAST = 100000, MOST = 1000000, LEAST_EPOCHS = 10, CONNECTIONS = 2000000000 };
    const NetworkShape shape = network_shape(config, schema);
    int64_t weights = 0;
    for (int layer = 0; layer < shape.layers; layer++)
        weights += min64(shape.sizes[layer] * shape_fan_in(&shape, layer), CONNECTIONS);
    const int64_t affordable = clamp64(CONNECTIONS / max64(weights, 1), LEAST, MOST);
    const int64_t least = LEAST_EPOCHS * max64(schema->rows, config->backprop.accumulate);
    return max64(round_up(affordable, schema->rows), least);
}

/*
 * Each guard bit halves the largest change that a momentum word holds. Room is left for one update
 * from deltas of 1/2, their limit, and for the steady change from deltas of 1/4.
 */
static int64_t usual_guard_bits(const BackpropConfig *backprop) {
    enum { LEAST_ROOM = 4 }; /* in a weight's last place */
    const Format format = backprop->format;
    if (format.is_float)
        return 0;
    const double step = schedule_largest(&backprop->rate) * (double)backprop->accumulate;
    const double change = step * fmax(0.5, 0.25 / (1 - schedule_largest(&backprop->momentum)));
    const double room = fmax(ldexp(change, format.fraction), LEAST_ROOM);
    const int fitting = ilogb(ldexp(1 / room, format_bits(format) - 1));
    /* A weight's sum has only so many places to give, and the fast kernels round off one. */
    const int64_t useful =
        backprop->delta_bits + 8 + backprop->activation_bits - format.fraction - 1;
    return max64(min64(fitting, useful), 0);
}

/*
 * A node's sums tend to cross the threshold together, and so move its net input by the threshold
 * times its fan-in. More replicas hold back more, though not all in the same direction.
 */
static double usual_gradient_threshold(const Config *config, const Schema *schema) {
    const NetworkShape shape = network_shape(config, schema);
    int64_t fan_in = 1;
    for (int layer = 0; layer < shape.layers; layer++)
        fan_in = max64(fan_in, shape_fan_in(&shape, layer));
    return 1.5 / ((double)fan_in * sqrt((double)config->backprop.replicas));
}

Status backprop_resolve(Config *config, const Schema *schema, int64_t *nodes) {
    TRY(check_keys(config));
    if (max64(schema->inputs.count, schema->targets.count) > LAYER_MOST_NODES)
        return CONFIG_INVALID(config, &config->data.source,
                              "a network has at most %d inputs, and as many outputs",
                              LAYER_MOST_NODES);
    CONFIG_DERIVE(config, backprop.guard_bits, usual_guard_bits(&config->backprop));
    CONFIG_DERIVE(config, backprop.gradient_threshold, usual_gradient_threshold(config, schema));
    const bool has_target = config_targets(config).count > 0;
    CONFIG_DERIVE(config, backprop.epsilon, schema->classes.count > 0 && !has_target ? 0.4 : 0);
    CONFIG_DERIVE(config, presentations, usual_presentations(config, schema));
    /* A run that may converge early is traced by the epoch, within bounds on the trace's length. */
    if (config->backprop.epsilon > 0 || has_target)
        CONFIG_DERIVE(config, record.trace_every,
                      clamp64(schema->rows, config->presentations / 2000 + 1,
                              config->presentations / 100 + 1));
    *nodes = schema->targets.count;
    for (int64_t layer = 0; layer < config->backprop.hidden.count; layer++)
        *nodes += config->backprop.hidden.items[layer];
    if (config->backprop.replicas > 1 && *nodes * config->backprop.replicas > INT32_MAX)
        return CONFIG_INVALID(config, &config->backprop.replicas,
                              "all replicas together can have at most %d nodes", INT32_MAX);
    return PNSIM_OK;
}
