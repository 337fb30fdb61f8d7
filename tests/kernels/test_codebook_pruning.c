/* Large, smooth maps on any share of their nodes: square tiles and boxes against the plain loops.
 */
#include "kernels/best_two.h"
#include "kernels/codebook_layout.h"
#include "kernels/codebooks.h"
#include "kernels/isas.h"

enum { ROUNDS = 24, MOST_INPUTS = 40, MOST_REACH = 12, SPAN_ROOM = 2 * MOST_REACH + 1 };

typedef struct {
    Dice dice;
    Arena arena;
    CodebookShape shape;
    int64_t lines;
    int64_t slopes[MOST_INPUTS][2], noise, terrace; /* of the sheet that the weights lie on */
    Codebook *plain, *fast;
} Trial;

static Share roll_share(Dice *dice, int64_t lines, int64_t columns) {
    const int64_t band = TILE_SIDE * columns, first = roll(dice, 0, 5 * columns);
    switch (roll(dice, 0, 3)) {
    case 0:
        return (Share){.range = {0, lines * columns}};
    case 1:
        return (Share){.range = {first, lines * columns - first - roll(dice, 0, columns)}};
    case 2:
        return (Share){.range = {48 * roll(dice, 0, 1), 48}, .period = 96};
    default:
        return (Share){{band * roll(dice, 0, 1), band},
                       2 * band,
                       {columns,
                        {TILE_SIDE * roll(dice, 0, columns > TILE_SIDE), TILE_SIDE},
                        (int64_t)2 * TILE_SIDE}};
    }
}

static void roll_map(Trial *trial) {
    Dice *dice = &trial->dice;
    const int64_t widths[] = {3, 37, 64, 90, 1000}, inputs[] = {1, 2, 3, 4, 9, 23, MOST_INPUTS};
    CodebookShape *shape = &trial->shape;
    *shape = (CodebookShape){.columns = widths[roll(dice, 0, COUNT_OF(widths) - 1)],
                             .inputs = inputs[roll(dice, 0, COUNT_OF(inputs) - 1)],
                             .metric = (Metric)(roll(dice, 0, 3) % 3),
                             .rounding = (Rounding)roll(dice, 0, 3),
                             .pull_bits = PULL_BITS};
    do
        shape->format = roll_format(dice);
    while (!shape->format.is_float && format_bits(shape->format) > 16);
    const int64_t wanted =
        max64(1100, (roll(dice, 0, 5) ? 17000 : 70000) / divide_up(shape->inputs, 2));
    for (trial->lines = 8; shape->count < wanted; trial->lines += roll(dice, 1, trial->lines / 4)) {
        Dice same = {.seed = dice->seed};
        shape->share = roll_share(&same, trial->lines, shape->columns);
        shape->count =
            share_local_rows(shape->share, (Range){0, trial->lines * shape->columns}).count;
        if (shape->count >= wanted)
            break;
    }
    for (int64_t i = 0; i < shape->inputs; i++)
        for (int axis = 0; axis < 2; axis++)
            trial->slopes[i][axis] = roll(dice, -1200, 1200);
    trial->noise = roll(dice, 0, 1) * roll(dice, 0, 300);
    trial->terrace = roll(dice, 0, 1) ? 1 : roll(dice, 2, 9);
}

/* Terraces and the format's limits make ties, within tiles and between them. */
static void sheet_at(Trial *trial, int64_t node, int64_t noise, Word *values) {
    const CodebookShape *shape = &trial->shape;
    const Format fixed = shape->format.is_float ? format_of("Q3.20") : shape->format;
    const int64_t line = node / shape->columns / trial->terrace * trial->terrace;
    const int64_t column = node % shape->columns / trial->terrace * trial->terrace;
    const double down = (double)line / (double)trial->lines - 0.5;
    const double along = (double)column / (double)shape->columns - 0.5;
    const int64_t jolt = roll(&trial->dice, -noise, noise);
    for (int64_t i = 0; i < shape->inputs; i++) {
        const double height =
            0.5 + (double)(jolt * (i % 3 - 1)) / 1e4 +
            (down * (double)trial->slopes[i][0] + along * (double)trial->slopes[i][1]) / 1000;
        const int64_t raw =
            format_min(fixed) + (int64_t)(height * (format_max(fixed) - format_min(fixed)));
        values[i] =
            word_from_real(word_to_real((Word){.raw = saturate(raw, fixed)}, fixed), shape->format);
    }
}

