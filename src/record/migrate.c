#include "record/migrate.h"

#include <string.h>

#include "config/read.h"
#include "config/value.h"
#include "record/file.h"

/* A change to a default, or a new key that does not default to the old behaviour, needs a row. */
static const struct {
    int64_t last_version;
    const char *model, *key, *value; /* a NULL model stands for any */
} old_defaults[] = {
    {1, NULL, "machine.pj.memory", "10"},         {1, "kohonen", "data.scale", "fit"},
    {1, "backprop", "backprop.guard_bits", "0"},  {1, "category", "data.scale", "none"},
    {1, "category", "category.format", "U0.8"},   {1, "kohonen", "kohonen.stop.rows", "training"},
    {2, NULL, "machine.fused", "false"},          {2, "backprop", "backprop.activation", "sigmoid"},
    {2, "backprop", "backprop.loss", "squared"},  {2, "backprop", "backprop.rate", "0.25"},
    {2, "backprop", "backprop.rate_bits", "16"},  {2, "backprop", "backprop.init_range", "0.3"},
    {2, "backprop", "backprop.stripes", "false"}, {2, "backprop", "backprop.pipeline", "false"},
    {2, NULL, "data.ignore_text", "true"},        {2, NULL, "machine.technology", "pnsim-0.2"},
};

static bool is_needed(const Config *config, int64_t version, int row) {
    const char *model = old_defaults[row].model;
    return version <= old_defaults[row].last_version &&
           (!model || strcmp(config_word(config, &config->model), model) == 0) &&
           !config->places[key_named(old_defaults[row].key)];
}

Status migrate_config(Config *config, int64_t version) {
    for (int row = 0; row < COUNT_OF(old_defaults); row++)
        if (is_needed(config, version, row))
            TRY(config_assign(config, "the stored file", old_defaults[row].key,
                              old_defaults[row].value));
    return PNSIM_OK;
}

/* Other new keys stay unset, so that a preset or the design can give them values. */
Status migrate_yaml(const char *path, int64_t version, Arena *arena, const char **yaml) {
    if (version == FORMAT_VERSION)
        return PNSIM_OK;
    Config *config;
    TRY(config_create_stored(path, *yaml, &config));
    for (int row = 0; *yaml && row < COUNT_OF(old_defaults); row++)
        if (is_needed(config, version, row))
            *yaml =
                arena_format(arena, "%s%s%s: %s\n", *yaml, text_ends_with(*yaml, "\n") ? "" : "\n",
                             old_defaults[row].key, old_defaults[row].value);
    config_destroy(config);
    return arena_status(arena);
}

static Status unset_defaults(Config *stored, const Config *asked, Config *defaults) {
    defaults->model = stored->model;
    TRY(migrate_config(defaults, 1));
    TRY(config_lay_preset(defaults));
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

/* Those releases wrote "KEY from A to B" for a key, and never "from" for written weights. */
int64_t migrate_changed_keys(const Summary *summary, int64_t version) {
    const Summary *keys = summary_find(summary, "changed_keys");
    const Summary *text = version < 3 ? summary_find(summary, "changes") : NULL;
    const char *changes = text ? text->text : NULL;
    int64_t count = keys ? keys->count : 0;
    for (; changes && (changes = strstr(changes, " from ")); changes++)
        count++;
    return count;
}
