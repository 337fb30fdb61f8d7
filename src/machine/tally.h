/* A tally sums amounts on runs of links, in time that does not grow with a run's length. */
#ifndef MACHINE_TALLY_H
#define MACHINE_TALLY_H

#include "base/arena.h"
#include "base/integer.h"

typedef struct {
    int64_t *changes;               /* a link's sum less that of the link before */
    uint64_t *marks;                /* a bit for each change that has been touched */
    uint64_t *groups;               /* a bit for each word of marks that is not zero */
    int64_t first_group, end_group; /* that may have a bit set */
} Tally;

/* It takes links that have the same sum. A run never reaches beyond any that was added. */
typedef void TakeRun(void *context, Range links, int64_t sum);

static inline Status tally_create(int64_t links, Arena *arena, Tally *tally) {
    *tally = (Tally){.first_group = INT64_MAX};
    TRY(ARENA_NEW(arena, tally->changes, links + 1));
    TRY(ARENA_NEW(arena, tally->marks, links / 64 + 1));
    return ARENA_NEW(arena, tally->groups, links / 4096 + 1);
}

static inline void tally_change(Tally *tally, uint64_t link, int64_t change) {
    tally->changes[link] += change;
    tally->marks[link / 64] |= UINT64_C(1) << link % 64;
    const int64_t group = (int64_t)(link / 4096);
    if (!tally->groups[group]) {
        tally->first_group = min64(tally->first_group, group);
        tally->end_group = max64(tally->end_group, group + 1);
    }
    tally->groups[group] |= UINT64_C(1) << link / 64 % 64;
}

static inline void tally_add(Tally *tally, Range run, int64_t amount) {
    tally_change(tally, run.first, amount);
    tally_change(tally, range_end(run), -amount);
}

static inline int take_lowest_bit(uint64_t *word) {
    const int bit = __builtin_ctzll(*word);
    *word &= *word - 1;
    return bit;
}

/* Hands over the runs whose sum is not zero, in ascending order, and leaves the tally empty. */
static inline void tally_drain(Tally *tally, TakeRun *take, void *context) {
    int64_t sum = 0, since = 0;
    for (int64_t group = tally->first_group; group < tally->end_group; group++) {
        while (tally->groups[group]) {
            const int64_t word = 64 * group + take_lowest_bit(&tally->groups[group]);
            while (tally->marks[word]) {
                const int64_t link = 64 * word + take_lowest_bit(&tally->marks[word]);
                if (sum > 0)
                    take(context, (Range){since, link - since}, sum);
                sum += tally->changes[link];
                tally->changes[link] = 0;
                since = link;
            }
        }
    }
    tally->first_group = INT64_MAX;
    tally->end_group = 0;
}

#endif
