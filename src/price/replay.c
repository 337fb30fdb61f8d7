#include "price/replay.h"

#include <string.h>

#include "base/hash.h"
#include "config/value.h"
#include "machine/plan.h"
#include "record/chunks.h"
#include "run/advance.h"
#include "run/init.h"
#include "run/resume.h"

static Status copy_config(PastRun *run) {
    TRY(config_copy(run->stored.config, &run->config));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key->per_launch || (key->type == KEY_PATH && key_within(key, "machine")))
            TRY(config_assign(run->config, run->path, key->name, "null"));
    return PNSIM_OK;
}

/* Planned configs with equal digests lose the same nodes and messages in training. */
static uint64_t digest_losses(const Config *config) {
    const Faults *faults = config->drawn_faults;
    const MachineConfig *machine = &config->machine;
    uint64_t digest = config->faults.lost_messages > 0 ? hash_term(0, config->faults.seed) : 0;
    if (!faults || !dead_parts_reach_network(config) || faults->at >= config->presentations ||
        faults->living_pns == faults->pns)
        return digest;
    const int64_t terms[] = {faults->at, faults->remaps, faults->pns, faults->slices,
                             machine->placement};
    digest = hash_bytes(digest, terms, sizeof terms);
    for (int level = 0; machine->placement == PLACEMENT_TILES && level < MOST_LEVELS; level++)
        digest = hash_term(digest, machine->levels[level].size);
    return hash_bytes(digest, faults->living.clusters,
                      faults->living.count * (int64_t)sizeof *faults->living.clusters);
}

static Status find_dependence(PastRun *run, Design *design) {
    TRY(design_begin(design, run->config));
    TRY(design_plan(design, &run->stored.schema, run->config->machine.pns));
    run->needs_events = plan_depends_on_data(design->plan);
    run->why_replayed = run->needs_events
                            ? "the run's messages depend on its data, so it must be replayed"
                            : "this design may change the weights, so the run must be replayed";
    run->losses = digest_losses(design->config);
    return PNSIM_OK;
}

/* A key that changed was broadcast anew. Written weights change only events. */
static Status check_changes(const PastRun *run) {
    const char *changes = pnsim_summary_text(run->stored.summary, "changes");
    if (changes && (run->needs_events || run->facts.changed_keys > 0))
        return INVALID("%s was changed while it ran (%.300s), so its messages cannot be worked out "
                       "from its config",
                       run->path, changes);
    return PNSIM_OK;
}

Status past_run_open(PastRun *run, const char *path) {
    *run = (PastRun){.path = path};
    TRY(stored_open(&run->stored, path));
    TRY(stored_facts(&run->stored, &run->facts));
    TRY(copy_config(run));
    Design design = {0};
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    const Status status = find_dependence(run, &design);
    notice_redirect(callers);
    design_destroy(&design);
    TRY(status);
    TRY(check_changes(run));
    if (!run->facts.has_ended)
        notice("%s is unfinished, so this covers only its %lld presentations so far", path,
               (long long)run->facts.presentations);
    return PNSIM_OK;
}

Status past_run_close(PastRun *run, Status status) {
    config_destroy(run->config);
    return stored_close(&run->stored, status);
}

bool key_may_keep_weights(const Config *config, const Key *key) {
    return key->effect == CHANGES_LEARNING && (key->type == KEY_CHOICE || key->type == KEY_TEXT) &&
           key_within(key, config_word(config, &config->model));
}

/* Where no key of the faults has changed, the machine has made them fall elsewhere. */
static const Key *changed_fault_key(const PastRun *run, Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key_within(key, "faults") && !config_agree(run->config, config, key, &config->arena))
            return key;
    return key_at(key_named("faults.remap"));
}

const Key *past_run_doubt(const PastRun *run, Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key_may_keep_weights(config, key) &&
            !config_agree(run->config, config, key, &config->arena))
            return key;
    if (digest_losses(config) != run->losses)
        return changed_fault_key(run, config);
    const ModelKind *kind = model_kind(config);
    const MachineConfig *now = &config->machine, *then = &run->config->machine;
    if (!kind->learns_by_machine || !kind->learns_by_machine(config))
        return NULL;
    return now->pns != then->pns               ? key_at(key_named("machine.pns"))
           : now->placement != then->placement ? key_at(key_named("machine.placement"))
                                               : NULL;
}

static Status explain(const PastRun *run, Status status) {
    if (status == PNSIM_INVALID)
        error_set("%s; %s", pnsim_error(), run->why_replayed);
    return status;
}

static Status load_data(Simulation *simulation, const void *run) {
    const DataLoader loader = data_loader(NULL);
    return explain(run, loader.load(simulation, loader.context));
}

Status replay_prepare(const PastRun *run, const Config *config, Simulation **simulation) {
    TRY(simulation_open(transport_alone(), simulation));
    (*simulation)->keeps_history = false;
    TRY(simulation_prepare(*simulation, config, (DataLoader){load_data, run},
                           run->config->machine.pns));
    (*simulation)->design.config->record.winners = false;
    TRY(simulation_check_data(*simulation, &run->facts, run->path, "be replayed"));
    return simulation_check_first_weights(*simulation, &run->facts, run->path, "be replayed");
}

Status replay_check(const PastRun *run, Simulation *simulation) {
    TensorList tensors = {.arena = &simulation->arena};
    uint64_t checksum;
    TRY(simulation_list(simulation, &tensors));
    TRY(chunks_checksum(&simulation->transport, &tensors, &checksum));
    Config *config = simulation->design.config;
    const Key *doubt = past_run_doubt(run, config);
    const bool would_go_on = doubt && run->facts.has_ended && !simulation_is_over(simulation);
    if (checksum == run->facts.checksum && simulation->presentations == run->facts.presentations &&
        !would_go_on)
        return PNSIM_OK;
    if (!doubt)
        return INVALID(
            "a replay of %s does not reproduce its weights, so its messages cannot be known",
            run->path);
    if (doubt->effect == CHANGES_LEARNING)
        return CONFIG_INVALID(config, value_field(config, doubt),
                              "this would change the weights of %s; make a new run", run->path);
    if (key_within(doubt, "faults"))
        return CONFIG_INVALID(config, value_field(config, doubt),
                              "this design would lose other nodes or messages than %s did, and so "
                              "change its weights; make a new run",
                              run->path);
    return CONFIG_INVALID(config, value_field(config, doubt),
                          "this machine would change the weights of %s, whose learning depends on "
                          "its PNs; make a new run",
                          run->path);
}

/* Files that cannot be read have no fingerprint. */
static Status start(Simulation *simulation) {
    const Config *config = simulation->design.config;
    const Status status = simulation_start(simulation);
    uint64_t now = 0;
    if (status != PNSIM_INVALID || init_of(config)->kind != INIT_FILES)
        return status;
    TRY(init_fingerprint(config, &simulation->arena, &now));
    return now ? status
               : CONFIG_INVALID(config, init_of(config), "%s is missing",
                                init_of(config)->paths.items[0]);
}

Status replay_start(const PastRun *run, Simulation *simulation) {
    return explain(run, start(simulation));
}

Status replay_train(const PastRun *run, Simulation *simulation, int64_t presentations) {
    TRY(replay_start(run, simulation));
    TRY(simulation_advance(simulation, presentations, NULL));
    return presentations == run->facts.presentations ? replay_check(run, simulation) : PNSIM_OK;
}
