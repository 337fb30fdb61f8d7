/* Compares what the ranks of a launch were asked to do. Digests travel in place of the whole. */
#include "pnsim/same_job.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "config/value.h"
#include "run/study/sweep_spec.h"
#include "transport/transport.h"

#define DIFFERENT(format, ...)                                                                  \
    INVALID("the ranks were given different jobs: " format ". The ranks of one launch share a " \
            "job; to give each its own, add --no-mpi",                                          \
            __VA_ARGS__)

static uint64_t digest_bytes(uint64_t digest, const char *bytes, size_t count) {
    for (size_t at = 0; at < count; at++)
        digest = hash_term(digest, (unsigned char)bytes[at]);
    return digest;
}

static uint64_t digest_text(uint64_t digest, const char *text) {
    return digest_bytes(digest, text, strlen(text) + 1);
}

/* False where this rank has no such file to read. A pipe is left for its reader. */
static bool digest_file(const char *path, uint64_t *digest) {
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char chunk[BUFSIZ];
    while (!feof(file) && !ferror(file))
        *digest = digest_bytes(*digest, chunk, fread(chunk, 1, sizeof chunk, file));
    fclose(file);
    return true;
}

/* Collective: whether the ranks that have a digest all have the same. */
static bool are_equal(Transport *world, bool has_digest, uint64_t digest) {
    int64_t ends[] = {has_digest ? (int64_t)digest : INT64_MIN,
                      has_digest ? (int64_t)~digest : INT64_MIN};
    transport_reduce(world, REDUCE_MAX, ends, 2);
    return ends[0] <= ~ends[1]; /* the largest, and the least */
}

static Status compare_text(Transport *world, const char *what, const char *text) {
    text = text ? text : "not given";
    const uint64_t own = digest_text(0, text);
    struct {
        uint64_t digest;
        char start[256];
    } first = {.digest = own};
    snprintf(first.start, sizeof first.start, "%s", text);
    transport_broadcast(world, 0, &first, sizeof first);
    return transport_agree(world, own == first.digest
                                      ? PNSIM_OK
                                      : DIFFERENT("%s is %s on rank 0, and %.255s on rank %d", what,
                                                  first.start, text, world->rank));
}

static Status compare_count(Transport *world, const char *what, int64_t count) {
    char text[32];
    snprintf(text, sizeof text, "%lld", (long long)count);
    return compare_text(world, what, text);
}

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of the folder that holds a file, or 0 if there is none. */
static uint64_t digest_folder(const char *path) {
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return realpath(dirname(copy), folder) ? digest_text(0, folder) : 0;
}

static Status compare_job(Transport *world, const void *asked) {
    const PnsimJob *job = asked;
    const char *output = job->output ? job->output : "";
    if (!are_equal(world, true, digest_text(digest_folder(output), file_name(output))))
        TRY(compare_text(world, "the output", output));
    TRY(compare_text(world, "--force", job->force ? "given" : NULL));
    return compare_text(world, "--resume", job->resume ? "given" : NULL);
}

static TextList files_of(const Config *config, const Key *key) {
    void *field = value_field(config, key);
    if (!config_names_files(config, key))
        return (TextList){0};
    return key->type == KEY_INIT ? ((const Init *)field)->paths : (TextList){field, 1};
}

/* Collective. Tells a job copied to each host's own disk from a folder of data for each task. */
static bool are_copies(Transport *world, TextList files) {
    uint64_t names = 0;
    for (int64_t i = 0; i < files.count; i++)
        names = digest_text(names, file_name(files.items[i]));
    bool alike = are_equal(world, true, names) && files.count > 0;
    for (int64_t i = 0; alike && i < files.count; i++) {
        uint64_t contents = 0;
        const bool exists = digest_file(files.items[i], &contents);
        alike = are_equal(world, exists, contents);
    }
    return alike;
}

/* Each host may choose its own instruction set. A study's variants may use any model's keys. */
static Status digest_config(const Config *given, Config **config, uint64_t *digest) {
    const char *used, *set;
    TRY(config_copy(given, config));
    (*config)->host.isa = ISA_AUTO;
    TRY(config_to_yaml(*config, &(*config)->arena, &used));
    TRY(config_given_to_yaml(*config, &(*config)->arena, &set));
    *digest = digest_text(digest_text(0, used), set);
    return PNSIM_OK;
}

static Status compare_keys(Transport *world, Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        const char *value = config_text(config, key, &config->arena);
        TRY(transport_agree(world, arena_status(&config->arena)));
        if (!are_equal(world, true, value ? digest_text(0, value) : 0) &&
            !are_copies(world, files_of(config, key)))
            return compare_text(world, key->name, value);
    }
    return PNSIM_OK;
}

static Status compare_config(Transport *world, const void *given) {
    Config *config = NULL;
    uint64_t digest = 0;
    Status status = transport_agree(world, digest_config(given, &config, &digest));
    if (status == PNSIM_OK && !are_equal(world, true, digest))
        status = compare_keys(world, config);
    config_destroy(config);
    return status;
}

/* The variants follow from the words of the file and of each --vary. */
static uint64_t digest_variants(const SweepSpec *spec) {
    const bool has_variants = spec->named || spec->axis_count > 0;
    uint64_t digest = 0;
    for (int index = 0; index < spec->axis_count; index++)
        digest = hash_term(digest, (uint64_t)spec->axes[index].key);
    for (int index = 0; has_variants && index < spec->document_count; index++) {
        const yaml_document_t *yaml = &spec->documents[index].yaml;
        for (const yaml_node_t *node = yaml->nodes.start; node < yaml->nodes.top; node++)
            digest = digest_text(digest, node_text(node) ? node_text(node) : "");
    }
    return digest;
}

static Status compare_spec(Transport *world, const PnsimSweep *sweep, SweepSpec *spec) {
    TRY(transport_agree(world, sweep_spec_read(sweep, spec)));
    TRY(compare_config(world, spec->shared));
    TRY(compare_count(world, "the number of seeds", spec->seeds));
    TRY(compare_count(world, "--group", max64(sweep->group, 1)));
    TRY(compare_count(world, "the number of variants", spec->variants));
    return are_equal(world, true, digest_variants(spec))
               ? PNSIM_OK
               : DIFFERENT("%s differ", "the variants of their studies");
}

static Status compare_sweep(Transport *world, const void *sweep) {
    SweepSpec spec;
    const Status status = compare_spec(world, sweep, &spec);
    sweep_spec_close(&spec);
    return status;
}

static Status compare_named(Transport *world, const void *pair) {
    const char *const *texts = pair;
    return compare_text(world, texts[0], texts[1]);
}

static Status across(MPI_Comm comm, Status (*compare)(Transport *world, const void *subject),
                     const void *subject) {
    Transport world;
    TRY(transport_open(&comm, &world));
    const Status status = world.ranks > 1 ? compare(&world, subject) : PNSIM_OK;
    transport_close(&world);
    return status;
}

PnsimStatus pnsim_same_text(const char *what, const char *text, MPI_Comm comm) {
    return across(comm, compare_named, (const char *[]){what, text});
}

PnsimStatus pnsim_same_job(const PnsimJob *job, MPI_Comm comm) {
    return across(comm, compare_job, job);
}

PnsimStatus pnsim_same_config(const PnsimConfig *config, MPI_Comm comm) {
    return across(comm, compare_config, config);
}

PnsimStatus pnsim_same_sweep(const PnsimSweep *sweep, MPI_Comm comm) {
    return across(comm, compare_sweep, sweep);
}
