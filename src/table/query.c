/* The steps of a query, in the order that docs/sweeps.md gives. */
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "table/derive.h"
#include "table/names.h"
#include "table/order.h"
#include "table/where.h"

typedef struct {
    const PnsimQuery *asked;
    VariantTable *table; /* it borrows the given table's cells, and gains columns and headlines */
    RowList rows;        /* those that are left, in their order */
    GoalList sort;
    VariantTable *answer;
    Arena scratch;
} Query;

static Status blame(const char *option, Status status) {
    return status == PNSIM_INVALID ? INVALID("%s: %s", option, pnsim_error()) : status;
}

static Status add_like(VariantTable *table, const TableColumn *other, TableCell *cells,
                       TableColumn **column) {
    TRY(variant_table_adopt(table, other->path, other->leaf, cells, column));
    (*column)->is_axis = other->is_axis;
    (*column)->is_headline = other->is_headline;
    return PNSIM_OK;
}

/* A column that is there already stays as it is. */
static Status copy_column(const TableColumn *column, RowList rows, VariantTable *to) {
    if (variant_table_find(to, column->path))
        return PNSIM_OK;
    TableCell *cells;
    TableColumn *copy;
    TRY(ARENA_NEW(&to->arena, cells, rows.count));
    TRY(add_like(to, column, cells, &copy));
    for (int64_t i = 0; i < rows.count; i++)
        TRY(variant_table_set(to, copy, i, column->cells[rows.items[i]]));
    return PNSIM_OK;
}

/* ---- Rows ---- */

static Status read_goal(VariantTable *table, const char *item, Arena *scratch, Goal *goal) {
    const char *colon = strchrnul(item, ':');
    const char *name = arena_format(scratch, "%.*s", (int)(colon - item), item);
    TableColumn *column;
    TRY(arena_status(scratch));
    if (*item == '-' || *item == '+' ||
        (*colon && strcmp(colon, ":min") != 0 && strcmp(colon, ":max") != 0))
        return INVALID("expected FIGURE, FIGURE:min or FIGURE:max, not '%.80s'", item);
    TRY(table_resolve(table, name, &column));
    column->is_headline |= !column->is_axis;
    *goal = (Goal){column, *colon ? strcmp(colon, ":max") == 0 : table_high_is_best(column)};
    return PNSIM_OK;
}

static Status read_axis(VariantTable *table, const char *item, Arena *scratch, Goal *goal) {
    (void)scratch;
    TableColumn *column;
    TRY(table_resolve_axis(table, item, &column));
    goal->column = column;
    return PNSIM_OK;
}

static Status read_list(VariantTable *table, const char *list,
                        Status (*read)(VariantTable *, const char *, Arena *, Goal *), Arena *arena,
                        GoalList *goals) {
    TextList items;
    TRY(split_list(list, arena, &items));
    TRY(ARENA_NEW(arena, goals->items, items.count));
    for (goals->count = 0; goals->count < items.count; goals->count++)
        TRY(read(table, items.items[goals->count], arena, &goals->items[goals->count]));
    return PNSIM_OK;
}

Status table_read_goals(VariantTable *table, const char *list, Arena *arena, GoalList *goals) {
    return read_list(table, list, read_goal, arena, goals);
}

static Status keep_where(Query *query) {
    const int64_t count = query->table->rows;
    int64_t unknown = 0;
    Truth *truths;
    TRY(ARENA_NEW(&query->scratch, truths, count));
    memset(truths, TRUTH_YES, (size_t)count);
    for (const char *const *condition = query->asked->where; *condition; condition++)
        TRY(where_apply(query->table, *condition, truths, &query->scratch));
    query->rows.count = 0;
    for (int64_t row = 0; row < count; row++) {
        unknown += truths[row] == TRUTH_UNKNOWN;
        if (truths[row] == TRUTH_YES)
            query->rows.items[query->rows.count++] = row;
    }
    if (unknown > 0)
        notice(
            "--where leaves out %" PRId64 " of %" PRId64
            " variants, because they lack a figure that it compares, or have only a bound for it",
            unknown, count);
    if (query->rows.count == 0)
        notice("none of the %" PRId64 " variants meets --where", count);
    return PNSIM_OK;
}

