#include "record/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "record/access.h"

enum { MOST_LINKS = 40 }; /* the kernel's own limit */

const char *path_beside(const char *path, const char *suffix, Arena *arena) {
    char link[PATH_MAX];
    for (int followed = 0; path && followed < MOST_LINKS; followed++) {
        const ssize_t length = readlink(path, link, sizeof link);
        if (length <= 0)
            break;
        const char *slash = strrchr(path, '/');
        const int folder = slash && *link != '/' ? (int)(slash + 1 - path) : 0;
        path = arena_format(arena, "%.*s%.*s", folder, path, (int)length, link);
    }
    return path ? arena_format(arena, "%s%s", path, suffix) : NULL;
}

Status cannot_write(const char *path) {
    const int cause = errno;
    error_set("cannot write %s: %s", path, strerror(cause));
    return cause == ENOENT || cause == ENOTDIR || cause == EISDIR || cause == EACCES ||
                   cause == EPERM || cause == EROFS || cause == ELOOP || cause == ENAMETOOLONG
               ? PNSIM_INVALID
               : PNSIM_FAILED;
}

Status draft_begin(Draft *draft, const char *path, Arena *arena) {
    *draft = (Draft){.path = path, .target = path_beside(path, "", arena)};
    const char *name = path_beside(path, DRAFT_SUFFIX, arena);
    TRY(arena_status(arena));
    /* Whatever a killed job left there may be a link, which must not be written through. */
    unlink(name);
    const int descriptor =
        open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, access_at_first(path));
    if (descriptor < 0)
        return cannot_write(path);
    close(descriptor);
    draft->name = name;
    return PNSIM_OK;
}

static int sync_and_close(int descriptor) {
    const int result = fsync(descriptor);
    return close(descriptor) < 0 ? -1 : result;
}

Status draft_sync(const Draft *draft) {
    const int descriptor = open(draft->name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(draft->path);
    access_copy(descriptor, draft->target, 0);
    return sync_and_close(descriptor) == 0 ? PNSIM_OK : cannot_write(draft->path);
}

Status draft_publish(Draft *draft) {
    if (rename(draft->name, draft->target) != 0)
        return cannot_write(draft->path);
    draft->name = NULL;
    /* Some file systems cannot sync a folder; the file is whole either way. */
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s", draft->target);
    const int folder = open(dirname(target), O_RDONLY | O_CLOEXEC);
    if (folder >= 0)
        sync_and_close(folder);
    return PNSIM_OK;
}

void draft_discard(Draft *draft) {
    if (draft->name)
        unlink(draft->name);
    draft->name = NULL;
}
