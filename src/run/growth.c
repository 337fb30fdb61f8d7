#include "run/growth.h"

#include "machine/plan.h"
#include "run/advance.h"
#include "run/start.h"

static Status count_created(void *context, Range presentations, const Event *events,
                            int64_t count) {
    (void)presentations;
    Simulation *trial = context;
    for (const PlanStep *step = trial->design.plan->steps; step; step = step->next)
        for (int64_t i = 0; step->when == WHEN_CREATED && i < count; i++)
            trial->final_nodes += events[i].stream == step->stream;
    return PNSIM_OK;
}

static Status train_until(Simulation *trial, int64_t nodes) {
    while (trial->final_nodes < nodes && !simulation_is_over(trial))
        TRY(simulation_advance(trial, max64(nodes, trial->presentations), NULL));
    return PNSIM_OK;
}

static Status train_unpriced(const Simulation *simulation, int64_t nodes, Simulation *trial) {
    Design *design = &trial->design;
    trial->keeps_history = false;
    trial->data = simulation->data;
    trial->data.block = (HostBlock){0}; /* it stays the simulation's */
    Status status = design_begin(design, simulation->design.config);
    if (status == PNSIM_OK)
        status = design_finish(design, &trial->data.schema, simulation->default_pns);
    TRY(transport_agree(&trial->transport, status));
    design->config->record.winners = false;
    design->listener = (Listener){.hear = count_created, .context = trial};
    simulation_listen(trial, &design->listener);
    TRY(simulation_start(trial));
    return train_until(trial, nodes);
}

static Status find_final_nodes(Simulation *simulation, int64_t enough) {
    Transport transport;
    Simulation *trial;
    TRY(transport_split(&simulation->transport, 0, &transport));
    TRY(simulation_open(transport, &trial));
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    const Status status = train_unpriced(simulation, enough, trial);
    notice_redirect(callers);
    simulation->final_nodes = trial->final_nodes;
    simulation->knows_final_nodes = status == PNSIM_OK && simulation_is_over(trial);
    simulation_close(trial);
    return status;
}

static Status lay_for_nodes(Design *design, int64_t nodes) {
    Arena *arena = &design->config->arena;
    Plan *plan;
    TRY(ARENA_NEW(arena, plan, 1));
    *plan = *design->plan;
    plan->final_nodes = nodes;
    design->plan = plan;
    return ledger_create(design->config, plan, arena, &design->ledger);
}

/* Halves `nodes` for as long as the reuse that is chosen for them stays the same. */
static Status lower_while_reuse_holds(const Design *design, int64_t *nodes) {
    int64_t first, reuse;
    TRY(ledger_find_reuse(design->config, design->plan, *nodes, &first));
    for (; *nodes > 1; *nodes /= 2) {
        TRY(ledger_find_reuse(design->config, design->plan, *nodes / 2, &reuse));
        if (reuse != first)
            break;
    }
    return PNSIM_OK;
}

Status growth_size_machine(Simulation *simulation, Design *design) {
    /*
     * A presentation makes one node at most, and so does a row, unless that node is lost. An
     * estimate has no rows.
     */
    const Faults *faults = design->config->drawn_faults;
    const int64_t rows = simulation->data.schema.rows;
    const int64_t most = min64(faults_lose_nodes(faults) ? dealt_nodes_for(faults, rows) : rows,
                               design->config->presentations);
    if (!design->plan->grows || simulation->data.train.count == 0)
        return PNSIM_OK;
    int64_t enough = ledger_nodes_that_matter(design->ledger, most);
    const MachineConfig *machine = &design->config->machine;
    if (machine->reuse == AUTO_REUSE && machine->memory_bytes == UNLIMITED) {
        int64_t nodes = most;
        TRY(transport_agree(&simulation->transport, lower_while_reuse_holds(design, &nodes)));
        enough = max64(enough, nodes);
    }
    if (enough == 0)
        return PNSIM_OK;
    if (!simulation->knows_final_nodes && simulation->final_nodes < enough)
        TRY(find_final_nodes(simulation, enough));
    const int64_t nodes = simulation->final_nodes < enough ? simulation->final_nodes : most;
    return transport_agree(&simulation->transport, lay_for_nodes(design, nodes));
}
