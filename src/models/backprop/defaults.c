#include "models/backprop/defaults.h"

#include "config/targets.h"

enum { LEAST_EPOCHS = 10, USUAL_MOST_PRESENTATIONS = 1000000 };

/* ---- Sigmoid networks: the thesis's settings, lowered where a network would saturate ---- */

static double sigmoid_init_range(const NetworkShape *shape, int layer) {
    const double fan_in = (double)shape_fan_in(shape, layer);
    /* Between hidden layers, only large weights carry a signal through slopes of 1/4. */
    return layer > 0 && layer < shape->layers - 1 ? 7 / sqrt(fan_in) : fmin(0.3, 4 / sqrt(fan_in));
}

/* Outputs of about 1/2 all pull a node the same way, and so do the rows of a group. */
static double sigmoid_rate(const BackpropConfig *backprop, const NetworkShape *shape) {
    double pulls = (double)shape->inputs / 8;
    for (int layer = 0; layer < shape->layers - 1; layer++)
        pulls = fmax(pulls, (double)shape->sizes[layer]);
    return fmin((1 - schedule_largest(&backprop->momentum)) / 8,
                16 / (pulls * (double)backprop->accumulate));
}

/* A small network can lie on a plateau for a long time, and a long run of one takes very little. */
static double sigmoid_presentations(const NetworkShape *shape) {
    double weights = 0;
    for (int layer = 0; layer < shape->layers; layer++)
        weights += (double)shape->sizes[layer] * (double)shape_fan_in(shape, layer);
    return fmin(fmax(floor(2e9 / weights), 100000), USUAL_MOST_PRESENTATIONS);
}

/* ---- ReLU networks: the constants were chosen on the tables that bench_accuracy.py names ---- */

static const double relu_momentum = 0.875; /* three guard bits hold all of its echo */

/* Hidden layers keep the size of their signal. A wide first layer and the outputs start smaller. */
static double relu_init_range(const NetworkShape *shape, int layer) {
    const double fan_in = (double)shape_fan_in(shape, layer);
    if (layer == shape->layers - 1)
        return sqrt(1 / fan_in);
    return layer > 0 ? sqrt(6 / fan_in) : sqrt(3 / (fan_in + 0.1 * (double)shape->sizes[0]));
}

/* How far a row may move the network. Noise limits that in small groups, and stability in large. */
static double relu_step(const BackpropConfig *backprop, bool has_labels) {
    const double gain = has_labels ? 1 : 3; /* real targets have smaller errors */
    return gain / (1.0 / 6 + (double)backprop->accumulate / 500);
}

static double relu_rate(const BackpropConfig *backprop, const Schema *schema,
                        const NetworkShape *shape) {
    double fan_ins = 0;
    for (int layer = 0; layer < shape->layers; layer++)
        fan_ins += (double)shape_fan_in(shape, layer);
    /* Only roots, whose bits are the same on every processor: this is the power 3/8. */
    const double root = sqrt(sqrt(1 + fan_ins / 200));
    return (1 - schedule_largest(&backprop->momentum)) *
           relu_step(backprop, schema->classes.count > 0) / (200 * root * sqrt(root));
}

/* Each row's steps add up to a fixed total, since more would only fit the noise of a small table.
 */
static double relu_presentations(const BackpropConfig *backprop, const Schema *schema) {
    const double rows = fmax((double)schema->rows, 250);
    const double total = schema->classes.count > 0 ? 800 : fmin(fmax(3 * rows, 1000), 3000);
    return schema->endless ? USUAL_MOST_PRESENTATIONS
                           : fmin(rows * total / relu_step(backprop, schema->classes.count > 0),
                                  USUAL_MOST_PRESENTATIONS);
}

/* ---- Both ---- */

/* A rate that suits the thesis's network would switch a ReLU's nodes off for good. */
void derive_activation(Config *config) {
    const BackpropConfig *backprop = &config->backprop;
    if (config_is_set(config, &backprop->activation) || config_is_set(config, &backprop->loss) ||
        !config_is_set(config, &backprop->rate))
        return;
    const double momentum = config_is_set(config, &backprop->momentum)
                                ? schedule_largest(&backprop->momentum)
                                : relu_momentum;
    if (schedule_largest(&backprop->rate) < 10 * (1 - momentum) * relu_step(backprop, true) / 200)
        return;
    CONFIG_DERIVE(config, backprop.activation, ACTIVATION_SIGMOID);
    CONFIG_DERIVE(config, backprop.loss, LOSS_SQUARED);
}

