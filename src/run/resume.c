#include "run/resume.h"

#include <string.h>

#include "config/value.h"
#include "record/chunks.h"
#include "record/notice_log.h"
#include "run/init.h"
#include "run/provenance.h"

static Status keep_inputs(Simulation *simulation, TextList paths) {
    TextList *kept = &simulation->earlier_inputs;
    TRY(ARENA_NEW(&simulation->arena, kept->items, paths.count));
    for (; kept->count < paths.count; kept->count++)
        kept->items[kept->count] = arena_format(&simulation->arena, "%s", paths.items[kept->count]);
    return arena_status(&simulation->arena);
}

static Status read_inputs(Simulation *simulation, Stored *stored) {
    File *file = &stored->file;
    Provenance inputs = {0};
    Status status = provenance_add_stored(&inputs, file, stored->yaml);
    if (status == PNSIM_OK)
        status = keep_inputs(simulation, inputs.paths.texts);
    arena_free(&inputs.arena);
    return status;
}

static Status read_head(Simulation *simulation, SavedRun *saved) {
    TRY(stored_open(&saved->stored, saved->path));
    TRY(stored_facts(&saved->stored, &saved->facts));
    simulation->init_fingerprint = saved->facts.init_fingerprint;
    notices_load(&saved->stored.file, START_NOTICES_PATH, &simulation->arena,
                 &simulation->start_notices);
    TRY(saved->stored.file.status);
    return read_inputs(simulation, &saved->stored);
}

static Status share_head(Simulation *simulation, SavedRun *saved) {
    Transport *transport = &simulation->transport;
    SavedFacts *facts = &saved->facts;
    TRY(transport_agree(transport, transport->rank == 0 ? read_head(simulation, saved) : PNSIM_OK));
    transport_broadcast(transport, 0, facts, sizeof *facts);

    const char *yaml = saved->stored.yaml;
    simulation->changes = pnsim_summary_text(saved->stored.summary, "changes");
    simulation->changed_keys = facts->changed_keys;
    TRY(transport_share_text(transport, &saved->arena, &yaml));
    TRY(transport_share_text(transport, &simulation->arena, &simulation->changes));
    return transport_agree(transport, stored_config(saved->path, yaml, &saved->config));
}

/* Keys such as host.isa belong to a launch, and go back to their defaults. */
static Status merge(SavedRun *saved, const Config *config) {
    TRY(config_copy(config, &saved->merged));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (!key->per_launch && !config->places[index] && saved->config->places[index])
            TRY(config_take(saved->merged, saved->config, index));
    return PNSIM_OK;
}

/* A job's folder may move, and its data is compared by content. */
static const char *comparable(const Key *key, const char *value) {
    if (!value)
        return "unset";
    const bool is_path = key->type == KEY_PATH || key->type == KEY_INIT;
    return is_path && strrchr(value, '/') ? strrchr(value, '/') : value;
}

/* The keys that the caller left unset have the stored values, or are new since then. */
static Status compare_keys(const Config *config, const Config *asked, SavedRun *saved) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        if (key->per_launch || !asked->places[index])
            continue;
        const char *now = config_value(config, key, &saved->arena);
        const char *then = config_value(saved->config, key, &saved->arena);
        TRY(arena_status(&saved->arena));
        if (strcmp(comparable(key, now), comparable(key, then)) != 0)
            return CONFIG_INVALID(config, value_field(config, key),
                                  "is %.300s, but was %.300s in %s, so that run "
                                  "cannot resume",
                                  now ? now : "unset", then ? then : "unset", saved->path);
    }
    return PNSIM_OK;
}

Status simulation_check_data(const Simulation *simulation, const SavedFacts *facts,
                             const char *path, const char *use) {
    const Config *config = simulation->design.config;
    if (simulation->data.fingerprint == facts->fingerprint)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &config->data.source,
                          "the data%s has changed since %s was written, so that run cannot %s",
                          dataset_other_files(config), path, use);
}

/* The files may be gone, since a checkpoint no longer needs them. */
Status simulation_check_first_weights(const Simulation *simulation, const SavedFacts *facts,
                                      const char *path, const char *use) {
    Config *config = simulation->design.config;
    uint64_t now = 0;
    if (facts->init_fingerprint)
        TRY(init_fingerprint(config, &config->arena, &now));
    if (now && now != facts->init_fingerprint)
        return CONFIG_INVALID(config, init_of(config),
                              "the first weights have changed since %s was written, so that run "
                              "cannot %s",
                              path, use);
    return PNSIM_OK;
}

/* A changed key explains changed data, so it is named first. */
static Status compare(const Simulation *simulation, const Config *asked, SavedRun *saved) {
    if (asked)
        TRY(compare_keys(simulation->design.config, asked, saved));
    TRY(simulation_check_data(simulation, &saved->facts, saved->path, "resume"));
    return asked && simulation->transport.rank == 0
               ? simulation_check_first_weights(simulation, &saved->facts, saved->path, "resume")
               : PNSIM_OK;
}

Status simulation_prepare_saved(Simulation *simulation, SavedRun *saved, const Config *config,
                                DataLoader loader) {
    Transport *transport = &simulation->transport;
    TRY(share_head(simulation, saved));
    if (config)
        TRY(transport_agree(transport, merge(saved, config)));
    TRY(simulation_prepare(simulation, config ? saved->merged : saved->config, loader,
                           saved->config->machine.pns));
    simulation->design.has_pn_per_rank = saved->facts.has_pn_per_rank;
    TRY(transport_agree(transport, transport->rank == 0
                                       ? stored_given_yaml(&saved->stored, &simulation->arena,
                                                           &simulation->given_yaml)
                                       : PNSIM_OK));
    return transport_agree(transport, compare(simulation, config, saved));
}

static Status load_history(Simulation *simulation, File *file, const TensorList *tensors) {
    TRY(series_read(&simulation->trace, file));
    TRY(series_read(&simulation->evaluations, file));
    return journal_restore(&simulation->journal, file, tensors);
}

Status simulation_restore(Simulation *simulation, SavedRun *saved) {
    Transport *transport = &simulation->transport;
    File *file = &saved->stored.file;
    TensorList empty = {.arena = &saved->arena}, loaded = empty;
    simulation->presentations = saved->facts.presentations;
    simulation->host = saved->facts.host;
    TRY(simulation_allocate(simulation));
    TRY(transport_agree(transport, simulation_list_all(simulation, &empty)));
    TRY(result_read_tensors(transport, file, &empty, ""));

    uint64_t checksum;
    TRY(transport_agree(transport, simulation_list_all(simulation, &loaded)));
    TRY(chunks_checksum(transport, &loaded, &checksum));
    if (checksum != saved->facts.checksum)
        return INVALID("%s is damaged: its weights do not match its checksum", saved->path);
    const ModelKind *kind = simulation->design.kind;
    if (kind->resume)
        TRY(transport_agree(transport, kind->resume(simulation->model)));
    return transport_agree(transport, transport->rank == 0 ? load_history(simulation, file, &loaded)
                                                           : PNSIM_OK);
}

Status saved_run_close(Simulation *simulation, SavedRun *saved, Status status) {
    if (simulation->transport.rank == 0)
        status = stored_close(&saved->stored, status);
    config_destroy(saved->config);
    config_destroy(saved->merged);
    arena_free(&saved->arena);
    return transport_agree(&simulation->transport, status);
}
