/* Each replica sends only to the next. Sums go round twice, in R parts, and other values once. */
#include "machine/reductions/reduction.h"

/* A twin passes on all parts of sums twice but for two, or all other values but the next's. */
static int64_t passed_on(const Twins *twins, int64_t replica) {
    const int64_t count = twins->fabric->replicas;
    const Range next = {(replica + 1) % count, 1}, after = {(replica + 2) % count, 1};
    if (!twins_add(twins))
        return twins_values(twins, (Range){0, count}) - twins_values(twins, next);
    const int64_t sums = twin_values(twins, replica);
    return 2 * sums - split_share(sums, count, next).count - split_share(sums, count, after).count;
}

static Status send(const Twins *twins) {
    const int64_t count = twins->fabric->replicas;
    for (int64_t replica = 0; replica < count; replica++)
        TRY(twins_send(twins, replica, (replica + 1) % count, passed_on(twins, replica)));
    return PNSIM_OK;
}

/* A lap is R - 1 of the ring's R hops. */
static int64_t latency(const Fabric *fabric, bool adds) {
    int64_t lap = 0, shortest = INT64_MAX;
    for (int32_t replica = 0; replica < fabric->replicas; replica++) {
        const int64_t hop = replica_latency(fabric, replica, (replica + 1) % fabric->replicas);
        lap += hop;
        shortest = min64(shortest, hop);
    }
    return (adds ? 2 : 1) * (lap - shortest);
}

const ReductionKind ring_reduction = {send, latency};
