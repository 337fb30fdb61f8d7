/* This checks whether a network, or its data, fits in the memory of the hosts that run it. */
#ifndef TRANSPORT_HOST_MEMORY_H
#define TRANSPORT_HOST_MEMORY_H

#include "transport/transport.h"

/*
 * This is collective. Refuses `bytes` more on this rank if, with its host's other ranks, they
 * cannot fit.
 */
Status host_memory_check(Transport *transport, const char *what, double bytes);

int64_t host_memory_peak(void);

#endif
