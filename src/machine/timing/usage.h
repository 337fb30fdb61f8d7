/* The usage is what one burst puts on the links, as a timing reports it. */
#ifndef MACHINE_TIMING_USAGE_H
#define MACHINE_TIMING_USAGE_H

#include "machine/burst.h"
#include "machine/passage.h"
#include "machine/tally.h"

typedef struct {
    const Burst *burst;
    Passage *passage;   /* which the burst is added to */
    LinkTotals *totals; /* or NULL */
    bool is_lone;       /* one packet, which needs no tallies */
    Tally flits, bits[PARTS];

    int64_t cycles, longest, shortest; /* the last two are the latencies of routes */
    int64_t busy, busiest_bits[PARTS];
    int64_t deepest[MOST_LEVELS + 1]; /* queues, which usage_end sets back to 0 */
    int32_t bottleneck;
} Usage;

/* Adds the loads of the unicasts. `usage` starts as {0}, and keeps its memory between bursts. */
Status usage_begin(Usage *usage, const Burst *burst, Passage *passage, LinkTotals *totals);

/* Adds the burst to the passage. Its cycles are at least those that its busiest link needs. */
void usage_end(Usage *usage);

/* A broadcast takes a link or a port. Its tree is found only as it is timed. */
void usage_cross(Usage *usage, const Crossing *crossing, int64_t flits);

/* So many flits are waiting for a link. */
static inline void usage_queue(Usage *usage, int level, int32_t link, int64_t flits) {
    usage->deepest[level] = max64(usage->deepest[level], flits);
    if (usage->totals && link < usage->totals->links)
        usage->totals->queues[link] = max64(usage->totals->queues[link], flits);
}

/* A packet's last flit has crossed a link by this cycle. */
static inline void usage_arrive(Usage *usage, int64_t cycle) {
    usage->cycles = max64(usage->cycles, cycle);
}

#endif
