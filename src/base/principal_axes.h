/*
 * These find the axes along which a sample of rows spreads most. Doubles in one order make them
 * portable.
 */
#ifndef BASE_PRINCIPAL_AXES_H
#define BASE_PRINCIPAL_AXES_H

#include "base/arena.h"
#include "base/integer.h"

typedef struct {
    int64_t rows, inputs;
    double *values; /* [rows][inputs], for the caller to fill */
    double *mean, *axis, *image;
    int64_t axes_removed;
} Cloud;

Status cloud_create(int64_t rows, int64_t inputs, Arena *arena, Cloud *cloud);

/* Tells which row of a whole table to take as the sample's `row`. */
int64_t cloud_source_row(const Cloud *cloud, int64_t table_rows, int64_t row);

/* Finds the mean, and subtracts it. */
void cloud_centre(Cloud *cloud);

/*
 * Leaves the principal axis in `axis` and takes it out of the rows. Gives the sum of squares along
 * it; if that is 0, the axis means nothing.
 */
double cloud_remove_axis(Cloud *cloud, int iterations);

#endif
