/* Runs a test on each instruction set, and reports those that this processor cannot run. */
#ifndef KERNELS_ISAS_H
#define KERNELS_ISAS_H

#include <stdio.h>
#include <stdlib.h>

#include "kernels/isa.h"
#include "support/suite.h"

/* Check has no skipped state, so a skip is a line of output, and is not counted as a pass. */
static inline bool runs_here(const char *test, Isa isa) {
    static const char *const names[] = {
        [ISA_AVX2] = "AVX2", [ISA_AVX512] = "AVX-512", [ISA_AVX512_ICL] = "Ice Lake's AVX-512"};
    if (!isa_supported(isa))
        printf("SKIPPED %s on %s, which this processor lacks\n", test, names[isa]);
    fflush(stdout); /* else each forked test would print it again */
    return isa_supported(isa);
}

/* A property test tries all of its seeds only under `make test SLOW=1`. */
static inline int seeds_to_try(int all) {
    const char *slow = getenv("SLOW");
    return slow && *slow ? all : all / 4;
}

/* From the set `first` on. The test finds its set in _i. */
#define add_isa_test(tests, test, first)               \
    for (int isa_ = (first); isa_ <= ISA_LAST; isa_++) \
        if (runs_here(#test, (Isa)isa_))               \
    tcase_add_loop_test(tests, test, isa_, isa_ + 1)

#endif
