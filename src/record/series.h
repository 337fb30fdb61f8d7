/* Figures against presentations: a dataset a figure, a row each time one is added. */
#ifndef RECORD_SERIES_H
#define RECORD_SERIES_H

#include "base/summary.h"
#include "base/tensor.h"
#include "record/file.h"

/* Starts as {.path = "trace"}. */
typedef struct {
    const char *path;
    int64_t rows, capacity;
    TensorList columns;
    Arena arena;
} Series;

/*
 * Adds a summary's numbers. A figure that a row lacks is NAN there. A column of counts becomes one
 * of reals once it has such a gap, or a count too large for 64 bits.
 */
Status series_add(Series *series, const Summary *row);

void series_write(const Series *series, File *file);
Status series_read(Series *series, File *file);

#endif
