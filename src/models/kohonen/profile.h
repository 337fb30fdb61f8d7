/*
 * A profile is the pulls along one line of the map, for a rule whose strength varies. Lines equally
 * far from the winner share a profile, and a profile lasts until the schedules move.
 */
#ifndef MODELS_KOHONEN_PROFILE_H
#define MODELS_KOHONEN_PROFILE_H

#include "models/kohonen/lattice.h"
#include "models/kohonen/rule.h"

/* This is the part of a line that is within reach. It is symmetric about the winner. */
typedef struct {
    int64_t across;
    int64_t side;   /* nodes from the middle outward, one in the very middle included */
    bool staggered; /* the middle falls between two nodes */
} Cut;

typedef struct {
    int64_t generation, across;
} ProfileTag;

typedef struct {
    const KohonenConfig *config;
    const NeighbourhoodRule *rule;
    const Lattice *lattice;
    int bits; /* of a pull's fraction */

    Setting setting;
    int64_t limit;      /* the measure of the rule's reach */
    int64_t generation; /* counts changes of those two */
    Word *table;        /* pulls by measure, up to the limit; NULL where they would be too many */
    double *factors;    /* in its place, of a separable rule, by the gap along a line */

    int64_t slots; /* a power of two */
    ProfileTag *tags;
    Word *pulls;
} Profiles;

double profiles_bytes(const Lattice *lattice);
Status profiles_create(const KohonenConfig *config, const Lattice *lattice, Arena *arena,
                       Profiles *profiles);
void profiles_set(Profiles *profiles, const Setting *setting, int64_t limit);

void profiles_fill(Profiles *profiles, int64_t slot, Cut cut);

static inline int64_t slot_words(const Lattice *lattice) {
    return 2 * (lattice->columns + PULL_MARGIN);
}

/* Returns the pulls of the slot's cut, from its left end. */
static inline Word *profiles_slot(const Profiles *profiles, int64_t slot) {
    return profiles->pulls + slot * slot_words(profiles->lattice) + PULL_MARGIN;
}

/* This is quantize() for a strength, which is neither negative nor large. */
static inline Word pull_of(double strength, bool is_float, int bits) {
    return is_float ? (Word){.real = (float)strength}
                    : (Word){.raw = (int32_t)(strength * (1 << bits) + 0.5)};
}

#endif
