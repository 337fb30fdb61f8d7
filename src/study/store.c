/* Writes and reads a study's result file. docs/results.md gives the layout. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "record/attributes.h"
#include "record/notice_log.h"
#include "record/result.h"
#include "record/table.h"
#include "study/study.h"
#include "study/sweep_spec.h"

static const char given_path[] = "state/given_keys", version_path[] = "state/first_format_version";
static const char curve_runs_path[] = "curves/run";

/* What depends on the host lies under /host. */
static Status save_figure(File *file, const Study *study, const Column *column,
                          MedianInterval *intervals) {
    const bool is_of_host = strncmp(column->path, "host.", strlen("host.")) == 0;
    const char *unit = column->figure->unit;
    char path[MESSAGE_BYTES];
    Column stored = *column;
    stored.path += is_of_host ? strlen("host.") : 0;
    column_save(file, column_dataset(&stored, is_of_host ? "host/runs" : "runs", path), column,
                study->runs.rows, unit);
    if (!has_median(column))
        return file->status;
    TRY(study_intervals(study, column, intervals));
    column_dataset(&stored, is_of_host ? "host/statistics" : "statistics", path);
    table_save(file, &(Tensor){.path = path,
                               .unit = unit,
                               .element = ELEMENT_DOUBLE,
                               .rows = study->variants.rows,
                               .columns = sizeof(MedianInterval) / sizeof(double),
                               .memory = intervals});
    return file->status;
}

/* All runs' points, end to end. */
static Status save_curves(File *file, const Study *study) {
    Curve all = {0};
    int64_t *runs, count = 0;
    for (int64_t run = 0; run < study->runs.rows; run++)
        count += study->curves[run].count;
    TRY(ARENA_NEW(&file->arena, runs, count));
    TRY(ARENA_NEW(&file->arena, all.points, count));
    for (int64_t run = 0; run < study->runs.rows; run++)
        for (int64_t at = 0; at < study->curves[run].count; at++) {
            runs[all.count] = run;
            all.points[all.count++] = study->curves[run].points[at];
        }
    double *values;
    TRY(ARENA_NEW(&file->arena, values, count));
    const Tensor owners = counts_tensor(curve_runs_path, "run", count, runs);
    table_save(file, &owners);
    for (int figure = 0; figure < CURVE_FIGURES; figure++) {
        Tensor tensor = curve_tensor(&all, "curves", figure, &file->arena);
        TRY(arena_status(&file->arena));
        tensor_get(&tensor, (Range){0, count}, values);
        tensor.memory = values;
        if (curve_has(&all, figure))
            table_save(file, &tensor);
    }
    return file->status;
}

static void describe(const Study *study, Summary *root) {
    const Column *quality = table_quality(&study->runs);
    char text[MESSAGE_BYTES];
    summary_text(root, "status", study->pending > 0 ? "interrupted" : "finished");
    summary_count(root, "seeds", study->seeds);
    summary_count(root, "runs", study->runs.rows);
    summary_count(root, "pending", study->pending);
    summary_count(root, "failed", study->failed);
    summary_text(root, "quality", quality ? column_dataset(quality, "", text) + 1 : "");
    summary_text(root, "quality_is_best",
                 quality && column_is(quality, HIGH_IS_BEST) ? "high" : "low");
    if (study_pricers(study, text))
        summary_text(root, "priced_by", text);
    summary_count(root, "variants", study->variants.rows);
    summary_text(root, "fingerprint", hash_to_text(study->fingerprint, text));
    summary_text(root, "data_fingerprint", hash_to_text(study->data_fingerprint, text));
}

static Status save_contents(File *file, Study *study, const Provenance *inputs) {
    Summary *root = summary_root(&file->arena);
    MedianInterval *intervals;
    char path[MESSAGE_BYTES];
    describe(study, root);
    TRY(ARENA_NEW(&file->arena, intervals, study->variants.rows));
    TRY(arena_status(&file->arena));
    attributes_write_tree(file, "", root);
    table_save_texts(file, "axes", study->axes);
    notices_save(file, START_NOTICES_PATH, study->notices);
    table_save_texts(file, given_path, (TextList){&study->given, 1});
    const Tensor version = counts_tensor(version_path, "1", 1, &study->first_version);
    table_save(file, &version);
    for (int64_t i = 0; i < study->variants.count; i++) {
        const Column *column = study->variants.columns[i];
        column_save(file, column_dataset(column, "variants", path), column, study->variants.rows,
                    NULL);
    }
    file_release(file, file_group(file, "host/runs"));
    for (int64_t i = 0; i < study->runs.count; i++)
        TRY(save_figure(file, study, study->runs.columns[i], intervals));
    if (study->curves)
        TRY(save_curves(file, study));
    provenance_write(inputs, file);
    return file->status;
}

