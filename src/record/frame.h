/* Named columns of one length, each of counts, reals or texts: a dataset a column in a file. */
#ifndef RECORD_FRAME_H
#define RECORD_FRAME_H

#include "base/summary.h"
#include "record/file.h"

/* An absent value is -1, NAN or "". */
typedef union {
    int64_t count;
    double real;
    const char *text;
} Cell;

typedef struct Column {
    const char *name; /* slashes make groups in a file */
    SummaryKind kind;
    Cell *cells;
    struct Column *next;
} Column;

typedef struct {
    int64_t rows;
    int64_t capacity; /* the rows that its columns have room for, where that is more */
    Column *first;
    Arena *arena;
} Frame;

Column *frame_find(const Frame *frame, const char *name);

/* Finds a column, or appends one of absent values. */
Status frame_column(Frame *frame, const char *name, SummaryKind kind, Column **column);

/* Sets a cell of such a column. One of counts becomes one of reals when it is given a real. */
Status frame_put(Frame *frame, const char *name, SummaryKind kind, int64_t row, Cell cell);

/* Adds a row of absent values. */
Status frame_add_row(Frame *frame);

/* Makes a column of counts one of reals, so that its absent values are NAN. */
void column_make_real(Column *column, int64_t rows);

/* A cell as a figure with the column's name. */
Summary column_figure(const Column *column, int64_t row);

/* NAN where the value is absent, or is text. */
double column_number(const Column *column, int64_t row);

void column_save(File *file, const char *group, const Column *column, int64_t rows,
                 const char *unit);

/* Adds a column for each dataset in and below a group. Their names gain `prefix`. */
void frame_load(File *file, const char *group, const char *prefix, Frame *frame);

#endif
