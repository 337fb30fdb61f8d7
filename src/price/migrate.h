/*
 * Prices a run of format version 1, which kept every key's value but not where it came from. No
 * other code in this folder knows of such files.
 */
#ifndef PRICE_MIGRATE_H
#define PRICE_MIGRATE_H

#include "price/given.h"
#include "study/sweep_spec.h"

/* Where given_read found no keys, this unsets each that could have been derived. */
Status migrate_guess_keys(GivenConfig *given);

/* Refuses one of the spec's configs if its machine depends on such a guess. */
Status migrate_check_guesses(const GivenConfig *given, const SweepSpec *spec, int64_t variant,
                             const Config *config);

#endif
