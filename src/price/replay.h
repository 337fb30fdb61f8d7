/* A stored run, and its training done again for the sake of its events. One process does it all. */
#ifndef PRICE_REPLAY_H
#define PRICE_REPLAY_H

#include "run/stored.h"

typedef struct {
    const char *path;
    Stored stored;
    SavedFacts facts;
    Config *config;    /* as the run had it, in need of no machine file and no particular host */
    bool needs_events; /* its price depends on the data */
} PastRun;

/* Refuses a run that no config describes. Whatever its status, call past_run_close. */
Status past_run_open(PastRun *run, const char *path);

/* Returns `status`, or else any failure of its own. */
Status past_run_close(PastRun *run, Status status);

/* Whether this settled config's machine may give other weights than the run's own did. */
bool past_run_may_differ(const PastRun *run, const Config *config);

/*
 * Prepares the run on the machine of `config`, and checks its data and first weights. Machines and
 * listeners can then be added. Whatever its status, close the simulation.
 */
Status replay_prepare(const PastRun *run, const Config *config, Simulation **simulation);

/* Trains for so many presentations. If those are all of the run's, it must reach its weights. */
Status replay_train(const PastRun *run, Simulation *simulation, int64_t presentations);

#endif
