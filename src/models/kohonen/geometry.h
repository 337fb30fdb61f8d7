/*
 * For its distances, a map is seen as lines of nodes that run along its last axis. A grid distance
 * is handled as a whole number that grows with it, its measure: the distance itself where it counts
 * steps, and else its square (four times that on a hexagonal lattice). It has two parts: `across`,
 * the measure between two lines, and `along`, the gap in their direction. On a hexagonal lattice
 * these are the gap in rows and the gap in half cells.
 */
#ifndef MODELS_KOHONEN_GEOMETRY_H
#define MODELS_KOHONEN_GEOMETRY_H

#include <math.h>
#include <stdbool.h>

#include "base/format.h"
#include "base/integer.h"

typedef struct {
    Metric metric;
    bool hexagonal, wrap;
} Geometry;

/* Returns `across`, with the gap on one more axis. */
static inline int64_t widen(Geometry geometry, int64_t across, int64_t gap) {
    if (geometry.hexagonal || geometry.metric == METRIC_MANHATTAN)
        return across + gap;
    return geometry.metric == METRIC_EUCLIDEAN ? across + gap * gap : max64(across, gap);
}

static inline int64_t measure_of(Geometry geometry, int64_t across, int64_t along) {
    if (!geometry.hexagonal)
        return widen(geometry, across, along);
    return geometry.metric == METRIC_EUCLIDEAN ? 3 * across * across + along * along
                                               : max64(across, (across + along) / 2);
}

static inline double distance_of(Geometry geometry, int64_t measure) {
    if (geometry.metric != METRIC_EUCLIDEAN)
        return (double)measure;
    return sqrt((double)measure) * (geometry.hexagonal ? 0.5 : 1);
}

static inline int64_t whole_root(int64_t square) {
    const int64_t root = (int64_t)sqrt((double)square);
    return root - (root * root > square);
}

/* Returns the greatest gap on one more axis that keeps the measure within `limit`. */
static inline int64_t reach_across(Geometry geometry, int64_t across, int64_t limit) {
    if (geometry.metric == METRIC_EUCLIDEAN)
        return whole_root(geometry.hexagonal ? limit / 3 : limit - across);
    return geometry.metric == METRIC_MANHATTAN ? limit - across : limit;
}

static inline int64_t reach_along(Geometry geometry, int64_t across, int64_t limit) {
    if (!geometry.hexagonal)
        return reach_across(geometry, across, limit);
    return geometry.metric == METRIC_EUCLIDEAN ? whole_root(limit - 3 * across * across)
                                               : 2 * limit - across;
}

#endif
