/*
 * The update of a fixed-point layer, by the narrowest way that a lesson's own factors allow. A
 * factor is a node's rate times delta. The usual lesson stays in 16 bits throughout, and others
 * take their steps from layer_steps.h. Only steps of 2^30 or more go the plain way.
 */
#include "kernels/vector/layer_cells.h"
#include "kernels/vector/layer_steps.h"

/* The steps for so many inputs are found at a time, and stay in the first cache. */
enum { STRIP = 32 };

/* How a factor and an input become a step. */
typedef enum {
    PRODUCT_ROUNDED,  /* to nearest, dropping 15 places */
    PRODUCT_HIGH,     /* to nearest or down, from the high half; nearest keeps a place for that */
    PRODUCT_OF_SIZES, /* truncated, from the high half of an unsigned product */
    PRODUCT_LONG,     /* in 64 bits; serves always */
} Product;

typedef struct {
    Layer *layer;
    const Lesson *lesson;
    CellTerms terms;
    Product product;
    Scaling scaling;
    Summing summing; /* for PRODUCT_LONG */
} Update;

/* Whether every sum, less `places`, is at most 2^bits in size. */
VECTOR_INLINE bool sums_fit(const Layer *layer, int places, int bits) {
    const int room = bits + places - layer->arithmetic->activation_bits;
    return room >= 0 && layer->queue.bound >> room == 0;
}

/* Takes a 16-bit product if inputs and factors, once lined up, fit in `bits`. */
VECTOR_INLINE bool try_product(Update *update, Product product, int places, int bits) {
    const Layer *layer = update->layer;
    const Scaling scaling = scaling_for(layer->arithmetic, places, bits);
    if (scaling.input_lift < 0 || layer->queue.bound << scaling.factor_lift >> 15 ||
        scaling.places_left > (product == PRODUCT_ROUNDED ? 0 : 14))
        return false;
    update->product = product;
    update->scaling = scaling;
    return true;
}

VECTOR_INLINE bool try_short_products(Update *update) {
    switch (update->layer->arithmetic->rounding) {
    case ROUND_NEAREST:
        return (!IS_SSE2 && try_product(update, PRODUCT_ROUNDED, 15, 15)) ||
               try_product(update, PRODUCT_HIGH, 17, 15) ||
               (IS_SSE2 && try_product(update, PRODUCT_ROUNDED, 15, 15));
    case ROUND_FLOOR:
        return try_product(update, PRODUCT_HIGH, 16, 15);
    case ROUND_TRUNCATE:
        return try_product(update, PRODUCT_OF_SIZES, 16, 16);
    default:
        return false;
    }
}

/* (a * b + 2^14) >> 15 */
VECTOR_INLINE I16 rounded_product(I16 a, I16 b) {
    if (!IS_SSE2)
        return i16_multiply_rounded(a, b);
    const U16 high = (U16)i16_multiply_high(a, b), low = (U16)a * (U16)b;
    return (I16)(high + high + (U16)VECTOR_OP(avg_epu16)((Native)(low >> 14), (Native){0}));
}

VECTOR_INLINE I16 short_step(Product product, I16 factors, I16 inputs, I16 half, int places) {
    if (product == PRODUCT_ROUNDED)
        return rounded_product(factors, inputs);
    if (product == PRODUCT_HIGH)
        return (i16_multiply_high(factors, inputs) + half) >> places;
    const U16 sizes = u16_shift_right(u16_multiply_high(i16_size(factors), (U16)inputs), places);
    return i16_signed_as((I16)sizes, factors);
}

VECTOR_INLINE void learn_in_16_bits(CellTerms terms, const Update *update, int64_t first,
                                    Product product) {
    const Layer *layer = update->layer;
    const InputPair *pairs = layer->scratch;
    const bool nearest = product == PRODUCT_HIGH && layer->arithmetic->rounding == ROUND_NEAREST;
    const int places = update->scaling.places_left + nearest;
    const I16 half = i16_all((int16_t)(nearest << update->scaling.places_left));
    const int64_t rows = paired_inputs(&layer->weights).count / 2;
    I16 *weight = tile_at(&layer->weights, first), *last = tile_at(&layer->momentum, first);
    I16 factors[PARTS];
    UNROLLED (part, PARTS) {
        const I32 factor = queued_factors(layer, 0, first)[part];
        factors[part] = (I16)((U16)join(factor, factor) << update->scaling.factor_lift);
    }
#pragma GCC unroll 2
    for (int64_t row = 0; row < rows; row++) {
        const I16 pair = (I16)i32_all(pairs[row]);
        UNROLLED (part, PARTS) {
            const I16 step = short_step(product, factors[part], pair, half, places);
            step_narrow(terms, step, weight++, last++);
        }
    }
}

VECTOR_INLINE void step_narrow_strip(CellTerms terms, I32 steps[][PARTS], int64_t count,
                                     I16 *weight, I16 *last, bool far) {
    for (int64_t row = 0; row < count; row += 2)
        UNROLLED (part, PARTS)
            if (far)
                step_narrow_far(terms, steps[row][part], steps[row + 1][part], weight++, last++);
            else
                step_narrow(terms, join(steps[row][part], steps[row + 1][part]), weight++, last++);
}

