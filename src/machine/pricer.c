#include "machine/pricer.h"

#include <math.h>
#include <string.h>

#include "machine/timing/credits.h"

/* Routing a packet with its two ports, or a hand-over, takes about as long as so many hops. */
enum { HOPS_A_PACKET = 10, HOPS_A_HAND_OVER = 3 };

static double in_hops(Effort effort) {
    return HOPS_A_PACKET * effort.packets + HOPS_A_HAND_OVER * effort.hand_overs + effort.hops;
}

/* Cycles are simulated in 63 bits. */
bool pricer_has_room(const Pricer *pricer, Effort effort) {
    return in_hops(effort) <= pricer->hops_left &&
           effort.flits * fmax(effort.packets, effort.hops) < 1e18;
}

bool pricer_admit(Pricer *pricer, Effort effort, Passage *passage) {
    passage->is_bound = !pricer_has_room(pricer, effort);
    pricer->hops_left -= passage->is_bound ? 0 : in_hops(effort);
    return !passage->is_bound;
}

static bool simulates(const Pricer *pricer, const Passage *passage) {
    return !pricer->is_bound && !passage->is_bound;
}

Status pricer_run(Pricer *pricer, Passage *passage) {
    const Burst *burst = &pricer->burst;
    if (burst->count == 0)
        return PNSIM_OK;
    const Timing *timing = &unhindered_timing;
    void **state = &(void *){NULL};
    if (simulates(pricer, passage) && meets_back_pressure(burst)) {
        timing = &buffer_timing;
        state = &pricer->buffers;
    } else if (simulates(pricer, passage) && burst->count > 1) {
        timing = &queue_timing;
        state = &pricer->queues;
    }
    if (timing->create && !*state)
        TRY(timing->create(pricer->fabric, pricer->arena, state));
    TRY(usage_begin(&pricer->usage, burst, passage, pricer->totals));
    TRY(timing->run(*state, burst, &pricer->usage));
    usage_end(&pricer->usage);
    return PNSIM_OK;
}

Status pricer_time(Pricer *pricer, Status (*list)(const void *context, Burst *burst),
                   const void *context, Passage *passage) {
    if (!simulates(pricer, passage))
        return PNSIM_OK;
    burst_clear(&pricer->burst);
    TRY(list(context, &pricer->burst));
    Passage timed = {0};
    LinkTotals *const totals = pricer->totals;
    pricer->totals = totals ? &(LinkTotals){totals->links, .queues = totals->queues} : NULL;
    const Status status = pricer_run(pricer, &timed);
    pricer->totals = totals;
    passage->slowest = passage->cycles = timed.cycles;
    passage->latency = pricer->burst.is_collective ? passage->latency : timed.latency;
    passage->bottleneck = timed.busy > passage->busy ? timed.bottleneck : passage->bottleneck;
    passage->busy = wide_max(passage->busy, timed.busy);
    memcpy(passage->deepest, timed.deepest, sizeof timed.deepest);
    return status;
}
