/* This turns a table in the user's units into the rows that a model takes. */
#ifndef DATA_ENCODE_H
#define DATA_ENCODE_H

#include "data/raw_table.h"

/* Training rows must fit the format; any others are saturated, and counted in a notice. */
Status encode_table(RawTable *table, const Schema *schema, const Encoding *encoding, Arena *arena,
                    Rows *rows);

/* Gives about the memory that the rows' arrays take. */
double rows_bytes(int64_t count, const Schema *schema, const Encoding *encoding);

/* Allocates inputs, and the targets and unrounded inputs that the encoding asks for. */
Status rows_create(int64_t count, const Schema *schema, const Encoding *encoding, Arena *arena,
                   Rows *rows);

#endif
