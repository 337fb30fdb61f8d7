/*
 * A journal holds the snapshots of a run in progress. They are appended to a side file, so that a
 * checkpoint records only how much of it counts; the finished result takes them in. Only rank 0 has
 * a file.
 */
#ifndef RECORD_JOURNAL_H
#define RECORD_JOURNAL_H

#include <stdio.h>

#include "base/tensor.h"
#include "record/file.h"
#include "transport/transport.h"

#define JOURNAL_SUFFIX ".journal"

/* It starts as {0}; without journal_claim it then uses a temporary file. */
typedef struct {
    FILE *stream;
    const char *path;
    int64_t start; /* what lies before it belongs to a checkpoint that this run will replace */
    int64_t bytes;
    uint64_t hash;  /* of those bytes */
    bool is_needed; /* a checkpoint on the disk refers to it */
    Arena arena;
} Journal;

/* Opens and locks RESULT.journal, which also shows that no other run is writing that result. */
Status journal_claim(Journal *journal, const char *result_path);
void journal_close(Journal *journal);

/* This is collective, and appends the tensors that are `in_snapshots`. */
Status journal_append(Journal *journal, Transport *transport, int64_t presentation,
                      const TensorList *tensors);

/* These two write to a new file: a reference for a checkpoint, or every snapshot. */
Status journal_refer(Journal *journal, File *file);
Status journal_copy(Journal *journal, File *file, const TensorList *tensors);

/* Takes up the snapshots that a stored file holds or refers to. */
Status journal_restore(Journal *journal, File *file, const TensorList *tensors);

#endif
