#include "table/variant_table.h"

#include <math.h>
#include <string.h>

static const char keys_prefix[] = "keys.";

Status variant_table_create(int64_t rows, VariantTable **table) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *table, 1));
    **table = (VariantTable){.rows = rows, .arena = arena};
    return ARENA_NEW(&(*table)->arena, (*table)->summaries, rows);
}

void pnsim_table_destroy(PnsimTable *table) {
    if (!table)
        return;
    for (int64_t row = 0; table->summaries && row < table->rows; row++)
        summary_destroy(table->summaries[row]);
    arena_free(&table->arena);
}

/* ---- Columns and cells ---- */

TableColumn *variant_table_find(const VariantTable *table, const char *path) {
    const int32_t number = dictionary_find(&table->paths, span_of(path));
    return number >= 0 ? table->columns[number] : NULL;
}

/* Gives the place of `name` in the path. Several times quicker than snprintf. */
static int join(char path[MESSAGE_BYTES], const char *group, const char *name) {
    char *leaf = mempcpy(path, group, strnlen(group, MESSAGE_BYTES / 2));
    if (*group)
        *leaf++ = '.';
    *(char *)mempcpy(leaf, name, strnlen(name, MESSAGE_BYTES / 2 - 2)) = '\0';
    return (int)(leaf - path);
}

Status variant_table_adopt(VariantTable *table, const char *path, int leaf, TableCell *cells,
                           TableColumn **column) {
    int32_t number;
    TRY(ARENA_RESERVE(&table->arena, table->columns, table->room, table->count + 1));
    TRY(ARENA_NEW(&table->arena, *column, 1));
    TRY(dictionary_add(&table->paths, span_of(path), &table->arena, &number));
    **column =
        (TableColumn){.path = table->paths.texts.items[number], .leaf = leaf, .cells = cells};
    table->columns[number] = *column;
    table->count = table->paths.texts.count;
    return PNSIM_OK;
}

Status variant_table_column(VariantTable *table, const char *group, const char *name,
                            TableColumn **column) {
    char path[MESSAGE_BYTES];
    const int leaf = join(path, group, name);
    if ((*column = variant_table_find(table, path)))
        return PNSIM_OK;
    TableCell *cells;
    TRY(ARENA_NEW(&table->arena, cells, table->rows));
    return variant_table_adopt(table, path, leaf, cells, column);
}

const char *table_column_key(const TableColumn *column) {
    const size_t length = strlen(keys_prefix);
    return strncmp(column->path, keys_prefix, length) == 0 ? column->path + length : NULL;
}

const char *table_column_heading(const VariantTable *table, const TableColumn *column) {
    const char *key = table_column_key(column);
    return key && !variant_table_find(table, key) ? key : column->path;
}

double table_column_number(const TableColumn *column, int64_t row) {
    const TableCell cell = column ? column->cells[row] : (TableCell){0};
    if (cell.kind == SUMMARY_COUNT)
        return (double)cell.count;
    return cell.kind == SUMMARY_REAL ? cell.real : NAN;
}

const char *table_column_text(const TableColumn *column, int64_t row) {
    return column && column->cells[row].kind == SUMMARY_TEXT ? column->cells[row].text : NULL;
}

bool table_column_has_numbers(const VariantTable *table, const TableColumn *column) {
    for (int64_t row = 0; row < table->rows; row++)
        if (column->cells[row].kind == SUMMARY_COUNT || column->cells[row].kind == SUMMARY_REAL)
            return true;
    return false;
}

Summary table_cell_figure(TableCell cell) {
    return (Summary){.kind = cell.kind,
                     .count = cell.kind == SUMMARY_COUNT ? cell.count : 0,
                     .real = cell.kind == SUMMARY_REAL ? cell.real : 0,
                     .text = cell.kind == SUMMARY_TEXT ? cell.text : NULL};
}

TableCell number_cell(double number) {
    return number == floor(number) && fabs(number) < 0x1p53 ? count_cell((int64_t)number)
                                                            : real_cell(number);
}

/* ---- Filling a table ---- */

Status variant_table_set(VariantTable *table, TableColumn *column, int64_t row, TableCell cell) {
    if (cell.kind == SUMMARY_TEXT) {
        int32_t number;
        TRY(dictionary_add(&table->texts, span_of(cell.text), &table->arena, &number));
        cell.text = table->texts.texts.items[number];
    }
    column->cells[row] = cell;
    return PNSIM_OK;
}

Status variant_table_put(VariantTable *table, int64_t row, const char *group, const char *name,
                         TableCell cell) {
    TableColumn *column;
    TRY(variant_table_column(table, group, name, &column));
    return variant_table_set(table, column, row, cell);
}

static Status put_group(VariantTable *table, int64_t row, const Summary *group, const char *path) {
    for (const Summary *child = group->first; child; child = child->next) {
        if (child->kind == SUMMARY_GROUP) {
            char inner[MESSAGE_BYTES];
            join(inner, path, child->name);
            TRY(put_group(table, row, child, inner));
        } else {
            TRY(variant_table_put(table, row, path, child->name,
                                  child->kind == SUMMARY_COUNT  ? count_cell(child->count)
                                  : child->kind == SUMMARY_REAL ? real_cell(child->real)
                                                                : text_cell(child->text)));
        }
    }
    return PNSIM_OK;
}

Status variant_table_put_summary(VariantTable *table, int64_t row, const Summary *summary) {
    return put_group(table, row, summary, "");
}

