/* A transfer falls into exchanges: one in each replica, or in each group of a level within it. */
#include "machine/transfer.h"

#include "machine/patterns/pattern.h"
#include "machine/slices.h"

static const PatternKind *kind_of(const Transfer *transfer) {
    if (transfer->among)
        return &selected_pattern;
    if (transfer->pattern == SEND_FEED || transfer->pattern == SEND_WIRED)
        return &feed_pattern;
    if (transfer->pattern == SEND_ALL_REDUCE)
        return &all_reduce_pattern;
    return is_relay(transfer->pattern) ? &relay_pattern : &all_to_all_pattern;
}

/* The last exchange may have fewer. */
static int64_t pns_in_exchange(const Fabric *fabric, const Transfer *transfer) {
    if (transfer->pattern == SEND_ALL_REDUCE || transfer->among)
        return fabric->pns;
    return min64(fabric->replica_pns,
                 transfer->per_level ? fabric_group_pns(fabric, transfer->level) : fabric->pns);
}

static int32_t exchanges_of(const Fabric *fabric, const Transfer *transfer) {
    if (transfer->pattern == SEND_NOTHING)
        return 0;
    return (int32_t)divide_up(fabric->pns, pns_in_exchange(fabric, transfer));
}

/* Returns false for one that has nobody to talk to. */
static bool find_exchange(const Fabric *fabric, const Transfer *transfer, int32_t number,
                          Exchange *exchange) {
    const int64_t size = pns_in_exchange(fabric, transfer);
    const Range pns = range_overlap((Range){number * size, size}, (Range){0, fabric->pns});
    const int level = transfer->per_level ? transfer->level : fabric_level_around(fabric, pns);
    const int32_t group = (int32_t)(pns.first / fabric_group_pns(fabric, level));
    const int64_t span = transfer->per_level ? fabric->levels[level].span : 1;
    const int64_t members = divide_up(pns.count, span);
    const bool is_all = level == fabric->count - 1 && pns.count == fabric->pns;
    const int64_t head = transfer->enters ? fabric_sequencer_pn(fabric, number)
                                          : first_working_pn(fabric->faults, pns);
    if (head == NO_PN)
        return false;
    *exchange = (Exchange){fabric,
                           transfer,
                           level,
                           group,
                           {nodes_spread(members), members, span, pns.first},
                           is_all ? SEQUENCER : (int32_t)head,
                           pns.count == fabric_pns(fabric, level, group).count,
                           .pns = pns};
    exchange_find_users(exchange);
    return is_all || pns.count > 1 || transfer->enters;
}

/* Without faults, only the last can differ from the first, so the others matter only for their
 * links. */
static Status price_each(const Transfer *transfer, Pricer *pricer, Passage *passage) {
    const Fabric *fabric = pricer->fabric;
    const int32_t count = exchanges_of(fabric, transfer);
    const bool is_last_full = fabric->pns % pns_in_exchange(fabric, transfer) == 0;
    for (int32_t number = 0, alike; number < count; number += alike) {
        alike = pricer->totals || fabric->faults || number > 0 || count == 1
                    ? 1
                    : count - !is_last_full;
        Exchange exchange;
        Passage each = {0};
        if (!find_exchange(fabric, transfer, number, &exchange))
            continue;
        TRY(kind_of(transfer)->price(&exchange, pricer, &each));
        passage_join(fabric, passage, &each, alike);
    }
    return PNSIM_OK;
}

/* The loads of all exchanges together bound the time. */
static void find_busiest(const Fabric *fabric, const LinkTotals *loads, Passage *passage) {
    int64_t flits = 0, bits[PARTS] = {0};
    for (int32_t link = 0; link < loads->links; link++) {
        for (int part = 0; part < PARTS && link < fabric->off_chip_links; part++)
            passage->traffic[part].busiest_bits = wide_max(passage->traffic[part].busiest_bits,
                                                           bits[part] += loads->bits[part][link]);
        if ((flits += loads->flits[link]) <= passage->busy)
            continue;
        const Level *level = &fabric->levels[fabric_level_of(fabric, link)];
        const int64_t busy = divide_up(flits, level_capacity(level, link));
        passage->cycles = wide_max(passage->cycles, busy + links_latency(level, link, 1));
        passage->bottleneck = busy > passage->busy ? link : passage->bottleneck;
        passage->busy = wide_max(passage->busy, busy);
    }
}

static Status list_all(const void *transfer, Burst *burst) {
    return transfer_list(transfer, burst);
}

