#include "study/variants.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "config/value.h"
#include "data/builtin.h"
#include "record/migrate.h"
#include "record/notice_log.h"
#include "run/init.h"
#include "study/evaluator.h"
#include "study/migrate.h"

/* The files of an `init` key, which are read once however many variants name them. */
typedef struct InitFiles {
    uint64_t name_hash, contents;
    struct InitFiles *next;
} InitFiles;

typedef struct {
    uint64_t shape, digest;
    Schema sizes; /* without its arrays */
} Checked;

typedef struct {
    const SweepSpec *spec;
    Study *study;
    Member *members;
    Digests *digests;

    Evaluator evaluator;
    Checked *checked; /* the data found sound */
    int64_t checked_count;
    InitFiles *init_files;

    bool can_run;     /* Some variant can run. */
    bool has_invalid; /* The keys of some variant contradict each other. */
    Arena arena;
} VariantChecker;

/* A list of sizes, such as a map's, counts as their product. */
static double value_number(const Config *config, const Key *key, const char *text) {
    double number = 1;
    if (key->type != KEY_INTEGERS || !*text)
        return text_to_share(text, &number) ? number : NAN;
    const IntegerList *list = value_field(config, key);
    for (int64_t i = 0; i < list->count; i++)
        number *= (double)list->items[i];
    return number;
}

static Status put_stored(Frame *frame, int64_t row, ColumnRole role, const char *name, Cell cell) {
    Column *column;
    TRY(frame_column_as(frame, role, name, &column));
    return frame_set_stored(frame, column, row, cell);
}

/* A key that is set to its default can still change what others derive. */
static uint64_t hash_key(uint64_t hash, const Config *config, int index, const char *text) {
    return hash_text(hash_term(hash, config->places[index] != NULL), text);
}

/* Only the keys that are set, and by name, so that a later pnsim with more keys agrees. */
static Status hash_shared_keys(const SweepSpec *spec, Study *study) {
    Config *config = spec->shared;
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (config->places[index] && !key->per_launch && !config_names_files(config, key) &&
            !spec->differs[index])
            study->fingerprint = hash_text(hash_text(study->fingerprint, key->name),
                                           config_text(config, key, &config->arena));
    return arena_status(&config->arena);
}

/* Almost any key of the machine can change which PNs die or are cut off, and what they hold. */
static bool reaches_network(const Config *config, const Key *key) {
    return key->effect == CHANGES_LEARNING ||
           (key->effect == CHANGES_PRICE && dead_parts_reach_network(config)) ||
           (config->faults.lost_messages > 0 && value_field(config, key) == &config->faults.seed);
}

uint64_t variant_learning(const SweepSpec *spec, Config *config) {
    uint64_t learning = 0;
    const ModelKind *kind = model_kind(config);
    if (kind->learns_by_machine && kind->learns_by_machine(config))
        learning = hash_term(config->machine.pns, config->machine.placement);
    for (int index = 0, keys = key_count(); index < keys; index++)
        /* The host's keys are varied to be timed, so each value needs a training of its own. */
        if (spec->differs[index] &&
            (reaches_network(config, key_at(index)) || key_within(key_at(index), "host")))
            learning = hash_key(learning, config, index,
                                sweep_spec_key_text(spec, config, index, &config->arena));
    return learning;
}

/* Enters a variant's names, and the keys in which variants differ. */
static Status write_keys(VariantChecker *checker, Config *config, int64_t variant) {
    const SweepSpec *spec = checker->spec;
    Study *study = checker->study;
    Frame *variants = &study->variants;
    const char *label = column_text(frame_find(checker->evaluator.table, "variant"), variant);
    TRY(frame_set(variants, study->labels, variant, text_cell(label ? label : "all")));
    TRY(put_stored(variants, variant, ROLE_FIGURE, "name",
                   text_cell(sweep_spec_name(spec, variant))));
    for (int index = 0, keys = key_count(); index < keys; index++) {
        if (!spec->differs[index])
            continue;
        const Key *key = key_at(index);
        const char *name = sweep_spec_key_name(spec, index);
        const char *text = sweep_spec_key_text(spec, config, index, &config->arena);
        TRY(put_stored(variants, variant, ROLE_KEY, name, text_cell(text)));
        TRY(put_stored(variants, variant, ROLE_NUMBER, name,
                       real_cell(value_number(config, key, text))));
        study->fingerprint =
            hash_key(hash_text(study->fingerprint, key->name), config, index, text);
    }
    study->fingerprint = hash_text(study->fingerprint, study_text(study->labels, variant));
    return arena_status(&config->arena);
}

