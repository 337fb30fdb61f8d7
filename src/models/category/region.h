/* These say how wide a prototype's region starts, and how it shrinks under `adjust: length`. */
#ifndef MODELS_CATEGORY_REGION_H
#define MODELS_CATEGORY_REGION_H

#include "config/config.h"

enum { FACTOR_FRACTION_BITS = 32 };

/* Sums, thresholds and factors are raw integers, or floats, held exactly in doubles. */
typedef struct {
    bool is_float;
    double unit; /* the sum that stands for a cosine of 1 */
    double first_threshold, first_factor;
} Regions;

/* Returns the format of inputs and weights. Bipolar ones are the whole numbers -1 and 1. */
Format category_format(const CategoryConfig *config);

Treatment category_treatment(const CategoryConfig *config);

Regions regions_of(const CategoryConfig *config, int64_t inputs);

/*
 * Returns the largest number whose product with the positive `value` does not exceed 1. It turns a
 * sum into the factor that just silences it, and a factor into the largest sum that it silences.
 */
double region_reciprocal(const Regions *regions, double value);

#endif
