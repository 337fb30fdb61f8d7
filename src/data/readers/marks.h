/* This tells the decimal marks of delimited text from its thousands separators. */
#ifndef DATA_READERS_MARKS_H
#define DATA_READERS_MARKS_H

#include "data/raw_table.h"
#include "data/readers/sample.h"

/* Each mark is '.', ',' or NO_MARK. */
typedef struct {
    int decimal;                       /* the file's, once it is known */
    int stated;                        /* by data.decimal */
    bool doubts_points, doubts_commas; /* in a number such as 1.200 or 1,200 */
    int doubted;                       /* the mark of the first such number */
    int64_t doubted_line;
} Marks;

/* The table has begun, and its rows start at `first_line`. */
Marks marks_begin(const RawTable *table, const Sample *sample, int64_t first_line);

/*
 * Gives false unless the cell is a number. The first mark that is beyond doubt settles the file's.
 */
bool marks_read(Marks *marks, Span cell, int64_t line, double *value);

/* Tells whether the mark could be a thousands separator in this number, as in 1,200. */
bool marks_may_group(Span cell, int mark);

/* Refuses a file that has left its mark in doubt. */
Status marks_finish(const Marks *marks, const RawTable *table);

#endif
