/* Fused lanes start on a chunk of values as soon as it is stored, and take it for node after node.
 */
#include "machine/ledger/work.h"

/* A wait is longest near the first or the last chunk, since values arrive almost evenly. */
enum { CHUNKS_AT_EACH_END = 64 };

/* Returns the flits that pass a PN's port until it has so many values. Each PN sends one packet. */
static int64_t flits_until(const Fabric *fabric, const Transfer *transfer, int64_t values) {
    const Level *ports = &fabric->levels[fabric->count];
    const int64_t bits = transfer->bits, pns = fabric->clusters;
    if (transfer->pattern == SEND_FEED || fabric->slices > 1)
        return level_flits(ports, values * bits);
    const NodeSet from = nodes_packed(transfer->from);
    const int64_t first = nodes_pn(from, pns, 0), last = nodes_pn(from, pns, values - 1);
    if (first == last)
        return level_flits(ports, values * bits);
    const int64_t in_first = nodes_count_on(from, pns, first);
    const int64_t before_last = nodes_on(from, pns, (Range){last, 1}).first;
    const int64_t between = last - first - 1, even = from.total / pns;
    const int64_t fuller = before_last - in_first - between * even;
    return level_flits(ports, in_first * bits) + fuller * level_flits(ports, (even + 1) * bits) +
           (between - fuller) * level_flits(ports, even * bits) +
           level_flits(ports, (values - before_last) * bits);
}

void streams_find_waits(const Ledger *ledger, Entry *entry) {
    const PlanStep *step = entry->step;
    const Transfer *transfer = &step->transfer;
    if (step->stages == 0 || transfer->pattern == SEND_NOTHING)
        return;
    const int64_t lanes = ledger->config->machine.lanes;
    const int64_t values =
        slice_size(&ledger->config->machine,
                   transfer->pattern == SEND_FEED ? transfer->count : transfer->from.count);
    const int64_t nodes =
        nodes_count_on(step->work.nodes, ledger->fabric.replica_pns, (int64_t)entry->tasks.pn);
    const int64_t chunks = divide_up(values, lanes);
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
        if (chunk == CHUNKS_AT_EACH_END)
            chunk = max64(chunk, chunks - CHUNKS_AT_EACH_END);
        const int64_t stored =
            flits_until(&ledger->fabric, transfer, min64((chunk + 1) * lanes, values));
        entry->stall = max64(entry->stall, stored - chunk * nodes);
    }
    entry->tail = entry->work_cycles - (Wide)(chunks - 1) * nodes;
}
