/* From a prepared simulation to a network that is ready to train. */
#ifndef RUN_START_H
#define RUN_START_H

#include "run/simulation.h"

/* Builds the network, which is left without weights. */
Status simulation_allocate(Simulation *simulation);

/* Builds the network, gives it its first weights and resets the array. */
Status simulation_start(Simulation *simulation);

#endif
