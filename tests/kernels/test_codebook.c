#include "kernels/codebooks.h"
#include "kernels/isas.h"

enum { ROUNDS = 7 };

static Motion roll_motion(Dice *dice, const CodebookShape *shape, NodeSpan spans[2], Arena *arena) {
    const bool may_overshoot = roll(dice, 0, 1), has_masks = roll(dice, 0, 2) == 0;
    for (int i = 0; i < 2; i++) {
        const Range half = split_share(shape->count, 2, (Range){i, 1});
        const int64_t count = roll(dice, 0, half.count);
        Word *pulls;
        assert_ok(ARENA_NEW(arena, pulls, count + PULL_MARGIN + PULL_MARGIN));
        for (int64_t j = 0; j < count + PULL_MARGIN + PULL_MARGIN; j++)
            pulls[j] = has_masks ? (Word){.raw = -(int32_t)roll(dice, 0, 1)}
                                 : roll_pull(dice, shape->format, may_overshoot);
        spans[i] = (NodeSpan){
            {shape->share.range.first + half.first + roll(dice, 0, half.count - count), count},
            roll(dice, 0, 1) ? pulls + PULL_MARGIN : NULL};
    }
    return (Motion){spans, 2, roll_pull(dice, shape->format, may_overshoot), has_masks,
                    (uint64_t)roll(dice, 0, UINT32_MAX) * UINT64_C(0x9e3779b97f4a7c15)};
}

static CodebookShape roll_shape(Dice *dice) {
    const int64_t most[][2] = {{70, 3}, {70, 3}, {200, 20}, {200, 20}, {5, 300}, {3000, 4}};
    const int64_t large[] = {5000, 130};
    const int64_t *limits = roll(dice, 0, 9) ? most[roll(dice, 0, COUNT_OF(most) - 1)] : large;
    const Range nodes = {roll(dice, 0, 1000), roll(dice, 0, limits[0])};
    return (CodebookShape){.share.range = nodes,
                           .count = nodes.count,
                           .inputs = roll(dice, 1, limits[1]),
                           .format = roll_format(dice),
                           .metric = (Metric)(roll(dice, 0, 3) % 3),
                           .rounding = (Rounding)roll(dice, 0, 3),
                           .pull_bits = PULL_BITS};
}

static void compare_with_plain(int64_t seed, Isa isa) {
    Dice dice = {.seed = seed};
    Arena arena = {0};
    CodebookShape shape = roll_shape(&dice);
    if (seed % 100 == 0) { /* beyond 4 MiB, where the most inputs share a scan */
        shape.count = shape.share.range.count = roll(&dice, 36000, 37000);
        shape.inputs = 60;
    }
    const int64_t count = shape.count * shape.inputs;
    Word *weights[] = {roll_values(&dice, shape.format, count, &arena),
                       arena_alloc(&arena, count, sizeof(Word))};
    Codebook *books[] = {create(shape, ISA_PLAIN, weights[0], &arena),
                         create(shape, isa, weights[0], &arena)};
    int64_t order[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        order[round] = ROUNDS - 1 - round;
    InputQueue queue = {roll_values(&dice, shape.format, ROUNDS * shape.inputs, &arena),
                        shape.inputs, order, 0};
    for (int round = 0; round < ROUNDS; round++) {
        if (round == queue.count)
            queue.count = roll(&dice, round + 1, ROUNDS);
        NodeSpan spans[2];
        const Motion motion = roll_motion(&dice, &shape, spans, &arena);
        Match matches[2];
        for (int i = 0; i < 2; i++) {
            matches[i] = codebook_nearest(books[i], &queue, round);
            for (int64_t piece = 0; piece < (seed + round) % 3 && round + 1 < queue.count; piece++)
                codebook_work_ahead(books[i], &queue, round + 1);
            codebook_move(books[i], &motion);
            codebook_get(books[i], (Range){0, shape.count}, weights[i]);
        }
        ck_assert_msg(matches[0].node == matches[1].node &&
                          matches[0].distance == matches[1].distance,
                      "seed %d: the winners differ", (int)seed);
        ck_assert_msg(memcmp(weights[0], weights[1], (size_t)count * sizeof(Word)) == 0,
                      "seed %d: the weights differ", (int)seed);
    }
    arena_free(&arena);
}

START_TEST(vector_kernels_equal_the_plain_loops) {
    for (int64_t seed = 0; seed < seeds_to_try(400); seed++)
        compare_with_plain(seed, (Isa)_i);
}
END_TEST

static void check_farthest(Isa isa, const char *format, int64_t inputs) {
    Arena arena = {0};
    CodebookShape shape = {.share.range = {7, 2},
                           .count = 2,
                           .inputs = inputs,
                           .format = format_of(format),
                           .pull_bits = PULL_BITS};
    Word *weights = arena_alloc(&arena, 3 * inputs, sizeof(Word)), *input = weights + 2 * inputs;
    for (int64_t i = 0; i < 3 * inputs; i++)
        weights[i].raw = i < 2 * inputs ? format_max(shape.format) : format_min(shape.format);
    const Wide gap = weights[0].raw - input[0].raw;
    const Wide expected[] = {inputs * gap * gap, inputs * gap, gap};
    for (shape.metric = 0; shape.metric <= METRIC_CHESSBOARD; shape.metric++) {
        Codebook *book = create(shape, isa, weights, &arena);
        const Match match =
            codebook_nearest(book, &(InputQueue){input, inputs, &(int64_t){0}, 1}, 0);
        ck_assert_int_eq(match.node, 7);
        ck_assert(match.distance == expected[shape.metric]);
    }
    arena_free(&arena);
}

START_TEST(the_greatest_distances_are_exact) {
    const int64_t inputs[] = {1, 4, 5, 16, 784, 65536, 70000};
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        check_farthest((Isa)_i, "U0.16", inputs[i]);
        check_farthest((Isa)_i, "Q0.23", inputs[i]);
    }
}
END_TEST

START_TEST(chance_rounding_is_unbiased) {
    enum { NODES = 1000, INPUTS = 20 };
    static Word weights[NODES * INPUTS], input[INPUTS];
    for (int i = 0; i < NODES * INPUTS; i++)
        weights[i].raw = 100;
    for (int i = 0; i < INPUTS; i++)
        input[i].raw = i < INPUTS / 2 ? 110 : 90;
    Arena arena = {0};
    const CodebookShape shape = {.share.range = {0, NODES},
                                 .count = NODES,
                                 .inputs = INPUTS,
                                 .format = format_of("U8.0"),
                                 .rounding = ROUND_STOCHASTIC,
                                 .pull_bits = PULL_BITS};
    Codebook *book = create(shape, isa_best(), weights, &arena);
    codebook_present(book, input);
    codebook_move(book, &(Motion){&(NodeSpan){shape.share.range, NULL},
                                  1,
                                  {.raw = 1 << 11},
                                  false,
                                  UINT64_C(2) << 32 | 1});
    codebook_get(book, shape.share.range, weights);
    double steps[2] = {0};
    for (int i = 0; i < NODES * INPUTS; i++)
        steps[i % INPUTS >= INPUTS / 2] += (weights[i].raw - 100) * 2.0 / (NODES * INPUTS);
    ck_assert_double_eq_tol(steps[0], 10.0 / 32, 0.02);
    ck_assert_double_eq_tol(steps[1], -10.0 / 32, 0.02);
    arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests) {
    add_isa_test(tests, vector_kernels_equal_the_plain_loops, ISA_BASELINE);
    add_isa_test(tests, the_greatest_distances_are_exact, ISA_PLAIN);
    tcase_add_test(tests, chance_rounding_is_unbiased);
}
