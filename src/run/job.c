/* This takes a run from config to result file, with checkpoints on the way. */
#include "run/checkpoints.h"
#include "run/output.h"
#include "run/resume.h"
#include "run/save.h"

typedef struct {
    const char *path;
    Summary **summary; /* of the latest save */
} Output;

static Status checkpoint(Simulation *simulation, void *context) {
    const Output *output = context;
    summary_destroy(*output->summary);
    TRY(simulation_save(simulation, output->path, DETAIL_CHECKPOINT, output->summary));
    simulation->journal.is_needed = simulation->journal.bytes > 0;
    return PNSIM_OK;
}

static Status finish(Simulation *simulation, void *context) {
    const Output *output = context;
    summary_destroy(*output->summary);
    TRY(simulation_save(simulation, output->path, DETAIL_WHOLE, output->summary));
    simulation->journal.is_needed = false;
    return PNSIM_OK;
}

static Status train(Simulation *simulation, const PnsimJob *job, Summary **summary) {
    Output output = {job->output, summary};
    return simulation_train(simulation, &job->watcher, (Saver){checkpoint, finish, &output});
}

static Status claim(Simulation *simulation, const Config *config, const PnsimJob *job,
                    bool *continues) {
    Transport *transport = &simulation->transport;
    Provenance inputs = {0};
    Status status = transport_agree(
        transport, transport->rank == 0 ? provenance_add_config(&inputs, config) : PNSIM_OK);
    if (status == PNSIM_OK)
        status = output_claim(transport, &inputs, job, &simulation->journal, continues);
    arena_free(&inputs.arena);
    return status;
}

static Status restore_unless_ended(Simulation *simulation, const Config *config, const char *path) {
    SavedRun saved = {.path = path};
    Status status = simulation_prepare_saved(simulation, &saved, config, data_loader(NULL));
    if (status == PNSIM_OK && !saved.facts.has_ended)
        status = simulation_restore(simulation, &saved);
    return saved_run_close(simulation, &saved, status);
}

static Status run(Simulation *simulation, const Config *config, const PnsimJob *job,
                  Summary **summary) {
    Transport *transport = &simulation->transport;
    bool continues = false;
    TRY(claim(simulation, config, job, &continues));
    if (!continues) {
        TRY(simulation_begin(simulation, config, data_loader(NULL)));
        return train(simulation, job, summary);
    }
    TRY(restore_unless_ended(simulation, config, job->output));
    if (simulation->model) {
        notice("resuming %s after %lld presentations", job->output,
               (long long)simulation->presentations);
        return train(simulation, job, summary);
    }
    notice("%s is complete, so there is nothing to resume", job->output);
    simulation->journal.is_needed = false;
    return transport_agree(transport, pnsim_summary_load(job->output, summary));
}

PnsimStatus pnsim_run(const PnsimConfig *config, const PnsimJob *job, MPI_Comm comm,
                      PnsimSummary **summary) {
    Simulation *simulation;
    *summary = NULL;
    TRY(simulation_open_on(comm, &simulation));
    const Status status = run(simulation, config, job, summary);
    simulation_close(simulation);
    return status == PNSIM_INTERRUPTED ? status : summary_keep_if(status, summary);
}