static Status write_init(VariantChecker *checker, Config *config, int64_t variant) {
    const Init *init = init_of(config);
    if (init->kind != INIT_FILES)
        return PNSIM_OK;
    uint64_t name_hash = hash_term(config->model, model_kind(config)->layout(config).layers);
    uint64_t contents;
    for (int64_t i = 0; i < init->paths.count; i++)
        name_hash = hash_text(name_hash, init->paths.items[i]);
    InitFiles *files = checker->init_files;
    while (files && files->name_hash != name_hash)
        files = files->next;
    if (!files) {
        TRY(init_fingerprint(config, &config->arena, &contents));
        TRY(ARENA_NEW(&checker->arena, files, 1));
        *files = (InitFiles){name_hash, contents, checker->init_files};
        checker->init_files = files;
    }
    checker->digests[variant].init = files->contents;
    char text[HASH_TEXT_BYTES];
    return frame_put(&checker->study->variants, variant, "init_fingerprint",
                     text_cell(hash_to_text(files->contents, text)));
}

static Status write_runs(Study *study, const Config *config, int64_t variant) {
    for (int64_t seed = 0; seed < study->seeds; seed++) {
        const int64_t run = variant * study->seeds + seed;
        TRY(frame_set(&study->runs, study->statuses, run, text_cell(outcome_words[RUN_PENDING])));
        TRY(frame_put(&study->runs, run, "variant", count_cell(variant)));
        TRY(frame_put(&study->runs, run, "seed", count_cell(config->seed + seed)));
    }
    return PNSIM_OK;
}

static Schema sizes_of(Schema schema) {
    schema.inputs = (Columns){.count = schema.inputs.count};
    schema.targets = (Columns){.count = schema.targets.count};
    schema.classes.items = NULL;
    return schema;
}

/* Each node meets each input, in training and for the metrics. A refused run takes no time. */
static double guess_work(Design *design, const Schema *sizes) {
    Config *config = design->config;
    int64_t nodes = 0;
    const NoticeHandler callers = notice_redirect((NoticeHandler){0});
    CONFIG_DERIVE(config, data.scale, sizes->scale);
    if (config_is_set(config, &config->presentations))
        config_close_ramps(config);
    const Status status = design->kind->resolve(config, sizes, &nodes);
    notice_redirect(callers);
    return status == PNSIM_OK ? ((double)config->presentations + (double)sizes->rows) *
                                    (double)max64(nodes, 1) * (double)sizes->inputs.count
                              : 0;
}

/* Loads data that is new. Until some variant is known to run, it also gives the data's schema. */
static Status check_data(VariantChecker *checker, Design *design, int64_t variant, Dataset *data,
                         const Checked **checked) {
    const uint64_t shape = checker->members[variant].data;
    int64_t known = checker->checked_count - 1;
    while (known >= 0 && checker->checked[known].shape != shape)
        known--;
    *checked = &checker->checked[known >= 0 ? known : checker->checked_count];
    if (known >= 0 && checker->can_run)
        return PNSIM_OK;
    CachedData *cached;
    Transport alone = transport_alone();
    const NoticeHandler before = notice_redirect(checker->evaluator.callers);
    const Status status =
        data_cache_get(&checker->evaluator.cache, shape, design, &alone, data, &cached);
    notice_redirect(before);
    if (status != PNSIM_OK || known >= 0)
        return status;
    Study *study = checker->study;
    checker->checked[checker->checked_count++] =
        (Checked){shape, cached->digest, sizes_of(data->schema)};
    study->data_fingerprint = hash_term(study->data_fingerprint, data->fingerprint);
    return PNSIM_OK;
}

static Status check_inputs(VariantChecker *checker, Design *design, const Config *given,
                           int64_t variant, Dataset *data, const Checked **checked) {
    Config *config = design->config;
    Member *member = &checker->members[variant];
    Digests *digests = &checker->digests[variant];
    if (!config_is_set(config, &config->machine.pns))
        return INVALID("a sweep needs machine.pns, so that the machine does not change with the "
                       "ranks; try --set machine.pns=16");
    member->learning = variant_learning(checker->spec, config);
    TRY(write_init(checker, config, variant));
    Transport alone = transport_alone();
    TRY(init_fill_shape(design, &alone));
    member->data = data_cache_key(checker->spec, design);
    member->has_generated_data = source_is_generated(config->data.source);
    TRY(arena_status(&config->arena));
    TRY(check_data(checker, design, variant, data, checked));
    digests->data = (*checked)->digest;
    TRY(machine_file_digest(given, &digests->machine));
    if (digests->machine)
        checker->study->fingerprint = hash_term(checker->study->fingerprint, digests->machine);
    return PNSIM_OK;
}

