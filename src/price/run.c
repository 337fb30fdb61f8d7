/* Prices a stored run on each machine, as a new run there would be priced. */
#include "machine/plan.h"
#include "price/migrate.h"
#include "price/pricing.h"
#include "run/advance.h"
#include "run/prepare.h"
#include "study/variants.h"

typedef struct {
    PastRun run;
    GivenConfig given;
    Pricing *pricing;
    Evaluator *evaluator;
    bool has_checked_machine_file;
    Member *members; /* These variants need a replay, and those of one team share it. */
    int64_t member_count;
    const Design **designs; /* Each variant has its place in the current replay, or NULL. */
} RunPricing;

/* A replay checks its files by their contents, so --set may say where they have moved. */
static bool is_moved_file(const RunPricing *job, Config *config, int index) {
    const Key *key = key_at(index);
    return !job->pricing->spec.differs[index] && config_names_files(config, key) &&
           config_names_files(job->run.config, key) &&
           (job->run.needs_events || past_run_doubt(&job->run, config));
}

static Status check_learning_keys(const RunPricing *job, Config *config) {
    const Config *given = job->given.config;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        const bool is_touched =
            is_from_option(config, index) || (given->places[index] && !config->places[index]);
        if (key->effect == CHANGES_LEARNING && is_touched && !key_may_keep_weights(given, key) &&
            !is_moved_file(job, config, index))
            return INVALID("%s is a learning key, so it needs a new run; only keys that `pnsim "
                           "keys` marks with 'price', and a choice of rule that keeps the weights, "
                           "can be changed here",
                           key->name);
    }
    return PNSIM_OK;
}

static Status check_options(RunPricing *job, int64_t variant, Config *config) {
    TRY(check_learning_keys(job, config));
    const int preset = key_named("machine.preset"), technology = key_named("machine.technology");
    if (!is_from_option(config, preset) && !is_from_option(config, technology) &&
        !job->has_checked_machine_file) {
        TRY(evaluator_refuse(job->evaluator, given_check_machine_file(&job->given)));
        job->has_checked_machine_file = true;
    }
    return migrate_check_guesses(&job->given, &job->pricing->spec, variant, config);
}

static Status fill_row(const RunPricing *job, int64_t variant, const Design *design) {
    Summary *row = summary_create();
    summary_text(row, "kind", "price");
    summary_count(row, "presentations", job->run.facts.presentations);
    if (row)
        design_describe(design, &job->run.stored.schema, row);
    return pricing_put_costs(job->pricing, variant, row, design->ledger);
}

/* Only a training tells what depends on the data, and whether a design reaches the run's weights.
 */
static Status take_design(RunPricing *job, int64_t variant, const Config *config, Design *design) {
    const PastRun *run = &job->run;
    TRY(design_begin(design, config));
    TRY(design_plan(design, &run->stored.schema, run->config->machine.pns));
    if (plan_depends_on_data(design->plan) || past_run_doubt(run, design->config)) {
        job->members[job->member_count++] = (Member){
            .learning = variant_learning(&job->pricing->spec, design->config), .variant = variant};
        return arena_status(&design->config->arena);
    }
    TRY(design_open_ledger(design));
    TRY(ledger_advance(design->ledger, (Range){0, run->facts.presentations}, NULL, 0));
    return fill_row(job, variant, design);
}

static Status take_variant(void *context, int64_t variant, Config *config) {
    TRY(check_options(context, variant, config));
    Design design = {0};
    const Status status = take_design(context, variant, config, &design);
    design_destroy(&design);
    return status;
}

/* ---- Replays ---- */

/* The design is tried first, so that a failure to prepare the replay is one of the run's files. */
static Status begin_replay(RunPricing *job, const Config *config, Simulation **simulation) {
    const PastRun *run = &job->run;
    Design design = {0};
    Status status = design_begin(&design, config);
    if (status == PNSIM_OK)
        status = design_finish(&design, &run->stored.schema, run->config->machine.pns);
    design_destroy(&design);
    TRY(status);
    return evaluator_refuse(job->evaluator, replay_prepare(run, config, simulation));
}

