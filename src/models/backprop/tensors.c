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

/* A table with a row per node of a layer. */
static Tensor per_node(const Network *network, int layer, TensorList *list, const char *folder,
                       Matrix *matrix) {
    return (Tensor){.path = arena_format(list->arena, "%s/layer%d", folder, layer + 1),
                    .unit = "weight",
                    .format = network->arithmetic.format,
                    .rows = network->stages[layer].outputs.count,
                    .columns = matrix->held.inputs.count,
                    .spread = true,
                    .share = {matrix->held.nodes, 0},
                    .get = get_rows,
                    .put = put_rows,
                    .owner = matrix};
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

    if (network->arithmetic.accumulates) {
        Tensor sums = per_node(network, layer, list, "state/sums", &own->sums);
        sums.unit = "rate x delta x input";
        sums.element = sums.format.is_float ? ELEMENT_WORD : ELEMENT_INT64;
        sums.get = get_sums;
        sums.put = put_sums;
        sums.owner = own;
        tensor_add(list, sums);
    }
    const FanOut *below = layer > 0 ? &network->stages[layer - 1].fan_out : NULL;
    if (below && below->sent) {
        Tensor copies = per_node(network, layer, list, "state/copies", below->sent);
        copies.format = below->format;
        tensor_add(list, copies);
    }
}

void backprop_list(Model *model, TensorList *list) {
    Network *network = (Network *)model;
    NetworkState *course = &network->course;
    for (int layer = 0; layer < network->layers; layer++)
        list_layer(network, layer, list);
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
