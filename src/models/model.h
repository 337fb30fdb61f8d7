/* Each model fills in one ModelKind, which is all that a simulation needs of a network. */
#ifndef MODELS_MODEL_H
#define MODELS_MODEL_H

#include "base/rows.h"
#include "exchange/partition.h"
#include "machine/ledger.h"
#include "models/common.h"
#include "models/confusion.h"
#include "models/lost.h"
#include "models/weights.h"
#include "pnsim/plot.h"
#include "transport/transport.h"

typedef struct Model Model; /* each kind casts it to its own state */

/* All of this outlives the model. Live keys may change between two calls of train. */
typedef struct {
    const Config *config;
    const Schema *schema;
    const Rows *rows; /* the training rows; NULL when a stored network is only applied */
    Transport *transport;
    Partition partition;
    Isa isa; /* never ISA_AUTO */
    EventLog *events;
    Arena *arena; /* for all of the model's memory */
} ModelSetup;

typedef struct {
    int64_t presented; /* the whole batch, unless training converged */
    bool converged;
} Progress;

/* A drawing shows a lattice in a plot. A model's own geometry is a struct that starts with it. */
typedef struct Drawing Drawing;
struct Drawing {
    const char *array; /* the codebook, with a row per node */
    int64_t nodes;
    int most_neighbours;
    /* Lists the nodes that share a side with this one, and counts them. */
    int (*neighbours)(const Drawing *drawing, int64_t node, int64_t *neighbours);
    /* Returns all but the cell's distance. */
    PnsimCell (*cell)(const Drawing *drawing, int64_t node);
};

/* These are the columns that `apply` gives for a row. */
typedef struct {
    TextList names;
    int64_t class_column;     /* holds a class number, or a negative one for none; -1 if absent */
    int64_t text_column;      /* holds an index into `words`; -1 if absent */
    const char *const *words; /* up to a NULL */
    int64_t whole_columns;    /* so many of the first hold whole numbers, such as a node's */
} Outputs;

/* Returns the text that a value stands for: "" for no class, and NULL in a column of numbers. */
static inline const char *output_word(const Outputs *outputs, TextList classes, int64_t column,
                                      double value) {
    if (column == outputs->class_column)
        return value < 0 ? "" : classes.items[(int)value];
    return column == outputs->text_column ? outputs->words[(int)value] : NULL;
}

typedef struct {
    /* ---- Without a network: no messages, and no memory in proportion to it ---- */

    /*
     * Checks the keys that need no data, and says how to encode rows. If it leaves data.scale
     * unset, the data decides.
     */
    Status (*encoding)(Config *config, Encoding *encoding);
    /*
     * Derives the model's unset keys and `presentations`, and refuses what makes no sense. It runs
     * again when a live key changes. `nodes` is what `pns: per-node` stands for.
     */
    Status (*resolve)(Config *config, const Schema *schema, int64_t *nodes);
    Status (*plan)(const Config *config, const Schema *schema, Arena *arena, const Plan **plan);
    /* Returns about what `create` will allocate on this rank. */
    double (*host_bytes)(const ModelSetup *setup);

    /* ---- What files, plots and studies ask of a config ---- */

    WeightLayout (*layout)(const Config *config);
    /* It is true if accuracy on other rows needs an `evaluate` of the training rows before it. */
    bool learns_classes_in_evaluation;

    /* A model that has no use for one of these leaves it NULL. */

    /* Says whether `train` may say that it has converged. Targets are the run's business. */
    bool (*converges_by_itself)(const Config *config);
    /* Returns its size, as "8x8" or "144-30-26", or NULL if memory runs out. */
    const char *(*name)(const Config *config, const Schema *schema, Arena *arena);
    /* Derives the keys of its shape from those of its first weights. It goes with layout.init. */
    void (*take_shape)(Config *config, WeightShape shape);
    /* Makes a row of the first array do its old job under an input's new scaling. */
    void (*rescale)(const Config *config, Rescaling input, double *weights);
    /* Says whether the machine reaches the weights, so that no two machines share a training. */
    bool (*learns_by_machine)(const Config *config);
    /* Replaces keys that only training needs, and that this program may be unable to follow. */
    void (*forget_training)(Config *config);
    /* Adds figures of the lattice to `geometry`. The drawing lasts as long as the config. */
    Status (*drawing)(Config *config, const Schema *schema, Summary *geometry,
                      const Drawing **drawing);

    /* ---- On this rank alone ---- */

    /*
     * Allocates the rank's slice. Its weights then come from `randomise` or through its tensors.
     * All ranks call it together, so it may split the transport, but its status is this rank's.
     */
    Status (*create)(const ModelSetup *setup, Model **model);
    void (*randomise)(Model *model);               /* NULL where there are no first weights */
    Status (*lay_on_principal_axes)(Model *model); /* NULL unless its `init` takes pca */
    /* Lists everything that a resume needs. `apply` gets back weights, classes and lost nodes. */
    void (*list)(Model *model, TensorList *list);

    /* ---- Collective: every rank gets the same status and figures ---- */

    /* Closes the transports that `create` has split off, even if it then failed. It may be NULL. */
    void (*destroy)(Model *model);
    /* Adds up what ranks hold apart, before tensors other than weights are read. It may be NULL. */
    void (*collect)(Model *model);
    /* Resets the array once weights have come from outside. */
    Status (*start)(Model *model);
    /* Follows instead once a file has filled the tensors, and refuses damage. It may be NULL. */
    Status (*resume)(Model *model);
    /* Loses the nodes that config->drawn_faults kill, between two batches. */
    Status (*lose_nodes)(Model *model);
    /*
     * How presentations are cut into batches changes no result. The network settles when it
     * converges or reaches config->presentations.
     */
    Status (*train)(Model *model, const Batch *batch, Progress *progress);
    /*
     * Makes the network what it would be if training ended now, for a check: a map applies its
     * waiting updates. If training goes on, `unsettle` takes that back. Both may be NULL.
     */
    Status (*settle)(Model *model);
    void (*unsettle)(Model *model);
    /*
     * Adds a row of the trace, always with the same figures: `error` over the presentations since
     * the last row (NAN for none), and the parameters in force after `presentations`.
     */
    void (*probe)(Model *model, int64_t presentations, Summary *row);
    /*
     * Adds the metrics of these rows, and counts the answers behind any accuracy in `confusion`,
     * which is empty. Changes nothing that is learned.
     */
    Status (*evaluate)(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion);
    /*
     * Adds figures of the network itself, such as weights at their limits, and gives notices.
     * `training` holds the answers that it has just given to the training rows, if any.
     */
    Status (*inspect)(Model *model, const Confusion *training, Summary *metrics);

    Status (*outputs)(Model *model, Arena *arena, Outputs *outputs);
    /* Fills [which.count][outputs] in the user's units. */
    Status (*apply)(Model *model, const Rows *rows, Range which, double *values);
} ModelKind;

extern const ModelKind kohonen_model, backprop_model, category_model;

/* Looks the model up in the one table of models. */
const ModelKind *model_kind(const Config *config);

/* Declares what the models put in the group `metrics` of a summary. */
extern const Figure metric_figures[];

#endif
