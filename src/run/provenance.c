#include "run/provenance.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/value.h"
#include "data/readers/hdf5_storage.h"
#include "data/readers/reader.h"
#include "record/table.h"

static const char inputs_path[] = "host/inputs", folder_path[] = "host/folder";

Status provenance_add(Provenance *provenance, const char *role, const char *path) {
    const int64_t count = provenance->paths.texts.count;
    char real[PATH_MAX];
    int32_t number;
    if (!realpath(path, real))
        return PNSIM_OK; /* there is nothing to lose */
    if ((count & (count - 1)) == 0)
        TRY(ARENA_RESIZE(&provenance->arena, provenance->roles, 2 * count + 1));
    TRY(dictionary_add(&provenance->paths, span_of(real), &provenance->arena, &number));
    if (number == count)
        provenance->roles[number] = role;
    return PNSIM_OK;
}

typedef struct {
    Provenance *provenance;
    const char *role;
} Holder;

static Status add_holder(void *context, const char *path) {
    const Holder *holder = context;
    return provenance_add(holder->provenance, holder->role, path);
}

/* A source's own file, and any others that hold its values. Many variants may share a source. */
static Status add_source(Provenance *provenance, const Key *key, const char *name, Arena *scratch) {
    const int64_t count = provenance->sources.texts.count;
    int32_t number;
    TRY(dictionary_add(&provenance->sources, span_of(name), &provenance->arena, &number));
    if (number < count)
        return PNSIM_OK;
    const char *file = source_file(name, scratch), *rest = name + strlen(file);
    TRY(provenance_add(provenance, key->name, file));
    return storage_list_files(file, rest + (*rest == ':'), add_holder,
                              &(Holder){provenance, key->name});
}

/* One name also stands for the layers' files that `export` made of it. */
static Status add_first_weights(Provenance *provenance, const Key *key, const char *path,
                                Arena *scratch) {
    TRY(add_source(provenance, key, path, scratch));
    for (int layer = 0;; layer++) {
        const char *part = layer_file_path(path, layer, scratch);
        if (!part || access(part, F_OK) != 0)
            return arena_status(scratch);
        TRY(add_source(provenance, key, part, scratch));
    }
}

static Status add_key(Provenance *provenance, const Config *config, const Key *key,
                      Arena *scratch) {
    const void *field = value_field(config, key);
    if (key->type == KEY_PATH)
        return add_source(provenance, key, *(const char *const *)field, scratch);
    const TextList paths = ((const Init *)field)->paths;
    for (int64_t i = 0; i < paths.count; i++)
        TRY(add_first_weights(provenance, key, paths.items[i], scratch));
    return PNSIM_OK;
}

Status provenance_add_config(Provenance *provenance, const Config *config) {
    for (int64_t i = 0; i < config->files.count; i++)
        TRY(provenance_add(provenance, "the config", config->files.items[i]));
    Arena scratch = {0};
    Status status = PNSIM_OK;
    const Key *key;
    for (int index = 0; status == PNSIM_OK && (key = key_at(index)); index++)
        if (config_names_files(config, key))
            status = add_key(provenance, config, key, &scratch);
    status = status == PNSIM_OK ? arena_status(&scratch) : status;
    arena_free(&scratch);
    return status;
}

/* With a slash at its end. NULL if there is none, or no memory. */
static const char *folder_of(File *file) {
    char path[PATH_MAX], real[PATH_MAX];
    const char *target = path_beside(file->path, "", &file->arena);
    snprintf(path, sizeof path, "%s", target ? target : "");
    return realpath(dirname(path), real)
               ? arena_format(&file->arena, "%s%s", real, real[1] ? "/" : "")
               : NULL;
}

/* Where an input is now, if it has moved along with the result from the folder `then`. */
static const char *moved(const char *input, const char *then, const char *now, Arena *arena) {
    size_t shared = 0;
    for (size_t at = 0; then[at] && then[at] == input[at]; at++)
        shared = then[at] == '/' ? at + 1 : shared;
    for (const char *slash = then + shared; now && (slash = strchr(slash, '/')); slash++)
        now = arena_format(arena, "%s../", now);
    return now ? arena_format(arena, "%s%s", now, input + shared) : NULL;
}

static Status add_listed(Provenance *provenance, File *file) {
    TextList inputs, then;
    table_load_texts(file, inputs_path, &file->arena, &inputs);
    table_load_texts(file, folder_path, &file->arena, &then);
    const char *now = folder_of(file);
    for (int64_t i = 0; i < inputs.count && then.count == 1; i++) {
        const char *other = moved(inputs.items[i], then.items[0], now, &file->arena);
        TRY(provenance_add(provenance, STORED_INPUT, inputs.items[i]));
        TRY(other ? provenance_add(provenance, STORED_INPUT, other) : PNSIM_OK);
    }
    TRY(file->status);
    return arena_status(&file->arena);
}

Status provenance_add_stored(Provenance *provenance, File *file, const char *config_yaml) {
    Config *config;
    Status status = config_create_stored(file->path, config_yaml, &config);
    if (status == PNSIM_OK)
        status = provenance_add_config(provenance, config);
    config_destroy(config);
    TRY(status);
    return file_has(file, inputs_path) ? add_listed(provenance, file) : file->status;
}

void provenance_write(const Provenance *provenance, File *file) {
    const char *folder = folder_of(file);
    if (!folder || provenance->paths.texts.count == 0)
        return;
    table_save_texts(file, inputs_path, provenance->paths.texts);
    table_save_texts(file, folder_path, (TextList){&folder, 1});
}

const char *array_file_path(const char *path, const char *array, Arena *arena) {
    const char *dot = strrchr(path, '.');
    const char *extension = dot && !strchr(dot, '/') ? dot : "";
    return arena_format(arena, "%.*s.%s%s", (int)(strlen(path) - strlen(extension)), path,
                        strrchr(array, '/') + 1, extension);
}

const char *layer_file_path(const char *path, int64_t layer, Arena *arena) {
    const char *array = arena_format(arena, "weights/layer%lld", (long long)layer + 1);
    return array ? array_file_path(path, array, arena) : NULL;
}
