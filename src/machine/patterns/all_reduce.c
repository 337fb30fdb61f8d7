/*
 * An all-reduce goes round a ring of replicas, or up and down a binary tree. Its rounds stream, so
 * all that passes between two twins is one packet, and the rounds add only their latencies.
 */

#include "machine/patterns/pattern.h"

typedef Status TakeValues(void *context, int32_t source, int32_t destination, int64_t values);

static int64_t values_in(Twins twins, Range replicas) {
    if (!twins.through)
        return twins.each * replicas.count;
    return twins.through[range_end(replicas) - 1] -
           (replicas.first > 0 ? twins.through[replicas.first - 1] : 0);
}

/* A twin passes on all parts of sums twice but for two, or all compressed values but the next's. */
static int64_t values_round_ring(const Transfer *transfer, Twins twins, int64_t count,
                                 int64_t replica) {
    const Range next = {(replica + 1) % count, 1}, after = {(replica + 2) % count, 1};
    if (transfer->is_compressed)
        return values_in(twins, (Range){0, count}) - values_in(twins, next);
    return 2 * twins.each - split_share(twins.each, count, next).count -
           split_share(twins.each, count, after).count;
}

static int64_t values_in_subtree(Twins twins, int64_t count, int64_t root) {
    int64_t values = 0;
    for (Range tier = {root, 1}; tier.first < count;
         tier = (Range){2 * tier.first + 1, 2 * tier.count})
        values += values_in(twins, range_overlap(tier, (Range){0, count}));
    return values;
}

static Status visit(const Fabric *fabric, const Transfer *transfer, Twins twins, TakeValues *take,
                    void *context) {
    const int32_t count = fabric->replicas, stride = fabric->replica_pns;
    const bool is_ring = fabric->all_reduce == ALL_REDUCE_RING;
    for (int32_t replica = !is_ring; count > 1 && replica < count; replica++) {
        const int32_t own = twins.pn + replica * stride;
        const int32_t other =
            twins.pn + (is_ring ? (replica + 1) % count : tree_parent(replica)) * stride;
        if (is_ring) {
            TRY(take(context, own, other, values_round_ring(transfer, twins, count, replica)));
            continue;
        }
        const bool adds = !transfer->is_compressed;
        const int64_t up = adds ? twins.each : values_in_subtree(twins, count, replica);
        TRY(take(context, own, other, up));
        TRY(take(context, other, own, adds ? up : values_in(twins, (Range){0, count}) - up));
    }
    return PNSIM_OK;
}

typedef struct {
    Burst *burst;
    int bits;
} ReduceLister;

static Status list_values(void *context, int32_t source, int32_t destination, int64_t values) {
    const ReduceLister *lister = context;
    if (values == 0)
        return PNSIM_OK;
    return burst_send(lister->burst,
                      (Message){source, destination, UNICAST, values * lister->bits});
}

Status all_reduce_list(const Transfer *transfer, Twins twins, Burst *burst) {
    burst->is_collective = true;
    return visit(burst->fabric, transfer, twins, list_values,
                 &(ReduceLister){burst, transfer->bits});
}

static int64_t latency_between(const Fabric *fabric, int32_t replica, int32_t other) {
    Route route;
    route_message(fabric, replica * fabric->replica_pns, other * fabric->replica_pns, &route);
    return route_latency(fabric, &route);
}

static int64_t latency_below(const Fabric *fabric, int32_t root) {
    int64_t most = 0;
    for (int32_t child = 2 * root + 1; child <= 2 * root + 2 && child < fabric->replicas; child++)
        most = max64(most, latency_between(fabric, root, child) + latency_below(fabric, child));
    return most;
}

/* A value makes R - 1 of the ring's R hops, and a sum makes them twice. */
int64_t all_reduce_latency(const Fabric *fabric, const Transfer *transfer) {
    if (fabric->all_reduce == ALL_REDUCE_TREE)
        return 2 * latency_below(fabric, 0);
    int64_t lap = 0, shortest = INT64_MAX;
    for (int32_t replica = 0; replica < fabric->replicas; replica++) {
        const int64_t hop = latency_between(fabric, replica, (replica + 1) % fabric->replicas);
        lap += hop;
        shortest = min64(shortest, hop);
    }
    return (transfer->is_compressed ? 1 : 2) * (lap - shortest);
}

Status all_reduce_run(Pricer *pricer, int64_t latency, Passage *passage) {
    const Wide before = passage->latency;
    TRY(pricer_run(pricer, passage));
    const Wide added =
        pricer->burst.count > 0 ? wide_max(0, before + latency - passage->latency) : 0;
    passage->cycles += added;
    passage->latency += added;
    return PNSIM_OK;
}

/* ---- As a fixed pattern ---- */

static Twins twins_of(const Exchange *exchange, int32_t pn) {
    const Transfer *transfer = exchange->transfer;
    return (Twins){
        pn, transfer->count * nodes_count_on(transfer->from, exchange->fabric->replica_pns, pn),
        NULL};
}

static Status list(const Exchange *exchange, Burst *burst) {
    for (int32_t pn = 0; pn < exchange->fabric->replica_pns; pn++) {
        const Twins twins = twins_of(exchange, pn);
        if (twins.each > 0)
            TRY(all_reduce_list(exchange->transfer, twins, burst));
    }
    return PNSIM_OK;
}

static Status price(const Exchange *exchange, Pricer *pricer, Passage *passage) {
    const Transfer *transfer = exchange->transfer;
    const Burst *burst = &pricer->burst;
    burst_clear(&pricer->burst);
    TRY(list(exchange, &pricer->burst));
    double hops = 0;
    for (int32_t at = 0; at < burst->stretch_count; at++)
        hops += burst->stretches[at].count;
    for (int32_t at = 0; at < burst->count; at++)
        traffic_count(&passage->traffic[PAYLOAD], burst->packets[at].message.bits / transfer->bits,
                      transfer->bits);
    pricer_admit(pricer, (Effort){.packets = burst->count, .hops = hops}, passage);
    return all_reduce_run(pricer, all_reduce_latency(exchange->fabric, transfer), passage);
}

static Status count_values(void *context, int32_t source, int32_t destination, int64_t values) {
    (void)destination;
    const SenderCount *senders = context;
    senders->per_pn[source] += senders->weight * values;
    return PNSIM_OK;
}

static void count(const Exchange *exchange, Part part, int64_t weight, int64_t *per_pn) {
    for (int32_t pn = 0; part == PAYLOAD && pn < exchange->fabric->replica_pns; pn++)
        visit(exchange->fabric, exchange->transfer, twins_of(exchange, pn), count_values,
              &(SenderCount){weight, per_pn});
}

const PatternKind all_reduce_pattern = {price, list, count};
