/*
 * An appraiser prices points of a space on all ranks. Rank 0 places the commissions, and the others
 * serve. A row is the same whichever rank makes it, so no answer depends on their number.
 */
#ifndef SEARCH_APPRAISER_H
#define SEARCH_APPRAISER_H

#include "search/training.h"

typedef struct {
    const int64_t *points;
    int64_t count;
    bool is_bound;      /* to be timed by the lower bound */
    bool must_finish;   /* whatever the watcher says */
    int constant;       /* a key that is scaled */
    double factor;      /* by this, unless it is 0 */
    int64_t done, most; /* for the watcher */
} Commission;

/* It starts with the fields up to the evaluator. Whatever happened, close it. */
typedef struct {
    Transport *world;
    PnsimWatcher watcher;
    bool trains;          /* otherwise it estimates */
    int64_t combinations; /* that are trained */
    Evaluator evaluator;

    Commission commission;
    Dictionary learnings;    /* the hashes of what designs learn, as they first appear */
    KeptTraining *trainings; /* a ring of the latest */
    int64_t trained;
    Arena arena;
} Appraiser;

/* On the other ranks. Returns once rank 0 dismisses them. */
void appraiser_serve(Appraiser *appraiser);
void appraiser_dismiss(Appraiser *appraiser);
void appraiser_close(Appraiser *appraiser);

/* Replaces these rows of a table by the points' names and figures, and marks their problems. */
Status appraiser_fill_table(Appraiser *appraiser, Commission commission, const int64_t *rows,
                            Frame *table);

/* Enters the runs of a study whose variants are the points. */
Status appraiser_fill_study(Appraiser *appraiser, Commission commission, Study *study);

#endif
