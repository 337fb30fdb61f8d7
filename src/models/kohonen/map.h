/* This is a Kohonen map on one rank, with the parts of its ModelKind. */
#ifndef MODELS_KOHONEN_MAP_H
#define MODELS_KOHONEN_MAP_H

#include "models/kohonen/batch.h"
#include "models/kohonen/neighbourhood.h"
#include "models/kohonen/short_distance.h"

/* Under `delay`, updates wait in a ring: presentation t has place t mod length. */
typedef struct {
    int64_t length; /* delay + 1 */
    Word *inputs;
    Setting *settings;
    int64_t *winners;
    Ranked *candidates; /* this rank's, of the searches since the last exchange */
    /* A check has to put these back, once it has applied them all. */
    Word *kept_weights;
    int64_t kept_updates;
} Pipeline;

typedef struct {
    int64_t presented, decided, updated; /* presentations that have come so far */
    int64_t errors;                      /* in error_sum */
} MapCounters;

typedef struct {
    Wide distance;
    int64_t local;   /* -1 if it is another rank's */
    bool is_waiting; /* to be tallied; never between two calls */
} LastWinner;

typedef struct {
    ModelSetup setup;
    const KohonenConfig *config;
    CodebookShape shape;
    Codebook *codebook;
    Shortlist *shortlist; /* NULL where every node is searched */
    Neighbourhood neighbourhood;
    WinnerSearch search;
    ShortDistance distances;
    Pipeline pipeline;
    BatchTrainer *trainer; /* NULL unless it is being trained in batches */
    MapCounters counts;
    bool has_begun;   /* it has been started or resumed */
    double error_sum; /* of the winners' distances since the last row of the trace */
    LastWinner last_winner;
    int64_t *wins;    /* of this rank's nodes */
    int64_t *classes; /* likewise; NULL where the data has no labels */
    bool has_classes; /* they are those of the present weights */
    struct {
        int64_t capacity; /* 0 without record.winners */
        Word *inputs;
        int64_t *winners;
    } presented;

    /* A column's gap in the format, times its stretch and then the unit, is in the user's units. */
    double *stretches, unit;
    Word *node; /* room for the weights of three nodes */
} Map;

#define MOST_NODES 1e12
enum { NODE_BITS = 40, INDEX_DISTANCE_BITS = 20 };

static const Ranked no_candidate = {UINT64_MAX, 0};

/* A distance may need over 64 bits, so its lowest travel in front of the node's number. */
static inline Ranked candidate_of(Match match) {
    const int64_t low = (int64_t)match.distance & ((1 << INDEX_DISTANCE_BITS) - 1);
    return (Ranked){(uint64_t)(match.distance >> INDEX_DISTANCE_BITS),
                    low << NODE_BITS | max64(match.node, 0)};
}

static inline int64_t candidate_node(Ranked candidate) {
    return candidate.index & ((INT64_C(1) << NODE_BITS) - 1);
}

static inline Match match_of(Ranked candidate) {
    return (Match){(Wide)candidate.value << INDEX_DISTANCE_BITS | candidate.index >> NODE_BITS,
                   candidate_node(candidate)};
}

/* Returns a node's number among this rank's, or -1. */
static inline int64_t map_local(const Map *map, int64_t node) {
    return share_find(&map->shape.share, node);
}

/* Returns the weights of one of this rank's nodes, until the next call. */
static inline const Word *map_weights(Map *map, int64_t local) {
    codebook_get(map->codebook, (Range){local, 1}, map->node);
    return map->node;
}

typedef struct {
    double quantization, topographic;
} MapErrors;

const char *kohonen_name(const Config *config, const Schema *schema, Arena *arena);
WeightLayout kohonen_layout(const Config *config);
void kohonen_take_shape(Config *config, WeightShape shape);
void kohonen_rescale(const Config *config, Rescaling input, double *weights);
Status kohonen_drawing(Config *config, const Schema *schema, Summary *geometry,
                       const Drawing **drawing);

Status kohonen_encoding(Config *config, Encoding *encoding);
Status kohonen_resolve(Config *config, const Schema *schema, int64_t *nodes);
Status kohonen_lay_on_principal_axes(Model *model);
void kohonen_list(Model *model, TensorList *list);
Status kohonen_resume(Model *model);
Status kohonen_train(Model *model, const Batch *batch, Progress *progress);
Status kohonen_settle(Model *model);
void kohonen_unsettle(Model *model);
void kohonen_probe(Model *model, int64_t presentations, Summary *row);
/* All ranks call it. `winners`, unless NULL, gets each row's. */
Status kohonen_errors(Map *map, const Rows *rows, MapErrors *errors, int64_t *winners);
/* All ranks give each node a class, from the winners of the training rows. */
Status kohonen_label_nodes(Map *map, const int64_t *winners);
/* All ranks count the answers. A row's answer is the class of its winner. */
void kohonen_count_answers(Map *map, const Rows *rows, const int64_t *winners,
                           Confusion *confusion);
/* All ranks call it. A notice gives the cause if all training rows got one class of several. */
Status kohonen_notice_one_class(Map *map, const Confusion *training);
/* Finds a codebook's own candidate for each input. With a shortlist, it is collective. */
void find_candidates(ShortDistance form, Codebook *codebook, Shortlist *shortlist,
                     const InputQueue *queue, Ranked *candidates);
/* All ranks find the winners of some rows, without learning. */
void kohonen_winners(Map *map, const InputQueue *queue, Ranked *winners);
/* All ranks measure from some rows as they were given to a node each, in the user's units. */
void kohonen_distances(Map *map, Metric metric, const Rows *rows, Range which, const int64_t *nodes,
                       double *distances);
Status kohonen_inspect(Model *model, const Confusion *training, Summary *metrics);
Status kohonen_outputs(Model *model, Arena *arena, Outputs *outputs);
Status kohonen_apply(Model *model, const Rows *rows, Range which, double *values);

#endif
