/*
 * The update of a fixed-point layer, by the narrowest way that a lesson's own factors allow. A
 * factor is a node's rate times delta. The usual lesson stays in 16 bits throughout, and others
 * take their steps from layer_steps.h. Only steps of 2^30 or more go the plain way.
 */
#include "kernels/vector/layer_forward.h"
#include "kernels/vector/layer_queue.h"

/* The steps for so many inputs are found at a time, and stay in the first cache. */
enum { STRIP = 32 };

enum { MOST_STEP_PLACES = 40 }; /* beyond it, a step may lie beyond the high word of a product */

/* How a factor and an input become a step. */
typedef enum {
    PRODUCT_ROUNDED,  /* to nearest, dropping 15 places */
    PRODUCT_HIGH,     /* to nearest or down, from the high half; nearest keeps a place for that */
    PRODUCT_OF_SIZES, /* truncated, from the high half of an unsigned product */
    PRODUCT_LONG,     /* in 32 or 64 bits; serves always */
} Product;

typedef struct {
    Layer *layer;
    const Lesson *lesson;
    CellTerms terms;
    Product product;
    Scaling scaling;
    const InputPair *previewed; /* the next row's inputs, if the update takes it forward */
    Summing summing;            /* for PRODUCT_LONG */
} Update;

/* Whether every sum, less `places`, is at most 2^bits in size. */
VECTOR_INLINE bool sums_fit(const Layer *layer, int places, int bits) {
    const int room = bits + places - input_bits(layer->arithmetic);
    return room >= 0 && layer->queue.bound >> room == 0;
}

/*
 * A signed product takes inputs of 16 bits less 2^15. Its high half is then short by half the
 * factor, which must be even.
 */
VECTOR_INLINE bool has_offset(const Layer *layer, Product product) {
    return product == PRODUCT_HIGH && input_bits(layer->arithmetic) == 16;
}

/* Takes a 16-bit product if inputs and factors, once lined up, fit in `bits`. */
VECTOR_INLINE bool try_product(Update *update, Product product, int places, int bits) {
    const Layer *layer = update->layer;
    const bool offset = has_offset(layer, product);
    Scaling scaling = scaling_for(layer->arithmetic, places, bits + offset);
    if (offset && scaling.factor_lift == 0)
        scaling = (Scaling){0, 1, scaling.places_left + 1};
    if (scaling.input_lift < 0 || layer->queue.bound << scaling.factor_lift >> (15 - offset) ||
        scaling.places_left > (product == PRODUCT_ROUNDED ? 0 : 14))
        return false;
    update->product = product;
    update->scaling = scaling;
    return true;
}

