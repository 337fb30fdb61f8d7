/* A run from config to result file, with checkpoints on the way. */
#include "base/clock.h"
#include "run/advance.h"
#include "run/output.h"
#include "run/resume.h"
#include "run/save.h"

/* Pauses training for the caller's watcher, and for the checkpoint timer. */
typedef struct {
    const PnsimWatcher *callers;
    double deadline;
    int64_t interrupted;
} Alarm;

static bool ring(int64_t presentations, int64_t most, void *context) {
    Alarm *alarm = context;
    if (alarm->callers->call)
        alarm->interrupted |= alarm->callers->call(presentations, most, alarm->callers->context);
    return alarm->interrupted || clock_seconds() >= alarm->deadline;
}

static Status checkpoint(Simulation *simulation, const PnsimJob *job, Summary **summary) {
    summary_destroy(*summary);
    TRY(simulation_save(simulation, job->output, DETAIL_CHECKPOINT, summary));
    simulation->journal.is_needed = simulation->journal.bytes > 0;
    return PNSIM_OK;
}

/* The last pass over the data cannot be interrupted, so a long stretch is saved before it. */
static bool is_worth_saving(Simulation *simulation, double seconds, double interval) {
    int64_t is_long = interval > 0 && seconds > interval / 10;
    transport_reduce(&simulation->transport, REDUCE_MAX, &is_long, 1);
    return is_long;
}

static Status train(Simulation *simulation, const PnsimJob *job, Summary **summary) {
    const double interval = simulation->design.config->record.checkpoint_seconds;
    while (!simulation_is_over(simulation)) {
        const double began = clock_seconds();
        Alarm alarm = {&job->watcher, interval > 0 ? began + interval : INFINITY, false};
        TRY(simulation_advance(simulation, INT64_MAX, &(PnsimWatcher){ring, &alarm}));
        transport_reduce(&simulation->transport, REDUCE_MAX, &alarm.interrupted, 1);
        if (alarm.interrupted || !simulation_is_over(simulation) ||
            is_worth_saving(simulation, clock_seconds() - began, interval))
            TRY(checkpoint(simulation, job, summary));
        if (alarm.interrupted)
            return PNSIM_INTERRUPTED;
    }
    summary_destroy(*summary);
    TRY(simulation_save(simulation, job->output, DETAIL_WHOLE, summary));
    simulation->journal.is_needed = false;
    return PNSIM_OK;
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
        TRY(simulation_prepare(simulation, config, data_loader(NULL), transport->ranks));
        TRY(simulation_start(simulation));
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