/* A diamond that wraps along the lines, under one pull or many. */
static Motion roll_motion(Trial *trial, int64_t centre, NodeSpan *spans) {
    Dice *dice = &trial->dice;
    const Format format = trial->shape.format;
    const int64_t columns = trial->shape.columns, reach = roll(dice, 0, MOST_REACH);
    const bool may_overshoot = roll(dice, 0, 3) == 0, even = roll(dice, 0, 1);
    Word *pulls = arena_alloc(&trial->arena, SPAN_ROOM + 2 * PULL_MARGIN, sizeof *pulls);
    for (int i = 0; i < SPAN_ROOM + 2 * PULL_MARGIN; i++)
        pulls[i] = roll_pull(dice, format, may_overshoot);
    Motion motion = {spans, 0, even ? pulls[0] : (Word){.raw = ~0}, false,
                     (uint64_t)roll(dice, 0, UINT32_MAX) * UINT64_C(0x9e3779b97f4a7c15)};
    for (int64_t gap = -reach; gap <= reach; gap++) {
        const int64_t start = (centre / columns + gap + 2 * trial->lines) % trial->lines * columns;
        const int64_t side = reach - llabs(gap), count = min64(2 * side + 1, columns);
        for (int64_t turn = -1; turn <= 1 && 2 * llabs(gap) < trial->lines; turn++) {
            const Range nodes = {start + centre % columns - count / 2 + turn * columns, count};
            const Range part = range_overlap(nodes, (Range){start, columns});
            if (part.count > 0)
                spans[motion.count++] = (NodeSpan){
                    part, even ? NULL : pulls + PULL_MARGIN + (part.first - nodes.first)};
        }
    }
    return motion;
}

static float as_float(const Trial *trial, Word word) {
    return trial->shape.format.is_float ? word.real : (float)word.raw;
}

static void check_best_two(Trial *trial, const InputQueue *queue, const Word *weights) {
    const CodebookShape *shape = &trial->shape;
    const int64_t filled = round_up(shape->count, BEST_TWO_NODES);
    const int64_t checked = min64(queue->count, BEST_TWO_ROWS), first = queue->count - checked;
    float rows[MOST_INPUTS * BEST_TWO_ROWS] = {0};
    float *reals = arena_alloc(&trial->arena, filled * shape->inputs, sizeof *reals);
    for (int64_t i = 0; i < filled * shape->inputs; i++)
        reals[i] = i < shape->count * shape->inputs ? as_float(trial, weights[i]) : INFINITY;
    BestTwo expected;
    for (int64_t row = 0; row < BEST_TWO_ROWS; row++) {
        expected.distances[0][row] = expected.distances[1][row] = INFINITY;
        for (int64_t i = 0; row < checked && i < shape->inputs; i++)
            rows[i * BEST_TWO_ROWS + row] = as_float(trial, queued_input(queue, first + row)[i]);
    }
    best_two_kernel(shape->isa)(
        rows, &(BestTwoNodes){reals, shape->inputs, 0, (int32_t)filled, shape->metric}, &expected);

    Match(*two)[2] = arena_alloc(&trial->arena, queue->count, sizeof *two);
    ck_assert(codebook_best_two(trial->fast, queue, two));
    for (int64_t row = 0; row < checked; row++)
        for (int place = 0; place < 2; place++) {
            const Match seen = two[first + row][place];
            if (seen.node != share_row(shape->share, expected.nodes[place][row]) ||
                seen.distance != (Word){.real = expected.distances[place][row]}.raw)
                ck_abort_msg("seed %d: place %d differs", (int)trial->dice.seed, place);
        }
}

/* A few rows recur, since the plain scan is slow. Some queues outlast a block, and its finds. */
static void check_blocks(Trial *trial, const Word *weights) {
    enum { ROWS = 7 };
    Dice *dice = &trial->dice;
    const CodebookShape *shape = &trial->shape;
    const int64_t count = roll(dice, 0, 9) ? roll(dice, 1, 120) : roll(dice, 500, 1100);
    int64_t *order = arena_alloc(&trial->arena, count, sizeof *order);
    Match *seen = arena_alloc(&trial->arena, count, sizeof *seen), expected[ROWS];
    Word rows[ROWS * MOST_INPUTS];
    for (int64_t row = 0; row < ROWS; row++) {
        sheet_at(trial, roll(dice, 0, trial->lines * shape->columns - 1), 300 * row,
                 rows + row * shape->inputs);
        expected[row] =
            codebook_nearest(trial->plain, &(InputQueue){rows, shape->inputs, &row, 1}, 0);
    }
    for (int64_t at = 0; at < count; at++)
        order[at] = roll(dice, 0, ROWS - 1);
    const InputQueue queue = {rows, shape->inputs, order, count};
    trial->fast->block->unpruned = roll(dice, 0, 4) == 0 ? 2 : 0;
    codebook_nearest_all(trial->fast, &queue, seen);
    for (int64_t at = 0; at < count; at++)
        if (seen[at].node != expected[order[at]].node ||
            seen[at].distance != expected[order[at]].distance)
            ck_abort_msg("seed %d: the winners of a block differ", (int)dice->seed);
    check_best_two(trial, &queue, weights);
}

