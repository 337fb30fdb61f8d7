/* A map's price needs only the number of nodes that an update moves, and never the winners. */
#ifndef MODELS_KOHONEN_REACH_H
#define MODELS_KOHONEN_REACH_H

#include "machine/plan.h"

/* Says which PN holds each node of the map, under machine.placement. */
Status map_placement(const Config *config, Arena *arena, NodeSet *nodes);

/* The config and the nodes' tiling outlive it. */
Status reach_create(const Config *config, NodeSet nodes, int64_t inputs, Arena *arena,
                    Involvement **involvement);

#endif
