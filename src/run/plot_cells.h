/* A stored map laid out for drawing. */
#ifndef RUN_PLOT_CELLS_H
#define RUN_PLOT_CELLS_H

#include "run/stored.h"

/* Adds the map's geometry. */
void plot_describe_map(const Stored *stored, Summary *group);

/* Writes a PnsimCell for each node, holding only a few chunks of the weights at a time. */
Status plot_write_cells(Stored *stored, FILE *out);

#endif
