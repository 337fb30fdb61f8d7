#include "study/trial.h"

#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "run/checkpoints.h"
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

static void report_failure(const Bench *bench, int64_t run) {
    Row row;
    row_of_failure(&row, run);
    if (bench->group->rank == 0)
        bench->report(&row, bench->context);
}

static void report_all(const Trial *trial) {
    for (int64_t i = 0; i < trial->count; i++) {
        Row row;
        if (row_of_run(&row, trial->runs[i], trial->simulation, trial->training,
                       trial->designs[i]) != PNSIM_OK)
            row_of_failure(&row, trial->runs[i]);
        trial->bench->report(&row, trial->bench->context);
    }
}

static const Digests *digests_of(const Bench *bench, int64_t run) {
    return &bench->setting->digests[run / bench->setting->spec->seeds];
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
    DataCache shared = bench->setting->shared;
    DataCache *cache = data_cache_find(&shared, trial->shape, design) ? &shared : &bench->cache;
    CachedData *cached;
    TRY(data_cache_get(cache, trial->shape, design, bench->group, &simulation->data, &cached));
    return transport_agree(
        bench->group, digests_check_data(digests_of(bench, order->run), cached, design->config));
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
        status = transport_agree(trial->bench->group,
                                 digests_check_machine_file(digests_of(trial->bench, run), config));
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
    TRY(transport_agree(
        trial->bench->group,
        digests_check_first_weights(digests_of(trial->bench, trial->runs[0]), trial->simulation)));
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
