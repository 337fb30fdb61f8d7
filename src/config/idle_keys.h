/* A key is idle if it has no effect on a config, or on any of a sweep's. */
#ifndef CONFIG_IDLE_KEYS_H
#define CONFIG_IDLE_KEYS_H

#include "config/config.h"

typedef struct {
    bool is_watched;          /* no config so far gives it an effect */
    const char *name, *cause; /* the cause as in "without a data file" */
    bool is_of_model;         /* in the config that gave the cause */
    const char *place; /* of the first config that gives it a value that is not the default */
} KeyUse;

typedef struct {
    KeyUse *uses; /* per key */
    int watched;
    Arena arena;
} IdleKeys;

/* Watches the keys that `config` sets, and any that `others` marks. Free its arena in any case. */
Status idle_keys_watch(IdleKeys *idle, const Config *config, const bool *others);

/* Stops watching the keys that have an effect on this config. */
Status idle_keys_add(IdleKeys *idle, const Config *config);

/* Gives one notice per cause, for the watched keys that have a place. */
void idle_keys_notice(IdleKeys *idle);

/* Does all of that for one config, which a simulation has accepted. */
void config_notice_idle_keys(const Config *config);

/*
 * Ends the sentence "the key has no effect without ...". NULL where it has one, or may have. The
 * config has its preset laid, and needs no data.
 */
const char *config_unmet_need(const Config *config, const Key *key);

#endif
