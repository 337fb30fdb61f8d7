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

static inline Sum sum_of_real(float real) {
    return (uint32_t)(Word){.real = real}.raw;
}

static inline float sum_real(Sum sum) {
    return (Word){.raw = (int32_t)sum}.real;
}

/* One node's sums, the bias last. */
typedef struct {
    Sum *sums;
    int64_t count;
    bool is_float;
} SumRow;

/* Itself a Sum. Sizes compare as integers, in float too. */
static inline Sum sum_size(SumRow row, int64_t input) {
    const Sum sum = row.sums[input];
    return row.is_float ? sum & INT32_MAX : max64(sum, -sum);
}

static inline void sum_add(SumRow row, int64_t input, Sum term) {
    Sum *sum = &row.sums[input];
    *sum = row.is_float ? sum_of_real(sum_real(*sum) + sum_real(term)) : *sum + term;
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
    Sum *row, *totals, *scratch; /* for a node, for a band of nodes, and for `choose` */
    int64_t *message, *starts;   /* of a band; where each team's part begins */
} Adder;

/* One layer's sums, on one rank. */
typedef struct {
    Matrix *replicas; /* per replica of this team; NULL where all add straight to `total` */
    Matrix *total;
    int stream;
    int64_t presentation;
} LayerSums;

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
    bool is_logged; /* how many sparse values it sends depends on the data */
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

/* Room for nodes of up to `fan_in` weights. */
Status compression_create(Adder *adder, int64_t fan_in, Arena *arena);
double compression_bytes(int64_t replicas, int64_t fan_in);

/* Every replica's message goes to all, and each adds them in the order of the replicas. */
void add_up_compressed(Adder *adder, LayerSums sums);

/* A sparse message has an address and a value for each sum that it carries. */
enum { SPARSE_WORDS = 2 };

static inline int64_t sparse_take(SumRow held, int64_t input, int64_t *words) {
    words[0] = input;
    words[1] = held.sums[input];
    held.sums[input] = 0;
    return SPARSE_WORDS;
}

void sparse_add(SumRow total, const int64_t *words, int64_t count);

static inline int sparse_bits(int64_t weights, int sum_bits) {
    return bits_for(weights - 1) + sum_bits;
}

#endif
