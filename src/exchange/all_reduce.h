/* Ranks that hold copies of one array combine them: round a ring, on two trees, or by halving. */
#ifndef EXCHANGE_ALL_REDUCE_H
#define EXCHANGE_ALL_REDUCE_H

#include "config/config.h"
#include "transport/transport.h"

typedef struct {
    Transport *transport;
    AllReduce kind;
    int64_t *incoming; /* one message */
} AllReducer;

Status all_reducer_create(Transport *transport, AllReduce kind, Arena *arena, AllReducer *reducer);

/* ---- These are collective, and take any length. ---- */

/* Sums in place. Sums wrap. */
void all_reduce_integers(AllReducer *reducer, int64_t *values, int64_t count);

/*
 * Adds every rank's `terms` arrays, one by one and rank by rank, to `total`, which starts at zero.
 * The order is the same for all kinds, so only the total's way back differs.
 */
void all_reduce_floats(AllReducer *reducer, float *const *terms, int64_t term_count, float *total,
                       int64_t count);

/* For what cannot be added on the way. Rank r has filled words starts[r] up to starts[r + 1]. */
void all_gather(AllReducer *reducer, int64_t *words, const int64_t *starts);

#endif
