/* Makes a file of an older format version mean today what it meant then. */
#ifndef RECORD_MIGRATE_H
#define RECORD_MIGRATE_H

#include "base/summary.h"
#include "config/config.h"

/* Gives a config the values that it would have had in `version`, where a default has changed. */
Status migrate_config(Config *config, int64_t version);

/* Likewise for the text of the config that is stored in the file at `path`. */
Status migrate_yaml(const char *path, int64_t version, Arena *arena, const char **yaml);

/*
 * Version 1 did not say which of a study's keys were given, and which were defaults. `stored` has
 * every key set; this leaves those that `asked` sets too, or that differ from their default.
 */
Status migrate_given_keys(Config *stored, const Config *asked);

/* Gives `changed_keys` of a run's summary, which before version 3 had only the text `changes`. */
int64_t migrate_changed_keys(const Summary *summary, int64_t version);

#endif
