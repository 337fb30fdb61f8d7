/* Reads another target off a study's curves, as if its runs had stopped there. */
#include <inttypes.h>
#include <string.h>

#include "config/config.h"
#include "config/key.h"
#include "study/study.h"

/* The columns of the runs that hold a curve's costs. */
static const char *const cost_columns[CURVE_COSTS] = {[CURVE_PRESENTATIONS] = "presentations",
                                                      [CURVE_MESSAGES] = "messages",
                                                      [CURVE_BITS] = "bits",
                                                      [CURVE_CYCLES] = "cost.cycles",
                                                      [CURVE_SECONDS] = "cost.seconds",
                                                      [CURVE_JOULES] = "cost.joules"};

/* A name as a table gives it, such as "test.accuracy", must be of the rows that were checked. */
static Status check_rows(const Study *study, const char *name, const char *metric) {
    for (int64_t variant = 0; metric != name && variant < study->variants.rows; variant++) {
        const char *rows = study_first_text(study, "stop.rows", variant);
        char whole[MESSAGE_BYTES];
        snprintf(whole, sizeof whole, "metrics.%s.%s", rows ? rows : "", metric);
        const bool is_named =
            strcmp(name, whole) == 0 || strcmp(name, whole + strlen("metrics.")) == 0;
        if (rows && !is_named)
            return INVALID("--target: the checks of this study measured the %s rows, so give "
                           "%s.%s, not '%.80s'",
                           rows, rows, metric, name);
    }
    return PNSIM_OK;
}

/* As "accuracy=0.8", "test.accuracy >= 80%" or "rms_error<=0.1". */
static Status read_target(const Study *study, const char *text, CurvePoint *target, Arena *arena) {
    const char *equals = strchr(text, '=');
    text += strspn(text, " ");
    const char *name = arena_format(arena, "%.*s", (int)strcspn(text, " <>="), text);
    TRY(arena_status(arena));
    const char *last_word = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    const int metric = curve_metric_named(last_word);
    if (metric < 0)
        return INVALID("--target: '%.80s' is not accuracy, balanced_accuracy, rms_error, "
                       "quantization_error or topographic_error",
                       name);
    TRY(check_rows(study, name, last_word));
    const char *sign = text + strlen(name) + strspn(text + strlen(name), " ");
    double value;
    if (!equals || (sign != equals && (sign + 1 != equals || *sign != *metric_sign(metric))) ||
        !text_to_share(equals + 1 + strspn(equals + 1, " "), &value) || value < 0 ||
        (value > 1 && curve_figures[metric].is_share))
        return INVALID("--target: expected a value such as %s=0.8 or %s%s80%%, not '%.80s'", name,
                       name, metric_sign(metric), text);
    target->figures[metric] = value;
    return PNSIM_OK;
}

static Status read_targets(const Study *study, const char *const *texts, CurvePoint *target,
                           Arena *arena) {
    *target = blank_point();
    for (; *texts; texts++) {
        char *rest = arena_format(arena, "%s", *texts);
        TRY(arena_status(arena));
        while (rest)
            TRY(read_target(study, strsep(&rest, ","), target, arena));
    }
    return PNSIM_OK;
}

static Status check_curves(const Study *study, const CurvePoint *target) {
    for (int64_t run = 0; run < study->runs.rows; run++) {
        const char *label = study_text(study->labels, run / study->seeds);
        if (study_outcome(study, run) <= RUN_FAILED)
            continue;
        if (!study->curves || study->curves[run].count == 0)
            return INVALID(
                "--target: the variant %s made no checks, so it has no curve; sweep with "
                "a target or with stop.every, such as backprop.stop.every=1000",
                label);
        for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++)
            if (!isnan(target->figures[metric]) && !curve_has(&study->curves[run], metric))
                return INVALID("--target: the checks of the variant %s did not measure %s", label,
                               curve_figures[metric].name);
    }
    return PNSIM_OK;
}

