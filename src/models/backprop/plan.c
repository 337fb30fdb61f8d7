#include "models/backprop/plan.h"

#include "machine/lanes.h"
#include "models/backprop/plan_net.h"
#include "models/backprop/units.h"

/* The signed sum of so many products of a weight and a factor of these bits. */
static int product_sum_bits(const Net *net, int64_t terms, int factor_bits) {
    const int product_bits = factor_bits + net->weight_bits - 1;
    return net->keys->format.is_float ? 32 : bits_for_wide((Wide)terms << product_bits) + 1;
}

/* The last layer's outputs leave the machine at the first PN. */
static Transfer activations(const Net *net, int layer) {
    const NodeSet first_pn = {.count = 1, .total = config_replica_pns(net->config)};
    return (Transfer){SEND_BROADCASTS, "activation", net->activation_bits,
                      .from = layer_nodes(net, layer),
                      .to = layer + 1 < net->shape.layers ? layer_nodes(net, layer + 1) : first_pn};
}

static Operations both(Operations first, Operations second) {
    first.products += second.products;
    first.simple += second.simple;
    first.read_bits += second.read_bits;
    first.written_bits += second.written_bits;
    for (int action = 0; action < ACTIONS; action++)
        first.actions[action] += second.actions[action];
    return first;
}

/* A fused PN finishes a whole node as its sum leaves the lanes. Any other takes a second step. */
static void plan_sums(Plan *plan, const Net *net, PlanStep sums, int bits, PlanStep finish) {
    const bool is_own = sums.transfer.pattern != SEND_SUMS;
    if (net->is_fused && is_own && nodes_slices(sums.work.nodes) == 1) {
        sums.work.each = both(sums.work.each, finish.work.each);
        sums.stages = net->sum_stages + finish.stages;
        plan_step(plan, sums);
        return;
    }
    sums.stages = is_own ? net->sum_stages : 0;
    plan_step(plan, sums);
    if (is_own)
        plan_join_slices(plan, sums.phase, sums.work.nodes, bits);
    plan_step(plan, finish);
}

static void plan_forward(Plan *plan, const Net *net, Wait first) {
    Transfer arriving = feed_inputs(net->shape.inputs, net->activation_bits, layer_nodes(net, 0));
    for (int layer = 0; layer < net->shape.layers; layer++) {
        const NodeSet nodes = layer_nodes(net, layer);
        const int64_t weights = shape_fan_in(&net->shape, layer);
        const Operations sum = {.products = weights,
                                .weights = weights,
                                .read_bits = weights * net->weight_bits,
                                .connections = weights,
                                .actions = {[ACT_PRODUCT] = weights, [ACT_ACCUMULATE] = weights}};
        const ActivationKind kind =
            layer + 1 < net->shape.layers ? net->keys->activation : ACTIVATION_SIGMOID;
        const Operations activation = {.simple = net->shifts + activation_cost(kind).steps,
                                       .actions[ACT_FINISH] = 1};
        plan_sums(
            plan, net,
            (PlanStep){.phase = "forward",
                       .waits = layer == 0 ? first : (Wait){0},
                       .transfer = arriving,
                       .work = {nodes, sum}},
            product_sum_bits(net, weights, net->activation_bits),
            (PlanStep){.phase = "forward", .stages = net->is_fused, .work = {nodes, activation}});
        arriving = activations(net, layer);
    }
    plan_step(plan, (PlanStep){.phase = "forward", .transfer = arriving});
}

/* It has a term from each node above. A delta's sign adds no bit to a product. */
static int partial_bits(const Net *net, int layer) {
    return product_sum_bits(net, fan_out(net, layer), net->delta_bits - 1);
}

/* A hidden layer's sums of delta times weight: by its own nodes, or by those above. */
static PlanStep error_sums(const Net *net, int layer) {
    const bool is_above = net->rule.sending == SEND_PARTIAL_SUMS;
    const int64_t terms = is_above ? net->shape.sizes[layer] : fan_out(net, layer);
    const Operations sum = {.products = terms,
                            .weights = terms,
                            .read_bits =
                                terms * (is_above ? net->weight_bits : net->rule.copy_bits),
                            .actions = {[ACT_BACK] = terms, [ACT_ACCUMULATE] = terms}};
    const Transfer transfer =
        is_above ? downward(net, SEND_SUMS, "partial", layer, partial_bits(net, layer))
                 : downward(net, SEND_BROADCASTS, "delta", layer, net->delta_bits);
    return (PlanStep){.phase = "backward",
                      .transfer = transfer,
                      .work = {layer_nodes(net, is_above ? layer + 1 : layer), sum}};
}