void notice_derived_activation(const Config *config) {
    if (config_is_derived(config, &config->backprop.activation))
        notice("a rate of %g is too high for ReLU nodes, so backprop.activation is sigmoid and "
               "backprop.loss is squared; set either key to choose for yourself",
               schedule_largest(&config->backprop.rate));
}

double usual_init_range(const BackpropConfig *backprop, const NetworkShape *shape, int layer) {
    return backprop->activation == ACTIVATION_RELU ? relu_init_range(shape, layer)
                                                   : sigmoid_init_range(shape, layer);
}

static int64_t usual_presentations(const BackpropConfig *backprop, const Schema *schema,
                                   const NetworkShape *shape) {
    const double count = backprop->activation == ACTIVATION_RELU
                             ? relu_presentations(backprop, schema)
                             : sigmoid_presentations(shape);
    return max64(round_up((int64_t)count, schema->rows),
                 LEAST_EPOCHS * max64(schema->rows, backprop->accumulate));
}

static Schedule usual_rate(const Config *config, const Schema *schema, const NetworkShape *shape) {
    const BackpropConfig *backprop = &config->backprop;
    /* A squared error reaches an output through a slope of 1/4 at most. */
    const double gain = backprop->loss == LOSS_SQUARED ? 4 : 1;
    if (backprop->activation == ACTIVATION_SIGMOID)
        return schedule_constant(gain * sigmoid_rate(backprop, shape));
    return (Schedule){.from = gain * relu_rate(backprop, schema, shape),
                      .over = max64(config->presentations, 1)};
}

/* The largest rate then has at least nine bits. */
static int64_t usual_rate_bits(const BackpropConfig *backprop) {
    return clamp64(8 - (int64_t)ilogb(fmax(schedule_largest(&backprop->rate), 0x1p-40)), 16, 40);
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
    const Arithmetic arithmetic = arithmetic_of(backprop);
    const int64_t useful = gradient_fraction(&arithmetic) - format.fraction - 1;
    return max64(min64(fitting, useful), 0);
}

/*
 * A node's sums tend to cross the threshold together, and so move its net input by the threshold
 * times its fan-in. More replicas hold back more, though not all in the same direction. A ReLU
 * network fits real targets more finely than so large a move allows.
 */
static double usual_gradient_threshold(const BackpropConfig *backprop, const Schema *schema,
                                       const NetworkShape *shape) {
    const double move =
        backprop->activation == ACTIVATION_RELU && schema->classes.count == 0 ? 0.25 : 1.5;
    int64_t fan_in = 1;
    for (int layer = 0; layer < shape->layers; layer++)
        fan_in = max64(fan_in, shape_fan_in(shape, layer));
    return move / ((double)fan_in * sqrt((double)backprop->replicas));
}

void derive_defaults(Config *config, const Schema *schema) {
    const BackpropConfig *backprop = &config->backprop;
    const NetworkShape shape = network_shape(config, schema);
    const bool is_relu = backprop->activation == ACTIVATION_RELU;
    CONFIG_DERIVE(config, backprop.delta_bits, follows_thesis(backprop) ? 8 : 12);
    CONFIG_DERIVE(config, backprop.momentum, schedule_constant(is_relu ? relu_momentum : 0.5));
    CONFIG_DERIVE(config, presentations, usual_presentations(backprop, schema, &shape));
    CONFIG_DERIVE(config, backprop.rate, usual_rate(config, schema, &shape));
    CONFIG_DERIVE(config, backprop.rate_bits, usual_rate_bits(backprop));
    CONFIG_DERIVE(config, backprop.guard_bits, usual_guard_bits(backprop));
    CONFIG_DERIVE(config, backprop.gradient_threshold,
                  usual_gradient_threshold(backprop, schema, &shape));
    const bool has_target = config_targets(config).count > 0;
    CONFIG_DERIVE(config, backprop.epsilon, schema->classes.count > 0 && !has_target ? 0.4 : 0);
    /* A run that may converge early is traced by the epoch, within bounds on the trace's length. */
    if (config->backprop.epsilon > 0 || has_target)
        CONFIG_DERIVE(config, record.trace_every,
                      clamp64(schema->rows, config->presentations / 2000 + 1,
                              config->presentations / 100 + 1));
}
