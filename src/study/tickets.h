/* Deals out the trainings that a sweep has yet to do over its groups of ranks. */
#ifndef STUDY_TICKETS_H
#define STUDY_TICKETS_H

#include "base/integer.h"
#include "study/variants.h"

/* One training. */
typedef struct {
    Range runs; /* within Tickets.runs */
    double work;
    int group;
} Ticket;

typedef struct {
    Ticket *items; /* group by group, and the longest first within each */
    int64_t count;
    int64_t *runs;
    int64_t run_count;
} Tickets;

/*
 * Every rank deals alike, so that the groups have about equal work. `is_due` has one flag per run.
 */
Status tickets_deal(const SweepSpec *spec, const Member *members, const bool *is_due, int groups,
                    Arena *arena, Tickets *tickets);

/* The tickets that a group starts with. */
Range tickets_of(const Tickets *tickets, int group);

#endif
