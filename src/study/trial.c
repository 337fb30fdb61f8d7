#include "study/trial.h"

#include <string.h>

#include "run/advance.h"
#include "run/evaluate.h"
#include "run/init.h"
#include "run/prepare.h"

typedef struct {
    const Bench *bench;
    Simulation *simulation;
    Summary *training;
    char notices[MESSAGE_BYTES];

    /* The runs that the simulation has taken on; the first is its own. */
    int64_t count, runs[TEAM_MOST];
    const Design *designs[TEAM_MOST];
} Trial;

static void report(const Bench *bench, int64_t run, const Summary *training,
                   const Summary *machine) {
    Row row;
    row_fill(&row, run, training, machine);
    if (bench->group->rank == 0)
        bench->report(&row, bench->context);
}

/* Allocates nothing, since the failure may be a lack of memory. */
static void report_failure(const Bench *bench, int64_t run) {
    Summary message = {.name = "message", .kind = SUMMARY_TEXT, .text = pnsim_error()};
    Summary status = {.name = "status",
                      .kind = SUMMARY_TEXT,
                      .text = outcome_words[RUN_FAILED],
                      .next = &message};
    report(bench, run, NULL, &(Summary){.first = &status});
}

static void add_total_traffic(Summary *machine, const char *name) {
    const Summary *traffic = summary_find(machine, "traffic");
    Wide total = 0;
    double beyond = 0; /* from kinds that have passed 64 bits themselves */
    for (const Summary *kind = traffic ? traffic->first : NULL; kind; kind = kind->next) {
        const Summary *figure = summary_find(kind, name);
        if (figure && figure->kind == SUMMARY_COUNT)
            total += figure->count;
        else if (figure)
            beyond += figure->real;
    }
    if (beyond == 0 && total <= INT64_MAX)
        summary_count(machine, name, (int64_t)total);
    else
        summary_real(machine, name, (double)total + beyond);
}

static Status describe(const Trial *trial, const Design *design, Summary *machine) {
    const Outcome outcome = trial->simulation->converged                  ? RUN_CONVERGED
                            : design->kind->has_stop_rule(design->config) ? RUN_UNCONVERGED
                                                                          : RUN_FINISHED;
    TRY(ledger_summarise(design->ledger, machine));
    summary_text(machine, "status", outcome_words[outcome]);
    summary_text(machine, "pnsim_version", PNSIM_VERSION);
    add_total_traffic(machine, "messages");
    add_total_traffic(machine, "bits");
    add_total_traffic(machine, "off_chip_bits");
    return arena_status(machine->arena);
}

static void report_all(const Trial *trial) {
    for (int64_t i = 0; i < trial->count; i++) {
        Summary *machine = summary_create();
        if (machine && describe(trial, trial->designs[i], machine) == PNSIM_OK)
            report(trial->bench, trial->runs[i], trial->training, machine);
        else
            report_failure(trial->bench, trial->runs[i]);
        summary_destroy(machine);
    }
}

static const Digests *digests_of(const Bench *bench, int64_t run) {
    return &bench->digests[run / bench->spec->seeds];
}

static Status check_data(const Bench *bench, const Config *config, int64_t run) {
    if (bench->cache->digest == digests_of(bench, run)->data)
        return PNSIM_OK;
    bench->cache->is_loaded = false; /* the file may yet be put back */
    return CONFIG_INVALID(config, &config->data.source,
                          "the data%s has changed since the sweep began",
                          config->data.test ? " or data.test" : "");
}

static Status check_first_weights(const Trial *trial) {
    const Simulation *simulation = trial->simulation;
    const Config *config = simulation->design.config;
    if (simulation->transport.rank != 0 ||
        simulation->init_fingerprint == digests_of(trial->bench, trial->runs[0])->init)
        return PNSIM_OK;
    return CONFIG_INVALID(config, init_of(config),
                          "the first weights have changed since the sweep began");
}

typedef struct {
    const Bench *bench;
    int64_t run;
} DataOrder;

static Status load_cached(Simulation *simulation, const void *context) {
    const DataOrder *order = context;
    const Bench *bench = order->bench;
    const Design *design = &simulation->design;
    TRY(data_cache_get(bench->cache, data_cache_key(bench->spec, design), design, bench->group,
                       &simulation->data));
    return transport_agree(bench->group, check_data(bench, design->config, order->run));
}

static Status prepare(Trial *trial, const Config *config, int64_t run) {
    Transport transport;
    simulation_close(trial->simulation);
    trial->simulation = NULL;
    TRY(transport_split(trial->bench->group, 0, &transport));
    TRY(simulation_open(transport, &trial->simulation));
    trial->simulation->keeps_history = false;
    trial->designs[0] = &trial->simulation->design;
    const DataOrder order = {trial->bench, run};
    return simulation_prepare(trial->simulation, config, (DataLoader){load_cached, &order}, 1);
}

static Status take_on(Trial *trial, int64_t run) {
    const SweepSpec *spec = trial->bench->spec;
    Config *config = NULL;
    Status status =
        transport_agree(trial->bench->group, sweep_spec_config(spec, run / spec->seeds, &config));
    if (status == PNSIM_OK) {
        config->seed += run % spec->seeds;
        config->record.winners = false;
        status = trial->count == 0 ? prepare(trial, config, run)
                                   : simulation_add_machine(trial->simulation, config,
                                                            &trial->designs[trial->count]);
    }
    config_destroy(config);
    if (status == PNSIM_OK)
        trial->runs[trial->count++] = run;
    return status;
}

static void keep_notice(const char *text, void *context) {
    char *notices = context;
    const size_t length = strlen(notices);
    snprintf(notices + length, MESSAGE_BYTES - length, "%s%s", length ? "; " : "", text);
}

static Status train(Trial *trial) {
    TRY(simulation_start(trial->simulation));
    TRY(transport_agree(trial->bench->group, check_first_weights(trial)));
    TRY(simulation_advance(trial->simulation, INT64_MAX, &trial->bench->watcher));
    if (!simulation_is_over(trial->simulation))
        return PNSIM_INTERRUPTED;
    TRY(simulation_summarise(trial->simulation, DETAIL_WHOLE, &trial->training));
    summary_text(trial->training, "notices", trial->notices);
    summary_count(summary_group(trial->training, "host"), "shared_by", trial->count);
    return transport_agree(trial->bench->group, arena_status(trial->training->arena));
}

bool trial_run(const Bench *bench, const int64_t *runs, int64_t count) {
    Trial trial = {.bench = bench};
    /* Notices about keys and data were given when the study was checked. */
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    for (int64_t i = 0; i < count; i++)
        if (take_on(&trial, runs[i]) != PNSIM_OK)
            report_failure(bench, runs[i]);
    notice_redirect((NoticeHandler){keep_notice, trial.notices});
    const Status status = trial.count > 0 ? train(&trial) : PNSIM_OK;
    notice_redirect(callers);
    if (status == PNSIM_OK && bench->group->rank == 0)
        report_all(&trial);
    summary_destroy(trial.training);
    simulation_close(trial.simulation);

    if (status == PNSIM_OK || status == PNSIM_INTERRUPTED)
        return status == PNSIM_OK;
    if (trial.count == 1) {
        report_failure(bench, trial.runs[0]);
        return true;
    }
    /* One machine may have run out of room and taken the others with it, so halve the team. */
    const int64_t half = trial.count / 2;
    return trial_run(bench, trial.runs, half) &&
           trial_run(bench, trial.runs + half, trial.count - half);
}
