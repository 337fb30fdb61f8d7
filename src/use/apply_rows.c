/* A network applied to rows in memory. */
#include <string.h>

#include "data/builtin.h"
#include "data/encode.h"
#include "run/evaluate.h"
#include "use/network.h"

/* Outlives the network, so it keeps its own names. */
typedef struct {
    PnsimOutputs shown; /* first, so that a program's pointer leads here */
    Outputs outputs;
    TextList classes;
    Arena arena;
} OwnedOutputs;

typedef struct {
    const ModelKind *kind;
    Model *model;
    const ModelSetup *setup;
    Encoding encoding;
} Trained;

static Status encode(const Trained *trained, const PnsimRows *given, RawTable *table, Rows *rows) {
    Encoding encoding = trained->encoding;
    encoding.needs_targets = false;
    const GivenRows values = {
        .rows = given->rows, .inputs = given->inputs, .values = given->values};
    TRY(raw_table_from_given(table, &values));
    return encode_table(table, trained->setup->schema, &encoding, &table->arena, rows);
}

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

static Status fill(const Trained *trained, const PnsimRows *given, RawTable *table,
                   OwnedOutputs *owned) {
    Transport *transport = trained->setup->transport;
    Rows rows = {0};
    double *values = NULL;
    TRY(transport_agree(transport, encode(trained, given, table, &rows)));
    TRY(transport_agree(transport,
                        trained->kind->outputs(trained->model, &table->arena, &owned->outputs)));
    TRY(transport_agree(transport, make_room(owned, given->rows, &values)));
    TRY(trained->kind->apply(trained->model, &rows, (Range){0, rows.count}, values));
    restore_dropped(table, owned->shown.columns, values);
    return PNSIM_OK;
}

static Status apply(const Trained *trained, const PnsimRows *given, PnsimOutputs **outputs) {
    const ModelSetup *setup = trained->setup;
    const DataConfig keys = {.missing = setup->config->data.missing};
    RawTable table = {.request = {"the given rows", &keys, WANT_INPUTS, .trained = setup->schema}};
    OwnedOutputs made = {.classes = setup->schema->classes}, *kept;
    Status status = transport_agree(setup->transport, ARENA_NEW(&made.arena, kept, 1));
    if (status == PNSIM_OK)
        status = fill(trained, given, &table, &made);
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

PnsimStatus pnsim_apply_rows(Pnsim *simulation, const PnsimRows *rows, PnsimOutputs **outputs) {
    const Design *design = &simulation->design;
    *outputs = NULL;
    TRY(update_classes(simulation));
    return apply(&(Trained){design->kind, simulation->model, &simulation->setup, design->encoding},
                 rows, outputs);
}

PnsimStatus pnsim_apply_stored(const char *run, const PnsimRows *rows, PnsimOutputs **outputs) {
    StoredNetwork network;
    *outputs = NULL;
    Status status = stored_network_open(&network, run);
    if (status == PNSIM_OK)
        status = apply(&(Trained){network.kind, network.model, &network.setup, network.encoding},
                       rows, outputs);
    status = stored_close(&network.stored, status);
    if (status != PNSIM_OK) {
        pnsim_outputs_destroy(*outputs);
        *outputs = NULL;
    }
    return status;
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
