/* Abandons long work that has no watcher, such as loading or pricing. It is not collective. */
#ifndef PNSIM_CANCEL_H
#define PNSIM_CANCEL_H

#include <stdbool.h>

#include "pnsim/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It is asked often, so it must be quick. Once it has answered true, it must keep doing so. */
typedef struct {
    bool (*call)(void *context);
    void *context;
} PnsimCanceller;

/*
 * Sets this thread's canceller, and returns the one that it replaces. A cancelled call returns
 * PNSIM_INTERRUPTED; a run or a sweep first saves what it has trained. Ranks do not agree on a
 * cancellation, so calls that several ranks share must have no canceller.
 */
PNSIM_API PnsimCanceller pnsim_set_canceller(PnsimCanceller canceller);

#ifdef __cplusplus
}
#endif

#endif
