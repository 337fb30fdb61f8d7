#include "pnsim/use.h"

#include <errno.h>
#include <string.h>

#include "data/builtin.h"
#include "data/csv_text.h"
#include "data/encode.h"
#include "pnsim/pnsim.h"
#include "use/network.h"

enum { CHUNK_VALUES = 1 << 16 };

typedef struct {
    StoredNetwork network;
    RawTable table;
    Outputs outputs;
    FILE *out;
    int64_t written, blanks; /* rows in all, and those that stand for dropped ones */
} Application;

static Status take_settings(Config *config, const char *const *settings) {
    for (; settings && *settings; settings++) {
        if (strncmp(*settings, "data.", strlen("data.")) != 0)
            return INVALID("--set %s: the network is trained, so only data.* keys can be set",
                           *settings);
        TRY(pnsim_config_set(config, *settings, "--set"));
    }
    return PNSIM_OK;
}

static void write_cell(const Application *job, int64_t column, double value) {
    char text[REAL_TEXT_BYTES];
    const char *word =
        output_word(&job->outputs, job->network.stored.schema.classes, column, value);
    if (word)
        csv_write_text(job->out, word);
    else if (fabs(value) < 1e15 && value == (double)(int64_t)value) /* the quick, common case */
        fprintf(job->out, "%ld", (int64_t)value);
    else if (!isnan(value))
        fputs(real_to_text(value, text), job->out);
}

/* Without values, the row is blank. */
static void write_row(Application *job, const double *values) {
    const int64_t columns = job->outputs.names.count;
    if (!values && columns == 1)
        fputs("\"\"", job->out); /* readers skip an empty line */
    for (int64_t column = 0; column < columns; column++) {
        if (values)
            write_cell(job, column, values[column]);
        fputc(column + 1 < columns ? ',' : '\n', job->out);
    }
    job->written++;
}

static void write_blanks_due(Application *job) {
    const RawTable *table = &job->table;
    for (; job->blanks < table->dropped_count && table->dropped[job->blanks] == job->written;
         job->blanks++)
        write_row(job, NULL);
}

static Status write_results(Application *job, const Rows *rows) {
    Stored *stored = &job->network.stored;
    const TextList names = job->outputs.names;
    const int64_t most = divide_up(CHUNK_VALUES, names.count);
    double *values;
    TRY(ARENA_NEW(&stored->arena, values, most * names.count));
    for (int64_t column = 0; column < names.count; column++) {
        csv_write_text(job->out, names.items[column]);
        fputc(column + 1 < names.count ? ',' : '\n', job->out);
    }
    write_blanks_due(job);
    for (int64_t first = 0; first < rows->count && !ferror(job->out); first += most) {
        const Range chunk = {first, min64(most, rows->count - first)};
        TRY(job->network.kind->apply(job->network.model, rows, chunk, values));
        for (int64_t i = 0; i < chunk.count; i++) {
            write_row(job, values + i * names.count);
            write_blanks_due(job);
        }
    }
    if (fflush(job->out) != 0 || ferror(job->out))
        return FAILED("cannot write the output: %s", strerror(errno));
    return PNSIM_OK;
}

static Status apply(Application *job, const char *run, const char *data,
                    const char *const *settings) {
    Stored *stored = &job->network.stored;
    TRY(stored_network_open(&job->network, run));
    TRY(take_settings(stored->config, settings));
    const Config *config = stored->config;
    job->table.request = (Request){data, &config->data, WANT_INPUTS, .trained = &stored->schema};
    TRY(raw_table_from_source(&job->table, config->seed, config->data.rows));

    Rows rows;
    Encoding encoding = job->network.encoding;
    encoding.needs_targets = false;
    TRY(encode_table(&job->table, &stored->schema, &encoding, &stored->arena, &rows));
    TRY(job->network.kind->outputs(job->network.model, &stored->arena, &job->outputs));
    return write_results(job, &rows);
}

PnsimStatus pnsim_apply(const char *run, const char *data, const char *const *settings, FILE *out) {
    Application job = {.out = out};
    const Status status = apply(&job, run, data, settings);
    arena_free(&job.table.arena);
    return stored_close(&job.network.stored, status);
}
