/* This measures how long and thin a cloud of rows is, so that a map can take its shape. */
#ifndef DATA_ASPECT_RATIO_H
#define DATA_ASPECT_RATIO_H

#include "data/raw_table.h"

/*
 * Gives the scaled inputs' spread along their first principal axis over that along the second, on a
 * sample of rows: from 1 for a round cloud to infinity for a line.
 */
Status aspect_ratio_of(RawTable *table, const Columns *inputs, double *aspect_ratio);

#endif
