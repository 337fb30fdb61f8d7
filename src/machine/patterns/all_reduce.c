/* An all-reduce is one reduction for each PN of a replica, among that PN's twins. */
#include "machine/patterns/pattern.h"
#include "machine/reductions/reduction.h"

static const ReductionKind *reduction_of(const Fabric *fabric, const Transfer *transfer) {
    static const ReductionKind *const kinds[] = {[ALL_REDUCE_RING] = &ring_reduction,
                                                 [ALL_REDUCE_TREE] = &tree_reduction,
                                                 [ALL_REDUCE_HALVING] = &halving_reduction};
    return transfer->combining == TO_STRIPES ? &stripe_reduction : kinds[fabric->all_reduce];
}

typedef struct {
    Burst *burst;
    int bits;
} ReduceLister;

static Status list_values(void *context, int32_t source, int32_t destination, int64_t values) {
    const ReduceLister *lister = context;
    lister->burst->is_collective = true;
    return burst_send(lister->burst,
                      (Message){source, destination, UNICAST, values * lister->bits});
}

Status all_reduce_list(const Transfer *transfer, int32_t pn, const int64_t *through, Burst *burst) {
    const Twins twins = {burst->fabric,
                         transfer,
                         pn,
                         .through = through,
                         .take = list_values,
                         .context = &(ReduceLister){burst, transfer->bits}};
    return reduction_of(burst->fabric, transfer)->send(&twins);
}

int64_t all_reduce_latency(const Fabric *fabric, const Transfer *transfer) {
    return reduction_of(fabric, transfer)->latency(fabric, transfer->combining == ADD_ON_THE_WAY);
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

static Status visit(const Exchange *exchange, TakeValues *take, void *context) {
    const Fabric *fabric = exchange->fabric;
    Transfer slice = *exchange->transfer;
    const int64_t slices = nodes_slices(slice.from);
    Twins twins = {fabric, &slice, .take = take, .context = context};
    for (; fabric->replicas > 1 && twins.pn < fabric->replica_pns; twins.pn++) {
        slice.count =
            split_share(exchange->transfer->count, slices, (Range){twins.pn % slices, 1}).count;
        twins.nodes.first += twins.pn % slices == 0 ? twins.nodes.count : 0;
        twins.nodes.count = nodes_count_on(twins.transfer->from, fabric->replica_pns, twins.pn);
        if (twins.nodes.count > 0 && slice.count > 0)
            TRY(reduction_of(fabric, twins.transfer)->send(&twins));
    }
    return PNSIM_OK;
}

static Status list(const Exchange *exchange, Burst *burst) {
    return visit(exchange, list_values, &(ReduceLister){burst, exchange->transfer->bits});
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
    if (part == PAYLOAD)
        visit(exchange, count_values, &(SenderCount){weight, per_pn});
}

const PatternKind all_reduce_pattern = {price, list, count};
