/* Gradient rules: what a replica sends of its sums when a group ends. */
#ifndef MODELS_BACKPROP_GRADIENT_H
#define MODELS_BACKPROP_GRADIENT_H

#include "exchange/all_reduce.h"
#include "exchange/teams.h"
#include "kernels/layer.h"
#include "machine/event.h"
#include "machine/plan.h"

/* A weight's sum. A float lies in the low half of `raw`, whose high half is then zero. */
typedef int64_t Sum;

/* The integers of all replicas together stay within this. */
#define SUM_LIMIT (INT64_C(1) << 62)

static inline Sum sum_of_real(float real) {
    return (uint32_t)(Word){.real = real}.raw;
}

static inline float sum_real(Sum sum) {
    return (Word){.raw = (int32_t)sum}.real;
}

/* One node's sums where they lie in a matrix, the bias last. */
typedef struct {
    void *cells;
    int64_t count;
    int64_t limit; /* integers saturate here when read, so that no total can wrap */
    bool is_float;
} SumRow;

static inline SumRow sum_row(const Matrix *matrix, int64_t node, int64_t limit) {
    return (SumRow){matrix_cell(matrix, node, 0), matrix->held.inputs.count, limit,
                    matrix->cell_bytes == sizeof(float)};
}

static inline void sum_set(SumRow row, int64_t input, Sum sum) {
    if (row.is_float)
        ((float *)row.cells)[input * TILE] = sum_real(sum);
    else
        ((int64_t *)row.cells)[input * TILE] = sum;
}

static inline Sum sum_at(SumRow row, int64_t input) {
    if (row.is_float)
        return sum_of_real(((const float *)row.cells)[input * TILE]);
    int64_t *cell = &((int64_t *)row.cells)[input * TILE];
    if (*cell > row.limit || *cell < -row.limit)
        *cell = clamp64(*cell, -row.limit, row.limit);
    return *cell;
}

/* A size is itself a Sum. Sizes compare as integers, in float too. */
static inline Sum sum_size(SumRow row, int64_t input) {
    const Sum sum = sum_at(row, input);
    return row.is_float ? sum & INT32_MAX : max64(sum, -sum);
}

static inline void sum_add(SumRow row, int64_t input, Sum term) {
    const Sum sum = sum_at(row, input);
    sum_set(row, input, row.is_float ? sum_of_real(sum_real(sum) + sum_real(term)) : sum + term);
}

/* What the replicas of one rank need to add their sums to those of all others. */
typedef struct {
    const Config *config;
    const struct GradientRule *rule;
    TeamLayout layout;
    AllReducer reducer; /* among this rank's twins */
    EventLog *events;
    float **terms; /* per replica of this team */

    /* Where the rule compresses. */
    Sum *scratch;              /* for `choose`: one per weight of a node */
    int64_t *message, *starts; /* of a band; where each team's part begins */
    int64_t message_room;
} Adder;

/* One layer's sums, on one rank. */
typedef struct {
    Matrix *replicas; /* per replica of this team; NULL where all add straight to `total` */
    Matrix *total;
    Matrix *stripe; /* what this team has held back of the totals that it owns */
    int stream;
    int64_t presentation;
} LayerSums;

/* The streams of logged all-reduces follow those of the hidden layers' copies. */
static inline int gradient_stream(int layers, int layer) {
    return layers - 1 + layer;
}

/* What a node of one replica sends and does in an all-reduce. */
typedef struct {
    int64_t count;
    int bits;
    Operations choosing, adding;
} GradientCost;

typedef struct GradientRule {
    /* Collective among twins. Leaves in each replica's sums what it has held back. */
    void (*add_up)(Adder *adder, LayerSums sums);
    GradientCost (*cost)(const Config *config, int64_t weights, int sum_bits);

    /* The rest is for add_up_compressed. */

    /* Takes what it sends out of `held`. Returns the words written: at most two a sum. */
    int64_t (*choose)(const Adder *adder, SumRow held, int64_t *words);
    void (*add)(SumRow total, const int64_t *words, int64_t count);
    /* If set, no sum up to this size is sent, and so the count of values depends on the data. */
    Sum (*threshold)(const BackpropConfig *backprop);
} GradientRule;

extern const GradientRule exact_gradient, sign_gradient, threshold_gradient, top_k_gradient;

static inline const GradientRule *gradient_rule(const BackpropConfig *backprop) {
    static const GradientRule *const rules[] = {[GRADIENT_EXACT] = &exact_gradient,
                                                [GRADIENT_SIGN] = &sign_gradient,
                                                [GRADIENT_THRESHOLD] = &threshold_gradient,
                                                [GRADIENT_TOP_K] = &top_k_gradient};
    return rules[backprop->gradient];
}

/* ---- compression.c: what the rules that hold something back share ---- */

/* Makes room for nodes of up to `fan_in` weights. */
Status compression_create(Adder *adder, int64_t fan_in, Arena *arena);
double compression_bytes(int64_t replicas, int teams, int64_t fan_in);

/* Every replica's message goes to all, and each adds them in the order of the replicas. */
void add_up_compressed(Adder *adder, LayerSums sums);

/* A sparse message has an address and a value for each sum that it carries. */
enum { SPARSE_WORDS = 2 };

static inline int64_t sparse_take(SumRow held, int64_t input, int64_t *words) {
    words[0] = input;
    words[1] = sum_at(held, input);
    sum_set(held, input, 0);
    return SPARSE_WORDS;
}

void sparse_add(SumRow total, const int64_t *words, int64_t count);

static inline int sparse_bits(int64_t weights, int sum_bits) {
    return bits_for(weights - 1) + sum_bits;
}

/* ---- stripes.c ---- */

/* A message of signs has the mean size, and then a bit for each sum. */
static inline int64_t sign_words(int64_t sums) {
    return 1 + divide_up(sums, 64);
}

/* Returns the nodes whose totals a team owns, of those that its twins hold. */
static inline Range stripe_of(Range nodes, int teams, int team) {
    const Range share = split_share(nodes.count, teams, (Range){team, 1});
    return (Range){nodes.first + share.first, share.count};
}

void add_up_in_stripes(Adder *adder, LayerSums sums);

#endif
