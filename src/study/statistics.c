/* Medians with their intervals, and counts of outcomes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "study/figures.h"
#include "study/study.h"

static int compare_reals(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/*
 * The values that lie below the true median are binomial, whatever their distribution. Gives the
 * largest k for which fewer than k do so with a chance of at most 2.5%; 0 for up to five values.
 */
static int64_t interval_depth(int64_t count) {
    double log_chance = -(double)count * M_LN2, tail = exp(log_chance);
    int64_t depth = 0;
    while (tail <= 0.025) {
        depth++;
        log_chance += log((double)(count - depth + 1) / (double)depth);
        tail += exp(log_chance);
    }
    return depth;
}

MedianInterval median_interval(double *values, int64_t count) {
    if (count == 0)
        return (MedianInterval){NAN, NAN, NAN};
    qsort(values, (size_t)count, sizeof *values, compare_reals);
    const double median = (values[(count - 1) / 2] + values[count / 2]) / 2;
    const int64_t depth = interval_depth(count);
    return depth > 0 ? (MedianInterval){median, values[depth - 1], values[count - depth]}
                     : (MedianInterval){median, NAN, NAN};
}

MedianInterval study_interval(const Study *study, const Column *figure, int64_t variant) {
    int64_t count = 0, failed = 0;
    for (int64_t seed = 0; figure && seed < study->seeds; seed++) {
        const int64_t run = variant * study->seeds + seed;
        const Outcome outcome = study_outcome(study, run);
        const double value = column_number(figure, run);
        const bool is_censored = (outcome == RUN_FAILED || outcome == RUN_UNCONVERGED) &&
                                 figure_named(figure->name)->is_total;
        if (!isnan(value) || (is_censored && outcome == RUN_FAILED))
            study->sample[count++] = is_censored ? INFINITY : value;
        failed += is_censored && outcome == RUN_FAILED;
    }
    return median_interval(study->sample, count > failed ? count : 0);
}

/* Held-out rows say the most. Accuracy on the training rows says the least: it tends to 1. */
const char *const study_qualities[] = {"metrics/test/accuracy",
                                       "metrics/test/rms_error",
                                       "metrics/test/quantization_error",
                                       "metrics/validation/accuracy",
                                       "metrics/validation/rms_error",
                                       "metrics/validation/quantization_error",
                                       "metrics/quantization_error",
                                       "metrics/rms_error",
                                       "metrics/accuracy",
                                       NULL};

static void choose_quality(Study *study) {
    study->quality = NULL;
    for (int i = 0; !study->quality && study_qualities[i]; i++)
        study->quality = frame_find(&study->runs, study_qualities[i]);
    study->high_is_best = study->quality && text_ends_with(study->quality->name, "accuracy");
}

static Status count_outcomes(Study *study) {
    Column *ended, *converged, *failed, *share;
    TRY(frame_column(&study->variants, "runs", SUMMARY_COUNT, &ended));
    TRY(frame_column(&study->variants, "converged", SUMMARY_COUNT, &converged));
    TRY(frame_column(&study->variants, "failed", SUMMARY_COUNT, &failed));
    TRY(frame_column(&study->variants, "converged_share", SUMMARY_REAL, &share));
    study->pending = study->failed = 0;
    for (int64_t variant = 0; variant < study->variants.rows; variant++) {
        int64_t counts[RUN_UNCONVERGED + 1] = {0};
        for (int64_t seed = 0; seed < study->seeds; seed++)
            counts[study_outcome(study, variant * study->seeds + seed)]++;
        ended->cells[variant].count = study->seeds - counts[RUN_PENDING];
        converged->cells[variant].count = counts[RUN_CONVERGED];
        failed->cells[variant].count = counts[RUN_FAILED];
        share->cells[variant].real =
            counts[RUN_CONVERGED] + counts[RUN_UNCONVERGED] > 0
                ? (double)counts[RUN_CONVERGED] / (double)ended->cells[variant].count
                : NAN;
        study->pending += counts[RUN_PENDING];
        study->failed += counts[RUN_FAILED];
    }
    return PNSIM_OK;
}

static bool comes_before(const Column *a, const Column *b) {
    const Figure *ours = figure_named(a->name), *theirs = figure_named(b->name);
    return ours != theirs ? ours < theirs : strcmp(a->name, b->name) < 0;
}

/* Columns appear as runs happen to end, which must leave no trace. */
static void order_columns(Frame *runs) {
    Column *rest = runs->first;
    runs->first = NULL;
    while (rest) {
        Column *column = rest, **link = &runs->first;
        rest = rest->next;
        while (*link && comes_before(*link, column))
            link = &(*link)->next;
        column->next = *link;
        *link = column;
    }
}

Status study_count(Study *study) {
    order_columns(&study->runs);
    choose_quality(study);
    return count_outcomes(study);
}
