/*
 * One message carries the votes of a category network's prototypes for many presentations. Each
 * call is one reduction: its way up carries the votes, and its way down the sequencer's answer,
 * from which every rank sees whether a prototype is to be allocated, and on which PN.
 */
#ifndef EXCHANGE_VOTES_H
#define EXCHANGE_VOTES_H

#include "base/integer.h"
#include "transport/transport.h"

/* These are the votes in training. Each word has a bit for each row of a block. */
typedef struct {
    uint64_t right, wrong; /* a prototype of the row's class fired; one of another class did */
    uint64_t stored;       /* a prototype of the row's class has the row as its weights */
} Votes;

/* A ballot holds the classes that fired for one row without a label. It starts as {0}. */
typedef struct {
    int64_t highest, lowest; /* counted up from -1 and down from INT32_MAX, so both are maxima */
} Ballot;

enum { NO_CLASS_FIRED = -1, SEVERAL_CLASSES_FIRED = -2 };

static inline void ballot_cast(Ballot *ballot, int32_t class_number) {
    ballot->highest = max64(ballot->highest, (int64_t)class_number + 1);
    ballot->lowest = max64(ballot->lowest, INT32_MAX - class_number);
}

/* Gives the one class that fired, or the reason that there is none. */
static inline int64_t ballot_class(Ballot ballot) {
    if (ballot.highest == 0)
        return NO_CLASS_FIRED;
    const int64_t highest = ballot.highest - 1;
    return highest == INT32_MAX - ballot.lowest ? highest : SEVERAL_CLASSES_FIRED;
}

/* This is collective: every rank ends with the votes of all. */
static inline void votes_combine(Transport *transport, Votes *votes) {
    uint64_t words[] = {votes->right, votes->wrong, votes->stored};
    transport_reduce(transport, REDUCE_OR, (int64_t *)words, COUNT_OF(words));
    *votes = (Votes){words[0], words[1], words[2]};
}

static inline void ballots_combine(Transport *transport, Ballot *ballots, int64_t count) {
    transport_reduce(transport, REDUCE_MAX, (int64_t *)ballots, 2 * count);
}

#endif
