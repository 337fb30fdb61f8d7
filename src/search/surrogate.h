/*
 * A surrogate guesses a figure of unpriced designs from priced ones. It is a Gaussian process with
 * a Matern kernel, and learns how much each dimension matters. It only chooses what to price.
 */
#ifndef SEARCH_SURROGATE_H
#define SEARCH_SURROGATE_H

#include "search/space.h"

enum { MOST_KNOWN = 160 };

typedef struct {
    double places[MOST_DIMENSIONS];
} Position;

Position position_of(const Space *space, int64_t point);

/* Per dimension, the logarithm of its weight. They start as 0, and last from fit to fit. */
typedef struct {
    double logs[MOST_DIMENSIONS];
} Relevance;

typedef struct {
    const Space *space;
    int count;
    Position positions[MOST_KNOWN];
    double values[MOST_KNOWN];

    double weights[MOST_DIMENSIONS];
    double mean, variance;
    double factor[MOST_KNOWN][MOST_KNOWN]; /* Cholesky's, of the correlations */
    double whitened[MOST_KNOWN];           /* the values, through its inverse */
} Surrogate;

/* Ignores a value that is not finite, and any past the first MOST_KNOWN. */
void surrogate_add(Surrogate *surrogate, int64_t point, double value);

/* Improves the relevance by one pass over the dimensions. */
void surrogate_fit(Surrogate *surrogate, Relevance *relevance);

double surrogate_correlation(const Surrogate *surrogate, const Position *a, const Position *b);

typedef struct {
    double mean;
    double unexplained; /* the share of the variance that is left */
} Guess;

/* Also gives the position's correlations with the known ones, through the factor's inverse. */
Guess surrogate_guess(const Surrogate *surrogate, const Position *position, double *whitened);

#endif
