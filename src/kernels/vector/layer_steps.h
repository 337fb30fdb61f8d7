/*
 * From lessons to steps, in any format. A weight's sum is formed in 64 bits, and is lifted so that
 * its step is the high word. Lessons wait in the layer's queue and are summed in registers, so that
 * accumulating seldom touches the matrix of sums.
 */
#ifndef KERNELS_VECTOR_LAYER_STEPS_H
#define KERNELS_VECTOR_LAYER_STEPS_H

#include "kernels/vector/layer_fixed.h"

/* The shifts that line a product up with its step. */
typedef struct {
    int input_lift, factor_lift;
    int places_left; /* to drop, after the product's own */
} Scaling;

/* For a product that drops `places`. Inputs go up first, as far as `input_bits`. */
VECTOR_INLINE Scaling scaling_for(const Arithmetic *arithmetic, int places, int input_bits) {
    const int spare = step_places(arithmetic) - places, lift = (int)max64(-spare, 0);
    const int input_lift = (int)min64(lift, input_bits - arithmetic->activation_bits);
    return (Scaling){input_lift, lift - input_lift, spare + lift};
}

VECTOR_INLINE I32 *queued_factors(const Layer *layer, int64_t lesson, int64_t node) {
    const Range nodes = layer->weights.stored.nodes;
    return (I32 *)&layer->queue.factors[lesson * nodes.count + node - nodes.first];
}

/* Counted from the first that is stored. */
VECTOR_INLINE int32_t *queued_inputs(const Layer *layer, int64_t lesson) {
    return &layer->queue.inputs[lesson * layer->weights.stored.inputs.count];
}

/* The queue, as one tile sees it. */
typedef struct {
    Doubled factors[QUEUE_LESSONS][PARTS];
    const int32_t *inputs;
    int64_t stride; /* between the inputs of two lessons */
} TileLessons;

/* Adds the products for a vector of nodes, with an even input and with the next. */
VECTOR_INLINE void add_products(const TileLessons *tile, const int32_t *inputs, int64_t count,
                                int64_t part, Doubled sums[2]) {
    for (int64_t lesson = 0; lesson < count; lesson++, inputs += tile->stride)
        UNROLLED (odd, 2)
            UNROLLED (half, 2)
                sums[odd].half[half] +=
                    times_natural(tile->factors[lesson][part].half[half], inputs[odd]);
}

/* All that decides a tile's steps. */
typedef struct {
    TileLessons lessons;
    int64_t count;
    I64 *sums; /* of lessons that have left the queue, or NULL */
    Scaling scaling;
    Rounding rounding;
    uint64_t key;
    U32 draws[PARTS];
    int64_t first_input;
} TileSteps;

/* As shift() in base/format.h. `signs` has the sign of each sum. */
VECTOR_INLINE I32 round_sums(Doubled sums, Doubled signs, Rounding rounding, int places_left,
                             U32 chance) {
    const int64_t one = INT64_C(1) << (32 + places_left);
    UNROLLED (half, 2)
        if (rounding == ROUND_STOCHASTIC)
            sums.half[half] += from_words((I32)chance, (I32){0}).half[half] << places_left;
        else if (rounding == ROUND_TRUNCATE)
            sums.half[half] += where_negative(signs.half[half]) & (one - 1);
        else if (rounding == ROUND_NEAREST)
            sums.half[half] += one / 2;
    return high_words(sums) >> places_left;
}

/* Empties a vector of nodes' stored sums, and gives them lifted. */
VECTOR_INLINE Doubled take_sums(I64 stored[2], Scaling scaling) {
    const int lift = scaling.input_lift + scaling.factor_lift;
    const Doubled sums = deal_blocks((I64)((U64)stored[0] << lift), (I64)((U64)stored[1] << lift));
    stored[0] = stored[1] = (I64){0};
    return sums;
}

/* `lone` is for a single lesson, with no places left. */
VECTOR_INLINE void find_steps_by(const TileSteps *restrict tile, Range rows, Rounding rounding,
                                 bool lone, I32 steps[restrict][PARTS]) {
    const int32_t *inputs = tile->lessons.inputs;
    for (int64_t row = rows.first; row < range_end(rows); row += 2)
        UNROLLED (part, PARTS) {
            Doubled sums[2];
            UNROLLED (odd, 2)
                sums[odd] =
                    !lone && tile->sums
                        ? take_sums(&tile->sums[((row + odd) * PARTS + part) * 2], tile->scaling)
                        : (Doubled){0};
            add_products(&tile->lessons, &inputs[row], lone ? 1 : tile->count, part, sums);
            UNROLLED (odd, 2)
                steps[row + odd - rows.first][part] = round_sums(
                    sums[odd], lone ? tile->lessons.factors[0][part] : sums[odd], rounding,
                    lone ? 0 : tile->scaling.places_left,
                    weight_draws(tile->key, tile->draws[part], tile->first_input + row + odd));
        }
}

VECTOR_INLINE void find_steps_of(const TileSteps *tile, Range rows, bool lone, I32 steps[][PARTS]) {
    switch (tile->rounding) {
    case ROUND_NEAREST:
        find_steps_by(tile, rows, ROUND_NEAREST, lone, steps);
        break;
    case ROUND_TRUNCATE:
        find_steps_by(tile, rows, ROUND_TRUNCATE, lone, steps);
        break;
    case ROUND_FLOOR:
        find_steps_by(tile, rows, ROUND_FLOOR, lone, steps);
        break;
    default:
        find_steps_by(tile, rows, ROUND_STOCHASTIC, lone, steps);
    }
}

/* The steps for an even number of inputs, which are counted from the first that is stored. */
VECTOR_INLINE void find_steps(const TileSteps *tile, Range rows, I32 steps[][PARTS]) {
    if (tile->count == 1 && !tile->sums && tile->scaling.places_left == 0)
        find_steps_of(tile, rows, true, steps);
    else
        find_steps_of(tile, rows, false, steps);
}

#endif
