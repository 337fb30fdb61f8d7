#include "data/dataset.h"

#include "base/hash.h"
#include "data/aspect_ratio.h"
#include "data/builtin.h"
#include "data/encode.h"
#include "data/fill.h"
#include "data/hold_out.h"
#include "data/lookalikes.h"
#include "data/readers/reader.h"
#include "data/scaling.h"
#include "data/spread.h"
#include "data/text_inputs.h"
#include "transport/host_memory.h"

/* The tables in the user's units, which last only while a data set loads. */
enum { SOURCE, SOURCE_LABELS, KEPT, VALIDATION, VALIDATION_LABELS, TEST, TEST_LABELS, TABLES };

typedef struct {
    const Config *config;
    const Encoding *encoding;
    const PnsimRows *given;
    RawTable tables[TABLES];
    RawTable *train; /* the source, or what a validation share has left of it */
    bool *held;      /* per row of the source, whether that share takes it; else NULL */
} Loader;

static Status finish_loading(Loader *loader, Status status) {
    for (int table = 0; table < TABLES; table++)
        arena_free(&loader->tables[table].arena);
    return status;
}

/* 0 unless data.validation is a share. */
static double validation_share(const DataConfig *keys) {
    double share;
    return keys->validation && text_to_share(keys->validation, &share) ? share : 0;
}

static bool has_validation_file(const DataConfig *keys) {
    return keys->validation && validation_share(keys) == 0;
}

const char *dataset_other_files(const Config *config) {
    if (has_validation_file(&config->data))
        return config->data.test ? ", data.validation or data.test" : " or data.validation";
    return config->data.test ? " or data.test" : "";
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
                               .labels = label_file ? labels : NULL,
                               .leaves_text_out = loader->config->data.ignore_text};
    labels->request = (Request){label_file, &loader->config->data, .want = WANT_ONLY_LABELS};
    return label_file ? raw_table_read_file(labels) : PNSIM_OK;
}

