/* A frame whose rows are variants has their names, their keys and their problems. */
#ifndef TABLE_VARIANTS_H
#define TABLE_VARIANTS_H

#include "config/key.h"
#include "record/frame.h"

/* Gives a row its `variant` and `index`, and the `name` of a named variant unless that is "". */
Status table_name_row(Frame *table, int64_t row, const char *label, const char *name);

/* A key's value becomes a number if that loses nothing of its text. "" stands for null. */
Cell key_cell(const char *value);
Status table_put_key(Frame *table, int64_t row, const char *key, const char *value, bool is_axis);

/* Keeps a row from winning queries. `cause` may be NULL. */
Status table_put_problem(Frame *table, int64_t row, const char *problem, const char *cause);

/* Says whether a row's time is only a lower bound. */
bool row_is_bound(const Frame *table, int64_t row);

/* Finds the metric that says the most about what was learned, or gives NULL. */
Column *table_quality(const Frame *table);

/* Marks bounds and what cannot be built, and makes headlines of the figures with a trait. */
Status table_finish(Frame *table, FigureTrait headlines);

/* Gives the config key that a column holds, or NULL. */
const Key *column_key(const Column *column);

/* A key goes under its own name, unless a figure has that name. */
const char *column_heading(const Frame *table, const Column *column);

/* Writes JSON with a list of cells for each column, in which 1e999 stands for infinity. */
void table_write_columns(const Frame *table, FILE *out);

#endif
