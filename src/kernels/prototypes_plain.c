/* These loops define a prototype's sum. They also serve formats too wide for a lane. */
#include <string.h>

#include "kernels/prototypes.h"

static void load_row(Prototypes *set, int row, const Word *inputs) {
    memcpy(prototypes_row(set, row), inputs, (size_t)set->cells * sizeof *inputs);
}

static double float_sum(const Word *inputs, const Word *weights, int64_t count) {
    float sum = 0;
    for (int64_t input = 0; input < count; input++)
        sum += inputs[input].real * weights[input].real;
    return sum;
}

static double fixed_sum(const Word *inputs, const Word *weights, int64_t count) {
    int64_t sum = 0;
    for (int64_t input = 0; input < count; input++)
        sum += (int64_t)inputs[input].raw * weights[input].raw;
    return (double)sum;
}

static void scan_all(const Prototypes *set, const Scan *scan, Records *records) {
    for (int64_t at = scan->prototypes.first; at < range_end(scan->prototypes); at++) {
        const Word *weights = (const Word *)set->weights + at * set->cells;
        for (int row = (int)scan->rows.first; row < range_end(scan->rows); row++) {
            const Word *inputs = (const Word *)prototypes_row(set, row);
            const double sum = set->shape.format.is_float ? float_sum(inputs, weights, set->cells)
                                                          : fixed_sum(inputs, weights, set->cells);
            prototypes_report(set, scan, records, row, at, sum);
        }
    }
}

const PrototypeKernel prototype_kernel_plain = {.lanes = 1, .load_row = load_row, .scan = scan_all};
