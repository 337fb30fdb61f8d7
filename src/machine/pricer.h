/* The pricer times bursts on one fabric. It alone chooses between packets and a bound. */
#ifndef MACHINE_PRICER_H
#define MACHINE_PRICER_H

#include "machine/timing/timing.h"

/* It starts as pricer_on(...), and allocates as it goes. */
typedef struct {
    const Fabric *fabric;
    Arena *arena;
    bool is_bound;      /* machine.timing: bound */
    double hops_left;   /* that fixed patterns may still simulate */
    LinkTotals *totals; /* which all that is priced is added to; or NULL */
    Burst burst;
    Usage usage;
    Tally hand_overs;
    void *queues, *buffers; /* the states of those timings */
} Pricer;

static inline Pricer pricer_on(const Fabric *fabric, const MachineConfig *machine, Arena *arena) {
    const bool is_bound = machine->timing == TIMING_BOUND;
    return (Pricer){fabric, arena, is_bound, is_bound ? -1 : machine->packet_hops,
                    .burst = {.fabric = fabric, .arena = arena}};
}

/* This is what it would take to simulate a pattern. */
typedef struct {
    double packets, hand_overs;
    double hops;  /* of them all */
    double flits; /* of the longest packet, where that may be huge */
} Effort;

/* Says whether so much may still be simulated. */
bool pricer_has_room(const Pricer *pricer, Effort effort);

/* Takes the effort from what is left, or else marks the passage as a bound and returns false. */
bool pricer_admit(Pricer *pricer, Effort effort, Passage *passage);

/* Adds the time and the links' loads of the packets in pricer->burst, but not their number. */
Status pricer_run(Pricer *pricer, Passage *passage);

/* Times a passage whose loads are known by the packets that `list` adds, unless it is a bound. */
Status pricer_time(Pricer *pricer, Status (*list)(const void *context, Burst *burst),
                   const void *context, Passage *passage);

#endif