Status variant_table_name(VariantTable *table, int64_t row, const char *label, const char *name) {
    TRY(variant_table_put(table, row, "", "variant", text_cell(label)));
    TRY(variant_table_put(table, row, "", "index", count_cell(row)));
    if (!*name)
        return PNSIM_OK;
    TableColumn *names;
    TRY(variant_table_column(table, "", "name", &names));
    names->is_axis = true;
    return variant_table_set(table, names, row, text_cell(name));
}

static TableCell key_cell(const char *value) {
    char real[REAL_TEXT_BYTES], whole[REAL_TEXT_BYTES];
    double number;
    if (!text_to_real(value, &number))
        return text_cell(*value ? value : "null");
    snprintf(whole, sizeof whole, "%.0f", number);
    const bool reads_back =
        strcmp(value, whole) == 0 || strcmp(value, real_to_text(number, real)) == 0;
    return reads_back ? number_cell(number) : text_cell(value);
}

Status variant_table_put_key(VariantTable *table, int64_t row, const char *key, const char *value,
                             bool is_axis) {
    TableColumn *column;
    TRY(variant_table_column(table, "keys", key, &column));
    column->is_axis = is_axis;
    return variant_table_set(table, column, row, key_cell(value));
}

Status variant_table_put_problem(VariantTable *table, int64_t row, const char *problem,
                                 const char *cause) {
    char text[2 * MESSAGE_BYTES];
    snprintf(text, sizeof text, "%s%s%s", problem, cause ? ": " : "", cause ? cause : "");
    return variant_table_put(table, row, "", "problem", text_cell(text));
}

/* Both columns are always there, so that a query about them does not depend on its answer. */
static Status add_problems(VariantTable *table) {
    TableColumn *obstacles, *problems;
    TRY(variant_table_column(table, "machine", "cannot_be_built", &obstacles));
    TRY(variant_table_column(table, "", "problem", &problems));
    for (int64_t row = 0; row < table->rows; row++)
        if (table_column_text(obstacles, row) && !table_column_text(problems, row))
            TRY(variant_table_put_problem(table, row, "cannot be built",
                                          table_column_text(obstacles, row)));
    return PNSIM_OK;
}

bool row_is_bound(const VariantTable *table, int64_t row) {
    const char *timing = table_column_text(variant_table_find(table, "cost.timing"), row);
    return timing && strcmp(timing, "bound") == 0;
}

/* A bound may be far below the real time, so it cannot win where a simulated design can. */
static Status bar_bounds(VariantTable *table) {
    const TableColumn *problems = variant_table_find(table, "problem");
    bool has_simulated = false;
    for (int64_t row = 0; row < table->rows && !has_simulated; row++)
        has_simulated = table_column_text(variant_table_find(table, "cost.timing"), row) &&
                        !row_is_bound(table, row) && !table_column_text(problems, row);
    for (int64_t row = 0; has_simulated && row < table->rows; row++)
        if (row_is_bound(table, row) && !table_column_text(problems, row))
            TRY(variant_table_put_problem(
                table, row, "timed by a lower bound",
                "to simulate it, raise machine.packet_hops, with machine.timing: packet"));
    return PNSIM_OK;
}

Status variant_table_finish(VariantTable *table, const char *const *headlines) {
    for (; *headlines; headlines++) {
        TableColumn *column = variant_table_find(table, *headlines);
        if (column)
            column->is_headline = true;
    }
    TRY(add_problems(table));
    return bar_bounds(table);
}

/* ---- Reading a table ---- */

static void add_to_summary(const TableColumn *column, TableCell cell, Summary *group) {
    const char *name = column->path;
    for (const char *leaf = name + column->leaf; name < leaf;) {
        char part[MESSAGE_BYTES];
        const size_t length = strcspn(name, ".");
        *(char *)mempcpy(part, name, length) = '\0';
        group = summary_group(group, part);
        name += length + 1;
    }
    if (cell.kind == SUMMARY_COUNT)
        summary_count(group, name, cell.count);
    else if (cell.kind == SUMMARY_REAL)
        summary_real(group, name, cell.real);
    else
        summary_text(group, name, cell.text);
}

Status variant_table_summarise(const VariantTable *table, int64_t row, Summary **summary) {
    if (!(*summary = summary_create()))
        return PNSIM_FAILED;
    for (int64_t i = 0; i < table->count; i++)
        if (table->columns[i]->cells[row].kind != SUMMARY_GROUP)
            add_to_summary(table->columns[i], table->columns[i]->cells[row], *summary);
    return summary_keep_if(arena_status((*summary)->arena), summary);
}

int64_t pnsim_table_rows(const PnsimTable *table) {
    return table->rows;
}

int64_t pnsim_table_columns(const PnsimTable *table) {
    return table->count;
}

const char *pnsim_table_heading(const PnsimTable *table, int64_t column) {
    return column >= 0 && column < table->count
               ? table_column_heading(table, table->columns[column])
               : NULL;
}

PnsimFigure pnsim_table_cell(const PnsimTable *table, int64_t row, int64_t column) {
    const char *heading = pnsim_table_heading(table, column);
    const bool is_inside = heading && row >= 0 && row < table->rows;
    Summary figure =
        table_cell_figure(is_inside ? table->columns[column]->cells[row] : (TableCell){0});
    figure.name = heading ? heading : "";
    return pnsim_summary_figure(&figure);
}

const PnsimSummary *pnsim_table_row(const PnsimTable *table, int64_t row) {
    if (row < 0 || row >= table->rows)
        return NULL;
    if (!table->summaries[row])
        variant_table_summarise(table, row, &table->summaries[row]);
    return table->summaries[row];
}
