/*
 * A host block holds bytes that rank 0 writes once and every rank reads. The ranks of a host share
 * one copy.
 */
#ifndef TRANSPORT_HOST_BLOCK_H
#define TRANSPORT_HOST_BLOCK_H

#include "transport/transport.h"

/* It starts as {0}; close it whatever happened. */
typedef struct {
    char *memory; /* aligned as an arena's is */
    int64_t bytes;
    bool is_borrowed; /* another rank fills it, and this one may only read */
    void *segment;    /* of shared memory, or NULL for a copy in `arena` */
    Arena arena;
} HostBlock;

/*
 * This is collective. A rank that cannot share its host's copy makes one of its own. `what` names
 * the contents if they do not fit.
 */
Status host_block_open(Transport *transport, const char *what, int64_t bytes, HostBlock *block);

/* This is collective. Gives every rank what rank 0 has written. */
Status host_block_spread(Transport *transport, HostBlock *block);

/* This is not collective. */
void host_block_close(HostBlock *block);

#endif
