#include "models/category/region.h"

Format category_format(const CategoryConfig *config) {
    const Format plus_or_minus_one = {.is_signed = true, .whole = 1};
    return config->inputs == CATEGORY_BIPOLAR ? plus_or_minus_one : config->format;
}

Treatment category_treatment(const CategoryConfig *config) {
    return config->inputs == CATEGORY_BIPOLAR ? INPUTS_BIPOLAR : INPUTS_NORMALIZED;
}

Regions regions_of(const CategoryConfig *config, int64_t inputs) {
    const Format format = category_format(config);
    Regions regions = {.is_float = format.is_float, .unit = 1};
    if (format.is_float) {
        regions.first_threshold = (float)config->threshold;
        regions.first_factor = region_reciprocal(&regions, regions.first_threshold);
        return regions;
    }
    regions.unit =
        config->inputs == CATEGORY_BIPOLAR ? (double)inputs : ldexp(1, 2 * format.fraction);
    regions.first_threshold = (double)quantize(config->threshold * regions.unit, 0);
    regions.first_factor = floor(ldexp(1 / config->threshold, FACTOR_FRACTION_BITS));
    return regions;
}

double region_reciprocal(const Regions *regions, double value) {
    if (regions->is_float) {
        const float nearest = (float)(1 / value);
        return nearest * value > 1 ? nextafterf(nearest, 0) : nearest; /* the product is exact */
    }
    const Wide one = (Wide)(int64_t)regions->unit << FACTOR_FRACTION_BITS;
    const Wide rounded_down = one / (int64_t)value;
    return (double)rounded_down;
}
