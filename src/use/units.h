/* These turn a raw weight into the user's units. */
#ifndef USE_UNITS_H
#define USE_UNITS_H

#include "data/scaling.h"

typedef struct {
    int64_t columns;       /* as stored; 0 for a vector */
    int fraction;          /* the bits of a raw value after its point */
    const Columns *inputs; /* that the columns are values of, or NULL */
} WeightUnits;

/* In the user's units, a prototype has no constant input. */
static inline int64_t user_width(const WeightUnits *units) {
    return units->inputs ? units->inputs->count : max64(units->columns, 1);
}

/* A constant input was 1 before its row was normalized, so dividing by it gives the row back. */
static inline double user_value(const WeightUnits *units, const double *raw, int64_t column) {
    const bool has_constant = units->columns > user_width(units);
    const double one =
        has_constant ? raw[user_width(units)] : (double)(INT64_C(1) << units->fraction);
    const double real = raw[column] / one;
    return units->inputs ? scale_to_user(units->inputs, column, real) : real;
}

#endif
