/* A replica sends the backprop.top_k largest sums of each node. A tie goes to the lower input. */
#include "models/backprop/gradient.h"

enum { USUAL_SHARE = 16 };

static int64_t values_sent(const Config *config, int64_t weights) {
    return config_is_set(config, &config->backprop.top_k) ? min64(config->backprop.top_k, weights)
                                                          : divide_up(weights, USUAL_SHARE);
}

/* Puts `size` in place of the least of a heap. */
static void replace_least(Sum *heap, int64_t count, Sum size) {
    int64_t place = 0;
    for (int64_t child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= size)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = size;
}

static int64_t choose(const Adder *adder, SumRow held, int64_t *words) {
    const int64_t wanted = values_sent(adder->config, held.count);
    Sum *largest = adder->scratch;
    for (int64_t place = 0; place < wanted; place++)
        largest[place] = 0;
    for (int64_t input = 0; input < held.count; input++)
        if (sum_size(held, input) > largest[0])
            replace_least(largest, wanted, sum_size(held, input));

    int64_t ties = 0, count = 0;
    for (int64_t place = 0; place < wanted; place++)
        ties += largest[place] == largest[0];
    for (int64_t input = 0; input < held.count; input++) {
        const Sum size = sum_size(held, input);
        if (size > largest[0] || (size == largest[0] && ties-- > 0))
            count += sparse_take(held, input, &words[count]);
    }
    return count;
}

/* Each sum sinks through a heap of the largest so far. */
static GradientCost cost(const Config *config, int64_t weights, int sum_bits) {
    const int64_t sent = values_sent(config, weights);
    return (GradientCost){.count = sent,
                          .bits = sparse_bits(weights, sum_bits),
                          .choosing = {.simple = weights * bits_for(sent)},
                          .adding = {.simple = config->backprop.replicas * sent}};
}

const GradientRule top_k_gradient = {add_up_compressed, cost, choose, sparse_add,
                                     .threshold = NULL};
