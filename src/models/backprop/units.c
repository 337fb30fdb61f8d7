/* These are the units of a PN that learns by back propagation, after tools/verilog/backprop. */
#include "models/backprop/units.h"

#include "machine/fitted.h"
#include "machine/lanes.h"
#include "models/backprop/rule.h"

typedef struct {
    const BackpropConfig *keys;
    RuleTraits rule;
    bool is_fixed, has_tree;
    int weight, input, delta;
    int rate, momentum, factor; /* the factor is a delta times the rate */
    int echo;                   /* of the last change, that the momentum multiplies */
    int kept;                   /* of the last change, with its guard bits */
    int term, sum, kept_sum;
} Widths;

static Widths widths_of(const Config *config, const NetworkShape *shape, int kept_sum) {
    const BackpropConfig *keys = &config->backprop;
    Widths bits = {keys,
                   machine_learns(&config->machine) ? propagation_traits(config) : (RuleTraits){0},
                   .is_fixed = !keys->format.is_float,
                   .has_tree = config->machine.lanes > 1,
                   .weight = format_bits(keys->format),
                   .kept_sum = kept_sum};
    const bool repeats = has_momentum(keys);
    bits.input = bits.delta = bits.rate = bits.factor = bits.term = bits.sum = 32;
    bits.momentum = bits.echo = repeats ? 32 : 0;
    bits.kept = repeats ? bits.weight : arithmetic_of(keys).guard_bits;
    if (bits.is_fixed) {
        bits.input = (int)keys->activation_bits + (keys->activation == ACTIVATION_SIGMOID);
        bits.delta = (int)keys->delta_bits;
        bits.rate = rate_register_bits(keys);
        bits.factor = bits.rate + bits.delta - RATE_PLACES;
        bits.momentum = repeats ? parameter_bits(&keys->momentum, MOMENTUM_FRACTION) : 0;
        bits.echo = repeats ? bits.weight - arithmetic_of(keys).guard_bits : 0;
    }
    if (!machine_learns(&config->machine))
        bits.delta = bits.rate = bits.factor = bits.momentum = 0;
    if (bits.is_fixed) {
        bits.term = bits.weight + (int)max64(bits.input, bits.delta);
        bits.sum = bits.term + bits_for(shape->widest);
    }
    return bits;
}

/* A parameter has no sign, but the multiplier that takes it needs one. */
static int signed_bits(const Widths *bits, int parameter) {
    return parameter + (bits->is_fixed && parameter > 0);
}

/* Deltas are small, so the fewer bits they have, the more often they are 0. */
static Unit by_delta(const Widths *bits, Unit multiplier) {
    return by_small_value(multiplier, bits->delta, fitted.still_delta_bits);
}

/* A rescaling rounds, and then saturates. Float needs none. */
static void plan_rescaling(Plan *plan, const Widths *bits, Action action, int from, int to) {
    if (bits->is_fixed)
        PLAN_UNITS(plan, BY(action), adder_unit((from + to) / 4), multiplexer_unit(to, 2));
}

static void plan_products(Plan *plan, const Widths *bits) {
    const unsigned all = BY(ACT_PRODUCT) | BY(ACT_BACK) | BY(ACT_STEP);
    const int left = (int)max64(bits->weight, bits->factor);
    const int right = (int)max64(bits->input, bits->delta);
    /* The address of a chunk is worked out, and its layer's store chosen. */
    PLAN_UNITS(plan, BY(ACT_AIM) | BY(ACT_ACCUMULATE), adder_unit(16), multiplexer_unit(right, 8));
    PLAN_UNITS(plan, all, multiplexer_unit(left, 3), aside(multiplexer_unit(right, 2)),
               register_unit(left + right, 3));
    PLAN_UNITS(plan, BY(ACT_PRODUCT), shared(multiplier_unit(bits->weight, bits->input)));
    PLAN_UNITS(plan, BY(ACT_BACK),
               shared(by_delta(bits, multiplier_unit(bits->rule.copy_bits, bits->delta))));
    PLAN_UNITS(plan, BY(ACT_STEP),
               shared(by_delta(bits, multiplier_unit(bits->factor, bits->input))));
    PLAN_UNITS(plan, all, register_unit(bits->is_fixed ? left + right : 32, 2));
}

static void plan_update(Plan *plan, const Widths *bits) {
    const BackpropConfig *keys = bits->keys;
    const int weight = bits->weight;
    const int random =
        !bits->is_fixed ? 0
                        : (int)keys->noise_bits + (keys->rounding == ROUND_STOCHASTIC ? weight : 0);
    const Unit echo = multiplier_unit(signed_bits(bits, bits->momentum), bits->echo);
    PLAN_UNITS(plan, BY(ACT_COLLECT), adder_unit(bits->kept_sum));
    PLAN_UNITS(plan, BY(ACT_MOVE), aside(register_unit(weight + bits->kept, 3)),
               aside(by_parameter(echo, &keys->momentum, MOMENTUM_FRACTION)),
               aside(register_unit(bits->momentum + weight + bits->kept, 2)),
               aside(only_if(bits->is_fixed, adder_unit(bits->momentum))),
               random_source_unit(random), aside(adder_unit(random)));
    plan_rescaling(plan, bits, ACT_MOVE, bits->factor + bits->input, weight);
    PLAN_UNITS(plan, BY(ACT_MOVE), only_if(bits->is_fixed || bits->echo > 0, adder_unit(weight)),
               only_if(bits->is_fixed, multiplexer_unit(weight, 2)), register_unit(2 * weight, 4),
               adder_unit(weight), only_if(bits->is_fixed, multiplexer_unit(weight, 2)),
               multiplexer_unit(weight, 2));
    /* A weight is held against its last copy; or a sum against a limit, or the largest so far. */
    const bool drifts = bits->rule.remembers;
    PLAN_UNITS(plan, BY(ACT_CHECK), only_if(drifts, adder_unit(weight)),
               comparator_unit(drifts             ? 2 * weight
                               : compresses(keys) ? bits->kept_sum
                                                  : 1));
    /* The result picks the word that keeps the weight as it was sent. */
    PLAN_UNITS(plan, BY(ACT_CHECK), only_if(drifts, multiplexer_unit(weight / 4, 8)));
    plan_bit_by_bit(plan, ACT_DIVIDE, bits->kept_sum);
}

