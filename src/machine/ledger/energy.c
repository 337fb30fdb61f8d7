/* This turns a ledger's counts into joules, by component. */
#include "machine/ledger/bill.h"

/* The groups of lanes share each operand that they read. */
static Breakdown task_pj(const Ledger *ledger, const Footprint *area, const Task *task) {
    const Memory *memory = &area->pn_memory, *operands = &area->operands;
    const bool is_unrolled = ledger->config->machine.unrolled;
    Breakdown pj = {0};
    for (int action = 0; action < ACTIONS; action++)
        breakdown_add(&pj, task->actions[action], &area->datapath.action_pj[action]);
    breakdown_add(&pj, is_unrolled ? task->connections : task->lane_cycles,
                  &area->datapath.cycle_pj);
    breakdown_add(&pj, task->searches, &area->search_pj);
    pj.of[memory_component(memory)] +=
        task->read_bits * memory->read_pj + task->written_bits * memory->write_pj;
    pj.of[memory_component(operands)] +=
        task->operand_bits / ledger->lanes.groups * operands->read_pj;
    const Memory *sums = &area->row_sums, *rows = &area->chip_rows;
    pj.of[memory_component(sums)] += task->spilled_bits * (sums->read_pj + sums->write_pj);
    pj.of[memory_component(rows)] += task->chip_bits * (rows->read_pj + rows->write_pj);
    return pj;
}

double task_joules(const Ledger *ledger, const Footprint *area, Task task) {
    const Breakdown pj = task_pj(ledger, area, &task);
    return breakdown_total(&pj) / 1e12;
}

double level_joules(const Footprint *area, const Traffic *traffic, int level) {
    return (double)traffic->wire_bits[level] * breakdown_total(&area->bit_pj[level]) / 1e12;
}

double links_joules(const Ledger *ledger, const Footprint *area, const Traffic *traffic) {
    double joules = 0;
    for (int level = 0; level < ledger->fabric.count; level++)
        joules += level_joules(area, traffic, level);
    return joules;
}

static Breakdown totals_pj(const Ledger *ledger, const Footprint *area, const Totals *totals) {
    Breakdown pj = task_pj(ledger, area, &totals->work);
    pj.of[memory_component(&area->operands)] += totals->kept_bits * area->operands.write_pj;
    for (int level = 0; level < ledger->fabric.count; level++)
        breakdown_add(&pj, (double)totals->traffic.wire_bits[level], &area->bit_pj[level]);
    breakdown_add(&pj, totals->awake_cycles, &area->cycle_pj);
    breakdown_add(&pj, ledger_seconds(ledger, totals->cycles) * 1e12, &area->static_watts);
    return pj;
}

double totals_joules(const Ledger *ledger, const Footprint *area, const Totals *totals) {
    const Breakdown pj = totals_pj(ledger, area, totals);
    return breakdown_total(&pj) / 1e12;
}

void components_describe(const Ledger *ledger, const Footprint *area, Summary *cost) {
    const Totals all = totals_of(ledger, (Filter){0});
    const Breakdown pj = totals_pj(ledger, area, &all);
    Summary *components = summary_group(cost, "components");
    for (int component = 0; component < COMPONENTS; component++) {
        Summary *group = summary_group(components, component_name(component));
        summary_real(group, "mm2", area->mm2.of[component]);
        summary_real(group, "joules", pj.of[component] / 1e12);
    }
}

Use ledger_use(const Ledger *ledger, const Footprint *area, Filter filter) {
    const Totals totals = totals_of(ledger, filter);
    return (Use){totals_joules(ledger, area, &totals), ledger_seconds(ledger, totals.cycles)};
}
