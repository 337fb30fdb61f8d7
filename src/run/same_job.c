#include "run/same_job.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "config/value.h"

/* False where this rank has no such file to read. A pipe is left for its reader. */
static bool digest_file(const char *path, uint64_t *digest) {
    struct stat about;
    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char chunk[BUFSIZ];
    while (!feof(file) && !ferror(file))
        *digest = hash_bytes(*digest, chunk, (int64_t)fread(chunk, 1, sizeof chunk, file));
    fclose(file);
    return true;
}

bool ranks_share_digest(Transport *world, bool has_digest, uint64_t digest) {
    int64_t ends[] = {has_digest ? (int64_t)digest : INT64_MIN,
                      has_digest ? (int64_t)~digest : INT64_MIN};
    transport_reduce(world, REDUCE_MAX, ends, 2);
    return ends[0] <= ~ends[1]; /* the largest, and the least */
}

Status ranks_compare_text(Transport *world, const char *what, const char *text) {
    text = text ? text : "not given";
    const uint64_t own = hash_text(0, text);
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

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of the folder that holds a file, or 0 if there is none. */
static uint64_t digest_folder(const char *path) {
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return realpath(dirname(copy), folder) ? hash_text(0, folder) : 0;
}

static Status compare_job(Transport *world, const void *asked) {
    const PnsimJob *job = asked;
    const char *output = job->output ? job->output : "";
    if (!ranks_share_digest(world, true, hash_text(digest_folder(output), file_name(output))))
        TRY(ranks_compare_text(world, "the output", output));
    TRY(ranks_compare_text(world, "--force", job->force ? "given" : NULL));
    return ranks_compare_text(world, "--resume", job->resume ? "given" : NULL);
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
        names = hash_text(names, file_name(files.items[i]));
    bool alike = ranks_share_digest(world, true, names) && files.count > 0;
    for (int64_t i = 0; alike && i < files.count; i++) {
        uint64_t contents = 0;
        const bool exists = digest_file(files.items[i], &contents);
        alike = ranks_share_digest(world, exists, contents);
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
    *digest = hash_text(hash_text(0, used), set);
    return PNSIM_OK;
}

static Status compare_keys(Transport *world, Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        const char *value = config_text(config, key, &config->arena);
        TRY(transport_agree(world, arena_status(&config->arena)));
        if (!ranks_share_digest(world, true, value ? hash_text(0, value) : 0) &&
            !are_copies(world, files_of(config, key)))
            return ranks_compare_text(world, key->name, value);
    }
    return PNSIM_OK;
}

Status ranks_compare_config(Transport *world, const void *given) {
    Config *config = NULL;
    uint64_t digest = 0;
    Status status = transport_agree(world, digest_config(given, &config, &digest));
    if (status == PNSIM_OK && !ranks_share_digest(world, true, digest))
        status = compare_keys(world, config);
    config_destroy(config);
    return status;
}

static Status compare_named(Transport *world, const void *pair) {
    const char *const *texts = pair;
    return ranks_compare_text(world, texts[0], texts[1]);
}

Status ranks_compare(MPI_Comm comm, Status (*compare)(Transport *world, const void *subject),
                     const void *subject) {
    Transport world;
    TRY(transport_open(&comm, &world));
    const Status status = world.ranks > 1 ? compare(&world, subject) : PNSIM_OK;
    transport_close(&world);
    return status;
}

PnsimStatus pnsim_same_text(const char *what, const char *text, MPI_Comm comm) {
    return ranks_compare(comm, compare_named, (const char *[]){what, text});
}

PnsimStatus pnsim_same_job(const PnsimJob *job, MPI_Comm comm) {
    return ranks_compare(comm, compare_job, job);
}

PnsimStatus pnsim_same_config(const PnsimConfig *config, MPI_Comm comm) {
    return ranks_compare(comm, ranks_compare_config, config);
}
