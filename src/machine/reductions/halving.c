/*
 * Partners 1, 2, 4, ... apart each add up half of the sums that they still hold, and then swap the
 * totals in the opposite order. Values that cannot be added need only that doubling.
 */
#include "machine/reductions/reduction.h"

static int32_t replica_of(const Fabric *fabric, int32_t member) {
    return halving_first(fabric->replicas, member);
}

/* A second replica of a member hands its values to the first, and gets the result from it. */
static Status send_within(const Twins *twins, int32_t member) {
    const int32_t first = replica_of(twins->fabric, member), second = first + 1;
    if (second == replica_of(twins->fabric, member + 1))
        return PNSIM_OK;
    const int64_t own = twin_values(twins, second);
    const int64_t others = twins_values(twins, (Range){0, twins->fabric->replicas}) - own;
    TRY(twins_send(twins, second, first, own));
    return twins_send(twins, first, second, twins_add(twins) ? own : others);
}

/* Counts the values of the `size` members that have met before the round of that distance. */
static int64_t gathered(const Twins *twins, int32_t member, int32_t size) {
    const int32_t first = replica_of(twins->fabric, member / size * size);
    const int32_t end = replica_of(twins->fabric, (member / size + 1) * size);
    return twins_values(twins, (Range){first, end - first});
}

/* A partner gets half of the sums on the way in, and the other half on the way back. */
static Status send(const Twins *twins) {
    const Fabric *fabric = twins->fabric;
    const int32_t members = halving_members(fabric->replicas);
    for (int32_t member = 0; member < members; member++) {
        TRY(send_within(twins, member));
        int64_t sums = twin_values(twins, 0);
        for (int32_t distance = 1; distance < members; distance *= 2) {
            TRY(twins_send(twins, replica_of(fabric, member), replica_of(fabric, member ^ distance),
                           twins_add(twins) ? sums : gathered(twins, member, distance)));
            sums = member & distance ? sums - sums / 2 : sums / 2;
        }
    }
    return PNSIM_OK;
}

/* Each round lasts as long as its farthest partners need. */
static int64_t latency(const Fabric *fabric, bool adds) {
    const int32_t members = halving_members(fabric->replicas);
    int64_t rounds = 0, within = 0;
    for (int32_t distance = 1; distance < members; distance *= 2) {
        int64_t longest = 0;
        for (int32_t member = 0; member < members; member++)
            longest = max64(longest, replica_latency(fabric, replica_of(fabric, member),
                                                     replica_of(fabric, member ^ distance)));
        rounds += longest;
    }
    for (int32_t member = 0; member < fabric->replicas - members; member++)
        within = max64(within, replica_latency(fabric, 2 * member + 1, 2 * member));
    return (adds ? 2 : 1) * rounds + 2 * within;
}

const ReductionKind halving_reduction = {send, latency};
