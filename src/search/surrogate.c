#include "search/surrogate.h"

#include <math.h>

/* Prices are exact, but they jump, which a little noise allows for. */
static const double noise = 1e-5;

Position position_of(const Space *space, int64_t point) {
    Position position = {0};
    for (int i = 0; i < space->count; i++) {
        const Dimension *dimension = &space->dimensions[i];
        const int64_t value = coordinate(dimension, point);
        position.places[i] = dimension->places ? dimension->places[value] : (double)value;
    }
    return position;
}

void surrogate_add(Surrogate *surrogate, int64_t point, double value) {
    if (!isfinite(value) || surrogate->count == MOST_KNOWN)
        return;
    surrogate->positions[surrogate->count] = position_of(surrogate->space, point);
    surrogate->values[surrogate->count++] = value;
}

/* Values without an order differ by 1 or more, and so all lie equally far apart. */
double surrogate_correlation(const Surrogate *surrogate, const Position *a, const Position *b) {
    double square = 0;
    for (int i = 0; i < surrogate->space->count; i++) {
        const double gap = (a->places[i] - b->places[i]) * (a->places[i] - b->places[i]);
        square += surrogate->weights[i] * (gap < 1 ? gap : 1);
    }
    const double distance = sqrt(square);
    return (1 + distance) * exp(-distance);
}

static double dot(const double *a, const double *b, int count) {
    double sums[4] = {0};
    int i = 0;
    for (; i + 4 <= count; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static void whiten(const Surrogate *surrogate, const Position *position, int count,
                   double *whitened) {
    for (int i = 0; i < count; i++)
        whitened[i] = (surrogate_correlation(surrogate, position, &surrogate->positions[i]) -
                       dot(surrogate->factor[i], whitened, i)) /
                      surrogate->factor[i][i];
}

/* Gives the logarithm of the likelihood, with a prior that keeps the weights near 1. */
static double factorise(Surrogate *surrogate, const Relevance *relevance) {
    const int count = surrogate->count;
    double likelihood = 0;
    for (int i = 0; i < surrogate->space->count; i++) {
        surrogate->weights[i] = exp(relevance->logs[i]);
        likelihood -= relevance->logs[i] * relevance->logs[i] / 18;
    }
    for (int i = 0; i < count; i++) {
        double *row = surrogate->factor[i];
        whiten(surrogate, &surrogate->positions[i], i, row);
        row[i] = sqrt(fmax(1 + noise - dot(row, row, i), noise));
        surrogate->whitened[i] =
            (surrogate->values[i] - surrogate->mean - dot(row, surrogate->whitened, i)) / row[i];
        likelihood -= log(row[i]);
    }
    surrogate->variance =
        dot(surrogate->whitened, surrogate->whitened, count) / fmax(count, 1) + 1e-12;
    return likelihood - count * log(surrogate->variance) / 2;
}

void surrogate_fit(Surrogate *surrogate, Relevance *relevance) {
    surrogate->mean = 0;
    for (int i = 0; i < surrogate->count; i++)
        surrogate->mean += surrogate->values[i] / surrogate->count;
    double best = factorise(surrogate, relevance);
    for (int i = 0; i < surrogate->space->count; i++)
        for (int step = -1; step <= 1 && surrogate->space->dimensions[i].is_free; step += 2) {
            relevance->logs[i] += step;
            const double likelihood = factorise(surrogate, relevance);
            if (likelihood > best) {
                best = likelihood;
                break;
            }
            relevance->logs[i] -= step;
        }
    factorise(surrogate, relevance);
}

Guess surrogate_guess(const Surrogate *surrogate, const Position *position, double *whitened) {
    const int count = surrogate->count;
    whiten(surrogate, position, count, whitened);
    return (Guess){surrogate->mean + dot(whitened, surrogate->whitened, count),
                   fmax(1 - dot(whitened, whitened, count), noise)};
}
