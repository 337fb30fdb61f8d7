/* This applies a network to rows, and keeps its outputs in memory. */
#include <string.h>

#include "run/evaluate.h"
#include "transport/cancel.h"
#include "use/network.h"

/* Outlives the network, so it keeps its own names. */
typedef struct {
    PnsimOutputs shown; /* first, so that a program's pointer leads here */
    Outputs outputs;
    TextList classes;
    Arena arena;
} OwnedOutputs;

/* A program's rows; or without them, the name of a source. */
typedef struct {
    const PnsimRows *rows;
    const char *data;
} Given;

static Status copy_texts(TextList *texts, Arena *arena) {
    const char **copies;
    TRY(ARENA_NEW(arena, copies, texts->count));
    for (int64_t i = 0; i < texts->count; i++)
        copies[i] = arena_format(arena, "%s", texts->items[i]);
    texts->items = copies;
    return arena_status(arena);
}

static Status make_room(OwnedOutputs *owned, int64_t rows, double **values) {
    TextList *names = &owned->outputs.names;
    TRY(copy_texts(names, &owned->arena));
    TRY(copy_texts(&owned->classes, &owned->arena));
    TRY(ARENA_NEW(&owned->arena, *values, rows * names->count));
    owned->shown = (PnsimOutputs){rows, names->count, names->items, *values};
    return PNSIM_OK;
}

/* Moves each row of outputs down to the place of the row that it came from. */
static void restore_dropped(const RawTable *table, int64_t columns, double *values) {
    int64_t gaps = table->dropped_count;
    for (int64_t row = table->rows + gaps - 1; gaps > 0; row--) {
        const bool is_dropped = table->dropped[gaps - 1] == row;
        for (int64_t i = row * columns; i < (row + 1) * columns; i++)
            values[i] = is_dropped ? NAN : values[i - gaps * columns];
        gaps -= is_dropped;
    }
}

static Status fill(const Trained *network, Given given, RawTable *table, OwnedOutputs *owned) {
    Transport *transport = network->setup->transport;
    Rows rows = {0};
    double *values = NULL;
    TRY(transport_agree(transport, given.rows
                                       ? network_read_given(network, given.rows, table, &rows)
                                       : network_read_source(network, given.data, table, &rows)));
    TRY(transport_agree(transport,
                        network->kind->outputs(network->model, &table->arena, &owned->outputs)));
    TRY(transport_agree(transport, make_room(owned, rows.count + table->dropped_count, &values)));
    for (int64_t first = 0; first < rows.count; first += ROWS_PER_CANCEL_CHECK) {
        const Range chunk = {first, min64(ROWS_PER_CANCEL_CHECK, rows.count - first)};
        TRY(cancel_check());
        TRY(network->kind->apply(network->model, &rows, chunk,
                                 values + first * owned->shown.columns));
    }
    restore_dropped(table, owned->shown.columns, values);
    return PNSIM_OK;
}

static Status apply(Trained network, Given given, PnsimOutputs **outputs) {
    const ModelSetup *setup = network.setup;
    RawTable table = {0};
    OwnedOutputs made = {.classes = setup->schema->classes}, *kept;
    Status status = transport_agree(setup->transport, ARENA_NEW(&made.arena, kept, 1));
    if (status == PNSIM_OK)
        status = fill(&network, given, &table, &made);
    arena_free(&table.arena);
    if (status != PNSIM_OK) {
        arena_free(&made.arena);
        return status;
    }
    *kept = made;
    *outputs = &kept->shown;
    return PNSIM_OK;
}

/* A model may name its nodes' classes only as it is evaluated, as a map does. */
static Status update_classes(Simulation *simulation) {
    if (simulation->is_evaluated || simulation->data.schema.classes.count == 0)
        return PNSIM_OK;
    Arena scratch = {0};
    const Status status = simulation_evaluate(simulation, summary_root(&scratch));
    arena_free(&scratch);
    return status;
}

static Status apply_live(Simulation *simulation, Given given, PnsimOutputs **outputs) {
    *outputs = NULL;
    TRY(update_classes(simulation));
    return apply(network_of_simulation(simulation), given, outputs);
}

static Status apply_stored(const char *run, Given given, PnsimOutputs **outputs) {
    StoredNetwork network;
    *outputs = NULL;
    Status status = stored_network_load(&network, run);
    if (status == PNSIM_OK)
        status = apply(network_of_stored(&network), given, outputs);
    stored_free(&network.stored);
    return status;
}

PnsimStatus pnsim_apply_rows(Pnsim *simulation, const PnsimRows *rows, PnsimOutputs **outputs) {
    return apply_live(simulation, (Given){.rows = rows}, outputs);
}

PnsimStatus pnsim_apply_source(Pnsim *simulation, const char *data, PnsimOutputs **outputs) {
    return apply_live(simulation, (Given){.data = data}, outputs);
}

PnsimStatus pnsim_apply_stored(const char *run, const PnsimRows *rows, PnsimOutputs **outputs) {
    return apply_stored(run, (Given){.rows = rows}, outputs);
}

PnsimStatus pnsim_apply_stored_source(const char *run, const char *data, PnsimOutputs **outputs) {
    return apply_stored(run, (Given){.data = data}, outputs);
}

PnsimOutputColumn pnsim_output_column(const PnsimOutputs *outputs, int64_t column) {
    const OwnedOutputs *owned = (const OwnedOutputs *)outputs;
    const Outputs *about = &owned->outputs;
    if (column == about->class_column)
        return (PnsimOutputColumn){true, owned->classes.items, owned->classes.count};
    if (column != about->text_column)
        return (PnsimOutputColumn){.is_whole = column < about->whole_columns};
    int64_t count = 0;
    while (about->words[count])
        count++;
    return (PnsimOutputColumn){true, about->words, count};
}

const char *pnsim_output_text(const PnsimOutputs *outputs, int64_t row, int64_t column) {
    const OwnedOutputs *owned = (const OwnedOutputs *)outputs;
    if (!is_between(row, 0, outputs->rows - 1) || !is_between(column, 0, outputs->columns - 1))
        return NULL;
    const double value = outputs->values[row * outputs->columns + column];
    return isnan(value) ? NULL : output_word(&owned->outputs, owned->classes, column, value);
}

void pnsim_outputs_destroy(PnsimOutputs *outputs) {
    if (outputs)
        arena_free(&((OwnedOutputs *)outputs)->arena);
}
