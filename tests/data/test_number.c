#include <stdio.h>
#include <stdlib.h>

#include "data/cells.h"
#include "data/dictionary.h"
#include "data/number.h"
#include "support/suite.h"

static void assert_like_strtod(const char *text) {
    char padded[64 + INPUT_PADDING] = "";
    const char *end = stpcpy(padded, text);
    double value, by_words;
    if (!span_to_number(span_of(text), '.', &value) || value != strtod(text, NULL) ||
        number_scan(padded, true, '.', &by_words) != end || by_words != value)
        ck_abort_msg("%s is misread", text);
}

START_TEST(hard_numbers_are_rounded_exactly) {
    static const char *const texts[] = {"9007199254740993",
                                        "9007199254740992.5",
                                        "9007199254740995",
                                        "4503599627370496.5",
                                        "4503599627370497.5",
                                        "18446744073709551616",
                                        "9999999999999999999e27",
                                        "1e23",
                                        "1E-001",
                                        "+.5",
                                        "5.",
                                        "0e999999999999999999999",
                                        "0.000000000000000000",
                                        "2.2250738585072011e-308",
                                        "4.9e-324",
                                        "1e-400",
                                        "1e400",
                                        "0.00000000000000000000000001",
                                        "1e0000000000000000002",
                                        "1.00000000000000011102230246251565404236316680908203126"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        assert_like_strtod(texts[i]);
}
END_TEST

START_TEST(random_numbers_are_rounded_exactly) {
    Dice dice = {.seed = 1};
    for (int trial = 0; trial < 100000; trial++) {
        char text[64], *at = text;
        const int64_t digits = roll(&dice, 1, 21), point = roll(&dice, 0, digits);
        *at++ = "+-"[trial % 2];
        for (int64_t i = 0; i < digits; i++) {
            if (i == point)
                *at++ = '.';
            *at++ = (char)('0' + roll(&dice, 0, 9));
        }
        snprintf(at, 8, trial % 3 ? "e%d" : "%.0d", trial % 3 ? (int)roll(&dice, -30, 40) : 0);
        assert_like_strtod(text);
    }
}
END_TEST

START_TEST(near_misses_are_no_numbers) {
    static const char *const texts[] = {"",     "-",   ".",   "1e",  "1e+", "e5", "1.2.3",
                                        "0x10", "1 2", "--1", "1,5", "nan", "1d5"};
    double value;
    for (int i = 0; i < COUNT_OF(texts); i++)
        ck_assert_msg(!span_to_number(span_of(texts[i]), '.', &value), "%s", texts[i]);
    ck_assert(span_to_number(span_of("-1,5e-300"), ',', &value) && value == -1.5e-300);
}
END_TEST

START_TEST(a_slab_s_type_loses_nothing) {
    static const struct {
        double value;
        int bytes;
    } cases[] = {{255, 1}, {256, 4}, {-1, 4}, {0.5, 4}, {0.1, 8}, {16777217, 8}, {1e300, 8}};
    const double values[] = {3, cases[_i].value};
    const CellType type = cells_narrowest(values, 2);
    double cells[2], back[2];
    cells_narrow(type, values, 2, cells);
    cells_widen(type, cells, 2, back);
    ck_assert_int_eq(type.bytes, cases[_i].bytes);
    ck_assert(back[0] == values[0] && back[1] == values[1]);
}
END_TEST

START_TEST(only_well_formed_utf8_passes) {
    static const char *const faulty[] = {
        "\xe9t\xe9", "\x80", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    ck_assert(span_is_utf8(span_of("a\xc3\xa9\xe2\x82\xac\xf0\x9f\x94\xa7")));
    for (int i = 0; i < COUNT_OF(faulty); i++)
        ck_assert(!span_is_utf8(span_of(faulty[i])));
    ck_assert(span_is_utf8(span_of("\xef\xbf\xbd"))); /* U+FFFD is a character too */
    ck_assert(!span_is_utf8((Span){"\xc3\xa9", 1}));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hard_numbers_are_rounded_exactly);
    tcase_add_test(tests, random_numbers_are_rounded_exactly);
    tcase_add_test(tests, near_misses_are_no_numbers);
    tcase_add_loop_test(tests, a_slab_s_type_loses_nothing, 0, 7);
    tcase_add_test(tests, only_well_formed_utf8_passes);
}