VECTOR_INLINE void step_wide_strip(CellTerms terms, I32 steps[][PARTS], int64_t count, I32 *weight,
                                   I32 *last) {
#pragma GCC unroll 2
    for (int64_t row = 0; row < count; row++)
        UNROLLED (part, PARTS)
            step_wide(terms, steps[row][part], weight++, last++);
}

static void learn_in_64_bits(const Update *update, int64_t first) {
    const Layer *layer = update->layer;
    const Range inputs = paired_inputs(&layer->weights);
    TileSteps tile;
    tile.lessons.inputs = layer->queue.inputs;
    tile.lessons.stride = layer->weights.stored.inputs.count;
    tile.summing = update->summing;
    tile.count = layer->queue.count;
    tile.sums = layer->sums_in_use ? tile_at(&layer->sums, first) : NULL;
    tile.scaling = update->scaling;
    tile.rounding = layer->arithmetic->rounding;
    tile.key = update->lesson->rounding_key;
    tile.first_input = inputs.first;
    UNROLLED (part, PARTS) {
        tile.draws[part] = tile.rounding == ROUND_STOCHASTIC
                               ? node_draws(tile.key, first + part * LANES_32)
                               : (U32){0};
        for (int64_t lesson = 0; lesson < tile.count; lesson++) {
            const I32 factor = queued_factors(layer, lesson, first)[part];
            const I32 high = (I32)((U32)factor << tile.scaling.factor_lift);
            if (tile.summing == SUMMING_PAIRED)
                tile.lessons.pairs[lesson][part] = factor;
            else
                tile.lessons.factors[lesson][part] = from_words(high, high);
        }
    }

    const CellTerms terms = update->terms;
    const bool narrow = is_narrow(&layer->weights);
    const bool far = !sums_fit(layer, step_places(layer->arithmetic), 14);
    const int64_t row_bytes = (int64_t)TILE * layer->weights.cell_bytes;
    char *weights = tile_at(&layer->weights, first), *lasts = tile_at(&layer->momentum, first);
    for (int64_t row = 0; row < inputs.count; row += STRIP) {
        const int64_t count = min64(STRIP, inputs.count - row);
        void *weight = weights + row * row_bytes, *last = lasts + row * row_bytes;
        _Alignas(VECTOR_BYTES) I32 steps[STRIP][PARTS];
        find_steps(&tile, (Range){row, count}, steps);
        if (!narrow)
            FOR_ITS_ECHO(step_wide_strip, terms, true, steps, count, weight, last);
        else if (far)
            FOR_ITS_ECHO(step_narrow_strip, terms, true, steps, count, weight, last, true);
        else
            FOR_ITS_TERMS(step_narrow_strip, terms, steps, count, weight, last, false);
    }
}

VECTOR_INLINE void learn_tile(const Update *update, int64_t first) {
    switch (update->product) {
    case PRODUCT_ROUNDED:
        FOR_ITS_TERMS(learn_in_16_bits, update->terms, update, first, PRODUCT_ROUNDED);
        break;
    case PRODUCT_HIGH:
        FOR_ITS_TERMS(learn_in_16_bits, update->terms, update, first, PRODUCT_HIGH);
        break;
    case PRODUCT_OF_SIZES:
        FOR_ITS_TERMS(learn_in_16_bits, update->terms, update, first, PRODUCT_OF_SIZES);
        break;
    default:
        learn_in_64_bits(update, first);
    }
}

/* Whether a momentum word of the tile holds a change. It looks first at the bias, which is never 0.
 */
VECTOR_INLINE bool holds_change(const Layer *layer, int64_t first) {
    const Matrix *momentum = &layer->momentum;
    const int32_t guard = (1 << layer->arithmetic->guard_bits) - 1;
    const I32 change = ~(is_narrow(momentum) ? (I32)i16_all((int16_t)guard) : i32_all(guard));
    const I32 *words = tile_at(momentum, first);
    for (int64_t row = paired_inputs(momentum).count * momentum->cell_bytes / 4 - 1; row >= 0;
         row--) {
        I32 any = {0};
        UNROLLED (part, PARTS)
            any |= words[row * PARTS + part];
        if (any_set((any & change) != 0))
            return true;
    }
    return false;
}

/* With no step to take and no change to echo, an update would leave the tile as it is. */
VECTOR_INLINE bool is_at_rest(const Layer *layer, int64_t first) {
    I32 any = {0};
    UNROLLED (part, PARTS)
        any |= queued_factors(layer, 0, first)[part];
    return !any_set(any != 0) && !layer->arithmetic->accumulates && !holds_change(layer, first);
}

