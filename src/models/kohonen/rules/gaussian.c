/* The rate falls off with distance as a bell curve, whose deviation is the radius. */
#include <float.h>

#include "models/kohonen/rule.h"

/* It ends where the strength has fallen safely below the half step that would round to a pull. */
static double reach(const Setting *setting, const Config *config, int64_t presentation) {
    (void)presentation;
    const double step = config->kohonen.format.is_float ? FLT_TRUE_MIN : 1.0 / (1 << PULL_BITS);
    const double fall = setting->rate / (0.49 * step);
    return fall < 1 ? -1 : setting->radius * sqrt(2 * log(fall));
}

static double closeness(const Setting *setting, double distance) {
    return distance == 0 ? 1
                         : exp(-(distance * distance) / (2 * setting->radius * setting->radius));
}

static double strength(const Setting *setting, const KohonenConfig *config, double distance) {
    (void)config;
    return setting->rate * closeness(setting, distance);
}

const NeighbourhoodRule gaussian_rule = {rate_and_radius, report_rate_and_radius, reach, strength,
                                         closeness,       .separable = true};
