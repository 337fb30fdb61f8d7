/* A study as a table: of its variants, in which each figure holds its median, or of its runs. */
#include <math.h>
#include <string.h>

#include "study/figures.h"
#include "study/study.h"
#include "table/order.h"

static bool is_axis(const Study *study, const char *key) {
    for (int64_t i = 0; i < study->axes.count; i++)
        if (strcmp(study->axes.items[i], key) == 0)
            return true;
    return false;
}

static Status put_names(const Study *study, int64_t variant, int64_t row, VariantTable *table) {
    const Column *names = frame_find(&study->variants, "name");
    TRY(variant_table_name(table, row, study->labels->cells[variant].text,
                           names && names->kind == SUMMARY_TEXT ? names->cells[variant].text : ""));
    for (const Column *column = study->variants.first; column; column = column->next) {
        const char *key = study_key_name(column);
        if (key && column->kind == SUMMARY_TEXT)
            TRY(variant_table_put_key(table, row, key, column->cells[variant].text,
                                      is_axis(study, key)));
    }
    return PNSIM_OK;
}

/* A variant has a problem where its median total is unknown, or may still change. */
static Status put_outcomes(const Study *study, int64_t variant, VariantTable *table) {
    const int64_t runs = (int64_t)study_of_variant(study, "runs", variant);
    const int64_t converged = (int64_t)study_of_variant(study, "converged", variant);
    const int64_t failed = (int64_t)study_of_variant(study, "failed", variant);
    const double share = study_of_variant(study, "converged_share", variant);
    TRY(variant_table_put(table, variant, "", "converged",
                          isnan(share) ? (TableCell){0} : count_cell(converged)));
    TRY(variant_table_put(table, variant, "", "runs", count_cell(runs)));
    TRY(variant_table_put(table, variant, "", "failed", count_cell(failed)));
    TRY(variant_table_put(table, variant, "", "converged_share", real_cell(share)));
    if (runs < study->seeds)
        return variant_table_put_problem(table, variant, "runs are still to come", NULL);
    if (2 * failed >= runs)
        return variant_table_put_problem(table, variant, "failed",
                                         study_first_text(study, "message", variant));
    if (!isnan(share) && 2 * converged <= runs)
        return variant_table_put_problem(table, variant, "missed the stop target", NULL);
    return PNSIM_OK;
}

static Status column_for(const Column *figure, VariantTable *table, TableColumn **column) {
    char group[MESSAGE_BYTES];
    const char *slash = strrchr(figure->name, '/');
    snprintf(group, sizeof group, "%.*s", slash ? (int)(slash - figure->name) : 0, figure->name);
    for (char *at = group; (at = strchr(at, '/'));)
        *at = '.';
    return variant_table_column(table, group, slash ? slash + 1 : figure->name, column);
}

static Status put_figure(const Study *study, const Column *figure, VariantTable *table) {
    TableColumn *column;
    TRY(column_for(figure, table, &column));
    column->is_headline = figure == study->quality;
    for (int64_t variant = 0; variant < table->rows; variant++) {
        const char *text =
            figure->kind == SUMMARY_TEXT ? study_first_text(study, figure->name, variant) : NULL;
        const double median = text ? NAN : study_interval(study, figure, variant).median;
        if (text)
            TRY(variant_table_set(table, column, variant, text_cell(text)));
        else if (!isnan(median))
            column->cells[variant] =
                figure->kind == SUMMARY_COUNT ? number_cell(median) : real_cell(median);
    }
    return PNSIM_OK;
}

/* Numbers that have a median, and texts about the machine, for which the first seed speaks. */
static bool describes_variant(const Column *figure) {
    return figure->kind == SUMMARY_TEXT ? strchr(figure->name, '/') != NULL
                                        : figure_named(figure->name)->unit != NULL;
}

