/* The LWTA paper's rule needs no multiplier: a node moves by 2^-s of the way. */
#include "base/random.h"
#include "models/kohonen/rule.h"

enum { DEEPEST_FLOAT_SHIFT = 149 };

static Setting setting_at(const KohonenConfig *config, int64_t presentation) {
    return (Setting){.alpha = floor(schedule_at(&config->alpha, presentation)),
                     .beta = floor(schedule_at(&config->beta, presentation)),
                     .stretch = floor(schedule_at(&config->stretch, presentation))};
}

static void report(const Setting *setting, Summary *row) {
    summary_real(row, "alpha", setting->alpha);
    summary_real(row, "beta", setting->beta);
    summary_real(row, "stretch", setting->stretch);
}

/*
 * Returns the greatest shift that moves a weight. Past the pull's own bits, flooring acts as it
 * does at that many; stochastic rounding does so too, with half the chance for each further place.
 */
static double deepest_shift(const Config *config, int64_t presentation) {
    const KohonenConfig *map = &config->kohonen;
    if (map->format.is_float)
        return DEEPEST_FLOAT_SHIFT;
    if (map->rounding == ROUND_FLOOR)
        return INFINITY;
    if (map->rounding != ROUND_STOCHASTIC)
        return format_bits(map->format);
    const RandomBlock draws = random_block(config->seed, RANDOM_ROUNDING, presentation, 1);
    return pull_bits(map) + 64 - bits_for((uint64_t)draws.v[0] << 32 | draws.v[1]);
}

static double reach(const Setting *setting, const Config *config, int64_t presentation) {
    const double spare = deepest_shift(config, presentation) - setting->alpha;
    return spare < 0 ? -1 : spare < setting->beta ? 0 : (spare - setting->beta) * setting->stretch;
}

static double further_places(const Setting *setting, double distance) {
    return distance > 0 ? setting->beta + ceil(distance / setting->stretch) : 0;
}

static double closeness(const Setting *setting, double distance) {
    return ldexp(1, -(int)fmin(further_places(setting, distance), DEEPEST_FLOAT_SHIFT));
}

static double strength(const Setting *setting, const KohonenConfig *config, double distance) {
    const double places = setting->alpha + further_places(setting, distance);
    const int most = config->format.is_float ? DEEPEST_FLOAT_SHIFT : pull_bits(config);
    return ldexp(1, places < most ? -(int)places : -most);
}

const NeighbourhoodRule shift_rule = {setting_at, report,    reach,
                                      strength,   closeness, .even = false};
