#include <math.h>

#include "study/study.h"
#include "support/suite.h"

enum { MOST = 1000 };

/* The ranks that bound a median at 95%, from exact binomial sums. */
static const int bounds[][3] = {{6, 1, 6},    {8, 1, 8},     {9, 2, 8},       {10, 2, 9},
                                {30, 10, 21}, {100, 40, 61}, {1000, 469, 532}};

START_TEST(interval_has_the_binomial_ranks) {
    double values[MOST];
    const int count = bounds[_i][0];
    for (int i = 0; i < count; i++)
        values[i] = count - i;
    const MedianInterval interval = median_interval(values, count);
    ck_assert_double_eq(interval.median, (count + 1) / 2.0);
    ck_assert_double_eq(interval.low, bounds[_i][1]);
    ck_assert_double_eq(interval.high, bounds[_i][2]);
}
END_TEST

START_TEST(five_values_give_no_interval) {
    const MedianInterval interval = median_interval((double[]){5, 1, 4, 2, 3}, 5);
    ck_assert_double_eq(interval.median, 3);
    ck_assert(isnan(interval.low) && isnan(interval.high));
    ck_assert(isnan(median_interval(NULL, 0).median));
}
END_TEST

START_TEST(censored_values_count_as_the_largest) {
    const double never = INFINITY;
    MedianInterval interval = median_interval((double[]){never, 3, never, 1, 2, 4, never}, 7);
    ck_assert(interval.median == 4 && interval.low == 1 && isinf(interval.high));
    interval = median_interval((double[]){never, 3, never, 1, 2, never}, 6);
    ck_assert(isinf(interval.median));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, interval_has_the_binomial_ranks, 0, COUNT_OF(bounds));
    tcase_add_test(tests, five_values_give_no_interval);
    tcase_add_test(tests, censored_values_count_as_the_largest);
}
