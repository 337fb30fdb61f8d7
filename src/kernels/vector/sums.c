#include "kernels/sums.h"
#include "kernels/vector/vector.h"

typedef int32_t NarrowI64 VECTOR_OF(VECTOR_BYTES / 2);

static void add_words(int64_t *sums, const Word *words, int64_t count) {
    int64_t i = 0;
    for (; i + LANES_64 <= count; i += LANES_64)
        *(I64 *)(sums + i) += __builtin_convertvector(*(const NarrowI64 *)(words + i), I64);
    for (; i < count; i++)
        sums[i] += words[i].raw;
}

VECTOR_INLINE void add_times(int64_t *sums, const int64_t *terms, int64_t factor, int64_t count) {
    int64_t i = 0;
    _Pragma("GCC unroll 4") for (; i + LANES_64 <= count; i += LANES_64) * (I64 *)(sums + i) +=
        factor * *(const I64 *)(terms + i);
    for (; i < count; i++)
        sums[i] += factor * terms[i];
}

static void add_multiple(int64_t *sums, const int64_t *terms, int32_t factor, int64_t count) {
    if (factor == 1)
        add_times(sums, terms, 1, count);
    else if (factor == -1)
        add_times(sums, terms, -1, count);
    else
        add_times(sums, terms, factor, count);
}

const SumKernels ISA_SYMBOL(sum_kernels) = {add_words, add_multiple};
