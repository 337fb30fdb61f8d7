/* A series holds figures against presentations, and grows by a row at a time. */
#ifndef RECORD_SERIES_H
#define RECORD_SERIES_H

#include "record/frame.h"

/* It starts as {.path = "trace"}. */
typedef struct {
    const char *path;
    Frame frame;
} Series;

/*
 * Adds a summary's numbers, `presentations` among them. A figure that a row lacks is NAN there. A
 * column of counts becomes one of reals once it has such a gap, or a count too large for 64 bits.
 */
Status series_add(Series *series, const Summary *row);

/* Gives a figure of the latest row, or NAN. */
double series_last(const Series *series, const char *name);

void series_write(const Series *series, File *file);
Status series_read(Series *series, File *file);

#endif
