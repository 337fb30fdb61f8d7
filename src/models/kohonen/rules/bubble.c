/* Every node within the radius moves at the full rate. */
#include "models/kohonen/rule.h"

Setting rate_and_radius(const KohonenConfig *config, int64_t presentation) {
    return (Setting){.rate = schedule_at(&config->rate, presentation),
                     .radius = schedule_at(&config->radius, presentation)};
}

void report_rate_and_radius(const Setting *setting, Summary *row) {
    summary_real(row, "rate", setting->rate);
    summary_real(row, "radius", setting->radius);
}

static double reach(const Setting *setting, const Config *config, int64_t presentation) {
    (void)config, (void)presentation;
    return setting->radius;
}

static double strength(const Setting *setting, const KohonenConfig *config, double distance) {
    (void)config, (void)distance;
    return setting->rate;
}

static double closeness(const Setting *setting, double distance) {
    return distance <= setting->radius;
}

const NeighbourhoodRule bubble_rule = {
    rate_and_radius, report_rate_and_radius, reach, strength, closeness, .even = true};
