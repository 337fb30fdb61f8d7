/*
 * This finds the best of all ranks' candidates, by messages in the shape of the simulated search.
 */
#ifndef EXCHANGE_WINNER_H
#define EXCHANGE_WINNER_H

#include "config/config.h"
#include "transport/overlap.h"

typedef struct {
    Transport *transport;
    SearchKind kind;
    Ranked *arriving[2], *leaving[2]; /* by the side of a chain */
} WinnerSearch;

/* Up to `most` searches can then share an exchange. */
Status winner_search_create(SearchKind kind, Transport *transport, int64_t most, Arena *arena,
                            WinnerSearch *search);

/* This is collective. On a chain, each rank learns from the one before it where its PNs begin. */
Status winner_search_reset(WinnerSearch *search, Range pns);

/* This is collective, and replaces each of this rank's candidates with the least of all ranks'. */
void winner_search_run(WinnerSearch *search, Ranked *candidates, int64_t count);

/* Does the same for one candidate. A reduction runs the errand while it waits. */
void winner_search_during(WinnerSearch *search, Ranked *candidate, Errand errand);

#endif
