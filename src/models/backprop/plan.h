/*
 * What back propagation asks of the machine. Layers are numbered from 0, the first hidden one.
 * Under SEND_WHEN_DUE, stream l has an event for each copy that changes: `from` a node of layer
 * l + 1, `to` a node of layer l. The ledger drops those that stay within a PN. The streams of
 * logged all-reduces follow.
 */
#ifndef MODELS_BACKPROP_PLAN_H
#define MODELS_BACKPROP_PLAN_H

#include "models/model.h"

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

/* Of backprop.propagation, once the config is resolved. */
RuleTraits propagation_traits(const Config *config);

static inline int gradient_stream(int layers, int layer) {
    return layers - 1 + layer;
}

Status backprop_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan);

#endif
