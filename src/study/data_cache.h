/* The data that was loaded last, kept for the runs that follow: a file is then read once. */
#ifndef STUDY_DATA_CACHE_H
#define STUDY_DATA_CACHE_H

#include "data/dataset.h"
#include "run/design.h"
#include "study/sweep_spec.h"

/* Starts as {0}. */
typedef struct {
    bool is_loaded;
    uint64_t shape;
    uint64_t digest; /* of what the data owes to files; unlike its fingerprint, of no seed */
    int64_t seed;
    Dataset data;
    Arena arena;
} DataCache;

/* Leaves it as it started. */
void data_cache_empty(DataCache *cache);

/* A hash of all that tells one variant's data from another's, the seed apart. */
uint64_t data_cache_key(const SweepSpec *spec, const Design *design);

/* Collective. `data` lasts until the next call, and no longer than the design. */
Status data_cache_get(DataCache *cache, uint64_t shape, const Design *design, Transport *transport,
                      Dataset *data);

#endif
