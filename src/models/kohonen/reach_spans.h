/* The nodes within a measure of a winner lie in spans, each along one line of the map. */
#ifndef MODELS_KOHONEN_REACH_SPANS_H
#define MODELS_KOHONEN_REACH_SPANS_H

#include "machine/tiles.h"
#include "models/kohonen/lattice.h"

typedef struct {
    const Lattice *lattice;
    int64_t limit;             /* or -1, where no node is in reach */
    int64_t centre[MOST_AXES]; /* the last in the units of `along` */
} Surroundings;

Surroundings surroundings_of(const Lattice *lattice, int64_t winner, int64_t limit);

typedef void TakeSpan(void *context, Range nodes);

/* Visits those in a box of the map, or with NULL in the whole of it. */
void reach_spans_visit(const Surroundings *around, const TileBox *box, TakeSpan *take,
                       void *context);

#endif
