/* A sieve against the scan that it stands for. */
#include "base/hash.h"
#include "kernels/isas.h"
#include "kernels/prototypes_sieve.h"

enum { CLUSTERS = 40, MOST_INPUTS = 200, MOST_PROTOTYPES = 600 };

typedef struct {
    Arena arena;
    Dice dice;
    Prototypes set;
    Sieve sieve;
    int64_t count, inputs;
    int row_count, first_row;
    double centres[CLUSTERS][MOST_INPUTS], noise;
    Word *rows;
    int64_t firings;
    uint64_t digest;
    double sums[MOST_PROTOTYPES];
} Case;

static void draw_vector(Case *test, int64_t cluster, Word *vector) {
    double reals[MOST_INPUTS], squares = 0;
    for (int64_t input = 0; input < test->inputs; input++) {
        reals[input] =
            test->centres[cluster][input] + test->noise * (double)roll(&test->dice, -99, 99);
        squares += reals[input] * reals[input];
    }
    for (int64_t input = 0; input < test->inputs; input++)
        vector[input].real = (float)(reals[input] / sqrt(squares));
}

static void keep_sum(void *context, int row, int64_t prototype, double sum) {
    (void)row;
    ((Case *)context)->sums[prototype] = sum;
}

/* Each threshold is the sum of a row of its cluster, or the float below: a margin must hold it. */
static void add_prototypes(Case *test, int64_t count) {
    assert_ok(prototypes_reserve(&test->set, count, &test->arena));
    for (; test->count < count; test->count++) {
        const int64_t at = test->count, row = at * test->row_count / MOST_PROTOTYPES;
        Word weights[MOST_INPUTS];
        draw_vector(test, row * CLUSTERS / test->row_count, weights);
        prototypes_load_row(&test->set, 0, weights);
        prototypes_copy_row(&test->set, at, 0);
        prototypes_set_threshold(&test->set, at, -INFINITY);
        prototypes_load_row(&test->set, 0, test->rows + row * test->inputs);
        prototypes_scan(&test->set, &(Scan){{at, 1}, {0, 1}, keep_sum, test});
        const float sum = (float)test->sums[at];
        prototypes_set_threshold(&test->set, at, at % 4 ? nextafterf(sum, -1) : sum);
    }
}

/* Without noise, the prototypes span fewer axes than a sketch has, and its bound is tight. */
static void draw_case(Case *test, Isa isa, int seed) {
    *test = (Case){.dice.seed = seed, .noise = seed % 3 * 0.02};
    test->inputs = roll(&test->dice, 170, MOST_INPUTS);
    test->row_count = (int)roll(&test->dice, 200, SIEVE_ROWS);
    for (int cluster = 0; cluster < CLUSTERS; cluster++)
        for (int input = 0; input < MOST_INPUTS; input++)
            test->centres[cluster][input] = (double)roll(&test->dice, -99, 99);
    assert_ok(ARENA_NEW(&test->arena, test->rows, test->row_count * test->inputs));
    for (int row = 0; row < test->row_count; row++)
        draw_vector(test, row * CLUSTERS / test->row_count, test->rows + row * test->inputs);
    const PrototypeShape shape = {test->inputs, .format = {.is_float = true, .is_signed = true}};
    assert_ok(prototypes_create(shape, isa, &test->arena, &test->set));
}

static void on_firing(void *context, int row, int64_t prototype, double sum) {
    Case *test = context;
    test->firings++;
    test->digest +=
        hash_term(prototype * SIEVE_ROWS + test->first_row + row, (Word){.real = (float)sum}.raw);
}

static bool sift(Case *test, Isa isa) {
    test->firings = test->first_row = 0;
    test->digest = 0;
    assert_ok(sieve_fit(&test->sieve, &test->set, test->count, isa, &test->arena));
    return sieve_scan(&test->sieve, test->rows, test->row_count, on_firing, test);
}

static void assert_like_a_scan(Case *test, Isa isa) {
    ck_assert(sift(test, isa));
    const int64_t firings = test->firings;
    const uint64_t digest = test->digest;
    test->firings = 0;
    test->digest = 0;
    for (; test->first_row < test->row_count; test->first_row += BLOCK_ROWS) {
        const int64_t count = min64(BLOCK_ROWS, test->row_count - test->first_row);
        for (int row = 0; row < count; row++)
            prototypes_load_row(&test->set, row,
                                test->rows + (test->first_row + row) * test->inputs);
        prototypes_scan(&test->set, &(Scan){{0, test->count}, {0, count}, on_firing, test});
    }
    ck_assert(test->firings > test->count / 2);
    ck_assert_int_eq(firings, test->firings);
    ck_assert(digest == test->digest);
}

START_TEST(the_same_prototypes_fire_as_the_set_grows) {
    for (int seed = 0; seed < seeds_to_try(12); seed++) {
        Case test;
        draw_case(&test, (Isa)_i, seed);
        add_prototypes(&test, roll(&test.dice, 400, 500));
        assert_like_a_scan(&test, (Isa)_i);
        add_prototypes(&test, MOST_PROTOTYPES);
        assert_like_a_scan(&test, (Isa)_i);
        arena_free(&test.arena);
    }
}
END_TEST

START_TEST(it_declines_what_it_cannot_bound_or_thin_out) {
    enum { LONG_ROW, LONG_PROTOTYPE, UNDEFINED_PROTOTYPE, ALL_FIRE };
    Case test;
    draw_case(&test, isa_best(), 1);
    add_prototypes(&test, MOST_PROTOTYPES);
    if (_i == LONG_ROW)
        test.rows[(test.row_count - 1) * test.inputs].real = 3;
    if (_i == LONG_PROTOTYPE || _i == UNDEFINED_PROTOTYPE) {
        prototypes_load_row(&test.set, 0, (Word[MOST_INPUTS]){{.real = _i % 2 ? 3 : NAN}});
        prototypes_copy_row(&test.set, 0, 0);
    }
    for (int64_t at = 0; _i == ALL_FIRE && at < test.count; at++)
        prototypes_set_threshold(&test.set, at, -1);
    ck_assert(!sift(&test, isa_best()));
    ck_assert_int_eq(test.firings, 0);
    arena_free(&test.arena);
}
END_TEST

void add_tests(TCase *tests) {
    add_isa_test(tests, the_same_prototypes_fire_as_the_set_grows, ISA_BASELINE);
    tcase_add_loop_test(tests, it_declines_what_it_cannot_bound_or_thin_out, 0, 4);
}
