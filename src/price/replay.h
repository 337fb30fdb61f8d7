/* Opens a stored run, and trains it again in one process for the sake of its events. */
#ifndef PRICE_REPLAY_H
#define PRICE_REPLAY_H

#include "run/stored.h"

typedef struct {
    const char *path;
    Stored stored;
    SavedFacts facts;
    Config *config;    /* as the run had it, in need of no machine file and no particular host */
    bool needs_events; /* its price depends on the data */
    const char *why_replayed; /* for the message if an input is missing */
    uint64_t losses;          /* a digest of all that its faults have done to its training */
} PastRun;

/* Refuses a run that no config describes. Whatever its status, call past_run_close. */
Status past_run_open(PastRun *run, const char *path);

/* Returns `status`, or else any failure of its own. */
Status past_run_close(PastRun *run, Status status);

/* Says whether a key chooses among a model's ways to learn, of which some give the same weights. */
bool key_may_keep_weights(const Config *config, const Key *key);

/* Finds a key by which this settled config may give other weights than the run's, or gives NULL. */
const Key *past_run_doubt(const PastRun *run, Config *config);

/*
 * Prepares the run with `config`, and checks its data and first weights. Machines and listeners can
 * then be added. Whatever its status, close the simulation.
 */
Status replay_prepare(const PastRun *run, const Config *config, Simulation **simulation);

/* Gives the network its first weights. simulation_advance then trains it. */
Status replay_start(const PastRun *run, Simulation *simulation);

/* Refuses a replay of all the run's presentations unless it has ended as the run did. */
Status replay_check(const PastRun *run, Simulation *simulation);

/* Does all three for so many presentations, and checks only if those are all of the run's. */
Status replay_train(const PastRun *run, Simulation *simulation, int64_t presentations);

#endif
