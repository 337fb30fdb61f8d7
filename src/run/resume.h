/*
 * This makes a simulation out of a result file, once its config and data are known to be the same.
 */
#ifndef RUN_RESUME_H
#define RUN_RESUME_H

#include "run/prepare.h"
#include "run/stored.h"

/*
 * This is a checkpoint or a finished run. It starts as {.path = ...}; close it whatever happened.
 */
typedef struct {
    const char *path;
    Stored stored; /* on rank 0 */
    SavedFacts facts;
    Config *config; /* the stored one, on every rank */
    Config *merged; /* the caller's over that, or NULL */
    Arena arena;
} SavedRun;

/*
 * Prepares the simulation as the file describes it, and checks the config, data and first weights
 * against the file. Its keys fill in those that `config`, which may be NULL, leaves unset. Then
 * simulation_restore continues the run, and simulation_start replays it from the beginning.
 */
Status simulation_prepare_saved(Simulation *simulation, SavedRun *saved, const Config *config,
                                DataLoader loader);

/*
 * This is not collective. These refuse data, or files of first weights, that are not those of the
 * run at `path`. `use` ends the sentence "so that run cannot ...".
 */
Status simulation_check_data(const Simulation *simulation, const SavedFacts *facts,
                             const char *path, const char *use);
Status simulation_check_first_weights(const Simulation *simulation, const SavedFacts *facts,
                                      const char *path, const char *use);

/* Builds the network and loads all state. Add the machines of the saved run first, in its order. */
Status simulation_restore(Simulation *simulation, SavedRun *saved);

/* Returns `status`, or else any failure of its own. */
Status saved_run_close(Simulation *simulation, SavedRun *saved, Status status);

#endif
