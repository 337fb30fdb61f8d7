/* A reduction that leaves the rank free to work while its messages travel. */
#ifndef TRANSPORT_OVERLAP_H
#define TRANSPORT_OVERLAP_H

#include "transport/transport.h"

/* A short piece of work, about as long as a message takes. It must not communicate. */
typedef struct {
    void (*run)(void *context);
    void *context;
} Errand;

/* Collective: transport_least for one value, which runs the errand once in each of its rounds. */
void transport_least_during(Transport *transport, Ranked *value, Errand errand);

#endif
