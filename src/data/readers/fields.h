/* The readers of text all take a field as a value, or as the name of a column. */
#ifndef DATA_READERS_FIELDS_H
#define DATA_READERS_FIELDS_H

#include "data/raw_table.h"

/* Gives a number with a decimal point, or NAN for a word that stands for a missing one. */
Status word_to_value(const RawTable *table, Span word, int64_t line, int64_t column, double *value);

/* Hands a cell to the table as its text, or puts its number among the row's `values`. */
Status read_field(RawTable *table, Span cell, int64_t line, int64_t column, double *values);

/* Adds the next column's name. An empty or repeated one gets the column's number. */
Status name_column(RawTable *table, const char *name, int64_t line, Dictionary *names);

#endif