/* Slices, and replicas within one group, meet on its links. Wired searches can only take turns. */
static Status price_together(const Transfer *transfer, const Exchange *first, Pricer *pricer,
                             Arena *scratch, Passage *passage) {
    const Fabric *fabric = pricer->fabric;
    LinkTotals loads, *const totals = pricer->totals;
    TRY(link_totals_create(fabric, scratch, &loads));
    loads.occupied = totals ? totals->occupied : NULL;
    pricer->totals = &loads;
    Status status = PNSIM_OK;
    for (int32_t number = 0; status == PNSIM_OK && number < transfer_slice_count(transfer);
         number++) {
        const Transfer slice = transfer_slice(transfer, number);
        status = price_each(&slice, pricer, passage);
    }
    pricer->totals = totals;
    TRY(status);
    if (totals)
        link_totals_join(totals, &loads);
    find_busiest(fabric, &loads, passage);
    if (transfer->pattern == SEND_WIRED) {
        passage->cycles *= divide_up(fabric_group_pns(fabric, first->level), fabric->replica_pns);
        passage->busy = passage->cycles;
    } else {
        TRY(pricer_time(pricer, list_all, transfer, passage));
    }
    passage->slowest = passage->cycles;
    return PNSIM_OK;
}

/* The rows of all replicas leave their sequencers together, and pass each other's links. */
static Status price_entering(const Transfer *transfer, const Exchange *first, Pricer *pricer,
                             Passage *passage) {
    const int32_t replicas = pricer->fabric->replicas;
    burst_clear(&pricer->burst);
    TRY(transfer_list(transfer, &pricer->burst));
    traffic_count(&passage->traffic[PAYLOAD], replicas * transfer->count, transfer->bits);
    const double packets = pricer->burst.count;
    pricer_admit(pricer, (Effort){.packets = packets, .hops = packets * broadcast_effort(first)},
                 passage);
    return pricer_run(pricer, passage);
}

Status transfer_price(const Transfer *transfer, Pricer *pricer, Passage *passage) {
    *passage = (Passage){0};
    Exchange first;
    const Transfer slice = transfer_slice(transfer, 0);
    const bool is_sliced = transfer_slice_count(transfer) > 1;
    if (transfer->pattern == SEND_NOTHING || !find_exchange(pricer->fabric, &slice, 0, &first))
        return PNSIM_OK;
    if (transfer->enters && (pricer->fabric->replicas > 1 || is_sliced))
        return price_entering(transfer, &first, pricer, passage);
    if (first.fills_group && !is_sliced)
        return price_each(&slice, pricer, passage);
    Arena scratch = {0};
    const Status status = price_together(transfer, &first, pricer, &scratch, passage);
    arena_free(&scratch);
    return status;
}

Status transfer_list(const Transfer *transfer, Burst *burst) {
    Exchange exchange;
    for (int32_t index = 0; index < transfer_slice_count(transfer); index++) {
        const Transfer slice = transfer_slice(transfer, index);
        for (int32_t number = 0; number < exchanges_of(burst->fabric, transfer); number++)
            if (find_exchange(burst->fabric, &slice, number, &exchange))
                TRY(kind_of(transfer)->list(&exchange, burst));
    }
    return PNSIM_OK;
}

void transfer_count(const Fabric *fabric, const Transfer *transfer, Part part, int64_t weight,
                    int64_t *per_pn) {
    Exchange exchange;
    for (int32_t index = 0; index < transfer_slice_count(transfer); index++) {
        const Transfer slice = transfer_slice(transfer, index);
        for (int32_t number = 0; number < exchanges_of(fabric, transfer); number++)
            if (find_exchange(fabric, &slice, number, &exchange))
                kind_of(transfer)->count(&exchange, part, weight, per_pn);
    }
}

static bool same_nodes(NodeSet a, NodeSet b) {
    return a.offset == b.offset && a.count == b.count && a.total == b.total &&
           nodes_slices(a) == nodes_slices(b);
}

bool transfers_match(const Transfer *a, const Transfer *b) {
    return a->pattern == b->pattern && a->bits == b->bits && a->count == b->count &&
           same_nodes(a->from, b->from) && same_nodes(a->to, b->to) && a->outward == b->outward &&
           a->inward == b->inward && a->per_level == b->per_level && a->level == b->level &&
           a->combining == b->combining && a->is_sliced == b->is_sliced && a->enters == b->enters &&
           a->also_to == b->also_to && a->among == b->among;
}
