/* Lays out a stored map for drawing. */
#ifndef PLOT_CELLS_H
#define PLOT_CELLS_H

#include "run/stored.h"

/* Tells the stored config on which PNs a run with faults.remap has placed its nodes. */
Status plot_remap_nodes(Stored *stored);

/* Adds the unit of their distances, and where there is a floor plan, the wins on each chip. */
Status plot_describe_cells(Stored *stored, const Drawing *drawing, Summary *group);

/* Writes a PnsimCell for each node, holding only a few chunks of the weights at a time. */
Status plot_write_cells(Stored *stored, const Drawing *drawing, FILE *out);

#endif
