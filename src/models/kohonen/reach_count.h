/* These count the nodes within a measure of a winner: on average, and at most on one PN. */
#ifndef MODELS_KOHONEN_REACH_COUNT_H
#define MODELS_KOHONEN_REACH_COUNT_H

#include "machine/placement.h"
#include "models/kohonen/lattice.h"

/* So many lines of nodes lie at one measure across from the winner's. */
typedef struct {
    int64_t across;
    double lines;
} LineCount;

/* A winner sees a box of nodes from its middle, or from each of its nodes in turn. */
typedef struct {
    LineCount *counts; /* in ascending order */
    int64_t count, columns;
} BoxView;

typedef struct {
    Lattice lattice;
    BoxView map, tiles[MOST_TILE_SHAPES];
    const Tile *shapes; /* of the tiles, or NULL where PNs hold consecutive nodes */
    int tile_count;
    int64_t most_nodes; /* on a PN */
    int64_t lines;      /* that one count may visit */
} ReachCounter;

Status reach_counter_create(Lattice lattice, NodeSet nodes, int64_t pns, Arena *arena,
                            ReachCounter *counter);

/* Returns the mean over winners that are placed uniformly. */
double reach_mean(const ReachCounter *counter, int64_t limit);

/* Returns the count for a winner in the middle of the PN that has the most. */
int64_t reach_busiest(const ReachCounter *counter, int64_t limit);

/*
 * Fused lanes walk the whole box around the reach, and each of their `groups` holds a run of a PN's
 * nodes. This is the most nodes of that box in such a run.
 */
int64_t reach_window(const ReachCounter *counter, int64_t limit, int64_t groups);

#endif
