#include "data/dataset.h"

#include "base/digest.h"
#include "data/aspect_ratio.h"
#include "data/builtin.h"
#include "data/encode.h"
#include "data/lookalikes.h"
#include "data/readers/reader.h"
#include "data/sampler.h"
#include "data/scaling.h"
#include "data/spread.h"
#include "transport/host_memory.h"

/* The tables in the user's units, which last only while a data set loads. */
typedef struct {
    const Config *config;
    const Encoding *encoding;
    const GivenRows *given;
    RawTable train, train_labels, test, test_labels;
} Loader;

static Status finish_loading(Loader *loader, Status status) {
    arena_free(&loader->train.arena);
    arena_free(&loader->train_labels.arena);
    arena_free(&loader->test.arena);
    arena_free(&loader->test_labels.arena);
    return status;
}

/* Makes the request for a source, first reading its label file if it has one. */
static Status prepare(const Loader *loader, const char *name, const char *label_file,
                      RawTable *labels, RawTable *table) {
    const Encoding *encoding = loader->encoding;
    table->request = (Request){.name = name,
                               .keys = &loader->config->data,
                               .want = encoding->needs_targets  ? WANT_TARGETS
                                       : encoding->needs_labels ? WANT_LABELS
                                                                : WANT_ANY_LABELS,
                               .labels = label_file ? labels : NULL};
    labels->request = (Request){label_file, &loader->config->data, .want = WANT_ONLY_LABELS};
    return label_file ? raw_table_read_file(labels) : PNSIM_OK;
}

static Status check_keys(const Config *config) {
    const DataConfig *keys = &config->data;
    if (keys->label && keys->label_file)
        return CONFIG_INVALID(config, &keys->label_file, "cannot be set beside data.label");
    if (keys->test_label_file && !keys->test)
        return CONFIG_INVALID(config, &keys->test_label_file, "needs data.test");
    return PNSIM_OK;
}

static Status check_memory(double bytes) {
    Transport alone = transport_alone();
    return host_memory_check(&alone, "the data", bytes);
}

/* A generated source is measured before it is made: its table of doubles, and the rows. */
static Status check_generated_size(const Loader *loader, int64_t rows) {
    const DataConfig *keys = &loader->config->data;
    if (loader->given || !source_is_generated(keys->source))
        return PNSIM_OK;
    const Schema shape = {.inputs.count = source_columns(keys->source, keys->dims)};
    return check_memory((double)rows * (double)(shape.inputs.count + 1) * sizeof(double) +
                        rows_bytes(rows, &shape, loader->encoding));
}

static Status describe(Loader *loader, int64_t generated_rows, Arena *arena, Schema *schema) {
    const DataConfig *keys = &loader->config->data;
    RawTable *table = &loader->train;
    TRY(check_keys(loader->config));
    TRY(check_generated_size(loader, generated_rows));
    TRY(prepare(loader, loader->given ? "the given rows" : keys->source, keys->label_file,
                &loader->train_labels, table));
    TRY(loader->given ? raw_table_from_given(table, loader->given)
                      : raw_table_from_source(table, loader->config->seed, generated_rows));
    TRY(scaling_fit(table, loader->encoding, arena, schema));
    TRY(notice_lookalikes(table->request.name, schema->classes));
    schema->endless = source_is_endless(table->request.name);
    if (source_is_generated(table->request.name))
        schema->rows = keys->rows;
    if (loader->encoding->needs_aspect_ratio)
        TRY(aspect_ratio_of(table, &schema->inputs, &schema->aspect_ratio));
    return PNSIM_OK;
}

Status dataset_describe(const Config *config, const Encoding *encoding, Arena *arena,
                        Schema *schema) {
    Loader loader = {.config = config, .encoding = encoding};
    const bool needs_rows =
        config->data.label || config->data.label_file || encoding->needs_aspect_ratio;
    const int64_t rows = needs_rows ? config->data.rows : 1;
    return finish_loading(&loader, describe(&loader, rows, arena, schema));
}

static uint64_t fingerprint(const Dataset *dataset, const Encoding *encoding) {
    const Schema *schema = &dataset->schema;
    const int64_t inputs = encoded_inputs(schema, encoding->treatment);
    const Columns *columns[] = {&schema->inputs, &schema->targets};
    const Rows *rows[] = {&dataset->train, &dataset->test};
    uint64_t hash = 0;
    for (int i = 0; i < 2; i++) {
        const int64_t column_bytes = rows[i]->count * (int64_t)sizeof(Word);
        hash = hash_bytes(hash, rows[i]->inputs, column_bytes * inputs);
        hash = hash_bytes(hash, rows[i]->targets, column_bytes * schema->targets.count);
        hash = hash_bytes(hash, rows[i]->labels, column_bytes);
        hash = hash_bytes(hash, columns[i]->offset, columns[i]->count * (int64_t)sizeof(double));
        hash = hash_bytes(hash, columns[i]->factor, columns[i]->count * (int64_t)sizeof(double));
    }
    return hash;
}

static Status encode(const Loader *loader, RawTable *table, const Schema *schema, Arena *arena,
                     Rows *rows) {
    TRY(check_memory(rows_bytes(table->rows, schema, loader->encoding)));
    return encode_table(table, schema, loader->encoding, arena, rows);
}

static Status load(Loader *loader, Arena *arena, Arena *rows_arena, Dataset *dataset) {
    const DataConfig *keys = &loader->config->data;
    const Schema *schema = &dataset->schema;
    TRY(describe(loader, keys->rows, arena, &dataset->schema));
    TRY(encode(loader, &loader->train, schema, rows_arena, &dataset->train));
    if (keys->test) {
        RawTable *test = &loader->test;
        TRY(prepare(loader, keys->test, keys->test_label_file, &loader->test_labels, test));
        test->request.trained = schema;
        test->request.training = &loader->train;
        TRY(raw_table_read_file(test));
        TRY(encode(loader, test, schema, rows_arena, &dataset->test));
    }
    dataset->fingerprint = fingerprint(dataset, loader->encoding);
    return PNSIM_OK;
}

static Status spread(Transport *transport, Treatment treatment, Arena *arena, Dataset *dataset) {
    Rows sets[] = {dataset->train, dataset->test};
    transport_broadcast(transport, 0, &dataset->fingerprint, sizeof dataset->fingerprint);
    TRY(schema_spread(transport, arena, &dataset->schema));
    TRY(rows_spread(transport, &dataset->schema, treatment, sets, COUNT_OF(sets), &dataset->block));
    dataset->train = sets[0];
    dataset->test = sets[1];
    return PNSIM_OK;
}

Status dataset_load(const Config *config, const Encoding *encoding, const GivenRows *given,
                    Transport *transport, Arena *arena, Dataset *dataset) {
    *dataset = (Dataset){0};
    Loader loader = {.config = config, .encoding = encoding, .given = given};
    const bool spreads = transport->ranks > 1;
    Arena unspread = {0};
    Status status = transport->rank == 0
                        ? load(&loader, arena, spreads ? &unspread : arena, dataset)
                        : PNSIM_OK;
    status = transport_agree(transport, finish_loading(&loader, status));
    if (status == PNSIM_OK && spreads)
        status = spread(transport, encoding->treatment, arena, dataset);
    arena_free(&unspread);
    TRY(status);
    return transport_agree(transport, sampler_create(config, encoding, arena, dataset));
}

void dataset_close(Dataset *dataset) {
    host_block_close(&dataset->block);
}