static Operations delta_operations(const Net *net, ActivationCost cost) {
    return (Operations){.products = cost.slope_products,
                        .simple = cost.slope_steps + net->shifts,
                        .actions[ACT_DELTA] = 1};
}

/* Each PN that holds a slice of a node needs its delta. */
static void plan_deltas_to_slices(Plan *plan, const Net *net, int layer) {
    plan_tell_slices(plan, "backward", "delta", layer_nodes(net, layer), net->delta_bits);
}

static void plan_backward(Plan *plan, const Net *net) {
    const int top = net->shape.layers - 1;
    const Operations hidden = delta_operations(net, activation_cost(net->keys->activation));
    /* The cross-entropy cancels the sigmoid's slope. An output first takes itself from its target.
     */
    Operations output =
        delta_operations(net, net->keys->loss == LOSS_SQUARED ? activation_cost(ACTIVATION_SIGMOID)
                                                              : (ActivationCost){0});
    output.simple++;
    plan_step(plan, (PlanStep){.phase = "backward",
                               .waits.only_to_work = true,
                               .transfer = feed("target", net->shape.sizes[top],
                                                net->activation_bits, layer_nodes(net, top))});
    plan_step(plan, (PlanStep){.phase = "backward",
                               .stages = net->delta_stages,
                               .work = {layer_nodes(net, top), output}});
    plan_deltas_to_slices(plan, net, top);
    for (int layer = top - 1; layer >= 0; layer--) {
        plan_sums(plan, net, error_sums(net, layer), partial_bits(net, layer),
                  (PlanStep){.phase = "backward",
                             .stages = net->delta_stages,
                             .work = {layer_nodes(net, layer), hidden}});
        plan_deltas_to_slices(plan, net, layer);
    }
}

/* Each delta is scaled by the rate, and each weight's sum takes one product. */
static Operations gradient_operations(const Net *net, int layer) {
    const int64_t weights = summed(net, layer);
    const int64_t deltas = 1 + weights - shape_fan_in(&net->shape, layer);
    /* Fused lanes turn to their next node after each chunk, and so scale its delta again. */
    const bool takes_turns =
        net->is_fused && net->shape.sizes[layer] > config_clusters(net->config);
    const int64_t chunks = takes_turns ? divide_up(weights, net->config->machine.lanes) : 1;
    return (Operations){.products = deltas + weights,
                        .weights = weights,
                        .simple = deltas * net->shifts,
                        .read_bits = weights * net->sum_bits,
                        .written_bits = weights * net->sum_bits,
                        .actions = {[ACT_AIM] = max64(deltas, chunks),
                                    [ACT_STEP] = weights,
                                    [ACT_COLLECT] = net->sum_bits > 0 ? weights : 0}};
}

/*
 * A weight's sum is rescaled and added; so is its last change, after a product with momentum. Guard
 * bits are added too, and then shifted off the change.
 */
static Operations update_operations(const Net *net, int layer) {
    const int64_t weights = learners(net, layer), checks = copied(net, layer);
    const int terms = 1 + net->repeats + net->guards;
    const int64_t kept = weights * (net->weight_bits + net->momentum_bits + net->sum_bits);
    return (Operations){
        .products = weights * net->repeats,
        .weights = weights,
        .simple = weights * (terms * (net->shifts + 1) + (net->keys->noise_bits > 0)) +
                  checks * net->rule.check_cycles,
        .read_bits = kept + (net->rule.remembers ? checks * net->rule.copy_bits : 0),
        .written_bits = kept,
        .actions = {[ACT_MOVE] = weights, [ACT_CHECK] = net->rule.check_cycles > 0 ? checks : 0}};
}

/* A fused lane applies a lone gradient in the pass that finds it. */
static bool updates_at_once(const Net *net) {
    return net->is_fused && net->keys->accumulate == 1;
}

static Operations learning_operations(const Net *net, int layer) {
    return both(update_operations(net, layer), gradient_operations(net, layer));
}

