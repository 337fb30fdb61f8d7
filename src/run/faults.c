#include "run/faults.h"

#include "run/checks.h"

int64_t faults_next(const Simulation *simulation) {
    const Faults *faults = simulation->design.config->drawn_faults;
    return faults_lose_nodes(faults) && faults->at > simulation->presentations ? faults->at
                                                                               : INT64_MAX;
}

static bool loses_nodes_at(const Simulation *simulation, int64_t at) {
    const Faults *faults = simulation->design.config->drawn_faults;
    return faults_lose_nodes(faults) && faults->at == at;
}

Status faults_strike_if_due(Simulation *simulation) {
    return loses_nodes_at(simulation, simulation->presentations)
               ? simulation->design.kind->lose_nodes(simulation->model)
               : PNSIM_OK;
}

Status faults_strike_if_over(Simulation *simulation) {
    if (!simulation_is_over(simulation) || !loses_nodes_at(simulation, INT64_MAX))
        return PNSIM_OK;
    TRY(simulation->design.kind->lose_nodes(simulation->model));
    return checks_confirm(simulation);
}

void faults_note_progress(Simulation *simulation) {
    Faults *faults = simulation->design.config->drawn_faults;
    if (faults)
        faults->awaits_end = faults->at == INT64_MAX && !simulation_is_over(simulation);
}
