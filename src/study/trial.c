#include "study/trial.h"

#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "run/checkpoints.h"
#include "run/init.h"
#include "run/resume.h"
#include "run/save.h"
#include "transport/cancel.h"

typedef struct {
    Bench *bench;
    Simulation *simulation;
    Summary *training;
    char notices[MESSAGE_BYTES];
    char checkpoint[PATH_MAX];
    bool has_checkpoint;
    uint64_t shape; /* of its data */

    /* The runs that the simulation has taken on; the first is its own. */
    int64_t count, runs[TEAM_MOST];
    const Design *designs[TEAM_MOST];
} Trial;

static void report(const Bench *bench, int64_t run, const Summary *training, const Summary *machine,
                   const Curve *curve) {
    Row row;
    row_fill(&row, run, training, machine);
    row_add_curve(&row, curve);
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
    report(bench, run, NULL, &(Summary){.first = &status}, &(Curve){0});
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

/* Every phase has its limit, but a row has room only for the one that matters most. */
static void add_longest_phase(Summary *machine) {
    const Summary *phases = summary_find(machine, "cost.phases"), *longest = NULL;
    double most = 0;
    for (const Summary *phase = phases ? phases->first : NULL; phase; phase = phase->next)
        if (pnsim_summary_number(phase, "cycles") > most) {
            longest = phase;
            most = pnsim_summary_number(phase, "cycles");
        }
    if (!longest)
        return;
    Summary *group = summary_group(summary_group(machine, "cost"), "longest_phase");
    summary_real(group, "time_share", most / pnsim_summary_number(machine, "cost.cycles"));
    summary_text(group, "phase", longest->name);
    summary_text(group, "limited_by", pnsim_summary_text(longest, "limited_by"));
    summary_text(group, "busiest", pnsim_summary_text(longest, "busiest"));
}

static Outcome outcome_of(const Simulation *simulation) {
    const Design *design = &simulation->design;
    const ModelKind *kind = design->kind;
    if (simulation->ending == ENDING_CONVERGED)
        return RUN_CONVERGED;
    const bool has_rule = design->has_target ||
                          (kind->converges_by_itself && kind->converges_by_itself(design->config));
    return has_rule ? RUN_UNCONVERGED : RUN_FINISHED;
}

static Status describe(const Trial *trial, const Design *design, Summary *machine) {
    TRY(ledger_summarise(design->ledger, machine));
    summary_text(machine, "status", outcome_words[outcome_of(trial->simulation)]);
    summary_text(machine, "pnsim_version", PNSIM_VERSION);
    TRY(arena_status(machine->arena));
    add_longest_phase(machine);
    add_total_traffic(machine, "messages");
    add_total_traffic(machine, "bits");
    add_total_traffic(machine, "off_chip_bits");
    return arena_status(machine->arena);
}

static void report_all(const Trial *trial) {
    for (int64_t i = 0; i < trial->count; i++) {
        Summary *machine = summary_create();
        if (machine && describe(trial, trial->designs[i], machine) == PNSIM_OK)
            report(trial->bench, trial->runs[i], trial->training, machine,
                   &trial->designs[i]->curve);
        else
            report_failure(trial->bench, trial->runs[i]);
        summary_destroy(machine);
    }
}

static const Digests *digests_of(const Bench *bench, int64_t run) {
    return &bench->setting->digests[run / bench->setting->spec->seeds];
}

static Status check_data(const Bench *bench, DataCache *cache, const Config *config, int64_t run) {
    if (cache->digest == digests_of(bench, run)->data)
        return PNSIM_OK;
    cache->is_loaded = false; /* the file may yet be put back */
    return CONFIG_INVALID(config, &config->data.source,
                          "the data%s has changed since the sweep began",
                          dataset_other_files(config));
}

static Status check_machine_file(const Bench *bench, const Config *config, int64_t run) {
    uint64_t digest;
    TRY(machine_file_digest(config, &digest));
    if (digest == digests_of(bench, run)->machine)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &config->machine.preset,
                          "the file has changed since the sweep began");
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
    Trial *trial;
    int64_t run;
} DataOrder;

static Status load_cached(Simulation *simulation, const void *context) {
    const DataOrder *order = context;
    Trial *trial = order->trial;
    Bench *bench = trial->bench;
    const Design *design = &simulation->design;
    /* A checkpoint's config has more keys set, but asks for the data that the team began with. */
    if (trial->count == 0)
        trial->shape = data_cache_key(bench->setting->spec, design);
    DataCache *shared = shared_data_find(&bench->setting->shared, trial->shape);
    DataCache *cache = shared ? shared : &bench->cache;
    TRY(data_cache_get(cache, trial->shape, design, bench->group, &simulation->data));
    return transport_agree(bench->group, check_data(bench, cache, design->config, order->run));
}

static Status open_simulation(Trial *trial) {
    Transport transport;
    simulation_close(trial->simulation);
    trial->simulation = NULL;
    TRY(transport_split(trial->bench->group, 0, &transport));
    TRY(simulation_open(transport, &trial->simulation));
    trial->simulation->keeps_history = false;
    trial->simulation->design.keeps_curve = true;
    trial->designs[0] = &trial->simulation->design;
    return PNSIM_OK;
}

