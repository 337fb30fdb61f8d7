/* How lessons join a layer's queue, and how they leave it for the sums. */
#ifndef KERNELS_VECTOR_LAYER_QUEUE_H
#define KERNELS_VECTOR_LAYER_QUEUE_H

#include "kernels/vector/layer_cells.h"
#include "kernels/vector/layer_steps.h"

enum { SHORT_QUEUE = 16 }; /* lessons that are worth a pass over the sums */

/* Queues the factors, with zero for the nodes that are not held. */
VECTOR_INLINE void queue_factors(Layer *layer, const Word *deltas, int32_t rate) {
    const Range held = layer->weights.held.nodes, stored = layer->weights.stored.nodes;
    I32 *factors = queued_factors(layer, layer->queue.count++, stored.first), largest = {0};
    for (int64_t node = stored.first; node < range_end(stored); node += LANES_32) {
        const I32 delta = load_within(deltas, node, held);
        const I32 factor = delta * (rate >> 8) +
                           ((i16_multiply_pairs((I16)delta, (I16)i32_all(rate & 0xff)) + 128) >> 8);
        largest = i32_max(largest, (I32)i32_size(factor));
        *factors++ = factor;
    }
    const int64_t size = ~u32_least_lane(~(U32)largest);
    layer->queue.largest = layer->queue.count == 1 ? size : max64(layer->queue.largest, size);
    layer->queue.bound += size;
}

VECTOR_INLINE void queue_inputs(const Layer *layer, int64_t lesson, const int32_t *inputs,
                                int lift) {
    I32 *queued = (I32 *)queued_inputs(layer, lesson);
    const int64_t count = layer->weights.stored.inputs.count;
    for (int64_t input = 0; input < count; input += LANES_32)
        *queued++ = (I32)(*(const U32 *)&inputs[input] << lift);
}

/* Joins each even row of a table with the next, or with zeros, into the first half of the rows. */
static void pair_rows(int32_t *table, int64_t rows, int64_t columns) {
    const int64_t width = columns / LANES_32;
    I32 *vectors = (I32 *)table;
    for (int64_t row = 0; row < rows; row += 2)
        for (int64_t at = 0; at < width; at++) {
            const I32 *even = &vectors[row * width + at];
            vectors[row / 2 * width + at] =
                (I32)join(*even, row + 1 < rows ? even[width] : i32_all(0));
        }
}

/* Whether so many lessons like the queue's could be paired, with sums below 2^sum_bits in size. */
VECTOR_INLINE bool can_pair(const Layer *layer, int64_t lessons, int sum_bits) {
    const int bits = input_bits(layer->arithmetic);
    const int64_t largest = layer->queue.largest;
    return bits <= 15 && largest <= INT16_MAX && largest * lessons << bits >> sum_bits == 0;
}

/* A long queue pays only while it can be paired. */
VECTOR_INLINE bool is_due_to_settle(const Layer *layer) {
    const int count = layer->queue.count;
    return count == QUEUE_LESSONS ||
           (count >= SHORT_QUEUE && !can_pair(layer, 2 * (int64_t)count, 31));
}

/* Pairs the queue's lessons if they are small enough. The caller must then empty it. */
static bool try_pairing(Layer *layer, int sum_bits) {
    LessonQueue *queue = &layer->queue;
    if (!can_pair(layer, queue->count, sum_bits))
        return false;
    pair_rows(queue->factors, queue->count, layer->weights.stored.nodes.count);
    pair_rows(queue->inputs, queue->count, layer->weights.stored.inputs.count);
    queue->count = (queue->count + 1) / 2;
    return true;
}

VECTOR_INLINE void settle_tile(const Layer *layer, int64_t first, bool paired) {
    const int64_t count = layer->queue.count, rows = paired_inputs(&layer->weights).count;
    TileLessons tile;
    tile.inputs = layer->queue.inputs;
    tile.stride = layer->weights.stored.inputs.count;
    for (int64_t lesson = 0; lesson < count; lesson++)
        UNROLLED (part, PARTS) {
            const I32 factors = queued_factors(layer, lesson, first)[part];
            if (paired)
                tile.pairs[lesson][part] = factors;
            else
                tile.factors[lesson][part] = in_plain_order(factors);
        }
    Doubled *stored = tile_at(&layer->sums, first);
    for (int64_t row = 0; paired && row < rows; row += PAIRED_INPUTS) {
        I32 words[PAIRED_INPUTS][PARTS];
        sum_pairs(&tile, &tile.inputs[row], count, words);
        UNROLLED (at, (int64_t)PAIRED_INPUTS * PARTS)
            if (row + at / PARTS < rows)
                add_doubled(&stored[row * PARTS + at],
                            in_plain_order(words[at / PARTS][at % PARTS]));
    }
    for (int64_t row = 0; !paired && row < rows; row += 2)
        UNROLLED (part, PARTS) {
            Doubled sums[2] = {0};
            add_products(&tile, &tile.inputs[row], count, part, sums);
            UNROLLED (odd, 2)
                add_doubled(&stored[(row + odd) * PARTS + part], sums[odd]);
        }
}

#endif
