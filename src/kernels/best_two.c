#include "kernels/best_two.h"

#include <math.h>

static void sight(BestTwo *best, int row, float distance, int32_t node) {
    for (int place = 0; place < 2; place++)
        if (distance < best->distances[place][row]) {
            best->distances[1][row] = best->distances[place][row];
            best->nodes[1][row] = best->nodes[place][row];
            best->distances[place][row] = distance;
            best->nodes[place][row] = node;
            return;
        }
}

static void best_two_plain(const float *rows, const BestTwoNodes *nodes, BestTwo *best) {
    for (int row = 0; row < BEST_TWO_ROWS; row++)
        for (int32_t node = 0; node < nodes->count; node++) {
            const float *weights = nodes->weights + node * nodes->inputs;
            float distance = 0;
            for (int64_t i = 0; i < nodes->inputs; i++) {
                const float gap = fabsf(rows[i * BEST_TWO_ROWS + row] - weights[i]);
                if (nodes->metric == METRIC_CHESSBOARD)
                    distance = gap > distance || isnan(gap) ? gap : distance;
                else
                    distance += nodes->metric == METRIC_EUCLIDEAN ? gap * gap : gap;
            }
            sight(best, row, distance, nodes->first + node);
        }
}

BestTwoKernel *best_two_kernel(Isa isa) {
    return isa == ISA_PLAIN ? best_two_plain : ISA_PICK(best_two_kernels, isa)->run;
}
