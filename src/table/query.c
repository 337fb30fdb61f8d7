/* Takes the steps of a query, in the order of the fields of PnsimQuery. */
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/integer.h"
#include "config/key.h"
#include "table/derive.h"
#include "table/formula.h"
#include "table/names.h"
#include "table/order.h"
#include "table/where.h"

typedef struct {
    const PnsimQuery *asked;
    Frame *table; /* it borrows the given table's cells, and gains columns and headlines */
    RowList rows; /* those that are left, in their order */
    GoalList sort;
    Frame *answer;
    Arena scratch;
} Query;

Status blame_option(const char *option, Status status) {
    return status == PNSIM_INVALID ? INVALID("%s: %s", option, pnsim_error()) : status;
}

/* A column that is there already stays as it is. */
static Status copy_column(const Column *column, RowList rows, Frame *to) {
    if (frame_find(to, column->path))
        return PNSIM_OK;
    Column *copy;
    TRY(frame_borrow(to, column, &copy));
    TRY(ARENA_NEW(&to->arena, copy->cells, rows.count));
    for (int64_t i = 0; i < rows.count; i++)
        TRY(frame_set(to, copy, i, column->cells[rows.items[i]]));
    return PNSIM_OK;
}

/* ---- Rows ---- */

static Status read_goal(Frame *table, const char *item, Arena *scratch, Goal *goal) {
    const char *colon = strchrnul(item, ':');
    const char *name = arena_format(scratch, "%.*s", (int)(colon - item), item);
    Column *column;
    TRY(arena_status(scratch));
    if (*item == '-' || *item == '+' ||
        (*colon && strcmp(colon, ":min") != 0 && strcmp(colon, ":max") != 0))
        return INVALID("expected FIGURE, FIGURE:min or FIGURE:max, not '%.80s'", item);
    TRY(formula_read_all(table, name, &column));
    column->is_headline |= !column->is_axis;
    *goal = (Goal){column, *colon ? strcmp(colon, ":max") == 0 : column_is(column, HIGH_IS_BEST)};
    return PNSIM_OK;
}

static Status read_axis(Frame *table, const char *item, Arena *scratch, Goal *goal) {
    (void)scratch;
    Column *column;
    TRY(table_resolve_axis(table, item, &column));
    goal->column = column;
    return PNSIM_OK;
}

static Status read_list(Frame *table, const char *list,
                        Status (*read)(Frame *, const char *, Arena *, Goal *), Arena *arena,
                        GoalList *goals) {
    TextList items;
    TRY(split_list(list, arena, &items));
    TRY(ARENA_NEW(arena, goals->items, items.count));
    for (goals->count = 0; goals->count < items.count; goals->count++)
        TRY(read(table, items.items[goals->count], arena, &goals->items[goals->count]));
    return PNSIM_OK;
}

Status table_read_goals(Frame *table, const char *list, Arena *arena, GoalList *goals) {
    return read_list(table, list, read_goal, arena, goals);
}

Status table_read_axes(Frame *table, const char *list, Arena *arena, GoalList *axes) {
    return read_list(table, list, read_axis, arena, axes);
}