static void add_noise(const Layer *layer, int64_t first, uint64_t key) {
    const int32_t noisy = (1 << layer->arithmetic->noise_bits) - 1;
    const Range inputs = paired_inputs(&layer->weights);
    const bool narrow = is_narrow(&layer->weights);
    const I32 mask = narrow ? (I32)i16_all((int16_t)noisy) : i32_all(noisy);
    I32 *row = tile_at(&layer->weights, first);
    U32 draws[PARTS];
    UNROLLED (part, PARTS)
        draws[part] = node_draws(key, first + part * LANES_32);
    for (int64_t input = inputs.first; input < range_end(inputs); input += 2) {
        UNROLLED (part, PARTS) {
            const I32 even = (I32)weight_draws(key, draws[part], input);
            const I32 odd = (I32)weight_draws(key, draws[part], input + 1);
            row[part] = SELECT(mask, narrow ? (I32)join(even, odd) : even, row[part]);
            if (!narrow)
                row[PARTS + part] = SELECT(mask, odd, row[PARTS + part]);
        }
        row += narrow ? PARTS : 2 * PARTS;
    }
}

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
        *queued++ = *(const I32 *)&inputs[input] << lift;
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

/* Pairs the queue's lessons if they are small enough. The caller must then empty it. */
static bool try_pairing(Layer *layer) {
    LessonQueue *queue = &layer->queue;
    const int bits = layer->arithmetic->activation_bits;
    if (queue->count < 2 || bits > 15 || queue->largest > INT16_MAX ||
        queue->largest * queue->count << bits > INT32_MAX)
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
    for (int64_t row = 0; row < rows; row += 2)
        UNROLLED (part, PARTS) {
            Doubled sums[2] = {0};
            I32 words[2];
            if (paired)
                sum_pairs(&tile, &tile.inputs[row], count, part, words);
            else
                add_products(&tile, &tile.inputs[row], count, part, sums);
            UNROLLED (odd, 2) {
                const Doubled sum = paired ? in_plain_order(words[odd]) : sums[odd];
                UNROLLED (half, 2)
                    stored[(row + odd) * PARTS + part].half[half] += sum.half[half];
            }
        }
}

void ISA_SYMBOL(layer_fixed_settle)(Layer *layer) {
    const bool paired = try_pairing(layer);
    EACH_TILE (first, &layer->sums)
        if (paired)
            settle_tile(layer, first, true);
        else
            settle_tile(layer, first, false);
    layer->queue.count = 0;
    layer->sums_in_use = true;
}

/* Chooses the product, and lines the inputs up for it. The lesson's are not yet queued. */
VECTOR_INLINE void line_up(Update *update, const int32_t *inputs) {
    Layer *layer = update->layer;
    if (is_narrow(&layer->weights) && !layer->arithmetic->accumulates &&
        try_short_products(update)) {
        pair_inputs(&layer->weights, update->lesson->inputs, update->scaling.input_lift, 0,
                    UINT16_MAX, layer->scratch);
        return;
    }
    const Scaling scaling = scaling_for(layer->arithmetic, 32, 31);
    const bool lone = layer->queue.count == 1 && !layer->sums_in_use && scaling.places_left == 0;
    queue_inputs(layer, layer->queue.count - 1, inputs, lone ? scaling.input_lift : 0);
    update->product = PRODUCT_LONG;
    update->scaling = scaling;
    update->summing = lone ? SUMMING_LONE : try_pairing(layer) ? SUMMING_PAIRED : SUMMING_ANY;
    for (int lesson = 0; update->summing == SUMMING_ANY && lesson < layer->queue.count; lesson++)
        queue_inputs(layer, lesson, queued_inputs(layer, lesson), scaling.input_lift);
}

bool ISA_SYMBOL(layer_fixed_learn)(Layer *layer, const Lesson *lesson) {
    const Arithmetic *arithmetic = layer->arithmetic;
    const int64_t rate = quantize(lesson->rate, RATE_FRACTION);
    const int64_t momentum = quantize(lesson->momentum, RATE_FRACTION);
    const int32_t *inputs = &lesson->inputs[layer->weights.stored.inputs.first].raw;
    if (rate << (arithmetic->delta_bits - 1) >> 8 >= INT32_MAX ||
        (lesson->applies && momentum > UINT16_MAX))
        return layer_plain_fixed.learn(layer, lesson);

    if (layer->queue.count == QUEUE_LESSONS)
        ISA_SYMBOL(layer_fixed_settle)(layer);
    queue_factors(layer, lesson->deltas, (int32_t)rate);
    if (!lesson->applies) {
        queue_inputs(layer, layer->queue.count - 1, inputs, 0);
        return false;
    }
    if (!sums_fit(layer, (int)min64(step_places(arithmetic), 32), 30)) {
        layer->queue.count--;
        return layer_plain_fixed.learn(layer, lesson);
    }

    Update update = {
        .layer = layer, .lesson = lesson, .terms = cell_terms(arithmetic, (int32_t)momentum)};
    line_up(&update, inputs);
    bool moved = false;
    EACH_TILE (first, &layer->weights) {
        if (!is_at_rest(layer, first)) {
            learn_tile(&update, first);
            moved = moved || holds_change(layer, first);
        }
        if (arithmetic->noise_bits)
            add_noise(layer, first, lesson->noise_key);
    }
    layer_forget_lessons(layer);
    return moved;
}