static Status keep_best(Query *query) {
    if (query->sort.count == 0)
        return INVALID("add --sort FIGURE, to say which value of the key is the best");
    RowList *rows = &query->rows;
    GoalList keys;
    int64_t *groups, kept = 0;
    bool *is_taken;
    TRY(read_list(query->table, query->asked->best_over, read_axis, &query->scratch, &keys));
    TRY(rows_group(query->table, keys, &query->scratch, &groups));
    TRY(ARENA_NEW(&query->scratch, is_taken, query->table->rows));
    TRY(rows_sort(query->table, query->sort, *rows, &query->scratch));
    for (int64_t i = 0; i < rows->count; i++) {
        const int64_t row = rows->items[i];
        if (!is_taken[groups[row]])
            rows->items[kept++] = row;
        is_taken[groups[row]] = true;
    }
    rows->count = kept;
    return PNSIM_OK;
}

static int64_t count_barred(const Query *query, GoalList goals) {
    int64_t barred = 0;
    for (int64_t i = 0; i < query->rows.count; i++)
        barred += !row_can_win(query->table, goals, query->rows.items[i]);
    return barred;
}

static void note_barred(const Query *query, GoalList goals, const char *fate) {
    const int64_t barred = count_barred(query, goals);
    if (barred > 0)
        notice("%" PRId64 " of %" PRId64 " variants %s, because they failed, missed the stop "
               "target, cannot be built, are timed by a lower bound or lack a figure",
               barred, query->rows.count, fate);
}

static Status keep_front(Query *query) {
    GoalList goals;
    TRY(table_read_goals(query->table, query->asked->pareto, &query->scratch, &goals));
    if (goals.count < 2)
        return INVALID("give two or more figures, as in cost.joules,cost.seconds");
    for (int64_t i = 0; i < goals.count; i++)
        for (int64_t row = 0; row < query->table->rows; row++)
            if (table_column_text(goals.items[i].column, row))
                return INVALID("%s holds text, but a Pareto front needs numbers",
                               table_column_heading(query->table, goals.items[i].column));
    note_barred(query, goals, "are left off the Pareto front");
    return rows_keep_pareto_front(query->table, goals, &query->rows, &query->scratch);
}

/* Bounds compete only where no simulated design can. */
static void note_bounds(const Query *query) {
    int64_t bounds = 0;
    for (int64_t i = 0; i < query->rows.count; i++)
        bounds += row_is_bound(query->table, query->rows.items[i]) &&
                  row_can_win(query->table, (GoalList){0}, query->rows.items[i]);
    if (bounds > 0)
        notice("this answer compares lower bounds on time, and a simulation may give another; "
               "see machine.timing and machine.packet_hops");
}

static Status choose_rows(Query *query) {
    const PnsimQuery *asked = query->asked;
    if (asked->top < 0)
        return INVALID("--top: expected a whole number from 1 up");
    if (asked->sort)
        TRY(blame("--sort",
                  table_read_goals(query->table, asked->sort, &query->scratch, &query->sort)));
    if (asked->where && *asked->where)
        TRY(blame("--where", keep_where(query)));
    if (asked->best_over)
        TRY(blame("--best-over", keep_best(query)));
    if (asked->pareto)
        TRY(blame("--pareto", keep_front(query)));
    if (asked->sort || (asked->top > 0 && !asked->pareto)) {
        note_barred(query, query->sort, "are ranked last");
        TRY(rows_sort(query->table, query->sort, query->rows, &query->scratch));
    }
    if (asked->top > 0)
        query->rows.count = min64(query->rows.count, asked->top);
    if (asked->sort || asked->pareto || (asked->where && *asked->where))
        note_bounds(query);
    return PNSIM_OK;
}

