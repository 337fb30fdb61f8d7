/* Builds a rank's part of a network. */
#include "models/backprop/network.h"

/* Rows go forward in blocks of about this many values, to share broadcasts and weights. */
enum { BLOCK_VALUES = 1 << 16, LEAST_BLOCK = 4 };

static NodeSet placement_of(const ModelSetup *setup, const NetworkShape *shape, int layer) {
    return nodes_of_layer(&setup->config->machine, shape->sizes, shape->layers, layer);
}

/* This rank's nodes of a layer, by their inputs and the bias. */
static Area own_area(const ModelSetup *setup, const NetworkShape *shape, int layer) {
    return (Area){
        partition_layer(setup->partition, placement_of(setup, shape, layer), setup->partition.rank),
        {0, shape_fan_in(shape, layer)}};
}

static Area wanted_area(const ModelSetup *setup, const NetworkShape *shape, int hidden_layer) {
    return (Area){{0, shape->sizes[hidden_layer + 1]}, own_area(setup, shape, hidden_layer).nodes};
}

/* Replicas add their sums before they apply them, so on the host a mirror takes the new weights. */
static Status find_host_rule(const Config *config, const PropagationRule **rule) {
    TRY(rule_find(config, rule));
    if ((*rule)->traits.mirrors && config->backprop.replicas > 1)
        *rule = &exact_rule;
    return PNSIM_OK;
}

/* It goes by the machine's rule, which may send nothing where the host's does. */
static bool loses_messages(const Config *config) {
    const Sending sending = propagation_traits(config).sending;
    return config->faults.lost_messages > 0 &&
           (sending == SEND_EVERY_UPDATE || sending == SEND_WHEN_DUE);
}

double backprop_bytes(const ModelSetup *whole) {
    const TeamLayout layout = team_layout(whole->partition, whole->config->backprop.replicas);
    const ModelSetup *setup = &(ModelSetup){
        .config = whole->config, .schema = whole->schema, .partition = layout.partition};
    const NetworkShape shape = network_shape(setup->config, setup->schema);
    const Arithmetic arithmetic = arithmetic_of(&setup->config->backprop);
    const PropagationRule *rule;
    const RuleTraits traits =
        find_host_rule(setup->config, &rule) == PNSIM_OK ? rule->traits : (RuleTraits){0};
    const bool alone = layout.partition.ranks == 1;
    const bool is_lossy = loses_messages(setup->config);
    const bool has_copies = is_lossy || (traits.sending != SEND_PARTIAL_SUMS &&
                                         !(alone && traits.sending == SEND_EVERY_UPDATE));
    const bool spares = may_lose_nodes(setup->config) && arithmetic.noise_bits > 0;
    double bytes = 0;
    int64_t cells = 0;
    for (int layer = 0; layer < shape.layers; layer++) {
        const Area own = own_area(setup, &shape, layer);
        bytes += layer_bytes(&arithmetic, own, true);
        cells += matrix_cells(own);
        if (layer > 0 && has_copies)
            bytes +=
                layer_bytes(&arithmetic, wanted_area(setup, &shape, layer - 1), traits.mirrors);
        const int records = (!alone && traits.sending == SEND_WHEN_DUE) + is_lossy;
        bytes += (spares + (layer > 0 ? records : 0)) * layer_bytes(&arithmetic, own, false);
    }
    return bytes + replicas_bytes(setup->config, layout, &shape, cells);
}

static Status create_activations(Network *network, int64_t count, bool feeds_layer,
                                 Activations *activations) {
    *activations = (Activations){.count = count, .stride = round_up(count + 1, TILE)};
    TRY(ARENA_NEW(network->setup.arena, activations->values, network->block * activations->stride));
    for (int64_t row = 0; feeds_layer && row < network->block; row++)
        activations_row(activations, row)[count] = arithmetic_bias(&network->arithmetic);
    return PNSIM_OK;
}

static Status create_slices(const ModelSetup *setup, NodeSet placement, Slices *slices) {
    const int ranks = setup->transport->ranks;
    TRY(ARENA_NEW(setup->arena, slices->starts, ranks + 1));
    for (int rank = 0; rank < ranks; rank++)
        slices->starts[rank + 1] = range_end(partition_layer(setup->partition, placement, rank));
    return PNSIM_OK;
}

