#include "record/migrate.h"

#include <string.h>

#include "config/value.h"
#include "record/result.h"

/* A change to a default, or a new key that does not default to the old behaviour, needs a row. */
static const struct {
    int64_t last_version;
    ModelChoice model;
    const char *key, *value;
} old_defaults[] = {
    {1, MODEL_KOHONEN, "data.scale", "fit"},
    {1, MODEL_BACKPROP, "backprop.guard_bits", "0"},
    {1, MODEL_CATEGORY, "data.scale", "none"},
    {1, MODEL_CATEGORY, "category.format", "U0.8"},
};

Status migrate_config(Config *config, int64_t version) {
    for (int i = 0; i < COUNT_OF(old_defaults); i++) {
        const char *key = old_defaults[i].key;
        if (version <= old_defaults[i].last_version && config->model == old_defaults[i].model &&
            !config->places[key_named(key)])
            TRY(config_assign(config, "the stored file", key, old_defaults[i].value));
    }
    return PNSIM_OK;
}

Status migrate_yaml(const char *path, int64_t version, Arena *arena, const char **yaml) {
    if (version == FORMAT_VERSION)
        return PNSIM_OK;
    Config *config;
    Status status = config_create_stored(path, *yaml, &config);
    if (status == PNSIM_OK)
        status = migrate_config(config, version);
    if (status == PNSIM_OK)
        status = config_to_yaml(config, arena, yaml);
    config_destroy(config);
    return status;
}

static Status unset_defaults(Config *stored, const Config *asked, Config *defaults) {
    defaults->model = stored->model;
    TRY(migrate_config(defaults, 1));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++) {
        /* Nor did it keep the keys of a model that only some variants use. */
        if (!config_uses(stored, key) && asked->places[index])
            TRY(config_take(stored, asked, index));
        if (!asked->places[index] && strcmp(key->name, "model") != 0 &&
            config_agree(stored, defaults, key, &defaults->arena))
            stored->places[index] = NULL;
    }
    return arena_status(&defaults->arena);
}

Status migrate_given_keys(Config *stored, const Config *asked) {
    Config *defaults;
    TRY(config_create(&defaults));
    const Status status = unset_defaults(stored, asked, defaults);
    config_destroy(defaults);
    return status;
}
