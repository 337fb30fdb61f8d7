/* A replica sends every sum, and they are added on the way. */
#include <string.h>

#include "models/backprop/gradient.h"

static void add_up(Adder *adder, LayerSums sums) {
    const int64_t cells = matrix_cells(sums.total->held), own = adder->layout.replicas.count;
    if (!sums.replicas) {
        all_reduce_integers(&adder->reducer, sums.total->cells, cells);
        return;
    }
    for (int64_t replica = 0; replica < own; replica++)
        adder->terms[replica] = sums.replicas[replica].cells;
    all_reduce_floats(&adder->reducer, adder->terms, own, sums.total->cells, cells);
    for (int64_t replica = 0; replica < own; replica++)
        memset(adder->terms[replica], 0, (size_t)cells * sizeof(float));
}

/* The replicas share the R - 1 additions of each weight. Each reads a sum, and writes a total. */
static GradientCost cost(const Config *config, int64_t weights, int sum_bits) {
    const int64_t replicas = config->backprop.replicas;
    return (GradientCost){.count = weights,
                          .bits = sum_bits,
                          .adding = {.simple = divide_up(weights * (replicas - 1), replicas),
                                     .read_bits = weights * sum_bits,
                                     .written_bits = weights * sum_bits}};
}

const GradientRule exact_gradient = {.add_up = add_up, .cost = cost};
