/* Reads a stored run's config as its user gave it, so that its machine can be derived anew. */
#ifndef PRICE_GIVEN_H
#define PRICE_GIVEN_H

#include "price/replay.h"

/* Starts as {0}; destroy the config whatever happened. */
typedef struct {
    const PastRun *run;
    Config *config;  /* the keys of learning as they were settled, and those of price as given */
    bool is_guessed; /* the file does not say, so a key that could have been derived is unset */
} GivenConfig;

/* Leaves the config NULL if the file does not say which keys were given. */
Status given_read(PastRun *run, GivenConfig *given);

/* Refuses a machine file that is gone, or that no longer gives the run's machine. */
Status given_check_machine_file(const GivenConfig *given);

/* Derives all keys, and prices nothing. Destroy the design whatever the status. */
Status given_settle(const PastRun *run, const Config *config, Design *design);

/* Finds a key of price that has another value in a settled config than in the run, or gives NULL.
 */
const Key *given_changed_key(const PastRun *run, Config *settled);

#endif
