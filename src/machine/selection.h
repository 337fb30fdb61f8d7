/* A selection is the nodes that take part in a step, where those depend on the row. */
#ifndef MACHINE_SELECTION_H
#define MACHINE_SELECTION_H

#include "machine/placement.h"
#include "machine/tally.h"

typedef struct {
    Range clusters;
    int64_t nodes; /* on each */
} NodeRun;

/* Nodes are added to it, and closing it then replaces its runs by theirs. */
typedef struct Selection {
    bool varies; /* from row to row */
    NodeRun *runs;
    int64_t count, room;
    int64_t nodes, clusters, busiest; /* in all, those that hold any, and the most on one */

    Arena *arena;
    int64_t places; /* the clusters of a replica that can hold nodes, by which its runs count */
    Tally added;
} Selection;

Status selection_create(int64_t clusters, bool varies, Arena *arena, Selection *selection);

/* Adds consecutive nodes of a set that has no tiles. */
void selection_add(Selection *selection, NodeSet nodes, Range which);

/* Adds the nodes that `count` finds in each tile. */
void selection_add_tiles(Selection *selection, const PnTiles *tiling, CountInBox *count,
                         const void *context);

Status selection_close(Selection *selection);

#define FOR_EACH_RUN(run, selection)                                                               \
    for (const NodeRun *(run) = (selection)->runs; (run) < (selection)->runs + (selection)->count; \
         (run)++)

/* A sample is one row as the machine sees it. A checkpoint keeps it as so many whole numbers. */
typedef struct {
    int64_t stands_for; /* rows of each replica */
    int64_t reach, winner;
    int64_t blocks[];
} SampledRow;

/* A model's selector says which nodes a row concerns. The row logs one event for each block. */
typedef struct Selector Selector;
struct Selector {
    int64_t blocks;          /* of a sample */
    const Selection *always; /* the nodes that every row visits, whose PNs never sleep */

    int64_t (*reach)(const Selector *selector, int64_t presentation);
    /* Makes up the winner and the blocks of a row. Those of all numbers fall evenly. */
    void (*draw)(const Selector *selector, int64_t number, SampledRow *sample);
    /* Fills in the selections of the plan that vary. */
    Status (*select)(Selector *selector, const SampledRow *sample);
};

#endif
