/* One training, priced on the machine of each variant that shares it. */
#ifndef STUDY_TRIAL_H
#define STUDY_TRIAL_H

#include "study/data_cache.h"
#include "study/row.h"
#include "study/variants.h"

typedef struct {
    const SweepSpec *spec;
    const Digests *digests; /* per variant */
    Transport *group;
    DataCache *cache;
    PnsimWatcher watcher;
    void (*report)(Row *row, void *context); /* called on the group's rank 0 */
    void *context;
} Bench;

/*
 * Collective over the group. Reports a row for each of up to TEAM_MOST runs, which share a seed and
 * a team; a failure is a row too. Returns false if the watcher stopped it first.
 */
bool trial_run(const Bench *bench, const int64_t *runs, int64_t count);

#endif