Status study_save(Study *study, const Provenance *inputs, const char *path) {
    TRY(study_tally(study));
    File file;
    const Status status = result_create(&file, path, RESULT_STUDY, study->config);
    return result_finish(&file, status == PNSIM_OK ? save_contents(&file, study, inputs) : status);
}

static const char *read_text(File *file, const Summary *root, const char *name) {
    const char *text = pnsim_summary_text(root, name);
    file_check(file, text ? 0 : -1, name);
    return text ? text : "";
}

static void read_state(File *file, Study *study) {
    study->first_version = file->version;
    if (!file_has(file, given_path))
        return;
    TextList given;
    Tensor version = {.path = version_path, .element = ELEMENT_INT64};
    table_load_texts(file, given_path, &study->arena, &given);
    table_load(file, &file->arena, &version);
    file_check(file, given.count == 1 && version.rows == 1 ? 0 : -1, "its state");
    if (file->status == PNSIM_OK) {
        study->given = given.items[0];
        study->first_version = *(const int64_t *)version.memory;
    }
}

static Status read_curves(File *file, Study *study) {
    Tensor owners = {.path = curve_runs_path, .element = ELEMENT_INT64};
    table_load(file, &file->arena, &owners);
    TRY(file->status);
    CurvePoint *points;
    TRY(ARENA_NEW(&study->arena, points, owners.rows));
    TRY(ARENA_NEW(&study->arena, study->curves, study->runs.rows));
    Frame frame = {.rows = owners.rows};
    frame_load(file, "curves", "", &frame);
    for (int figure = 0; figure < CURVE_FIGURES; figure++) {
        const Column *column = frame_find(&frame, curve_figures[figure].name);
        for (int64_t at = 0; at < frame.rows; at++)
            points[at].figures[figure] = column_number(column, at);
    }
    arena_free(&frame.arena);
    const int64_t *runs = owners.memory;
    for (int64_t at = 0; at < owners.rows; at++) {
        const bool is_in_order = runs[at] >= (at ? runs[at - 1] : 0) && runs[at] < study->runs.rows;
        file_check(file, is_in_order ? 0 : -1, curve_runs_path);
        TRY(file->status);
        Curve *curve = &study->curves[runs[at]];
        if (curve->count++ == 0)
            curve->points = &points[at];
    }
    return file->status;
}

static Status read_contents(File *file, Study *study) {
    Summary *root = summary_root(&study->arena);
    attributes_read(file, file->id, root);
    study->config = read_text(file, root, "config");
    study->writer = read_text(file, root, "pnsim_version");
    read_state(file, study);
    study->fingerprint = strtoull(read_text(file, root, "fingerprint"), NULL, 16);
    study->data_fingerprint = strtoull(read_text(file, root, "data_fingerprint"), NULL, 16);
    const int64_t variants = pnsim_summary_count(root, "variants");
    const int64_t seeds = pnsim_summary_count(root, "seeds");
    file_check(file, variants > 0 && seeds > 0 && seeds <= MOST_RUNS / variants ? 0 : -1,
               "its size");
    TRY(file->status);
    TRY(study_size(study, variants, seeds));
    table_load_texts(file, "axes", &study->arena, &study->axes);
    notices_load(file, START_NOTICES_PATH, &study->arena, &study->notices);
    frame_load(file, "variants", "", &study->variants);
    frame_load(file, "runs", "", &study->runs);
    frame_load(file, "host/runs", "host.", &study->runs);
    file_check(file, study->labels->kind == SUMMARY_TEXT ? 0 : -1, "label");
    file_check(file, study->statuses->kind == SUMMARY_TEXT ? 0 : -1, "status");
    return file_has(file, curve_runs_path) ? read_curves(file, study) : file->status;
}

Status study_read(Study *study, const char *path) {
    File file;
    const Status status = result_open(&file, path, RESULT_STUDY);
    return file_close(&file, status == PNSIM_OK ? read_contents(&file, study) : status);
}
