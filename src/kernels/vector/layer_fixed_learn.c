/*
 * The update of a narrow fixed-point layer. The usual lesson stays in 16 bits throughout; large
 * rates, accumulation and stochastic rounding take 32, and what exceeds those goes the plain way.
 */
#include "kernels/vector/layer_fixed.h"

/* Leaves room in 32 bits for what rounding adds. */
#define MOST_SUM (INT64_C(1) << 30)

/* A lesson in raw numbers. */
typedef struct {
    int32_t rate;
    U16 momentum;
    int16_t least, most; /* of the format */
    int places;          /* from a sum to a step */
    int guard_bits;
} Terms;

/* Each node's rate times delta; zero for the nodes that are not held. */
VECTOR_INLINE I32 factors_from(const Layer *layer, const Lesson *lesson, int32_t rate,
                               int64_t node) {
    return (load_within(lesson->deltas, node, layer->weights.held.nodes) * rate + 128) >> 8;
}

/* The share of the last change that is repeated, truncated toward zero. */
VECTOR_INLINE I16 echo_of(I16 change, U16 momentum) {
#if VECTOR_BYTES == 16
    const U16 sign = (U16)(change >> 15);
    return (I16)((u16_multiply_high(((U16)change ^ sign) - sign, momentum) ^ sign) - sign);
#else
    const Native last = (Native)change;
    const Native size = (Native)u16_multiply_high((U16)VECTOR_OP(abs_epi16)(last), momentum);
#if VECTOR_BYTES == 32
    return (I16)VECTOR_OP(sign_epi16)(size, last);
#else
    return (I16)_mm512_mask_sub_epi16(size, _mm512_movepi16_mask(last), (Native){0}, size);
#endif
#endif
}

/* What the last momentum word adds to the next. */
VECTOR_INLINE I16 carried_from(I16 last, Terms terms) {
    const I16 remainder = last & i16_all((int16_t)((1 << terms.guard_bits) - 1));
    return echo_of(last ^ remainder, terms.momentum) + remainder;
}

/*
 * How the product of a factor and an input becomes a step, by the places that it must drop. The
 * high half alone is quicker, and rounds exactly since it keeps one place for that.
 */
typedef enum { WHOLE_PRODUCT = 15, HIGH_HALF = 17 } Product;

/* SSE2 lacks the instruction that rounds a whole product. */
#if VECTOR_BYTES == 16 && defined(__SSE2__)
#define HAS_ROUNDED_PRODUCT false
#else
#define HAS_ROUNDED_PRODUCT true
#endif

/* (a * b + bias) >> 15, for a bias below 2^15. */
VECTOR_INLINE I16 biased_product(I16 a, I16 b, I16 bias) {
    const U16 high = (U16)i16_multiply_high(a, b), low = (U16)a * (U16)b;
    return (I16)(high + high + (low >> 15) + (((low & INT16_MAX) + (U16)bias) >> 15));
}

/* (a * b + 2^14) >> 15 */
VECTOR_INLINE I16 rounded_product(I16 a, I16 b) {
    if (HAS_ROUNDED_PRODUCT)
        return i16_multiply_rounded(a, b);
    const U16 high = (U16)i16_multiply_high(a, b), low = (U16)a * (U16)b;
    return (I16)(high + high + (((low >> 14) + 1) >> 1));
}

/* Joins the 16-bit values for an even input and the next. */
VECTOR_INLINE I16 join(I32 even, I32 odd) {
    return (I16)(((U32)even & 0xffff) | (U32)odd << 16);
}

VECTOR_INLINE I16 within_format(I16 value, Terms terms) {
    return i16_min(i16_max(value, i16_all(terms.least)), i16_all(terms.most));
}

VECTOR_INLINE I16 negated_where(I16 mask, I16 value) {
    return (value ^ mask) - mask;
}

/* The shifts that line a product up with its step. */
typedef struct {
    int input_lift, factor_lift;
    int places_left; /* to drop, after the product's own */
} Scaling;

/* Inputs go up first, as far as 15 bits. */
static Scaling scaling_for(const Arithmetic *arithmetic, Product product) {
    const int spare = step_places(arithmetic) - (int)product, lift = (int)max64(-spare, 0);
    const int input_lift = (int)min64(lift, 15 - arithmetic->activation_bits);
    return (Scaling){input_lift, lift - input_lift, spare + lift};
}

/* Whether the factors of the least and the largest delta, once lined up, fit in 16 bits. */
static bool serves(const Arithmetic *arithmetic, int64_t rate, Product product) {
    const Scaling scaling = scaling_for(arithmetic, product);
    const Format deltas = delta_format(arithmetic);
    const int64_t scale = INT64_C(1) << scaling.factor_lift;
    const int64_t least = ((rate * format_min(deltas) + 128) >> 8) * scale;
    const int64_t most = ((rate * format_max(deltas) + 128) >> 8) * scale;
    if (product == HIGH_HALF) /* it may negate them */
        return -least <= INT16_MAX && most <= INT16_MAX;
    return scaling.places_left == 0 && least >= INT16_MIN && most <= INT16_MAX;
}

