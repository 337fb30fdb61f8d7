/* The passes that read a fixed-point layer. */
#include "kernels/vector/layer_fixed.h"

/*
 * So many products of a 16-bit weight and a byte fit in 32 bits. Activations and deltas of more
 * than a byte are multiplied a byte at a time.
 */
enum { SAFE_TERMS = 256, MOST_BYTES = 2 };

/* A tile's sums over some pairs of inputs, for each of the inputs' bytes. */
VECTOR_INLINE void sum_run(const I16 *weights, InputPair *const pairs[], int64_t bytes, Range rows,
                           I32 sums[][PARTS]) {
    UNROLLED (at, bytes * PARTS)
        sums[at / PARTS][at % PARTS] = (I32){0};
#pragma GCC unroll 4
    for (int64_t row = rows.first; row < range_end(rows); row++)
        UNROLLED (byte, bytes)
            UNROLLED (part, PARTS)
                sums[byte][part] +=
                    i16_multiply_pairs(weights[row * PARTS + part], (I16)i32_all(pairs[byte][row]));
}

/* A tile's sums, of any size. */
VECTOR_INLINE void sum_narrow_tile(const I16 *weights, InputPair *const pairs[], int64_t bytes,
                                   int64_t rows, int64_t totals[TILE]) {
    I64 sums[TILE / LANES_64] = {0};
    for (int64_t row = 0; row < rows; row += SAFE_TERMS / 2) {
        I32 run[MOST_BYTES][PARTS];
        sum_run(weights, pairs, bytes, (Range){row, min64(rows - row, SAFE_TERMS / 2)}, run);
        UNROLLED (byte, bytes)
            UNROLLED (at, TILE / LANES_64)
                sums[at] += (I64)((U64)in_plain_order(run[byte][at / 2]).half[at % 2] << 8 * byte);
    }
    memcpy(totals, sums, sizeof sums);
}

static void sum_wide_tile(const I64 *weights, const Word *inputs, int64_t count,
                          int64_t totals[TILE]) {
    I64 even[PARTS] = {0}, odd[PARTS] = {0};
#pragma GCC unroll 2
    for (int64_t input = 0; input < count; input++)
        UNROLLED (part, PARTS) {
            even[part] += times_natural(*weights, inputs[input].raw);
            odd[part] += times_natural(odd_words(*weights++), inputs[input].raw);
        }
    UNROLLED (pair, TILE / 2) {
        totals[2 * pair] = even[pair / LANES_64][pair % LANES_64];
        totals[2 * pair + 1] = odd[pair / LANES_64][pair % LANES_64];
    }
}

/* Finds where a tile's nodes stand in the sigmoid's table. One run of sums needs only 32 bits. */
VECTOR_INLINE void find_indices(const Layer *layer, int64_t first, const Word *inputs,
                                InputPair *const pairs[], int32_t indices[TILE]) {
    const Matrix *weights = &layer->weights;
    const int32_t reach = sigmoid_reach(layer->arithmetic);
    const int places = layer->arithmetic->format.fraction + 2;
    const int64_t rows = paired_inputs(weights).count / 2;
    const void *tile = tile_at(weights, first);
    int64_t totals[TILE];
    if (!is_narrow(weights)) {
        sum_wide_tile(tile, inputs, weights->held.inputs.count, totals);
    } else if (layer->arithmetic->activation_bits > 8) {
        sum_narrow_tile(tile, pairs, 2, rows, totals);
    } else if (rows > SAFE_TERMS / 2) {
        sum_narrow_tile(tile, pairs, 1, rows, totals);
    } else {
        I32 sums[1][PARTS];
        sum_run(tile, pairs, 1, (Range){0, rows}, sums);
        UNROLLED (part, PARTS)
            ((I32 *)indices)[part] =
                i32_clamp((sums[0][part] + (1 << (places - 1))) >> places, -reach, reach - 1);
        return;
    }
    for (int lane = 0; lane < TILE; lane++)
        indices[lane] =
            (int32_t)clamp64((totals[lane] + (1 << (places - 1))) >> places, -reach, reach - 1);
}

