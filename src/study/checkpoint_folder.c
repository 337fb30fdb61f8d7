#include "study/checkpoint_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "record/access.h"
#include "record/draft.h"

#define FILE_PATTERN "training-????????????????.h5"

Status checkpoint_folder_locate(const char *study, Arena *arena, CheckpointFolder *folder) {
    *folder = (CheckpointFolder){study, path_beside(study, ".checkpoints", arena)};
    return folder->path ? PNSIM_OK : PNSIM_FAILED;
}

Status checkpoint_folder_make(const CheckpointFolder *folder) {
    if (mkdir(folder->path, S_IRWXU) != 0)
        return errno == EEXIST ? PNSIM_OK : cannot_write(folder->path);
    const int descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(folder->path);
    access_copy(descriptor, folder->study, S_IRWXU);
    close(descriptor);
    return PNSIM_OK;
}

void checkpoint_path(const CheckpointFolder *folder, uint64_t identity, char path[PATH_MAX]) {
    char text[HASH_TEXT_BYTES];
    snprintf(path, PATH_MAX, "%s/training-%s.h5", folder->path, hash_to_text(identity, text));
}

void checkpoint_folder_clear(const CheckpointFolder *folder) {
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(FILE_PATTERN, entry->d_name, 0) == 0 ||
            fnmatch(FILE_PATTERN DRAFT_SUFFIX, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder->path);
}
