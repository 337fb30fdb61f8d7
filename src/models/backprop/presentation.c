/*
 * A presentation, within one team. Each layer's activations take one collective, and so do the
 * deltas of each hidden layer above the first. Output deltas take none, since every rank has the
 * outputs and the targets.
 */
#include <string.h>

#include "exchange/partial_sum.h"
#include "models/backprop/network.h"

/* An endless source has no epochs, and converges after this many good presentations in a row. */
enum { ENDLESS_STREAK = 10 };

enum { PREVIEWED_BYTES = 1 << 15 }; /* fewer weights stay in the first cache, and gain nothing */

static void load_inputs(Network *network, const Rows *rows, int64_t row, int64_t place) {
    const int64_t inputs = network->inputs.count;
    memcpy(activations_row(&network->inputs, place), &rows->inputs[row * inputs],
           (size_t)inputs * sizeof(Word));
}

static Pass pass_of(const Stage *stage, int64_t rows) {
    return (Pass){stage->inputs->values, stage->outputs.values, rows, stage->inputs->stride,
                  stage->outputs.stride};
}

static void forward_loaded(Network *network, int64_t rows) {
    for (Stage *stage = network->stages; stage <= network_top(network); stage++) {
        const Pass pass = pass_of(stage, rows);
        if (!network->preview.is_done)
            network->arithmetic.kernels->forward(&stage->own, &pass);
        network->preview.is_done = false;
        layer_broadcast(&network->broadcast, stage->slices, pass.outputs, rows, pass.output_stride);
        if (stage->is_lost)
            lost_nodes_silence(stage, pass.outputs, rows);
    }
}

void backprop_forward(Network *network, const Rows *rows, Range which) {
    for (int64_t place = 0; place < which.count; place++)
        load_inputs(network, rows, which.first + place, place);
    forward_loaded(network, which.count);
}

static void take_copy(void *context, Parcel parcel) {
    Network *network = context;
    Layer *copies = network->stages[parcel.layer].fan_out.copies;
    matrix_set(&copies->weights, parcel.node, parcel.hidden, parcel.copy);
}

/* Copies travel while the next row goes forward, and its broadcasts say who should expect any. */
static void send_copies(Network *network) {
    network->broadcast.notes[network->setup.transport->rank] = sparse_send_start(&network->parcels);
}

void receive_copies(Network *network) {
    if (network->setup.transport->ranks > 1)
        sparse_send_finish(&network->parcels, network->broadcast.notes, take_copy, network);
}

void begin_rows(Network *network, const Rows *rows, const int64_t *order, int64_t count) {
    for (int64_t place = 0; place < count; place++)
        load_inputs(network, rows, order[place], place);
    forward_loaded(network, count);
    receive_copies(network);
}

/* The first layer learns last, so nothing needs its old outputs by then. */
Preview *offer_preview(Network *network, const Rows *rows, int64_t row) {
    if (matrix_bytes(&network->stages->own.weights) < PREVIEWED_BYTES)
        return NULL;
    load_inputs(network, rows, row, 1);
    network->preview.row = pass_of(network->stages, 1);
    network->preview.row.inputs = activations_row(&network->inputs, 1);
    return &network->preview;
}

static bool find_output_deltas(Network *network, int64_t place, double *squared_errors) {
    const BackpropConfig *backprop = &network->setup.config->backprop;
    const Marking marking = {backprop->epsilon, backprop->delta_limit, squared_errors};
    Stage *top = network_top(network);
    return network->arithmetic.kernels->output_deltas(&network->arithmetic, top->outputs.count,
                                                      activations_row(&top->outputs, place),
                                                      network->targets, &marking, top->deltas);
}

