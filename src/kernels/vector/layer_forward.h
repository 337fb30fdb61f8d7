/* From a fixed-point tile's weights to its outputs: for a forward pass, and for a preview. */
#ifndef KERNELS_VECTOR_LAYER_FORWARD_H
#define KERNELS_VECTOR_LAYER_FORWARD_H

#include "kernels/vector/layer_pairs.h"

/*
 * So many products of a 16-bit weight and a byte fit in 32 bits; a run is as many pairs of inputs
 * as that allows. Activations and deltas of more than a byte are multiplied a byte at a time.
 */
enum { SAFE_TERMS = 256, RUN_PAIRS = SAFE_TERMS / 2, MOST_BYTES = 2 };

VECTOR_INLINE void add_pair(const I16 *weights, const InputPair *pairs, int64_t arrays,
                            int64_t stride, int64_t pair, I32 sums[][PARTS]) {
    UNROLLED (array, arrays)
        UNROLLED (part, PARTS)
            sums[array][part] =
                sums[array][part] + i16_multiply_pairs(weights[pair * PARTS + part],
                                                       (I16)i32_all(pairs[array * stride + pair]));
}

/* A tile's sums over a run, for several arrays of paired bytes, which are `stride` apart. */
VECTOR_INLINE void sum_run(const I16 *weights, const InputPair *pairs, int64_t arrays,
                           int64_t stride, Range run, I32 sums[][PARTS]) {
    UNROLLED (at, arrays * PARTS)
        sums[at / PARTS][at % PARTS] = (I32){0};
    int64_t pair = run.first;
    for (; arrays <= 2 && pair + 4 <= range_end(run); pair += 4) /* else the loop is long enough */
        UNROLLED (at, 4)
            add_pair(weights, pairs, arrays, stride, pair + at, sums);
    for (; pair < range_end(run); pair++)
        add_pair(weights, pairs, arrays, stride, pair, sums);
}

VECTOR_INLINE void add_run(Doubled totals[PARTS], const I32 sums[PARTS], int64_t byte) {
    UNROLLED (part, PARTS)
        UNROLLED (half, 2)
            totals[part].half[half] +=
                (I64)((U64)from_words(sums[part], sums[part] >> 31).half[half] << 8 * byte);
}

VECTOR_INLINE void activate(const Layer *layer, int64_t first, const I32 nets[PARTS],
                            Word *outputs) {
    const Activation activation = *layer->activation;
    const Range held = range_overlap(layer->weights.held.nodes, (Range){first, TILE});
    int32_t clamped[TILE];
    UNROLLED (part, PARTS)
        ((I32 *)clamped)[part] = i32_clamp(nets[part], activation.least, activation.most);
    if (activation.table) {
#pragma GCC unroll 4
        for (int64_t node = held.first; node < range_end(held); node++)
            outputs[node].raw = activation.table[clamped[node - first]];
        return;
    }
    UNROLLED (part, PARTS) {
        const int64_t node = first + part * LANES_32;
        I32 *output = (I32 *)&outputs[node];
        *output = SELECT(lanes_within(node, held), ((I32 *)clamped)[part], *output);
    }
}

VECTOR_INLINE void outputs_of_run(const Layer *layer, int64_t first, const I32 sums[PARTS],
                                  Word *outputs) {
    const int places = layer->activation->places;
    I32 nets[PARTS];
    UNROLLED (part, PARTS)
        nets[part] = (sums[part] + (1 << (places - 1))) >> places;
    activate(layer, first, nets, outputs);
}

/* A high word that is clamped here still leads beyond the range of a net input. */
VECTOR_INLINE void outputs_of_totals(const Layer *layer, int64_t first, const Doubled totals[PARTS],
                                     Word *outputs) {
    const int places = layer->activation->places;
    const int32_t half = 1 << (places - 1);
    I32 nets[PARTS];
    UNROLLED (part, PARTS) {
        const Doubled rounded = {{totals[part].half[0] + half, totals[part].half[1] + half}};
        const U32 high = (U32)i32_clamp(high_words(rounded), -half, half - 1);
        nets[part] = (I32)(high << (32 - places) | (U32)low_words(rounded) >> places);
    }
    activate(layer, first, nets, outputs);
}

#endif