/* Truncation is quickest where a step has its factor's sign, as it does if no input is negative. */
VECTOR_INLINE bool steps_follow_factors(const Layer *layer) {
    return layer->arithmetic->rounding != ROUND_TRUNCATE ||
           !layer->arithmetic->hidden.format.is_signed;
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
        return steps_follow_factors(update->layer) && try_product(update, PRODUCT_OF_SIZES, 16, 16);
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

/* What a vector of nodes brings to a 16-bit product. */
typedef struct {
    I16 factors, addends;
} ShortFactors;

VECTOR_INLINE I16 short_step(Product product, ShortFactors own, I16 inputs, int places) {
    if (product == PRODUCT_ROUNDED)
        return rounded_product(own.factors, inputs);
    if (product == PRODUCT_HIGH)
        return (I16)((U16)i16_multiply_high(own.factors, inputs) + (U16)own.addends) >> places;
    const U16 sizes =
        u16_shift_right(u16_multiply_high(i16_size(own.factors), (U16)inputs), places);
    return i16_signed_as((I16)sizes, own.factors);
}

/* Updates a run of a tile. A preview also sums the new weights over it. */
VECTOR_INLINE void learn_run(CellTerms terms, const Update *update, int64_t first, Range run,
                             Product product, I32 preview[PARTS]) {
    const Layer *layer = update->layer;
    const InputPair *pairs = layer->scratch, *previewed = update->previewed;
    const bool nearest = product == PRODUCT_HIGH && layer->arithmetic->rounding == ROUND_NEAREST;
    const int places = update->scaling.places_left + nearest;
    const U16 half = (U16)i16_all((int16_t)(nearest << update->scaling.places_left));
    I16 *weight = tile_at(&layer->weights, first), *last = tile_at(&layer->momentum, first);
    ShortFactors own[PARTS];
    I32 sums[PARTS] = {0};
    UNROLLED (part, PARTS) {
        const I32 factor = queued_factors(layer, 0, first)[part];
        const I16 lifted = (I16)((U16)join(factor, factor) << update->scaling.factor_lift);
        own[part] = (ShortFactors){lifted, (I16)half};
        if (has_offset(layer, product))
            own[part].addends = (I16)(half + (U16)(lifted >> 1));
    }
    weight += run.first * PARTS;
    last += run.first * PARTS;
#pragma GCC unroll 2
    for (int64_t row = run.first; row < range_end(run); row++) {
        const I16 pair = (I16)i32_all(pairs[row]);
        const I16 next = (I16)i32_all(preview ? previewed[row] : 0);
        UNROLLED (part, PARTS) {
            const I16 moved =
                step_narrow(terms, short_step(product, own[part], pair, places), weight++, last++);
            sums[part] = i16_accumulate_pairs(sums[part], moved, next);
        }
    }
    UNROLLED (part, PARTS)
        if (preview)
            preview[part] = sums[part];
}

VECTOR_INLINE void learn_in_16_bits(const Update *update, int64_t first, Range run, Product product,
                                    I32 preview[PARTS]) {
    if (preview)
        FOR_ITS_ECHO(learn_run, update->terms, false, update, first, run, product, preview);
    else
        FOR_ITS_TERMS(learn_run, update->terms, update, first, run, product, NULL);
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

static void learn_by_strips(const Update *update, int64_t first) {
    const Layer *layer = update->layer;
    const Range inputs = paired_inputs(&layer->weights);
    TileSteps tile;
    tile.lessons.inputs = layer->queue.inputs;
    tile.lessons.stride = layer->weights.stored.inputs.count;
    tile.summing = update->summing;
    tile.count = layer->queue.count;
    tile.sums = layer->sums_in_use ? tile_at(&layer->sums, first) : NULL;
    tile.scaling = update->scaling;
    tile.places = step_places(layer->arithmetic);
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

VECTOR_INLINE void learn_by_product(const Update *update, int64_t first, Range run,
                                    I32 preview[PARTS]) {
    if (update->product == PRODUCT_ROUNDED)
        learn_in_16_bits(update, first, run, PRODUCT_ROUNDED, preview);
    else if (update->product == PRODUCT_HIGH)
        learn_in_16_bits(update, first, run, PRODUCT_HIGH, preview);
    else
        learn_in_16_bits(update, first, run, PRODUCT_OF_SIZES, preview);
}

VECTOR_INLINE void learn_tile(const Update *update, int64_t first) {
    const Range all = {0, paired_inputs(&update->layer->weights).count / 2};
    if (update->product == PRODUCT_LONG)
        learn_by_strips(update, first);
    else
        learn_by_product(update, first, all, NULL);
}

/* Takes the next row forward through a tile, and updates the tile first if it `learns`. */
VECTOR_INLINE void preview_tile(const Update *update, int64_t first, bool learns) {
    const Layer *layer = update->layer;
    const int64_t count = paired_inputs(&layer->weights).count / 2;
    Doubled totals[PARTS] = {0};
    for (int64_t pair = 0; pair < count; pair += RUN_PAIRS) {
        const Range run = {pair, min64(count - pair, RUN_PAIRS)};
        I32 sums[1][PARTS];
        if (learns)
            learn_by_product(update, first, run, sums[0]);
        else
            sum_run(tile_at(&layer->weights, first), update->previewed, 1, 0, run, sums);
        add_run(totals, sums[0], 0);
    }
    outputs_of_totals(layer, first, totals, update->lesson->preview->row.outputs);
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

void ISA_SYMBOL(layer_fixed_settle)(Layer *layer) {
    const bool paired = try_pairing(layer, 31);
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
                    UINT16_MAX, has_offset(layer, update->product) ? 0x8000 : 0, layer->scratch);
        return;
    }
    const Scaling scaling = scaling_for(layer->arithmetic, 32, 31);
    LessonQueue *queue = &layer->queue;
    queue_inputs(layer, queue->count - 1, inputs, 0);
    if (layer->sums_in_use && queue->count >= SHORT_QUEUE / 4)
        ISA_SYMBOL(layer_fixed_settle)(layer);
    const int places = step_places(layer->arithmetic);
    const bool is_whole = !layer->sums_in_use; /* the queue holds every lesson */
    update->product = PRODUCT_LONG;
    update->scaling = scaling;
    const bool is_lone =
        is_whole && queue->count == 1 && scaling.places_left == 0 && steps_follow_factors(layer);
    update->summing = is_whole && places >= 1 && places <= 30 && try_pairing(layer, 30)
                          ? SUMMING_PAIRED
                      : is_lone ? SUMMING_LONE
                                : SUMMING_ANY;
    for (int lesson = 0; update->summing != SUMMING_PAIRED && lesson < queue->count; lesson++)
        queue_inputs(layer, lesson, queued_inputs(layer, lesson), scaling.input_lift);
}

/* Only the usual formats have loops that do both. */
VECTOR_INLINE void begin_preview(Update *update) {
    const Layer *layer = update->layer;
    Preview *preview = update->lesson->preview;
    if (!preview || update->product == PRODUCT_LONG || update->terms.clamps ||
        layer->arithmetic->activation_bits > 8 || layer->arithmetic->noise_bits)
        return;
    InputPair *pairs = (InputPair *)layer->scratch + layer->weights.stored.inputs.count / 2;
    pair_inputs(&layer->weights, preview->row.inputs, 0, 0, UINT16_MAX, 0, pairs);
    update->previewed = pairs;
    preview->is_done = true;
}

/* As quantize(), which takes longer since it allows for any sign and size. */
VECTOR_INLINE int64_t raw_factor(double factor, int fraction) {
    return (int64_t)(factor * (double)(INT64_C(1) << fraction) + 0.5);
}

bool ISA_SYMBOL(layer_fixed_learn)(Layer *layer, const Lesson *lesson) {
    const Arithmetic *arithmetic = layer->arithmetic;
    const int64_t rate = raw_factor(lesson->rate, arithmetic->rate_bits);
    const int64_t momentum = raw_factor(lesson->momentum, MOMENTUM_FRACTION);
    const int32_t *inputs = &lesson->inputs[layer->weights.stored.inputs.first].raw;
    if (rate > INT32_MAX || rate << (arithmetic->delta_bits - 1) >> RATE_PLACES >= INT32_MAX ||
        step_places(arithmetic) > MOST_STEP_PLACES || (lesson->applies && momentum > UINT16_MAX))
        return layer_plain_fixed.learn(layer, lesson);

    if (is_due_to_settle(layer))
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
    begin_preview(&update);
    const Range stored = layer->weights.stored.nodes;
    const bool backward = update.previewed && (layer->goes_backward ^= true);
    bool moved = false;
    for (int64_t done = 0; done < stored.count; done += TILE) {
        const int64_t first = backward ? last_tile(&layer->weights) - done : stored.first + done;
        const bool learns = !is_at_rest(layer, first);
        if (update.previewed)
            preview_tile(&update, first, learns);
        else if (learns)
            learn_tile(&update, first);
        moved = moved || (learns && holds_change(layer, first));
        if (arithmetic->noise_bits)
            add_noise(layer, first, lesson->noise_key);
    }
    layer_forget_lessons(layer);
    return moved;
}