static void plan_copies(Plan *plan, const Net *net, int layer) {
    const int address_bits =
        bits_for(net->shape.sizes[layer] - 1) + bits_for(fan_out(net, layer) - 1);
    PlanStep step = {.phase = "propagate",
                     .period = net->keys->accumulate,
                     .stream = layer,
                     .transfer = downward(net, SEND_PAIRS, "weight", layer, net->rule.copy_bits)};
    if (net->rule.sending == SEND_WHEN_DUE) {
        step.when = WHEN_LOGGED;
        step.transfer.bits += address_bits;
        step.transfer.is_unpacked = net->is_fused; /* a PN finds one in a cycle, and stores one */
    }
    if (net->rule.sending == SEND_WHEN_DUE || net->rule.sending == SEND_EVERY_UPDATE)
        plan_step(plan, step);
}

/* A row goes up through the layers and down again, and each keeps what its gradient will need. */
static void plan_rows_under_way(Plan *plan, const Net *net, int layer) {
    const NodeSet nodes = layer_nodes(net, layer);
    const int64_t deltas_above =
        net->is_fused ? held(net, fan_out(net, layer)) * net->delta_bits : 0;
    const int64_t inputs = held(net, shape_fan_in(&net->shape, layer) - 1);
    const NodeSet holders = nodes_holders(nodes, config_replica_pns(net->config));
    plan_hold_rows(plan, "activations", nodes, net->activation_bits + net->delta_bits,
                   HELD_IN_FLIGHT);
    plan_hold_rows(plan, "activations", holders, inputs * net->activation_bits,
                   layer == 0 ? HELD_OWN : HELD_IN_FLIGHT);
    plan_hold(plan, "activations", holders, deltas_above);
}

static void plan_memory(Plan *plan, const Net *net, int layer) {
    const NodeSet nodes = layer_nodes(net, layer);
    plan_hold(plan, "weights", nodes,
              held(net, shape_fan_in(&net->shape, layer)) * net->weight_bits);
    plan_hold(plan, "momentum", nodes, held(net, learners(net, layer)) * net->momentum_bits);
    plan_hold(plan, "sums", nodes, held(net, learners(net, layer)) * net->sum_bits);
    if (net->rule.sending != SEND_PARTIAL_SUMS)
        plan_hold(plan, "copies", nodes, held(net, fan_out(net, layer)) * net->rule.copy_bits);
    if (net->rule.remembers)
        plan_hold(plan, "last_sent", nodes, held(net, copied(net, layer)) * net->rule.copy_bits);
    if (compresses(net->keys))
        plan_hold(plan, "held_back", nodes, held(net, summed(net, layer)) * net->sum_bits);
    if (has_stripes(net->keys))
        plan_hold(plan, "held_back", stripe_nodes(net, layer),
                  held(net, summed(net, layer)) * net->sum_bits);
    if (net->is_fused && net->rule.sending == SEND_WHEN_DUE)
        plan_hold(plan, "due_marks", nodes, held(net, copied(net, layer)));
    if (net->rows > 1 || net->is_fused)
        plan_rows_under_way(plan, net, layer);
}

static void plan_row(Plan *plan, const Net *net) {
    plan_forward(plan, net, (Wait){.only_to_work = true, "gradient", net->rows});
    plan_backward(plan, net);
    plan_share_rows(plan, net->config, "gradient",
                    feed_inputs(net->shape.inputs, net->activation_bits, layer_nodes(net, 0)));
    if (!updates_at_once(net))
        plan_every_layer(plan, net, (PlanStep){.phase = "gradient", .stages = net->update_stages},
                         gradient_operations);
}

static void plan_scheduled(Plan *plan, const Net *net, const Schedule *schedule, int fraction) {
    const int bits = plan->is_float ? 32 : net->is_fused ? parameter_bits(schedule, fraction) : 16;
    Transfer transfer = feed("parameter", 1, bits, layer_nodes(net, 0));
    NodeSet *above;
    if (ARENA_NEW(plan->arena, above, net->shape.layers) != PNSIM_OK)
        return;
    for (int layer = 1; layer < net->shape.layers; layer++)
        above[transfer.also_count++] = layer_nodes(net, layer);
    transfer.also_to = above;
    plan_step(plan, (PlanStep){.phase = "parameters",
                               .when = WHEN_SCHEDULED,
                               .schedule = schedule,
                               .waits.only_to_work = true,
                               .transfer = transfer});
}

