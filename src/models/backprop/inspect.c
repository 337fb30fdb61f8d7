/* Whether a trained network has gone wrong, and why. */
#include <inttypes.h>

#include "models/backprop/network.h"

/* A layer has stalled once it has stood still for an epoch and for at least this many updates. */
enum { STALL_UPDATES = 100 };

enum { SAMPLED_ROWS = 256 };

/* Below this R², a network's outputs are as good as constant. */
static const double least_r2 = 0.01;

static int64_t count_at_limits(const Network *network) {
    int64_t count = 0;
    for (const Stage *stage = network->stages; stage <= network_top(network); stage++) {
        const Matrix *weights = &stage->own.weights;
        const Area held = weights->held;
        for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
            for (int64_t input = 0; input < held.inputs.count; input++)
                count += is_at_limit(matrix_get(weights, node, input), network->arithmetic.format);
    }
    transport_reduce(network->setup.transport, REDUCE_SUM, &count, 1);
    return count;
}

/* A rate that is zero, or has nearly run down to it, is meant to stop the layer. */
static bool has_stalled(const Network *network, int layer) {
    const BackpropConfig *backprop = &network->setup.config->backprop;
    const Schedule *rate = &backprop->rate;
    const NetworkState *course = &network->course;
    const int64_t last_moved = network->last_moved[layer];
    const int64_t patience =
        max64(network->setup.schema->rows, STALL_UPDATES * backprop->accumulate);
    const bool runs_down = rate->count == 0 && rate->to == 0 &&
                           schedule_at(rate, last_moved) < schedule_largest(rate) / 8;
    return !course->converged && course->presented - last_moved >= patience &&
           schedule_at(rate, course->presented - 1) > 0 && !runs_down;
}

/* How a layer answers a sample of the training rows. */
typedef struct {
    int64_t outputs, flat; /* all, and those at which the activation has next to no slope */
    double widest_change;  /* of a node's output from one row to the next */
} Response;

static bool is_flat(ActivationKind kind, Word output, Format format) {
    const double real = word_to_real(output, format);
    return kind == ACTIVATION_SIGMOID ? real < 0.02 || real > 0.98
                                      : !(real > 0) || is_at_limit(output, format);
}

static void add_response(const Network *network, const Stage *stage, Response *response) {
    const Format format = stage == network_top(network)
                              ? output_format(&network->setup.config->backprop)
                              : input_format(&network->arithmetic);
    const Word *first = stage->outputs.values, *second = activations_row(&stage->outputs, 1);
    for (int64_t node = 0; node < stage->outputs.count; node++) {
        if (stage->is_lost && stage->is_lost[node])
            continue;
        response->outputs++;
        response->flat += is_flat(stage->own.activation->kind, first[node], format);
        response->widest_change =
            fmax(response->widest_change,
                 fabs(word_to_real(first[node], format) - word_to_real(second[node], format)));
    }
}

/* Collective. Every rank of a team hears the outputs of every layer. */
static void sample_responses(Network *network, Response *responses) {
    const Rows *rows = network->setup.rows;
    for (int64_t row = 0; row + 1 < rows->count; row += divide_up(rows->count, SAMPLED_ROWS)) {
        backprop_forward(network, rows, (Range){row, 2});
        for (int layer = 0; layer < network->layers; layer++)
            add_response(network, &network->stages[layer], &responses[layer]);
    }
    teams_account(&network->teams);
}

static int64_t count_lost(const Stage *stage) {
    int64_t lost = 0;
    for (int64_t node = 0; stage->is_lost && node < stage->outputs.count; node++)
        lost += stage->is_lost[node];
    return lost;
}

/* Collective. Writes why errors cannot pass back through the network, if they cannot. */
static bool find_blockage(Network *network, char cause[MESSAGE_BYTES]) {
    for (int layer = 0; layer < network->layers; layer++) {
        if (count_lost(&network->stages[layer]) < network->stages[layer].outputs.count)
            continue;
        snprintf(cause, MESSAGE_BYTES, "every node of layer %d is lost to faults", layer + 1);
        return true;
    }
    Response responses[MOST_LAYERS] = {0};
    sample_responses(network, responses);
    const Config *config = network->setup.config;
    /* The cross-entropy takes no slope from the outputs. */
    const int sloped = network->layers - (config->backprop.loss == LOSS_CROSS_ENTROPY);
    for (int layer = 0; layer < sloped; layer++) {
        const bool is_relu = network->stages[layer].own.activation->kind == ACTIVATION_RELU;
        if (!(share_of(responses[layer].flat, responses[layer].outputs) >= (is_relu ? 0.99 : 0.9)))
            continue;
        snprintf(
            cause, MESSAGE_BYTES, "the nodes of layer %d are %s, so no error passes them; %s%s%s",
            layer + 1, is_relu ? "off or at their limit" : "saturated",
            config->backprop.init.kind == INIT_CONSTANT
                ? "leave backprop.init unset, since equal weights keep all nodes alike"
                : "lower backprop.rate",
            config_is_set(config, &config->backprop.init_range) ? " or backprop.init_range" : "",
            config->data.scale == SCALE_NONE ? ", or scale the data" : "");
        return true;
    }
    for (int layer = 1; layer < network->layers - 1; layer++) {
        if (responses[layer].widest_change >= 0.02 || responses[0].widest_change < 0.02)
            continue;
        snprintf(cause, MESSAGE_BYTES,
                 "the differences between rows fade away before layer %d; raise "
                 "backprop.init_range%s",
                 layer + 1,
                 config->backprop.activation == ACTIVATION_RELU
                     ? ""
                     : ", or use backprop.activation: relu");
        return true;
    }
    return false;
}

