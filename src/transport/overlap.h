/* This reduction leaves the rank free to work while its messages travel. */
#ifndef TRANSPORT_OVERLAP_H
#define TRANSPORT_OVERLAP_H

#include "transport/transport.h"

/* Does a short piece of work, and says whether there was any. It must not communicate. */
typedef struct {
    bool (*run)(void *context);
    void *context;
} Errand;

/*
 * This is collective, and does transport_least for one value. It may run the errand while it waits.
 */
void transport_least_during(Transport *transport, Ranked *value, Errand errand);

#endif
