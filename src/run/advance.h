/* This trains in batches. Many times per second, the ranks vote on whether and how to go on. */
#ifndef RUN_ADVANCE_H
#define RUN_ADVANCE_H

#include "run/simulation.h"

/* Presents up to `count` rows: fewer if the run ends, or the watcher (which may be NULL) stops it.
 */
Status simulation_advance(Simulation *simulation, int64_t count, const PnsimWatcher *watcher);

/*
 * This is not collective. Tells the listeners of all the presentations, with no network and no
 * events.
 */
Status simulation_advance_untrained(Simulation *simulation);

#endif
