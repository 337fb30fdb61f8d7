/* How the steps around a search differ where the PNs store each row, as the exported Verilog does.
 */
#include "machine/ledger/work.h"
#include "machine/route.h"

/* From the first PN of a tree on a chip to its deepest, or back. */
static int64_t cycles_in_tree(const Fabric *fabric, int32_t pns, int bits) {
    int64_t cycles = pns > 1 ? level_flits(&fabric->levels[0], bits) : 0;
    for (int32_t child = 1, depth = 0; child < pns; child = 2 * child + 1, depth++)
        cycles += hand_over_latency(fabric, child, tree_parent(child), depth);
    return cycles;
}

/*
 * A chip does not wait for the others between the legs of a tree. That matters only where the last
 * chip lies deeper than all others and is not full, so that its own tree is quicker.
 */
static void shorten_last_branch(Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    const Search *search = &ledger->search;
    Entry *first = &ledger->entries[search->legs.first], *last = first + search->legs.count - 1;
    const int32_t chips = fabric->levels[0].groups, size = fabric->levels[0].layout.stations;
    if (!search->has_own_links || fabric->faults || fabric->replicas > 1 || chips < 2 ||
        (chips & (chips - 1)) != 0 || fabric->levels[1].groups > 1 ||
        first->step->transfer.pattern != SEND_ALONG_TREE ||
        first[1].step->transfer.pattern != SEND_ALONG_TREE)
        return;
    const int32_t pn = (chips - 1) * size;
    const int64_t crossing = level_flits(&fabric->levels[1], search->bits) +
                             hand_over_latency(fabric, pn, tree_parent(chips - 1) * size, 0);
    const int64_t saved =
        min64(crossing, cycles_in_tree(fabric, size, search->bits) -
                            cycles_in_tree(fabric, fabric->pns - pn, search->bits));
    first->passage.cycles -= saved;
    last->passage.cycles -= last->step->transfer.outward ? saved : 0;
}

static int64_t latency_to(const Fabric *fabric, int32_t pn) {
    Route route;
    route_message(fabric, SEQUENCER, pn, &route);
    return route_latency(fabric, &route);
}

/* Nothing waits for a row to reach the empty places of the last chip. */
static void end_feed_at_last_pn(const Ledger *ledger, Entry *entry) {
    const Fabric *fabric = &ledger->fabric;
    const int32_t spare = fabric->pns % fabric->levels[0].layout.stations;
    if (!ledger->search.has_own_links || fabric->faults || spare == 0 ||
        fabric->levels[1].groups > 1)
        return;
    const Wide latency =
        max64(latency_to(fabric, fabric->pns - 1), latency_to(fabric, fabric->pns - 1 - spare));
    entry->passage.cycles -= entry->passage.latency - latency;
    entry->passage.latency = latency;
    entry->lead = wide_min(entry->lead, latency);
}

/* A chain learns its places while the first weights are loaded, which is not timed. */
void stored_rows_apply(Ledger *ledger) {
    FOR_EACH_ENTRY(entry, ledger) {
        const PlanStep *step = entry->step;
        entry->is_stored = step->is_kept || step->when == WHEN_SCHEDULED;
        if (step->is_kept)
            end_feed_at_last_pn(ledger, entry);
        if (step->when == WHEN_RESET && is_relay(step->transfer.pattern))
            entry->passage.cycles = entry->passage.latency = entry->passage.busy = 0;
    }
    shorten_last_branch(ledger);
}
