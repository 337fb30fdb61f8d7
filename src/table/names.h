/* Resolves the names that users give to a table's columns and values. */
#ifndef TABLE_NAMES_H
#define TABLE_NAMES_H

#include "table/variants.h"

/*
 * Takes a full name; a name without `cost.` or `keys.`; or the ending of only one name, or of only
 * one varied key. A refusal gives the nearest name, or the candidates.
 */
Status table_resolve(const Frame *table, const char *name, Column **column);

/* Likewise, among the axes alone. */
Status table_resolve_axis(const Frame *table, const char *name, Column **column);

/*
 * Whether its path ends in these whole parts. A target or a key of dead parts needs two, since
 * `accuracy` or `pns` alone means the figure, even in a table that lacks it.
 */
bool column_answers_to(const Column *column, const char *ending);

/* A heading for people, which table_resolve takes. */
const char *table_short_name(const Frame *table, const Column *column);

/* In a sample, a column of numbers may happen to have only words or gaps. */
bool table_takes_numbers(const Frame *table, const Column *column);

/* Whether a cell has the value that a user typed. Blanks within a list do not count. */
bool table_cell_is(const Column *column, int64_t row, const char *text, double number);

bool table_has_text(const Frame *table, const Column *column, const char *text);

/* Refuses a text that an axis has in no row, unless the rows are a sample, and names the nearest.
 */
Status table_check_value(const Frame *table, const Column *axis, const char *text);

/* Splits a list at the commas outside brackets, and trims its items. An empty one is refused. */
Status split_list(const char *list, Arena *arena, TextList *items);

#endif
