/* This reads and writes the arrays of a simulation, between steps. */
#include "run/arrays.h"

#include <float.h>
#include <string.h>

#include "run/simulation.h"

static Status list_weight_paths(const TensorList *tensors, const char ***paths) {
    int64_t count = 0;
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next)
        count += tensor_is_weights(tensor);
    TRY(ARENA_NEW(tensors->arena, *paths, count + 1));
    const char **path = *paths;
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next)
        if (tensor_is_weights(tensor))
            *path++ = tensor->path;
    return PNSIM_OK;
}

PnsimStatus pnsim_weight_arrays(Pnsim *simulation, const char *const **names) {
    if (!simulation->weight_arrays) {
        TensorList tensors = {.arena = &simulation->arena};
        TRY(simulation_list(simulation, &tensors));
        TRY(list_weight_paths(&tensors, &simulation->weight_arrays));
    }
    *names = simulation->weight_arrays;
    return PNSIM_OK;
}

static Status find_array(Simulation *simulation, const char *array, Arena *arena,
                         const Tensor **tensor) {
    TensorList tensors = {.arena = arena};
    TRY(simulation_list(simulation, &tensors));
    if (!tensor_find(&tensors, array + (*array == '/')))
        TRY(ledger_list_reports(simulation->design.ledger, &tensors));
    *tensor = tensor_find(&tensors, array + (*array == '/'));
    if (*tensor)
        return PNSIM_OK;
    const char *nearest = NULL;
    for (const Tensor *other = tensors.first; other; other = other->next)
        nearest = text_nearer(array, nearest, other->path);
    return INVALID("there is no array '%.80s'; did you mean '%s'?", array, nearest);
}

PnsimStatus pnsim_shape(Pnsim *simulation, const char *array, int64_t *rows, int64_t *columns) {
    Arena scratch = {0};
    const Tensor *tensor = NULL;
    const Status status = find_array(simulation, array, &scratch, &tensor);
    if (status == PNSIM_OK) {
        *rows = tensor->rows;
        *columns = tensor_width(tensor);
    }
    arena_free(&scratch);
    return status;
}

static Status find_rows(Simulation *simulation, const char *array, Range wanted, Arena *arena,
                        const Tensor **found) {
    TRY(find_array(simulation, array, arena, found));
    const Tensor *tensor = *found;
    if (wanted.first < 0 || wanted.count < 0 || wanted.count > tensor->rows - wanted.first)
        return INVALID("%s has %lld rows, numbered from 0", array, (long long)tensor->rows);
    return PNSIM_OK;
}

static double element_at(const Tensor *tensor, const void *row, int64_t column) {
    if (tensor->element == ELEMENT_INT64)
        return (double)((const int64_t *)row)[column];
    if (tensor->element == ELEMENT_DOUBLE)
        return ((const double *)row)[column];
    const Word word = ((const Word *)row)[column];
    return tensor->format.is_float ? (double)word.real : (double)word.raw;
}

/* Each rank fills in its own rows and zeroes the others, so that an OR gives them all. */
Status array_gather(Transport *transport, const Tensor *tensor, Range wanted, Arena *scratch,
                    double *values) {
    const Share share = tensor_share(tensor);
    const Range local = share_local_rows(share, wanted);
    const int64_t width = tensor_width(tensor);
    char *row;
    TRY(transport_agree(transport, ARENA_NEW(scratch, row, tensor_row_bytes(tensor))));
    memset(values, 0, wanted.count * width * sizeof *values);
    for (int64_t i = local.first; i < range_end(local); i++) {
        tensor_get(tensor, (Range){i, 1}, row);
        for (int64_t column = 0; column < width; column++)
            values[(share_row(share, i) - wanted.first) * width + column] =
                element_at(tensor, row, column);
    }
    transport_reduce(transport, REDUCE_OR, (int64_t *)values, wanted.count * width);
    return PNSIM_OK;
}

PnsimStatus pnsim_read(Pnsim *simulation, const char *array, int64_t first, int64_t count,
                       double *values) {
    Transport *transport = &simulation->transport;
    const Range wanted = {first, count};
    const Tensor *tensor = NULL;
    Arena scratch = {0};
    simulation_collect(simulation);
    Status status =
        transport_agree(transport, find_rows(simulation, array, wanted, &scratch, &tensor));
    if (status == PNSIM_OK)
        status = array_gather(transport, tensor, wanted, &scratch, values);
    arena_free(&scratch);
    return status;
}

static Status check_weights(const Tensor *tensor, Range rows, const double *values) {
    const Format format = tensor->format;
    for (int64_t i = 0; i < rows.count * tensor_width(tensor); i++) {
        const double value = values[i];
        char name[FORMAT_NAME_BYTES];
        if (format.is_float ? fabs(value) <= FLT_MAX
                            : value == floor(value) && value >= format_min(format) &&
                                  value <= format_max(format))
            continue;
        return INVALID("%s, row %lld: %g is not a %s value of %s", tensor->path,
                       (long long)(rows.first + i / tensor_width(tensor)), value,
                       format.is_float ? "finite" : "raw", format_name(format, name));
    }
    return PNSIM_OK;
}

static Status write_own(Simulation *simulation, const char *array, Range rows, const double *values,
                        Arena *arena) {
    const Config *config = simulation->design.config;
    const Tensor *tensor;
    TRY(find_rows(simulation, array, rows, arena, &tensor));
    if (!tensor_is_weights(tensor))
        return INVALID("%s cannot be written: only weights can", array);
    if (!simulation->design.kind->layout(config).init)
        return INVALID("%s cannot be written: a %s network takes its weights from its rows", array,
                       config_word(config, &config->model));
    TRY(check_weights(tensor, rows, values));

    const int64_t width = tensor_width(tensor);
    const char *what = arena_format(arena, "%s was written", tensor->path);
    Word *words;
    TRY(ARENA_NEW(arena, words, width));
    TRY(what ? simulation_note_change(simulation, what) : PNSIM_FAILED);
    const Share share = tensor_share(tensor);
    const Range local = share_local_rows(share, rows);
    for (int64_t i = local.first; i < range_end(local); i++) {
        const double *row = values + (share_row(share, i) - rows.first) * width;
        for (int64_t column = 0; column < width; column++)
            words[column] = tensor->format.is_float ? (Word){.real = (float)row[column]}
                                                    : (Word){.raw = (int32_t)row[column]};
        tensor_put(tensor, (Range){i, 1}, words);
    }
    return PNSIM_OK;
}

PnsimStatus pnsim_write(Pnsim *simulation, const char *array, int64_t first, int64_t count,
                        const double *values) {
    Arena scratch = {0};
    const Status status = write_own(simulation, array, (Range){first, count}, values, &scratch);
    arena_free(&scratch);
    TRY(transport_agree(&simulation->transport, status));
    simulation->is_evaluated = false;
    return simulation->design.kind->start(simulation->model);
}
