#include "machine/pricer.h"

#include <string.h>

#include "machine/timing/credits.h"

/* Routing a packet, and its two ports, take about as long as so many hops. */
enum { HOPS_A_PACKET = 10 };

Status pricer_run(Pricer *pricer, Passage *passage) {
    const Burst *burst = &pricer->burst;
    if (burst->count == 0)
        return PNSIM_OK;
    const Timing *timing = &unhindered_timing;
    void **state = &(void *){NULL};
    if (!pricer->is_bound && meets_back_pressure(burst)) {
        timing = &buffer_timing;
        state = &pricer->buffers;
    } else if (!pricer->is_bound && burst->count > 1) {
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

Status pricer_time(Pricer *pricer, Passage *passage) {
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

bool pricer_affords(Pricer *pricer, double packets, double hops) {
    const double size = HOPS_A_PACKET * packets + hops;
    if (size > pricer->hops_left)
        return false;
    pricer->hops_left -= size;
    return true;
}
