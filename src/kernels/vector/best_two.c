/* Here a lane is a row, so each keeps its own two nearest nodes and no lanes need comparing. */
#include "kernels/best_two.h"
#include "kernels/vector/lanes.h"

enum { ROW_VECTORS = 2 };

typedef struct {
    F32 distances[2];
    I32 nodes[2];
} Nearest;

VECTOR_INLINE void sight(Nearest *nearest, F32 distances, I32 node) {
    const I32 first = distances < nearest->distances[0], second = distances < nearest->distances[1];
    const I32 best = (I32)nearest->distances[0], next = (I32)nearest->distances[1];
    nearest->distances[1] = (F32)SELECT(first, best, SELECT(second, (I32)distances, next));
    nearest->distances[0] = (F32)SELECT(first, (I32)distances, best);
    nearest->nodes[1] = SELECT(first, nearest->nodes[0], SELECT(second, node, nearest->nodes[1]));
    nearest->nodes[0] = SELECT(first, node, nearest->nodes[0]);
}

/* Sizes are not negative, so their bits sort as they do. */
VECTOR_INLINE F32 widen(Metric metric, F32 distance, F32 gap) {
    const I32 size = (I32)gap & INT32_MAX;
    if (metric == METRIC_CHESSBOARD)
        return (F32)i32_max((I32)distance, size);
    if (metric == METRIC_MANHATTAN)
        return distance + (F32)size;
    return distance + gap * gap;
}

VECTOR_INLINE void visit(Metric metric, const float *rows, const BestTwoNodes *nodes, int32_t node,
                         Nearest nearest[ROW_VECTORS]) {
    const int64_t inputs = nodes->inputs;
    const float *weights = nodes->weights + node * inputs;
    F32 distances[BEST_TWO_NODES][ROW_VECTORS] = {0};
    for (int64_t i = 0; i < inputs; i++) {
        UNROLLED (n, BEST_TWO_NODES) {
            UNROLLED (v, ROW_VECTORS) {
                const F32 gap =
                    ((const F32 *)(rows + i * BEST_TWO_ROWS))[v] - f32_all(weights[n * inputs + i]);
                distances[n][v] = widen(metric, distances[n][v], gap);
            }
        }
    }
    UNROLLED (n, BEST_TWO_NODES) {
        UNROLLED (v, ROW_VECTORS) {
            sight(&nearest[v], distances[n][v], i32_all(nodes->first + node + (int32_t)n));
        }
    }
}

VECTOR_INLINE void best_two_by(Metric metric, const float *rows, const BestTwoNodes *nodes,
                               BestTwo *best) {
    for (int row = 0; row < BEST_TWO_ROWS; row += ROW_VECTORS * LANES_32) {
        F32 *distances[] = {(F32 *)&best->distances[0][row], (F32 *)&best->distances[1][row]};
        I32 *found[] = {(I32 *)&best->nodes[0][row], (I32 *)&best->nodes[1][row]};
        Nearest nearest[ROW_VECTORS];
        UNROLLED (v, ROW_VECTORS) {
            nearest[v] = (Nearest){{distances[0][v], distances[1][v]}, {found[0][v], found[1][v]}};
        }
        for (int32_t node = 0; node < nodes->count; node += BEST_TWO_NODES)
            visit(metric, rows + row, nodes, node, nearest);
        UNROLLED (v, ROW_VECTORS) {
            UNROLLED (place, 2) {
                distances[place][v] = nearest[v].distances[place];
                found[place][v] = nearest[v].nodes[place];
            }
        }
    }
}

/* The metric is a constant in each call, so that each gets loops of its own. */
static void best_two(const float *rows, const BestTwoNodes *nodes, BestTwo *best) {
    if (nodes->metric == METRIC_EUCLIDEAN)
        best_two_by(METRIC_EUCLIDEAN, rows, nodes, best);
    else if (nodes->metric == METRIC_MANHATTAN)
        best_two_by(METRIC_MANHATTAN, rows, nodes, best);
    else
        best_two_by(METRIC_CHESSBOARD, rows, nodes, best);
}

const BestTwoKernels ISA_SYMBOL(best_two_kernels) = {best_two};
