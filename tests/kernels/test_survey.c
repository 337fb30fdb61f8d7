#include <math.h>

#include "kernels/survey.h"
#include "support/suite.h"

enum { MOST_INPUTS = 9, MOST_NODES = 10 * SURVEY_NODES };

static Sightings survey(Isa isa, const float *rows, SurveyNodes nodes) {
    Sightings sightings = {0};
    for (int row = 0; row < SURVEY_ROWS; row++)
        sightings.distances[0][row] = sightings.distances[1][row] = INFINITY;
    survey_kernel(isa)(rows, &nodes, &sightings);
    return sightings;
}

START_TEST(ties_keep_the_earlier_node) {
    const float rows[SURVEY_ROWS] = {0, 5}, weights[] = {3, 1, -1, INFINITY};
    const Sightings seen =
        survey(ISA_PLAIN, rows, (SurveyNodes){weights, 1, 10, SURVEY_NODES, METRIC_EUCLIDEAN});
    ck_assert(seen.nodes[0][0] == 11 && seen.nodes[1][0] == 12);
    ck_assert(seen.nodes[0][1] == 10 && seen.nodes[1][1] == 11);
    ck_assert(seen.distances[0][1] == 4 && seen.distances[1][1] == 16);
}
END_TEST

START_TEST(each_metric_has_its_own_nearest_node) {
    const float rows[2 * SURVEY_ROWS] = {0}, weights[] = {0, -10, 7, 7, 8, -5, 20, 20};
    const struct {
        Metric metric;
        int32_t node;
        float distance;
    } nearest[] = {{METRIC_MANHATTAN, 0, 10}, {METRIC_CHESSBOARD, 1, 7}, {METRIC_EUCLIDEAN, 2, 89}};
    const Sightings seen =
        survey(ISA_PLAIN, rows, (SurveyNodes){weights, 2, 0, SURVEY_NODES, nearest[_i].metric});
    ck_assert(seen.nodes[0][0] == nearest[_i].node && seen.distances[0][0] == nearest[_i].distance);
}
END_TEST

START_TEST(vector_kernels_equal_the_plain_loop) {
    Dice dice = {.seed = _i};
    float rows[MOST_INPUTS * SURVEY_ROWS], weights[MOST_NODES * MOST_INPUTS];
    const int64_t levels = _i % 2 ? 2 : 100000;
    for (int i = 0; i < COUNT_OF(rows); i++)
        rows[i] = (float)roll(&dice, 0, levels) / 7;
    for (int i = 0; i < COUNT_OF(weights); i++)
        weights[i] = (float)roll(&dice, 0, levels) / 7;
    const SurveyNodes nodes = {weights, roll(&dice, 1, MOST_INPUTS), 5,
                               SURVEY_NODES * (int32_t)roll(&dice, 1, MOST_NODES / SURVEY_NODES),
                               (Metric)(_i % 3)};
    const Sightings expected = survey(ISA_PLAIN, rows, nodes);
    for (Isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
        const Sightings seen = survey(isa, rows, nodes);
        ck_assert_mem_eq(&seen, &expected, sizeof seen);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ties_keep_the_earlier_node);
    tcase_add_loop_test(tests, each_metric_has_its_own_nearest_node, 0, 3);
    tcase_add_loop_test(tests, vector_kernels_equal_the_plain_loop, 0, 20);
}
