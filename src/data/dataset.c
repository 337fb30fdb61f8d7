#include "data/dataset.h"

#include "base/digest.h"
#include "data/builtin.h"
#include "data/dealer.h"
#include "data/elongation.h"
#include "data/encode.h"
#include "data/lookalikes.h"
#include "data/readers/reader.h"
#include "data/scaling.h"
#include "data/spread.h"
#include "transport/host_memory.h"

/* The sheets in the user's units, which last only while a data set loads. */
typedef struct {
    const Config *config;
    const Encoding *encoding;
    const GivenRows *given;
    Sheet train, train_labels, test, test_labels;
} Loader;

static Status finish_loading(Loader *loader, Status status) {
    arena_free(&loader->train.arena);
    arena_free(&loader->train_labels.arena);
    arena_free(&loader->test.arena);
    arena_free(&loader->test_labels.arena);
    return status;
}

/* Makes the request for a source, first reading its label file if it has one. */
static Status prepare(const Loader *loader, const char *name, const char *label_file, Sheet *labels,
                      Sheet *sheet) {
    const Encoding *encoding = loader->encoding;
    sheet->request = (Request){.name = name,
                               .keys = &loader->config->data,
                               .want = encoding->needs_targets  ? WANT_TARGETS
                                       : encoding->needs_labels ? WANT_LABELS
                                                                : WANT_ANY_LABELS,
                               .labels = label_file ? labels : NULL};
    labels->request = (Request){label_file, &loader->config->data, .want = WANT_ONLY_LABELS};
    return label_file ? sheet_read_file(labels) : PNSIM_OK;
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

/* A generated source is measured before it is made: its sheet of doubles, and the rows. */
static Status check_generated_size(const Loader *loader, int64_t rows) {
    const DataConfig *keys = &loader->config->data;
    if (loader->given || !source_is_generated(keys->source))
        return PNSIM_OK;
    const Schema shape = {.inputs.count = source_columns(keys->source, keys->dims)};
    return check_memory((double)rows * (double)(shape.inputs.count + 1) * sizeof(double) +
                        rows_bytes(rows, &shape, loader->encoding));
}

/* A map that is still to be sized takes the shape of the data. */
static bool wants_elongation(const Config *config) {
    return config->model == MODEL_KOHONEN && !config_is_set(config, &config->kohonen.map);
}

static Status describe(Loader *loader, int64_t generated_rows, Arena *arena, Schema *schema) {
    const DataConfig *keys = &loader->config->data;
    Sheet *sheet = &loader->train;
    TRY(check_keys(loader->config));
    TRY(check_generated_size(loader, generated_rows));
    TRY(prepare(loader, loader->given ? "the given rows" : keys->source, keys->label_file,
                &loader->train_labels, sheet));
    TRY(loader->given ? sheet_from_given(sheet, loader->given)
                      : sheet_from_source(sheet, loader->config->seed, generated_rows));
    TRY(scaling_fit(sheet, loader->encoding, arena, schema));
    TRY(notice_lookalikes(sheet->request.name, schema->classes));
    schema->endless = source_is_endless(sheet->request.name);
    if (source_is_generated(sheet->request.name))
        schema->rows = keys->rows;
    if (wants_elongation(loader->config))
        TRY(sheet_elongation(sheet, &schema->inputs, &schema->elongation));
    return PNSIM_OK;
}

Status dataset_describe(const Config *config, const Encoding *encoding, Arena *arena,
                        Schema *schema) {
    Loader loader = {.config = config, .encoding = encoding};
    const bool needs_rows =
        config->data.label || config->data.label_file || wants_elongation(config);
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

static Status encode(const Loader *loader, Sheet *sheet, const Schema *schema, Arena *arena,
                     Rows *rows) {
    TRY(check_memory(rows_bytes(sheet->rows, schema, loader->encoding)));
    return encode_sheet(sheet, schema, loader->encoding, arena, rows);
}

static Status load(Loader *loader, Arena *arena, Dataset *dataset) {
    const DataConfig *keys = &loader->config->data;
    const Schema *schema = &dataset->schema;
    TRY(describe(loader, keys->rows, arena, &dataset->schema));
    TRY(encode(loader, &loader->train, schema, arena, &dataset->train));
    if (keys->test) {
        Sheet *test = &loader->test;
        TRY(prepare(loader, keys->test, keys->test_label_file, &loader->test_labels, test));
        test->request.trained = schema;
        test->request.training = &loader->train;
        TRY(sheet_read_file(test));
        TRY(encode(loader, test, schema, arena, &dataset->test));
    }
    dataset->fingerprint = fingerprint(dataset, loader->encoding);
    return PNSIM_OK;
}

Status dataset_load(const Config *config, const Encoding *encoding, const GivenRows *given,
                    Transport *transport, Arena *arena, Dataset *dataset) {
    *dataset = (Dataset){0};
    Loader loader = {.config = config, .encoding = encoding, .given = given};
    const Status loaded = transport->rank == 0 ? load(&loader, arena, dataset) : PNSIM_OK;
    TRY(transport_agree(transport, finish_loading(&loader, loaded)));
    TRY(dataset_spread(transport, encoding, arena, dataset));
    return transport_agree(transport, dealer_create(config, encoding, arena, dataset));
}
