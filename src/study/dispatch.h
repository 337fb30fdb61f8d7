/*
 * Shares trainings out over groups of ranks. A group takes the next ticket when it is free. Rank 0
 * trains like any other, and between two batches it hands out tickets and takes in rows.
 */
#ifndef STUDY_DISPATCH_H
#define STUDY_DISPATCH_H

#include "study/study_writer.h"
#include "study/variants.h"

/* Ticket t is one training: runs[starts[t]] up to runs[starts[t + 1]]. */
typedef struct {
    int64_t count;
    int64_t *starts, *runs;
} Tickets;

typedef struct {
    const SweepSpec *spec;
    const Digests *digests; /* per variant */
    Tickets tickets;
    Transport *world, *group; /* groups are consecutive ranks, and equal in size */
    StudyWriter *writer;      /* used on rank 0 */
    PnsimWatcher watcher;
} SweepWork;

/* Collective. Ends when every ticket has been run, a watcher says stop, or the writer fails. */
Status dispatch_run(const SweepWork *work);

#endif
