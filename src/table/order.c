#include "table/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Status rows_of_table(const Frame *table, Arena *arena, RowList *rows) {
    TRY(ARENA_NEW(arena, rows->items, table->rows));
    for (rows->count = 0; rows->count < table->rows; rows->count++)
        rows->items[rows->count] = rows->count;
    return PNSIM_OK;
}

void rows_add_once(RowList *rows, int64_t row) {
    for (int64_t i = 0; i < rows->count; i++)
        if (rows->items[i] == row)
            return;
    if (row >= 0)
        rows->items[rows->count++] = row;
}

/* Low is best. */
static double loss_of(Goal goal, int64_t row) {
    const double number = column_number(goal.column, row);
    return goal.high_is_best ? -number : number;
}

/* Numbers come before texts, and both before what is missing or infinite. */
enum { RANK_NUMBER, RANK_TEXT, RANK_MISSING };
static int rank_of(Goal goal, int64_t row) {
    if (column_text(goal.column, row))
        return RANK_TEXT;
    return isfinite(loss_of(goal, row)) ? RANK_NUMBER : RANK_MISSING;
}

bool row_can_win(const Frame *table, GoalList goals, int64_t row) {
    for (int64_t i = 0; i < goals.count; i++)
        if (rank_of(goals.items[i], row) == RANK_MISSING)
            return false;
    return !column_text(frame_find(table, "problem"), row);
}

static int compare_in(Goal goal, int64_t a, int64_t b) {
    const int rank = rank_of(goal, a);
    if (rank != rank_of(goal, b) || rank == RANK_MISSING)
        return rank - rank_of(goal, b);
    if (rank == RANK_NUMBER)
        return (loss_of(goal, a) > loss_of(goal, b)) - (loss_of(goal, a) < loss_of(goal, b));
    const int order = strcmp(goal.column->cells[a].text, goal.column->cells[b].text);
    return goal.high_is_best ? -order : order;
}

int rows_compare(GoalList goals, int64_t a, int64_t b) {
    int order = 0;
    for (int64_t i = 0; order == 0 && i < goals.count; i++)
        order = compare_in(goals.items[i], a, b);
    return order;
}

/* Even among the rows that cannot win, a bound follows what was simulated. */
typedef enum { TIER_CAN_WIN, TIER_BARRED, TIER_UNKNOWN } Tier;

static Tier tier_of(const Frame *table, GoalList goals, int64_t row) {
    if (!table || row_can_win(table, goals, row))
        return TIER_CAN_WIN;
    const bool is_missing = goals.count > 0 && rank_of(goals.items[0], row) == RANK_MISSING;
    return is_missing || row_is_bound(table, row) ? TIER_UNKNOWN : TIER_BARRED;
}

typedef struct {
    const GoalList *goals;
    int64_t row;
    int tier;
} SortedRow;

static int compare_rows(const void *left, const void *right) {
    const SortedRow *a = left, *b = right;
    const int order =
        a->tier != b->tier ? a->tier - b->tier : rows_compare(*a->goals, a->row, b->row);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* Without a table, problems do not count. */
static Status sort(const Frame *table, GoalList goals, RowList rows, Arena *scratch) {
    SortedRow *sorted;
    TRY(ARENA_NEW(scratch, sorted, rows.count));
    for (int64_t i = 0; i < rows.count; i++)
        sorted[i] = (SortedRow){&goals, rows.items[i], tier_of(table, goals, rows.items[i])};
    qsort(sorted, (size_t)rows.count, sizeof *sorted, compare_rows);
    for (int64_t i = 0; i < rows.count; i++)
        rows.items[i] = sorted[i].row;
    return PNSIM_OK;
}

Status rows_sort(const Frame *table, GoalList goals, RowList rows, Arena *scratch) {
    return sort(table, goals, rows, scratch);
}

Status rows_group(const Frame *table, GoalList free, Arena *scratch, int64_t **groups) {
    GoalList axes = {0};
    TRY(ARENA_NEW(scratch, axes.items, table->count));
    for (int64_t i = 0; i < table->count; i++) {
        bool is_fixed = table->columns[i]->is_axis;
        for (int64_t j = 0; j < free.count; j++)
            is_fixed &= table->columns[i] != free.items[j].column;
        if (is_fixed)
            axes.items[axes.count++].column = table->columns[i];
    }
    RowList rows;
    TRY(rows_of_table(table, scratch, &rows));
    TRY(sort(NULL, axes, rows, scratch));
    TRY(ARENA_NEW(scratch, *groups, rows.count));
    for (int64_t i = 1, group = 0; i < rows.count; i++) {
        group += rows_compare(axes, rows.items[i - 1], rows.items[i]) != 0;
        (*groups)[rows.items[i]] = group;
    }
    return PNSIM_OK;
}

/*
 * The front holds distinct points that are sorted before this one, and so are no worse in the first
 * goal. With two goals, its last point is the best in the second, and decides alone.
 */
static bool is_beaten(const double *point, const double *front, int64_t count, int64_t goals) {
    for (int64_t i = count; i-- > (goals == 2 && count > 0 ? count - 1 : 0);) {
        int64_t goal = 1;
        while (goal < goals && front[i * goals + goal] <= point[goal])
            goal++;
        if (goal == goals)
            return true;
    }
    return false;
}

Status rows_keep_pareto_front(const Frame *table, GoalList goals, RowList *rows, Arena *scratch) {
    double *front;
    int64_t points = 0, kept = 0;
    TRY(ARENA_NEW(scratch, front, rows->count * goals.count));
    TRY(rows_sort(table, goals, *rows, scratch));
    for (int64_t i = 0; i < rows->count && row_can_win(table, goals, rows->items[i]); i++) {
        const int64_t row = rows->items[i];
        double *point = front + points * goals.count;
        for (int64_t goal = 0; goal < goals.count; goal++)
            point[goal] = loss_of(goals.items[goal], row);
        const bool is_tie = kept > 0 && rows_compare(goals, rows->items[kept - 1], row) == 0;
        if (!is_tie && is_beaten(point, front, points, goals.count))
            continue;
        points += !is_tie;
        rows->items[kept++] = row;
    }
    rows->count = kept;
    return PNSIM_OK;
}
