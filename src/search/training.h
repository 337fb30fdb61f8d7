/* A finished training keeps its events, so that any machine can be priced for it afterwards. */
#ifndef SEARCH_TRAINING_H
#define SEARCH_TRAINING_H

#include "study/evaluator.h"
#include "study/row.h"

/* It starts as {0}, must not move, and must be closed. */
typedef struct {
    uint64_t identity;      /* of what it learned, and its seed */
    Simulation *simulation; /* NULL until it has finished */
    Summary *summary;
    Listener listener;
    EventLog events;
} KeptTraining;

/*
 * Makes the row that a sweep would have for this config, which must have the training's identity.
 * Trains first, unless that has been done.
 */
Status training_price(KeptTraining *training, Evaluator *evaluator, const Config *config,
                      const PnsimWatcher *watcher, Row *row);

void training_close(KeptTraining *training);

#endif
