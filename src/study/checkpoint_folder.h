/* A sweep keeps a file in STUDY.checkpoints for each training that is under way. */
#ifndef STUDY_CHECKPOINT_FOLDER_H
#define STUDY_CHECKPOINT_FOLDER_H

#include <limits.h>

#include "base/arena.h"

/* None of this is collective. */
typedef struct {
    const char *study, *path;
} CheckpointFolder;

Status checkpoint_folder_locate(const char *study, Arena *arena, CheckpointFolder *folder);

/* Makes it if it is missing, open to those who may read the study. */
Status checkpoint_folder_make(const CheckpointFolder *folder);

/* The file of the training that `identity` is a hash of. */
void checkpoint_path(const CheckpointFolder *folder, uint64_t identity, char path[PATH_MAX]);

/* Removes every checkpoint, and then the folder unless it holds something else. */
void checkpoint_folder_clear(const CheckpointFolder *folder);

#endif
