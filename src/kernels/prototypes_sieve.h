/*
 * A sieve spares many rows most of a scan of float prototypes that stand still. It rules out a pair
 * by an upper bound on its sum: first from the two sketches, and then from copies in 16 bits. Only
 * the tiles that are left are scanned, so the same prototypes fire, with the same sums.
 */
#ifndef KERNELS_PROTOTYPES_SIEVE_H
#define KERNELS_PROTOTYPES_SIEVE_H

#include "kernels/prototypes_sketch.h"

enum { SIEVE_BLOCKS = 16, SIEVE_ROWS = SIEVE_BLOCKS * BLOCK_ROWS };

/* It starts as {0}. */
typedef struct {
    bool is_useful; /* until it is seen to cost more than it saves */
    Prototypes *set;
    int64_t count; /* of prototypes */

    Sketcher sketcher;
    Prototypes sketches;
    uint64_t *candidates; /* [SIEVE_BLOCKS][count], with a bit for each row of the block */

    int64_t copy_length;
    int16_t *prototype_copies, *row_copies;
} Sieve;

/* Tells whether a sieve is worth trying for so many prototypes and rows. */
bool sieve_may_pay(const Prototypes *set, int64_t count, int64_t rows);

/* Fits the sieve to the first `count` prototypes, at least one. Repeat this after any change. */
Status sieve_fit(Sieve *sieve, Prototypes *set, int64_t count, Isa isa, Arena *arena);

/*
 * Does what a scan of all those prototypes would for up to SIEVE_ROWS `rows`, and overwrites the
 * set's block. Or else it gives false, and `fired` has heard nothing.
 */
bool sieve_scan(Sieve *sieve, const Word *rows, int count, Fired *fired, void *context);

#endif
