/* Sums up a study's runs as a table of its variants, with medians and their intervals. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "study/study.h"
#include "table/order.h"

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
    if (count == 1) /* This is the usual case in a large grid. */
        return (MedianInterval){*values, NAN, NAN};
    qsort(values, (size_t)count, sizeof *values, compare_reals);
    const double median = (values[(count - 1) / 2] + values[count / 2]) / 2;
    const int64_t depth = interval_depth(count);
    return depth > 0 ? (MedianInterval){median, values[depth - 1], values[count - depth]}
                     : (MedianInterval){median, NAN, NAN};
}

bool has_median(const Column *figure) {
    return figure->kind != SUMMARY_TEXT && figure->figure->unit;
}

static MedianInterval interval_of(const Study *study, const Column *figure, int64_t variant,
                                  double *sample) {
    int64_t count = 0, failed = 0;
    for (int64_t run = variant * study->seeds; run < (variant + 1) * study->seeds; run++) {
        const Outcome outcome =
            column_is(figure, IS_TOTAL) ? study_outcome(study, run) : RUN_FINISHED;
        const double value = column_number(figure, run);
        if (!isnan(value) || outcome == RUN_FAILED)
            sample[count++] =
                outcome == RUN_FAILED || outcome == RUN_UNCONVERGED ? INFINITY : value;
        failed += outcome == RUN_FAILED;
    }
    return median_interval(sample, count > failed ? count : 0);
}

Status study_intervals(const Study *study, const Column *figure, MedianInterval *intervals) {
    Arena scratch = {0};
    double *sample;
    TRY(ARENA_NEW(&scratch, sample, study->seeds));
    for (int64_t variant = 0; variant < study->variants.rows; variant++)
        intervals[variant] = interval_of(study, figure, variant, sample);
    arena_free(&scratch);
    return PNSIM_OK;
}

/* ---- Tables ---- */

enum { CONVERGED, RUNS, FAILED_RUNS, CONVERGED_SHARE, OUTCOME_FIGURES };
static const Figure outcome_figures[OUTCOME_FIGURES] = {
    [CONVERGED] = {"converged", "runs", HIGH_IS_BEST},
    [RUNS] = {"runs", "runs", 0},
    [FAILED_RUNS] = {"failed", "runs", 0},
    [CONVERGED_SHARE] = {"converged_share", "1", HIGH_IS_BEST | IS_SHARE}};

static bool is_axis(const Study *study, const char *key) {
    for (int64_t i = 0; i < study->axes.count; i++)
        if (strcmp(study->axes.items[i], key) == 0)
            return true;
    return false;
}

static Status put_names(const Study *study, int64_t variant, int64_t row, Frame *table) {
    TRY(table_name_row(table, row, study_text(study->labels, variant),
                       study_text(frame_find(&study->variants, "name"), variant)));
    for (int64_t i = 0; i < study->variants.count; i++) {
        const Column *key = study->variants.columns[i];
        if (key->role == ROLE_KEY)
            TRY(table_put_key(table, row, column_name(key), study_text(key, variant),
                              is_axis(study, column_name(key))));
    }
    return frame_put(table, row, "index", count_cell(variant));
}

/* A variant has a problem where its median total is unknown, or may still change. */
static Status put_outcomes(const Study *study, int64_t variant, Frame *table) {
    int64_t counts[RUN_UNCONVERGED + 1] = {0};
    for (int64_t seed = 0; seed < study->seeds; seed++)
        counts[study_outcome(study, variant * study->seeds + seed)]++;
    const int64_t runs = study->seeds - counts[RUN_PENDING], converged = counts[RUN_CONVERGED];
    const bool has_rule = converged + counts[RUN_UNCONVERGED] > 0;
    const Cell cells[OUTCOME_FIGURES] = {
        [CONVERGED] = has_rule ? count_cell(converged) : (Cell){0},
        [RUNS] = count_cell(runs),
        [FAILED_RUNS] = count_cell(counts[RUN_FAILED]),
        [CONVERGED_SHARE] = real_cell(has_rule ? (double)converged / (double)runs : NAN)};
    for (int i = 0; i < OUTCOME_FIGURES; i++) {
        Column *column;
        TRY(frame_column(table, outcome_figures[i].pattern, &column));
        column->figure = &outcome_figures[i];
        column->is_headline |= ((i == CONVERGED || i == RUNS) && has_rule) ||
                               ((i == FAILED_RUNS || i == RUNS) && counts[RUN_FAILED] > 0);
        TRY(frame_set(table, column, variant, cells[i]));
    }
    if (runs < study->seeds)
        return table_put_problem(table, variant, "runs are still to come", NULL);
    if (2 * counts[RUN_FAILED] >= runs)
        return table_put_problem(table, variant, "failed",
                                 study_first_text(study, "message", variant));
    if (has_rule && 2 * converged <= runs)
        return table_put_problem(table, variant, "missed the stop target", NULL);
    return PNSIM_OK;
}