static Status fill(const Study *study, VariantTable *table) {
    for (int64_t variant = 0; variant < table->rows; variant++) {
        TRY(put_names(study, variant, variant, table));
        TRY(put_outcomes(study, variant, table));
    }
    for (const Column *figure = study->runs.first; figure; figure = figure->next)
        if (describes_variant(figure))
            TRY(put_figure(study, figure, table));
    const bool has_stop_rule =
        table_column_has_numbers(table, variant_table_find(table, "converged"));
    variant_table_find(table, "converged")->is_headline = has_stop_rule;
    variant_table_find(table, "runs")->is_headline = has_stop_rule || study->failed > 0;
    variant_table_find(table, "failed")->is_headline = study->failed > 0;
    return variant_table_finish(table, (const char *const[]){"presentations", "cost.cycles",
                                                             "cost.seconds", "cost.joules",
                                                             "cost.area_mm2", NULL});
}

static Status tabulate(const Study *study, VariantTable **table) {
    Status status = variant_table_create(study->variants.rows, table);
    if (status == PNSIM_OK)
        status = fill(study, *table);
    return variant_table_keep_if(status, table);
}

PnsimStatus pnsim_study_table(PnsimStudy *study, PnsimTable **table) {
    *table = NULL;
    TRY(study_count(study));
    return tabulate(study, table);
}

static Status fill_runs(const Study *study, VariantTable *table) {
    for (int64_t run = 0; run < table->rows; run++) {
        TRY(put_names(study, run / study->seeds, run, table));
        TRY(variant_table_put(table, run, "", "index", count_cell(run / study->seeds)));
    }
    for (const Column *figure = study->runs.first; figure; figure = figure->next) {
        if (strcmp(figure->name, "variant") == 0) /* the table calls this number `index` */
            continue;
        TableColumn *column;
        TRY(column_for(figure, table, &column));
        column->is_headline = figure == study->quality;
        for (int64_t run = 0; run < table->rows; run++) {
            const Cell cell = figure->cells[run];
            if (figure->kind == SUMMARY_TEXT && *cell.text)
                TRY(variant_table_set(table, column, run, text_cell(cell.text)));
            else if (!isnan(column_number(figure, run)))
                column->cells[run] =
                    figure->kind == SUMMARY_COUNT ? count_cell(cell.count) : real_cell(cell.real);
        }
    }
    return variant_table_finish(table, (const char *const[]){"seed", "status", "presentations",
                                                             "cost.cycles", "cost.joules", NULL});
}

PnsimStatus pnsim_study_runs(PnsimStudy *study, PnsimTable **table) {
    *table = NULL;
    TRY(study_count(study));
    const Status status = variant_table_create(study->runs.rows, table);
    return variant_table_keep_if(status == PNSIM_OK ? fill_runs(study, *table) : status, table);
}

/* ---- The fronts that a study keeps ---- */

static Status mark_fronts(Study *study, VariantTable *table, Arena *scratch) {
    static const char *const fronts[][2] = {{"pareto/presentations", "presentations"},
                                            {"pareto/messages", "messages"},
                                            {"pareto/bits", "bits"},
                                            {"pareto/cycles", "cost.cycles"},
                                            {"pareto/joules", "cost.joules"},
                                            {"pareto/area_mm2", "cost.area_mm2"}};
    TableColumn *quality = NULL;
    if (study->quality)
        TRY(column_for(study->quality, table, &quality));
    for (int i = 0; i < COUNT_OF(fronts); i++) {
        Goal goals[] = {{variant_table_find(table, fronts[i][1]), false},
                        {quality, study->high_is_best}};
        Column *marks;
        RowList rows;
        TRY(frame_column(&study->variants, fronts[i][0], SUMMARY_COUNT, &marks));
        TRY(rows_of_table(table, scratch, &rows));
        TRY(rows_keep_pareto_front(table, (GoalList){goals, COUNT_OF(goals)}, &rows, scratch));
        memset(marks->cells, 0, (size_t)table->rows * sizeof *marks->cells);
        for (int64_t j = 0; j < rows.count; j++)
            marks->cells[rows.items[j]].count = 1;
    }
    return PNSIM_OK;
}

Status study_tally(Study *study) {
    VariantTable *table;
    TRY(pnsim_study_table(study, &table));
    const Status status = mark_fronts(study, table, &table->arena);
    pnsim_table_destroy(table);
    return status;
}
