/* A run's result file, opened by one process. */
#ifndef RUN_STORED_H
#define RUN_STORED_H

#include "models/model.h"
#include "record/result.h"

typedef struct {
    File file;
    Summary *summary;
    const char *yaml;
    Config *config; /* resolved, as the run had it */
    Schema schema;
    Arena arena;
} Stored;

/* Whatever its status, call stored_close. The Stored must not move in between. */
Status stored_open(Stored *stored, const char *path);

/* Returns `status`, or else any failure of its own. */
Status stored_close(Stored *stored, Status status);

/* Reads a stored config's text; messages about it name the result file. */
Status stored_config(const char *path, const char *yaml, Config **config);

#endif
