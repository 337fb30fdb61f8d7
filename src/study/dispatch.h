/*
 * Runs a sweep's trainings on groups of ranks. Each group works through the tickets that it was
 * dealt, and then takes over some of another's. So no group that has work waits for anyone, not
 * even for rank 0, which trains like any other and takes in the rows between two batches.
 */
#ifndef STUDY_DISPATCH_H
#define STUDY_DISPATCH_H

#include "study/study_writer.h"
#include "study/tickets.h"
#include "study/trial.h"

typedef struct {
    const SweepSetting *setting;
    const Tickets *tickets;
    Transport *world, *group; /* groups are consecutive ranks, and equal in size */
    StudyWriter *writer;      /* used on rank 0 */
    PnsimWatcher watcher;
} SweepWork;

/* Collective. Ends when every ticket has been run, a watcher says stop, or the writer fails. */
Status dispatch_run(const SweepWork *work);

#endif
