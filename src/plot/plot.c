#include "pnsim/plot.h"

#include <errno.h>
#include <string.h>

#include "plot/cells.h"
#include "plot/comparison.h"
#include "record/print.h"
#include "run/output.h"

typedef struct {
    const char *const *targets; /* NULL for none */
    const PnsimQuery *query;    /* likewise */
    NoticeLog log;
} Request;

static Status write_summary(Summary *summary, const char *yaml, FILE *out) {
    summary_text(summary_group(summary, "plot"), "config", yaml);
    TRY(arena_status(summary->arena));
    print_json(out, summary);
    fputc('\0', out);
    return PNSIM_OK;
}

static Status write_run(Stored *stored, FILE *out) {
    const ModelKind *kind = model_kind(stored->config);
    if (!kind->drawing)
        return write_summary(stored->summary, stored->yaml, out);
    const Drawing *drawing;
    Summary *geometry = summary_group(stored->summary, "plot");
    TRY(plot_remap_nodes(stored));
    TRY(kind->drawing(stored->config, &stored->schema, geometry, &drawing));
    TRY(plot_describe_cells(stored, drawing, geometry));
    TRY(write_summary(stored->summary, stored->yaml, out));
    return plot_write_cells(stored, drawing, out);
}

static Status write_study(const char *path, const Request *request, FILE *out) {
    Study *study = NULL;
    Frame *table = NULL;
    Status status = pnsim_study_load(path, &study);
    if (status == PNSIM_OK)
        status = pnsim_study_retarget(study, request->targets);
    if (status == PNSIM_OK)
        status = pnsim_study_table(study, &table);
    if (status == PNSIM_OK)
        status = plot_write_comparison(table, study, request->query, &request->log, out);
    pnsim_table_destroy(table);
    pnsim_study_destroy(study);
    return status;
}

static Status write_one(File *file, const char *path, const Request *request, FILE *out) {
    const char *yaml;
    TRY(result_open(file, path, RESULT_ANY));
    TRY(result_check(file));
    Summary *summary = summary_root(&file->arena);
    TRY(result_read_summary(file, summary, &yaml));
    if (strcmp(summary_find(summary, "kind")->text, "study") == 0) {
        TRY(write_summary(summary, yaml, out));
        return write_study(path, request, out);
    }
    if (request->targets)
        return INVALID("%s holds one run, and --target needs a study", path);
    if (request->query)
        return INVALID("%s holds one run, and a query needs a study or several runs", path);
    Stored stored;
    const Status status = stored_open(&stored, path);
    return stored_close(&stored, status == PNSIM_OK ? write_run(&stored, out) : status);
}

static Status compare_runs(const Stored *runs, Frame *table, const Request *request, FILE *out) {
    TRY(plot_tabulate_runs(table, runs));
    for (const Stored *run = runs; run < runs + table->rows; run++)
        TRY(write_summary(run->summary, run->yaml, out));
    return plot_write_comparison(table, NULL, request->query, &request->log, out);
}

static Status write_several(const char *const *paths, int64_t count, const Request *request,
                            FILE *out) {
    if (request->targets)
        return INVALID("--target needs one study, not several files");
    Frame *table = NULL;
    Stored *runs = NULL;
    int64_t opened = 0;
    Status status = frame_create(count, &table);
    if (status == PNSIM_OK)
        status = ARENA_NEW(&table->arena, runs, count);
    for (; status == PNSIM_OK && opened < count; opened++)
        if ((status = stored_open(&runs[opened], paths[opened])) == PNSIM_OK)
            status = result_check(&runs[opened].file);
    if (status == PNSIM_OK)
        status = compare_runs(runs, table, request, out);
    while (opened > 0)
        status = stored_close(&runs[--opened], status);
    pnsim_table_destroy(table);
    return status;
}

PnsimStatus pnsim_plot_compare(const char *const *paths, int64_t count, const char *const *targets,
                               const PnsimQuery *query, FILE *out) {
    File file;
    if (count < 1)
        return INVALID("there is no result to draw");
    Arena scratch = {0};
    Request request = {.targets = targets && *targets ? targets : NULL, .query = query};
    notice_log_begin(&request.log, &scratch);
    Status status = count > 1 ? write_several(paths, count, &request, out)
                              : file_close(&file, write_one(&file, paths[0], &request, out));
    status = notice_log_end(&request.log, status);
    arena_free(&scratch);
    TRY(status);
    if (fflush(out) != 0 || ferror(out))
        return FAILED("cannot keep the numbers to draw: %s", strerror(errno));
    return PNSIM_OK;
}

PnsimStatus pnsim_plot_write(const char *path, FILE *out) {
    return pnsim_plot_compare(&path, 1, NULL, NULL, out);
}

static Status read_inputs(File *file, const char *path, Provenance *inputs) {
    const char *yaml;
    TRY(result_open(file, path, RESULT_ANY));
    TRY(result_check(file));
    TRY(result_read_config(file, &file->arena, &yaml));
    TRY(provenance_add(inputs, "the result", path));
    return provenance_add_stored(inputs, file, yaml);
}

PnsimStatus pnsim_plot_check(const char *result, const char *path) {
    File file;
    Provenance inputs = {0};
    Status status = file_close(&file, read_inputs(&file, result, &inputs));
    if (status == PNSIM_OK)
        status = output_check(path, &inputs);
    arena_free(&inputs.arena);
    return status;
}