static Status keep_where(Query *query) {
    const int64_t count = query->table->rows;
    int64_t unknown = 0;
    Fit *matches;
    TRY(where_apply(query->table, query->asked->where, &query->scratch, &matches));
    query->rows.count = 0;
    for (int64_t row = 0; row < count; row++) {
        unknown += matches[row].truth == TRUTH_UNKNOWN;
        if (matches[row].truth == TRUTH_YES)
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
    TRY(table_read_axes(query->table, query->asked->best_over, &query->scratch, &keys));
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
            if (column_text(goals.items[i].column, row))
                return INVALID("%s holds text, but a Pareto front needs numbers",
                               column_heading(query->table, goals.items[i].column));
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

/* A cheaper format or rule may simply learn less. */
static void note_unknown_quality(const Query *query) {
    const Frame *table = query->table;
    const Column *lost = frame_find(table, "faults.lost_nodes"), *kinds = frame_find(table, "kind");
    if (!kinds || !table_has_text(table, kinds, "estimate") || query->rows.count == 0)
        return;
    const char *cause = NULL;
    for (int64_t i = table->count; i-- > 0;) {
        const Column *column = table->columns[i];
        const Key *key = column_key(column);
        if (key && key->effect == CHANGES_LEARNING)
            cause = column_name(column);
    }
    for (int64_t row = 0; !cause && row < table->rows; row++)
        if (column_number(lost, row) > 0)
            cause = "losing nodes";
    if (cause)
        notice("%s changes what is learned, but estimates are ranked without their quality; "
               "`pnsim optimize` and `pnsim sweep` measure it",
               cause);
}

static Status choose_rows(Query *query) {
    const PnsimQuery *asked = query->asked;
    if (asked->top < 0)
        return INVALID("--top: expected a whole number from 1 up");
    if (asked->sort)
        TRY(blame_option(
            "--sort", table_read_goals(query->table, asked->sort, &query->scratch, &query->sort)));
    if (asked->where && *asked->where)
        TRY(blame_option("--where", keep_where(query)));
    if (asked->best_over)
        TRY(blame_option("--best-over", keep_best(query)));
    if (asked->pareto)
        TRY(blame_option("--pareto", keep_front(query)));
    if (asked->sort || (asked->top > 0 && !asked->pareto)) {
        note_barred(query, query->sort, "are ranked last");
        TRY(rows_sort(query->table, query->sort, query->rows, &query->scratch));
    }
    if (asked->top > 0)
        query->rows.count = min64(query->rows.count, asked->top);
    if (asked->sort || asked->pareto || (asked->where && *asked->where))
        note_bounds(query);
    if (asked->sort || asked->pareto)
        note_unknown_quality(query);
    return PNSIM_OK;
}

/* ---- Columns ---- */

/* With a baseline, a figure's ratio stands next to it. */
static Status keep_column(Query *query, const Column *column, bool shows_ratio) {
    Column *ratios =
        query->asked->baseline ? frame_find_as(query->table, ROLE_RATIO, column->path) : NULL;
    TRY(copy_column(column, query->rows, query->answer));
    if (!ratios)
        return PNSIM_OK;
    ratios->is_headline |= shows_ratio;
    return copy_column(ratios, query->rows, query->answer);
}

static Status keep_named(Query *query, const char *name) {
    const Frame *table = query->table;
    Column *named = NULL;
    bool is_found = false;
    if (!strchr(name, '*') || strchr(name, ' '))
        TRY(formula_read_all(query->table, name, &named));
    for (int64_t i = 0; i < table->count; i++) {
        Column *column = table->columns[i];
        const bool is_other_end = column->role >= ROLE_LOW && column->role != role_of(name);
        if (named ? column != named : is_other_end || fnmatch(name, column->path, 0) != 0)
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
        const Column *column = frame_find(query->table, caveats[i]);
        bool is_needed = column && column->is_headline;
        for (int64_t row = 0; row < query->rows.count; row++)
            is_needed |= column_text(column, query->rows.items[row]) != NULL;
        if (is_needed)
            TRY(copy_column(column, query->rows, query->answer));
    }
    return PNSIM_OK;
}

static Status keep_listed(Query *query) {
    const Column *labels = frame_find(query->table, "variant");
    TextList names;
    TRY(split_list(query->asked->columns, &query->scratch, &names));
    if (labels)
        TRY(copy_column(labels, query->rows, query->answer));
    for (int64_t i = 0; i < query->table->count; i++)
        if (query->table->columns[i]->is_axis)
            TRY(copy_column(query->table->columns[i], query->rows, query->answer));
    for (int64_t i = 0; i < names.count; i++)
        TRY(keep_named(query, names.items[i]));
    return keep_caveats(query);
}

/* Text has room for only a few ratios. */
static Status keep_all(Query *query) {
    for (int64_t i = 0; i < query->table->count; i++) {
        Column *column = query->table->columns[i];
        column->is_headline |= query->asked->baseline && strcmp(column->path, "speedup") == 0;
        TRY(keep_column(query, column,
                        strcmp(column->path, "cost.joules") == 0 ||
                            strcmp(column->path, "cost.area_mm2") == 0));
    }
    return PNSIM_OK;
}

static Status answer_query(Query *query, const Frame *table) {
    const PnsimQuery *asked = query->asked;
    TRY(rows_of_table(table, &query->scratch, &query->rows));
    TRY(derive_view(table, &query->table));
    TRY(asked->baseline ? blame_option("--baseline", derive_ratios(query->table, asked->baseline,
                                                                   &query->scratch))
                        : derive_scaling(query->table, &query->scratch));
    TRY(choose_rows(query));
    TRY(frame_create(query->rows.count, &query->answer));
    query->answer->is_sample = table->is_sample;
    return asked->columns ? blame_option("--columns", keep_listed(query)) : keep_all(query);
}

PnsimStatus pnsim_table_query(const PnsimTable *table, const PnsimQuery *asked,
                              PnsimTable **answer) {
    Query query = {.asked = asked};
    const Status status = answer_query(&query, table);
    pnsim_table_destroy(query.table);
    arena_free(&query.scratch);
    *answer = query.answer;
    return frame_keep_if(status, answer);
}
