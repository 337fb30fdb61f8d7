/* This hands a network's weights to a program. */
#include <string.h>

#include "run/arrays.h"
#include "use/network.h"
#include "use/units.h"

typedef struct {
    PnsimWeights shown; /* first, so that a program's pointer leads here */
    Arena arena;
} OwnedWeights;

/* In place: no row becomes longer, and its constant input comes last. */
static void convert(const WeightUnits *units, double *values, PnsimWeightArray *array) {
    const int64_t stored = max64(units->columns, 1), width = user_width(units);
    for (int64_t row = 0; row < array->rows; row++)
        for (int64_t column = 0; column < width; column++)
            values[row * width + column] = user_value(units, values + row * stored, column);
    array->columns = units->columns > 0 ? width : 0;
}

static Status read_array(const Trained *network, const Tensor *tensor, PnsimUnits wanted,
                         Arena *arena, PnsimWeightArray *array) {
    const ModelSetup *setup = network->setup;
    const char *name = arena_format(arena, "%s", strchr(tensor->path, '/') + 1);
    double *values = arena_alloc(arena, tensor->rows * tensor_width(tensor), sizeof *values);
    TRY(transport_agree(setup->transport, arena_status(arena)));
    TRY(array_gather(setup->transport, tensor, (Range){0, tensor->rows}, arena, values));
    const bool is_whole = tensor->element != ELEMENT_DOUBLE && !tensor->format.is_float;
    *array = (PnsimWeightArray){name, tensor->rows, tensor->columns, is_whole, values};
    if (wanted == PNSIM_RAW)
        return PNSIM_OK;

    const WeightLayout layout = network->kind->layout(setup->config);
    const bool is_codebook = layout.layers == 0 && tensor->columns > 0;
    convert(&(WeightUnits){tensor->columns, is_whole ? tensor->format.fraction : 0,
                           is_codebook ? &setup->schema->inputs : NULL},
            values, array);
    array->is_whole = layout.class_array && strcmp(layout.class_array, tensor->path) == 0;
    return PNSIM_OK;
}

static Status fill(const Trained *network, PnsimUnits units, Arena *arena, OwnedWeights **owned) {
    TensorList tensors = {.arena = arena};
    network->kind->list(network->model, &tensors);
    int64_t count = 0;
    for (const Tensor *tensor = tensors.first; tensor; tensor = tensor->next)
        count += tensor_is_weights(tensor);
    PnsimWeightArray *array = arena_alloc(arena, count, sizeof *array);
    *owned = arena_alloc(arena, 1, sizeof **owned);
    TRY(transport_agree(network->setup->transport, arena_status(arena)));
    (*owned)->shown = (PnsimWeights){count, array};
    for (const Tensor *tensor = tensors.first; tensor; tensor = tensor->next)
        if (tensor_is_weights(tensor))
            TRY(read_array(network, tensor, units, arena, array++));
    return PNSIM_OK;
}

static Status read_weights(Trained network, PnsimUnits units, PnsimWeights **weights) {
    Arena arena = {0};
    OwnedWeights *owned;
    const Status status = fill(&network, units, &arena, &owned);
    if (status != PNSIM_OK) {
        arena_free(&arena);
        return status;
    }
    owned->arena = arena;
    *weights = &owned->shown;
    return PNSIM_OK;
}

PnsimStatus pnsim_weights(Pnsim *simulation, PnsimUnits units, PnsimWeights **weights) {
    *weights = NULL;
    return read_weights(network_of_simulation(simulation), units, weights);
}

PnsimStatus pnsim_weights_stored(const char *run, PnsimUnits units, PnsimWeights **weights) {
    StoredNetwork stored;
    *weights = NULL;
    Status status = stored_network_load(&stored, run);
    if (status == PNSIM_OK)
        status = read_weights(network_of_stored(&stored), units, weights);
    stored_free(&stored.stored);
    return status;
}

void pnsim_weights_destroy(PnsimWeights *weights) {
    if (weights)
        arena_free(&((OwnedWeights *)weights)->arena);
}
