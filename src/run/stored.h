/* This is a run's result file, opened by one process. */
#ifndef RUN_STORED_H
#define RUN_STORED_H

#include "record/result.h"
#include "run/simulation.h"

#define INIT_FINGERPRINT_PATH "state/init_fingerprint"
#define GIVEN_KEYS_PATH "host/given_keys"

typedef struct {
    File file;
    Summary *summary;
    const char *yaml;
    Config *config; /* resolved, as the run had it */
    Schema schema;
    Arena arena;
} Stored;

/* This is what it takes to continue or to replay a run. */
typedef struct {
    int64_t presentations, changed_keys;
    uint64_t checksum, fingerprint, init_fingerprint;
    bool has_ended, has_pn_per_rank;
    HostUse host;
} SavedFacts;

/* Whatever its status, call stored_close. The Stored must not move in between. */
Status stored_open(Stored *stored, const char *path);

/* Returns `status`, or else any failure of its own. */
Status stored_close(Stored *stored, Status status);

/* Does the rest of stored_close, once the file is closed. */
void stored_free(Stored *stored);

Status stored_facts(Stored *stored, SavedFacts *facts);

/* It is 0 for a run without faults. */
int64_t stored_lost_nodes(const Stored *stored);

/* Gives the keys that the run's user gave, or NULL for a run that began in format 1. */
Status stored_given_yaml(Stored *stored, Arena *arena, const char **yaml);

/* Reads a stored config's text; messages about it name the result file. */
Status stored_config(const char *path, const char *yaml, Config **config);

#endif
