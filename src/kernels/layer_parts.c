#include "kernels/layer_parts.h"

Matrix *layer_sums(Layer *layer) {
    if (layer->queue.count > 0)
        layer->arithmetic->kernels->settle(layer);
    layer->queue.bound = INT64_MAX / 2; /* the caller may write any sums */
    layer->sums_in_use = true;
    return &layer->sums;
}

void layer_sums_written(Layer *layer) {
    if (layer->arithmetic->format.is_float)
        return;
    const int64_t *sums = layer->sums.cells, cells = matrix_cells(layer->sums.held);
    int64_t sizes = 0;
    for (int64_t row = 0; row < cells; row += TILE)
        for (int lane = 0; lane < TILE; lane++)
            sizes |= sums[row + lane] ^ sums[row + lane] >> 63;
    layer->queue.bound = (sizes >> input_bits(layer->arithmetic)) + 1;
}

void layer_watch_all(const Layer *layer, const Matrix *copies, const Watch *watch) {
    const Range nodes = layer->weights.held.nodes;
    for (int64_t node = nodes.first; node < range_end(nodes); node++)
        for (int64_t input = 0; input < copies->held.inputs.count; input++)
            watch->visit(watch->context, node, input);
}
