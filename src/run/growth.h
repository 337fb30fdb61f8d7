/* The size of a network that grows, which its machine must be built for from the start. */
#ifndef RUN_GROWTH_H
#define RUN_GROWTH_H

#include "run/simulation.h"

/*
 * Collective. Trains without a price until the network has as many nodes as can matter to this
 * design, or has its final size. Then makes the design's ledger again.
 */
Status growth_size_machine(Simulation *simulation, Design *design);

#endif
