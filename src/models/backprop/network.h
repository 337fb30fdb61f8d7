/* One rank's part of a network. Layers are numbered from 0, the first hidden one. */
#ifndef MODELS_BACKPROP_NETWORK_H
#define MODELS_BACKPROP_NETWORK_H

#include "models/backprop/gradient.h"
#include "models/backprop/rule.h"
#include "models/backprop/settings.h"

/* Rows of a value per node, each followed by any bias and padded to whole tiles. */
typedef struct {
    Word *values;
    int64_t count, stride;
} Activations;

static inline Word *activations_row(const Activations *activations, int64_t row) {
    return &activations->values[row * activations->stride];
}

typedef struct {
    Layer own; /* this rank's nodes */
    Slices slices;
    const Activations *inputs;
    Activations outputs;
    Word *deltas;
    FanOut fan_out;       /* of a hidden layer */
    Matrix *replica_sums; /* per replica of this team, where they are kept apart */
    Matrix stripe;        /* with stripes: see LayerSums */
    int64_t *is_lost;     /* by node of the whole layer; NULL unless any may be */
    Matrix spared;        /* the weights of lost nodes, while noise is added to all */
} Stage;

/* What a resume needs beside the layers. It is the same on every rank between batches. */
typedef struct {
    int64_t presented;
    int64_t streak;    /* presentations in a row with every error below epsilon */
    int64_t traced;    /* `presented` at the last row of the trace */
    int64_t converged; /* 0 or 1 */
} NetworkState;

/* How a replica fared with a row. */
typedef struct {
    double squared_error;
    int64_t passed;
} Mark;

typedef struct {
    ModelSetup
        setup; /* as this team sees it: its transport, its partition, and any events to log */
    Teams teams;
    const PropagationRule *rule;
    Arithmetic arithmetic;
    int layers;
    Stage *stages;
    int64_t block; /* rows that can go forward together */
    Activations inputs;
    Preview preview; /* of the first layer */
    Word *targets;
    Sums sums; /* per node of one hidden layer */
    LayerBroadcast broadcast;
    SparseSend parcels;

    NetworkState course;
    int64_t *last_moved;    /* per layer: `presented` when a weight last changed */
    double *squared_errors; /* per output, since the last row of the trace */

    /* Only replicas use the rest. */
    Adder adder;
    int64_t *team_offsets; /* into a block of outputs */
    Mark *marks;
    double *row_errors; /* per output */
} Network;

static inline Stage *network_top(const Network *network) {
    return &network->stages[network->layers - 1];
}

enum { MOST_BLOCK = 256 };

/* network.c */
double backprop_bytes(const ModelSetup *whole);
Status backprop_create(const ModelSetup *setup, Model **model);
void backprop_destroy(Model *model);

/* first_weights.c */
void backprop_randomise(Model *model);

/* tensors.c */
void backprop_list(Model *model, TensorList *list);
Status backprop_check_state(const Network *network);

/* lost_nodes.c */
Status lost_nodes_create(Network *network, const NetworkShape *shape);
/* Marks the nodes of dead PNs, and drops the changes that they had yet to make. */
void lost_nodes_mark(Network *network);
/* Zeroes the values of a layer's lost nodes, in so many rows. */
void lost_nodes_silence(const Stage *stage, Word *values, int64_t rows);
/* Copies the weights of this rank's lost nodes. */
void lost_nodes_copy(const Stage *stage, const Matrix *from, Matrix *to);

/* train.c */
Status backprop_lose_nodes(Model *model);
Status backprop_start(Model *model);
Status backprop_resume(Model *model);
Status backprop_train(Model *model, const Batch *batch, Progress *progress);

/* presentation.c: the first five are collective within a team */
/* Takes up to `block` consecutive rows through every layer. */
void backprop_forward(Network *network, const Rows *rows, Range which);
/* Does the same for rows that are to be presented. Only the last of them may change the weights. */
void begin_rows(Network *network, const Rows *rows, const int64_t *order, int64_t count);
/*
 * Finds the deltas of the row at `place` among those, and adds to a running sum per output. It
 * gives true if every error is below epsilon.
 */
bool find_deltas(Network *network, const Rows *rows, int64_t row, int64_t place,
                 double *squared_errors);
void learn_deltas(Network *network, int64_t presentation, int64_t place, bool applies,
                  Preview *preview);
void receive_copies(Network *network);
/*
 * Offers `row`, which goes forward next and alone, to the lesson of a row that went alone. It gives
 * NULL where a preview would not pay.
 */
Preview *offer_preview(Network *network, const Rows *rows, int64_t row);
void count_presentation(Network *network, bool passed);
/* So many more can be presented before the run could be found to have converged. */
int64_t rows_before_convergence(const Network *network);

/* replicas.c */
/* `cells` are those of this rank's weights. */
double replicas_bytes(const Config *config, TeamLayout layout, const NetworkShape *shape,
                      int64_t cells);
Status replicas_create(Network *network, const NetworkShape *shape);
/* Collective: presents one or more of the batch's remaining rows. */
void replicas_present(Network *network, const Batch *batch);
/* Collective. What all replicas share is listed by the first team, and the others get it here. */
void replicas_take_state(Network *network);
void backprop_collect(Model *model);

/* inspect.c */
Status backprop_inspect(Model *model, const Confusion *training, Summary *metrics);

/* report.c */
void backprop_probe(Model *model, int64_t presentations, Summary *row);
Status backprop_evaluate(Model *model, const Rows *rows, Summary *metrics, Confusion *confusion);
Status backprop_outputs(Model *model, Arena *arena, Outputs *outputs);
Status backprop_apply(Model *model, const Rows *rows, Range which, double *values);

#endif
