/* A feed or a broadcast goes only to the PNs that hold a node which uses it. */
#include "machine/patterns/pattern.h"

static NodeSet set_at(const Transfer *transfer, int index) {
    return index == 0 ? transfer->to : transfer->also_to[index - 1];
}

static bool is_used_by_all(const Transfer *transfer, int64_t pns) {
    bool is_used = transfer->to.count == 0;
    for (int index = 0; !is_used && index <= transfer->also_count; index++) {
        const NodeSet nodes = set_at(transfer, index);
        const int64_t clusters = nodes_clusters(nodes, pns);
        is_used = !nodes.is_one_slice &&
                  (nodes.tiling ? nodes.count >= clusters && nodes.tiling->used_pns == clusters
                                : nodes_holders(nodes, pns).count == clusters);
    }
    return is_used;
}

/* Nodes are placed on a whole replica, of which an exchange may be one group. */
static Range replica_around(const Exchange *exchange) {
    const int64_t pns = exchange->fabric->replica_pns;
    return (Range){exchange->pns.first / pns * pns, pns};
}

/* Every PN hears a wired search, and all that a machine's only bus carries. */
void exchange_find_users(Exchange *exchange) {
    const Fabric *fabric = exchange->fabric;
    const Transfer *transfer = exchange->transfer;
    const Range pns = exchange->pns;
    const bool is_for_all = is_used_by_all(transfer, fabric->replica_pns);
    const bool starts_within =
        exchange->head == SEQUENCER || exchange->head == first_working_pn(fabric->faults, pns);
    exchange->fills_group &=
        is_for_all || transfer->pattern != SEND_FEED || pns.count >= fabric->replica_pns;
    exchange->floods = transfer->pattern == SEND_WIRED || (exchange->fills_group && starts_within &&
                                                           (is_for_all || fabric->links <= 1));
    const Range replica = replica_around(exchange);
    exchange->users = is_for_all || exchange->floods
                          ? (Party){nodes_spread(pns.count), pns.count, 1, pns.first}
                          : party_holders(party_of(transfer->to, replica.count, replica.first));
}

/* Only a part of a replica can be without any. */
bool exchange_has_users(const Exchange *exchange) {
    const NodeSet nodes = exchange->transfer->to;
    const Range pns = exchange->pns, replica = replica_around(exchange);
    bool has = exchange->floods || nodes.count == 0 || pns.count >= replica.count;
    for (int64_t pn = pns.first; !has && pn < range_end(pns); pn++)
        has = nodes_count_on(nodes, replica.count, pn - replica.first) > 0;
    return has;
}

typedef struct {
    Arena *arena;
    Range within; /* the exchange's PNs */
    Range *runs;
    int64_t count, room;
} RunList;

static Status add_pns(RunList *list, Range pns) {
    pns = range_overlap(pns, list->within);
    if (pns.count <= 0)
        return PNSIM_OK;
    if (list->count > 0 && range_end(list->runs[list->count - 1]) == pns.first) {
        list->runs[list->count - 1].count += pns.count;
        return PNSIM_OK;
    }
    TRY(ARENA_RESERVE(list->arena, list->runs, list->room, list->count + 1));
    list->runs[list->count++] = pns;
    return PNSIM_OK;
}

static Status add_holders(RunList *list, NodeSet nodes, Range pns) {
    const int64_t slices = nodes_slices(nodes), each = nodes.is_one_slice ? 1 : slices;
    if (nodes.tiling && nodes.count >= nodes_clusters(nodes, pns.count) && !nodes.is_one_slice)
        return add_pns(
            list,
            (Range){pns.first, (nodes_cluster_at(nodes, nodes.tiling->used_pns - 1) + 1) * slices});
    /* A cluster may begin in the group before. */
    const int64_t first = (list->within.first - pns.first) / slices * slices;
    const int64_t end = range_end(list->within) - pns.first;
    if (nodes.tiling) {
        for (int64_t pn = first + nodes.slice; pn < end; pn += slices)
            if (nodes_count_on(nodes, pns.count, pn) > 0)
                TRY(add_pns(list, (Range){pns.first + pn, each}));
        return PNSIM_OK;
    }
    const Party holders = party_holders(party_of(nodes, pns.count, pns.first));
    const int64_t run = holders.nodes.total == pns.count && !nodes.living ? holders.nodes.count : 1;
    const int64_t from = run > 1 ? 0 : party_before(holders, pns.first + first);
    for (int64_t holder = from; holder < party_before(holders, pns.first + end); holder += run)
        TRY(add_pns(list, (Range){party_pn(holders, holder), run * each}));
    return PNSIM_OK;
}

Status exchange_list_users(const Exchange *exchange, Arena *arena, Users *users) {
    const Transfer *transfer = exchange->transfer;
    RunList list = {arena, .within = exchange->pns};
    const bool is_for_all = is_used_by_all(transfer, exchange->fabric->replica_pns);
    if (!exchange->floods && is_for_all)
        TRY(add_pns(&list, exchange->pns));
    for (int index = 0; !exchange->floods && !is_for_all && index <= transfer->also_count; index++)
        TRY(add_holders(&list, set_at(transfer, index), replica_around(exchange)));
    *users = (Users){list.runs, list.count};
    return PNSIM_OK;
}
