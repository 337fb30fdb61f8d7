/* A space has a dimension for the named variants and one for each axis. It is never listed. */
#ifndef SEARCH_SPACE_H
#define SEARCH_SPACE_H

#include "base/hash.h"
#include "study/sweep_spec.h"
#include "table/where.h"

/* Dimensions with one value are left out, so 2^53 points have no more than this. */
enum { MOST_DIMENSIONS = 53 };

typedef struct {
    const Column *values; /* in the catalogue */
    int64_t length, stride;
    double *places;  /* of its values, from 0 to 1; NULL where they have no order */
    double log_span; /* of its last value over its first, where places go by ratios; else 0 */
    bool learns;     /* it may change what is learned */
    bool is_free;    /* it is searched; the others divide the space into combinations */
} Dimension;

typedef struct {
    const SweepSpec *spec;
    Dimension dimensions[MOST_DIMENSIONS];
    int count;
    int64_t combinations, points_each;
    Frame *catalogue;            /* a column for each axis, which repeats its values */
    const char **key_conditions; /* those that name only varied keys; then NULL */
    Arena arena;
} Space;

/* Refuses a value that its key never takes. Whatever the status, close the space. */
Status space_open(Space *space, const SweepSpec *spec, const PnsimQuery *query);
void space_close(Space *space);

static inline int64_t coordinate(const Dimension *dimension, int64_t point) {
    return point / dimension->stride % dimension->length;
}

static inline int64_t moved_to(const Dimension *dimension, int64_t point, int64_t value) {
    return point + (value - coordinate(dimension, point)) * dimension->stride;
}

/* The point of this number within a combination. */
int64_t space_point(const Space *space, int64_t combination, int64_t number);

/* Matches points against conditions on their keys, without pricing them. */
Status space_match(const Space *space, const char *const *conditions, const int64_t *points,
                   int64_t count, Arena *arena, Fit **matches);

/* The draws of a search follow from its seed alone. */
typedef struct {
    uint64_t seed, count;
} Draws;

static inline double draw_unit(Draws *draws) {
    return (double)(hash_term(draws->count++, draws->seed) >> 11) * 0x1p-53;
}

static inline int64_t draw_below(Draws *draws, int64_t count) {
    return (int64_t)(hash_term(draws->count++, draws->seed) % (uint64_t)count);
}

/* Draws every free dimension anew, evenly over its places. */
int64_t space_draw(const Space *space, int64_t point, Draws *draws);

/* Moves along one free dimension, by a step of any order of magnitude. */
int64_t space_step(const Space *space, int64_t point, Draws *draws);

/* Scales one key and divides another alike, which follows a limit on their product, such as area.
 */
int64_t space_trade(const Space *space, int64_t point, Draws *draws);

#endif
