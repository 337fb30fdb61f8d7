/*
 * A draft is a new file that grows under another name, and takes its own only once it is whole on
 * the disk. It takes the place of the file that a link leads to, and keeps who may use that file.
 */
#ifndef RECORD_DRAFT_H
#define RECORD_DRAFT_H

#include <sys/stat.h>

#include "base/arena.h"

#define DRAFT_SUFFIX ".partial"

/* It starts as {0}. */
typedef struct {
    const char *path;   /* as the user gave it */
    const char *target; /* with links followed */
    const char *name;   /* the file to write; NULL once it is published or discarded */
} Draft;

/* Makes an empty file at `name`, for the caller to open, fill and close. */
Status draft_begin(Draft *draft, const char *path, Arena *arena);
Status draft_sync(const Draft *draft);
Status draft_publish(Draft *draft);

/* Does nothing to a draft that was published, or never begun. */
void draft_discard(Draft *draft);

/*
 * Gives the file that `path` leads to, whether it exists or not, plus a suffix. It is NULL without
 * memory.
 */
const char *path_beside(const char *path, const char *suffix, Arena *arena);

/* Fails with errno's cause. A path that can never be written is the user's to mend. */
Status cannot_write(const char *path);

#endif
