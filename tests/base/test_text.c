#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "support/suite.h"

START_TEST(familiar_numbers_print_as_typed) {
    const char *texts[] = {"0",
                           "-0",
                           "1",
                           "-125",
                           "0.1",
                           "0.0001",
                           "1e-05",
                           "1200",
                           "0.25",
                           "1e+300",
                           "0.30000000000000004"};
    char text[REAL_TEXT_BYTES];
    for (int i = 0; i < COUNT_OF(texts); i++)
        ck_assert_str_eq(real_to_text(strtod(texts[i], NULL), text), texts[i]);
}
END_TEST

static double some_real(Dice *dice) {
    const int64_t bits = roll(dice, 0, 3) ? 53 : roll(dice, 1, 52);
    const double whole = (double)roll(dice, -(INT64_C(1) << bits), INT64_C(1) << bits);
    return roll(dice, 0, 1) ? ldexp(whole, (int)(roll(dice, -20, 55) - bits))
                            : whole / pow(10, (double)roll(dice, 0, 20));
}

START_TEST(any_number_reads_back_and_has_no_spare_digits) {
    Dice dice = {.seed = _i};
    for (int turn = 0; turn < 20000; turn++) {
        const double real = some_real(&dice);
        char text[REAL_TEXT_BYTES], fifteen[REAL_TEXT_BYTES];
        snprintf(fifteen, sizeof fifteen, "%.15g", real);
        if (strtod(real_to_text(real, text), NULL) != real ||
            (strtod(fifteen, NULL) == real && strcmp(text, fifteen) != 0))
            ck_abort_msg("%.17g is written as %s", real, text);
    }
}
END_TEST

/* The first of these that reads back, which below 10^-4 is the whole rule. */
static const char *printed_by_trial(double real, char text[REAL_TEXT_BYTES]) {
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, REAL_TEXT_BYTES, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    return text;
}

/* Short mantissas give ties, and the neighbours of a power of two or of ten give carries. */
START_TEST(small_numbers_are_written_as_printf_would) {
    Dice dice = {.seed = _i};
    for (int turn = 0; turn < 10000; turn++) {
        const int64_t bits = roll(&dice, 0, 1) ? 53 : roll(&dice, 0, 12);
        const double whole = (double)roll(&dice, 1, INT64_C(1) << bits);
        double real = roll(&dice, 0, 3) ? ldexp(whole, (int)(-roll(&dice, 14, 50) - bits))
                                        : pow(10, (double)-roll(&dice, 5, 15));
        real = nextafter(real, real * (double)roll(&dice, 0, 2)) * (roll(&dice, 0, 1) ? 1 : -1);
        char text[REAL_TEXT_BYTES], expected[REAL_TEXT_BYTES];
        if (strcmp(real_to_text(real, text), printed_by_trial(real, expected)) != 0)
            ck_abort_msg("%s is written as %s", expected, text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, familiar_numbers_print_as_typed);
    tcase_add_loop_test(tests, any_number_reads_back_and_has_no_spare_digits, 0, 4);
    tcase_add_loop_test(tests, small_numbers_are_written_as_printf_would, 0, 2);
}