static void rank_both(Trial *trial, const Word *input, const Patch *patch) {
    enum { MOST_PLACES = 256 };
    Dice *dice = &trial->dice;
    const bool is_float = trial->shape.format.is_float;
    const ShortDistance form = {.leading = roll(dice, 0, 2) ? 0
                                           : is_float       ? 31
                                                            : (int)roll(dice, 1, 9),
                                .dropped = (int)roll(dice, 0, is_float ? 24 : 3)};
    const int places = (int)roll(dice, 1, roll(dice, 0, 3) ? 6 : MOST_PLACES);
    Codebook *books[] = {trial->plain, trial->fast};
    Match matches[2][MOST_PLACES];
    Ranking rankings[2];
    for (int i = 0; i < 2; i++) {
        rankings[i] = (Ranking){form, places, 0, matches[i]};
        codebook_present(books[i], input);
        if (patch)
            codebook_rank(books[i], patch, 1, &rankings[i]);
        else
            codebook_rank_all(books[i], &rankings[i]);
    }
    ck_assert_int_eq(rankings[1].count, rankings[0].count);
    for (int place = 0; place < rankings[0].count; place++)
        if (matches[0][place].node != matches[1][place].node ||
            matches[0][place].distance != matches[1][place].distance)
            ck_abort_msg("seed %d: the rankings differ at place %d", (int)dice->seed, place);
}

/* A node is copied far across the sheet, and then searched for, so its box must take it in. */
static void check_rankings(Trial *trial) {
    Dice *dice = &trial->dice;
    const CodebookShape *shape = &trial->shape;
    Word input[MOST_INPUTS];
    for (int round = 0; round < 3; round++) {
        const int64_t from = roll(dice, 0, shape->count - 1), to = roll(dice, 0, shape->count - 1);
        codebook_copy_node(trial->plain, from, trial->plain, to);
        codebook_copy_node(trial->fast, from, trial->fast, to);
        sheet_at(trial, share_row(shape->share, from), 100, input);
        trial->fast->boxes.payoff.wait = roll(dice, 0, 4) == 0;
        rank_both(trial, input, NULL);
    }
    const int64_t width = share_width(shape->share, shape->columns);
    const int64_t lines = shape->count / width - 1, indent = trial->fast->tiling.indent;
    if (lines < 2)
        return;
    const int64_t line = roll(dice, 1, lines - 1), column = roll(dice, 0, width - 1);
    const Range first = {line * width + column - indent, roll(dice, 1, width - column)};
    rank_both(trial, input, &(Patch){first, roll(dice, 1, min64(lines - line, 20)), width});
}

static Word *create_books(Trial *trial) {
    const CodebookShape *shape = &trial->shape;
    Word *weights = arena_alloc(&trial->arena, 2 * shape->count * shape->inputs, sizeof *weights);
    for (int64_t local = 0; local < shape->count; local++)
        sheet_at(trial, share_row(shape->share, local), trial->noise,
                 weights + local * shape->inputs);
    for (int i = 0; shape->format.is_float && i < 6; i++) {
        const float overflows[] = {INFINITY, -INFINITY, NAN, -NAN, 3e38F, -0.0F};
        weights[roll(&trial->dice, 0, shape->count * shape->inputs - 1)].real = overflows[i];
    }
    trial->plain = create(*shape, ISA_PLAIN, weights, &trial->arena);
    trial->fast = create(*shape, shape->isa, weights, &trial->arena);
    return weights;
}

