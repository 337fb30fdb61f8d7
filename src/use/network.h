/* The network of a result file, whole in one process. */
#ifndef USE_NETWORK_H
#define USE_NETWORK_H

#include "run/stored.h"

/* It must not move while it is open. */
typedef struct {
    Stored stored;
    const ModelKind *kind;
    Encoding encoding;
    Model *model;

    Transport transport;
    EventLog events;
    ModelSetup setup;
} StoredNetwork;

/* Builds it and gives it the stored weights. Whatever its status, call stored_close on `stored`. */
Status stored_network_open(StoredNetwork *network, const char *path);

#endif
