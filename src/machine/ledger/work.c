#include "machine/ledger/work.h"

Task work_task(const Ledger *ledger, const PlanStep *step, int index) {
    const MachineConfig *machine = &ledger->config->machine;
    const Work *work = step_work(step, index);
    const double nodes = (double)task_nodes(step, work).count * ledger->fabric.replicas;
    const Operations *each = &work->each;
    Task task = {.read_bits = nodes * (double)each->read_bits,
                 .written_bits = nodes * (double)each->written_bits,
                 .operand_bits = nodes * (double)each->weights * ledger->plan->input_bits,
                 .lane_cycles = nodes * (double)lanes_busy_cycles(machine, *each),
                 .connections = nodes * (double)each->connections};
    for (int action = 0; action < ACTIONS; action++)
        task.actions[action] = nodes * action_count(machine, each, action);
    reuse_apply(ledger, step, index, &task);
    return task;
}

int list_burdens(const MachineConfig *machine, const PlanStep *step, Burden *burdens) {
    for (int index = 0; index <= step->more_count; index++) {
        const Work *work = step_work(step, index);
        burdens[index] = (Burden){task_nodes(step, work), lanes_node_cycles(machine, work->each),
                                  step->stages ? 1 : lanes_abreast(machine, work->each)};
    }
    return 1 + step->more_count;
}