/* Each round searches near the last move, where a box that failed to follow would show. */
static void compare_with_plain(int64_t seed, Isa isa) {
    Trial trial = {.dice.seed = seed};
    Dice *dice = &trial.dice;
    roll_map(&trial);
    trial.shape.isa = isa;
    const CodebookShape shape = trial.shape;
    const int64_t count = shape.count * shape.inputs, nodes = trial.lines * shape.columns;
    Word *weights = create_books(&trial), rows[ROUNDS * MOST_INPUTS];
    int64_t order[ROUNDS], centre = roll(dice, 0, nodes - 1);
    for (int64_t round = 0; round < ROUNDS; round++) {
        order[round] = round % 3 == 2 ? round - 1 : round;
        sheet_at(&trial, roll(dice, 0, 2) ? centre : roll(dice, 0, nodes - 1), 500,
                 rows + round * shape.inputs);
    }
    const InputQueue queue = {rows, shape.inputs, order, ROUNDS};
    for (int64_t round = 0; round < ROUNDS; round++) {
        trial.fast->boxes.payoff.wait = seed % 4 == 0 && round / 5 % 2;
        const Match expected = codebook_nearest(trial.plain, &queue, round);
        const Match seen = codebook_nearest(trial.fast, &queue, round);
        ck_assert_msg(seen.node == expected.node && seen.distance == expected.distance,
                      "seed %d: the winners differ", (int)seed);
        ck_assert(trial.fast->boxes.hold || seed % 4 == 0);

        for (int64_t pieces = roll(dice, 0, 2); pieces > 0 && round + 1 < ROUNDS; pieces--)
            codebook_work_ahead(trial.fast, &queue, round + 1);
        NodeSpan spans[2 * SPAN_ROOM];
        const Motion motion = roll_motion(&trial, roll(dice, 0, 1) ? centre : seen.node, spans);
        const Word *moved_toward = queued_input(&queue, max64(round - seed % 3, 0)); /* a delay */
        for (int i = 0; i < 2; i++) {
            Codebook *book = i ? trial.fast : trial.plain;
            codebook_present(book, moved_toward);
            codebook_move(book, &motion);
        }
    }
    codebook_get(trial.plain, (Range){0, shape.count}, weights);
    codebook_get(trial.fast, (Range){0, shape.count}, weights + count);
    ck_assert_msg(memcmp(weights, weights + count, (size_t)count * sizeof *weights) == 0,
                  "seed %d: the weights differ", (int)seed);
    check_blocks(&trial, weights);
    check_rankings(&trial);
    arena_free(&trial.arena);
}

START_TEST(pruned_searches_equal_the_plain_scan) {
    for (int64_t seed = 0; seed < seeds_to_try(200); seed++)
        compare_with_plain(seed, (Isa)_i);
}
END_TEST

static int count_pruned(bool is_smooth) {
    enum { SIDE = 64, NODES = SIDE * SIDE, SEARCHES = 200 };
    Trial trial = {.shape = {.share.range = {0, NODES},
                             .count = NODES,
                             .columns = SIDE,
                             .inputs = MOST_INPUTS,
                             .format = format_of("U0.16"),
                             .pull_bits = PULL_BITS,
                             .isa = isa_best()},
                   .lines = SIDE,
                   .slopes = {{900, 0}, {0, 900}},
                   .terrace = 1};
    Word *weights = create_books(&trial), input[MOST_INPUTS];
    for (int64_t i = 0; !is_smooth && i < (int64_t)NODES * MOST_INPUTS; i++)
        weights[i].raw = (int32_t)roll(&trial.dice, 0, UINT16_MAX);
    codebook_put(trial.fast, trial.shape.share.range, weights);
    int pruned = 0;
    for (int i = 0; i < SEARCHES; i++) {
        sheet_at(&trial, roll(&trial.dice, 0, NODES - 1), 0, input);
        codebook_nearest(trial.fast, &(InputQueue){input, MOST_INPUTS, &(int64_t){0}, 1}, 0);
        pruned += trial.fast->boxes.hold;
    }
    arena_free(&trial.arena);
    return 100 * pruned / SEARCHES;
}

START_TEST(a_smooth_map_is_pruned_and_a_random_one_is_scanned) {
    ck_assert_int_eq(count_pruned(true), 100);
    ck_assert(count_pruned(false) < 10);
}
END_TEST

void add_tests(TCase *tests) {
    add_isa_test(tests, pruned_searches_equal_the_plain_scan, ISA_BASELINE);
    tcase_add_test(tests, a_smooth_map_is_pruned_and_a_random_one_is_scanned);
}
