#include "table/derive.h"

#include <math.h>
#include <string.h>

#include "config/key.h"
#include "table/names.h"
#include "table/order.h"

static const Figure energy_delay = {"energy_delay", "J s", IS_TIMED};
static const Figure speedup_figure = {"speedup", "1", HIGH_IS_BEST | IS_TIMED};
static const Figure efficiency_figure = {"efficiency", "1", HIGH_IS_BEST | IS_TIMED};

/* The cells are new, since the table may have borrowed a column of that name. */
static Status add_column(Frame *table, const char *path, const Figure *figure, Cell **cells) {
    TRY(ARENA_NEW(&table->arena, *cells, table->rows));
    const Column added = {.path = path, .role = role_of(path), .figure = figure, .cells = *cells};
    return frame_borrow(table, &added, &(Column *){0});
}

static Cell cell_if_finite(double real) {
    return isfinite(real) ? real_cell(real) : (Cell){0};
}

static Status derive_energy_delay(Frame *table) {
    const Column *joules = frame_find(table, "cost.joules");
    const Column *seconds = frame_find(table, "cost.seconds");
    Cell *products;
    if (!joules || !seconds)
        return PNSIM_OK;
    TRY(add_column(table, energy_delay.pattern, &energy_delay, &products));
    for (int64_t row = 0; row < table->rows; row++)
        products[row] = real_cell(column_number(joules, row) * column_number(seconds, row));
    return PNSIM_OK;
}

Status derive_view(const Frame *table, Frame **view) {
    TRY(frame_create(table->rows, view));
    (*view)->is_sample = table->is_sample;
    for (int64_t i = 0; i < table->count; i++)
        TRY(frame_borrow(*view, table->columns[i], &(Column *){0}));
    return derive_energy_delay(*view);
}

/* Gives each row the first of the `candidates` that differs from it only in `free` axes, or -1. */
static Status pair_rows(const Frame *table, GoalList free, RowList candidates, Arena *scratch,
                        int64_t **partners) {
    int64_t *first;
    TRY(rows_group(table, free, scratch, partners));
    TRY(ARENA_NEW(scratch, first, table->rows));
    for (int64_t group = 0; group < table->rows; group++)
        first[group] = -1;
    for (int64_t i = candidates.count; i-- > 0;)
        first[(*partners)[candidates.items[i]]] = candidates.items[i];
    for (int64_t row = 0; row < table->rows; row++)
        (*partners)[row] = first[(*partners)[row]];
    return PNSIM_OK;
}

/* NAN unless both are finite. */
static double quotient(const Column *column, int64_t above, int64_t below) {
    if (above < 0 || below < 0)
        return NAN;
    const double top = column_number(column, above);
    const double bottom = column_number(column, below);
    return isfinite(top) && isfinite(bottom) ? top / bottom : NAN;
}

static Status add_speedup(Frame *table, const int64_t *partners) {
    const Column *seconds = frame_find(table, "cost.seconds");
    const Column *pns = frame_find(table, "machine.pns");
    Cell *speedups, *efficiencies;
    TRY(add_column(table, speedup_figure.pattern, &speedup_figure, &speedups));
    TRY(add_column(table, efficiency_figure.pattern, &efficiency_figure, &efficiencies));
    for (int64_t row = 0; row < table->rows; row++) {
        const double speedup = quotient(seconds, partners[row], row);
        speedups[row] = cell_if_finite(speedup);
        efficiencies[row] = cell_if_finite(speedup / quotient(pns, row, partners[row]));
    }
    return PNSIM_OK;
}

static bool has_ratio(const Frame *table, const Column *column) {
    return column->role == ROLE_FIGURE && strcmp(column->path, "index") != 0 &&
           column_has_numbers(table, column);
}

static Status add_ratios(Frame *table, const int64_t *partners) {
    for (int64_t i = 0, count = table->count; i < count; i++) {
        const Column *column = table->columns[i];
        if (!has_ratio(table, column))
            continue;
        char path[MESSAGE_BYTES];
        Cell *ratios;
        snprintf(path, sizeof path, "%s%s", role_prefixes[ROLE_RATIO], column->path);
        TRY(add_column(table, path, column->figure, &ratios));
        for (int64_t row = 0; row < table->rows; row++)
            ratios[row] = cell_if_finite(quotient(column, row, partners[row]));
    }
    return PNSIM_OK;
}

