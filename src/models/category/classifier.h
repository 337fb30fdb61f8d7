/* A classifier is one rank's part of a category network. Its functions make up category_model. */
#ifndef MODELS_CATEGORY_CLASSIFIER_H
#define MODELS_CATEGORY_CLASSIFIER_H

#include "kernels/prototypes_sieve.h"
#include "models/category/region.h"
#include "models/model.h"

/* A prototype has this beside its weights and threshold. */
typedef struct {
    int32_t class_number;
    int32_t next_in_bucket; /* or -1 */
    uint64_t hash;          /* of its weights */
    double factor;          /* with `adjust: length` */
} Prototype;

/* The course of training is equal on every rank. */
typedef struct {
    int64_t changed;             /* in this epoch: whether anything has */
    int64_t stuck;               /* in this epoch: rows whose own prototype did not fire */
    int64_t without_room;        /* in this epoch: rows that a full array denied a prototype */
    int64_t presented, mistaken; /* since the last row of the trace */
} ClassifierState;

typedef struct {
    ModelSetup setup;
    Regions regions;
    ClassifierState course;
    Share share;
    int64_t count, reserved, limit; /* prototypes of the whole array */

    /* This rank's prototypes are numbered from 0 in order of creation. */
    Prototypes set;
    Prototype *prototypes;

    /* The buckets find them by their weights. */
    int32_t *buckets;
    int64_t bucket_count, indexed;

    Sieve sieve;
    bool is_sieve_fitted; /* since the prototypes last changed; equal on every rank */
} Classifier;

static inline Classifier *classifier_of(Model *model) {
    return (Classifier *)model;
}

/* Returns this rank's prototypes among those of the whole array from number `first` on. */
static inline Range classifier_held(const Classifier *network, int64_t first) {
    return share_local_rows(network->share, (Range){first, network->count - first});
}

static inline const Word *classifier_inputs(const Classifier *network, const Rows *rows,
                                            int64_t row) {
    return rows->inputs + row * network->set.shape.inputs;
}

/* classifier.c */
double category_host_bytes(const ModelSetup *setup);
Status category_create(const ModelSetup *setup, Model **model);
/* Makes room for this rank's part of `count` prototypes. */
Status classifier_reserve(Classifier *network, int64_t count);
/* Gives a prototype the weights of a row of the block. */
void classifier_set_weights(Classifier *network, int64_t prototype, int row);
/* Gives a new prototype its first threshold or factor. */
void classifier_open_region(Classifier *network, int64_t prototype);
/* Sets the threshold or the factor, so that `sum` no longer fires the prototype. */
void classifier_set_border(Classifier *network, int64_t prototype, double sum);
/* Loses a prototype if its PN is among those that die. */
void classifier_lose_if_dead(Classifier *network, int64_t prototype);
Status category_lose_nodes(Model *model);
/* All ranks call it. */
bool classifier_has_lost(Classifier *network);
/* Brings the buckets up to date, for classifier_stores. */
void classifier_index(Classifier *network);
/* Says whether a prototype of this class, on this rank, has a row of the block as its weights. */
bool classifier_stores(const Classifier *network, int row, uint64_t hash, int32_t class_number);

/* tensors.c */
void category_list(Model *model, TensorList *list);

/* learn.c */
Status category_train(Model *model, const Batch *batch, Progress *progress);
void category_probe(Model *model, int64_t presentations, Summary *row);

/* evaluate.c */
Status category_evaluate(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion);
Status category_outputs(Model *model, Arena *arena, Outputs *outputs);
Status category_apply(Model *model, const Rows *rows, Range which, double *values);

/* inspect.c */
Status category_inspect(Model *model, const Confusion *training, Summary *metrics);

#endif
