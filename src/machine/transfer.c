#include "machine/transfer.h"

#include "machine/patterns/pattern.h"

static const PatternKind *kind_of(const Transfer *transfer) {
    if (transfer->pattern == SEND_FEED || transfer->pattern == SEND_WIRED)
        return &feed_pattern;
    return is_relay(transfer->pattern) ? &relay_pattern : &all_to_all_pattern;
}

static int32_t groups_of(const Fabric *fabric, const Transfer *transfer) {
    if (transfer->pattern == SEND_NOTHING)
        return 0;
    return transfer->per_level ? fabric->levels[transfer->level].groups : 1;
}

/* False for a group that has nobody to talk to. */
static bool find_exchange(const Fabric *fabric, const Transfer *transfer, int32_t group,
                          Exchange *exchange) {
    const int top = fabric->count - 1, index = transfer->per_level ? transfer->level : top;
    const Level *among = &fabric->levels[transfer->per_level ? index : 0];
    const Range pns = fabric_pns(fabric, index, group);
    const NodeSet members = {pns.first / among->span, divide_up(pns.count, among->span),
                             among->stations, NULL};
    *exchange = (Exchange){fabric,
                           transfer,
                           index,
                           group,
                           {members, among->stations, among->span},
                           index == top ? SEQUENCER : (int32_t)pns.first};
    return index == top || pns.count > 1;
}

/* Only the last group can differ from the first, so the others matter only for their links. */
Status transfer_price(const Transfer *transfer, Pricer *pricer, Passage *passage) {
    *passage = (Passage){0};
    const int32_t groups = groups_of(pricer->fabric, transfer);
    const bool is_last_full =
        groups > 1 && fabric_pns(pricer->fabric, transfer->level, groups - 1).count ==
                          fabric_pns(pricer->fabric, transfer->level, 0).count;
    for (int32_t group = 0, alike; group < groups; group += alike) {
        alike = pricer->totals || group > 0 || groups == 1 ? 1 : groups - !is_last_full;
        Exchange exchange;
        Passage each = {0};
        if (!find_exchange(pricer->fabric, transfer, group, &exchange))
            continue;
        TRY(kind_of(transfer)->price(&exchange, pricer, &each));
        passage_join(pricer->fabric, passage, &each, alike);
    }
    return PNSIM_OK;
}

Status transfer_list(const Transfer *transfer, Burst *burst) {
    Exchange exchange;
    for (int32_t group = 0; group < groups_of(burst->fabric, transfer); group++)
        if (find_exchange(burst->fabric, transfer, group, &exchange))
            TRY(kind_of(transfer)->list(&exchange, burst));
    return PNSIM_OK;
}

void transfer_count(const Fabric *fabric, const Transfer *transfer, Part part, int64_t weight,
                    int64_t *per_pn) {
    Exchange exchange;
    for (int32_t group = 0; group < groups_of(fabric, transfer); group++)
        if (find_exchange(fabric, transfer, group, &exchange))
            kind_of(transfer)->count(&exchange, part, weight, per_pn);
}

static bool same_nodes(NodeSet a, NodeSet b) {
    return a.offset == b.offset && a.count == b.count && a.total == b.total;
}

bool transfers_match(const Transfer *a, const Transfer *b) {
    return a->pattern == b->pattern && a->bits == b->bits && a->count == b->count &&
           same_nodes(a->from, b->from) && same_nodes(a->to, b->to) && a->outward == b->outward &&
           a->inward == b->inward && a->per_level == b->per_level && a->level == b->level;
}
