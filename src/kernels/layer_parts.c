#include "kernels/layer_parts.h"

Matrix *layer_sums(Layer *layer) {
    int64_t *sums = layer->sums.cells;
    int32_t *recent = layer->recent.cells;
    const int64_t cells = layer->recent_bound > 0 ? matrix_cells(layer->recent.held) : 0;
    for (int64_t cell = 0; cell < cells; cell++) {
        sums[cell] += recent[cell];
        recent[cell] = 0;
    }
    layer->recent_bound = 0;
    layer->sums_in_use = true;
    return &layer->sums;
}

void layer_watch_all(const Layer *layer, const Matrix *copies, const Watch *watch) {
    const Range nodes = layer->weights.held.nodes;
    for (int64_t node = nodes.first; node < range_end(nodes); node++)
        for (int64_t input = 0; input < copies->held.inputs.count; input++)
            watch->visit(watch->context, node, input);
}
