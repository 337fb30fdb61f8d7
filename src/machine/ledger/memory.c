/* This finds what each PN must hold, and whether it can. */
#include <inttypes.h>
#include <string.h>

#include "machine/ledger/area.h"
#include "machine/processor.h"

int64_t nodes_held(const Ledger *ledger, NodeSet nodes, int64_t pn) {
    const Fabric *fabric = &ledger->fabric;
    if (!ledger->plan->grows)
        return nodes_count_on(nodes, fabric->replica_pns, pn % fabric->replica_pns);
    const NodeSet dealt = {.living = fabric->living};
    const int64_t place = pn / fabric->slices;
    if (dealt.living && !cluster_lives(dealt.living, place))
        return 0;
    return (ledger->so_far.nodes + fabric->clusters - 1 - nodes_clusters_before(dealt, place)) /
           fabric->clusters;
}

Wide memory_bytes_on(const Ledger *ledger, const char *name, int64_t pn) {
    Wide bits = 0;
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        if (!name || strcmp(holding->name, name) == 0)
            bits += (Wide)holding->bits * nodes_held(ledger, holding->nodes, pn);
    return (bits + 7) / 8;
}

bool memory_is_first_of_name(const Plan *plan, const Holding *holding) {
    const Holding *first = plan->holdings;
    while (strcmp(first->name, holding->name) != 0)
        first = first->next;
    return first == holding;
}

static void find_room_to_grow(Ledger *ledger) {
    const int64_t capacity = ledger->config->machine.memory_bytes;
    int64_t bits = 0;
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        bits += holding->bits;
    /* Events number their nodes in 32 bits. */
    const int64_t per_pn = capacity == UNLIMITED ? INT32_MAX : 8 * capacity / max64(bits, 1);
    ledger->fullest_pn = fabric_cluster_pn(&ledger->fabric, 0);
    ledger->most_nodes = min64(per_pn, INT32_MAX) * ledger->fabric.clusters;
}

Status memory_refuse_growth(const Ledger *ledger) {
    const MachineConfig *machine = &ledger->config->machine;
    return CONFIG_INVALID(ledger->config, &machine->memory_bytes,
                          "a PN has room for %" PRId64 " %s in its %" PRId64
                          " bytes, and the network needs more than %" PRId64
                          "; add PNs or memory, or set %s",
                          ledger->most_nodes / ledger->fabric.clusters, ledger->plan->nodes_name,
                          machine->memory_bytes, ledger->most_nodes, ledger->plan->limit_key);
}

static Status find_fullest_pn(Ledger *ledger, Arena *arena) {
    Burden *burdens = NULL;
    int64_t count = 0, room = 0;
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next) {
        TRY(ARENA_RESERVE(arena, burdens, room, count + 1));
        burdens[count++] = (Burden){holding->nodes, holding->bits, 1};
    }
    heaviest_pn(burdens, (int)count, ledger->fabric.replica_pns, &ledger->fullest_pn);
    return PNSIM_OK;
}

Status memory_find_room(Ledger *ledger, Arena *arena) {
    if (!ledger->plan->grows)
        return find_fullest_pn(ledger, arena);
    find_room_to_grow(ledger);
    return PNSIM_OK;
}

bool memory_fits(const Ledger *ledger) {
    const int64_t capacity = ledger->config->machine.memory_bytes;
    if (ledger->plan->grows)
        return ledger->most_nodes > 0;
    return capacity == UNLIMITED || memory_bytes_on(ledger, NULL, ledger->fullest_pn) <= capacity;
}

Status memory_check(const Ledger *ledger) {
    const MachineConfig *machine = &ledger->config->machine;
    if (memory_fits(ledger))
        return PNSIM_OK;
    if (ledger->plan->grows)
        return memory_refuse_growth(ledger);
    const Wide bytes = memory_bytes_on(ledger, NULL, ledger->fullest_pn);
    return CONFIG_INVALID(
        ledger->config, &machine->memory_bytes,
        "PN %" PRId64 " needs %.0f bytes, %.0f of them for weights, but has only %" PRId64
        "; add PNs or memory",
        ledger->fullest_pn, (double)bytes,
        (double)memory_bytes_on(ledger, "weights", ledger->fullest_pn), machine->memory_bytes);
}
