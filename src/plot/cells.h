/* A stored map laid out for drawing. */
#ifndef PLOT_CELLS_H
#define PLOT_CELLS_H

#include "run/stored.h"

/* Adds the unit of their distances. */
void plot_describe_cells(const Stored *stored, Summary *group);

/* Writes a PnsimCell for each node, holding only a few chunks of the weights at a time. */
Status plot_write_cells(Stored *stored, const Drawing *drawing, FILE *out);

#endif
