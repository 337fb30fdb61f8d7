/* This is the life of a simulation, as the public header offers it. */
#include "run/advance.h"
#include "run/evaluate.h"
#include "run/resume.h"

static Status keep_if(Status status, Simulation **simulation) {
    if (status != PNSIM_OK) {
        simulation_close(*simulation);
        *simulation = NULL;
    }
    return status;
}

PnsimStatus pnsim_create(const PnsimConfig *config, const PnsimRows *rows, MPI_Comm comm,
                         Pnsim **simulation) {
    TRY(simulation_open_on(comm, simulation));
    return keep_if(simulation_begin(*simulation, config, data_loader(rows)), simulation);
}

PnsimStatus pnsim_resume(const char *path, const PnsimConfig *config, const PnsimRows *rows,
                         MPI_Comm comm, Pnsim **simulation) {
    TRY(simulation_open_on(comm, simulation));
    SavedRun saved = {.path = path};
    Status status = simulation_prepare_saved(*simulation, &saved, config, data_loader(rows));
    if (status == PNSIM_OK)
        status = simulation_restore(*simulation, &saved);
    return keep_if(saved_run_close(*simulation, &saved, status), simulation);
}

void pnsim_destroy(Pnsim *simulation) {
    simulation_close(simulation);
}

PnsimStatus pnsim_step(Pnsim *simulation, int64_t count, const PnsimWatcher *watcher) {
    return simulation_advance(simulation, count, watcher);
}

int64_t pnsim_presentations(const Pnsim *simulation) {
    return simulation->presentations;
}

bool pnsim_is_over(const Pnsim *simulation) {
    return simulation_is_over(simulation);
}

PnsimStatus pnsim_summary(Pnsim *simulation, bool evaluate, PnsimSummary **summary) {
    return simulation_summarise(simulation, evaluate ? DETAIL_WHOLE : DETAIL_QUICK, summary);
}
