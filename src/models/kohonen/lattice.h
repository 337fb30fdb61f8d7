/* A lattice says how far apart the nodes of a map lie. */
#ifndef MODELS_KOHONEN_LATTICE_H
#define MODELS_KOHONEN_LATTICE_H

#include "config/config.h"
#include "models/kohonen/geometry.h"

enum { MOST_AXES = 40 }; /* of more than one node, in a map of at most 2^40 */

typedef struct {
    Geometry geometry;
    int axes; /* at least two; beyond that, axes of one node are left out */
    int64_t sizes[MOST_AXES];
    int64_t nodes, columns; /* in all, and in a line */
    int64_t widest;         /* no two nodes have a greater measure */
} Lattice;

Lattice lattice_of(const KohonenConfig *config);

int64_t lattice_measure(const Lattice *lattice, int64_t node, int64_t other);

/* These give that measure's two parts, and a node's place in its line in the units of `along`. */
int64_t lattice_across(const Lattice *lattice, int64_t node, int64_t other);
int64_t lattice_along(const Lattice *lattice, int64_t node, int64_t other);
int64_t lattice_place(const Lattice *lattice, int64_t node);

/* Says whether two nodes touch, be it by a corner. */
bool lattice_adjacent(const Lattice *lattice, int64_t node, int64_t other);

/* Returns the greatest measure within a distance, which may be infinite. */
static inline int64_t lattice_limit(const Lattice *lattice, double distance) {
    const Geometry geometry = lattice->geometry;
    const bool squared = geometry.metric == METRIC_EUCLIDEAN;
    const double measure = squared ? distance * distance * (geometry.hexagonal ? 4 : 1) : distance;
    if (measure > (double)lattice->widest + 1)
        return lattice->widest;
    /* Squaring may have rounded to just short of a whole number, or up to one. */
    const int64_t rounded = (int64_t)(measure + 0.5);
    return min64(rounded - (distance_of(geometry, rounded) > distance), lattice->widest);
}

#endif
