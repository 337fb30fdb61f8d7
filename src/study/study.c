#include "study/study.h"

#include <inttypes.h>
#include <string.h>

const char *const outcome_words[] = {
    [RUN_PENDING] = "pending",     [RUN_FAILED] = "failed",           [RUN_FINISHED] = "finished",
    [RUN_CONVERGED] = "converged", [RUN_UNCONVERGED] = "unconverged",
};

Status study_create(Study **study) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *study, 1));
    (*study)->arena = arena;
    (*study)->variants.arena = (*study)->runs.arena = &(*study)->arena;
    return PNSIM_OK;
}

Status study_size(Study *study, int64_t variants, int64_t seeds) {
    study->seeds = seeds;
    study->variants.rows = variants;
    study->runs.rows = variants * seeds;
    return ARENA_NEW(&study->arena, study->sample, seeds);
}

void pnsim_study_destroy(PnsimStudy *study) {
    if (study)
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
           strcmp(outcome_words[outcome], study->statuses->cells[run].text) != 0)
        outcome--;
    return outcome;
}

const char *study_first_text(const Study *study, const char *name, int64_t variant) {
    const Column *texts = frame_find(&study->runs, name);
    for (int64_t seed = 0; texts && texts->kind == SUMMARY_TEXT && seed < study->seeds; seed++)
        if (*texts->cells[variant * study->seeds + seed].text)
            return texts->cells[variant * study->seeds + seed].text;
    return NULL;
}

double study_of_variant(const Study *study, const char *name, int64_t variant) {
    return column_number(frame_find(&study->variants, name), variant);
}

const char *study_key_name(const Column *column) {
    const size_t length = strlen("keys/");
    return strncmp(column->name, "keys/", length) == 0 ? column->name + length : NULL;
}

const char *study_pricers(const Study *study, char text[MESSAGE_BYTES]) {
    enum { MOST_NAMED = 16 };
    const Column *versions = frame_find(&study->runs, "pnsim_version");
    const char *names[MOST_NAMED];
    int64_t runs[MOST_NAMED] = {0};
    int count = 0, length = 0;
    for (int64_t run = 0; versions && versions->kind == SUMMARY_TEXT && run < study->runs.rows;
         run++) {
        const char *name = versions->cells[run].text;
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

void study_describe(const Study *study, Summary *root) {
    summary_text(root, "status", study->pending > 0 ? "interrupted" : "finished");
    summary_count(root, "seeds", study->seeds);
    summary_count(root, "runs", study->runs.rows);
    summary_count(root, "pending", study->pending);
    summary_count(root, "failed", study->failed);
    summary_text(root, "quality", study->quality ? study->quality->name : "");
    summary_text(root, "quality_is_best", study->high_is_best ? "high" : "low");
    char pricers[MESSAGE_BYTES];
    if (study_pricers(study, pricers))
        summary_text(root, "priced_by", pricers);
}
