/* The passes that read a fixed-point layer. */
#include "kernels/vector/layer_forward.h"

/* For so many rows from `first_row` on, whose inputs have so many bytes. */
VECTOR_INLINE void forward_narrow(const Layer *layer, const Pass *pass, int64_t first_row,
                                  int64_t rows, int64_t bytes) {
    const Matrix *weights = &layer->weights;
    const int64_t stride = weights->stored.inputs.count / 2, arrays = rows * bytes;
    const int64_t count = paired_inputs(weights).count / 2;
    InputPair *pairs = layer->scratch;
    UNROLLED (at, arrays)
        pair_inputs(weights, pass_inputs(pass, first_row + at / bytes), 0, 8 * (int)(at % bytes),
                    at % bytes + 1 < bytes ? 0xff : UINT16_MAX, 0, pairs + at * stride);
    for (int64_t first = last_tile(weights); first >= weights->stored.nodes.first; first -= TILE) {
        I32 sums[ROWS_TOGETHER][PARTS];
        Doubled totals[ROWS_TOGETHER][PARTS];
        UNROLLED (at, rows * PARTS)
            totals[at / PARTS][at % PARTS] = (Doubled){0};
        const bool fits = bytes == 1 && count <= RUN_PAIRS;
        int64_t pair = 0;
        do {
            const Range run = {pair, min64(count - pair, RUN_PAIRS)};
            sum_run(tile_at(weights, first), pairs, arrays, stride, run, sums);
            UNROLLED (at, arrays)
                if (!fits)
                    add_run(totals[at / bytes], sums[at], at % bytes);
        } while ((pair += RUN_PAIRS) < count);
        UNROLLED (row, rows)
            if (fits)
                outputs_of_run(layer, first, sums[row], pass_outputs(pass, first_row + row));
            else
                outputs_of_totals(layer, first, totals[row], pass_outputs(pass, first_row + row));
    }
}

VECTOR_INLINE void forward_narrow_rows(const Layer *layer, const Pass *pass, int64_t bytes) {
    int64_t row = 0;
    for (; row + ROWS_TOGETHER / bytes <= pass->rows; row += ROWS_TOGETHER / bytes)
        forward_narrow(layer, pass, row, ROWS_TOGETHER / bytes, bytes);
    for (; row < pass->rows; row++)
        forward_narrow(layer, pass, row, 1, bytes);
}

static void forward_wide_tile(const Layer *layer, int64_t first, const Word *inputs,
                              Word *outputs) {
    const I64 *weights = tile_at(&layer->weights, first);
    I64 even[PARTS] = {0}, odd[PARTS] = {0};
#pragma GCC unroll 2
    for (int64_t input = 0; input < layer->weights.held.inputs.count; input++)
        UNROLLED (part, PARTS) {
            even[part] += times_word(*weights, inputs[input].raw);
            odd[part] += times_word(odd_words(*weights++), inputs[input].raw);
        }
    Doubled totals[PARTS];
    UNROLLED (part, PARTS)
        totals[part] = interleaved(even[part], odd[part]);
    outputs_of_totals(layer, first, totals, outputs);
}

static void forward(Layer *layer, const Pass *pass) {
    const Matrix *weights = &layer->weights;
    if (!is_narrow(weights))
        for (int64_t tile = last_tile(weights); tile >= weights->stored.nodes.first; tile -= TILE)
            for (int64_t row = 0; row < pass->rows; row++)
                forward_wide_tile(layer, tile, pass_inputs(pass, row), pass_outputs(pass, row));
    else if (layer->arithmetic->activation_bits > 8)
        forward_narrow_rows(layer, pass, 2);
    else
        forward_narrow_rows(layer, pass, 1);
}

/* The output deltas, with 30 fraction bits. Outputs of up to 10 bits lose nothing in that. */
VECTOR_INLINE I32 unrounded_deltas(const Arithmetic *arithmetic, I32 outputs, I32 errors) {
    const int bits = arithmetic->activation_bits;
    if (arithmetic->loss == LOSS_CROSS_ENTROPY)
        return (I32)((U32)errors << (30 - bits));
    const I32 slopes = (I32)raw_slopes(&arithmetic->output, (Raws)outputs);
    if (3 * bits <= 30)
        return (I32)((U32)(slopes * errors) << (30 - 3 * bits));
    return high_products(slopes << (32 - 2 * bits), (I32)((U32)errors << (30 - bits)), 0);
}

