#include "config/idle_keys.h"

#include <string.h>

#include "config/read.h"
#include "config/value.h"

Status idle_keys_watch(IdleKeys *idle, const Config *config, const bool *others) {
    *idle = (IdleKeys){0};
    TRY(ARENA_NEW(&idle->arena, idle->uses, key_count()));
    for (int index = 0; index < key_count(); index++) {
        idle->uses[index].is_watched = config->places[index] || (others && others[index]);
        idle->watched += idle->uses[index].is_watched;
    }
    return PNSIM_OK;
}

/* Returns NULL where the key has an effect. A level that the machine lacks is refused elsewhere. */
static const char *cause_of(const Config *laid, const Key *key, Arena *arena) {
    if (!config_uses(laid, key))
        return key->level ? NULL
                          : arena_format(arena, "on model %s", config_word(laid, &laid->model));
    const char *need = config_unmet_need(laid, key);
    return need ? arena_format(arena, "without %s", need) : NULL;
}

/* A result file spells out every default of its model, and its config can be run again. */
static bool is_remarkable(const Config *config, const Key *key, Config *defaults) {
    defaults->model = config->model;
    config_claim(defaults, value_field(defaults, key));
    return !config_uses(config, key) || !config_agree(config, defaults, key, &defaults->arena);
}

static Status add_laid(IdleKeys *idle, const Config *config, Config *laid, Config **defaults) {
    TRY(config_lay_preset(laid));
    config_close_ramps(laid);
    for (int index = 0; index < key_count(); index++) {
        KeyUse *use = &idle->uses[index];
        const Key *key = key_at(index);
        const char *cause = use->is_watched ? cause_of(laid, key, &laid->arena) : NULL;
        if (!cause) {
            idle->watched -= use->is_watched;
            use->is_watched = false;
            continue;
        }
        /* The cause in a config of the key's own model says more. */
        if (!use->cause || (!use->is_of_model && config_uses(laid, key))) {
            use->is_of_model = config_uses(laid, key);
            char name[MESSAGE_BYTES];
            use->name = arena_format(&idle->arena, "%s", config_key_name(laid, key, name));
            use->cause = arena_format(&idle->arena, "%s", cause);
        }
        if (use->place || !config->places[index])
            continue;
        if (!*defaults) {
            TRY(config_create(defaults));
            (*defaults)->presentations = laid->presentations;
            config_close_ramps(*defaults);
        }
        if (is_remarkable(laid, key, *defaults))
            use->place = arena_format(&idle->arena, "%s", config->places[index]);
    }
    TRY(arena_status(&laid->arena));
    return arena_status(&idle->arena);
}

Status idle_keys_add(IdleKeys *idle, const Config *config) {
    Config *laid, *defaults = NULL;
    TRY(config_copy(config, &laid));
    const Status status = add_laid(idle, config, laid, &defaults);
    config_destroy(laid);
    config_destroy(defaults);
    return status;
}

static bool needs_notice(const KeyUse *use) {
    return use->is_watched && use->place;
}

void idle_keys_notice(IdleKeys *idle) {
    KeyUse *end = idle->uses + key_count();
    for (KeyUse *use = idle->uses; use < end; use++) {
        if (!needs_notice(use))
            continue;
        const char *names = use->name;
        for (KeyUse *other = use + 1; names && other < end; other++)
            if (needs_notice(other) && strcmp(other->cause, use->cause) == 0) {
                names = arena_format(&idle->arena, "%s, %s", names, other->name);
                other->place = NULL;
            }
        if (names)
            notice("%s: %s %s no effect %s", use->place, names, names == use->name ? "has" : "have",
                   use->cause);
    }
}

void config_notice_idle_keys(const Config *config) {
    IdleKeys idle;
    if (idle_keys_watch(&idle, config, NULL) == PNSIM_OK &&
        idle_keys_add(&idle, config) == PNSIM_OK)
        idle_keys_notice(&idle);
    arena_free(&idle.arena);
}
