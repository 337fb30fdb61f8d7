/* This trains to the end, with pauses for checkpoints. */
#ifndef RUN_CHECKPOINTS_H
#define RUN_CHECKPOINTS_H

#include "run/simulation.h"

/* Both are collective, with the same status on every rank. `finish` follows the last row. */
typedef struct {
    Status (*save)(Simulation *simulation, void *context);
    Status (*finish)(Simulation *simulation, void *context);
    void *context;
} Saver;

/* Saves every record.checkpoint_seconds. If stopped or cancelled, saves and is interrupted. */
Status simulation_train(Simulation *simulation, const PnsimWatcher *watcher, Saver saver);

#endif
