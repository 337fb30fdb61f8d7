/* A reduction that leaves the rank free to work while its messages travel. */
#ifndef TRANSPORT_OVERLAP_H
#define TRANSPORT_OVERLAP_H

#include "transport/transport.h"

/* Does a short piece of work, and says whether there was any. It must not communicate. */
typedef struct {
    bool (*run)(void *context);
    void *context;
} Errand;

/* Collective: transport_least for one value, which may run the errand while it waits. */
void transport_least_during(Transport *transport, Ranked *value, Errand errand);

#endif