static void find_hidden_deltas(Network *network, int layer, int64_t place) {
    const Arithmetic *arithmetic = &network->arithmetic;
    const bool partial = network->rule->traits.sending == SEND_PARTIAL_SUMS;
    Transport *transport = network->setup.transport;
    Stage *stage = &network->stages[layer];
    const FanOut *fan_out = &stage->fan_out;

    memset(network->sums.raw, 0, (size_t)stage->outputs.stride * sizeof(int64_t));
    if (partial)
        partial_sum_begin(transport, arithmetic->format, network->sums, stage->outputs.count);
    arithmetic->kernels->weigh(fan_out->copies, stage[1].deltas, fan_out->share_ends,
                               network->sums);
    if (partial)
        partial_sum_end(transport, arithmetic->format, network->sums, stage->outputs.count);
    arithmetic->kernels->hidden_deltas(arithmetic, stage->own.weights.held.nodes,
                                       activations_row(&stage->outputs, place), network->sums,
                                       fan_out->format.fraction + fan_out->shift,
                                       network->setup.config->backprop.delta_limit, stage->deltas);
    if (layer > 0 && !partial)
        layer_broadcast(&network->broadcast, stage->slices, stage->deltas, 1, 0);
}

bool find_deltas(Network *network, const Rows *rows, int64_t row, int64_t place,
                 double *squared_errors) {
    const int64_t outputs = network_top(network)->outputs.count;
    memcpy(network->targets, &rows->targets[row * outputs], (size_t)outputs * sizeof(Word));
    const bool passed = find_output_deltas(network, place, squared_errors);
    /* A hidden node has no slope at an output of 0, but the cross-entropy asks for none. */
    if (network_top(network)->is_lost)
        lost_nodes_silence(network_top(network), network_top(network)->deltas, 1);
    for (int layer = network->layers - 2; layer >= 0; layer--)
        find_hidden_deltas(network, layer, place);
    return passed;
}

static bool learn_layer(Stage *stage, const Lesson *lesson) {
    if (stage->spared.cells)
        lost_nodes_copy(stage, &stage->own.weights, &stage->spared);
    const bool has_moved = stage->own.arithmetic->kernels->learn(&stage->own, lesson);
    if (stage->spared.cells)
        lost_nodes_copy(stage, &stage->spared, &stage->own.weights);
    return has_moved;
}

void learn_deltas(Network *network, int64_t presentation, int64_t place, bool applies,
                  Preview *preview) {
    const BackpropConfig *backprop = &network->setup.config->backprop;
    const RuleSteps *steps = network->rule->steps;
    const int64_t seed = network->setup.config->seed;
    Lesson lesson = {.rate = schedule_at(&backprop->rate, presentation),
                     .momentum = schedule_at(&backprop->momentum, presentation),
                     .applies = applies};
    for (int64_t layer = (int64_t)network->layers - 1; layer >= 0; layer--) {
        Stage *stage = &network->stages[layer];
        lesson.inputs = activations_row(stage->inputs, place);
        lesson.preview = layer == 0 ? preview : NULL;
        lesson.deltas = stage->deltas;
        if (backprop->rounding == ROUND_STOCHASTIC)
            lesson.rounding_key = update_key(seed, RANDOM_ROUNDING, presentation, layer);
        if (backprop->noise_bits > 0)
            lesson.noise_key = update_key(seed, RANDOM_NOISE, presentation, layer);
        if (learn_layer(stage, &lesson))
            network->last_moved[layer] = presentation + 1;
        if (layer > 0 && steps->learned)
            steps->learned(&stage[-1].fan_out, &lesson, presentation);
    }
    send_copies(network);
}

static bool has_converged(const NetworkState *course, const Schema *schema) {
    if (schema->endless)
        return course->streak >= ENDLESS_STREAK;
    return course->streak >= schema->rows && course->presented % schema->rows == 0;
}

void count_presentation(Network *network, bool passed) {
    NetworkState *course = &network->course;
    course->presented++;
    course->streak = passed ? course->streak + 1 : 0;
    course->converged = has_converged(course, network->setup.schema);
}

int64_t rows_before_convergence(const Network *network) {
    const NetworkState *course = &network->course;
    const Schema *schema = network->setup.schema;
    if (network->setup.config->backprop.epsilon == 0)
        return INT64_MAX;
    return schema->endless ? max64(ENDLESS_STREAK - course->streak, 1)
                           : schema->rows - course->presented % schema->rows;
}
