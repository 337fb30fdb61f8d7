/* Takes a sweep from its config to its result. */
#include "base/hash.h"
#include "run/init.h"
#include "run/output.h"
#include "study/dispatch.h"
#include "study/inherit.h"

typedef struct {
    Transport world, group;
    SweepSpec spec;
    StudyWriter writer; /* on rank 0 */
    Study *stored;      /* on rank 0, until the writer takes it */
    bool is_written;
    Member *members;
    Digests *digests;
    bool *is_due; /* per run */
    SweepSetting setting;
    Arena arena;
} Sweep;

static Status form_groups(Sweep *sweep, int64_t size) {
    if (sweep->world.ranks % size != 0)
        return INVALID("--group %lld does not divide the %d ranks of this job", (long long)size,
                       sweep->world.ranks);
    return transport_split(&sweep->world, (int)(sweep->world.rank / size), &sweep->group);
}

static Status read_spec(Sweep *sweep, const PnsimSweep *asked) {
    TRY(sweep_spec_read(asked, &sweep->spec));
    const int64_t runs = sweep->spec.variants * sweep->spec.seeds;
    TRY(ARENA_NEW(&sweep->arena, sweep->members, sweep->spec.variants));
    TRY(ARENA_NEW(&sweep->arena, sweep->digests, sweep->spec.variants));
    if (sweep->world.rank == 0)
        TRY(sweep_spec_list_inputs(&sweep->spec, &sweep->writer.inputs));
    sweep->setting = (SweepSetting){.spec = &sweep->spec, .digests = sweep->digests};
    return ARENA_NEW(&sweep->arena, sweep->is_due, runs);
}

static Status inherit(Sweep *sweep, const char *path) {
    Transport *world = &sweep->world;
    TRY(transport_agree(world,
                        world->rank == 0 ? pnsim_study_load(path, &sweep->stored) : PNSIM_OK));
    return sweep_spec_inherit(&sweep->spec, sweep->stored, path, world);
}

/* On rank 0. A failed run is tried again, since the cause may have been the host's. */
static Status open_writer(Sweep *sweep, const char *path, bool continues) {
    StudyWriter *writer = &sweep->writer;
    writer->path = path;
    writer->checkpoint_seconds = sweep->spec.shared->record.checkpoint_seconds;
    TRY(study_create(&writer->study));
    TRY(variants_check(&sweep->spec, writer->study, sweep->members, sweep->digests));
    if (continues) {
        TRY(provenance_add_config(&writer->inputs, sweep->spec.shared));
        Study *stored = sweep->stored;
        sweep->stored = NULL;
        TRY(study_writer_resume(writer, stored));
    }
    TRY(study_writer_save(writer));
    if (!continues)
        checkpoint_folder_clear(&sweep->setting.checkpoints);
    const Study *study = writer->study;
    sweep->setting.fingerprint = hash_term(study->fingerprint, study->data_fingerprint);
    for (int64_t run = 0; run < study->runs.rows; run++)
        sweep->is_due[run] = study_outcome(study, run) <= RUN_FAILED;
    if (continues)
        notice("resuming %s with %lld of %lld runs to go", path,
               (long long)study->pending + study->failed, (long long)study->runs.rows);
    return PNSIM_OK;
}

static void load_shared(Sweep *sweep, const Member *member) {
    Transport *world = &sweep->world;
    Config *config = NULL;
    Design design = {0};
    CachedData *cached;
    /* Notices about keys and data were given when the study was checked. */
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    Status status = sweep_spec_config(&sweep->spec, member->variant, &config);
    status = transport_agree(world, status == PNSIM_OK ? design_begin(&design, config) : status);
    if (status == PNSIM_OK)
        status = init_fill_shape(&design, world);
    if (status == PNSIM_OK && data_cache_get(&sweep->setting.shared, member->data, &design, world,
                                             &(Dataset){0}, &cached) == PNSIM_OK)
        cached->is_loaded = cached->digest == sweep->digests[member->variant].data;
    notice_redirect(callers);
    design_destroy(&design);
    config_destroy(config);
}

/*
 * Reads no more data sets than a host has groups, which would otherwise hold one each. Any other,
 * and any that fails to load, is left for each group to read.
 */
