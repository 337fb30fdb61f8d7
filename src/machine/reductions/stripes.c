/* Each replica sends every stripe straight to its owner. */
#include "machine/reductions/reduction.h"

/* Each starts at another owner, so that they do not all wait at the same one. */
static Status send(const Twins *twins) {
    const int64_t count = twins->fabric->replicas, owners = min64(twins->nodes.count, count);
    for (int64_t replica = 0; replica < count; replica++)
        for (int64_t turn = 0; turn < owners; turn++) {
            const int64_t owner = (twins->nodes.first + (replica + turn) % owners) % count;
            if (owner != replica)
                TRY(twins_send(twins, replica, owner, twin_values(twins, owner)));
        }
    return PNSIM_OK;
}

/* There is one round, whose packets bring their own latency. */
static int64_t latency(const Fabric *fabric, bool adds) {
    (void)fabric, (void)adds;
    return 0;
}

const ReductionKind stripe_reduction = {send, latency};