/* Makes a run the member at `place`. The first needs a new simulation; `saved` may be NULL. */
static Status take_on(Trial *trial, int64_t place, int64_t run, SavedRun *saved) {
    const SweepSpec *spec = trial->bench->setting->spec;
    const DataOrder order = {trial, run};
    const DataLoader loader = {load_cached, &order};
    Config *config = NULL;
    Status status =
        transport_agree(trial->bench->group, sweep_spec_config(spec, run / spec->seeds, &config));
    if (status == PNSIM_OK)
        status =
            transport_agree(trial->bench->group, check_machine_file(trial->bench, config, run));
    if (status == PNSIM_OK) {
        config->seed += run % spec->seeds;
        config->record.winners = false;
        status = place > 0
                     ? simulation_add_machine(trial->simulation, config, &trial->designs[place])
                 : saved ? simulation_prepare_saved(trial->simulation, saved, config, loader)
                         : simulation_prepare(trial->simulation, config, loader, 1);
    }
    config_destroy(config);
    return status;
}

/* Reports the runs that cannot be prepared, and goes on without them. */
static void form_team(Trial *trial, const int64_t *runs, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if ((trial->count > 0 || open_simulation(trial) == PNSIM_OK) &&
            take_on(trial, trial->count, runs[i], NULL) == PNSIM_OK)
            trial->runs[trial->count++] = runs[i];
        else if (cancel_check() == PNSIM_OK)
            report_failure(trial->bench, runs[i]);
}

/* A checkpoint holds a ledger for each member, so it serves that team of that study alone. */
static void find_checkpoint(Trial *trial) {
    const SweepSetting *setting = trial->bench->setting;
    const uint64_t identity =
        hash_bytes(hash_term(setting->fingerprint, digests_of(trial->bench, trial->runs[0])->init),
                   trial->runs, trial->count * (int64_t)sizeof *trial->runs);
    checkpoint_path(&setting->checkpoints, identity, trial->checkpoint);
    Transport *group = trial->bench->group;
    trial->has_checkpoint = group->rank == 0 && access(trial->checkpoint, F_OK) == 0;
    transport_broadcast(group, 0, &trial->has_checkpoint, sizeof trial->has_checkpoint);
}

/* Prepares the team again, from its checkpoint or from its beginning. */
static Status prepare_again(Trial *trial, bool continues) {
    SavedRun saved = {.path = trial->checkpoint};
    TRY(open_simulation(trial));
    Status status = PNSIM_OK;
    for (int64_t i = 0; i < trial->count && status == PNSIM_OK; i++)
        status = take_on(trial, i, trial->runs[i], continues ? &saved : NULL);
    if (status == PNSIM_OK)
        status = continues ? simulation_restore(trial->simulation, &saved)
                           : simulation_start(trial->simulation);
    return continues ? saved_run_close(trial->simulation, &saved, status) : status;
}

/* A damaged checkpoint costs only time. The notices are those of the start, which came first. */
static Status take_up_checkpoint(Trial *trial) {
    const NoticeHandler keeper = notice_redirect((NoticeHandler){0});
    Status status = prepare_again(trial, true);
    if (status == PNSIM_INVALID)
        status = prepare_again(trial, false);
    notice_redirect(keeper);
    return status;
}

/* A training that cannot be saved may still reach its end. */
static Status save_checkpoint(Simulation *simulation, void *context) {
    Trial *trial = context;
    Bench *bench = trial->bench;
    Summary *summary = NULL;
    const Status made =
        bench->group->rank == 0 ? checkpoint_folder_make(&bench->setting->checkpoints) : PNSIM_OK;
    if (transport_agree(bench->group, made) == PNSIM_OK &&
        simulation_save(simulation, trial->checkpoint, DETAIL_CHECKPOINT, &summary) == PNSIM_OK)
        trial->has_checkpoint = true;
    else
        snprintf(bench->unsaved, sizeof bench->unsaved, "%s", pnsim_error());
    summary_destroy(summary);
    return PNSIM_OK;
}

static Status summarise(Simulation *simulation, void *context) {
    Trial *trial = context;
    return simulation_summarise(simulation, DETAIL_WHOLE, &trial->training);
}

static void keep_notice(const char *text, void *context) {
    char *notices = context;
    const size_t length = strlen(notices);
    snprintf(notices + length, MESSAGE_BYTES - length, "%s%s", length ? "; " : "", text);
}

static Status train(Trial *trial) {
    TRY(simulation_start(trial->simulation));
    TRY(transport_agree(trial->bench->group, check_first_weights(trial)));
    find_checkpoint(trial);
    if (trial->has_checkpoint)
        TRY(take_up_checkpoint(trial));
    TRY(simulation_train(trial->simulation, &trial->bench->watcher,
                         (Saver){save_checkpoint, summarise, trial}));
    summary_text(trial->training, "notices", trial->notices);
    summary_count(summary_group(trial->training, "host"), "shared_by", trial->count);
    return transport_agree(trial->bench->group, arena_status(trial->training->arena));
}

bool trial_run(Bench *bench, const int64_t *runs, int64_t count) {
    Trial trial = {.bench = bench};
    /* Notices about keys and data were given when the study was checked. */
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    form_team(&trial, runs, count);
    notice_redirect((NoticeHandler){keep_notice, trial.notices});
    Status status = cancel_check();
    if (status == PNSIM_OK && trial.count > 0)
        status = train(&trial);
    notice_redirect(callers);
    if (status == PNSIM_OK && bench->group->rank == 0) {
        report_all(&trial);
        if (trial.has_checkpoint)
            unlink(trial.checkpoint);
    }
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
