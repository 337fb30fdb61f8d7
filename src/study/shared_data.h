/* The data files of a sweep, read once before any training, so that each host holds one copy. */
#ifndef STUDY_SHARED_DATA_H
#define STUDY_SHARED_DATA_H

#include "study/data_cache.h"
#include "study/variants.h"

/* Starts as {0}; close it whatever happened. */
typedef struct {
    DataCache *caches;
    int64_t count;
    Arena arena;
} SharedData;

/*
 * Collective. Takes no more data sets than a host has groups, which would otherwise hold one each.
 * Any other, and any that fails to load, is left for each group to read.
 */
Status shared_data_load(const SweepSpec *spec, const Member *members, const Digests *digests,
                        Transport *world, int group_ranks, SharedData *shared);

/* NULL if the data of that data_cache_key is not shared. */
DataCache *shared_data_find(const SharedData *shared, uint64_t shape);

void shared_data_close(SharedData *shared);

#endif
