/* A study's variants, checked before any training, in teams that can share each training. */
#ifndef STUDY_VARIANTS_H
#define STUDY_VARIANTS_H

#include "study/study.h"
#include "study/sweep_spec.h"

/* Every machine of a team has a ledger in memory. */
enum { TEAM_MOST = 1024 };

typedef struct {
    uint64_t data, learning; /* hashes of all that can change its data, and what it learns */
    int64_t variant;
    double work; /* a guess at a training's length, to compare with others' */
    bool has_generated_data;
} Member;

/* What a variant's files held when the sweep began. Every training is checked against it. */
typedef struct {
    uint64_t data, init, machine;
} Digests;

/* Of the keys that a variant's machine file gives it; 0 where it has no such file. */
Status machine_file_digest(const Config *config, uint64_t *digest);

/*
 * Refuses a variant with bad keys or bad data, and a study in which no variant can run. Makes the
 * study, with every run pending, and fills one member per variant, sorted by data and then by team,
 * and each variant's digests.
 */
Status variants_check(const SweepSpec *spec, Study *study, Member *members, Digests *digests);

/* How many of `count` members belong to the first one's team. */
int64_t team_size(const Member *members, int64_t count);

#endif
