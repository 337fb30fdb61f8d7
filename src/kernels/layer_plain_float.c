/* These loops define back propagation in float, down to the order of each operation. */
#include "kernels/layer_parts.h"

static float *cell(const Matrix *matrix, int64_t node, int64_t input) {
    return matrix_cell(matrix, node, input);
}

static float zero_below(float value, float limit) {
    return fabsf(value) < limit ? 0 : value;
}

static void forward_row(const Layer *layer, const Word *inputs, Word *outputs) {
    const Area held = layer->weights.held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++) {
        float sum = 0;
        for (int64_t input = 0; input < held.inputs.count; input++)
            sum += *cell(&layer->weights, node, input) * inputs[input].real;
        outputs[node].real = real_outputs(layer->activation->kind, (Reals){sum})[0];
    }
}

static void forward(Layer *layer, const Pass *pass) {
    for (int64_t row = 0; row < pass->rows; row++)
        forward_row(layer, pass_inputs(pass, row), pass_outputs(pass, row));
}

static float sloped(ActivationKind kind, Word output, float error) {
    return real_deltas(kind, (Reals){output.real}, (Reals){error})[0];
}

static bool output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas) {
    bool passed = true;
    for (int64_t node = 0; node < nodes; node++) {
        const float error = targets[node].real - outputs[node].real;
        const float delta = arithmetic->loss == LOSS_CROSS_ENTROPY
                                ? error
                                : sloped(ACTIVATION_SIGMOID, outputs[node], error);
        deltas[node].real = zero_below(delta, (float)marking->delta_limit);
        marking->squared_errors[node] += error * error;
        passed &= fabsf(error) < (float)marking->epsilon;
    }
    return passed;
}

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    const Area held = layer->weights.held;
    for (int64_t input = held.inputs.first; input < range_end(held.inputs); input++) {
        float share = 0;
        for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++) {
            share += deltas[node].real * *cell(&layer->weights, node, input);
            if (share_ends && share_ends[node]) {
                sums.real[input] += share;
                share = 0;
            }
        }
        sums.real[input] += share;
    }
}

static void hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas) {
    const float unit = real_unit(fraction);
    for (int64_t node = nodes.first; node < range_end(nodes); node++)
        deltas[node].real =
            zero_below(sloped(arithmetic->activation, outputs[node], sums.real[node] * unit),
                       (float)delta_limit);
}

static bool learn_weight(Layer *layer, const Lesson *lesson, int64_t node, int64_t input) {
    float sum = (float)lesson->rate * lesson->deltas[node].real * lesson->inputs[input].real;
    if (layer->arithmetic->accumulates) {
        float *kept = cell(&layer->sums, node, input);
        sum += *kept;
        *kept = lesson->applies ? 0 : sum;
    }
    if (!lesson->applies)
        return false;
    Word *weight = matrix_cell(&layer->weights, node, input);
    float *change = cell(&layer->momentum, node, input);
    const Word before = *weight;
    *change = zero_below(sum + (float)lesson->momentum * *change, SMALLEST_CHANGE);
    weight->real += *change;
    return weight->raw != before.raw;
}

static bool learn(Layer *layer, const Lesson *lesson) {
    const Area held = layer->weights.held;
    bool moved = false;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = held.inputs.first; input < range_end(held.inputs); input++)
            moved |= learn_weight(layer, lesson, node, input);
    return moved;
}

const LayerKernels layer_plain_float = {forward, output_deltas,   weigh, hidden_deltas,
                                        learn,   layer_watch_all, NULL};
