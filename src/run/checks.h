/*
 * These are the checks of a run's quality. Each measures one set of rows, adds a point to the curve
 * of every machine, and ends the run if it meets the targets. None of it is priced.
 */
#ifndef RUN_CHECKS_H
#define RUN_CHECKS_H

#include "run/simulation.h"

/* This is collective. Makes the check that is due now, if there is one. */
Status checks_make(Simulation *simulation);

/* This is collective. A network that lost nodes after its last check must still meet its targets.
 */
Status checks_confirm(Simulation *simulation);

/* None of the rest is collective. */

/* Gives the next presentation count at which one is due. */
int64_t checks_next(const Simulation *simulation);

/* Adds the group `stop`, if the run makes checks. */
void checks_describe(const Simulation *simulation, Summary *root);

#endif
