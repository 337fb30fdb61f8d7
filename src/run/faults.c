#include "run/faults.h"

#include "run/checks.h"

int64_t faults_next(const Simulation *simulation) {
    const Faults *faults = simulation->design.config->drawn_faults;
    return faults_lose_nodes(faults) && faults->at > simulation->presentations ? faults->at
                                                                               : INT64_MAX;
}

static Status strike_if_at(Simulation *simulation, int64_t at) {
    const Faults *faults = simulation->design.config->drawn_faults;
    if (!faults_lose_nodes(faults) || faults->at != at)
        return PNSIM_OK;
    TRY(simulation->design.kind->lose_nodes(simulation->model));
    return at == INT64_MAX ? checks_confirm(simulation) : PNSIM_OK;
}

Status faults_strike_if_due(Simulation *simulation) {
    return strike_if_at(simulation, simulation->presentations);
}

Status faults_strike_if_over(Simulation *simulation) {
    return simulation_is_over(simulation) ? strike_if_at(simulation, INT64_MAX) : PNSIM_OK;
}

void faults_note_progress(Simulation *simulation) {
    Faults *faults = simulation->design.config->drawn_faults;
    if (faults)
        faults->awaits_end = faults->at == INT64_MAX && !simulation_is_over(simulation);
}
