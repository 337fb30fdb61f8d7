/* These make exact sums of rows, in 64 bits. The caller rules out overflow. */
#ifndef KERNELS_SUMS_H
#define KERNELS_SUMS_H

#include "base/format.h"
#include "kernels/isa.h"

typedef struct {
    void (*add_words)(int64_t *sums, const Word *words, int64_t count);
    /* A factor of 1 or -1 costs no product. */
    void (*add_multiple)(int64_t *sums, const int64_t *terms, int32_t factor, int64_t count);
} SumKernels;

ISA_DECLARE(SumKernels, sum_kernels);
extern const SumKernels plain_sums;

static inline const SumKernels *sums_for(Isa isa) {
    return isa == ISA_PLAIN ? &plain_sums : ISA_PICK(sum_kernels, isa);
}

#endif
