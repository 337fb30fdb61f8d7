#include "kernels/activation.h"

/* Its net input runs from -8 to 8, with two fraction bits fewer than its output has. */
static Status tabulate_sigmoid(Activation *sigmoid, int sum_fraction, Arena *arena) {
    const int bits = sigmoid->format.fraction;
    const int32_t reach = 2 << bits;
    uint16_t *table;
    TRY(ARENA_NEW(arena, table, 2 * (int64_t)reach));
    for (int32_t net = -reach; net < reach; net++)
        table[reach + net] =
            (uint16_t)word_from_real(1 / (1 + exp(-ldexp(net, 2 - bits))), sigmoid->format).raw;
    sigmoid->table = table + reach;
    sigmoid->places = sum_fraction - (bits - 2);
    sigmoid->least = -reach;
    sigmoid->most = reach - 1;
    sigmoid->slope_fraction = 2 * bits;
    return PNSIM_OK;
}

Status activation_create(ActivationKind kind, int bits, int sum_fraction, Arena *arena,
                         Activation *activation) {
    const Format format = activation_format(kind, bits);
    *activation = (Activation){.kind = kind,
                               .format = format,
                               .places = sum_fraction - format.fraction,
                               .most = format_max(format)};
    return kind == ACTIVATION_SIGMOID ? tabulate_sigmoid(activation, sum_fraction, arena)
                                      : PNSIM_OK;
}