static Status check_keys(const Config *config) {
    const DataConfig *keys = &config->data;
    if (keys->label && keys->label_file)
        return CONFIG_INVALID(config, &keys->label_file, "cannot be set together with data.label");
    if (keys->text.count > 0 && source_is_generated(keys->source))
        return CONFIG_INVALID(config, &keys->text, "needs a file in data.source");
    if (keys->test_label_file && !keys->test)
        return CONFIG_INVALID(config, &keys->test_label_file, "needs data.test");
    if (keys->validation_label_file && !has_validation_file(keys))
        return CONFIG_INVALID(config, &keys->validation_label_file,
                              "needs a file in data.validation");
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

/* Before any scaling is fitted, so that the validation rows have no part in it. */
static Status hold_out_share(Loader *loader) {
    const DataConfig *keys = &loader->config->data;
    RawTable *source = loader->train = &loader->tables[SOURCE];
    int64_t count;
    if (validation_share(keys) == 0)
        return PNSIM_OK;
    TRY(hold_out_choose(source, validation_share(keys), keys->validation_seed, &loader->held,
                        &count));
    if (count == 0)
        return CONFIG_INVALID(loader->config, &keys->validation,
                              "this share is too small to take any of the %lld rows of %s%s",
                              (long long)source->rows, source->request.name,
                              source->labels ? ", since each class keeps a row for training" : "");
    loader->train = &loader->tables[KEPT];
    loader->train->request = source->request;
    return raw_table_select(source, loader->held, false, loader->train);
}

static Status describe(Loader *loader, int64_t generated_rows, Arena *arena, Schema *schema) {
    const DataConfig *keys = &loader->config->data;
    RawTable *table = &loader->tables[SOURCE];
    TRY(check_keys(loader->config));
    TRY(check_generated_size(loader, generated_rows));
    TRY(prepare(loader, loader->given ? "the given rows" : keys->source, keys->label_file,
                &loader->tables[SOURCE_LABELS], table));
    TRY(loader->given ? raw_table_from_given(table, loader->given)
                      : raw_table_from_source(table, loader->config->seed, generated_rows));
    TRY(hold_out_share(loader));
    TRY(text_inputs_fit(loader->train));
    TRY(scaling_fit(loader->train, loader->encoding, arena, schema));
    TRY(text_inputs_describe(loader->train, arena, &schema->inputs));
    TRY(notice_lookalikes(table->request.name, schema->classes, "labels", "classes"));
    schema->endless = source_is_endless(table->request.name);
    if (source_is_generated(table->request.name) && !loader->held)
        schema->rows = keys->rows;
    if (loader->encoding->needs_aspect_ratio)
        TRY(aspect_ratio_of(loader->train, &schema->inputs, &schema->aspect_ratio));
    return PNSIM_OK;
}

Status dataset_describe(const Config *config, const Encoding *encoding, Arena *arena,
                        Schema *schema) {
    Loader loader = {.config = config, .encoding = encoding};
    const bool needs_rows = config->data.label || config->data.label_file ||
                            encoding->needs_aspect_ratio || validation_share(&config->data) > 0;
    const int64_t rows = needs_rows ? config->data.rows : 1;
    return finish_loading(&loader, describe(&loader, rows, arena, schema));
}

static uint64_t hash_rows(uint64_t hash, const Rows *rows, const Schema *schema,
                          Treatment treatment) {
    const int64_t column_bytes = rows->count * (int64_t)sizeof(Word);
    hash = hash_bytes(hash, rows->inputs, column_bytes * encoded_inputs(schema, treatment));
    hash = hash_bytes(hash, rows->targets, column_bytes * schema->targets.count);
    return hash_bytes(hash, rows->labels, column_bytes);
}

/* Stored runs hold it, so the order of its parts is fixed. */
static uint64_t fingerprint(const Dataset *dataset, Treatment treatment) {
    const Schema *schema = &dataset->schema;
    const Columns *columns[] = {&schema->inputs, &schema->targets};
    const Rows *rows[] = {&dataset->train, &dataset->test};
    uint64_t hash = 0;
    for (int i = 0; i < 2; i++) {
        hash = hash_rows(hash, rows[i], schema, treatment);
        hash = hash_bytes(hash, columns[i]->offset, columns[i]->count * (int64_t)sizeof(double));
        hash = hash_bytes(hash, columns[i]->factor, columns[i]->count * (int64_t)sizeof(double));
    }
    return dataset->validation.count > 0 ? hash_rows(hash, &dataset->validation, schema, treatment)
                                         : hash;
}

static Status encode(const Loader *loader, RawTable *table, const Schema *schema, Arena *arena,
                     Rows *rows) {
    TRY(check_memory(rows_bytes(table->rows, schema, loader->encoding)));
    return encode_table(table, schema, loader->encoding, arena, rows);
}

/* A file of rows that are never trained on. Its label file's table follows its own. */
static Status read_held_out(Loader *loader, const Schema *schema, const char *path,
                            const char *label_file, const char *label_file_key, RawTable *table) {
    TRY(prepare(loader, path, label_file, table + 1, table));
    table->request.trained = schema;
    table->request.training = loader->train;
    table->request.label_file_key = label_file_key;
    return raw_table_read_file(table);
}

static Status read_validation(Loader *loader, const Schema *schema) {
    const DataConfig *keys = &loader->config->data;
    RawTable *source = &loader->tables[SOURCE], *table = &loader->tables[VALIDATION];
    if (!loader->held)
        return read_held_out(loader, schema, keys->validation, keys->validation_label_file,
                             "data.validation_label_file", table);
    table->request = source->request;
    table->request.trained = schema;
    return raw_table_select(source, loader->held, true, table);
}

static uint64_t digest_files(const Loader *loader) {
    const RawTable *tables = loader->tables;
    const uint64_t hash =
        raw_table_digest(&tables[TEST], raw_table_digest(&tables[SOURCE_LABELS], 0));
    return loader->held ? hash : raw_table_digest(&tables[VALIDATION], hash);
}

static Status load(Loader *loader, Arena *arena, Arena *rows_arena, Dataset *dataset) {
    const DataConfig *keys = &loader->config->data;
    const Schema *schema = &dataset->schema;
    RawTable *tables = loader->tables;
    TRY(describe(loader, keys->rows, arena, &dataset->schema));
    TRY(encode(loader, loader->train, schema, rows_arena, &dataset->train));
    if (keys->validation) {
        TRY(read_validation(loader, schema));
        TRY(encode(loader, &tables[VALIDATION], schema, rows_arena, &dataset->validation));
    }
    if (keys->test) {
        TRY(read_held_out(loader, schema, keys->test, keys->test_label_file, "data.test_label_file",
                          &tables[TEST]));
        TRY(encode(loader, &tables[TEST], schema, rows_arena, &dataset->test));
    }
    dataset->fingerprint = fingerprint(dataset, loader->encoding->treatment);
    if (source_is_generated(keys->source))
        dataset->files_digest = digest_files(loader);
    return PNSIM_OK;
}

static Status spread(Transport *transport, Treatment treatment, Arena *arena, Dataset *dataset) {
    Rows sets[] = {dataset->train, dataset->validation, dataset->test};
    transport_broadcast(transport, 0, &dataset->fingerprint, sizeof dataset->fingerprint);
    transport_broadcast(transport, 0, &dataset->files_digest, sizeof dataset->files_digest);
    TRY(schema_spread(transport, arena, &dataset->schema));
    TRY(rows_spread(transport, &dataset->schema, treatment, sets, COUNT_OF(sets), &dataset->block));
    dataset->train = sets[0];
    dataset->validation = sets[1];
    dataset->test = sets[2];
    return PNSIM_OK;
}

Status dataset_load(const Config *config, const Encoding *encoding, const PnsimRows *given,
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
    return transport_agree(transport, sampler_create(config, encoding, &dataset->schema,
                                                     &dataset->train, arena, &dataset->sampler));
}

void dataset_close(Dataset *dataset) {
    host_block_close(&dataset->block);
}
