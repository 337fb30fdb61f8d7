#include "kernels/isas.h"
#include "kernels/prototypes.h"
#include "support/suite.h"

enum { MOST_PROTOTYPES = 80 };

/* Every packing, and the formats on either side of each step to a wider one. */
static const char *const formats[] = {"bipolar", "float", "U0.1",  "U0.4",  "U0.8",  "U1.7",
                                      "U1.8",    "Q0.7",  "Q1.6",  "Q1.7",  "Q3.12", "U0.15",
                                      "Q0.15",   "Q1.14", "U0.16", "U1.15", "U1.16", "Q1.15",
                                      "U8.16",   "U0.24", "Q0.23"};

/* Around a cell, a vector, and the 31 cells after which a tally of bits is full. */
static const int64_t widths[] = {1, 2, 3, 5, 16, 31, 33, 144, 993, 2100};

static PrototypeShape shape_named(const char *name, int64_t inputs) {
    PrototypeShape shape = {.inputs = inputs, .bipolar = strcmp(name, "bipolar") == 0};
    ck_assert(format_parse(shape.bipolar ? "Q1.0" : name, &shape.format));
    return shape;
}

/* Unit vectors: dense, sparse, level, and along one axis, where values reach their limits. */
static void draw_row(Dice *dice, PrototypeShape shape, double *reals, Word *row) {
    const bool is_signed = shape.format.is_signed || shape.format.is_float;
    const int64_t style = roll(dice, 0, 3), axis = roll(dice, 0, min64(shape.inputs - 1, 2));
    const double peak = is_signed && roll(dice, 0, 1) ? -1000 : 1000;
    double squares = 0;
    for (int64_t input = 0; input < shape.inputs; input++) {
        const bool drawn = style == 0 || (style == 1 && input % 7 == axis);
        reals[input] = drawn ? (double)roll(dice, is_signed ? -1000 : 0, 1000) : 0;
        reals[input] = input == axis || style == 2 ? peak : reals[input];
        squares += reals[input] * reals[input];
    }
    for (int64_t input = 0; input < shape.inputs; input++)
        row[input] = shape.bipolar ? (Word){.raw = reals[input] > 0 ? 1 : -1}
                                   : word_from_real(reals[input] / sqrt(squares), shape.format);
}

static Word *draw_rows(Dice *dice, PrototypeShape shape, Arena *arena) {
    Word *rows;
    double *reals;
    assert_ok(ARENA_NEW(arena, rows, MOST_PROTOTYPES * shape.inputs));
    assert_ok(ARENA_NEW(arena, reals, shape.inputs));
    for (int64_t row = 0; row < MOST_PROTOTYPES; row++)
        draw_row(dice, shape, reals, rows + row * shape.inputs);
    return rows;
}

/* The first rows fill the block, and all of them become prototypes, as the set grows. */
static Prototypes set_of(PrototypeShape shape, Isa isa, const Word *rows, Arena *arena) {
    Prototypes set;
    assert_ok(prototypes_create(shape, isa, arena, &set));
    for (int64_t at = 0; at < MOST_PROTOTYPES; at++) {
        assert_ok(prototypes_reserve(&set, at + 1, arena));
        prototypes_load_row(&set, 0, rows + at * shape.inputs);
        prototypes_copy_row(&set, at, 0);
    }
    for (int row = 0; row < BLOCK_ROWS; row++)
        prototypes_load_row(&set, row, rows + row * shape.inputs);
    return set;
}

typedef struct {
    Prototypes *raised; /* where a firing lifts the threshold, as a wrong one does */
    double sums[MOST_PROTOTYPES][BLOCK_ROWS];
    int firings[MOST_PROTOTYPES][BLOCK_ROWS];
} Heard;

static void hear(void *context, int row, int64_t prototype, double sum) {
    Heard *heard = context;
    heard->sums[prototype][row] = sum;
    heard->firings[prototype][row]++;
    if (heard->raised && row % 3 == 0)
        prototypes_set_threshold(heard->raised, prototype, sum);
}

static Heard *listen_to(Prototypes *set, const double *thresholds, Scan scan, bool raising,
                        Arena *arena) {
    Heard *heard;
    assert_ok(ARENA_NEW(arena, heard, 1));
    heard->raised = raising ? set : NULL;
    for (int64_t at = 0; at < MOST_PROTOTYPES; at++)
        prototypes_set_threshold(set, at, thresholds ? thresholds[at] : -INFINITY);
    scan.fired = hear;
    scan.context = heard;
    prototypes_scan(set, &scan);
    return heard;
}

static void assert_heard_alike(const Heard *heard, const Heard *expected) {
    int64_t differences = 0;
    for (int at = 0; at < MOST_PROTOTYPES; at++)
        for (int row = 0; row < BLOCK_ROWS; row++)
            differences += heard->firings[at][row] != expected->firings[at][row] ||
                           heard->sums[at][row] != expected->sums[at][row];
    ck_assert_int_eq(differences, 0);
}

