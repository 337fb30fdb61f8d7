/* Orders a table's rows by their figures or their keys, and finds the Pareto front. */
#ifndef TABLE_ORDER_H
#define TABLE_ORDER_H

#include "table/variants.h"

/* Some rows of a table, by their numbers. */
typedef struct {
    int64_t *items, count;
} RowList;

typedef struct {
    const Column *column;
    bool high_is_best;
} Goal;

typedef struct {
    Goal *items;
    int64_t count;
} GoalList;

Status rows_of_table(const Frame *table, Arena *arena, RowList *rows);

/* The list must have room. A negative row stands for none. */
void rows_add_once(RowList *rows, int64_t row);

/* Whether a row has no problem, and a finite number or a text for every goal. */
bool row_can_win(const Frame *table, GoalList goals, int64_t row);

/* Negative where row a is the better, and 0 for a tie. */
int rows_compare(GoalList goals, int64_t a, int64_t b);

/* Passes `status` on, and puts the option in front of a refusal's message. */
Status blame_option(const char *option, Status status);

/* These read a query's field, such as "joules,accuracy:max". They are defined in query.c. */
Status table_read_goals(Frame *table, const char *list, Arena *arena, GoalList *goals);
Status table_read_axes(Frame *table, const char *list, Arena *arena, GoalList *axes);

/* Best first, with ties in the table's order. Rows that cannot win follow all those that can. */
Status rows_sort(const Frame *table, GoalList goals, RowList rows, Arena *scratch);

/*
 * Numbers the groups of rows that agree in every axis but the `free` ones, from 0, and gives each
 * row of the table its group.
 */
Status rows_group(const Frame *table, GoalList free, Arena *scratch, int64_t **groups);

/*
 * Keeps the rows that can win, and that no other such row equals in every goal while beating it in
 * one. They end up sorted by the goals.
 */
Status rows_keep_pareto_front(const Frame *table, GoalList goals, RowList *rows, Arena *scratch);

#endif
