/* An explorer chooses which machines of one combination to price next. */
#ifndef SEARCH_EXPLORER_H
#define SEARCH_EXPLORER_H

#include "search/surrogate.h"
#include "table/order.h"

/* What is known of a design that has been priced, in full or by its bound. */
typedef struct {
    int64_t point;
    double loss;    /* low is best, on a scale of ratios; NAN where it has no price */
    double miss;    /* of the conditions, as in a Fit */
    bool is_barred; /* it has a problem */
    bool can_win;   /* it is priced in full, has no problem, and meets the conditions */
} Sighting;

enum { OF_LOSS, OF_MISS, OF_BARS, SURROGATES };

/* It starts with its first three fields. */
typedef struct {
    const Space *space;
    int64_t combination;
    Draws draws;
    Relevance relevances[SURROGATES];
} Explorer;

/* Gives up to `most` new points that meet the conditions on keys; none once it finds no more. */
Status explorer_choose(Explorer *explorer, const Sighting *seen, int64_t count, int64_t most,
                       int64_t *points, int64_t *chosen);

#endif