/* A run that had stopped earlier would have lost its nodes at another time, or not at all. */
static Status check_faults(const Study *study) {
    const Column *lost = frame_find(&study->runs, "faults.lost_nodes"),
                 *moments = frame_find_as(&study->variants, ROLE_KEY, "faults.at");
    if (!lost)
        return PNSIM_OK;
    Config *shared = NULL;
    const Status status = config_create_stored("the study", study->config, &shared);
    const bool all_are_late = status == PNSIM_OK && shared->faults.at != 0;
    config_destroy(shared);
    TRY(status);
    for (int64_t run = 0; run < study->runs.rows; run++) {
        const int64_t variant = run / study->seeds;
        const char *at = moments ? study_text(moments, variant) : "";
        if (column_number(lost, run) > 0 && (*at ? strcmp(at, "0") != 0 : all_are_late))
            return INVALID("--target: the variant %s lost nodes after training began, which its "
                           "earlier checks cannot show; sweep again with that target",
                           study_text(study->labels, variant));
    }
    return PNSIM_OK;
}

/* Whether a column tells of a run's end, and cannot be known at an earlier check. */
static bool is_of_the_end(const Column *column) {
    for (int cost = 0; cost < CURVE_COSTS; cost++)
        if (strcmp(column->path, cost_columns[cost]) == 0)
            return false;
    return column_is(column, IS_TOTAL | IS_FINAL);
}

static Status drop_columns_of_the_end(Frame *runs) {
    int64_t kept = 0;
    for (int64_t i = 0; i < runs->count; i++)
        if (!is_of_the_end(runs->columns[i]))
            runs->columns[kept++] = runs->columns[i];
    runs->count = kept;
    return frame_reindex(runs);
}

static Status put_point(Study *study, int64_t run, const CurvePoint *point) {
    for (int cost = 0; cost < CURVE_COSTS; cost++) {
        const double value = point->figures[cost];
        const bool is_count = cost < CURVE_SECONDS && value < 0x1p63;
        TRY(frame_put(&study->runs, run, cost_columns[cost],
                      is_count ? count_cell((int64_t)value) : real_cell(value)));
    }
    const char *rows = study_first_text(study, "stop.rows", run / study->seeds);
    const bool is_held_out = rows && strcmp(rows, "training") != 0;
    for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++) {
        char name[MESSAGE_BYTES];
        snprintf(name, sizeof name, "metrics.%s%s%s", is_held_out ? rows : "",
                 is_held_out ? "." : "", curve_figures[metric].name);
        if (!isnan(point->figures[metric]))
            TRY(frame_put(&study->runs, run, name, real_cell(point->figures[metric])));
    }
    return PNSIM_OK;
}

PnsimStatus pnsim_study_retarget(PnsimStudy *study, const char *const *targets) {
    if (!targets || !*targets)
        return PNSIM_OK;
    CurvePoint target;
    TRY(read_targets(study, targets, &target, &study->arena));
    TRY(check_curves(study, &target));
    TRY(check_faults(study));
    const Cell text = text_cell(target_text(&target, &study->arena));
    TRY(arena_status(&study->arena));
    TRY(drop_columns_of_the_end(&study->runs));
    int64_t cut_short = 0;
    for (int64_t run = 0; run < study->runs.rows; run++) {
        if (study_outcome(study, run) <= RUN_FAILED)
            continue;
        const Curve *curve = &study->curves[run];
        const CurvePoint *point = curve->points;
        while (point < curve->points + curve->count - 1 && !point_meets(point, &target))
            point++;
        const bool is_met = point_meets(point, &target);
        cut_short += !is_met && study_outcome(study, run) == RUN_CONVERGED;
        study->statuses->cells[run] =
            text_cell(outcome_words[is_met ? RUN_CONVERGED : RUN_UNCONVERGED]);
        TRY(frame_put(&study->runs, run, "stop.target", text));
        TRY(put_point(study, run, point));
    }
    if (cut_short > 0)
        notice("%" PRId64 " of %" PRId64 " runs stopped by their own rule before they met %s; they "
               "count as missing it, but might have met it later",
               cut_short, study->runs.rows, text.text);
    return PNSIM_OK;
}
