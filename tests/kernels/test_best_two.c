#include <math.h>

#include "kernels/best_two.h"
#include "kernels/isas.h"
#include "support/suite.h"

enum { MOST_INPUTS = 9, MOST_NODES = 10 * BEST_TWO_NODES };

static BestTwo best_two(Isa isa, const float *rows, BestTwoNodes nodes) {
    BestTwo best = {0};
    for (int row = 0; row < BEST_TWO_ROWS; row++)
        best.distances[0][row] = best.distances[1][row] = INFINITY;
    best_two_kernel(isa)(rows, &nodes, &best);
    return best;
}

START_TEST(ties_keep_the_earlier_node) {
    const float rows[BEST_TWO_ROWS] = {0, 5}, weights[] = {3, 1, -1, INFINITY};
    const BestTwo seen =
        best_two(ISA_PLAIN, rows, (BestTwoNodes){weights, 1, 10, BEST_TWO_NODES, METRIC_EUCLIDEAN});
    ck_assert(seen.nodes[0][0] == 11 && seen.nodes[1][0] == 12);
    ck_assert(seen.nodes[0][1] == 10 && seen.nodes[1][1] == 11);
    ck_assert(seen.distances[0][1] == 4 && seen.distances[1][1] == 16);
}
END_TEST

START_TEST(each_metric_has_its_own_nearest_node) {
    const float rows[2 * BEST_TWO_ROWS] = {0}, weights[] = {0, -10, 7, 7, 8, -5, 20, 20};
    const struct {
        Metric metric;
        int32_t node;
        float distance;
    } nearest[] = {{METRIC_MANHATTAN, 0, 10}, {METRIC_CHESSBOARD, 1, 7}, {METRIC_EUCLIDEAN, 2, 89}};
    const BestTwo seen = best_two(
        ISA_PLAIN, rows, (BestTwoNodes){weights, 2, 0, BEST_TWO_NODES, nearest[_i].metric});
    ck_assert(seen.nodes[0][0] == nearest[_i].node && seen.distances[0][0] == nearest[_i].distance);
}
END_TEST

static void compare_with_plain(int seed, Isa isa) {
    Dice dice = {.seed = seed};
    float rows[MOST_INPUTS * BEST_TWO_ROWS], weights[MOST_NODES * MOST_INPUTS];
    const int64_t levels = seed % 2 ? 2 : 100000;
    for (int i = 0; i < COUNT_OF(rows); i++)
        rows[i] = (float)roll(&dice, 0, levels) / 7;
    for (int i = 0; i < COUNT_OF(weights); i++)
        weights[i] = (float)roll(&dice, 0, levels) / 7;
    const BestTwoNodes nodes = {
        weights, roll(&dice, 1, MOST_INPUTS), 5,
        BEST_TWO_NODES * (int32_t)roll(&dice, 1, MOST_NODES / BEST_TWO_NODES), (Metric)(seed % 3)};
    const BestTwo expected = best_two(ISA_PLAIN, rows, nodes);
    const BestTwo seen = best_two(isa, rows, nodes);
    ck_assert_mem_eq(&seen, &expected, sizeof seen);
}

START_TEST(vector_kernels_equal_the_plain_loop) {
    for (int seed = 0; seed < 20; seed++)
        compare_with_plain(seed, (Isa)_i);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ties_keep_the_earlier_node);
    tcase_add_loop_test(tests, each_metric_has_its_own_nearest_node, 0, 3);
    add_isa_test(tests, vector_kernels_equal_the_plain_loop, ISA_BASELINE);
}
