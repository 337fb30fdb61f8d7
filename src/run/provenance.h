/* Provenance is the files that a run or a study is made from. No output may replace one of them. */
#ifndef RUN_PROVENANCE_H
#define RUN_PROVENANCE_H

#include "config/config.h"
#include "data/dictionary.h"
#include "record/file.h"

/* It starts as {0}; free its arena after use. */
typedef struct {
    Dictionary paths;
    const char **roles; /* per path, such as "data.source" */
    Dictionary sources; /* the names of data whose files are already among the paths */
    Arena arena;
} Provenance;

#define STORED_INPUT "an input of the stored result"

/* `role` must outlast it. */
Status provenance_add(Provenance *provenance, const char *role, const char *path);

/* Adds the files that a config was read from, and those that its keys name. */
Status provenance_add_config(Provenance *provenance, const Config *config);

/* Adds what an open result says that it was made from. */
Status provenance_add_stored(Provenance *provenance, File *file, const char *config_yaml);

void provenance_write(const Provenance *provenance, File *file);

/*
 * Names a file that `export` writes and an `init` key finds again: "w.csv" and "weights/layer1"
 * give "w.layer1.csv". Gives NULL if memory runs out.
 */
const char *array_file_path(const char *path, const char *array, Arena *arena);

/* Does the same for a layer that is counted from 0. */
const char *layer_file_path(const char *path, int64_t layer, Arena *arena);

#endif
