#include "kernels/layer_parts.h"

ISA_DECLARE(LayerKernels, layer_fixed);
ISA_DECLARE(LayerKernels, layer_float);

Status arithmetic_prepare(Arithmetic *arithmetic, Isa isa, Arena *arena) {
    if (arithmetic->format.is_float) {
        arithmetic->hidden = (Activation){.kind = arithmetic->activation};
        arithmetic->output = (Activation){.kind = ACTIVATION_SIGMOID};
        arithmetic->kernels = isa == ISA_PLAIN ? &layer_plain_float : ISA_PICK(layer_float, isa);
        return PNSIM_OK;
    }
    const int bits = arithmetic->activation_bits;
    const int fraction = arithmetic->format.fraction + input_format(arithmetic).fraction;
    TRY(activation_create(ACTIVATION_SIGMOID, bits, fraction, arena, &arithmetic->output));
    arithmetic->hidden = arithmetic->output;
    if (arithmetic->activation != ACTIVATION_SIGMOID)
        TRY(activation_create(arithmetic->activation, bits, fraction, arena, &arithmetic->hidden));
    /* The vector kernels round at least two places off a sum. */
    const bool is_plain = isa == ISA_PLAIN || arithmetic->output.places < 2;
    arithmetic->kernels = is_plain ? &layer_plain_fixed : ISA_PICK(layer_fixed, isa);
    return PNSIM_OK;
}

/* The bytes per weight of each matrix, and the lessons in the queue; 0 for what is not needed. */
typedef struct {
    int weights, momentum, sums, lessons;
} Cells;

static Cells cells_of(const Arithmetic *arithmetic, bool learns) {
    const bool is_float = arithmetic->format.is_float;
    Cells cells = {.weights = format_bits(arithmetic->format) <= 16 ? 2 : 4};
    if (learns) {
        cells.momentum = cells.weights;
        cells.sums = !arithmetic->accumulates ? 0 : is_float ? 4 : 8;
        cells.lessons = is_float ? 0 : arithmetic->accumulates ? QUEUE_LESSONS : 1;
    }
    return cells;
}

double layer_bytes(const Arithmetic *arithmetic, Area area, bool learns) {
    const Cells cells = cells_of(arithmetic, learns);
    const int64_t per_lesson = whole_tiles(area.nodes).count + whole_tiles(area.inputs).count;
    return (double)matrix_cells(area) * (cells.weights + cells.momentum + cells.sums) +
           (double)(cells.lessons * per_lesson) * sizeof(int32_t);
}

Status layer_create(const Arithmetic *arithmetic, Area area, bool learns, Arena *arena,
                    Layer *layer) {
    const Cells cells = cells_of(arithmetic, learns);
    *layer = (Layer){.arithmetic = arithmetic, .activation = &arithmetic->hidden};
    TRY(matrix_create(area, cells.weights, arena, &layer->weights));
    if (cells.momentum)
        TRY(matrix_create(area, cells.momentum, arena, &layer->momentum));
    if (cells.sums)
        TRY(matrix_create(area, cells.sums, arena, &layer->sums));
    const Area stored = layer->weights.stored;
    TRY(ARENA_NEW(arena, layer->queue.factors, cells.lessons * stored.nodes.count));
    TRY(ARENA_NEW(arena, layer->queue.inputs, cells.lessons * stored.inputs.count));
    layer->scratch = arena_alloc(arena, max64(stored.nodes.count, stored.inputs.count), 8);
    return layer->scratch ? PNSIM_OK : PNSIM_FAILED;
}
