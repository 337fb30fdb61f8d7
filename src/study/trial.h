/* A trial is one training, priced on the machine of each variant that shares it. */
#ifndef STUDY_TRIAL_H
#define STUDY_TRIAL_H

#include "study/checkpoint_folder.h"
#include "study/row.h"
#include "study/variants.h"

/* What every rank knows of a sweep. */
typedef struct {
    const SweepSpec *spec;
    const Digests *digests; /* per variant */
    uint64_t fingerprint;   /* of the variants' keys */
    DataCache shared;       /* Each host holds one copy of these data sets, for all its groups. */
    CheckpointFolder checkpoints;
} SweepSetting;

/* Where a group does its trainings, one after another. */
typedef struct {
    const SweepSetting *setting;
    Transport *group;
    DataCache cache;
    PnsimWatcher watcher;
    void (*report)(Row *row, void *context); /* called on the group's rank 0 */
    void *context;
    char unsaved[MESSAGE_BYTES]; /* why a checkpoint could not be written, if one could not */
} Bench;

/*
 * Collective over the group. Reports a row for each of up to TEAM_MOST runs, which share a seed and
 * a team; a failure is a row too. Returns false if the watcher stopped it first; the same call
 * then continues from a checkpoint.
 */
bool trial_run(Bench *bench, const int64_t *runs, int64_t count);

#endif
