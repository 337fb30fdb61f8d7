/* A lost node's output and delta are 0. Without momentum or sums, its weights then stand still. */
#include <string.h>

#include "models/backprop/network.h"

/* The flags of all layers lie in one array, which is how a file holds them. */
Status lost_nodes_create(Network *network, const NetworkShape *shape) {
    Arena *arena = network->setup.arena;
    int64_t nodes = 0, *flags;
    for (int layer = 0; layer < shape->layers; layer++)
        nodes += shape->sizes[layer];
    TRY(ARENA_NEW(arena, flags, nodes));
    for (Stage *stage = network->stages; stage <= network_top(network); stage++) {
        const Matrix *weights = &stage->own.weights;
        stage->is_lost = flags;
        flags += stage->outputs.count;
        if (network->arithmetic.noise_bits > 0)
            TRY(matrix_create(weights->held, weights->cell_bytes, arena, &stage->spared));
    }
    return PNSIM_OK;
}

static void clear_lost_rows(const Stage *stage, Matrix *matrix) {
    const Area held = matrix->held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = 0; stage->is_lost[node] && input < held.inputs.count; input++)
            memset(matrix_cell(matrix, node, input), 0, (size_t)matrix->cell_bytes);
}

void lost_nodes_mark(Network *network) {
    const Config *config = network->setup.config;
    const NetworkShape shape = network_shape(config, network->setup.schema);
    for (int layer = 0; layer < shape.layers; layer++) {
        Stage *stage = &network->stages[layer];
        const NodeSet nodes = nodes_placed(
            nodes_of_layer(&config->machine, shape.sizes, shape.layers, layer), config);
        for (int64_t node = 0; node < nodes.count; node++)
            stage->is_lost[node] = node_is_lost(config->drawn_faults, nodes, node);
        clear_lost_rows(stage, &stage->own.momentum);
        if (network->arithmetic.accumulates)
            clear_lost_rows(stage, layer_sums(&stage->own));
    }
}

void lost_nodes_silence(const Stage *stage, Word *values, int64_t rows) {
    for (int64_t node = 0; node < stage->outputs.count; node++)
        for (int64_t row = 0; stage->is_lost[node] && row < rows; row++)
            values[row * stage->outputs.stride + node].raw = 0;
}

void lost_nodes_copy(const Stage *stage, const Matrix *from, Matrix *to) {
    const Area held = from->held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = 0; stage->is_lost[node] && input < held.inputs.count; input++)
            matrix_set(to, node, input, matrix_get(from, node, input));
}
