/* A stored run's config as its user gave it, so that its machine can be derived anew. */
#ifndef PRICE_GIVEN_H
#define PRICE_GIVEN_H

#include "price/machines.h"
#include "price/replay.h"

/* Starts as {0}; destroy the config whatever happened. */
typedef struct {
    const PastRun *run;
    Config *config;  /* the keys of learning as they were settled, and those of price as given */
    bool is_guessed; /* the file does not say, so a key that could have been derived is unset */
} GivenConfig;

Status given_read(PastRun *run, GivenConfig *given);

/* Refuses a machine file that is gone, or that no longer gives the run's machine. */
Status given_check_machine_file(const GivenConfig *given);

/* Refuses one of the spec's configs if its machine hangs on a guess. */
Status given_check_guesses(const GivenConfig *given, const SweepSpec *spec, int64_t variant,
                           const Config *config);

#endif
