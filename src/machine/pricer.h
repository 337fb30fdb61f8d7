/* Prices bursts of packets on one fabric, by the timing that suits each. */
#ifndef MACHINE_PRICER_H
#define MACHINE_PRICER_H

#include "machine/timing/timing.h"

/* Starts as pricer_on(...), and allocates as it goes. */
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

/* Adds the time and the links' loads of the packets in pricer->burst, but not their number. */
Status pricer_run(Pricer *pricer, Passage *passage);

/* Times pricer->burst for a passage whose loads are already known. */
Status pricer_time(Pricer *pricer, Passage *passage);

/* Whether so many packets, crossing so many links in all, may still be simulated. */
bool pricer_affords(Pricer *pricer, double packets, double hops);

#endif