/* `lean` is for 16-bit weights rounded to nearest, which need no clamps. */
VECTOR_INLINE bool learn_in_16_bits(Layer *layer, const Lesson *lesson, Terms terms,
                                    Product product, bool lean) {
    const Rounding rounding = lean ? ROUND_NEAREST : layer->arithmetic->rounding;
    const Scaling scaling = scaling_for(layer->arithmetic, product);
    const InputPair *pairs = narrow_inputs(layer, lesson->inputs, scaling.input_lift);
    const int places = product == HIGH_HALF ? scaling.places_left + 1 : WHOLE_PRODUCT;
    const I16 half = i16_all((int16_t)((rounding == ROUND_NEAREST) << (places - 1)));
    const int16_t truncates = rounding == ROUND_TRUNCATE ? -1 : 0;
    const int64_t rows = paired_inputs(&layer->weights).count / 2;
    I16 moved = {0};
    EACH_TILE (first, &layer->weights) {
        I16 *weight = tile_at(&layer->weights, first), *last = tile_at(&layer->momentum, first);
        I16 factors[PARTS], upward[PARTS]; /* to truncate is to round negative steps upward */
        UNROLLED (part, PARTS) {
            const I32 factor = factors_from(layer, lesson, terms.rate, first + part * LANES_32);
            const I16 both = (I16)((U16)join(factor, factor) << scaling.factor_lift);
            upward[part] = both >> 15 & truncates;
            factors[part] = product == HIGH_HALF ? negated_where(upward[part], both) : both;
        }
#pragma GCC unroll 2
        for (int64_t row = 0; row < rows; row++) {
            const I16 pair = (I16)i32_all(pairs[row]);
            UNROLLED (part, PARTS) {
                const I16 factor = factors[part], up = upward[part];
                const I16 step =
                    product == HIGH_HALF
                        ? negated_where(up, (i16_multiply_high(factor, pair) + half) >> places)
                    : lean ? rounded_product(factor, pair)
                           : biased_product(factor, pair, half | (up & INT16_MAX));
                I16 next = i16_add_saturated(step, carried_from(*last, terms));
                next = lean ? next : within_format(next, terms);
                const I16 change = next >> terms.guard_bits;
                const I16 sum = i16_add_saturated(*weight, change);
                *weight++ = lean ? sum : within_format(sum, terms);
                *last++ = next;
                moved |= change;
            }
        }
    }
    return any_set((I32)moved != 0);
}

static void accumulate(Layer *layer, const Lesson *lesson, Terms terms) {
    const Range inputs = paired_inputs(&layer->weights);
    const Word *values = lesson->inputs;
    EACH_TILE (first, &layer->recent) {
        I32 *sum = tile_at(&layer->recent, first), factors[PARTS];
        UNROLLED (part, PARTS)
            factors[part] = factors_from(layer, lesson, terms.rate, first + part * LANES_32);
#pragma GCC unroll 2
        for (int64_t input = inputs.first; input < range_end(inputs); input++) {
            const int32_t value = values[input].raw;
            UNROLLED (part, PARTS)
                *sum++ += factors[part] * value;
        }
    }
}

/* As shift() in base/format.h. */
VECTOR_INLINE I32 shift_lanes(I32 value, int places, Rounding rounding, U32 chance) {
    switch (rounding) {
    case ROUND_TRUNCATE:
        return (value + (value >> 31 & ((1 << places) - 1))) >> places;
    case ROUND_NEAREST:
        return (value + (1 << (places - 1))) >> places;
    case ROUND_STOCHASTIC:
        return (value + (I32)(chance >> (32 - places))) >> places;
    default:
        return value >> places;
    }
}

VECTOR_INLINE I32 take(I32 *sum) {
    const I32 taken = *sum;
    *sum = (I32){0};
    return taken;
}

/* Returns the bitwise OR of the tile's changes. */
VECTOR_INLINE I16 learn_tile_in_32_bits(Layer *layer, const Lesson *lesson, Terms terms,
                                        int64_t first, Rounding rounding) {
    const Range inputs = paired_inputs(&layer->weights);
    const Word *values = lesson->inputs;
    const uint64_t key = lesson->rounding_key;
    I16 *weight = tile_at(&layer->weights, first), moved = {0};
    I16 *last = tile_at(&layer->momentum, first);
    I32 *kept = layer->recent.cells ? tile_at(&layer->recent, first) : NULL;
    I32 factors[PARTS];
    U32 draws[PARTS];
    UNROLLED (part, PARTS) {
        factors[part] = factors_from(layer, lesson, terms.rate, first + part * LANES_32);
        draws[part] = node_draws(key, first + part * LANES_32);
    }
    for (int64_t input = inputs.first; input < range_end(inputs); input += 2)
        UNROLLED (part, PARTS) {
            const I32 carried = (I32)carried_from(*last, terms);
            I32 words[2] = {(I32)((U32)carried << 16) >> 16, carried >> 16};
            UNROLLED (odd, 2) {
                I32 sum = factors[part] * values[input + odd].raw;
                if (kept)
                    sum += take(&kept[(input + odd - inputs.first) * PARTS + part]);
                const U32 chance = weight_draws(key, draws[part], input + odd);
                const I32 step = shift_lanes(sum, terms.places, rounding, chance);
                words[odd] = i32_clamp(step + words[odd], terms.least, terms.most);
            }
            const I16 next = join(words[0], words[1]), change = next >> terms.guard_bits;
            *weight = within_format(i16_add_saturated(*weight, change), terms);
            weight++;
            *last++ = next;
            moved |= change;
        }
    return moved;
}

