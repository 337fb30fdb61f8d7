/* A weight that is read serves several rows, and a row that a chip holds serves all its PNs. */
#include "machine/ledger/work.h"

static double replicas_on_chip(const Fabric *fabric) {
    return (double)divide_up(fabric_group_pns(fabric, 0), fabric->replica_pns);
}

/* Where the nodes follow a row's winner, each row needs other weights. */
static bool is_reused(const Ledger *ledger, const PlanStep *step, const Operations *each) {
    return ledger->reuse > 1 && step->when == WHEN_PRESENTED && step->period == 0 &&
           !step->involvement && each->read_bits > 0;
}

void reuse_apply(const Ledger *ledger, const PlanStep *step, int index, Task *task) {
    const Fabric *fabric = &ledger->fabric;
    const Work *work = step_work(step, index);
    task->chip_bits = (double)step->chip_bits * fabric->levels[0].groups * replicas_on_chip(fabric);
    if (!is_reused(ledger, step, &work->each))
        return;
    const double slices = (double)task_nodes(step, work).count * fabric->replicas * fabric->slices;
    const MachineConfig *machine = &ledger->config->machine;
    const int64_t terms = lanes_slice(machine, work->each).weights;
    const int64_t turns =
        machine->unrolled ? 1 : divide_up(terms, machine->fused ? machine->lanes : 1);
    task->read_bits /= (double)ledger->reuse;
    task->written_bits /= (double)ledger->reuse;
    task->spilled_bits = slices * (double)turns * ledger->plan->sum_bits;
}

double reuse_sum_bits(const Ledger *ledger) {
    return ledger->reuse > 1 ? (double)ledger->reuse * ledger->plan->sum_bits : 0;
}

double reuse_chip_bits(const Ledger *ledger) {
    return (double)ledger->plan->chip_bits * replicas_on_chip(&ledger->fabric);
}
