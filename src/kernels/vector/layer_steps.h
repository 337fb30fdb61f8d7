/*
 * From lessons to steps, in any format. A weight's sum is formed in 32 bits where it fits. Else it
 * takes 64, and is lifted so that its step is the high word. Lessons wait in the layer's queue and
 * are summed in registers, so that accumulating seldom touches the matrix of sums.
 */
#ifndef KERNELS_VECTOR_LAYER_STEPS_H
#define KERNELS_VECTOR_LAYER_STEPS_H

#include "kernels/vector/layer_pairs.h"

/* The shifts that line a product up with its step. */
typedef struct {
    int input_lift, factor_lift;
    int places_left; /* to drop, after the product's own */
} Scaling;

/* For a product that drops `places`. Inputs go up first, as far as `most_bits`. */
VECTOR_INLINE Scaling scaling_for(const Arithmetic *arithmetic, int places, int most_bits) {
    const int spare = step_places(arithmetic) - places, lift = (int)max64(-spare, 0);
    const int input_lift = (int)min64(lift, most_bits - input_bits(arithmetic));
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

typedef enum {
    SUMMING_LONE,   /* one lesson, with no places left to drop */
    SUMMING_PAIRED, /* the queue holds two lessons in each lane, and all is done in 32 bits */
    SUMMING_ANY,
} Summing;

/* The queue, as one tile sees it. */
typedef struct {
    Doubled factors[QUEUE_LESSONS][PARTS];
    I32 pairs[QUEUE_LESSONS / 2][PARTS]; /* in their place, when lessons are paired */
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
                    times_word(tile->factors[lesson][part].half[half], inputs[odd]);
}

/* So many inputs share one reading of the factors. Their sums fill 8 registers. */
enum { PAIRED_INPUTS = 8 / PARTS };

/* The same products from paired lessons, for the whole tile. */
VECTOR_INLINE void sum_pairs(const TileLessons *tile, const int32_t *inputs, int64_t count,
                             I32 sums[PAIRED_INPUTS][PARTS]) {
    UNROLLED (at, PAIRED_INPUTS)
        UNROLLED (part, PARTS)
            sums[at][part] =
                i16_multiply_pairs((I16)tile->pairs[0][part], (I16)i32_all(inputs[at]));
    for (int64_t pair = 1; pair < count; pair++) {
        inputs += tile->stride;
        UNROLLED (at, PAIRED_INPUTS)
            UNROLLED (part, PARTS)
                sums[at][part] = i16_accumulate_pairs(sums[at][part], (I16)tile->pairs[pair][part],
                                                      (I16)i32_all(inputs[at]));
    }
}

/* All that decides a tile's steps. */
typedef struct {
    TileLessons lessons;
    Summing summing;
    int64_t count;
    I64 *sums; /* of lessons that have left the queue, or NULL */
    Scaling scaling;
    int places; /* from a sum that is not lifted */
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

/* The same for sums below 2^30 in size, and for 1 to 30 places. */
VECTOR_INLINE I32 round_words(I32 sums, Rounding rounding, int places, U32 chance) {
    if (rounding == ROUND_STOCHASTIC)
        sums += (I32)(chance >> (32 - places));
    else if (rounding == ROUND_TRUNCATE)
        sums += sums >> 31 & ((1 << places) - 1);
    else if (rounding == ROUND_NEAREST)
        sums += 1 << (places - 1);
    return sums >> places;
}

VECTOR_INLINE Doubled lifted(Doubled sums, Scaling scaling) {
    const int lift = scaling.input_lift + scaling.factor_lift;
    return (Doubled){{(I64)((U64)sums.half[0] << lift), (I64)((U64)sums.half[1] << lift)}};
}

/* The lifted sums for a vector of nodes, with an even input and the next. Stored ones are emptied.
 */
VECTOR_INLINE void take_sums(const TileSteps *tile, Summing summing, int64_t row, int64_t part,
                             Doubled sums[2]) {
    const int32_t *inputs = &tile->lessons.inputs[row];
    UNROLLED (odd, 2) {
        sums[odd] = (Doubled){0};
        if (summing != SUMMING_LONE && tile->sums) {
            I64 *stored = &tile->sums[((row + odd) * PARTS + part) * 2];
            sums[odd] = lifted(deal_blocks(stored[0], stored[1]), tile->scaling);
            stored[0] = stored[1] = (I64){0};
        }
    }
    add_products(&tile->lessons, inputs, summing == SUMMING_LONE ? 1 : tile->count, part, sums);
}

/* It may go on to the end of a group of inputs. */
VECTOR_INLINE void find_paired_steps(const TileSteps *restrict tile, Range rows, Rounding rounding,
                                     I32 steps[restrict][PARTS]) {
    for (int64_t row = rows.first; row < range_end(rows); row += PAIRED_INPUTS) {
        I32 sums[PAIRED_INPUTS][PARTS];
        sum_pairs(&tile->lessons, &tile->lessons.inputs[row], tile->count, sums);
        UNROLLED (at, PAIRED_INPUTS)
            UNROLLED (part, PARTS)
                steps[row + at - rows.first][part] = round_words(
                    sums[at][part], rounding, tile->places,
                    weight_draws(tile->key, tile->draws[part], tile->first_input + row + at));
    }
}

VECTOR_INLINE void find_steps_by(const TileSteps *restrict tile, Range rows, Rounding rounding,
                                 Summing summing, I32 steps[restrict][PARTS]) {
    const bool lone = summing == SUMMING_LONE;
    if (summing == SUMMING_PAIRED) {
        find_paired_steps(tile, rows, rounding, steps);
        return;
    }
    for (int64_t row = rows.first; row < range_end(rows); row += 2)
        UNROLLED (part, PARTS) {
            Doubled sums[2];
            take_sums(tile, summing, row, part, sums);
            UNROLLED (odd, 2)
                steps[row + odd - rows.first][part] = round_sums(
                    sums[odd], lone ? tile->lessons.factors[0][part] : sums[odd], rounding,
                    lone ? 0 : tile->scaling.places_left,
                    weight_draws(tile->key, tile->draws[part], tile->first_input + row + odd));
        }
}

VECTOR_INLINE void find_steps_of(const TileSteps *tile, Range rows, Summing summing,
                                 I32 steps[][PARTS]) {
    switch (tile->rounding) {
    case ROUND_NEAREST:
        find_steps_by(tile, rows, ROUND_NEAREST, summing, steps);
        break;
    case ROUND_TRUNCATE:
        find_steps_by(tile, rows, ROUND_TRUNCATE, summing, steps);
        break;
    case ROUND_FLOOR:
        find_steps_by(tile, rows, ROUND_FLOOR, summing, steps);
        break;
    default:
        find_steps_by(tile, rows, ROUND_STOCHASTIC, summing, steps);
    }
}

/* The steps for an even number of inputs, which are counted from the first that is stored. */
VECTOR_INLINE void find_steps(const TileSteps *tile, Range rows, I32 steps[][PARTS]) {
    if (tile->summing == SUMMING_LONE)
        find_steps_of(tile, rows, SUMMING_LONE, steps);
    else if (tile->summing == SUMMING_PAIRED)
        find_steps_of(tile, rows, SUMMING_PAIRED, steps);
    else
        find_steps_of(tile, rows, SUMMING_ANY, steps);
}

#endif
