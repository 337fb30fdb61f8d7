/* All that the Python package can call. */
#ifndef PYTHON_GLUE_H
#define PYTHON_GLUE_H

#include "pnsim/cancel.h"
#include "pnsim/optimize.h"
#include "pnsim/pnsim.h"
#include "pnsim/price.h"
#include "pnsim/same_job.h"

typedef struct {
    PnsimWatcher slow;
    double due; /* on the monotonic clock, in seconds */
    bool stops; /* its last answer */
} PacedWatcher;

/* A watcher that asks the one in its context a few times per second, since that waits for the GIL.
 */
bool watch_at_pace(int64_t done, int64_t most, void *context);

/*
 * Lets a watcher, or with NULL none, cancel this thread's work. Returns the one that it replaces.
 * Only for a lone process.
 */
PacedWatcher *cancel_at_pace(PacedWatcher *watcher);

#endif
