/* Looking into a simulation, and changing its live keys, between steps. */
#include <string.h>

#include "config/value.h"
#include "machine/plan.h"
#include "run/simulation.h"

static Status find_array(Simulation *simulation, const char *array, Arena *arena,
                         const Tensor **tensor) {
    TensorList tensors = {.arena = arena};
    TRY(simulation_list(simulation, &tensors));
    if (!tensor_find(&tensors, array + (*array == '/')))
        TRY(ledger_list_reports(simulation->design.ledger, &tensors));
    *tensor = tensor_find(&tensors, array + (*array == '/'));
    if (*tensor)
        return PNSIM_OK;
    const char *nearest = tensors.first->path;
    for (const Tensor *other = tensors.first; other; other = other->next)
        if (text_distance(array, other->path) < text_distance(array, nearest))
            nearest = other->path;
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

static double element_at(const Tensor *tensor, const void *row, int64_t column) {
    if (tensor->element == ELEMENT_INT64)
        return (double)((const int64_t *)row)[column];
    if (tensor->element == ELEMENT_DOUBLE)
        return ((const double *)row)[column];
    const Word word = ((const Word *)row)[column];
    return tensor->format.is_float ? (double)word.real : (double)word.raw;
}

/* Fills in this rank's rows and zeroes the others, so that an OR over the ranks gives them all. */
static Status read_own(Simulation *simulation, const char *array, Range wanted, Arena *arena,
                       double *values, int64_t *count) {
    const Tensor *tensor;
    TRY(find_array(simulation, array, arena, &tensor));
    if (wanted.first < 0 || wanted.count < 0 || wanted.count > tensor->rows - wanted.first)
        return INVALID("%s has %lld rows, numbered from 0", array, (long long)tensor->rows);
    const Share share = tensor_share(tensor);
    const Range local = share_local_rows(share, wanted);
    const int64_t width = tensor_width(tensor);
    char *row;
    TRY(ARENA_NEW(arena, row, tensor_row_bytes(tensor)));
    *count = wanted.count * width;
    memset(values, 0, *count * sizeof *values);
    for (int64_t i = local.first; i < range_end(local); i++) {
        tensor_get(tensor, (Range){i, 1}, row);
        for (int64_t column = 0; column < width; column++)
            values[(share_row(share, i) - wanted.first) * width + column] =
                element_at(tensor, row, column);
    }
    return PNSIM_OK;
}

PnsimStatus pnsim_read(Pnsim *simulation, const char *array, int64_t first, int64_t count,
                       double *values) {
    Arena scratch = {0};
    int64_t filled = 0;
    const Status status =
        read_own(simulation, array, (Range){first, count}, &scratch, values, &filled);
    arena_free(&scratch);
    TRY(transport_agree(&simulation->transport, status));
    transport_reduce(&simulation->transport, REDUCE_OR, (int64_t *)values, filled);
    return PNSIM_OK;
}

/* Tries the change on a copy, so that a refusal leaves the simulation as it was. */
static Status try_change(Simulation *simulation, const char *assignment, Config **trial,
                         const Key **changed) {
    const Config *config = simulation->design.config;
    TRY(config_copy(config, trial));
    TRY(pnsim_config_set(*trial, assignment, "set"));
    config_close_ramps(*trial);
    *changed = config_difference(config, *trial, CHANGES_HOST, &(*trial)->arena);
    if (*changed && !(*changed)->live)
        return INVALID("%s cannot change in the middle of a run", (*changed)->name);
    if (*changed && !config_is_set(*trial, value_field(*trial, *changed)))
        return INVALID("%s needs a value", (*changed)->name);
    int64_t nodes;
    TRY(simulation->design.kind->resolve(*trial, &simulation->data.schema, &nodes));
    const Plan *plan;
    TRY(simulation->design.kind->plan(*trial, &simulation->data.schema, &(*trial)->arena, &plan));
    if (*changed && !plans_work_alike(plan, simulation->design.plan))
        return INVALID("%s: that adds or removes work whose price was fixed when the run began; "
                       "give the config a schedule of steps for it",
                       (*changed)->name);
    return arena_status(&(*trial)->arena);
}

static Status commit(Simulation *simulation, const Config *trial, const Key *key) {
    Config *config = simulation->design.config;
    const char *before = config_value(config, key, &simulation->arena);
    const char *after = config_value(trial, key, &simulation->arena);
    TRY(arena_status(&simulation->arena));
    simulation->changes = arena_format(
        &simulation->arena, "%s%sat %lld, %s from %s to %s",
        simulation->changes ? simulation->changes : "", simulation->changes ? "; " : "",
        (long long)simulation->presentations, key->name, before ? before : "unset", after);
    TRY(arena_status(&simulation->arena));
    return config_assign(config, "set", key->name, after);
}

static Status change(Simulation *simulation, const char *assignment) {
    Config *trial = NULL;
    const Key *changed = NULL;
    Status status = try_change(simulation, assignment, &trial, &changed);
    if (status == PNSIM_OK && changed)
        status = commit(simulation, trial, changed);
    config_destroy(trial);
    return status;
}

PnsimStatus pnsim_set(Pnsim *simulation, const char *assignment) {
    const size_t length = strcspn(assignment, " =");
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (strncmp(key->name, assignment, length) == 0 && key->name[length] == '.')
            return INVALID("set one key at a time, such as %s", key->name);
    return transport_agree(&simulation->transport, change(simulation, assignment));
}
