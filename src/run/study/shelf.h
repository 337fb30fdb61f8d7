/* The data that was loaded last, kept for the runs that follow: a file is then read once. */
#ifndef RUN_STUDY_SHELF_H
#define RUN_STUDY_SHELF_H

#include "data/dataset.h"
#include "run/design.h"
#include "run/study/recipe.h"

/* Starts as {0}. */
typedef struct {
    bool is_stocked;
    uint64_t shape;
    uint64_t digest; /* of what the data owes to files; unlike its fingerprint, of no seed */
    int64_t seed;
    Dataset data;
    Arena arena;
} Shelf;

/* A hash of all that tells one variant's data from another's, the seed apart. */
uint64_t shelf_shape(const Recipe *recipe, const Design *design);

/* Collective. `data` lasts until the next call, and no longer than the design. */
Status shelf_take(Shelf *shelf, uint64_t shape, const Design *design, Transport *transport,
                  Dataset *data);

#endif
