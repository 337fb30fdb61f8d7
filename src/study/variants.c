#include "study/variants.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "config/value.h"
#include "data/builtin.h"
#include "record/migrate.h"
#include "record/notice_log.h"
#include "run/init.h"
#include "study/data_cache.h"
#include "study/idle_axes.h"
#include "transport/cancel.h"

/* The files of an `init` key, which are read once however many variants name them. */
typedef struct InitFiles {
    uint64_t name_hash, contents;
    const char *fingerprint;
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

    DataCache cache;
    Checked *checked; /* the data found sound */
    int64_t checked_count;
    InitFiles *init_files;

    bool can_run;                /* some variant can */
    char refusal[MESSAGE_BYTES]; /* why the first cannot */
    Arena arena;
} VariantChecker;

/* A list of sizes, such as a map's, counts as their product. */
static double value_number(const Config *config, const Key *key, const char *text) {
    double number = 1;
    if (key->type != KEY_INTEGERS || !*text)
        return text_to_real(text, &number) ? number : NAN;
    const IntegerList *list = value_field(config, key);
    for (int64_t i = 0; i < list->count; i++)
        number *= (double)list->items[i];
    return number;
}

static Status put_cell(Frame *frame, const char *group, const char *name, SummaryKind kind,
                       int64_t row, Cell cell) {
    char path[MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s%s", group, name);
    return frame_put(frame, path, kind, row, cell);
}

static Status write_label(VariantChecker *checker, const Config *config, int64_t variant,
                          Arena *scratch) {
    const SweepSpec *spec = checker->spec;
    Study *study = checker->study;
    const char *name = sweep_spec_name(spec, variant);
    const char *label = sweep_spec_label(spec, variant, config, scratch);
    if (!label || scratch->exhausted)
        return PNSIM_FAILED;
    study->labels->cells[variant].text = arena_format(&study->arena, "%s", label);
    return put_cell(&study->variants, "", "name", SUMMARY_TEXT, variant,
                    (Cell){.text = arena_format(&study->arena, "%s", name)});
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

/* Enters the keys in which variants differ, and hashes those that shape learning. */
static Status write_keys(VariantChecker *checker, const Config *config, int64_t variant) {
    Study *study = checker->study;
    uint64_t learning = 0;
    const ModelKind *kind = model_kind(config);
    if (kind->learns_by_machine && kind->learns_by_machine(config))
        learning = hash_term(config->machine.pns, config->machine.placement);
    for (int index = 0, keys = key_count(); index < keys; index++) {
        if (!checker->spec->differs[index])
            continue;
        const Key *key = key_at(index);
        const char *name = sweep_spec_key_name(checker->spec, index);
        const char *text = sweep_spec_key_text(checker->spec, config, index, &study->arena);
        TRY(put_cell(&study->variants, "keys/", name, SUMMARY_TEXT, variant, (Cell){.text = text}));
        TRY(put_cell(&study->variants, "numbers/", name, SUMMARY_REAL, variant,
                     (Cell){.real = value_number(config, key, text)}));
        study->fingerprint =
            hash_key(hash_text(study->fingerprint, key->name), config, index, text);
        /* The host's keys are varied to be timed, so each value needs a training of its own. */
        if (key->effect == CHANGES_LEARNING || key_within(key, "host"))
            learning = hash_key(learning, config, index, text);
    }
    study->fingerprint = hash_text(study->fingerprint, study->labels->cells[variant].text);
    checker->members[variant] = (Member){.learning = learning, .variant = variant};
    return PNSIM_OK;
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
        char text[HASH_TEXT_BYTES];
        TRY(init_fingerprint(config, &config->arena, &contents));
        TRY(ARENA_NEW(&checker->arena, files, 1));
        *files =
            (InitFiles){name_hash, contents,
                        arena_format(&checker->study->arena, "%s", hash_to_text(contents, text)),
                        checker->init_files};
        checker->init_files = files;
    }
    checker->digests[variant].init = files->contents;
    return put_cell(&checker->study->variants, "", "init_fingerprint", SUMMARY_TEXT, variant,
                    (Cell){.text = files->fingerprint});
}

static Status write_runs(Study *study, const Config *config, int64_t variant) {
    for (int64_t seed = 0; seed < study->seeds; seed++) {
        const int64_t run = variant * study->seeds + seed;
        study->statuses->cells[run].text = outcome_words[RUN_PENDING];
        TRY(put_cell(&study->runs, "", "variant", SUMMARY_COUNT, run, (Cell){.count = variant}));
        TRY(put_cell(&study->runs, "", "seed", SUMMARY_COUNT, run,
                     (Cell){.count = config->seed + seed}));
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

/* Loads data that is new. Until some variant is known to run, also tries the design on it. */
static Status check_data(VariantChecker *checker, Design *design, int64_t variant,
                         const Checked **checked) {
    const uint64_t shape = checker->members[variant].data;
    int64_t known = checker->checked_count - 1;
    while (known >= 0 && checker->checked[known].shape != shape)
        known--;
    *checked = &checker->checked[known >= 0 ? known : checker->checked_count];
    if (known >= 0 && checker->can_run)
        return PNSIM_OK;
    Dataset data;
    Transport alone = transport_alone();
    TRY(data_cache_get(&checker->cache, shape, design, &alone, &data));
    if (known < 0) {
        Study *study = checker->study;
        checker->checked[checker->checked_count++] =
            (Checked){shape, checker->cache.digest, sizes_of(data.schema)};
        study->data_fingerprint = hash_term(study->data_fingerprint, data.fingerprint);
    }
    checker->can_run = checker->can_run || design_finish(design, &data.schema, 1) == PNSIM_OK;
    if (!checker->can_run && !*checker->refusal)
        snprintf(checker->refusal, sizeof checker->refusal, "%s", pnsim_error());
    return PNSIM_OK;
}

static Status check_design(VariantChecker *checker, Design *design, int64_t variant) {
    const Config *config = design->config;
    if (!config_is_set(config, &config->machine.pns))
        return INVALID("a sweep needs machine.pns, so that the machine does not change with the "
                       "ranks; try --set machine.pns=16");
    TRY(write_keys(checker, config, variant));
    TRY(write_init(checker, design->config, variant));
    TRY(write_runs(checker->study, config, variant));
    Transport alone = transport_alone();
    TRY(init_fill_shape(design, &alone));
    Member *member = &checker->members[variant];
    member->data = data_cache_key(checker->spec, design);
    member->has_generated_data = source_is_generated(config->data.source);
    TRY(arena_status(&config->arena));
    const Checked *checked;
    TRY(check_data(checker, design, variant, &checked));
    checker->digests[variant].data = checked->digest;
    member->work = guess_work(design, &checked->sizes);
    return PNSIM_OK;
}

Status machine_file_digest(const Config *config, uint64_t *digest) {
    *digest = 0;
    if (!config->machine.preset || !config_names_files(config, key_at(key_named("machine.preset"))))
        return PNSIM_OK;
    Config *laid;
    TRY(config_copy(config, &laid));
    const Status status = config_lay_preset(laid);
    const Key *key;
    for (int index = 0; status == PNSIM_OK && (key = key_at(index)); index++)
        if (laid->places[index] && !config->places[index])
            *digest =
                hash_text(hash_text(*digest, key->name), config_text(laid, key, &laid->arena));
    config_destroy(laid);
    return status;
}

static Status write_machine_file(VariantChecker *checker, const Config *config, int64_t variant) {
    uint64_t *digest = &checker->digests[variant].machine;
    TRY(machine_file_digest(config, digest));
    if (*digest)
        checker->study->fingerprint = hash_term(checker->study->fingerprint, *digest);
    return PNSIM_OK;
}

static Status check_variant(VariantChecker *checker, int64_t variant) {
    Config *config = NULL;
    Design design = {0};
    TRY(cancel_check());
    Status status = sweep_spec_config(checker->spec, variant, &config);
    if (status == PNSIM_OK)
        status = write_label(checker, config, variant, &config->arena);
    if (status == PNSIM_OK) {
        /* What the keys have to say, they would say again for each variant. */
        const NoticeHandler callers = notice_redirect((NoticeHandler){0});
        notice_redirect(variant == 0 ? callers : (NoticeHandler){0});
        status = design_begin(&design, config);
        notice_redirect(callers);
        if (status == PNSIM_OK)
            status = check_design(checker, &design, variant);
        if (status == PNSIM_OK)
            status = write_machine_file(checker, config, variant);
        if (status != PNSIM_OK && checker->spec->variants > 1)
            error_set("%s (in the variant %s)", pnsim_error(),
                      checker->study->labels->cells[variant].text);
    }
    design_destroy(&design);
    config_destroy(config);
    return status;
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(((const Cell *)left)->text, ((const Cell *)right)->text);
}

static Status check_labels(VariantChecker *checker) {
    const int64_t count = checker->spec->variants;
    Cell *labels =
        arena_copy(&checker->arena, checker->study->labels->cells, count, sizeof *labels);
    if (!labels)
        return PNSIM_FAILED;
    qsort(labels, (size_t)count, sizeof *labels, compare_texts);
    for (int64_t i = 1; i < count; i++)
        if (compare_texts(&labels[i - 1], &labels[i]) == 0)
            return INVALID("the variant %s is given twice", labels[i].text);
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
    Column *always_there;
    TRY(study_size(study, spec->variants, spec->seeds));
    TRY(frame_column(&study->variants, "label", SUMMARY_TEXT, &study->labels));
    TRY(frame_column(&study->runs, "status", SUMMARY_TEXT, &study->statuses));
    TRY(frame_column(&study->runs, "message", SUMMARY_TEXT, &always_there));
    TRY(frame_column(&study->runs, "notices", SUMMARY_TEXT, &always_there));
    TRY(ARENA_NEW(&checker->arena, checker->checked, spec->variants));
    TRY(sweep_spec_check_idle_keys(spec, false));
    TRY(write_shared(spec, study));
    for (int64_t variant = 0; variant < spec->variants; variant++)
        TRY(check_variant(checker, variant));
    TRY(check_labels(checker));
    return checker->can_run ? PNSIM_OK : INVALID("%s", checker->refusal);
}

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    if (a->data != b->data)
        return a->data < b->data ? -1 : 1;
    if (a->learning != b->learning)
        return a->learning < b->learning ? -1 : 1;
    return (a->variant > b->variant) - (a->variant < b->variant);
}

Status variants_check(const SweepSpec *spec, Study *study, Member *members, Digests *digests) {
    VariantChecker checker = {.spec = spec, .study = study, .members = members, .digests = digests};
    NoticeLog log;
    notice_log_begin(&log, &study->arena);
    const Status status = notice_log_end(&log, check_all(&checker));
    study->notices = log.kept.texts;
    data_cache_empty(&checker.cache);
    arena_free(&checker.arena);
    qsort(members, (size_t)spec->variants, sizeof *members, compare_members);
    return status;
}

int64_t team_size(const Member *members, int64_t count) {
    int64_t size = 1;
    while (size < min64(count, TEAM_MOST) && members[size].learning == members->learning)
        size++;
    return size;
}
