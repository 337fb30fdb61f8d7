/* A timing is one way to find how long the packets of a step take. */
#ifndef MACHINE_TIMING_TIMING_H
#define MACHINE_TIMING_TIMING_H

#include "machine/timing/usage.h"

typedef struct {
    /* Makes the memory that it keeps from burst to burst. */
    Status (*create)(const Fabric *fabric, Arena *arena, void **state);
    /* Tells `usage` of each link that a broadcast takes, each queue, and each arrival. */
    Status (*run)(void *state, const Burst *burst, Usage *usage);
} Timing;

/* No packet waits. That is exact for a lone packet, and for more it leaves a lower bound. */
extern const Timing unhindered_timing;
/* Each link and port is a queue of whole packets, first in and first out, without limit. */
extern const Timing queue_timing;
/* Flits wait in buffers of limited size, and credits hold back those behind. */
extern const Timing buffer_timing;

#endif
