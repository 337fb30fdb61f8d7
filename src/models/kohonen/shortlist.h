/*
 * This is the search of a shortlist. A rank holds whole blocks, and a copy of their leaders side by
 * side. A block that the whole map keeps is also among the nearest of its own rank, so the ranks
 * need only merge their lists.
 */
#ifndef MODELS_KOHONEN_SHORTLIST_H
#define MODELS_KOHONEN_SHORTLIST_H

#include "machine/event.h"
#include "models/kohonen/block_share.h"
#include "models/kohonen/short_distance.h"
#include "transport/lists.h"

typedef struct {
    int32_t number; /* in the whole map */
    int32_t leader; /* counted within the share */
} HeldBlock;

typedef struct {
    Blocks held; /* this rank's, as a lattice of their own */
    int64_t all_blocks;
    int keep;
    Share share;
    Transport *transport;
    Codebook *codebook, *leaders;
    int64_t copied_writes; /* codebook_writes, when all leaders were last copied */
    HeldBlock *blocks;
    int32_t *first_leaders; /* by line of `held`: the block of its first leader, or -1 */
    ListEntry *lists;       /* [SEARCHED_TOGETHER][keep]: the kept blocks of each row in hand */
} Shortlist;

/* Both serve any map: without a shortlist, they give 0 and NULL. */
double shortlist_bytes(const KohonenConfig *config, const CodebookShape *shape);
Status shortlist_create(const KohonenConfig *config, const CodebookShape *shape, Codebook *codebook,
                        Transport *transport, Arena *arena, Shortlist **shortlist);

/* Copies the leaders that have just moved. */
void shortlist_follow(Shortlist *shortlist, const Motion *motion);

/* ---- While the weights move, each rank looks into its nearest blocks before it asks. ---- */

void shortlist_search(Shortlist *shortlist, ShortDistance form, const Word *input, int64_t row);

/* This is collective, and gives the winners of the first rows. */
void shortlist_decide(Shortlist *shortlist, int64_t rows, Ranked *winners);

/* ---- While they stand still, the ranks first agree on the blocks. ---- */

/*
 * This is collective, and takes up to SEARCHED_TOGETHER rows. For each it gives this rank's
 * candidate, and its next best unless `seconds` is NULL.
 */
void shortlist_candidates(Shortlist *shortlist, ShortDistance form, const InputQueue *queue,
                          Ranked *candidates, Ranked *seconds);

/* Logs the kept blocks of a row of the last collective call, on one of the ranks. */
void shortlist_log(const Shortlist *shortlist, int64_t row, int64_t presentation, int64_t winner,
                   EventLog *log);

#endif
