/* This is the public face of configs and keys. */
#include <string.h>

#include "config/config.h"
#include "pnsim/pnsim.h"

const char *pnsim_version(void) {
    return PNSIM_VERSION;
}

static Status keep_if(Status status, Config **config) {
    if (status != PNSIM_OK) {
        config_destroy(*config);
        *config = NULL;
    }
    return status;
}

PnsimStatus pnsim_config_create(const char *path, PnsimConfig **config) {
    TRY(config_create(config));
    Status status = path ? config_read_file(*config, path) : PNSIM_OK;
    if (path && status == PNSIM_OK)
        status = config_note_file(*config, path);
    return keep_if(status, config);
}

PnsimStatus pnsim_config_parse(const char *text, const char *origin, PnsimConfig **config) {
    TRY(config_create(config));
    return keep_if(config_read_text(*config, origin ? origin : "the config", text), config);
}

PnsimStatus pnsim_config_set(PnsimConfig *config, const char *assignment, const char *origin) {
    const char *equals = strchr(assignment, '=');
    origin = origin ? origin : "pnsim_config_set";
    if (!equals || equals == assignment)
        return INVALID("%s: expected key=value, not '%.80s'", origin, assignment);
    int length = (int)(equals - assignment);
    while (length > 1 && assignment[length - 1] == ' ')
        length--;
    char key[MESSAGE_BYTES];
    snprintf(key, sizeof key, "%.*s", length, assignment);
    return config_assign(config, origin, key, equals + 1);
}

void pnsim_config_destroy(PnsimConfig *config) {
    config_destroy(config);
}

bool pnsim_key(int index, PnsimKey *description) {
    static const char *const effects[] = {
        [CHANGES_LEARNING] = "learning", [CHANGES_PRICE] = "price", [CHANGES_HOST] = "host"};
    _Static_assert(sizeof description->accepts >= MESSAGE_BYTES, "key_accepts needs the room");
    const Key *key = key_at(index);
    if (!key || index >= key_listed_count())
        return false;
    *description = (PnsimKey){key->name,
                              key->meaning,
                              key->derived ? NULL : key->fallback,
                              key->derived,
                              effects[key->effect],
                              key->live,
                              ""};
    key_accepts(key, description->accepts);
    return true;
}
