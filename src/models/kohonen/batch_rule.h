/* A batch map's training and its plan share this arithmetic. */
#ifndef MODELS_KOHONEN_BATCH_RULE_H
#define MODELS_KOHONEN_BATCH_RULE_H

#include "models/kohonen/lattice.h"
#include "models/kohonen/rule.h"

/* A float joins the sums as a whole number of steps: so many bits, and a sign and two to spare. */
enum { FLOAT_STEP_BITS = 24, FLOAT_TERM_BITS = FLOAT_STEP_BITS + 3 };

static inline bool trains_in_batches(const KohonenConfig *config) {
    return config->training == TRAINING_BATCH;
}

/* Counts the fraction bits of a row's share in a node's mean. */
static inline int share_bits(const KohonenConfig *config) {
    return rule_of(config)->even ? 0 : PULL_BITS;
}

/* Counts the bits of an input times its share. */
static inline int term_bits(const KohonenConfig *config) {
    return share_bits(config) +
           (config->format.is_float ? FLOAT_TERM_BITS : format_bits(config->format));
}

/*
 * Returns the end of a presentation's batch, whose last presentation sets the schedules. Rows that
 * are left over join the last batch, since the means of a few rows would overwrite the map.
 */
static inline int64_t batch_end(const Config *config, int64_t presentation) {
    const int64_t end = round_up(presentation + 1, config->kohonen.batch);
    return end + config->kohonen.batch <= config->presentations
               ? end
               : max64(config->presentations, presentation + 1);
}

static inline int64_t longest_batch(const Config *config) {
    const int64_t batch = config->kohonen.batch;
    return config->presentations < batch ? batch : batch + config->presentations % batch;
}

/* Says how much a row counts for a node at this measure from its winner. */
static inline int32_t batch_share(const KohonenConfig *config, const Lattice *lattice,
                                  const Setting *setting, int64_t measure) {
    const double closeness =
        rule_of(config)->closeness(setting, distance_of(lattice->geometry, measure));
    return (int32_t)quantize(closeness, share_bits(config));
}

/* Returns the greatest measure at which that is not zero. */
static inline int64_t batch_limit(const KohonenConfig *config, const Lattice *lattice,
                                  const Setting *setting) {
    int64_t low = 0, high = lattice->widest;
    while (low < high) {
        const int64_t middle = high - (high - low) / 2;
        if (batch_share(config, lattice, setting, middle) > 0)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

#endif
