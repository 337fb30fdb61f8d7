/*
 * The state of a search on rank 0. optimize.c takes it through its steps:
 *
 *     rounds.c     prices the designs that the explorers choose, until their budgets are spent
 *     standings.c  ranks them by the query
 *     judge.c      says how firm the answer is, or which condition binds
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "pnsim/optimize.h"
#include "search/appraiser.h"
#include "search/explorer.h"

/* A table as the query sees it. It starts as {0}. */
typedef struct {
    Frame *view;
    GoalList goals; /* of --pareto, or else of --sort */
    Fit *matches;
    Arena arena;
} Standings;

/* Replaces what the standings held. Whatever the status, close it. */
Status standings_make(Standings *standings, const Frame *table, const PnsimQuery *query);
void standings_close(Standings *standings);

/* Whether a row has no problem, has every goal, and meets the conditions. */
bool standings_admits(const Standings *standings, int64_t row);

typedef struct {
    int64_t point, combination;
    bool is_bound; /* it has been priced only by its lower bound */
} Tried;

typedef struct {
    const PnsimQuery *query;
    Space space;
    Appraiser *appraiser;
    int64_t budget; /* per combination */

    Frame table; /* a row for each design that has been tried */
    Tried *tried;
    int64_t tried_room, estimates;
    Standings standings;
    bool is_whole; /* every design has been tried, or fails a condition on keys */
    Arena arena;
} SpaceSearch;

/* Whatever the status, the table and the standings hold the rounds that were finished. */
Status search_run(SpaceSearch *search);

/* Whether a full price is never better in this goal than the lower bound. */
bool goal_is_bounded(Goal goal);

/* The rows that are priced in full and that the standings admits, with the best first. */
Status search_list_winners(SpaceSearch *search, RowList *rows);

/* The best design that differs from the first in more than a tie; or -1. */
int64_t search_runner_up(const SpaceSearch *search, RowList winners);

/*
 * `study` is NULL, or has the variants of `studied`, which are rows of the table. The constants are
 * tested only if the search has finished.
 */
typedef struct {
    RowList winners, studied;
    Study *study;
    bool has_finished;
} Outcomes;

Status search_judge(SpaceSearch *search, const Outcomes *outcomes, Summary *findings);

#endif
