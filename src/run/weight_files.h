/* The names of the files that `export` writes, and that an `init` key finds again. */
#ifndef RUN_WEIGHT_FILES_H
#define RUN_WEIGHT_FILES_H

#include "base/arena.h"

/* "w.csv" and "weights/layer1" give "w.layer1.csv". Both give NULL if memory runs out. */
const char *array_file_path(const char *path, const char *array, Arena *arena);

/* Likewise, for a layer that is counted from 0. */
const char *layer_file_path(const char *path, int64_t layer, Arena *arena);

#endif
