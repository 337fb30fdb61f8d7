/* A simulation out of a result file, once its config and data are known to be the same. */
#include "run/resume.h"

#include <string.h>

#include "config/value.h"
#include "record/chunks.h"
#include "record/table.h"
#include "run/init.h"
#include "run/provenance.h"
#include "run/simulation.h"
#include "run/stored.h"

/* What every rank needs of the stored summary. */
typedef struct {
    int64_t presentations;
    uint64_t checksum, fingerprint;
    bool has_ended, has_pn_per_rank;
    HostUse host;
} Facts;

typedef struct {
    const char *path;
    Stored stored; /* on rank 0 */
    Facts facts;
    Config *config; /* the stored one, on every rank */
    Config *merged; /* the caller's over that, or NULL */
    Arena arena;
} Resuming;

static Status read_facts(const Stored *stored, Facts *facts) {
    const Summary *summary = stored->summary;
    const char *status = pnsim_summary_text(summary, "status");
    const char *checksum = pnsim_summary_text(summary, "checksum");
    const char *fingerprint = pnsim_summary_text(summary, "data.fingerprint");
    const int64_t presentations = pnsim_summary_count(summary, "presentations");
    if (!status || !checksum || !fingerprint || presentations < 0)
        return INVALID("%s is damaged: its summary is incomplete", stored->file.path);
    *facts = (Facts){
        .presentations = presentations,
        .checksum = strtoull(checksum, NULL, 16),
        .fingerprint = strtoull(fingerprint, NULL, 16),
        .has_ended = strcmp(status, "interrupted") != 0,
        .has_pn_per_rank = summary_find(summary, "host.pns") != NULL,
        .host = {.earlier_train_seconds = pnsim_summary_number(summary, "host.train_seconds"),
                 .earlier_messages = pnsim_summary_count(summary, "host.mpi_messages"),
                 .earlier_bytes = pnsim_summary_count(summary, "host.mpi_bytes")},
    };
    return PNSIM_OK;
}

static Status keep_inputs(Simulation *simulation, TextList paths) {
    TextList *kept = &simulation->earlier_inputs;
    TRY(ARENA_NEW(&simulation->arena, kept->items, paths.count));
    for (; kept->count < paths.count; kept->count++)
        kept->items[kept->count] = arena_format(&simulation->arena, "%s", paths.items[kept->count]);
    return arena_status(&simulation->arena);
}

static Status read_inputs(Simulation *simulation, Stored *stored) {
    File *file = &stored->file;
    if (file_has(file, INIT_FINGERPRINT_PATH)) {
        Table table = table_open(file, INIT_FINGERPRINT_PATH, &(Tensor){.element = ELEMENT_INT64});
        file_check(file, table.columns == 0 ? 0 : -1, table.path);
        table_read(&table, (Range){0, 1}, &simulation->init_fingerprint);
        table_close(&table);
    }
    Provenance inputs = {0};
    Status status = provenance_add_stored(&inputs, file, stored->yaml);
    if (status == PNSIM_OK)
        status = keep_inputs(simulation, inputs.paths.texts);
    arena_free(&inputs.arena);
    return status;
}

static Status read_head(Simulation *simulation, Resuming *resuming) {
    TRY(stored_open(&resuming->stored, resuming->path));
    TRY(read_facts(&resuming->stored, &resuming->facts));
    return read_inputs(simulation, &resuming->stored);
}

Status share_text(Transport *transport, Arena *arena, const char **text) {
    int64_t bytes = transport->rank == 0 && *text ? (int64_t)strlen(*text) + 1 : 0;
    char *copy = NULL;
    transport_broadcast(transport, 0, &bytes, sizeof bytes);
    if (bytes > 0)
        TRY(transport_agree(transport, ARENA_NEW(arena, copy, bytes)));
    if (copy && transport->rank == 0 && *text)
        memcpy(copy, *text, bytes);
    transport_broadcast(transport, 0, copy, bytes);
    *text = copy;
    return PNSIM_OK;
}

static Status share_head(Simulation *simulation, Resuming *resuming) {
    Transport *transport = &simulation->transport;
    Facts *facts = &resuming->facts;
    TRY(transport_agree(transport,
                        transport->rank == 0 ? read_head(simulation, resuming) : PNSIM_OK));
    transport_broadcast(transport, 0, facts, sizeof *facts);

    const char *yaml = resuming->stored.yaml;
    simulation->changes = pnsim_summary_text(resuming->stored.summary, "changes");
    TRY(share_text(transport, &resuming->arena, &yaml));
    TRY(share_text(transport, &simulation->arena, &simulation->changes));
    return transport_agree(transport, stored_config(resuming->path, yaml, &resuming->config));
}