VECTOR_INLINE bool learn_in_32_bits(Layer *layer, const Lesson *lesson, Terms terms,
                                    Rounding rounding) {
    I16 moved = {0};
    EACH_TILE (first, &layer->weights)
        moved |= learn_tile_in_32_bits(layer, lesson, terms, first, rounding);
    return any_set((I32)moved != 0);
}

static void add_noise(Layer *layer, uint64_t key) {
    const I16 noisy = i16_all((int16_t)((1 << layer->arithmetic->noise_bits) - 1));
    const Range inputs = paired_inputs(&layer->weights);
    EACH_TILE (first, &layer->weights) {
        I16 *weight = tile_at(&layer->weights, first);
        U32 draws[PARTS];
        UNROLLED (part, PARTS)
            draws[part] = node_draws(key, first + part * LANES_32);
        for (int64_t input = inputs.first; input < range_end(inputs); input += 2)
            UNROLLED (part, PARTS) {
                const I16 noise = join((I32)weight_draws(key, draws[part], input),
                                       (I32)weight_draws(key, draws[part], input + 1));
                *weight = SELECT(noisy, noise, *weight);
                weight++;
            }
    }
}

VECTOR_INLINE bool apply(Layer *layer, const Lesson *lesson, Terms terms) {
    const Arithmetic *arithmetic = layer->arithmetic;
    const Rounding rounding = arithmetic->rounding;
    if (!arithmetic->accumulates && rounding != ROUND_STOCHASTIC) {
        const bool lean = rounding == ROUND_NEAREST && terms.most == INT16_MAX;
        const bool whole = serves(arithmetic, terms.rate, WHOLE_PRODUCT);
        if (!(whole && lean && HAS_ROUNDED_PRODUCT) && serves(arithmetic, terms.rate, HIGH_HALF))
            return lean ? learn_in_16_bits(layer, lesson, terms, HIGH_HALF, true)
                        : learn_in_16_bits(layer, lesson, terms, HIGH_HALF, false);
        if (whole)
            return lean ? learn_in_16_bits(layer, lesson, terms, WHOLE_PRODUCT, true)
                        : learn_in_16_bits(layer, lesson, terms, WHOLE_PRODUCT, false);
    }
    /* A loop is compiled for each constant. */
    switch (rounding) {
    case ROUND_NEAREST:
        return learn_in_32_bits(layer, lesson, terms, ROUND_NEAREST);
    case ROUND_TRUNCATE:
        return learn_in_32_bits(layer, lesson, terms, ROUND_TRUNCATE);
    case ROUND_FLOOR:
        return learn_in_32_bits(layer, lesson, terms, ROUND_FLOOR);
    default:
        return learn_in_32_bits(layer, lesson, terms, ROUND_STOCHASTIC);
    }
}

/* Its loops are compiled without the work that guard bits take. */
static bool apply_unguarded(Layer *layer, const Lesson *lesson, Terms terms) {
    terms.guard_bits = 0;
    return apply(layer, lesson, terms);
}

bool ISA_SYMBOL(layer_fixed_learn)(Layer *layer, const Lesson *lesson) {
    const Arithmetic *arithmetic = layer->arithmetic;
    const int64_t rate = quantize(lesson->rate, RATE_FRACTION);
    const int64_t momentum = quantize(lesson->momentum, RATE_FRACTION);
    const int64_t most_factor = (rate << (arithmetic->delta_bits - 1) >> 8) + 1;
    const int64_t most_term = most_factor << arithmetic->activation_bits;
    if (layer->recent_bound + most_term > MOST_SUM)
        layer_sums(layer);
    if (most_term > MOST_SUM || rate > INT32_MAX >> 8 || step_places(arithmetic) < 1 ||
        (lesson->applies && (layer->sums_in_use || momentum > UINT16_MAX)))
        return layer_plain_fixed.learn(layer, lesson);

    const Terms terms = {.rate = (int32_t)rate,
                         .momentum = (U16)i16_all((int16_t)momentum),
                         .least = (int16_t)format_min(arithmetic->format),
                         .most = (int16_t)format_max(arithmetic->format),
                         .places = step_places(arithmetic),
                         .guard_bits = arithmetic->guard_bits};
    if (!lesson->applies) {
        accumulate(layer, lesson, terms);
        layer->recent_bound += most_term;
        return false;
    }
    const bool moved =
        terms.guard_bits ? apply(layer, lesson, terms) : apply_unguarded(layer, lesson, terms);
    layer->recent_bound = 0;
    if (arithmetic->noise_bits)
        add_noise(layer, lesson->noise_key);
    return moved;
}