static Status create_stage(Network *network, const NetworkShape *shape, int layer) {
    const ModelSetup *setup = &network->setup;
    Stage *stage = &network->stages[layer];
    stage->inputs = layer ? &stage[-1].outputs : &network->inputs;
    TRY(create_slices(setup, placement_of(setup, shape, layer), &stage->slices));
    TRY(create_activations(network, shape->sizes[layer], layer < shape->layers - 1,
                           &stage->outputs));
    TRY(ARENA_NEW(setup->arena, stage->deltas, stage->outputs.stride));
    TRY(layer_create(&network->arithmetic, own_area(setup, shape, layer), true, setup->arena,
                     &stage->own));
    if (layer == shape->layers - 1)
        stage->own.activation = &network->arithmetic.output;
    return PNSIM_OK;
}

static Status create_fan_out(Network *network, const NetworkShape *shape, int layer) {
    const ModelSetup *setup = &network->setup;
    Stage *stage = &network->stages[layer], *above = stage + 1;
    stage->fan_out = (FanOut){.setup = setup,
                              .rule = network->rule,
                              .layer = layer,
                              .above = &above->own,
                              .placement = placement_of(setup, shape, layer + 1),
                              .wanted = wanted_area(setup, shape, layer),
                              .parcels = &network->parcels,
                              .loses_messages = loses_messages(setup->config),
                              .format = network->arithmetic.format};
    TRY(block_send_create(setup->transport, above->slices, stage->slices, setup->arena,
                          &stage->fan_out.blocks));
    return network->rule->steps->create(&stage->fan_out);
}

static Status create_parts(Network *network) {
    const ModelSetup *setup = &network->setup;
    const NetworkShape shape = network_shape(setup->config, setup->schema);
    Arena *arena = setup->arena;
    network->arithmetic = arithmetic_of(&setup->config->backprop);
    network->layers = shape.layers;
    network->block =
        round_up(clamp64(BLOCK_VALUES / (shape.widest + 1), 1, MOST_BLOCK), LEAST_BLOCK);
    TRY(find_host_rule(setup->config, &network->rule));
    TRY(arithmetic_prepare(&network->arithmetic, setup->isa, arena));
    TRY(layer_broadcast_create(setup->transport, network->block * shape.widest, arena,
                               &network->broadcast));
    TRY(sparse_send_create(setup->transport, arena, &network->parcels));
    TRY(create_activations(network, shape.inputs, true, &network->inputs));
    TRY(ARENA_NEW(arena, network->stages, shape.layers));
    for (int layer = 0; layer < shape.layers; layer++)
        TRY(create_stage(network, &shape, layer));
    for (int layer = 0; layer < shape.layers - 1; layer++)
        TRY(create_fan_out(network, &shape, layer));
    if (may_lose_nodes(setup->config))
        TRY(lost_nodes_create(network, &shape));

    const int64_t outputs = network_top(network)->outputs.stride;
    TRY(ARENA_NEW(arena, network->targets, outputs));
    TRY(ARENA_NEW(arena, network->squared_errors, outputs));
    TRY(ARENA_NEW(arena, network->sums.raw, round_up(shape.widest + 1, TILE)));
    TRY(ARENA_NEW(arena, network->team_offsets, network->adder.layout.count + 1));
    TRY(ARENA_NEW(arena, network->last_moved, shape.layers));
    return setup->config->backprop.replicas > 1 ? replicas_create(network, &shape) : PNSIM_OK;
}

Status backprop_create(const ModelSetup *setup, Model **model) {
    const BackpropConfig *backprop = &setup->config->backprop;
    const TeamLayout layout = team_layout(setup->partition, backprop->replicas);
    Network *network;
    TRY(transport_agree(setup->transport, ARENA_NEW(setup->arena, network, 1)));
    *model = (Model *)network;
    TRY(teams_open(setup->transport, layout, &network->teams));
    network->adder = (Adder){.config = setup->config,
                             .rule = gradient_rule(backprop),
                             .layout = layout,
                             .events = setup->events};
    network->setup = *setup;
    network->setup.transport = network->teams.team;
    network->setup.partition = layout.partition;
    if (layout.index > 0) /* all replicas renew the same copies */
        network->setup.events = NULL;
    return create_parts(network);
}

void backprop_destroy(Model *model) {
    teams_close(&((Network *)model)->teams);
}