static void keep_equal(const Column *column, const char *text, RowList *rows) {
    double number;
    int64_t kept = 0;
    if (!text_to_share(text, &number))
        number = NAN;
    for (int64_t i = 0; i < rows->count; i++)
        if (table_cell_is(column, rows->items[i], text, number))
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

/* A name may hold commas and equals signs, which then separate nothing. */
static bool is_a_name(const Frame *table, const char *text) {
    const Column *names = frame_find(table, "name");
    return names && table_has_text(table, names, text);
}

/* A part is KEY=VALUE, or the name of a named variant. */
static Status read_part(const Frame *table, const char *part, Arena *scratch, Goal *axis,
                        RowList *rows) {
    const char *equals = strchr(part, '='), *value = part;
    Column *column = frame_find(table, "name");
    if (equals && !is_a_name(table, part)) {
        const Span key = span_trim((Span){part, equals - part});
        const char *name = arena_format(scratch, "%.*s", (int)key.length, key.text);
        TRY(arena_status(scratch));
        TRY(table_resolve_axis(table, name, &column));
        value = equals + 1 + strspn(equals + 1, "= ");
    } else if (!column) {
        return INVALID("expected a variant's keys, as in machine.pns=1, not '%.80s'", part);
    }
    axis->column = column;
    keep_equal(column, value, rows);
    if (rows->count > 0)
        return PNSIM_OK;
    if (!text_to_share(value, &(double){0}))
        TRY(table_check_value(table, column, value));
    return INVALID("no variant has %.200s", part);
}

/* A whole label comes first, since a name or a path in it may hold commas. */
static Status find_partners(const Frame *table, const char *baseline, Arena *scratch,
                            int64_t **partners) {
    RowList rows;
    TRY(rows_of_table(table, scratch, &rows));
    keep_equal(frame_find(table, "variant"), baseline, &rows);
    if (rows.count > 0) {
        TRY(ARENA_NEW(scratch, *partners, table->rows));
        for (int64_t row = 0; row < table->rows; row++)
            (*partners)[row] = rows.items[0];
        return PNSIM_OK;
    }
    TextList parts = {&baseline, 1};
    GoalList named = {0};
    TRY(rows_of_table(table, scratch, &rows));
    if (!is_a_name(table, baseline))
        TRY(split_list(baseline, scratch, &parts));
    TRY(ARENA_NEW(scratch, named.items, parts.count));
    for (; named.count < parts.count; named.count++)
        TRY(read_part(table, parts.items[named.count], scratch, &named.items[named.count], &rows));
    return pair_rows(table, named, rows, scratch, partners);
}

static void warn_of_problems(const Frame *table, const int64_t *partners) {
    const Column *problems = frame_find(table, "problem");
    for (int64_t row = 0; row < table->rows; row++)
        if (partners[row] >= 0 && column_text(problems, partners[row])) {
            notice("the baseline %s has a problem: %s",
                   column_text(frame_find(table, "variant"), partners[row]),
                   column_text(problems, partners[row]));
            return;
        }
}

Status derive_ratios(Frame *table, const char *baseline, Arena *scratch) {
    int64_t *partners;
    TRY(find_partners(table, baseline, scratch, &partners));
    warn_of_problems(table, partners);
    TRY(add_ratios(table, partners));
    return add_speedup(table, partners);
}

Status derive_scaling(Frame *table, Arena *scratch) {
    Goal key = {frame_find(table, "keys.machine.pns"), false};
    Goal size[] = {{frame_find(table, "machine.pns"), false},
                   {frame_find(table, "cost.seconds"), false}};
    if (!key.column || !key.column->is_axis || table->is_sample || frame_find(table, "speedup"))
        return PNSIM_OK;
    RowList rows;
    int64_t *partners;
    TRY(rows_of_table(table, scratch, &rows));
    TRY(rows_sort(table, (GoalList){size, COUNT_OF(size)}, rows, scratch));
    TRY(pair_rows(table, (GoalList){&key, 1}, rows, scratch, &partners));
    return add_speedup(table, partners);
}
