/*
 * A reduction is the way that the twins of one PN, one in each replica, combine their values. Its
 * rounds stream, so all that passes between two twins is one packet, and the rounds add only their
 * latencies.
 */
#ifndef MACHINE_REDUCTIONS_REDUCTION_H
#define MACHINE_REDUCTIONS_REDUCTION_H

#include "machine/route.h"

/* It takes all that one PN sends to another, over all rounds. */
typedef Status TakeValues(void *context, int32_t source, int32_t destination, int64_t values);

typedef struct {
    const Fabric *fabric;
    const Transfer *transfer;
    int32_t pn;             /* the twin in the first replica */
    Range nodes;            /* each of which has transfer->count values; */
    const int64_t *through; /* or, for each replica, its values and those of the ones before it */
    TakeValues *take;
    void *context;
} Twins;

typedef struct {
    Status (*send)(const Twins *twins);
    /* Adds up the latencies on the longest way of a value. */
    int64_t (*latency)(const Fabric *fabric, bool adds);
} ReductionKind;

extern const ReductionKind ring_reduction, tree_reduction, halving_reduction, stripe_reduction;

static inline bool twins_add(const Twins *twins) {
    return twins->transfer->combining == ADD_ON_THE_WAY;
}

/* Counts the nodes below `end` in the stripes of these replicas. Node i is in stripe i mod R. */
static inline int64_t striped_nodes(int64_t end, int64_t count, Range replicas) {
    return end / count * replicas.count + clamp64(end % count - replicas.first, 0, replicas.count);
}

/* Counts the values that these replicas start with, or that their stripes hold. */
static inline int64_t twins_values(const Twins *twins, Range replicas) {
    const Transfer *transfer = twins->transfer;
    const int64_t count = twins->fabric->replicas;
    if (twins->through)
        return twins->through[range_end(replicas) - 1] -
               (replicas.first > 0 ? twins->through[replicas.first - 1] : 0);
    if (transfer->combining == TO_STRIPES || transfer->combining == FROM_STRIPES)
        return transfer->count * (striped_nodes(range_end(twins->nodes), count, replicas) -
                                  striped_nodes(twins->nodes.first, count, replicas));
    return transfer->count * twins->nodes.count * replicas.count;
}

static inline int64_t twin_values(const Twins *twins, int64_t replica) {
    return twins_values(twins, (Range){replica, 1});
}

static inline Status twins_send(const Twins *twins, int64_t from, int64_t to, int64_t values) {
    const int64_t stride = twins->fabric->replica_pns;
    return values == 0 ? PNSIM_OK
                       : twins->take(twins->context, (int32_t)(twins->pn + from * stride),
                                     (int32_t)(twins->pn + to * stride), values);
}

static inline int64_t replica_latency(const Fabric *fabric, int32_t from, int32_t to) {
    Route route;
    route_message(fabric, from * fabric->replica_pns, to * fabric->replica_pns, &route);
    return route_latency(fabric, &route);
}

#endif