static void plan_net(Plan *plan, const Net *net) {
    const int hidden = net->shape.layers - 1;
    /* A fused PN that takes single copies gets the first ones along with the weights. */
    const bool is_untimed = net->is_fused && net->rule.sending == SEND_WHEN_DUE;
    for (int layer = 0; layer < hidden && net->rule.needs_setup; layer++)
        plan_step(plan, (PlanStep){.phase = "reset",
                                   .when = WHEN_RESET,
                                   .is_untimed = is_untimed,
                                   .transfer = downward(net, SEND_PAIRS, "setup", layer,
                                                        net->rule.copy_bits)});
    plan_scheduled(plan, net, &net->keys->rate, (int)net->keys->rate_bits);
    plan_scheduled(plan, net, &net->keys->momentum, MOMENTUM_FRACTION);
    plan_row(plan, net);
    if (net->keys->replicas > 1)
        backprop_plan_all_reduce(plan, net);
    plan_every_layer(plan, net,
                     (PlanStep){.phase = "update",
                                .period = net->keys->accumulate,
                                .stages = updates_at_once(net) ? net->update_stages : 0},
                     updates_at_once(net) ? learning_operations : update_operations);
    for (int layer = 0; layer < hidden; layer++)
        plan_copies(plan, net, layer);
    for (int layer = 0; layer < net->shape.layers; layer++)
        plan_memory(plan, net, layer);
}

/* No row comes back, so a layer holds only the rows in hand and those that are coming in. */
static void plan_use(Plan *plan, const Net *net, int64_t rows) {
    plan_forward(plan, net, plan_inference(plan, net->config, rows, "forward"));
    for (int layer = 0; layer < net->shape.layers; layer++) {
        const NodeSet nodes = layer_nodes(net, layer);
        const int64_t weights = shape_fan_in(&net->shape, layer);
        plan_hold(plan, "weights", nodes, held(net, weights) * net->weight_bits);
        plan_hold_rows(plan, "activations", nodes, net->activation_bits, HELD_IN_HAND);
        plan_hold_rows(plan, "activations", nodes_holders(nodes, config_replica_pns(net->config)),
                       held(net, weights - 1) * net->activation_bits, HELD_IN_HAND);
    }
}

static void find_widths(Net *net) {
    const BackpropConfig *keys = net->keys;
    const bool is_float = keys->format.is_float;
    net->shifts = !is_float;
    net->weight_bits = format_bits(keys->format);
    net->activation_bits = is_float ? 32 : (int)keys->activation_bits;
    net->delta_bits = is_float ? 32 : (int)keys->delta_bits;
    net->repeats = has_momentum(keys);
    const int guard_bits = arithmetic_of(keys).guard_bits;
    net->guards = guard_bits > 0;
    net->momentum_bits = net->repeats ? net->weight_bits : guard_bits;
    /* A lone term stays in a register. A scaled delta has eight more bits than a delta. */
    const int exact = net->delta_bits + 8 + net->activation_bits + bits_for(keys->accumulate - 1);
    net->sum_bits = keys->accumulate == 1 ? 0 : is_float ? 32 : exact;
}

/* These are the registers of tools/verilog/backprop. */
static void find_stages(Net *net) {
    net->sum_stages = 1;
    /* A sigmoid's slope takes two products. */
    net->delta_stages = has_sigmoid_slope(net->keys) ? 3 : 1;
    /* The rate scales a node's delta before the lanes can start. */
    net->update_stages = 2;
}

Status backprop_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan) {
    TRY(model_refuse_tiles(config));
    Net net = {.config = config,
               .keys = &config->backprop,
               .rule = propagation_traits(config),
               .shape = network_shape(config, schema),
               .is_fused = lanes_are_fused(&config->machine)};
    TRY(backprop_check_stripes(&net));
    find_widths(&net);
    if (net.is_fused)
        find_stages(&net);
    const int64_t group = net.keys->pipeline ? net.keys->accumulate / net.keys->replicas : 1;
    Plan *made;
    TRY(plan_create(net.weight_bits, net.activation_bits, net.keys->format.is_float, arena, &made));
    net.rows = plan_group(made, config, group, 2 * (int64_t)net.shape.layers);
    made->sum_bits = product_sum_bits(&net, net.shape.widest, net.activation_bits);
    if (machine_learns(&config->machine))
        plan_net(made, &net);
    else
        plan_use(made, &net, schema->rows);
    backprop_plan_units(made, config, &net.shape, net.sum_bits);
    *plan = made;
    return arena_status(arena);
}
