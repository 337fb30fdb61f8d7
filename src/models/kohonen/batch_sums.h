/*
 * A batch map's nodes take their means from these sums. They are integers, so their order is free:
 * rows are first added up by winner, and each such subtotal then goes to the nodes in reach.
 */
#ifndef MODELS_KOHONEN_BATCH_SUMS_H
#define MODELS_KOHONEN_BATCH_SUMS_H

#include "base/rows.h"
#include "kernels/sums.h"
#include "models/kohonen/batch_rule.h"

typedef struct {
    int64_t winner;
    int64_t *sums;
} Subtotal;

/* Every row of sums has one for each input, and then the sum of the shares. */
typedef struct {
    const Config *config;
    CodebookShape shape;
    Lattice lattice;
    const SumKernels *kernels;
    int64_t width;   /* inputs + 1 */
    int64_t *totals; /* [shape.count][width] */
    double *steps;   /* in float, what a column's sums count; else NULL */

    Setting setting; /* of the batch in hand; it may change only while no subtotal waits */
    int64_t limit;
    int32_t *shares; /* by measure, for the nearest */

    Subtotal *subtotals;
    int64_t waiting, capacity;
    int64_t *subtotal_sums;
    int32_t *places; /* a hash table by winner: a subtotal's place from 1, or 0 */
    int place_bits;

    int64_t *edges; /* along a run of nodes, how an even rule's sums differ from node to node */
    Word *node;
} BatchSums;

double batch_sums_bytes(const KohonenConfig *config, const CodebookShape *shape);
Status batch_sums_create(const Config *config, const CodebookShape *shape, const Rows *rows,
                         Arena *arena, BatchSums *sums);

void batch_sums_add(BatchSums *sums, int64_t winner, const Word *input);

/* Brings `totals` up to date. */
void batch_sums_settle(BatchSums *sums);

/* Says whether so many rows can have given these totals. */
bool batch_sums_are_possible(const BatchSums *sums, int64_t rows);

/* Gives a node's mean until the next call, and clears its totals; NULL if no row has reached it. */
const Word *batch_sums_take_mean(BatchSums *sums, int64_t local, uint64_t rounding_key);

#endif
