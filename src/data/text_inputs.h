/*
 * A column of text gives one input per value, which is 1 in the rows that have the value. A table
 * stores only the value's number, and expands it whenever a row is asked for.
 */
#ifndef DATA_TEXT_INPUTS_H
#define DATA_TEXT_INPUTS_H

#include "data/raw_table.h"

/* ---- While a table is read ---- */

/* `is_declared` where a key or the file says that it holds text, so that no guess is needed. */
Status text_inputs_declare(RawTable *table, int64_t column, bool is_declared);

/* For a column of a later file, which training made these inputs of. */
Status text_inputs_expect(RawTable *table, int64_t column, Range inputs);

/* Points `values` at a copy in which each text has its number. */
Status text_inputs_number(RawTable *table, const double **values, int64_t line);

/*
 * Decides which of the training file's columns are left out. Until then an empty cell cannot count
 * as missing, so `has_gaps` says whether the rows must be checked again.
 */
Status text_inputs_settle(RawTable *table, bool *has_gaps);

/* Puts NAN in the empty cells of a stored row. */
void text_inputs_mark_gaps(const RawTable *table, double *row);

/* ---- Once it is finished; all do nothing for a table without text ---- */

/* Expands the training rows, with the values that they hold. */
Status text_inputs_fit(RawTable *table);

/* Adds the origins of those inputs to their description, and their values to their names. */
Status text_inputs_describe(const RawTable *table, Arena *arena, Columns *inputs);

/* Expands other rows, with the values that training saw. */
Status text_inputs_match(RawTable *table, const Columns *inputs);

#endif
