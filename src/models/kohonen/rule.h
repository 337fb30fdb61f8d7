/* A neighbourhood rule says how strongly the input pulls a node at a distance from the winner. */
#ifndef MODELS_KOHONEN_RULE_H
#define MODELS_KOHONEN_RULE_H

#include "base/summary.h"
#include "config/config.h"
#include "kernels/codebook.h"

/* A setting is the schedules' values at one presentation. A rule leaves the others' at zero. */
typedef struct {
    double rate, radius;
    double alpha, beta, stretch;
} Setting;

typedef struct {
    Setting (*setting)(const KohonenConfig *config, int64_t presentation);
    void (*report)(const Setting *setting, Summary *row);
    /* No weight moves beyond this grid distance. It is negative if none moves at all. */
    double (*reach)(const Setting *setting, const Config *config, int64_t presentation);
    /* Returns the share of the way to the input that a node within reach moves. */
    double (*strength)(const Setting *setting, const KohonenConfig *config, double distance);
    /* Returns the strength at any distance as a share of the winner's, for a batch map. */
    double (*closeness)(const Setting *setting, double distance);
    bool even;      /* the strength is the same at every distance */
    bool separable; /* at a Euclidean distance, it is the rate times a factor for each part of the
                       square */
} NeighbourhoodRule;

extern const NeighbourhoodRule shift_rule, bubble_rule, gaussian_rule;

/* Returns the bubble's schedules, which the gaussian shares. */
Setting rate_and_radius(const KohonenConfig *config, int64_t presentation);
void report_rate_and_radius(const Setting *setting, Summary *row);

static inline const NeighbourhoodRule *rule_of(const KohonenConfig *config) {
    return config->rule == RULE_SHIFT    ? &shift_rule
           : config->rule == RULE_BUBBLE ? &bubble_rule
                                         : &gaussian_rule;
}

/* A shift is a pull of 2^-s, which takes as many fraction bits as a weight has bits. */
static inline int pull_bits(const KohonenConfig *config) {
    const bool shifts = config->rule == RULE_SHIFT && !config->format.is_float;
    return shifts ? (int)max64(PULL_BITS, format_bits(config->format)) : PULL_BITS;
}

#endif