static const Scan everything = {.prototypes = {0, MOST_PROTOTYPES}, .rows = {0, BLOCK_ROWS}};

START_TEST(the_plain_sum_is_the_dot_product) {
    Arena arena = {0};
    const Word rows[MOST_PROTOTYPES][2] = {{{.raw = 154}, {.raw = 205}}, {{.raw = 255}, {0}}};
    Prototypes set = set_of(shape_named("U0.8", 2), ISA_PLAIN, (const Word *)rows, &arena);
    const double thresholds[MOST_PROTOTYPES] = {154 * 255, 154 * 255 - 1};
    const Heard *heard = listen_to(&set, thresholds, everything, false, &arena);
    ck_assert_double_eq(heard->sums[0][0], 154 * 154 + 205 * 205);
    ck_assert_int_eq(heard->firings[0][1], 0); /* equal to the threshold is not above it */
    ck_assert_double_eq(heard->sums[1][0], 154 * 255);
    arena_free(&arena);
}
END_TEST

/* Whatever the thresholds, a row hears of just the sums that beat all before them. */
static void assert_nearest_heard(const Prototypes *set, Scan scan, const Heard *all, Arena *arena) {
    Heard *heard, *expected;
    assert_ok(ARENA_NEW(arena, heard, 1));
    assert_ok(ARENA_NEW(arena, expected, 1));
    for (int row = (int)scan.rows.first; row < range_end(scan.rows); row++) {
        double record = -INFINITY;
        for (int64_t at = scan.prototypes.first; at < range_end(scan.prototypes); at++)
            if (all->sums[at][row] > record)
                hear(expected, row, at, record = all->sums[at][row]);
    }
    prototypes_scan_nearest(set, &(Scan){scan.prototypes, scan.rows, hear, heard});
    assert_heard_alike(heard, expected);
}

static void compare_with_plain(PrototypeShape shape, Isa isa, Dice *dice) {
    Arena arena = {0};
    const Word *rows = draw_rows(dice, shape, &arena);
    Prototypes plain = set_of(shape, ISA_PLAIN, rows, &arena);
    const Heard *all = listen_to(&plain, NULL, everything, false, &arena);

    /* Thresholds at a sum that occurs, or one step below it. */
    double thresholds[MOST_PROTOTYPES];
    for (int at = 0; at < MOST_PROTOTYPES; at++) {
        const double sum = all->sums[at][roll(dice, 0, BLOCK_ROWS - 1)];
        const double below = shape.format.is_float ? nextafterf((float)sum, -2) : sum - 1;
        thresholds[at] = roll(dice, 0, 1) ? sum : below;
    }
    const Scan part = {.prototypes = {roll(dice, 0, 35), roll(dice, 1, 45)},
                       .rows = {roll(dice, 0, 20), roll(dice, 1, 44)}};
    const Heard *some = listen_to(&plain, thresholds, part, true, &arena);
    assert_nearest_heard(&plain, part, all, &arena);

    Prototypes set = set_of(shape, isa, rows, &arena);
    assert_heard_alike(listen_to(&set, NULL, everything, false, &arena), all);
    assert_heard_alike(listen_to(&set, thresholds, part, true, &arena), some);
    assert_nearest_heard(&set, part, all, &arena);
    arena_free(&arena);
}

START_TEST(vector_sums_equal_plain_ones) {
    for (int format = 0; format < COUNT_OF(formats); format++) {
        Dice dice = {.seed = format};
        for (int width = 0; width < COUNT_OF(widths); width++)
            compare_with_plain(shape_named(formats[format], widths[width]), (Isa)_i, &dice);
    }
}
END_TEST

START_TEST(weights_come_back_and_are_recognised) {
    Arena arena = {0};
    for (int format = 0; format < COUNT_OF(formats); format++) {
        Dice dice = {.seed = format};
        const PrototypeShape shape = shape_named(formats[format], roll(&dice, 1, 70));
        const size_t bytes = (size_t)shape.inputs * sizeof(Word);
        const Word *rows = draw_rows(&dice, shape, &arena);
        const Prototypes set = set_of(shape, (Isa)_i, rows, &arena);
        for (int at = 1; at < BLOCK_ROWS; at++) {
            Word weights[70];
            prototypes_get_weights(&set, at, weights);
            ck_assert_mem_eq(weights, rows + at * shape.inputs, bytes);
            const bool same = memcmp(weights, rows + (at - 1) * shape.inputs, bytes) == 0;
            ck_assert(prototypes_equal_row(&set, at, at));
            ck_assert(prototypes_equal_row(&set, at, at - 1) == same);
            ck_assert((prototypes_hash_row(&set, at) == prototypes_hash_row(&set, at - 1)) == same);
        }
    }
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_plain_sum_is_the_dot_product);
    add_isa_test(tests, vector_sums_equal_plain_ones, ISA_BASELINE);
    add_isa_test(tests, weights_come_back_and_are_recognised, ISA_PLAIN);
}
