/*
 * For metrics, this finds the two nearest nodes of many rows at once, by their distances in float.
 */
#ifndef KERNELS_BEST_TWO_H
#define KERNELS_BEST_TWO_H

#include <stdint.h>

#include "base/format.h"
#include "kernels/isa.h"

enum { BEST_TWO_ROWS = 32, BEST_TWO_NODES = 4 };

/*
 * This holds, for a group of rows, the nearest node so far and the next. A tie keeps the earlier
 * node.
 */
typedef struct {
    float distances[2][BEST_TWO_ROWS]; /* squared if Euclidean */
    int32_t nodes[2][BEST_TWO_ROWS];
} BestTwo;

typedef struct {
    const float *weights; /* [count][inputs] */
    int64_t inputs;
    int32_t first, count; /* a multiple of BEST_TWO_NODES: fill up with infinite weights */
    Metric metric;
} BestTwoNodes;

/* `rows` is [inputs][BEST_TWO_ROWS]. */
typedef void BestTwoKernel(const float *rows, const BestTwoNodes *nodes, BestTwo *best);

typedef struct {
    BestTwoKernel *run;
} BestTwoKernels;

ISA_DECLARE(BestTwoKernels, best_two_kernels);

BestTwoKernel *best_two_kernel(Isa isa);

#endif
