#include "base/share.h"
#include "support/suite.h"

static bool is_among(Range range, int64_t period, int64_t item) {
    const int64_t place = period ? item % period : item;
    return place >= range.first && place < range_end(range);
}

static Share roll_share(Dice *dice) {
    const int64_t length = roll(dice, 0, 1) * roll(dice, 5, 12), unit = max64(length, 1);
    Share share = {.range = {unit * roll(dice, 0, 4), unit * roll(dice, 1, 4)}};
    share.period = roll(dice, 0, 1) * (range_end(share.range) + unit * roll(dice, 0, 3));
    share.line.length = length;
    share.line.range = (Range){roll(dice, 0, 4), roll(dice, 1, 4)};
    share.line.period = range_end(share.line.range) + roll(dice, 0, 3);
    return share;
}

START_TEST(local_rows_count_the_held_rows_in_order) {
    Dice dice = {.seed = _i};
    const Share share = roll_share(&dice);
    for (int64_t row = 0, local = 0; row < 300; row++) {
        const bool held = is_among(share.range, share.period, row) &&
                          (share.line.length == 0 ||
                           is_among(share.line.range, share.line.period, row % share.line.length));
        ck_assert_int_eq(share_local_rows(share, (Range){0, row}).count, local);
        ck_assert_int_eq(share_find(&share, row), held ? local : -1);
        if (!held)
            continue;
        const int64_t run = share_run(share, local);
        ck_assert_int_ge(run, 1);
        ck_assert_int_eq(share_row(share, local + run - 1), row + run - 1);
        ck_assert_int_eq(share_row(share, local++), row);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, local_rows_count_the_held_rows_in_order, 0, 40);
}
