/* This makes and copies a config, and knows each field. read.c fills it and write.c prints it. */
#include "config/config.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config/value.h"

static const char derived_place[] = "";

static Status allocate(Config **config) {
    Arena arena = {0};
    TRY(ARENA_NEW(&arena, *config, 1));
    (*config)->arena = arena;
    return ARENA_NEW(&(*config)->arena, (*config)->places, key_count());
}

static Status discard_on_failure(Status status, Config **config) {
    if (status != PNSIM_OK) {
        config_destroy(*config);
        *config = NULL;
    }
    return status;
}

Status config_create(Config **config) {
    Status status = allocate(config);
    for (int index = 0; status == PNSIM_OK && index < key_listed_count(); index++)
        status = value_reset(*config, key_at(index));
    for (int level = 2; status == PNSIM_OK && level < MOST_LEVELS; level++)
        (*config)->machine.levels[level] = (*config)->machine.levels[1];
    return discard_on_failure(status, config);
}

static Status add_file(Config *config, const char *path) {
    TextList *files = &config->files;
    TRY(ARENA_RESIZE(&config->arena, files->items, files->count + 1));
    files->items[files->count] = arena_format(&config->arena, "%s", path);
    TRY(arena_status(&config->arena));
    files->count++;
    return PNSIM_OK;
}

/* The program may change its folder later. A pipe has no such path, and cannot be replaced. */
Status config_note_file(Config *config, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? add_file(config, real) : PNSIM_OK;
}

static Status copy_values(const Config *original, Config *copy) {
    memcpy(copy, original, offsetof(Config, places));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        value_adopt(copy, key);
        if (original->places[index])
            copy->places[index] = arena_format(&copy->arena, "%s", original->places[index]);
    }
    for (int64_t i = 0; i < original->files.count; i++)
        TRY(add_file(copy, original->files.items[i]));
    return arena_status(&copy->arena);
}

Status config_copy(const Config *original, Config **copy) {
    const Status status = allocate(copy);
    return discard_on_failure(status == PNSIM_OK ? copy_values(original, *copy) : status, copy);
}

void config_destroy(Config *config) {
    if (config)
        arena_free(&config->arena);
}

void config_close_ramps(Config *config) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        Schedule *schedule = value_field(config, key);
        if (key->type == KEY_SCHEDULE && schedule->over == RAMP_OPEN)
            schedule->over = config->presentations;
    }
}

static int index_of(const Config *config, const void *field) {
    int index = 0;
    while (value_field(config, key_at(index)) != field)
        index++;
    return index;
}

bool config_is_set(const Config *config, const void *field) {
    return config->places[index_of(config, field)] != NULL;
}

bool config_is_derived(const Config *config, const void *field) {
    const char *place = config->places[index_of(config, field)];
    return place && strcmp(place, derived_place) == 0;
}

bool config_claim(Config *config, const void *field) {
    const int index = index_of(config, field);
    if (config->places[index])
        return false;
    config->places[index] = derived_place;
    return true;
}

const char *config_key_name(const Config *config, const Key *key, char name[MESSAGE_BYTES]) {
    const TextList levels = config->machine.level_names;
    if (key->level && key->level <= levels.count)
        snprintf(name, MESSAGE_BYTES, "machine.levels.%s.%s", levels.items[key->level - 1],
                 key->field);
    else
        snprintf(name, MESSAGE_BYTES, "%s", key->name);
    return name;
}

void config_blame(const Config *config, const void *field, const char *format, ...) {
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const int index = index_of(config, field);
    const char *place = config->places[index];
    char name[MESSAGE_BYTES];
    config_key_name(config, key_at(index), name);
    if (place && *place)
        error_set("%s: %s: %s", place, name, cause);
    else
        error_set("%s (by default): %s", name, cause);
}

const char *config_word(const Config *config, const void *field) {
    return key_at(index_of(config, field))->words[*(const int *)field];
}

bool config_uses(const Config *config, const Key *key) {
    if (key->level)
        return key->level <= machine_level_count(&config->machine);
    const char *const *models = key_at(key_named("model"))->words;
    for (int model = 0; models[model]; model++)
        if (key_within(key, models[model]))
            return model == (int)config->model;
    return true;
}

bool config_names_files(const Config *config, const Key *key) {
    const void *field = value_field(config, key);
    if (key->type == KEY_INIT)
        return ((const Init *)field)->kind == INIT_FILES;
    const char *path = key->type == KEY_PATH ? *(const char *const *)field : NULL;
    return path && key_path_is_file(key, path) && !path_is_in_memory(path);
}
