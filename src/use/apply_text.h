/* This writes a network's outputs as rows of CSV. */
#ifndef USE_APPLY_TEXT_H
#define USE_APPLY_TEXT_H

#include <stdio.h>

#include "models/model.h"

/* A row that the reader dropped gets a blank one, so that the rest keep their places. */
typedef struct {
    Outputs outputs;
    TextList classes;
    const int64_t *dropped; /* ascending places among all rows */
    int64_t dropped_count;
} OutputTable;

/* Writes the header, and any blank rows that come first. */
void output_table_write_head(const OutputTable *table, FILE *out);

/* Writes some of the kept rows, each with the blank rows that follow it. */
void output_table_write_rows(const OutputTable *table, Range rows, const double *values, FILE *out);

#endif