/* ---- Columns ---- */

/* With a baseline, a figure's ratio stands next to it. */
static Status keep_column(Query *query, const TableColumn *column, bool shows_ratio) {
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, RATIO_GROUP "%s", column->path);
    TableColumn *ratios = query->asked->baseline ? variant_table_find(query->table, path) : NULL;
    TRY(copy_column(column, query->rows, query->answer));
    if (!ratios)
        return PNSIM_OK;
    ratios->is_headline |= shows_ratio;
    return copy_column(ratios, query->rows, query->answer);
}

static Status keep_named(Query *query, const char *name) {
    const VariantTable *table = query->table;
    TableColumn *named = NULL;
    bool is_found = false;
    if (!strchr(name, '*'))
        TRY(table_resolve(table, name, &named));
    for (int64_t i = 0; i < table->count; i++) {
        TableColumn *column = table->columns[i];
        if (named ? column != named : fnmatch(name, column->path, 0) != 0)
            continue;
        is_found = column->is_headline = true;
        TRY(keep_column(query, column, true));
    }
    return is_found ? PNSIM_OK : INVALID("no column's full name matches '%.80s'", name);
}

/* What says how far to trust a row stays in every answer, where it has anything to say. */
static Status keep_caveats(Query *query) {
    static const char *const caveats[] = {"converged", "runs", "failed", "problem"};
    for (int i = 0; i < COUNT_OF(caveats); i++) {
        const TableColumn *column = variant_table_find(query->table, caveats[i]);
        bool is_needed = column && column->is_headline;
        for (int64_t row = 0; row < query->rows.count; row++)
            is_needed |= table_column_text(column, query->rows.items[row]) != NULL;
        if (is_needed)
            TRY(copy_column(column, query->rows, query->answer));
    }
    return PNSIM_OK;
}

static Status keep_listed(Query *query) {
    const TableColumn *labels = variant_table_find(query->table, "variant");
    TextList names;
    TRY(split_list(query->asked->columns, &query->scratch, &names));
    if (labels)
        TRY(copy_column(labels, query->rows, query->answer));
    for (int64_t i = 0; i < names.count; i++)
        TRY(keep_named(query, names.items[i]));
    return keep_caveats(query);
}

/* Text has room for only a few ratios. */
static Status keep_all(Query *query) {
    for (int64_t i = 0; i < query->table->count; i++) {
        TableColumn *column = query->table->columns[i];
        column->is_headline |= query->asked->baseline && strcmp(column->path, "speedup") == 0;
        TRY(keep_column(query, column,
                        strcmp(column->path, "cost.joules") == 0 ||
                            strcmp(column->path, "cost.area_mm2") == 0));
    }
    return PNSIM_OK;
}

static Status answer_query(Query *query, const VariantTable *table) {
    const PnsimQuery *asked = query->asked;
    TRY(rows_of_table(table, &query->scratch, &query->rows));
    TRY(variant_table_create(table->rows, &query->table));
    for (int64_t i = 0; i < table->count; i++)
        TRY(add_like(query->table, table->columns[i], table->columns[i]->cells,
                     &(TableColumn *){0}));
    TRY(derive_energy_delay(query->table));
    TRY(asked->baseline
            ? blame("--baseline", derive_ratios(query->table, asked->baseline, &query->scratch))
            : derive_scaling(query->table, &query->scratch));
    TRY(choose_rows(query));
    TRY(variant_table_create(query->rows.count, &query->answer));
    return asked->columns ? blame("--columns", keep_listed(query)) : keep_all(query);
}

PnsimStatus pnsim_table_query(const PnsimTable *table, const PnsimQuery *asked,
                              PnsimTable **answer) {
    Query query = {.asked = asked};
    const Status status = answer_query(&query, table);
    pnsim_table_destroy(query.table);
    arena_free(&query.scratch);
    *answer = query.answer;
    return variant_table_keep_if(status, answer);
}
