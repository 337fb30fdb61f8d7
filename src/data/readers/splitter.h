/*
 * A splitter cuts the lines of delimited text into cells. libcsv reads the lines that hold quotes.
 */
#ifndef DATA_READERS_SPLITTER_H
#define DATA_READERS_SPLITTER_H

#include "data/input.h"

typedef struct {
    Span *cells;             /* trimmed, and each followed by a NUL */
    int64_t count, used;     /* in all, and up to the last that is not empty */
    int64_t line, last_line; /* a quoted cell may hold line ends */
} Record;

/* Starts with `input` and `separator`, and ends with arena_free(&splitter.arena). */
typedef struct {
    Input *input;
    char separator; /* a space stands for any run of spaces and tabs */
    Record record;  /* the latest */
    char *text;     /* its cells, end to end */
    int64_t bytes, text_capacity, cell_capacity;
    bool complete;
    Status status;
    Arena arena;
} Splitter;

/* Splits the line that the input has just given, and reads on while a quote is open. */
Status splitter_split(Splitter *splitter, Span line);

#endif
