#include "study/study.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const outcome_words[] = {
    [RUN_PENDING] = "pending",     [RUN_FAILED] = "failed",           [RUN_FINISHED] = "finished",
    [RUN_CONVERGED] = "converged", [RUN_UNCONVERGED] = "unconverged",
};

Status study_create(Study **study) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *study, 1));
    (*study)->arena = arena;
    return PNSIM_OK;
}

Status study_size(Study *study, int64_t variants, int64_t seeds) {
    study->seeds = seeds;
    study->variants.rows = variants;
    study->runs.rows = variants * seeds;
    TRY(frame_column(&study->variants, "label", &study->labels));
    return frame_column(&study->runs, "status", &study->statuses);
}

void pnsim_study_destroy(PnsimStudy *study) {
    if (!study)
        return;
    arena_free(&study->variants.arena);
    arena_free(&study->runs.arena);
    arena_free(&study->arena);
}

Status study_keep_curve(Study *study, int64_t run, const void *points, int64_t count) {
    if (!study->curves)
        TRY(ARENA_NEW(&study->arena, study->curves, study->runs.rows));
    study->curves[run] =
        (Curve){arena_copy(&study->arena, points, count, sizeof(CurvePoint)), count};
    return arena_status(&study->arena);
}

Outcome study_outcome(const Study *study, int64_t run) {
    Outcome outcome = RUN_UNCONVERGED;
    while (outcome > RUN_PENDING &&
           strcmp(outcome_words[outcome], study_text(study->statuses, run)) != 0)
        outcome--;
    return outcome;
}

const char *study_first_text(const Study *study, const char *name, int64_t variant) {
    const Column *texts = frame_find(&study->runs, name);
    const char *text = NULL;
    for (int64_t seed = 0; !text && seed < study->seeds; seed++)
        text = column_text(texts, variant * study->seeds + seed);
    return text;
}

const char *study_text(const Column *column, int64_t row) {
    return column_text(column, row) ? column_text(column, row) : "";
}

static int compare_columns(const void *left, const void *right) {
    const Column *a = *(Column *const *)left, *b = *(Column *const *)right;
    return a->figure != b->figure ? figure_place(a->figure) - figure_place(b->figure)
                                  : strcmp(a->path, b->path);
}

Status study_count(Study *study) {
    study->pending = study->failed = 0;
    for (int64_t run = 0; run < study->runs.rows; run++) {
        study->pending += study_outcome(study, run) == RUN_PENDING;
        study->failed += study_outcome(study, run) == RUN_FAILED;
    }
    /* Columns appear as runs happen to end, which must leave no trace. */
    qsort(study->runs.columns, (size_t)study->runs.count, sizeof(Column *), compare_columns);
    return frame_reindex(&study->runs);
}

const char *study_pricers(const Study *study, char text[MESSAGE_BYTES]) {
    enum { MOST_NAMED = 16 };
    const Column *versions = frame_find(&study->runs, "pnsim_version");
    const char *names[MOST_NAMED];
    int64_t runs[MOST_NAMED] = {0};
    int count = 0, length = 0;
    for (int64_t run = 0; run < study->runs.rows; run++) {
        const char *name = study_text(versions, run);
        int i = 0;
        while (i < count && strcmp(names[i], name) != 0)
            i++;
        if (!*name || i == MOST_NAMED)
            continue;
        names[i] = name;
        count += runs[i]++ == 0;
    }
    for (int i = 0; i < count; i++)
        length += snprintf(text + length, MESSAGE_BYTES - length, "%s%.24s (%" PRId64 " run%s)",
                           i ? ", " : "", names[i], runs[i], runs[i] == 1 ? "" : "s");
    return count > 1 ? text : NULL;
}
