/* This numbers the values of the input columns that hold text, while a table is read. */
#ifndef DATA_TEXT_COLUMN_H
#define DATA_TEXT_COLUMN_H

#include "data/raw_table.h"

struct TextColumn {
    bool is_declared, repeats, has_gaps, is_left_out;
    Dictionary values;
    int64_t most_values; /* that are kept apart; all further ones share the last number */
    int64_t quantities;  /* values that are numbers, with or without a unit */
    int64_t quantity_line, word_line; /* of the first such value, and of the first other one */
    const char *word;
};

/* Gives NULL where this input of the table is a number. */
static inline TextColumn *text_column(const RawTable *table, int64_t input) {
    return table->text_columns[table->columns[input]];
}

/*
 * Gives a label or a value of text: the cell's text or else its value, with 3.0 as 3. It is empty
 * if absent.
 */
Span cell_word(const RawTable *table, double value, Span text, char digits[REAL_TEXT_BYTES]);

/* Set `is_declared` where a key or the file says that it holds text, so that no guess is needed. */
Status text_column_declare(RawTable *table, int64_t column, bool is_declared);

/* Declares a column of a later file, which training made these inputs of. */
Status text_column_expect(RawTable *table, int64_t column, Range inputs);

/* Points `values` at a copy in which each text has its number. */
Status text_columns_number(RawTable *table, const double **values, int64_t line);

/*
 * Decides which of the training file's columns are left out. Until then an empty cell cannot count
 * as missing, so `has_gaps` says whether the rows must be checked again.
 */
Status text_columns_settle(RawTable *table, bool *has_gaps);

/* Puts NAN in the empty cells of a stored row. */
void text_columns_mark_gaps(const RawTable *table, double *row);

#endif
