#include "kernels/isa.h"

bool isa_supported(Isa isa) {
#if defined(__x86_64__) && !defined(BASELINE_ONLY)
    if (isa == ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
               __builtin_cpu_supports("popcnt");
    if (isa == ISA_AVX512)
        return isa_supported(ISA_AVX2) && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    if (isa == ISA_AVX512_ICL)
        return isa_supported(ISA_AVX512) && __builtin_cpu_supports("avx512vnni") &&
               __builtin_cpu_supports("avx512vpopcntdq");
#endif
    return isa <= ISA_BASELINE;
}

Isa isa_best(void) {
    Isa isa = ISA_LAST;
    while (!isa_supported(isa))
        isa--;
    return isa;
}
