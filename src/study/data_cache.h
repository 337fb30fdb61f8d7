/* Keeps the data sets that variants used last, so that a file is read once. */
#ifndef STUDY_DATA_CACHE_H
#define STUDY_DATA_CACHE_H

#include "data/dataset.h"
#include "run/design.h"
#include "study/sweep_spec.h"

typedef struct {
    bool is_loaded;
    uint64_t shape;  /* This is its data_cache_key. */
    uint64_t digest; /* It covers what the data owes to files, and so depends on no seed. */
    int64_t seed;
    Dataset data;
    Arena arena;
} CachedData;

/* It starts with the first two fields. Whatever happened, close it. */
typedef struct {
    int64_t most;     /* A full cache gives up its oldest data set. */
    bool has_no_rows; /* It reads only schemas. */
    CachedData *items;
    int64_t loads;
    Arena arena;
} DataCache;

void data_cache_close(DataCache *cache);

/* Hashes all that tells one variant's data from another's, apart from the seed. */
uint64_t data_cache_key(const SweepSpec *spec, const Design *design);

/* Gives NULL unless the cache holds the data of this key and this design's seed. */
CachedData *data_cache_find(const DataCache *cache, uint64_t shape, const Design *design);

/*
 * Collective. Finds or loads a design's data. `data` lasts until the next call, and no longer than
 * the design.
 */
Status data_cache_get(DataCache *cache, uint64_t shape, const Design *design, Transport *transport,
                      Dataset *data, CachedData **cached);

#endif