/* The first seed speaks for all. */
static Status put_texts(const Study *study, const Column *figure, Frame *table) {
    for (int64_t variant = 0; variant < table->rows; variant++) {
        const char *text = study_first_text(study, figure->path, variant);
        TRY(frame_put(table, variant, figure->path, text ? text_cell(text) : (Cell){0}));
    }
    return PNSIM_OK;
}

static Status put_statistic(const Column *figure, ColumnRole role, const MedianInterval *intervals,
                            Frame *table) {
    Column *column;
    TRY(frame_column_as(table, role, figure->path, &column));
    for (int64_t row = 0; row < table->rows; row++) {
        const double value = role == ROLE_LOW    ? intervals[row].low
                             : role == ROLE_HIGH ? intervals[row].high
                                                 : intervals[row].median;
        if (!isnan(value))
            column->cells[row] = (figure->kind == SUMMARY_COUNT ? number_cell : real_cell)(value);
    }
    return PNSIM_OK;
}

static Status fill_variants(const Study *study, bool has_intervals, Frame *table) {
    MedianInterval *intervals;
    TRY(ARENA_NEW(&table->arena, intervals, table->rows));
    for (int64_t variant = 0; variant < table->rows; variant++) {
        TRY(put_names(study, variant, variant, table));
        TRY(put_outcomes(study, variant, table));
    }
    for (int64_t i = 0; i < study->runs.count; i++) {
        const Column *figure = study->runs.columns[i];
        if (figure->kind == SUMMARY_TEXT && !column_is(figure, IS_PER_SEED))
            TRY(put_texts(study, figure, table));
        if (!has_median(figure))
            continue;
        TRY(study_intervals(study, figure, intervals));
        TRY(put_statistic(figure, ROLE_FIGURE, intervals, table));
        for (ColumnRole end = ROLE_LOW; has_intervals && end <= ROLE_HIGH; end++)
            TRY(put_statistic(figure, end, intervals, table));
    }
    return table_finish(table, IN_STUDIES);
}

PnsimStatus pnsim_study_table(PnsimStudy *study, PnsimTable **table) {
    *table = NULL;
    TRY(study_count(study));
    const bool has_intervals = interval_depth(study->seeds) > 0;
    const Status status = frame_create(study->variants.rows, table);
    return frame_keep_if(status == PNSIM_OK ? fill_variants(study, has_intervals, *table) : status,
                         table);
}

static Status fill_runs(const Study *study, Frame *table) {
    for (int64_t run = 0; run < table->rows; run++)
        TRY(put_names(study, run / study->seeds, run, table));
    for (int64_t i = 0; i < study->runs.count; i++) {
        const Column *figure = study->runs.columns[i];
        if (strcmp(figure->path, "variant") == 0) /* The table calls this number `index`. */
            continue;
        Column *column;
        TRY(frame_column(table, figure->path, &column));
        column->is_headline = figure == study->statuses || strcmp(figure->path, "seed") == 0;
        for (int64_t run = 0; run < table->rows; run++)
            TRY(frame_set(table, column, run, figure->cells[run]));
    }
    return table_finish(table, IN_STUDIES);
}

PnsimStatus pnsim_study_runs(PnsimStudy *study, PnsimTable **table) {
    *table = NULL;
    TRY(study_count(study));
    const Status status = frame_create(study->runs.rows, table);
    return frame_keep_if(status == PNSIM_OK ? fill_runs(study, *table) : status, table);
}

/* ---- What the file keeps of each variant ---- */

static Status mark_front(Study *study, Frame *table, const Column *cost) {
    const Column *quality = table_quality(table);
    Goal goals[] = {{cost, false}, {quality, quality && column_is(quality, HIGH_IS_BEST)}};
    char path[MESSAGE_BYTES];
    RowList rows;
    snprintf(path, sizeof path, "pareto.%s", column_leaf(cost));
    TRY(rows_of_table(table, &table->arena, &rows));
    TRY(rows_keep_pareto_front(table, (GoalList){goals, COUNT_OF(goals)}, &rows, &table->arena));
    for (int64_t variant = 0; variant < table->rows; variant++)
        TRY(frame_put(&study->variants, variant, path, count_cell(0)));
    for (int64_t i = 0; i < rows.count; i++)
        TRY(frame_put(&study->variants, rows.items[i], path, count_cell(1)));
    return PNSIM_OK;
}

static Status keep_tallies(Study *study, Frame *table) {
    TRY(fill_variants(study, false, table));
    for (int i = 0; i < OUTCOME_FIGURES; i++) {
        const Column *column = frame_find(table, outcome_figures[i].pattern);
        for (int64_t row = 0; row < table->rows; row++)
            TRY(frame_put(&study->variants, row, column->path,
                          column->cells[row].kind == CELL_EMPTY ? count_cell(0)
                                                                : column->cells[row]));
    }
    for (int64_t i = 0; i < table->count; i++)
        if (column_is(table->columns[i], IS_COST))
            TRY(mark_front(study, table, table->columns[i]));
    return PNSIM_OK;
}

Status study_tally(Study *study) {
    TRY(study_count(study));
    Frame table = {.rows = study->variants.rows};
    const Status status = keep_tallies(study, &table);
    arena_free(&table.arena);
    return status;
}
