/*
 * This reads a few named columns of delimited text, a row at a time, for a table too long to hold.
 */
#ifndef DATA_READERS_NAMED_ROWS_H
#define DATA_READERS_NAMED_ROWS_H

#include "data/readers/splitter.h"

typedef struct {
    Input input;
    Splitter splitter; /* its record is the current row */
    TextList names;
    TextList above;   /* the lines before the header */
    int64_t *columns; /* the file's, for each name */
    int64_t width;    /* of the header */
} NamedRows;

/* Finds the header that has all the names, in any order or case. Close it whatever the status. */
Status named_rows_open(const char *path, TextList names, NamedRows *rows);
void named_rows_close(NamedRows *rows);

/* Goes to the next row that is not empty. */
Status named_rows_next(NamedRows *rows, bool *has_row);

/* Below, `name` is a place in the list of names. */

static inline Span named_rows_cell(const NamedRows *rows, int name) {
    return rows->splitter.record.cells[rows->columns[name]];
}

/* Gives -1 unless the cell is a whole number from 0 up, such as 32, 32.0 or 1e3. */
Status named_rows_count(const NamedRows *rows, int name, int64_t *count);

/* Refuses a cell of the current row, as "file, line 3, column 2 (name): cause". */
#define ROW_INVALID(...) (named_rows_blame(__VA_ARGS__), PNSIM_INVALID)
void named_rows_blame(const NamedRows *rows, int name, const char *format, ...) PRINTF_LIKE(3);

#endif
