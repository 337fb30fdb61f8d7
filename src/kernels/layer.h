/*
 * The arithmetic of back propagation, on a block of one layer's weights.
 *
 * Arrays with a value per node or input are indexed by its number in the whole layer, and are
 * padded with zeros to whole tiles. A function may overwrite the deltas and sums of other nodes
 * that share a tile with its own.
 */
#ifndef KERNELS_LAYER_H
#define KERNELS_LAYER_H

#include "kernels/activation.h"
#include "kernels/isa.h"
#include "kernels/matrix.h"

enum {
    LAYER_MOST_NODES = 16000000, /* so many products of 24 by 16 bits fit in 64 */
    QUEUE_LESSONS = 64,          /* so many can wait to join a layer's sums */
    MOMENTUM_FRACTION = 16,      /* the fraction bits of the momentum factor */
    RATE_PLACES = 8,             /* that a product of rate and delta drops */
};

/* All layers of a network share these. */
typedef struct {
    Format format;
    ActivationKind activation; /* of the hidden nodes; an output node is a sigmoid */
    Loss loss;
    int activation_bits, delta_bits, rate_bits, noise_bits;
    /*
     * The lowest bits of a momentum word, which lie below a weight's last place. They wait there
     * for the next update, so that small steps add up; the bits above them are the change.
     */
    int guard_bits;
    Rounding rounding;
    bool accumulates;

    /* Filled in by arithmetic_prepare. */
    Activation hidden, output;
    const struct LayerKernels *kernels;
} Arithmetic;

Status arithmetic_prepare(Arithmetic *arithmetic, Isa isa, Arena *arena);

/* The inputs of every layer have this format. */
static inline Format input_format(const Arithmetic *arithmetic) {
    return arithmetic->format.is_float
               ? arithmetic->format
               : activation_format(arithmetic->activation, arithmetic->activation_bits);
}

/* The bias input is 1, or as near to it as the format comes. */
static inline Word arithmetic_bias(const Arithmetic *arithmetic) {
    return word_from_real(1, input_format(arithmetic));
}

/* A squared error's deltas lie within 1/2 of zero, and the cross-entropy's within 1. */
static inline int delta_fraction(const Arithmetic *arithmetic) {
    return arithmetic->delta_bits - (arithmetic->loss == LOSS_CROSS_ENTROPY);
}

/* A weight's sum of rate times delta times input has so many fraction bits. */
static inline int gradient_fraction(const Arithmetic *arithmetic) {
    return arithmetic->rate_bits + delta_fraction(arithmetic) - RATE_PLACES +
           input_format(arithmetic).fraction;
}

/* Lessons that the vector kernels have not yet added to a layer's sums. */
typedef struct {
    int count;
    int32_t *factors, *inputs; /* per lesson: rate times delta for each stored node; its inputs */
    int64_t largest;           /* of these factors, in size */
    int64_t bound; /* no weight's factors since its last update add up to more, in size */
} LessonQueue;

typedef struct {
    const Arithmetic *arithmetic;
    const Activation *activation; /* at first, that of hidden nodes */
    Matrix weights, momentum;

    /* The kernels' own. A weight's accumulated sum is in `sums` and `queue` together. */
    Matrix sums;
    bool sums_in_use;
    LessonQueue queue;
    void *scratch;      /* eight bytes per stored node or input, whichever are more */
    bool goes_backward; /* updates alternate, to begin on what the last one left in cache */
} Layer;

/* A layer that does not learn has weights alone. */
Status layer_create(const Arithmetic *arithmetic, Area area, bool learns, Arena *arena,
                    Layer *layer);
double layer_bytes(const Arithmetic *arithmetic, Area area, bool learns);

/* The accumulated sums, int64_t or float, to read or write until the layer next learns. */
Matrix *layer_sums(Layer *layer);
/* May follow a change to them, so that the update need not allow for sums of any size. */
void layer_sums_written(Layer *layer);

/* Rows that go forward through a layer. Their inputs end with the bias. */
typedef struct {
    const Word *inputs;
    Word *outputs;
    int64_t rows, input_stride, output_stride;
} Pass;

/* The next row. An update may take it forward through the new weights, while it has them in hand.
 */
typedef struct {
    Pass row;
    bool is_done;
} Preview;

/* What one presentation teaches a layer. */
typedef struct {
    const Word *inputs, *deltas;
    double rate, momentum;
    bool applies;                     /* else it only adds to the sums */
    uint64_t rounding_key, noise_key; /* random, and new for each layer and presentation */
    Preview *preview;                 /* or NULL */
} Lesson;

/* How outputs are compared with their targets. */
typedef struct {
    double epsilon, delta_limit;
    double *squared_errors; /* a running sum per node, in raw units */
} Marking;

/* A number per input of a layer: `raw` in fixed point and `real` in float. */
typedef union {
    int64_t *raw;
    float *real;
} Sums;

typedef enum { WATCH_ALL, WATCH_DRIFT, WATCH_SIGN } WatchKind;

/* A search for the weights that may be due: those that have left their copy behind. */
typedef struct {
    WatchKind kind;
    double threshold; /* for WATCH_DRIFT; a real that the format's fraction can hold */
    void (*visit)(void *context, int64_t node, int64_t input);
    void *context;
} Watch;

typedef struct LayerKernels {
    /* Sets the outputs of the layer's own nodes. */
    void (*forward)(Layer *layer, const Pass *pass);

    /* Sets the deltas of a whole output layer. True if every error is below epsilon. */
    bool (*output_deltas)(const Arithmetic *arithmetic, int64_t nodes, const Word *outputs,
                          const Word *targets, const Marking *marking, Word *deltas);

    /*
     * Adds, for each input, the sum of delta times weight over the layer's own nodes. In float,
     * `share_ends` may mark nodes after which the sum so far is added, and a new one begins.
     */
    void (*weigh)(Layer *layer, const Word *deltas, const bool *share_ends, Sums sums);

    /* The weights or copies that went into the sums count in units of 2^-fraction. */
    void (*hidden_deltas)(const Arithmetic *arithmetic, Range nodes, const Word *outputs, Sums sums,
                          int fraction, double delta_limit, Word *deltas);

    /* True if some weight's change was large enough to count. */
    bool (*learn)(Layer *layer, const Lesson *lesson);

    /*
     * Visits every cell of `copies` that is due, and perhaps others, in no set order. The copies
     * have the layer's nodes, and its inputs without the bias.
     */
    void (*watch)(const Layer *layer, const Matrix *copies, const Watch *watch);

    /* Moves the queue into the sums. NULL in kernels that queue nothing. */
    void (*settle)(Layer *layer);
} LayerKernels;

#endif