static void forward(Layer *layer, const Word *inputs, Word *outputs) {
    const Matrix *weights = &layer->weights;
    const int32_t *sigmoid = layer->arithmetic->sigmoid;
    InputPair *const pairs[] = {layer->scratch,
                                (InputPair *)layer->scratch + weights->stored.inputs.count / 2};
    if (is_narrow(weights)) {
        pair_inputs(weights, inputs, 0, 0, 0xff, pairs[0]);
        if (layer->arithmetic->activation_bits > 8)
            pair_inputs(weights, inputs, 0, 8, 0xff, pairs[1]);
    }
    for (int64_t first = last_tile(weights); first >= weights->stored.nodes.first; first -= TILE) {
        int32_t indices[TILE];
        find_indices(layer, first, inputs, pairs, indices);
        const Range held = range_overlap(weights->held.nodes, (Range){first, TILE});
#pragma GCC unroll 4
        for (int64_t node = held.first; node < range_end(held); node++)
            outputs[node].raw = sigmoid[indices[node - first]];
    }
}

/* Slope times error, with 30 fraction bits. Outputs of up to 10 bits lose nothing in that. */
VECTOR_INLINE I32 sloped_errors(I32 outputs, I32 errors, int bits) {
    const I32 slopes = outputs * ((1 << bits) - outputs);
    if (3 * bits <= 30)
        return (I32)((U32)(slopes * errors) << (30 - 3 * bits));
    const I32 high_slopes = slopes << (32 - 2 * bits),
              high_errors = (I32)((U32)errors << (30 - bits));
    const Doubled a = from_words(high_slopes, high_slopes),
                  b = from_words(high_errors, high_errors);
    return high_words(
        (Doubled){{signed_product(a.half[0], b.half[0]), signed_product(a.half[1], b.half[1])}});
}

static bool output_deltas(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas) {
    const int32_t most = format_max(delta_format(arithmetic));
    const int bits = arithmetic->activation_bits, places = 30 - arithmetic->delta_bits;
    double *squared_errors = marking->squared_errors;
    I32 worst = {0};
    for (int64_t node = 0; node < nodes; node += LANES_32) {
        const I32 output = *(const I32 *)&outputs[node];
        const I32 error = *(const I32 *)&targets[node] - output;
        const I32 delta = (sloped_errors(output, error, bits) + (1 << (places - 1))) >> places;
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

static void weigh(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums) {
    (void)share_ends;
    const Matrix *weights = &layer->weights;
    const Range stored = weights->stored.nodes;
    for (int64_t first = stored.first; first < range_end(stored); first += SAFE_TERMS) {
        const Range nodes = range_overlap(stored, (Range){first, SAFE_TERMS});
        if (!is_narrow(weights))
            weigh_wide(weights, nodes, deltas, sums.raw);
        else if (layer->arithmetic->delta_bits > 8)
            weigh_narrow(weights, nodes, deltas, 2, sums.raw);
        else
            weigh_narrow(weights, nodes, deltas, 1, sums.raw);
    }
}

/* Few vector units multiply 64 bits, so this goes node by node. Only huge sums need 128. */
static void hidden_deltas(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas) {
    const int64_t one = 1 << arithmetic->activation_bits,
                  most = format_max(delta_format(arithmetic));
    const int places = 2 * arithmetic->activation_bits + fraction;
    for (int64_t node = nodes.first; node < range_end(nodes); node++) {
        const int64_t output = outputs[node].raw;
        int64_t product;
        if (__builtin_mul_overflow(output * (one - output), sums.raw[node], &product))
            layer_plain_fixed.hidden_deltas(arithmetic, (Range){node, 1}, outputs, sums, fraction,
                                            delta_limit, deltas);
        else
            deltas[node].raw =
                (int32_t)clamp64(((product >> (places - 1)) + 1) >> 1, -most - 1, most);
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
