/* Fixed-point layers of any other format: 32-bit cells, worked on in 64-bit lanes. */
#include "kernels/vector/layer_tile.h"

enum { WIDE_PARTS = TILE / LANES_64 };

/* Multiplies the low 32 bits of each lane. */
VECTOR_BINARY(small_product, I64, I64, mul_epi32)

VECTOR_INLINE HalfI32 narrow(I64 value) {
    return __builtin_convertvector(value, HalfI32);
}

/* A tile's deltas, with zero for the nodes that are not held. */
VECTOR_INLINE void load_deltas(const Layer *layer, const Word *deltas, int64_t first,
                               I64 loaded[WIDE_PARTS]) {
    int32_t own[TILE];
    UNROLLED (part, PARTS)
        ((I32 *)own)[part] =
            load_within(deltas, first + part * LANES_32, layer->weights.held.nodes);
    UNROLLED (part, WIDE_PARTS)
        loaded[part] = widen(((const HalfI32 *)own)[part]);
}

static void forward(Layer *layer, const Word *inputs, Word *outputs) {
    const Matrix *weights = &layer->weights;
    EACH_TILE (first, weights) {
        const HalfI32 *weight = tile_at(weights, first);
        I64 sums[WIDE_PARTS] = {0};
        for (int64_t input = 0; input < weights->held.inputs.count; input++)
            UNROLLED (part, WIDE_PARTS)
                sums[part] += small_product(widen(*weight++), (I64)i32_all(inputs[input].raw));
        int64_t totals[TILE];
        memcpy(totals, sums, sizeof totals);
        const Range held = range_overlap(weights->held.nodes, (Range){first, TILE});
        for (int64_t node = held.first; node < range_end(held); node++)
            outputs[node] = output_of_sum(layer->arithmetic, totals[node - first]);
    }
}

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    (void)share_ends;
    const Matrix *weights = &layer->weights;
    const Range inputs = weights->held.inputs;
    EACH_TILE (first, weights) {
        const HalfI32 *weight = matrix_cell(weights, first, inputs.first);
        I64 own[WIDE_PARTS];
        load_deltas(layer, deltas, first, own);
        for (int64_t input = inputs.first; input < range_end(inputs); input++) {
            I64 products = {0};
            UNROLLED (part, WIDE_PARTS)
                products += small_product(widen(*weight++), own[part]);
            int64_t sum = 0;
            UNROLLED (lane, LANES_64)
                sum += products[lane];
            sums.raw[input] += sum;
        }
    }
}

/* As shift() in base/format.h, for places from 1 on. */
VECTOR_INLINE I64 shift_lanes(I64 value, int places, Rounding rounding, const uint32_t *chances) {
    const int64_t one = INT64_C(1) << places;
    if (rounding == ROUND_TRUNCATE)
        return (value + ((value < 0) & (one - 1))) >> places;
    if (rounding != ROUND_STOCHASTIC)
        return (value + (rounding == ROUND_NEAREST ? one / 2 : 0)) >> places;
    return (value + (I64)((U64)widen(*(const HalfI32 *)chances) << 32 >> (64 - places))) >> places;
}

/* The draws of a tile's weights for one input. */
VECTOR_INLINE void draw_row(uint64_t key, int64_t first, int64_t input, uint32_t draws[TILE]) {
    UNROLLED (part, PARTS)
        ((U32 *)draws)[part] = weight_draws(key, node_draws(key, first + part * LANES_32), input);
}

/* Returns the bitwise OR of the tile's changes. */
VECTOR_INLINE HalfI32 learn_tile(Layer *layer, Arithmetic arithmetic, Lesson lesson,
                                 int64_t first) {
    const Range inputs = layer->weights.held.inputs;
    const int64_t least = format_min(arithmetic.format), most = format_max(arithmetic.format);
    const I64 momentum = (I64){0} + quantize(lesson.momentum, RATE_FRACTION);
    const int32_t noisy = (1 << arithmetic.noise_bits) - 1;
    const int32_t guard = (1 << arithmetic.guard_bits) - 1;
    HalfI32 *weight = matrix_cell(&layer->weights, first, inputs.first), moved = {0};
    HalfI32 *last = matrix_cell(&layer->momentum, first, inputs.first);
    I64 *kept = arithmetic.accumulates ? matrix_cell(&layer->sums, first, inputs.first) : NULL;
    I64 factors[WIDE_PARTS];
    uint32_t chances[TILE] = {0}, noise[TILE] = {0};
    load_deltas(layer, lesson.deltas, first, factors);
    UNROLLED (part, WIDE_PARTS)
        factors[part] = (factors[part] * quantize(lesson.rate, RATE_FRACTION) + 128) >> 8;

    for (int64_t input = inputs.first; input < range_end(inputs); input++) {
        if (lesson.applies && arithmetic.rounding == ROUND_STOCHASTIC)
            draw_row(lesson.rounding_key, first, input, chances);
        if (lesson.applies && noisy)
            draw_row(lesson.noise_key, first, input, noise);
        UNROLLED (part, WIDE_PARTS) {
            I64 sum = factors[part] * lesson.inputs[input].raw;
            if (kept) {
                sum += *kept;
                *kept++ = sum & (lesson.applies ? 0 : -1);
            }
            if (!lesson.applies)
                continue;
            const I64 step = shift_lanes(sum, step_places(&arithmetic), arithmetic.rounding,
                                         &chances[part * LANES_64]);
            const I64 remainder = widen(*last) & guard;
            const I64 echo = shift_lanes(small_product(widen(*last) - remainder, momentum),
                                         RATE_FRACTION, ROUND_TRUNCATE, NULL);
            *last = narrow(i64_clamp(step + echo + remainder, least, most));
            const HalfI32 change = *last++ >> arithmetic.guard_bits;
            const HalfI32 updated = narrow(i64_clamp(widen(*weight + change), least, most));
            *weight++ = SELECT(noisy, ((const HalfI32 *)noise)[part], updated);
            moved |= change;
        }
    }
    return moved;
}

static bool learn(Layer *layer, const Lesson *lesson) {
    if (step_places(layer->arithmetic) < 1)
        return layer_plain_fixed.learn(layer, lesson);
    HalfI32 moved = {0};
    EACH_TILE (first, &layer->weights)
        moved |= learn_tile(layer, *layer->arithmetic, *lesson, first);
    return any_set((I32)widen(moved) != 0);
}

static inline I32 drifted(I32 weights, I32 copies, I32 limit) {
    return (weights - copies > limit) | (copies - weights > limit);
}

static inline I32 flipped(I32 weights, I32 copies, I32 limit) {
    (void)limit;
    return (weights ^ copies) >> 31;
}

static void watch(const Layer *layer, const Matrix *copies, const Watch *wanted) {
    const int64_t raw = quantize(wanted->threshold, layer->arithmetic->format.fraction);
    watch_tiles(layer, copies, wanted, drifted, flipped, i32_all((int32_t)min64(raw, INT32_MAX)));
}

const LayerKernels ISA_SYMBOL(layer_wide) = {
    forward, layer_plain_output_deltas, weigh, layer_plain_hidden_deltas, learn, watch};
