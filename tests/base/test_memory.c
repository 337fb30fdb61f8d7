#include "base/tensor.h"
#include "support/suite.h"

START_TEST(resizing_keeps_contents_and_alignment) {
    Dice dice = {.seed = _i};
    Arena arena = {0};
    int32_t *arrays[3] = {0};
    int64_t lengths[3] = {0};
    for (int turn = 0; turn < 60; turn++) {
        const int64_t which = roll(&dice, 0, 2), length = roll(&dice, 0, turn % 9 ? 99 : 99999);
        assert_ok(ARENA_RESIZE(&arena, arrays[which], length));
        ck_assert_uint_eq((uintptr_t)arrays[which] % 64, 0);
        int64_t wrong = 0;
        for (int32_t i = 0; i < length; i++) {
            wrong += i < lengths[which] && arrays[which][i] != i + which;
            arrays[which][i] = i + (int32_t)which;
        }
        ck_assert_int_eq(wrong, 0);
        lengths[which] = length;
    }
    arena_free(&arena);
}
END_TEST

START_TEST(a_size_that_overflows_is_a_failure) {
    Arena arena = {0};
    double *values;
    ck_assert_int_eq(ARENA_NEW(&arena, values, INT64_MAX / 2), PNSIM_FAILED);
    ck_assert_int_eq(ARENA_NEW(&arena, values, -1), PNSIM_FAILED);
    ck_assert_int_eq(arena_status(&arena), PNSIM_FAILED);
}
END_TEST

START_TEST(a_share_lists_exactly_its_own_rows) {
    Dice dice = {.seed = _i};
    const Range range = {roll(&dice, 0, 5), roll(&dice, 0, 4)};
    const Share share = {range, .period = _i % 2 ? range_end(range) + roll(&dice, 1, 3) : 0};
    const Range asked = {roll(&dice, 0, 12), roll(&dice, 0, 30)};
    const Range local = share_local_rows(share, asked);
    int64_t next = local.first;
    for (int64_t row = asked.first; row < range_end(asked); row++) {
        const int64_t place = share.period ? row % share.period : row;
        if (place >= range.first && place < range_end(range))
            ck_assert_int_eq(share_row(share, next++), row);
    }
    ck_assert_int_eq(next, range_end(local));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, resizing_keeps_contents_and_alignment, 0, 5);
    tcase_add_test(tests, a_size_that_overflows_is_a_failure);
    tcase_add_loop_test(tests, a_share_lists_exactly_its_own_rows, 0, 40);
}