static Status join_replay(RunPricing *job, int64_t variant, Simulation **simulation) {
    Config *config = NULL;
    Status status = sweep_spec_config(&job->pricing->spec, variant, &config);
    if (status == PNSIM_OK && *simulation)
        status = simulation_add_machine(*simulation, config, &job->designs[variant]);
    else if (status == PNSIM_OK && (status = begin_replay(job, config, simulation)) == PNSIM_OK)
        job->designs[variant] = &(*simulation)->design;
    config_destroy(config);
    return status;
}

/* Leaves in `team` those that could join, and gives their number in `count`. */
static Status form_team(RunPricing *job, Member *team, int64_t *count, Simulation **simulation) {
    const NoticeHandler callers = notice_redirect((NoticeHandler){0}); /* They would repeat. */
    Status status = PNSIM_OK;
    int64_t joined = 0;
    for (int64_t i = 0; status == PNSIM_OK && i < *count; i++) {
        status = join_replay(job, team[i].variant, simulation);
        if (status == PNSIM_OK)
            team[joined++] = team[i];
        else
            status = evaluator_settle(job->evaluator, team[i].variant, status);
    }
    notice_redirect(callers);
    *count = joined;
    return status;
}

/* The outcome of a replay holds for its whole team. */
static Status settle_team(RunPricing *job, const Member *team, int64_t count, Status outcome) {
    char cause[MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", pnsim_error());
    if (outcome != PNSIM_OK && outcome != PNSIM_INVALID)
        return outcome;
    for (const Member *member = team; member < team + count; member++)
        TRY(outcome == PNSIM_OK
                ? fill_row(job, member->variant, job->designs[member->variant])
                : evaluator_settle(job->evaluator, member->variant, INVALID("%s", cause)));
    return PNSIM_OK;
}

static Status replay_team(RunPricing *job, Member *team, int64_t count) {
    const PastRun *run = &job->run;
    Simulation *simulation = NULL;
    bool must_halve = false;
    Status status = form_team(job, team, &count, &simulation);
    if (status == PNSIM_OK && count > 0 && (status = replay_start(run, simulation)) == PNSIM_OK) {
        const Status trained = simulation_advance(simulation, run->facts.presentations, NULL);
        must_halve = trained == PNSIM_INVALID && count > 1;
        if (!must_halve)
            status = settle_team(job, team, count,
                                 trained == PNSIM_OK ? replay_check(run, simulation) : trained);
    }
    simulation_close(simulation);
    if (!must_halve)
        return status;
    /* One machine may have run out of room and taken the others with it. */
    TRY(replay_team(job, team, count / 2));
    return replay_team(job, team + count / 2, count - count / 2);
}

static Status price_on_all(RunPricing *job, const char *path) {
    TRY(past_run_open(&job->run, path));
    TRY(given_read(&job->run, &job->given));
    TRY(migrate_guess_keys(&job->given));
    TRY(pricing_open(job->pricing, job->given.config));
    TRY(ARENA_NEW(&job->run.stored.arena, job->members, job->pricing->spec.variants));
    TRY(ARENA_NEW(&job->run.stored.arena, job->designs, job->pricing->spec.variants));
    TRY(evaluator_visit(job->evaluator, take_variant, job));
    members_sort(job->members, job->member_count);
    for (int64_t first = 0, count; first < job->member_count; first += count) {
        count = team_size(job->members + first, job->member_count - first);
        TRY(replay_team(job, job->members + first, count));
    }
    return PNSIM_OK;
}

Status price_run(const char *path, Pricing *pricing) {
    RunPricing job = {.pricing = pricing, .evaluator = &pricing->evaluator};
    const Status status = price_on_all(&job, path);
    config_destroy(job.given.config);
    return past_run_close(&job.run, status);
}
