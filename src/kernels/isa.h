/*
 * These are the instruction sets. Each file in kernels/vector is compiled once per set and exports
 * one table of functions, named with ISA_SYMBOL. Its caller declares the tables and picks one at
 * run time.
 */
#ifndef KERNELS_ISA_H
#define KERNELS_ISA_H

#include <stdbool.h>

typedef enum {
    ISA_AUTO,     /* the widest that the processor has */
    ISA_PLAIN,    /* the plain loops that define the arithmetic */
    ISA_BASELINE, /* 128 bits: SSE2 or NEON */
    ISA_AVX2,
    ISA_AVX512,     /* F, BW, DQ and VL: Skylake and Cascade Lake */
    ISA_AVX512_ICL, /* with VNNI and VPOPCNTDQ too: Ice Lake, Zen 4 and later */
    ISA_LAST = ISA_AVX512_ICL,
} Isa;

bool isa_supported(Isa isa);
Isa isa_best(void);

#if defined(__x86_64__) && !defined(BASELINE_ONLY)
#define ISA_DECLARE(Table, name) \
    extern const Table name##_baseline, name##_avx2, name##_avx512, name##_avx512icl
#define ISA_PICK(name, isa)                      \
    ((isa) == ISA_AVX512_ICL ? &name##_avx512icl \
     : (isa) == ISA_AVX512   ? &name##_avx512    \
     : (isa) == ISA_AVX2     ? &name##_avx2      \
                             : &name##_baseline)
#else
#define ISA_DECLARE(Table, name) extern const Table name##_baseline
#define ISA_PICK(name, isa) ((void)(isa), &name##_baseline)
#endif

#endif
