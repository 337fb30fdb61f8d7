/* A float layer. Each lane does the plain kernels' operations, in their order. */
#include "kernels/vector/layer_tile.h"

VECTOR_INLINE F32 magnitude(F32 value) {
    return (F32)((I32)value & INT32_MAX);
}

VECTOR_INLINE F32 zero_below(F32 value, float limit) {
    return (F32)((I32)value & ~(magnitude(value) < limit));
}

/* Each sum is one chain of additions, so several tiles or rows go together to keep adders busy. */
VECTOR_INLINE void forward_tiles(const Layer *layer, int64_t first, int64_t tiles, const Pass *pass,
                                 Range rows) {
    const Matrix *weights = &layer->weights;
    const F32 *cells = tile_at(weights, first);
    const Word *inputs = pass_inputs(pass, rows.first);
    const int64_t stride = weights->stored.inputs.count * PARTS;
    F32 sums[ROWS_TOGETHER][2 * PARTS] = {0};
    for (int64_t input = 0; input < weights->held.inputs.count; input++, cells += PARTS)
        UNROLLED (row, rows.count)
            UNROLLED (at, tiles * PARTS)
                sums[row][at] += cells[at / PARTS * stride + at % PARTS] *
                                 inputs[row * pass->input_stride + input].real;
    UNROLLED (row, rows.count)
        UNROLLED (at, tiles * PARTS) {
            const int64_t node = first + at * LANES_32;
            I32 *output = (I32 *)&pass_outputs(pass, rows.first + row)[node];
            *output = SELECT(lanes_within(node, weights->held.nodes),
                             (I32)real_outputs(layer->activation->kind, sums[row][at]), *output);
        }
}

static void forward(Layer *layer, const Pass *pass) {
    const Matrix *weights = &layer->weights;
    int64_t row = 0;
    for (; row + ROWS_TOGETHER <= pass->rows; row += ROWS_TOGETHER)
        EACH_TILE (first, weights)
            forward_tiles(layer, first, 1, pass, (Range){row, ROWS_TOGETHER});
    for (; row < pass->rows; row++) {
        int64_t last = last_tile(weights);
        for (; last > weights->stored.nodes.first; last -= 2 * (int64_t)TILE)
            forward_tiles(layer, last - TILE, 2, pass, (Range){row, 1});
        if (last == weights->stored.nodes.first)
            forward_tiles(layer, last, 1, pass, (Range){row, 1});
    }
}

static bool output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas) {
    I32 missed = {0};
    for (int64_t node = 0; node < nodes; node += LANES_32) {
        const F32 output = *(const F32 *)&outputs[node];
        const F32 error = *(const F32 *)&targets[node] - output;
        const F32 delta = arithmetic->loss == LOSS_CROSS_ENTROPY
                              ? error
                              : (F32)real_deltas(ACTIVATION_SIGMOID, output, error);
        *(F32 *)&deltas[node] = zero_below(delta, (float)marking->delta_limit);
        *(TwiceF64 *)&marking->squared_errors[node] +=
            __builtin_convertvector(error * error, TwiceF64);
        missed |= ~(magnitude(error) < (float)marking->epsilon);
    }
    return !any_set(missed);
}

/* The sums run over nodes in order, so each square of weights is turned to make a lane an input. */
VECTOR_INLINE F32 weigh_inputs(const Matrix *weights, int64_t input, const float *deltas,
                               const bool *share_ends, F32 total) {
    F32 share = {0};
    EACH_TILE (first, weights) {
        const I32 *rows = matrix_cell(weights, first, input);
        UNROLLED (part, PARTS) {
            I32 square[LANES_32];
            UNROLLED (row, LANES_32)
                square[row] = rows[row * PARTS + part];
            transpose(square);
            UNROLLED (lane, LANES_32) {
                share += *deltas++ * (F32)square[lane];
                if (share_ends && share_ends[first + part * LANES_32 + lane]) {
                    total += share;
                    share = (F32){0};
                }
            }
        }
    }
    return total + share;
}

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    const Matrix *weights = &layer->weights;
    const Area held = weights->held, stored = weights->stored;
    F32 *own = layer->scratch;
    for (int64_t node = stored.nodes.first; node < range_end(stored.nodes); node += LANES_32)
        *own++ = (F32)load_within(deltas, node, held.nodes);
    for (int64_t input = stored.inputs.first; input < range_end(held.inputs); input += LANES_32) {
        F32 *total = (F32 *)&sums.real[input];
        *total = share_ends ? weigh_inputs(weights, input, layer->scratch, share_ends, *total)
                            : weigh_inputs(weights, input, layer->scratch, NULL, *total);
    }
}

static void hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas) {
    const float unit = real_unit(fraction);
    for (int64_t node = whole_tiles(nodes).first; node < range_end(nodes); node += LANES_32)
        *(F32 *)&deltas[node] =
            zero_below(real_deltas(arithmetic->activation, *(const F32 *)&outputs[node],
                                   *(const F32 *)&sums.real[node] * unit),
                       (float)delta_limit);
}

VECTOR_INLINE bool learn_tiles(Layer *layer, const Lesson *lesson, bool accumulates, bool applies) {
    const Area held = layer->weights.held;
    const float rate = (float)lesson->rate, momentum = (float)lesson->momentum;
    const Word *inputs = &lesson->inputs[held.inputs.first];
    I32 moved = {0};
    EACH_TILE (first, &layer->weights) {
        F32 *weights = matrix_cell(&layer->weights, first, held.inputs.first);
        F32 *changes = matrix_cell(&layer->momentum, first, held.inputs.first);
        F32 *kept = accumulates ? matrix_cell(&layer->sums, first, held.inputs.first) : NULL;
        F32 factors[PARTS];
        UNROLLED (part, PARTS)
            factors[part] =
                rate * (F32)load_within(lesson->deltas, first + part * LANES_32, held.nodes);
#pragma GCC unroll 2
        for (int64_t input = 0; input < held.inputs.count; input++) {
            const float value = inputs[input].real;
            UNROLLED (part, PARTS) {
                const int64_t at = input * PARTS + part;
                const F32 sum =
                    accumulates ? factors[part] * value + kept[at] : factors[part] * value;
                if (accumulates)
                    kept[at] = applies ? (F32){0} : sum;
                if (!applies)
                    continue;
                const F32 change = zero_below(sum + momentum * changes[at], SMALLEST_CHANGE);
                const F32 before = weights[at], after = before + change;
                changes[at] = change;
                weights[at] = after;
                moved |= (I32)before ^ (I32)after;
            }
        }
    }
    return any_set(moved != 0);
}

static bool learn(Layer *layer, const Lesson *lesson) {
    if (!layer->arithmetic->accumulates)
        return learn_tiles(layer, lesson, false, true);
    return lesson->applies ? learn_tiles(layer, lesson, true, true)
                           : learn_tiles(layer, lesson, true, false);
}

/* Rounding may turn "beyond the limit" into "at it", and never into less. */
static inline I32 drifted(I32 weights, I32 copies, I32 limit) {
    return magnitude((F32)weights - (F32)copies) >= (F32)limit;
}

static inline I32 flipped(I32 weights, I32 copies, I32 limit) {
    (void)limit;
    return ((F32)weights >= 0) ^ ((F32)copies >= 0);
}

static void watch(const Layer *layer, const Matrix *copies, const Watch *wanted) {
    watch_tiles(layer, copies, wanted, drifted, flipped, (I32)f32_all((float)wanted->threshold));
}

const LayerKernels ISA_SYMBOL(layer_float) = {forward, output_deltas, weigh, hidden_deltas,
                                              learn,   watch,         NULL};
