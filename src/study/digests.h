/* What a variant's files held when the sweep began. Every training is checked against that. */
#ifndef STUDY_DIGESTS_H
#define STUDY_DIGESTS_H

#include "run/simulation.h"
#include "study/data_cache.h"

typedef struct {
    uint64_t data, init, machine;
} Digests;

/* Hashes the keys that a variant's machine file gives it. Without such a file, it gives 0. */
Status machine_file_digest(const Config *config, uint64_t *digest);

/* Each of these refuses a file that has changed. */
Status digests_check_data(const Digests *digests, CachedData *cached, const Config *config);
Status digests_check_machine_file(const Digests *digests, const Config *config);
Status digests_check_first_weights(const Digests *digests, const Simulation *simulation);

#endif