/* Keys such as host.isa belong to a launch, and go back to their defaults. */
static Status merge(Resuming *resuming, const Config *config) {
    TRY(config_copy(config, &resuming->merged));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (!key->per_launch && !config->places[index] && resuming->config->places[index])
            TRY(config_take(resuming->merged, resuming->config, index));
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
static Status compare_keys(const Config *config, const Config *asked, Resuming *resuming) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        if (key->per_launch || !asked->places[index])
            continue;
        const char *now = config_value(config, key, &resuming->arena);
        const char *then = config_value(resuming->config, key, &resuming->arena);
        TRY(arena_status(&resuming->arena));
        if (strcmp(comparable(key, now), comparable(key, then)) != 0)
            return CONFIG_INVALID(config, value_field(config, key),
                                  "is %.300s, but was %.300s in %s, so that run "
                                  "cannot resume",
                                  now ? now : "unset", then ? then : "unset", resuming->path);
    }
    return PNSIM_OK;
}

/* The files may be gone, since the checkpoint no longer needs them. */
static Status compare_first_weights(const Simulation *simulation, Resuming *resuming) {
    const Config *config = simulation->design.config;
    uint64_t now = 0;
    if (simulation->init_fingerprint)
        TRY(init_fingerprint(config, &resuming->arena, &now));
    if (now && now != simulation->init_fingerprint)
        return CONFIG_INVALID(config, init_of(config),
                              "the first weights have changed since %s was written, so that run "
                              "cannot resume",
                              resuming->path);
    return PNSIM_OK;
}

/* A changed key explains changed data, so it is named first. */
static Status compare(const Simulation *simulation, const Config *asked, Resuming *resuming) {
    const Config *config = simulation->design.config;
    if (asked)
        TRY(compare_keys(config, asked, resuming));
    if (simulation->data.fingerprint != resuming->facts.fingerprint)
        return CONFIG_INVALID(config, &config->data.source,
                              "the data%s has changed since %s was written, so that run cannot "
                              "resume",
                              config->data.test ? " or data.test" : "", resuming->path);
    return asked ? compare_first_weights(simulation, resuming) : PNSIM_OK;
}

static Status load_history(Simulation *simulation, File *file, const TensorList *tensors) {
    TRY(series_read(&simulation->trace, file));
    TRY(series_read(&simulation->evaluations, file));
    return journal_restore(&simulation->journal, file, tensors);
}

static Status load(Simulation *simulation, Resuming *resuming) {
    Transport *transport = &simulation->transport;
    File *file = &resuming->stored.file;
    TensorList empty = {.arena = &resuming->arena}, loaded = empty;
    TRY(simulation_allocate(simulation));
    TRY(transport_agree(transport, simulation_list(simulation, &empty)));
    TRY(result_read_tensors(transport, file, &empty, ""));

    uint64_t checksum;
    TRY(transport_agree(transport, simulation_list(simulation, &loaded)));
    TRY(chunks_checksum(transport, &loaded, &checksum));
    if (checksum != resuming->facts.checksum)
        return INVALID("%s is damaged: its weights do not match its checksum", resuming->path);
    return transport_agree(transport, transport->rank == 0 ? load_history(simulation, file, &loaded)
                                                           : PNSIM_OK);
}

static Status resume(Simulation *simulation, Resuming *resuming, const Config *config,
                     const PnsimRows *rows, bool skip_ended) {
    TRY(share_head(simulation, resuming));
    if (config)
        TRY(transport_agree(&simulation->transport, merge(resuming, config)));
    TRY(simulation_prepare(simulation, config ? resuming->merged : resuming->config, rows,
                           resuming->config->machine.pns));
    TRY(transport_agree(&simulation->transport, compare(simulation, config, resuming)));
    simulation->design.has_pn_per_rank = resuming->facts.has_pn_per_rank;
    simulation->presentations = resuming->facts.presentations;
    simulation->host = resuming->facts.host;
    return resuming->facts.has_ended && skip_ended ? PNSIM_OK : load(simulation, resuming);
}

Status simulation_resume(Simulation *simulation, const char *path, const Config *config,
                         const PnsimRows *rows, bool skip_ended) {
    Resuming resuming = {.path = path};
    Status status = resume(simulation, &resuming, config, rows, skip_ended);
    if (simulation->transport.rank == 0)
        status = stored_close(&resuming.stored, status);
    config_destroy(resuming.config);
    config_destroy(resuming.merged);
    arena_free(&resuming.arena);
    return transport_agree(&simulation->transport, status);
}
