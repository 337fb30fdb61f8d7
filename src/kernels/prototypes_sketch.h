/*
 * A vector's sketch is its coordinates along a few orthonormal axes, and then the length of what
 * they leave out. By the Cauchy-Schwarz inequality, the product of two sketches is at least that of
 * their vectors. Any axes would do, but the bound is closest along those where vectors spread most.
 */
#ifndef KERNELS_PROTOTYPES_SKETCH_H
#define KERNELS_PROTOTYPES_SKETCH_H

#include "kernels/prototypes.h"

enum {
    SKETCH_FRACTION = 14,
    SKETCH_ONE = 1 << SKETCH_FRACTION,
    MOST_AXES = 127,
    MOST_SKETCHED = 1 << 16, /* inputs; no sketch is then longer than 1.1 */
};

typedef struct {
    int64_t axis_count;
    Prototypes axes;                 /* in float, and firing for any row */
    float (*coordinates)[MOST_AXES]; /* [BLOCK_ROWS] */
} Sketcher;

Status sketcher_create(int64_t inputs, Isa isa, Arena *arena, Sketcher *sketcher);

/* Chooses axes that suit the first `count` prototypes of a set in float. */
Status sketcher_fit(Sketcher *sketcher, const Prototypes *set, int64_t count, Arena *scratch);

PrototypeShape sketch_shape(const Sketcher *sketcher);

/*
 * Makes the sketches of `count` float vectors the block of `sketches`. Gives false instead if a
 * vector is clearly longer than 1.
 */
bool sketch_rows(Sketcher *sketcher, const Word *vectors, int count, Prototypes *sketches);

/* These give how far a sketch may lie from a true one, and a vector from itself once rounded. */
double sketch_error(const Sketcher *sketcher);

static inline double sketch_rounding_error(int64_t values) {
    return sqrt((double)values) / (2 * SKETCH_ONE);
}

#endif
