/* A replica sends the mean size of a node's sums, and then a bit for the sign of each. */
#include "models/backprop/gradient.h"

enum { WORD_BITS = 64 };

static Sum mean_size(SumRow row) {
    if (row.is_float) {
        float total = 0;
        for (int64_t input = 0; input < row.count; input++)
            total += sum_real(sum_size(row, input));
        return sum_of_real(total / (float)row.count);
    }
    Wide total = 0;
    for (int64_t input = 0; input < row.count; input++)
        total += sum_size(row, input);
    return (Sum)(total / row.count);
}

static Sum negated(SumRow row, Sum sum) {
    return row.is_float ? sum_of_real(-sum_real(sum)) : -sum;
}

static int64_t choose(const Adder *adder, SumRow held, int64_t *words) {
    (void)adder;
    const Sum mean = mean_size(held), taken[] = {negated(held, mean), mean};
    uint64_t *signs = (uint64_t *)&words[1];
    words[0] = mean;
    for (int64_t first = 0; first < held.count; first += WORD_BITS) {
        uint64_t bits = 0;
        for (int64_t input = first; input < min64(first + WORD_BITS, held.count); input++) {
            const Sum sum = sum_at(held, input);
            const bool is_negative = held.is_float ? sum_real(sum) < 0 : sum < 0;
            bits |= (uint64_t)is_negative << (input - first);
            sum_add(held, input, taken[is_negative]);
        }
        *signs++ = bits;
    }
    return sign_words(held.count);
}

static void add(SumRow total, const int64_t *words, int64_t count) {
    (void)count;
    const Sum terms[] = {words[0], negated(total, words[0])};
    const uint64_t *signs = (const uint64_t *)&words[1];
    for (int64_t input = 0; input < total.count; input++)
        sum_add(total, input, terms[signs[input / WORD_BITS] >> input % WORD_BITS & 1]);
}

/* Each sum's size joins the mean, and the mean is taken off the sum. */
static GradientCost cost(const Config *config, int64_t weights, int sum_bits) {
    return (GradientCost){.count = 1,
                          .bits = (int)weights + sum_bits,
                          .choosing = {.simple = 2 * weights, .divisions = 1},
                          .adding = {.simple = config->backprop.replicas * weights}};
}

static void add_up(Adder *adder, LayerSums sums) {
    (adder->config->backprop.stripes ? add_up_in_stripes : add_up_compressed)(adder, sums);
}

const GradientRule sign_gradient = {add_up, cost, choose, add, .threshold = NULL};
