/* A network whose nodes lie on a lattice, as a plot shows it. */
#ifndef MODELS_DRAWING_H
#define MODELS_DRAWING_H

#include "pnsim/plot.h"

/* A drawing shows a lattice in a plot. A model's own geometry is a struct that starts with it. */
typedef struct Drawing Drawing;
struct Drawing {
    const char *array; /* the codebook, with a row per node */
    int64_t nodes;
    int most_neighbours;
    /* Lists the nodes that share a side with this one, and counts them. */
    int (*neighbours)(const Drawing *drawing, int64_t node, int64_t *neighbours);
    /* Returns all but the cell's distance. */
    PnsimCell (*cell)(const Drawing *drawing, int64_t node);
};

#endif