/* A variant that fails here fails again when its turn comes, which gives its runs their rows. */
static Status check_design(VariantChecker *checker, Design *design, Config *given,
                           int64_t variant) {
    const Status begun = design_begin(design, given);
    Config *config = begun == PNSIM_OK ? design->config : given;
    checker->members[variant] = (Member){.variant = variant};
    checker->has_invalid |= begun != PNSIM_OK;
    TRY(write_keys(checker, config, variant));
    TRY(write_runs(checker->study, config, variant));
    TRY(begun);
    Dataset data;
    const Checked *checked = checker->checked;
    TRY(evaluator_refuse(&checker->evaluator,
                         check_inputs(checker, design, given, variant, &data, &checked)));
    if (!checker->can_run)
        TRY(design_finish(design, &data.schema, 1));
    checker->can_run = true;
    checker->members[variant].work = guess_work(design, &checked->sizes);
    return PNSIM_OK;
}

static Status check_variant(void *checker, int64_t variant, Config *config) {
    Design design = {0};
    const Status status = check_design(checker, &design, config, variant);
    design_destroy(&design);
    return status;
}

static Status check_labels(VariantChecker *checker) {
    Dictionary labels = {0};
    for (int64_t variant = 0; variant < checker->spec->variants; variant++) {
        const char *label = study_text(checker->study->labels, variant);
        int32_t first;
        TRY(dictionary_add(&labels, span_of(label), &checker->arena, &first));
        if (first != variant)
            return INVALID("the variant %s is given twice", label);
    }
    return PNSIM_OK;
}

static Status write_config(const SweepSpec *spec, Study *study) {
    Config *config;
    TRY(config_copy(spec->shared, &config));
    Status status = migrate_config(config, spec->version);
    if (status == PNSIM_OK)
        status = config_to_yaml(config, &study->arena, &study->config);
    config_destroy(config);
    return status;
}

static Status write_shared(const SweepSpec *spec, Study *study) {
    TRY(hash_shared_keys(spec, study));
    study->first_version = spec->version;
    study->axes.count = spec->axis_count;
    TRY(ARENA_NEW(&study->arena, study->axes.items, spec->axis_count));
    for (int axis = 0; axis < spec->axis_count; axis++)
        study->axes.items[axis] = arena_format(&study->arena, "%s", spec->axes[axis].name);
    TRY(arena_status(&study->arena));
    TRY(config_given_to_yaml(spec->shared, &study->arena, &study->given));
    return write_config(spec, study);
}

static Status check_all(VariantChecker *checker) {
    const SweepSpec *spec = checker->spec;
    Study *study = checker->study;
    TRY(study_size(study, spec->variants, spec->seeds));
    TRY(put_stored(&study->runs, 0, ROLE_FIGURE, "message", text_cell("")));
    TRY(put_stored(&study->runs, 0, ROLE_FIGURE, "notices", text_cell("")));
    TRY(ARENA_NEW(&checker->arena, checker->checked, spec->variants));
    TRY(migrate_check_idle_keys(spec));
    TRY(write_shared(spec, study));
    TRY(evaluator_visit(&checker->evaluator, check_variant, checker));
    TRY(check_labels(checker));
    if (checker->has_invalid)
        notice("some variants cannot run, so their runs will fail; the first: %s",
               checker->evaluator.first_failure);
    return PNSIM_OK;
}

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    if (a->data != b->data)
        return a->data < b->data ? -1 : 1;
    if (a->learning != b->learning)
        return a->learning < b->learning ? -1 : 1;
    return (a->variant > b->variant) - (a->variant < b->variant);
}

void members_sort(Member *members, int64_t count) {
    qsort(members, (size_t)count, sizeof *members, compare_members);
}

Status variants_check(const SweepSpec *spec, Study *study, Member *members, Digests *digests) {
    VariantChecker checker = {.spec = spec,
                              .study = study,
                              .members = members,
                              .digests = digests,
                              .evaluator = {spec, .cache.most = 1}};
    NoticeLog log;
    notice_log_begin(&log, &study->arena);
    const Status status = notice_log_end(&log, check_all(&checker));
    study->notices = log.kept.texts;
    data_cache_close(&checker.evaluator.cache);
    pnsim_table_destroy(checker.evaluator.table);
    arena_free(&checker.arena);
    members_sort(members, spec->variants);
    return status;
}

int64_t team_size(const Member *members, int64_t count) {
    int64_t size = 1;
    while (size < count && members[size].learning == members->learning)
        size++;
    return size;
}