/* The rate scales a node's delta in a stage of its own. */
static void plan_factor(Plan *plan, const Widths *bits) {
    const Unit by_rate = by_parameter(multiplier_unit(signed_bits(bits, bits->rate), bits->delta),
                                      &bits->keys->rate, (int)bits->keys->rate_bits);
    PLAN_UNITS(plan, BY(ACT_AIM), register_unit(bits->delta, 1), by_delta(bits, by_rate),
               only_if(bits->is_fixed, incrementer_unit(bits->factor)),
               register_unit(bits->factor, 1));
}

static void plan_node_units(Plan *plan, const Widths *bits) {
    enum { FLOAT_TABLE_BITS = 16 };
    const int out = bits->is_fixed ? (int)bits->keys->activation_bits : FLOAT_TABLE_BITS;
    const int slope = bits->is_fixed ? 2 * out - 1 : 32;
    PLAN_UNITS(plan, BY(ACT_REDUCE), multiplexer_unit(bits->term, 2), adder_unit(bits->term));
    PLAN_UNITS(plan, BY(ACT_ACCUMULATE), only_if(bits->has_tree, register_unit(bits->term, 4)),
               adder_unit(bits->sum), register_unit(bits->sum, 1));
    plan_rescaling(plan, bits, ACT_FINISH, bits->sum, out);
    PLAN_UNITS(plan, BY(ACT_FINISH), table_unit(out, out + 2), multiplexer_unit(out, 2));
    PLAN_UNITS(plan, BY(ACT_DELTA), adder_unit(bits->input), multiplexer_unit(bits->sum, 2));
    if (has_sigmoid_slope(bits->keys))
        PLAN_UNITS(plan, BY(ACT_DELTA), aside(multiplier_unit(bits->input, bits->input)),
                   register_unit(bits->sum + slope, 1), multiplier_unit(bits->sum, slope),
                   register_unit(bits->is_fixed ? bits->sum + slope : 32, 1));
    plan_rescaling(plan, bits, ACT_DELTA, 2 * bits->sum, 2 * bits->delta);
}

/* Each node of a layer has a sum of its own, and each output a target. */
static void plan_stores(Plan *plan, const Config *config, const NetworkShape *shape,
                        const Widths *bits) {
    const int64_t clusters = config_clusters(config), pns = config_replica_pns(config);
    const int64_t sums = divide_up(shape->widest_layer, clusters);
    const bool sends_singly = bits->rule.sending == SEND_WHEN_DUE && pns > 1;
    const int message = bits->rule.copy_bits + 2 * bits_for(shape->widest_layer - 1);
    plan->operands = "activations";
    plan->operand_bits = sums * bits->sum +
                         divide_up(shape->sizes[shape->layers - 1], clusters) * bits->input +
                         bits->rate + bits->momentum + (bits->rule.remembers ? bits->weight : 0) +
                         (sends_singly ? 2 * message : 0);
    plan->operand_words = sums;
    const bool has_twins =
        machine_learns(&config->machine) && lanes_are_fused(&config->machine) &&
        (bits->rule.sending == SEND_EVERY_UPDATE || bits->rule.sending == SEND_WHEN_DUE);
    for (int layer = 0; layer < shape->layers; layer++) {
        /* A node writes its output and its delta. A copy of a weight on the same PN is a twin. */
        plan->operand_words += 2 * divide_up(shape->sizes[layer], clusters);
        if (has_twins && layer > 0)
            plan->twin_bits += shape->sizes[layer - 1] / clusters * (shape->sizes[layer] / pns) *
                               bits->rule.copy_bits;
    }
}

/* A ReLU makes many outputs and deltas 0. */
static double activity_of(const Config *config, const NetworkShape *shape) {
    double cycles = 0;
    for (int layer = 0; layer < shape->layers; layer++)
        cycles += (double)divide_up(shape->sizes[layer], config_clusters(config)) *
                  (double)divide_up(shape_fan_in(shape, layer), config->machine.lanes);
    const bool is_sigmoid = config->backprop.activation == ACTIVATION_SIGMOID;
    return (is_sigmoid ? fitted.sigmoid_activity : fitted.relu_activity) *
           (1 + fitted.network_pass_end * shape->layers / cycles);
}

void backprop_plan_units(Plan *plan, const Config *config, const NetworkShape *shape,
                         int sum_bits) {
    const Widths bits = widths_of(config, shape, sum_bits);
    plan_products(plan, &bits);
    plan_update(plan, &bits);
    plan_factor(plan, &bits);
    plan_node_units(plan, &bits);
    plan->activity = activity_of(config, shape);
    plan_stores(plan, config, shape, &bits);
}
