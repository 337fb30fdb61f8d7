#include <math.h>

#include "support/suite.h"
#include "table/variants.h"

enum { ROWS = 60, MOST_GOALS = 4 };
static const char *const names[MOST_GOALS] = {"a", "b", "c", "d"};

static Frame *named_rows(int64_t rows) {
    Frame *table;
    ck_assert_int_eq(frame_create(rows, &table), PNSIM_OK);
    for (int64_t row = 0; row < rows; row++)
        ck_assert_int_eq(table_name_row(table, row, row ? "other" : "first", ""), PNSIM_OK);
    return table;
}

static bool beats(const double *a, const double *b, int goals) {
    bool is_better = false;
    for (int goal = 0; goal < goals; goal++) {
        if (!(a[goal] <= b[goal]))
            return false;
        is_better |= a[goal] < b[goal];
    }
    return is_better;
}

/* Few distinct values make ties, and the last figure works against the first. */
START_TEST(front_holds_the_rows_that_nothing_beats) {
    Dice dice = {.seed = _i};
    const int goals = 2 + _i % 3;
    double points[ROWS][MOST_GOALS];
    Frame *table = named_rows(ROWS), *front;
    for (int row = 0; row < ROWS; row++) {
        for (int goal = 0; goal < goals; goal++)
            points[row][goal] = (double)roll(&dice, 0, 4);
        points[row][goals - 1] -= roll(&dice, 0, 9) ? points[row][0] : NAN;
        for (int goal = 0; goal < goals; goal++)
            frame_put(table, row, names[goal], real_cell(points[row][goal]));
    }
    const PnsimQuery query = {.pareto = (const char *[]){"a,b", "a,b,c", "a,b,c,d"}[goals - 2]};
    ck_assert_int_eq(pnsim_table_query(table, &query, &front), PNSIM_OK);
    bool is_on_front[ROWS] = {0};
    for (int64_t row = 0; row < pnsim_table_rows(front); row++)
        is_on_front[pnsim_summary_count(pnsim_table_row(front, row), "index")] = true;
    for (int row = 0; row < ROWS; row++) {
        bool is_beaten = isnan(points[row][goals - 1]);
        for (int other = 0; other < ROWS; other++)
            is_beaten |= beats(points[other], points[row], goals);
        ck_assert_int_eq(is_on_front[row], !is_beaten);
    }
    pnsim_table_destroy(table);
    pnsim_table_destroy(front);
}
END_TEST

START_TEST(an_answer_outlives_its_table_and_a_query_leaves_it_alone) {
    Frame *table = named_rows(2), *first, *second;
    for (int row = 0; row < 2; row++)
        frame_put(table, row, "cost.seconds", real_cell(row ? 1 : 4));
    ck_assert_int_eq(pnsim_table_query(table, &(PnsimQuery){.baseline = "first"}, &first), 0);
    pnsim_table_destroy(table);
    const PnsimQuery again = {.baseline = "other", .sort = "speedup", .columns = "speedup"};
    ck_assert_int_eq(pnsim_table_query(first, &again, &second), PNSIM_OK);
    ck_assert_double_eq(pnsim_summary_number(pnsim_table_row(first, 1), "speedup"), 4);
    pnsim_table_destroy(first);
    ck_assert_str_eq(pnsim_table_heading(second, 1), "speedup");
    ck_assert_str_eq(pnsim_table_cell(second, 1, 0).text, "first");
    ck_assert_double_eq(pnsim_table_cell(second, 1, 1).real, 0.25);
    ck_assert_int_eq(pnsim_table_cell(second, 2, 1).kind, PNSIM_FIGURE_GROUP);
    ck_assert_ptr_null(pnsim_table_heading(second, pnsim_table_columns(second)));
    pnsim_table_destroy(second);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, front_holds_the_rows_that_nothing_beats, 0, 30);
    tcase_add_test(tests, an_answer_outlives_its_table_and_a_query_leaves_it_alone);
}
