/* Checks a study's variants before any training, and forms teams that share each training. */
#ifndef STUDY_VARIANTS_H
#define STUDY_VARIANTS_H

#include "study/digests.h"
#include "study/study.h"

/* Every machine of a team has a ledger in memory. */
enum { TEAM_MOST = 1024 };

typedef struct {
    uint64_t data, learning; /* hashes of all that can change its data, and what it learns */
    int64_t variant;
    double work; /* a guess at a training's length, to compare with others' */
    bool has_generated_data;
} Member;

/*
 * Makes the study, with every run pending, unless the evaluator refuses it. Fills one member per
 * variant, in the order of members_sort, and each variant's digests.
 */
Status variants_check(const SweepSpec *spec, Study *study, Member *members, Digests *digests);

/* Hashes all that can change what a variant learns, from its completed config. */
uint64_t variant_learning(const SweepSpec *spec, Config *config);

/* Sorts by data, and then by team. */
void members_sort(Member *members, int64_t count);

/* Says how many of `count` members belong to the first one's team. */
int64_t team_size(const Member *members, int64_t count);

#endif