static Status share_data(Sweep *sweep) {
    DataCache *shared = &sweep->setting.shared;
    const Member *members = sweep->members;
    Transport host;
    if (sweep->world.ranks == sweep->group.ranks)
        return PNSIM_OK;
    const Status status = transport_split_by_host(&sweep->world, &host);
    shared->most = max64(1, host.ranks / sweep->group.ranks);
    transport_close(&host);
    transport_reduce(&sweep->world, REDUCE_MIN, &shared->most, 1);
    TRY(status);
    for (int64_t i = 0; i < sweep->spec.variants && shared->loads < shared->most; i++)
        if (!members[i].has_generated_data && (i == 0 || members[i].data != members[i - 1].data))
            load_shared(sweep, &members[i]);
    return PNSIM_OK;
}

static Status train_all(Sweep *sweep, PnsimWatcher watcher) {
    Transport *world = &sweep->world;
    const SweepSpec *spec = &sweep->spec;
    SweepSetting *setting = &sweep->setting;
    transport_broadcast(world, 0, sweep->members, spec->variants * (int64_t)sizeof(Member));
    transport_broadcast(world, 0, sweep->digests, spec->variants * (int64_t)sizeof(Digests));
    transport_broadcast(world, 0, sweep->is_due, spec->variants * spec->seeds);
    transport_broadcast(world, 0, &setting->fingerprint, sizeof setting->fingerprint);
    Tickets tickets;
    TRY(transport_agree(world,
                        tickets_deal(spec, sweep->members, sweep->is_due,
                                     world->ranks / sweep->group.ranks, &sweep->arena, &tickets)));
    if (tickets.count == 0)
        return PNSIM_OK;
    TRY(share_data(sweep));
    return dispatch_run(
        &(SweepWork){setting, &tickets, world, &sweep->group, &sweep->writer, watcher});
}

/* On rank 0. */
static Status conclude(Sweep *sweep) {
    TRY(study_writer_save(&sweep->writer));
    sweep->is_written = true;
    const Study *study = sweep->writer.study;
    if (study->pending > 0) {
        error_set("stopped with %lld of %lld runs saved in %s; --resume continues it",
                  (long long)(study->runs.rows - study->pending), (long long)study->runs.rows,
                  sweep->writer.path);
        return PNSIM_INTERRUPTED;
    }
    if (study->failed > 0)
        return FAILED("%lld of %lld runs failed; %s holds their messages, and the other runs",
                      (long long)study->failed, (long long)study->runs.rows, sweep->writer.path);
    checkpoint_folder_clear(&sweep->setting.checkpoints);
    return PNSIM_OK;
}

static Status run(Sweep *sweep, const PnsimSweep *asked, const PnsimJob *job) {
    Transport *world = &sweep->world;
    bool continues;
    TRY(form_groups(sweep, max64(asked->group, 1)));
    TRY(transport_agree(world, read_spec(sweep, asked)));
    TRY(output_claim(world, &sweep->writer.inputs, job, &sweep->writer.journal, &continues));
    TRY(transport_agree(
        world, checkpoint_folder_locate(job->output, &sweep->arena, &sweep->setting.checkpoints)));
    if (continues)
        TRY(inherit(sweep, job->output));
    TRY(transport_agree(world,
                        world->rank == 0 ? open_writer(sweep, job->output, continues) : PNSIM_OK));
    TRY(train_all(sweep, job->watcher));
    return transport_agree(world, world->rank == 0 ? conclude(sweep) : PNSIM_OK);
}

PnsimStatus pnsim_sweep(const PnsimSweep *asked, const PnsimJob *job, MPI_Comm comm,
                        PnsimStudy **study) {
    Sweep sweep = {0};
    *study = NULL;
    TRY(transport_open(&comm, &sweep.world));
    const Status status = run(&sweep, asked, job);
    if (sweep.is_written)
        *study = sweep.writer.study;
    else
        pnsim_study_destroy(sweep.writer.study);
    pnsim_study_destroy(sweep.stored);
    data_cache_close(&sweep.setting.shared);
    arena_free(&sweep.writer.inputs.arena);
    journal_close(&sweep.writer.journal);
    sweep_spec_close(&sweep.spec);
    arena_free(&sweep.arena);
    transport_close(&sweep.group);
    transport_close(&sweep.world);
    return status;
}
