/* Messages that name the place of a fault in a table. */
#ifndef DATA_BLAME_H
#define DATA_BLAME_H

#include "data/raw_table.h"

enum { PLACE_BYTES = 96 };

/* Gives "column 2 (name)", in `place`. */
const char *raw_table_place(const RawTable *table, int64_t column, char place[PLACE_BYTES]);

/* Refuses a cell, a line (NO_COLUMN) or a column (line 0), as "file, line 3, column 2: cause". */
#define TABLE_INVALID(...) (raw_table_blame(__VA_ARGS__), PNSIM_INVALID)
void raw_table_blame(const RawTable *table, int64_t line, int64_t column, const char *format, ...)
    PRINTF_LIKE(4);

#endif
