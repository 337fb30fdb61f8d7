/* The machine builds a plan's search from relays, reports and broadcasts, and from comparators. */
#ifndef MACHINE_SEARCH_H
#define MACHINE_SEARCH_H

#include "machine/plan.h"

/* It is all zeros where the plan has no search. */
typedef struct {
    Range legs;                        /* the steps that took its place */
    int64_t comparators, multiplexers; /* of one replica */
    int64_t at_ends;                   /* of those, which have no neighbour to compare with */
    int bits;                          /* that each of them handles */
    bool stores_rows;   /* each PN stores a whole row before its fused lanes work on it */
    bool has_own_links; /* beside those that carry the rows */
} Search;

/*
 * Replaces a plan that has a search by a copy with that search's legs, its reset and its memory.
 * A level without a topology gets the one that its search was made for.
 */
Status search_build(Config *config, Arena *arena, const Plan **plan, Search *search);

/* Counts the hand-overs that follow one another in the longest of the config's searches. */
int64_t search_hand_overs(const Config *config);

#endif