static bool output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas) {
    const int32_t most = format_max(delta_format(arithmetic));
    const int places = 30 - delta_fraction(arithmetic);
    double *squared_errors = marking->squared_errors;
    I32 worst = {0};
    for (int64_t node = 0; node < nodes; node += LANES_32) {
        const I32 output = *(const I32 *)&outputs[node];
        const I32 error = *(const I32 *)&targets[node] - output;
        const I32 delta =
            (unrounded_deltas(arithmetic, output, error) + (1 << (places - 1))) >> places;
        *(I32 *)&deltas[node] = i32_clamp(delta, -most - 1, most);
        const TwiceF64 real = __builtin_convertvector(error, TwiceF64);
        *(TwiceF64 *)&squared_errors[node] += real * real;
        worst = i32_max(worst, i32_max(error, -error));
    }
    return !any_set(worst >= least_miss(arithmetic, marking->epsilon));
}

/* Swaps the middle two of every four cells, so that a lane has two nodes' cells for one input. */
VECTOR_INLINE I16 pair_nodes(I16 cells) {
#if VECTOR_BYTES == 16
    return (I16)simde_mm_shufflehi_epi16(simde_mm_shufflelo_epi16((Native)cells, 0xd8), 0xd8);
#else
    const I32 lanes = lane_numbers();
    const I32 order = 0x05040100 + (lanes & 1) * 0x02020202 + (lanes & 2) * 0x04040404;
    return (I16)VECTOR_OP(shuffle_epi8)((Native)cells, (Native)order);
#endif
}

/* Adds the sums over at most SAFE_TERMS nodes. */
VECTOR_INLINE void weigh_narrow(const Matrix *weights, Range nodes, const Word *deltas,
                                int64_t bytes, int64_t *totals) {
    I16 own[SAFE_TERMS / LANES_32][MOST_BYTES];
    for (int64_t at = 0; at < nodes.count / LANES_32; at++) {
        const I32 delta = load_within(deltas, nodes.first + at * LANES_32, weights->held.nodes);
        UNROLLED (byte, bytes) {
            const I32 part = delta >> 8 * (int)byte & (byte + 1 < bytes ? 0xff : -1);
            own[at][byte] = pair_nodes(join(part, part));
        }
    }
    const Range inputs = paired_inputs(weights);
    const int64_t stride = weights->stored.inputs.count / 2 * PARTS;
    const I16 *column = tile_at(weights, nodes.first);
    for (int64_t input = inputs.first; input < range_end(inputs); input += LANES_32) {
        I64 sums[MOST_BYTES][LANES_64];
        UNROLLED (at, bytes * LANES_64)
            sums[at / LANES_64][at % LANES_64] = (I64){0};
        for (int64_t tile = 0; tile < nodes.count / TILE; tile++)
            UNROLLED (part, PARTS)
                UNROLLED (row, LANES_64) {
                    const I16 cells = pair_nodes(column[tile * stride + row * PARTS + part]);
                    UNROLLED (byte, bytes)
                        sums[byte][row] = (I64)i16_accumulate_pairs((I32)sums[byte][row], cells,
                                                                    own[tile * PARTS + part][byte]);
                }
        column += (int64_t)LANES_64 * PARTS;
        UNROLLED (byte, bytes) {
            const I64 words = sum_each(sums[byte], true);
            UNROLLED (half, 2)
                ((I64 *)&totals[input])[half] +=
                    (I64)((U64)in_plain_order((I32)words).half[half] << 8 * byte);
        }
    }
}

static void weigh_wide(const Matrix *weights, Range nodes, const Word *deltas, int64_t *totals) {
    I64 own[SAFE_TERMS / LANES_32];
    for (int64_t at = 0; at < nodes.count / LANES_32; at++)
        own[at] = (I64)load_within(deltas, nodes.first + at * LANES_32, weights->held.nodes);
    const Range inputs = paired_inputs(weights);
    const int64_t stride = weights->stored.inputs.count * PARTS;
    const I64 *column = tile_at(weights, nodes.first);
    for (int64_t input = inputs.first; input < range_end(inputs); input += LANES_64) {
        I64 sums[LANES_64];
        UNROLLED (row, LANES_64)
            sums[row] = (I64){0};
        for (int64_t tile = 0; tile < nodes.count / TILE; tile++)
            UNROLLED (part, PARTS)
                UNROLLED (row, LANES_64) {
                    const I64 cells = column[tile * stride + row * PARTS + part];
                    const I64 delta = own[tile * PARTS + part];
                    sums[row] += signed_product(cells, delta) +
                                 signed_product(odd_words(cells), odd_words(delta));
                }
        column += (int64_t)LANES_64 * PARTS;
        *(I64 *)&totals[input] += sum_each(sums, false);
    }
}

