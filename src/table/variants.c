#include "table/variants.h"

#include <math.h>
#include <string.h>

const Key *column_key(const Column *column) {
    return column->role == ROLE_KEY ? key_at(key_named(column_name(column))) : NULL;
}

const char *column_heading(const Frame *table, const Column *column) {
    return column->role == ROLE_KEY && !frame_find(table, column_name(column)) ? column_name(column)
                                                                               : column->path;
}

Status table_name_row(Frame *table, int64_t row, const char *label, const char *name) {
    TRY(frame_put(table, row, "variant", text_cell(label)));
    TRY(frame_put(table, row, "index", count_cell(row)));
    if (!*name)
        return PNSIM_OK;
    Column *names;
    TRY(frame_column(table, "name", &names));
    names->is_axis = true;
    return frame_set(table, names, row, text_cell(name));
}

Cell key_cell(const char *value) {
    char real[REAL_TEXT_BYTES], whole[REAL_TEXT_BYTES];
    double number;
    if (strcmp(value, "100%") == 0) /* A share of parts is written so, since 1 could be a count. */
        return count_cell(1);
    if (!text_to_real(value, &number))
        return text_cell(*value ? value : "null");
    snprintf(whole, sizeof whole, "%.0f", number);
    const bool reads_back =
        strcmp(value, whole) == 0 || strcmp(value, real_to_text(number, real)) == 0;
    return reads_back ? number_cell(number) : text_cell(value);
}

Status table_put_key(Frame *table, int64_t row, const char *key, const char *value, bool is_axis) {
    Column *column;
    TRY(frame_column_as(table, ROLE_KEY, key, &column));
    column->is_axis = is_axis;
    return frame_set(table, column, row, key_cell(value));
}

Status table_put_problem(Frame *table, int64_t row, const char *problem, const char *cause) {
    char text[2 * MESSAGE_BYTES];
    snprintf(text, sizeof text, "%s%s%s", problem, cause ? ": " : "", cause ? cause : "");
    return frame_put(table, row, "problem", text_cell(text));
}

/* Both columns are always there, so that a query about them does not depend on its answer. */
static Status add_problems(Frame *table) {
    Column *obstacles, *problems;
    TRY(frame_column(table, "machine.cannot_be_built", &obstacles));
    TRY(frame_column(table, "problem", &problems));
    for (int64_t row = 0; row < table->rows; row++)
        if (column_text(obstacles, row) && !column_text(problems, row))
            TRY(table_put_problem(table, row, "cannot be built", column_text(obstacles, row)));
    return PNSIM_OK;
}

/* A machine without faults reports none, but it must compare with those that do. */
static void count_no_faults(Frame *table) {
    const Column *pns = frame_find(table, "machine.pns");
    for (int64_t i = 0; pns && i < table->count; i++) {
        Column *column = table->columns[i];
        const bool is_yield = strcmp(column->path, "cost.yield") == 0;
        if (!is_yield && strncmp(column->path, "faults.", strlen("faults.")) != 0)
            continue;
        const bool is_living = strcmp(column->path, "faults.living_pns") == 0;
        for (int64_t row = 0; row < table->rows; row++)
            if (column->cells[row].kind == CELL_EMPTY && column_number(pns, row) > 0)
                column->cells[row] = is_yield    ? real_cell(1)
                                     : is_living ? pns->cells[row]
                                                 : count_cell(0);
    }
}

bool row_is_bound(const Frame *table, int64_t row) {
    const char *timing = column_text(frame_find(table, "cost.timing"), row);
    return timing && strcmp(timing, "bound") == 0;
}

/* A bound may be far below the real time, so it cannot win where a simulated design can. */
static Status bar_bounds(Frame *table) {
    const Column *problems = frame_find(table, "problem");
    bool has_simulated = false;
    for (int64_t row = 0; row < table->rows && !has_simulated; row++)
        has_simulated = column_text(frame_find(table, "cost.timing"), row) &&
                        !row_is_bound(table, row) && !column_text(problems, row);
    for (int64_t row = 0; has_simulated && row < table->rows; row++)
        if (row_is_bound(table, row) && !column_text(problems, row))
            TRY(table_put_problem(
                table, row, "timed by a lower bound",
                "to simulate it, raise machine.packet_hops, with machine.timing: packet"));
    return PNSIM_OK;
}

/*
 * Of the metrics that the most variants have, those of held-out rows say the most. Accuracy on the
 * training rows says the least, as it tends to 1.
 */
Column *table_quality(const Frame *table) {
    static const char *const qualities[] = {"metrics.test.accuracy",
                                            "metrics.test.rms_error",
                                            "metrics.test.quantization_error",
                                            "metrics.validation.accuracy",
                                            "metrics.validation.rms_error",
                                            "metrics.validation.quantization_error",
                                            "metrics.quantization_error",
                                            "metrics.rms_error",
                                            "metrics.accuracy"};
    Column *quality = NULL;
    int64_t most = -1;
    for (int i = 0; i < COUNT_OF(qualities); i++) {
        Column *column = frame_find(table, qualities[i]);
        int64_t count = 0;
        for (int64_t row = 0; column && row < table->rows; row++)
            count += column->cells[row].kind != CELL_EMPTY;
        if (column && count > most) {
            quality = column;
            most = count;
        }
    }
    return quality;
}

Status table_finish(Frame *table, FigureTrait headlines) {
    const Column *quality = table_quality(table);
    for (int64_t i = 0; i < table->count; i++) {
        Column *column = table->columns[i];
        column->is_headline |=
            column == quality || (column->role == ROLE_FIGURE && column_is(column, headlines));
    }
    count_no_faults(table);
    TRY(add_problems(table));
    return bar_bounds(table);
}

/* ---- Reading a table ---- */

int64_t pnsim_table_rows(const PnsimTable *table) {
    return table->rows;
}

int64_t pnsim_table_columns(const PnsimTable *table) {
    return table->count;
}

const char *pnsim_table_heading(const PnsimTable *table, int64_t column) {
    return column >= 0 && column < table->count ? column_heading(table, table->columns[column])
                                                : NULL;
}

PnsimFigure pnsim_table_cell(const PnsimTable *table, int64_t row, int64_t column) {
    const char *heading = pnsim_table_heading(table, column);
    const bool is_inside = heading && row >= 0 && row < table->rows;
    Summary figure = cell_figure(is_inside ? table->columns[column]->cells[row] : (Cell){0});
    figure.name = heading ? heading : "";
    return pnsim_summary_figure(&figure);
}

const PnsimSummary *pnsim_table_row(const PnsimTable *table, int64_t row) {
    if (row < 0 || row >= table->rows)
        return NULL;
    if (!table->summaries[row])
        frame_summarise(table, row, &table->summaries[row]);
    return table->summaries[row];
}
