/* The size of a network that grows, which its machine's wires must know from the start. */
#ifndef RUN_GROWTH_H
#define RUN_GROWTH_H

#include "run/simulation.h"

/*
 * Collective. If the size of the trained network can delay this design's wires, finds that size by
 * a training without a price, and makes the design's ledger again.
 */
Status growth_lay_wires(Simulation *simulation, Design *design);

#endif