/* Whether the sums of these deltas times any weights fit in 32 bits. */
VECTOR_INLINE bool weigh_in_words(const Layer *layer, Range nodes, const Word *deltas) {
    if (layer->arithmetic->delta_bits <= 8)
        return true;
    I32 sizes = {0};
    for (int64_t node = nodes.first; node < range_end(nodes); node += LANES_32) {
        const I32 delta = load_within(deltas, node, layer->weights.held.nodes);
        sizes += i32_max(delta, -delta);
    }
    int32_t total = 0;
    UNROLLED (lane, LANES_32)
        total += sizes[lane];
    return total <= UINT16_MAX;
}

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    (void)share_ends;
    const Matrix *weights = &layer->weights;
    const Range stored = weights->stored.nodes;
    for (int64_t first = stored.first; first < range_end(stored); first += SAFE_TERMS) {
        const Range nodes = range_overlap(stored, (Range){first, SAFE_TERMS});
        if (!is_narrow(weights))
            weigh_wide(weights, nodes, deltas, sums.raw);
        else if (weigh_in_words(layer, nodes, deltas))
            weigh_narrow(weights, nodes, deltas, 1, sums.raw);
        else
            weigh_narrow(weights, nodes, deltas, 2, sums.raw);
    }
}

/* A slope is lifted so that the delta is a product's high word. Few sums are too large for that. */
static void hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas) {
    const Activation activation = arithmetic->hidden;
    const int32_t most = format_max(delta_format(arithmetic));
    const int places = activation.slope_fraction + fraction;
    const int lift = (int)max64(32 - places, 0), places_left = places + lift - 32;
    for (int64_t node = nodes.first & -LANES_32; node < range_end(nodes); node += LANES_32) {
        const I64 *wide = (const I64 *)&sums.raw[node];
        const Doubled both = deal_blocks(wide[0], wide[1]);
        const I32 sum = low_words(both), output = *(const I32 *)&outputs[node];
        const I32 slope = (I32)(raw_slopes(&activation, (Raws)output) << lift);
        const I32 delta =
            high_products(slope, sum, INT64_C(1) << (31 + places_left)) >> places_left;
        *(I32 *)&deltas[node] = i32_clamp(delta, -most - 1, most);
        if (any_set(high_words(both) != sum >> 31))
            layer_plain_fixed.hidden_deltas(arithmetic,
                                            range_overlap(nodes, (Range){node, LANES_32}), outputs,
                                            sums, fraction, delta_limit, deltas);
    }
}

static inline I32 narrow_drifted(I32 weights, I32 copies, I32 limit) {
    const I16 w = (I16)weights, c = (I16)copies;
    return (I32)((U16)i16_max(w, c) - (U16)i16_min(w, c) > (U16)limit);
}

static inline I32 narrow_flipped(I32 weights, I32 copies, I32 limit) {
    (void)limit;
    return (I32)((I16)(weights ^ copies) >> 15);
}

static inline I32 wide_drifted(I32 weights, I32 copies, I32 limit) {
    return (weights - copies > limit) | (copies - weights > limit);
}

static inline I32 wide_flipped(I32 weights, I32 copies, I32 limit) {
    (void)limit;
    return (weights ^ copies) >> 31;
}

static void watch(const Layer *layer, const Matrix *copies, const Watch *wanted) {
    const int64_t raw = quantize(wanted->threshold, layer->arithmetic->format.fraction);
    if (is_narrow(copies))
        watch_tiles(layer, copies, wanted, narrow_drifted, narrow_flipped,
                    (I32)i16_all((int16_t)min64(raw, UINT16_MAX)));
    else
        watch_tiles(layer, copies, wanted, wide_drifted, wide_flipped,
                    i32_all((int32_t)min64(raw, INT32_MAX)));
}

const LayerKernels ISA_SYMBOL(layer_fixed) = {forward,
                                              output_deltas,
                                              weigh,
                                              hidden_deltas,
                                              ISA_SYMBOL(layer_fixed_learn),
                                              watch,
                                              ISA_SYMBOL(layer_fixed_settle)};
