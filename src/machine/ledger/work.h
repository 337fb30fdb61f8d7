/* This is what the work of a step takes on a ledger's PNs. */
#ifndef MACHINE_LEDGER_WORK_H
#define MACHINE_LEDGER_WORK_H

#include "machine/ledger/account.h"
#include "machine/processor.h"

/* Where nodes take turns, the fourth stage of a sum is the one that adds up the lanes. */
static inline int64_t step_stages(const Ledger *ledger, const PlanStep *step) {
    const Operations *each = &step->work.each;
    if (step->stages == 0 || each->weights == 0)
        return step->stages ? step->stages : ledger->stages;
    const bool skips = each->actions[ACT_ACCUMULATE] > 0 && ledger->stages >= 4 &&
                       ledger->config->machine.lanes == 1;
    return step->stages + ledger->stages - 1 - skips;
}

/* The last value must pass all stages. Fused lanes first take a cycle to find those in reach. */
static inline Wide cycles_on_lanes(const Ledger *ledger, const Entry *entry, Wide node_cycles) {
    const MachineConfig *machine = &ledger->config->machine;
    const Wide cycles = lanes_share(machine, node_cycles, entry->serial_cycles);
    const bool aims =
        lanes_are_fused(machine) && (entry->step->involvement || step_is_sampled(entry->step));
    return cycles > 0 ? aims + cycles + step_stages(ledger, entry->step) - 1 : 0;
}

static inline Wide work_of_nodes(const Ledger *ledger, const Entry *entry, int64_t nodes) {
    const int64_t abreast = lanes_abreast(&ledger->config->machine, entry->step->work.each);
    const Wide work =
        cycles_on_lanes(ledger, entry, entry->node_cycles * divide_up(nodes, abreast));
    if (!relays_growing_sums(entry->step) || nodes < 2)
        return work;
    return wide_max(work, entry->passage.cycles + (nodes - 1) * entry->passage.busy);
}

/* Returns the nodes of one task, or a single one where their number is not fixed. */
static inline NodeSet task_nodes(const PlanStep *step, const Work *work) {
    return step_depends_on_data(step) || nodes_vary(step) || step_is_sampled(step) ? nodes_spread(1)
                                                                                   : work->nodes;
}

/* Returns one task of a step, for one of the layers that work in it. */
Task work_task(const Ledger *ledger, const PlanStep *step, int index);

/* Fills in a burden for each layer that works in a step, and counts them. */
int list_burdens(const MachineConfig *machine, const PlanStep *step, Burden *burdens);

/* reuse.c: what it takes for rows to share their reads, and for PNs to share their chip's rows. */
void reuse_apply(const Ledger *ledger, const PlanStep *step, int index, Task *task);
double reuse_sum_bits(const Ledger *ledger);  /* in the registers of one lane */
double reuse_chip_bits(const Ledger *ledger); /* on one chip */

/* stored_rows.c: once the transfers are priced. */
void stored_rows_apply(Ledger *ledger);

/* streams.c: once the work is priced. */
void streams_find_waits(const Ledger *ledger, Entry *entry);

#endif
