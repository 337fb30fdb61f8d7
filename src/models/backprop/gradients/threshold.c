/* A replica sends each sum that has grown beyond backprop.gradient_threshold. */
#include "models/backprop/gradient.h"
#include "models/backprop/settings.h"

static Sum threshold_of(const BackpropConfig *backprop) {
    const Arithmetic arithmetic = arithmetic_of(backprop);
    const int fraction = gradient_fraction(&arithmetic);
    return backprop->format.is_float ? sum_of_real(fabsf((float)backprop->gradient_threshold))
                                     : quantize(backprop->gradient_threshold, fraction);
}

static int64_t choose(const Adder *adder, SumRow held, int64_t *words) {
    const Sum threshold = threshold_of(&adder->config->backprop);
    int64_t count = 0;
    for (int64_t input = 0; input < held.count; input++)
        if (sum_size(held, input) > threshold)
            count += sparse_take(held, input, &words[count]);
    return count;
}

/* Events give the count. Adding is charged as one value per weight, however many arrive. */
static GradientCost cost(const Config *config, int64_t weights, int sum_bits) {
    (void)config;
    return (GradientCost){.count = 1,
                          .bits = sparse_bits(weights, sum_bits),
                          .choosing = {.simple = weights},
                          .adding = {.simple = weights}};
}

const GradientRule threshold_gradient = {add_up_compressed, cost, choose, sparse_add, threshold_of};