/* Writes what a network that has learned nothing does instead, if it is one. */
static bool find_failure(const Network *network, const Confusion *training, const Summary *metrics,
                         char failure[MESSAGE_BYTES]) {
    const Schema *schema = network->setup.schema;
    int64_t answer;
    if (network->course.presented == 0)
        return false;
    if (summary_find(metrics, "accuracy") && confusion_answers_one_class(training, &answer)) {
        if (answer >= 0 && schema->classes.count)
            snprintf(failure, MESSAGE_BYTES, "gives every training row the same class, \"%.100s\"",
                     schema->classes.items[answer]);
        else
            snprintf(failure, MESSAGE_BYTES, "%s",
                     answer < 0 ? "gives no training row a class"
                                : "gives every training row the same class");
        return true;
    }
    snprintf(failure, MESSAGE_BYTES, "does no better than the mean of its targets");
    return !summary_find(metrics, "accuracy") &&
           summary_number(summary_find(metrics, "r2")) < least_r2;
}

static void explain_stall(const Network *network, int layer, char cause[MESSAGE_BYTES]) {
    const Format format = network->arithmetic.format;
    char name[FORMAT_NAME_BYTES];
    snprintf(cause, MESSAGE_BYTES,
             "layer %d has stopped moving%s in %s, every change after presentation %" PRId64
             " rounded to zero; raise backprop.rate%s",
             layer + 1,
             format.is_float ? ":" : " for lack of precision:", format_name(format, name),
             network->last_moved[layer], format.is_float ? "" : ", delta_bits or guard_bits");
}

/* One notice, for the first cause that holds. `stalled` is the first such layer, or -1. */
static void notice_trouble(Network *network, const Confusion *training, const Summary *metrics,
                           int stalled) {
    char failure[MESSAGE_BYTES], cause[MESSAGE_BYTES];
    const bool has_failed = find_failure(network, training, metrics, failure);
    const bool is_perfect = summary_number(summary_find(metrics, "accuracy")) == 1;
    if (!has_failed && (stalled < 0 || is_perfect))
        return;
    const bool is_blocked = find_blockage(network, cause);
    int64_t lost = 0;
    for (const Stage *stage = network->stages; stage <= network_top(network); stage++)
        lost += count_lost(stage);
    if (!is_blocked && stalled >= 0)
        explain_stall(network, stalled, cause);
    else if (!is_blocked && lost > 0)
        snprintf(cause, sizeof cause, "faults have taken %" PRId64 " of its nodes", lost);
    else if (!is_blocked)
        snprintf(cause, sizeof cause,
                 "its %" PRId64
                 " updates have found nothing in the inputs that tells the rows apart; "
                 "%sraise presentations or backprop.rate, or check the columns",
                 network->course.presented / network->setup.config->backprop.accumulate,
                 network->layers == 1 ? "add a layer to backprop.hidden, " : "");
    if (has_failed)
        notice("the network %s: %s", failure, cause);
    else
        notice("%s%s", is_blocked ? "the network has stopped learning: " : "", cause);
}

Status backprop_inspect(Model *model, const Confusion *training, Summary *metrics) {
    Network *network = (Network *)model;
    const Format format = network->arithmetic.format;
    const int64_t at_limits = count_at_limits(network);
    int stalled = 0, first_stalled = -1;
    for (int layer = network->layers - 1; layer >= 0; layer--) {
        stalled += has_stalled(network, layer);
        first_stalled = has_stalled(network, layer) ? layer : first_stalled;
    }
    char name[FORMAT_NAME_BYTES];
    if (at_limits > 0 && format.is_float)
        notice_overflow(at_limits, "lower backprop.rate, or set data.scale to fit or columns");
    else
        notice_trouble(network, training, metrics, first_stalled);
    if (at_limits > 0 && !format.is_float)
        notice(
            "%" PRId64
            " %s at the limits of %s; if they are many, lower backprop.rate or use more whole bits",
            at_limits, at_limits == 1 ? "weight is" : "weights are", format_name(format, name));
    summary_count(metrics, "weights_at_limits", at_limits);
    summary_count(metrics, "stalled_layers", stalled);
    return PNSIM_OK;
}
