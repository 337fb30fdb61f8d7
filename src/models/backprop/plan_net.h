/* The parts of the plan share this view of the network: its widths, and where its nodes lie. */
#ifndef MODELS_BACKPROP_PLAN_NET_H
#define MODELS_BACKPROP_PLAN_NET_H

#include "machine/plan.h"
#include "models/backprop/rule.h"
#include "models/backprop/settings.h"

typedef struct {
    const Config *config;
    const BackpropConfig *keys;
    RuleTraits rule;
    NetworkShape shape;
    int weight_bits, activation_bits, delta_bits;
    int momentum_bits, sum_bits; /* held for each weight that learns; 0 where none is needed */
    bool repeats, guards;        /* whether there is momentum, and whether there are guard bits */
    int shifts;                  /* a rescaling takes a cycle in fixed point, and none in float */
    bool is_fused;
    int64_t sum_stages, delta_stages, update_stages; /* of a fused PN's passes; else 0 */
    int64_t rows;                                    /* in flight */
} Net;

static inline NodeSet layer_nodes(const Net *net, int layer) {
    const MachineConfig *machine = &net->config->machine;
    return nodes_placed(nodes_of_layer(machine, net->shape.sizes, net->shape.layers, layer),
                        net->config);
}

/* Counts those of a node's values that one PN holds. */
static inline int64_t held(const Net *net, int64_t values) {
    return slice_size(&net->config->machine, values);
}

static inline int64_t fan_out(const Net *net, int layer) {
    return layer + 1 < net->shape.layers ? net->shape.sizes[layer + 1] : 0;
}

static inline int64_t mirrored(const Net *net, int layer) {
    return net->rule.mirrors ? fan_out(net, layer) : 0;
}

/* The weights that a node updates. */
static inline int64_t learners(const Net *net, int layer) {
    return shape_fan_in(&net->shape, layer) + mirrored(net, layer);
}

/* Of those, the ones that it sums. A mirror cannot repeat a choice among another node's sums. */
static inline int64_t summed(const Net *net, int layer) {
    return compresses(net->keys) ? shape_fan_in(&net->shape, layer) : learners(net, layer);
}

/* The weights of a node that the layer below has copies of. */
static inline int64_t copied(const Net *net, int layer) {
    return layer > 0 ? net->shape.sizes[layer - 1] : 0;
}

/* From the layer above a hidden one, down to it. */
static inline Transfer downward(const Net *net, Pattern pattern, const char *kind, int layer,
                                int bits) {
    return (Transfer){pattern, kind, bits, .from = layer_nodes(net, layer + 1),
                      .to = layer_nodes(net, layer)};
}

/* Every replica counts as owning as many of a layer's nodes as the one that owns the most. */
static inline NodeSet stripe_nodes(const Net *net, int layer) {
    NodeSet nodes = layer_nodes(net, layer);
    nodes.offset /= net->keys->replicas;
    nodes.count = divide_up(nodes.count, net->keys->replicas);
    nodes.total = divide_up(nodes.total, net->keys->replicas);
    return nodes;
}

/* All layers at once, since none waits for another. */
static inline void plan_every_layer(Plan *plan, const Net *net, PlanStep step,
                                    Operations (*operations)(const Net *net, int layer)) {
    Work *work;
    if (ARENA_NEW(plan->arena, work, net->shape.layers) != PNSIM_OK)
        return;
    for (int layer = 0; layer < net->shape.layers; layer++)
        work[layer] = (Work){layer_nodes(net, layer), operations(net, layer)};
    step.work = work[0];
    step.more_work = work + 1;
    step.more_count = net->shape.layers - 1;
    plan_step(plan, step);
}

/* Adds the steps in which replicas share their gradients. */
void backprop_plan_all_reduce(Plan *plan, const Net *net);

/* Refuses stripes that would take too many packets. */
Status backprop_check_stripes(const Net *net);

#endif
