#include "kernels/sums.h"

static void add_words(int64_t *sums, const Word *words, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += words[i].raw;
}

static void add_multiple(int64_t *sums, const int64_t *terms, int32_t factor, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += factor * terms[i];
}

const SumKernels plain_sums = {add_words, add_multiple};
