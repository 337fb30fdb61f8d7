#include "study/inherit.h"

#include <string.h>

#include "record/migrate.h"

typedef struct {
    const char *path;
    const char *config, *given; /* the stored texts, on every rank */
    Config *then;               /* the shared config that they describe */
    Arena arena;
} Inheritance;

Status refuse_to_resume(const char *path, const char *difference) {
    return INVALID("cannot resume %s: it was begun with %s; repeat the first command, or give "
                   "--force to start again",
                   path, difference);
}

/* A default keeps its stored value but stays unset, so that it still yields to a preset. */
static Status read_then(Inheritance *from, const Config *asked) {
    TRY(config_create_stored(from->path, from->config, &from->then));
    if (!from->given)
        return migrate_given_keys(from->then, asked);
    memset(from->then->places, 0, key_count() * sizeof *from->then->places);
    return config_read_text(from->then, from->path, from->given);
}

/* Files count by their contents, so that a study's folder can move before it resumes. */
static Status compare_key(Inheritance *from, const Config *shared, int index) {
    const Key *key = key_at(index);
    if (config_names_files(shared, key) && config_names_files(from->then, key))
        return PNSIM_OK;
    const char *now = config_text(shared, key, &from->arena);
    const char *then =
        from->then->places[index] ? config_text(from->then, key, &from->arena) : NULL;
    const char *difference =
        arena_format(&from->arena, "other keys (%s was %.300s)", key->name, then ? then : "unset");
    TRY(arena_status(&from->arena));
    return then && strcmp(now, then) == 0 ? PNSIM_OK : refuse_to_resume(from->path, difference);
}

static Status inherit(Inheritance *from, SweepSpec *spec) {
    Config *shared = spec->shared;
    TRY(read_then(from, shared));
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (!key->per_launch && !shared->places[index])
            TRY(config_take(shared, from->then, index));
    /* An old default may be spelt out. The checker compares the keys in which variants differ. */
    TRY(migrate_config(from->then, spec->version));
    for (int index = 0; (key = key_at(index)); index++)
        if (!key->per_launch && shared->places[index] && !spec->differs[index])
            TRY(compare_key(from, shared, index));
    return PNSIM_OK;
}

Status sweep_spec_inherit(SweepSpec *spec, const Study *stored, const char *path,
                          Transport *world) {
    Inheritance from = {.path = path};
    if (stored) {
        from.config = stored->config;
        from.given = stored->given;
        spec->version = stored->first_version;
    }
    transport_broadcast(world, 0, &spec->version, sizeof spec->version);
    Status status = transport_share_text(world, &from.arena, &from.config);
    if (status == PNSIM_OK)
        status = transport_share_text(world, &from.arena, &from.given);
    if (status == PNSIM_OK)
        status = transport_agree(world, inherit(&from, spec));
    config_destroy(from.then);
    arena_free(&from.arena);
    return status;
}
