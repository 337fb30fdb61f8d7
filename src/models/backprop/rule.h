/* Propagation rules: how a hidden node comes to know the weights that its output feeds. */
#ifndef MODELS_BACKPROP_RULE_H
#define MODELS_BACKPROP_RULE_H

#include "exchange/block_send.h"
#include "exchange/sparse_send.h"
#include "kernels/draw.h"
#include "kernels/layer.h"
#include "machine/placement.h"
#include "models/model.h"
#include "pnsim/rule.h"

typedef enum { SEND_EVERY_UPDATE, SEND_WHEN_DUE, SEND_NEVER, SEND_PARTIAL_SUMS } Sending;

/* All that counting and pricing need to know of a propagation rule. */
typedef struct {
    Sending sending;
    bool mirrors;     /* the hidden node's PN repeats each update */
    bool needs_setup; /* the first copies are handed out as messages */
    int copy_bits;    /* of a copy, held or sent; 0 for the weight's own */
    int check_cycles; /* per weight and update, to find whether it is due */
    bool remembers;   /* the sender keeps what it last sent */
} RuleTraits;

typedef struct PropagationRule PropagationRule;

/* The connections from one hidden layer to the layer above, as one rank sees them. */
typedef struct {
    const ModelSetup *setup;
    const PropagationRule *rule;
    int layer;         /* the hidden one */
    Layer *above;      /* this rank's nodes above, with their true weights */
    NodeSet placement; /* of the layer above */
    Area wanted;       /* every node above, by this rank's hidden nodes */
    BlockSend blocks;
    SparseSend *parcels;
    bool loses_messages;

    /* Set by the rule. */
    Layer *copies; /* of `wanted`: what the hidden deltas are found from */
    Format format; /* of the copies */
    int shift;     /* they count for 2^-shift times their value */
    Matrix *held;  /* the copies again, on the side of their weights; or NULL */
    Matrix *sent;  /* what the sender takes them for: `held`, unless messages are lost; or NULL */
    bool *share_ends; /* marks the last node above on each PN; or NULL */
} FanOut;

/* All but `create` may be NULL. */
typedef struct {
    Status (*create)(FanOut *fan_out);
    /* Once, when the first weights are in. */
    void (*reset)(FanOut *fan_out);
    /* Collective: fills the copies from the stored state, before a run begins or resumes. */
    void (*hand_out)(FanOut *fan_out);
    /* Collective: after the layer above has had this lesson. */
    void (*learned)(FanOut *fan_out, const Lesson *lesson, int64_t presentation);
} RuleSteps;

struct PropagationRule {
    const char *name;
    RuleTraits traits;
    const RuleSteps *steps;

    /* Only when_due_steps uses the rest. The first two are as in PnsimRule. */
    double (*follow)(double weight, double copy, double threshold);
    double (*first)(double weight);
    WatchKind watch; /* the weights that `follow` needs to see */
};

extern const PropagationRule exact_rule, sign_rule, threshold_rule, mirror_rule, partial_sum_rule,
    random_rule;

/* The steps of every rule that sends a weight only when its copy changes. */
extern const RuleSteps when_due_steps;

/* The rule that backprop.propagation names. */
Status rule_find(const Config *config, const PropagationRule **rule);

/* These are the traits of a resolved config's backprop.propagation, with `copy_bits` filled in. */
RuleTraits propagation_traits(const Config *config);

/* Gives the shift for copies that are about 1 in size, whatever the weights are. */
int unit_copy_shift(ActivationKind activation, int64_t hidden_nodes);
int fan_out_unit_shift(const FanOut *fan_out);

/* Gives the fan-out zeroed copies of its own. */
Status fan_out_create_copies(FanOut *fan_out, bool learns);

/* Makes a matrix for copies on the side of their weights. */
Status fan_out_create_record(const FanOut *fan_out, Matrix **record);

/* Then makes `held`. A lone rank's copies serve as that. */
Status fan_out_create_held(FanOut *fan_out);

/* Hands out the copies from `held`. */
void fan_out_send_held(FanOut *fan_out);

/* This decides the fate of one layer's messages after one update. */
typedef struct {
    uint64_t key;
    int64_t lost_draws; /* of the 2^32 */
} MessageLoss;

MessageLoss fan_out_loss(const FanOut *fan_out, int64_t presentation);

static inline bool message_arrives(MessageLoss loss, int64_t node, int64_t hidden) {
    return weight_draw(loss.key, node, hidden) >= loss.lost_draws;
}

#endif
