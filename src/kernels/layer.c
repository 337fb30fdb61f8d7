#include "kernels/layer_parts.h"

ISA_DECLARE(LayerKernels, layer_fixed);
ISA_DECLARE(LayerKernels, layer_wide);
ISA_DECLARE(LayerKernels, layer_float);

static bool is_narrow(const Arithmetic *arithmetic) {
    return format_bits(arithmetic->format) <= 16 && arithmetic->activation_bits <= 8 &&
           arithmetic->delta_bits <= 8;
}

static Status fill_sigmoid(Arithmetic *arithmetic, Arena *arena) {
    const Format activation = {.fraction = arithmetic->activation_bits};
    const int64_t reach = sigmoid_reach(arithmetic);
    int32_t *table;
    TRY(ARENA_NEW(arena, table, 2 * reach));
    for (int64_t sum = -reach; sum < reach; sum++) {
        const double real = ldexp((double)sum, 2 - activation.fraction);
        table[reach + sum] = word_from_real(1 / (1 + exp(-real)), activation).raw;
    }
    arithmetic->sigmoid = table + reach;
    return PNSIM_OK;
}

Status arithmetic_prepare(Arithmetic *arithmetic, Isa isa, Arena *arena) {
    if (arithmetic->format.is_float) {
        arithmetic->kernels = isa == ISA_PLAIN ? &layer_plain_float : ISA_PICK(layer_float, isa);
        return PNSIM_OK;
    }
    const LayerKernels *vector =
        is_narrow(arithmetic) ? ISA_PICK(layer_fixed, isa) : ISA_PICK(layer_wide, isa);
    arithmetic->kernels = isa == ISA_PLAIN ? &layer_plain_fixed : vector;
    return fill_sigmoid(arithmetic, arena);
}

/* The bytes per weight of each matrix; 0 for one that is not needed. */
typedef struct {
    int weights, momentum, sums, recent;
} Cells;

static Cells cells_of(const Arithmetic *arithmetic, bool learns) {
    const int word = is_narrow(arithmetic) ? 2 : 4, sum = arithmetic->format.is_float ? 4 : 8;
    const bool sums = learns && arithmetic->accumulates;
    return (Cells){word, learns ? word : 0, sums ? sum : 0, sums && word == 2 ? 4 : 0};
}

double layer_bytes(const Arithmetic *arithmetic, Area area, bool learns) {
    const Cells cells = cells_of(arithmetic, learns);
    return (double)matrix_cells(area) *
           (cells.weights + cells.momentum + cells.sums + cells.recent);
}

Status layer_create(const Arithmetic *arithmetic, Area area, bool learns, Arena *arena,
                    Layer *layer) {
    const Cells cells = cells_of(arithmetic, learns);
    *layer = (Layer){.arithmetic = arithmetic};
    TRY(matrix_create(area, cells.weights, arena, &layer->weights));
    if (cells.momentum)
        TRY(matrix_create(area, cells.momentum, arena, &layer->momentum));
    if (cells.sums)
        TRY(matrix_create(area, cells.sums, arena, &layer->sums));
    if (cells.recent)
        TRY(matrix_create(area, cells.recent, arena, &layer->recent));
    const Area stored = layer->weights.stored;
    layer->scratch = arena_alloc(arena, max64(stored.nodes.count, stored.inputs.count), 4);
    return layer->scratch ? PNSIM_OK : PNSIM_FAILED;
}
