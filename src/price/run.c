/* A stored run on each machine, as a new run there would be priced. */
#include "price/given.h"
#include "price/price.h"
#include "run/prepare.h"

typedef struct {
    PastRun run;
    GivenConfig given;
    Machines *machines;
    bool has_checked_machine_file;
    Simulation *shared;     /* the one replay, once a machine needs it */
    const Design **designs; /* per machine: its place in that replay, or NULL */
} RunPricing;

/* A replay checks its files by their contents, so --set may say where they have moved. */
static bool is_moved_file(const RunPricing *job, const Config *config, int index) {
    const Key *key = key_at(index);
    return job->run.needs_events && !job->machines->spec.differs[index] &&
           config_names_files(config, key) && config_names_files(job->run.config, key);
}

static Status check_learning_keys(const RunPricing *job, Config *config) {
    const Config *given = job->given.config;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        const bool is_touched =
            is_from_option(config, index) || (given->places[index] && !config->places[index]);
        if (key->effect == CHANGES_LEARNING && is_touched && !is_moved_file(job, config, index))
            return INVALID("%s is a learning key, so it needs a new run; only keys that `pnsim "
                           "keys` marks with 'price' can be changed here",
                           key->name);
    }
    return PNSIM_OK;
}

static Status check_machine(RunPricing *job, int64_t machine, Config *config) {
    TRY(check_learning_keys(job, config));
    const int preset = key_named("machine.preset");
    if (config->places[preset] && !is_from_option(config, preset) &&
        !job->has_checked_machine_file) {
        TRY(given_check_machine_file(&job->given));
        job->has_checked_machine_file = true;
    }
    return given_check_guesses(&job->given, &job->machines->spec, machine, config);
}

static Status fill_row(const RunPricing *job, int64_t machine, const Design *design) {
    Summary *row = summary_create();
    summary_text(row, "kind", "price");
    summary_count(row, "presentations", job->run.facts.presentations);
    if (row)
        design_describe(design, &job->run.stored.schema, row);
    return machines_put_costs(job->machines, machine, row, design->ledger);
}

/* Only a training on that very machine tells whether it reaches the run's weights. */
static Status replay_alone(const RunPricing *job, int64_t machine, const Config *config) {
    Simulation *simulation = NULL;
    Status status = replay_prepare(&job->run, config, &simulation);
    if (status == PNSIM_OK)
        status = replay_train(&job->run, simulation, job->run.facts.presentations);
    if (status == PNSIM_OK)
        status = fill_row(job, machine, &simulation->design);
    simulation_close(simulation);
    return status;
}

static Status join_replay(RunPricing *job, int64_t machine, const Config *config) {
    if (job->shared)
        return simulation_add_machine(job->shared, config, &job->designs[machine]);
    TRY(replay_prepare(&job->run, config, &job->shared));
    job->designs[machine] = &job->shared->design;
    return PNSIM_OK;
}

static Status take_design(RunPricing *job, int64_t machine, const Config *config, Design *design) {
    const PastRun *run = &job->run;
    TRY(design_begin(design, config));
    TRY((run->needs_events ? design_plan : design_finish)(design, &run->stored.schema,
                                                          run->config->machine.pns));
    if (past_run_may_differ(run, design->config))
        return replay_alone(job, machine, config);
    if (run->needs_events)
        return join_replay(job, machine, config);
    TRY(ledger_advance(design->ledger, (Range){0, run->facts.presentations}, NULL, 0));
    return fill_row(job, machine, design);
}

static Status take_machine(void *context, int64_t machine, Config *config) {
    TRY(check_machine(context, machine, config));
    Design design = {0};
    const Status status = take_design(context, machine, config, &design);
    design_destroy(&design);
    return status;
}

static Status price_on_all(RunPricing *job, const char *path) {
    TRY(past_run_open(&job->run, path));
    TRY(given_read(&job->run, &job->given));
    TRY(machines_open(job->machines, job->given.config));
    const int64_t count = job->machines->table->rows;
    TRY(ARENA_NEW(&job->run.stored.arena, job->designs, count));
    TRY(machines_visit(job->machines, take_machine, job));
    if (job->shared)
        TRY(replay_train(&job->run, job->shared, job->run.facts.presentations));
    for (int64_t machine = 0; machine < count; machine++)
        if (job->designs[machine])
            TRY(fill_row(job, machine, job->designs[machine]));
    return PNSIM_OK;
}

Status price_run(const char *path, Machines *machines) {
    RunPricing job = {.machines = machines};
    const Status status = price_on_all(&job, path);
    simulation_close(job.shared);
    config_destroy(job.given.config);
    return past_run_close(&job.run, status);
}
