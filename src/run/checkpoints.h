/* Training to the end, with pauses for checkpoints. */
#ifndef RUN_CHECKPOINTS_H
#define RUN_CHECKPOINTS_H

#include "run/simulation.h"

/* `save` is collective, with the same status on every rank. */
typedef struct {
    Status (*save)(Simulation *simulation, void *context);
    void *context;
} Saver;

/* Saves every record.checkpoint_seconds. If the watcher stops it, saves and is interrupted. */
Status simulation_train(Simulation *simulation, const PnsimWatcher *watcher, Saver saver);

#endif
