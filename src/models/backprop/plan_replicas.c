/* What it takes for replicas to share their gradients. */
#include "models/backprop/gradient.h"
#include "models/backprop/plan_net.h"

static GradientCost gradient_cost(const Net *net, int layer) {
    return gradient_rule(net->keys)->cost(net->config, summed(net, layer), net->sum_bits);
}

/* Each sum joins what was held back, and what is not sent is stored again. */
static Operations choosing_operations(const Net *net, int layer) {
    const int64_t weights = summed(net, layer);
    Operations operations = gradient_cost(net, layer).choosing;
    operations.actions[ACT_CHECK] = operations.simple;
    operations.actions[ACT_COLLECT] = weights;
    operations.actions[ACT_DIVIDE] = operations.divisions * net->sum_bits;
    operations.weights = weights;
    operations.simple += weights;
    operations.read_bits += 2 * weights * net->sum_bits;
    operations.written_bits += 2 * weights * net->sum_bits;
    return operations;
}

/* An owner adds what all replicas send, and chooses again. Each weight then takes its one term. */
static void plan_stripes(Plan *plan, const Net *net, int layer, PlanStep step) {
    Operations owning = choosing_operations(net, layer);
    owning.simple += gradient_cost(net, layer).adding.simple;
    owning.actions[ACT_COLLECT] += gradient_cost(net, layer).adding.simple;
    step.transfer.combining = TO_STRIPES;
    step.work = (Work){stripe_nodes(net, layer), owning};
    plan_step(plan, step);
    step.transfer.combining = FROM_STRIPES;
    step.work = (Work){layer_nodes(net, layer),
                       {.simple = summed(net, layer), .actions[ACT_COLLECT] = summed(net, layer)}};
    plan_step(plan, step);
}

void backprop_plan_all_reduce(Plan *plan, const Net *net) {
    const BackpropConfig *keys = net->keys;
    const PlanStep blank = {.phase = "all_reduce", .period = keys->accumulate};
    if (compresses(keys))
        plan_every_layer(plan, net, blank, choosing_operations);
    for (int layer = 0; layer < net->shape.layers; layer++) {
        const GradientCost cost = gradient_cost(net, layer);
        const NodeSet nodes = layer_nodes(net, layer);
        PlanStep step = blank;
        step.transfer =
            (Transfer){SEND_ALL_REDUCE, "gradient", cost.bits, cost.count, .from = nodes};
        step.transfer.combining = compresses(keys) ? PASS_ALL_ON : ADD_ON_THE_WAY;
        if (has_stripes(keys)) {
            plan_stripes(plan, net, layer, step);
            continue;
        }
        if (gradient_rule(keys)->threshold) { /* such a step has messages or work, never both */
            step.when = WHEN_LOGGED;
            step.stream = gradient_stream(net->shape.layers, layer);
            plan_step(plan, step);
            step = blank;
        }
        step.work = (Work){nodes, cost.adding};
        step.work.each.weights = step.work.each.actions[ACT_COLLECT] = cost.adding.simple;
        plan_step(plan, step);
    }
    for (int layer = 0; layer < net->shape.layers; layer++) {
        if (summed(net, layer) == learners(net, layer))
            continue;
        PlanStep step = blank;
        step.transfer = downward(net, SEND_PAIRS, "gradient", layer, net->sum_bits);
        plan_step(plan, step);
    }
}

/* Every packet to an owner is routed, even where its time is only bounded. */
Status backprop_check_stripes(const Net *net) {
    const int64_t most_packets = 10000000, replicas = net->keys->replicas;
    for (int layer = 0; has_stripes(net->keys) && layer < net->shape.layers; layer++) {
        const int64_t packets = replicas * min64(net->shape.sizes[layer], net->config->machine.pns);
        if (packets > most_packets)
            return CONFIG_INVALID(net->config, &net->keys->replicas,
                                  "a layer's stripes would take %.2g packets, but the limit is "
                                  "1e7; use fewer replicas, or set backprop.stripes to false",
                                  (double)packets);
    }
    return PNSIM_OK;
}
