/* A network as tensors. Copies are stored once, on the side of their weights. */
#include "models/backprop/network.h"

static void get_rows(const Tensor *tensor, Range rows, void *values) {
    matrix_get_rows(tensor->owner, rows, values);
}

static void put_rows(const Tensor *tensor, Range rows, const void *values) {
    matrix_put_rows(tensor->owner, rows, values);
}

static void get_sums(const Tensor *tensor, Range rows, void *values) {
    matrix_get_rows(layer_sums(tensor->owner), rows, values);
}

static void put_sums(const Tensor *tensor, Range rows, const void *values) {
    matrix_put_rows(layer_sums(tensor->owner), rows, values);
}

/* The rows of one replica follow those of the one before. */
static void get_replica_sums(const Tensor *tensor, Range rows, void *values) {
    const Matrix *sums = tensor->owner;
    const int64_t nodes = sums->held.nodes.count;
    for (int64_t row = rows.first; row < range_end(rows); row++)
        matrix_get_rows(&sums[row / nodes], (Range){row % nodes, 1},
                        (char *)values + (row - rows.first) * tensor_row_bytes(tensor));
}

static void put_replica_sums(const Tensor *tensor, Range rows, const void *values) {
    Matrix *sums = tensor->owner;
    const int64_t nodes = sums->held.nodes.count;
    for (int64_t row = rows.first; row < range_end(rows); row++)
        matrix_put_rows(&sums[row / nodes], (Range){row % nodes, 1},
                        (const char *)values + (row - rows.first) * tensor_row_bytes(tensor));
}

/* A table with a row per node of a layer, which the first team holds for all. */
static Tensor per_node(const Network *network, int layer, TensorList *list, const char *folder,
                       Matrix *matrix) {
    return (Tensor){.path = arena_format(list->arena, "%s/layer%d", folder, layer + 1),
                    .unit = "weight",
                    .format = network->arithmetic.format,
                    .rows = network->stages[layer].outputs.count,
                    .columns = matrix->held.inputs.count,
                    .spread = true,
                    .share.range =
                        network->adder.layout.index == 0 ? matrix->held.nodes : (Range){0, 0},
                    .get = get_rows,
                    .put = put_rows,
                    .owner = matrix};
}

static Tensor sums_tensor(Network *network, int layer, TensorList *list) {
    Stage *stage = &network->stages[layer];
    Tensor sums = per_node(network, layer, list, "state/sums", &stage->own.sums);
    sums.unit = "rate x delta x input";
    sums.element = sums.format.is_float ? ELEMENT_WORD : ELEMENT_INT64;
    sums.get = get_sums;
    sums.put = put_sums;
    sums.owner = &stage->own;
    if (!stage->replica_sums)
        return sums;

    const Range replicas = network->adder.layout.replicas, own = stage->own.sums.held.nodes;
    const int64_t nodes = sums.rows;
    sums.rows *= network->setup.config->backprop.replicas;
    sums.share = (Share){.range = {replicas.first * nodes, replicas.count * nodes},
                         .line = {.length = nodes, .range = own}};
    sums.get = get_replica_sums;
    sums.put = put_replica_sums;
    sums.owner = stage->replica_sums;
    return sums;
}

/* Each team holds the rows that it owns. */
static Tensor stripes_tensor(Network *network, int layer, TensorList *list) {
    Matrix *stripe = &network->stages[layer].stripe;
    Tensor stripes = per_node(network, layer, list, "state/stripes", stripe);
    stripes.unit = "rate x delta x input";
    stripes.element = stripes.format.is_float ? ELEMENT_WORD : ELEMENT_INT64;
    stripes.share.range = stripe->held.nodes;
    return stripes;
}

static Tensor copies_tensor(const Network *network, int layer, TensorList *list, const char *folder,
                            Matrix *matrix) {
    Tensor copies = per_node(network, layer, list, folder, matrix);
    copies.format = network->stages[layer - 1].fan_out.format;
    return copies;
}

static void list_layer(Network *network, int layer, TensorList *list) {
    Layer *own = &network->stages[layer].own;
    Tensor weights = per_node(network, layer, list, "weights", &own->weights);
    weights.in_snapshots = true;
    tensor_add(list, weights);
    Tensor momentum = per_node(network, layer, list, "state/momentum", &own->momentum);
    momentum.format.whole -= network->arithmetic.guard_bits;
    momentum.format.fraction += network->arithmetic.guard_bits;
    tensor_add(list, momentum);

    if (network->arithmetic.accumulates)
        tensor_add(list, sums_tensor(network, layer, list));
    if (has_stripes(&network->setup.config->backprop))
        tensor_add(list, stripes_tensor(network, layer, list));
    const FanOut *below = layer > 0 ? &network->stages[layer - 1].fan_out : NULL;
    if (below && below->held)
        tensor_add(list, copies_tensor(network, layer, list, "state/copies", below->held));
    if (below && below->sent && below->sent != below->held)
        tensor_add(list, copies_tensor(network, layer, list, "state/last_sent", below->sent));
}

static void list_lost_nodes(const Network *network, TensorList *list) {
    const Stage *top = network_top(network);
    int64_t *flags = network->stages->is_lost;
    if (flags)
        tensor_add(list, counts_tensor(LOST_NODES_PATH, LOST_NODES_UNIT,
                                       top->is_lost + top->outputs.count - flags, flags));
}

void backprop_list(Model *model, TensorList *list) {
    Network *network = (Network *)model;
    NetworkState *course = &network->course;
    for (int layer = 0; layer < network->layers; layer++)
        list_layer(network, layer, list);
    list_lost_nodes(network, list);
    tensor_add(list, counts_tensor("state/presented", "presentations", 1, &course->presented));
    tensor_add(list, counts_tensor("state/streak", "presentations", 1, &course->streak));
    tensor_add(list, counts_tensor("state/traced", "presentations", 1, &course->traced));
    tensor_add(list, counts_tensor("state/converged", "flag", 1, &course->converged));
    tensor_add(list, counts_tensor("state/last_moved", "presentations", network->layers,
                                   network->last_moved));
    tensor_add(list, (Tensor){.path = "state/squared_errors",
                              .unit = "raw activation squared",
                              .element = ELEMENT_DOUBLE,
                              .rows = network_top(network)->outputs.count,
                              .memory = network->squared_errors});
}

Status backprop_check_state(const Network *network) {
    const NetworkState *course = &network->course;
    if (!is_between(course->presented, 0, network->setup.config->presentations))
        return refuse_state("state/presented");
    if (!is_between(course->streak, 0, course->presented))
        return refuse_state("state/streak");
    if (!is_between(course->traced, 0, course->presented))
        return refuse_state("state/traced");
    for (int layer = 0; layer < network->layers; layer++)
        if (!is_between(network->last_moved[layer], 0, course->presented))
            return refuse_state("state/last_moved");
    return PNSIM_OK;
}
