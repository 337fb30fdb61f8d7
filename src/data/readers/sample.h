/*
 * A sample is the first records of delimited text, split by the separator that makes most sense of
 * them.
 */
#ifndef DATA_READERS_SAMPLE_H
#define DATA_READERS_SAMPLE_H

#include "config/sections/data.h"
#include "data/readers/splitter.h"

enum { SAMPLE_MOST = 200 };

typedef enum {
    CELL_EMPTY,
    CELL_MISSING, /* NA and the like */
    CELL_NUMBER,
    CELL_FIGURE, /* digits and no letters, yet no number: a date, 12% or 1,234.5 */
    CELL_TEXT,
} CellKind;

typedef struct {
    Record record;
    unsigned char *kinds; /* a CellKind a cell */
    int64_t numbers;
} Sampled;

/* Ends with arena_free(&sample.arena). */
typedef struct {
    char separator;
    int count;
    Sampled rows[SAMPLE_MOST];
    Arena arena;
} Sample;

/* Leaves the input rewound. */
Status sample_take(Input *input, SeparatorChoice choice, Sample *sample);

CellKind cell_kind(Span cell);

#endif
