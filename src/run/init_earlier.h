/*
 * This gives the weights of an earlier run, as real values that do the same job under this run's
 * scaling.
 */
#ifndef RUN_INIT_EARLIER_H
#define RUN_INIT_EARLIER_H

#include "record/table.h"
#include "run/stored.h"

typedef struct {
    Stored stored;
    WeightLayout old_layout;
    const Config *config; /* of the new run */
    const Schema *schema;
    int64_t *old_inputs;  /* for each of the new run's inputs */
    int64_t *old_outputs; /* likewise; NULL where they keep their order */
    double *row;
} Earlier;

/* Whatever its status, call stored_close on earlier->stored. */
Status earlier_open(Earlier *earlier, const char *path, const Config *config, const Schema *schema);

/* `layer` counts the model's weight tensors from 0. */
Status earlier_read(Earlier *earlier, const Tensor *tensor, int64_t layer, Range rows,
                    double *reals);

#endif
