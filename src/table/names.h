/* The names that users give to a table's columns and values. */
#ifndef TABLE_NAMES_H
#define TABLE_NAMES_H

#include "table/variant_table.h"

/* A figure's ratio to the baseline has this before its name. */
#define RATIO_GROUP "ratio."

/*
 * Takes a full name; a name without `cost.` or `keys.`; or the ending of only one name. A refusal
 * gives the nearest name, or the candidates.
 */
Status table_resolve(const VariantTable *table, const char *name, TableColumn **column);

/* Likewise, among the axes alone. */
Status table_resolve_axis(const VariantTable *table, const char *name, TableColumn **column);

/* A heading for people, which table_resolve takes. */
const char *table_short_name(const VariantTable *table, const TableColumn *column);

bool table_high_is_best(const TableColumn *column);

/* Whether a cell has the value that a user typed. Blanks within a list do not count. */
bool table_cell_is(const TableColumn *column, int64_t row, const char *text, double number);

/* Refuses a text that an axis has in no row, and names the nearest. */
Status table_check_value(const VariantTable *table, const TableColumn *axis, const char *text);

/* Splits a list at the commas outside brackets, and trims its items. An empty one is refused. */
Status split_list(const char *list, Arena *arena, TextList *items);

#endif
