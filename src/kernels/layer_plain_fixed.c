/* These loops define fixed-point back propagation. */
#include "kernels/draw.h"
#include "kernels/layer_parts.h"

static Wide nearest(Wide value, int places) {
    return shift(value, places, ROUND_NEAREST, 0);
}

static Word output_of_sum(const Activation *activation, int64_t sum) {
    const Wide net = nearest(sum, activation->places);
    const int32_t held = (int32_t)wide_min(wide_max(net, activation->least), activation->most);
    return (Word){.raw = activation->table ? activation->table[held] : held};
}

static void forward_row(const Layer *layer, const Word *inputs, Word *outputs) {
    const Matrix weights = layer->weights;
    for (int64_t node = weights.held.nodes.first; node < range_end(weights.held.nodes); node++) {
        int64_t sum = 0;
        for (int64_t input = 0; input < weights.held.inputs.count; input++)
            sum += (int64_t)matrix_get(&weights, node, input).raw * inputs[input].raw;
        outputs[node] = output_of_sum(layer->activation, sum);
    }
}

static void forward(Layer *layer, const Pass *pass) {
    for (int64_t row = 0; row < pass->rows; row++)
        forward_row(layer, pass_inputs(pass, row), pass_outputs(pass, row));
}

static Word delta_of(const Arithmetic *arithmetic, Wide value, int places) {
    return (Word){.raw = saturate(nearest(value, places), delta_format(arithmetic))};
}

/* `error` has `places` more fraction bits than a delta. */
static Word sloped_delta(const Arithmetic *arithmetic, const Activation *activation, Word output,
                         Wide error, int places) {
    const uint32_t slope = raw_slopes(activation, (Raws){(uint32_t)output.raw})[0];
    return delta_of(arithmetic, slope * error, activation->slope_fraction + places);
}

static bool output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas) {
    const int places = arithmetic->activation_bits - delta_fraction(arithmetic);
    int64_t worst = 0;
    for (int64_t node = 0; node < nodes; node++) {
        const int64_t error = targets[node].raw - outputs[node].raw;
        deltas[node] =
            arithmetic->loss == LOSS_CROSS_ENTROPY
                ? delta_of(arithmetic, error, places)
                : sloped_delta(arithmetic, &arithmetic->output, outputs[node], error, places);
        marking->squared_errors[node] += (double)(error * error);
        worst = max64(worst, max64(error, -error));
    }
    return worst < least_miss(arithmetic, marking->epsilon);
}

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    (void)share_ends; /* exact sums have no order */
    const Matrix weights = layer->weights;
    const Area held = weights.held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = held.inputs.first; input < range_end(held.inputs); input++)
            sums.raw[input] += (int64_t)deltas[node].raw * matrix_get(&weights, node, input).raw;
}

static void hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas) {
    (void)delta_limit;
    for (int64_t node = nodes.first; node < range_end(nodes); node++)
        deltas[node] =
            sloped_delta(arithmetic, &arithmetic->hidden, outputs[node], sums.raw[node], fraction);
}

/* Returns the bitwise OR of the node's changes. */
static int32_t learn_node(Layer *layer, const Lesson *lesson, int64_t node) {
    const Arithmetic arithmetic = *layer->arithmetic;
    Matrix weights = layer->weights, momenta = layer->momentum;
    const int64_t momentum = quantize(lesson->momentum, MOMENTUM_FRACTION);
    const int64_t factor = (int64_t)nearest(
        (Wide)quantize(lesson->rate, arithmetic.rate_bits) * lesson->deltas[node].raw, RATE_PLACES);
    const int32_t noisy = (1 << arithmetic.noise_bits) - 1;
    const int32_t guard = (1 << arithmetic.guard_bits) - 1;
    int32_t moved = 0;
    for (int64_t input = weights.held.inputs.first; input < range_end(weights.held.inputs);
         input++) {
        int64_t sum = factor * lesson->inputs[input].raw;
        if (arithmetic.accumulates) {
            int64_t *kept = matrix_cell(&layer->sums, node, input);
            sum += *kept;
            *kept = lesson->applies ? 0 : sum;
        }
        if (!lesson->applies)
            continue;
        const uint32_t chance = arithmetic.rounding == ROUND_STOCHASTIC
                                    ? weight_draw(lesson->rounding_key, node, input)
                                    : 0;
        const Wide step = shift(sum, step_places(&arithmetic), arithmetic.rounding, chance);
        const int32_t last = matrix_get(&momenta, node, input).raw, remainder = last & guard;
        const int64_t echo = momentum * (last - remainder) / (1 << MOMENTUM_FRACTION);
        const int32_t next = saturate(step + echo + remainder, arithmetic.format);
        const int32_t change = next >> arithmetic.guard_bits;
        int32_t weight =
            saturate(matrix_get(&weights, node, input).raw + change, arithmetic.format);
        if (noisy)
            weight =
                (weight & ~noisy) | ((int32_t)weight_draw(lesson->noise_key, node, input) & noisy);
        matrix_set(&momenta, node, input, (Word){.raw = next});
        matrix_set(&weights, node, input, (Word){.raw = weight});
        moved |= change;
    }
    return moved;
}

static bool learn(Layer *layer, const Lesson *lesson) {
    const Range nodes = layer->weights.held.nodes;
    int32_t moved = 0;
    layer_sums(layer);
    for (int64_t node = nodes.first; node < range_end(nodes); node++)
        moved |= learn_node(layer, lesson, node);
    if (lesson->applies)
        layer_forget_lessons(layer);
    return moved != 0;
}

const LayerKernels layer_plain_fixed = {forward, output_deltas,   weigh, hidden_deltas,
                                        learn,   layer_watch_all, NULL};
