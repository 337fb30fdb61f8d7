/* A network whose nodes lie on a lattice, as a plot shows it. */
#ifndef MODELS_DRAWING_H
#define MODELS_DRAWING_H

#include "pnsim/plot.h"

/* A model keeps its own geometry behind this, in a struct that starts with it. */
typedef struct Drawing Drawing;
struct Drawing {
    const char *array; /* the codebook, with a row per node */
    int64_t nodes;
    int most_neighbours;
    /* Lists the nodes that share a side with this one, and counts them. */
    int (*neighbours)(const Drawing *drawing, int64_t node, int64_t *neighbours);
    /* All but the cell's distance. */
    PnsimCell (*cell)(const Drawing *drawing, int64_t node);
};

#endif
