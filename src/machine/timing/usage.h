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
    int32_t bottleneck;
} Usage;

/* `usage` starts as {0}, and keeps its memory from burst to burst. */
Status usage_begin(Usage *usage, const Burst *burst, Passage *passage, LinkTotals *totals);

/* Adds the burst to the passage. Its cycles are at least those that its busiest link needs. */
void usage_end(Usage *usage);

static inline void usage_note_busy(Usage *usage, int32_t link, int64_t busy) {
    if (busy > usage->busy || (busy == usage->busy && link < usage->bottleneck)) {
        usage->busy = busy;
        usage->bottleneck = link;
    }
}

static inline void usage_cross(Usage *usage, const Crossing *crossing, int64_t flits) {
    const Burst *burst = usage->burst;
    const Stretch *stretch = &crossing->stretch;
    const Range run = {stretch->link, stretch->count};
    const int64_t bits[PARTS] = {burst->packets[crossing->packet].message.bits,
                                 burst->address_bits};
    usage->longest = max64(usage->longest, crossing->latency);
    if (!usage->is_lone)
        tally_add(&usage->flits, run, flits);
    else if (flits >= usage->busy &&
             level_capacity(&burst->fabric->levels[stretch->level], stretch->link) == 1)
        usage_note_busy(usage, stretch->link, flits);
    link_totals_add(usage->totals, run, bits[PAYLOAD], bits[ADDRESS], flits);
    if (stretch->level == burst->fabric->count) {
        if (fabric_is_ejection(burst->fabric, stretch->link))
            usage->shortest = min64(usage->shortest, crossing->latency);
        return;
    }
    const int32_t wire = link_wire(&burst->fabric->levels[stretch->level], stretch->link);
    for (int part = 0; part < PARTS && bits[part] > 0; part++) {
        traffic_cross(&usage->passage->traffic[part], stretch->level, bits[part], run.count, wire);
        if (stretch->level > 0 && usage->is_lone)
            usage->busiest_bits[part] = bits[part];
        else if (stretch->level > 0)
            tally_add(&usage->bits[part], run, bits[part]);
    }
}

/* So many flits are waiting for a link. */
static inline void usage_queue(Usage *usage, int level, int32_t link, int64_t flits) {
    usage->passage->deepest[level] = wide_max(usage->passage->deepest[level], flits);
    if (usage->totals && link < usage->totals->links)
        usage->totals->queues[link] = max64(usage->totals->queues[link], flits);
}

/* A packet's last flit has crossed a link by this cycle. */
static inline void usage_arrive(Usage *usage, int64_t cycle) {
    usage->cycles = max64(usage->cycles, cycle);
}

#endif
