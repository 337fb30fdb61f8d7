/* Each instruction set's layer kernels against the plain ones, on random shapes and formats. */
#include "base/hash.h"
#include "kernels/isas.h"
#include "kernels/layer.h"
#include "support/suite.h"

enum { MOST = 640, MOST_ROWS = 6, LESSONS = 9, CASES = 1200 };

/* One random case, replayed on each instruction set. Every result goes into `digests`. */
typedef enum { OUTPUTS, MARKS, SUMS, HIDDEN_DELTAS, WEIGHTS, DUE, RESULTS } Result;
static const char *const result_names[] = {"outputs",       "marks",   "sums",
                                           "hidden deltas", "weights", "due copies"};

typedef struct {
    Dice dice;
    Arena arena;
    Arithmetic arithmetic;
    Layer layer;
    Matrix copies;
    double threshold;
    WatchKind watch;
    Word inputs[MOST_ROWS * MOST], outputs[MOST_ROWS * MOST], targets[MOST], deltas[MOST];
    uint64_t digests[RESULTS];
} Trial;

static void digest(Trial *trial, Result result, uint64_t value) {
    trial->digests[result] = hash_term(trial->digests[result], value);
}

/* Ends of the range come up often. */
static int32_t roll_edgy(Dice *dice, int32_t low, int32_t high) {
    const int64_t kind = roll(dice, 0, 7);
    return (int32_t)(kind == 0 ? low : kind == 1 ? high : roll(dice, low, high));
}

static void fill(Trial *trial, Word *values, int64_t count, bool is_delta) {
    const Arithmetic *arithmetic = &trial->arithmetic;
    const int bits = is_delta ? arithmetic->delta_bits : arithmetic->activation_bits;
    const int32_t low =
        is_delta || arithmetic->activation == ACTIVATION_RELU ? -(1 << (bits - 1)) : 0;
    /* The size of the largest delta chooses the kernel, and tiles with none may rest. */
    const int shrink =
        is_delta ? (int)clamp64(roll(&trial->dice, -bits / 2, bits + 1), 0, bits) : 0;
    memset(values, 0, MOST * sizeof *values);
    for (int64_t at = 0; at < count; at++) {
        values[at].raw = roll_edgy(&trial->dice, low, low + (1 << bits) - 1) / (1 << shrink);
        if (arithmetic->format.is_float)
            values[at].real = (float)values[at].raw / (float)((1 << bits) - 1);
    }
}

static void fill_weights(Trial *trial, Matrix *matrix) {
    const Format format = trial->arithmetic.format;
    const int32_t most = (format.is_float ? 30000 : format_max(format)) >> roll(&trial->dice, 0, 4);
    const Area held = matrix->held;
    for (int64_t node = held.nodes.first; node < range_end(held.nodes); node++)
        for (int64_t input = held.inputs.first; input < range_end(held.inputs); input++) {
            const int32_t raw = roll_edgy(&trial->dice, -most - 1, most);
            matrix_set(matrix, node, input,
                       format.is_float ? (Word){.real = (float)raw / 7001} : (Word){.raw = raw});
        }
}

static void set_up(Trial *trial, Isa isa, bool whole_rows) {
    Dice *dice = &trial->dice;
    const int bits =
        (int)(roll(dice, 0, 2) ? min64(roll(dice, 3, 27), 15) : roll_edgy(dice, 16, 23));
    const int fraction = (int)roll(dice, 0, bits);
    const bool is_float = roll(dice, 0, 4) == 0;
    trial->arithmetic =
        (Arithmetic){.format = is_float ? (Format){true, true, 0, 0}
                                        : (Format){false, true, bits - fraction, fraction}};
    trial->arithmetic.activation_bits = roll_edgy(dice, 4, roll(dice, 0, 1) ? 16 : 8);
    trial->arithmetic.delta_bits = roll_edgy(dice, 4, roll(dice, 0, 1) ? 16 : 8);
    trial->arithmetic.noise_bits = is_float ? 0 : (int)max64(roll(dice, -8, 3), 0);
    trial->arithmetic.guard_bits = is_float ? 0 : (int)max64(roll(dice, -4, bits - 1), 0);
    trial->arithmetic.rounding = (Rounding)roll(dice, ROUND_TRUNCATE, ROUND_STOCHASTIC);
    trial->arithmetic.accumulates = roll(dice, 0, 2) == 0;
    trial->arithmetic.activation = (ActivationKind)roll(dice, ACTIVATION_SIGMOID, ACTIVATION_RELU);
    trial->arithmetic.loss = (Loss)roll(dice, LOSS_SQUARED, LOSS_CROSS_ENTROPY);
    trial->arithmetic.rate_bits = (int)max64(roll(dice, -8, 40), 16);
    assert_ok(arithmetic_prepare(&trial->arithmetic, isa, &trial->arena));

    /* One side is sometimes long enough to need several runs of 32-bit sums. */
    const int64_t long_side = roll(dice, 0, 5);
    Area area;
    area.nodes.first = roll(dice, 0, 40);
    area.nodes.count = roll(dice, 0, long_side == 0 ? 550 : long_side == 1 ? 5 : 40);
    area.inputs.first = whole_rows ? 0 : roll(dice, 0, 40);
    area.inputs.count = roll(dice, whole_rows ? 2 : 0,
                             long_side == 1   ? 550
                             : long_side == 0 ? 6
                                              : 40);
    assert_ok(layer_create(&trial->arithmetic, area, true, &trial->arena, &trial->layer));
    if (roll(dice, 0, 2) == 0)
        trial->layer.activation = &trial->arithmetic.output;
    fill_weights(trial, &trial->layer.weights);
}

/* Values from 0 to the top of a format, as outputs and targets are. */
static void fill_outputs(Trial *trial, Word *values, int64_t count, Format format) {
    memset(values, 0, MOST * sizeof *values);
    for (int64_t at = 0; at < count; at++)
        values[at] = format.is_float
                         ? (Word){.real = (float)roll_edgy(&trial->dice, 0, 255) / 255}
                         : (Word){.raw = roll_edgy(&trial->dice, 0, format_max(format))};
}

static void digest_matrix(Trial *trial, const Matrix *matrix) {
    const Area held = matrix->held;
    for (int64_t row = 0; row < held.nodes.count; row++) {
        int64_t values[MOST] = {0};
        matrix_get_rows(matrix, (Range){row, 1}, values);
        for (int64_t at = 0; at < held.inputs.count; at++)
            digest(trial, WEIGHTS, (uint64_t)values[at]);
    }
}

static void digest_outputs(Trial *trial, int64_t count) {
    for (int64_t at = 0; at < count; at++)
        digest(trial, OUTPUTS, (uint32_t)trial->outputs[at].raw);
}

static void try_forward(Trial *trial) {
    const Area held = trial->layer.weights.held;
    const int64_t nodes = range_end(held.nodes);
    fill(trial, trial->inputs, held.inputs.count, false);
    fill(trial, trial->outputs, nodes, false);
    const Pass pass = {trial->inputs, trial->outputs, roll(&trial->dice, 1, MOST_ROWS), MOST, MOST};
    for (int64_t row = 1; row < pass.rows; row++)
        fill(trial, trial->inputs + row * MOST, held.inputs.count, false);
    trial->arithmetic.kernels->forward(&trial->layer, &pass);
    digest_outputs(trial, pass.rows * MOST);

    const Format format = trial->arithmetic.format.is_float ? trial->arithmetic.format
                                                            : trial->arithmetic.output.format;
    fill_outputs(trial, trial->outputs, nodes, format);
    fill_outputs(trial, trial->targets, nodes, format);
    double squares[MOST] = {0};
    const Marking marking = {(double)roll(&trial->dice, 1, 20) / 20, 0.01, squares};
    digest(trial, MARKS,
           trial->arithmetic.kernels->output_deltas(&trial->arithmetic, nodes, trial->outputs,
                                                    trial->targets, &marking, trial->deltas));
    for (int64_t node = 0; node < nodes; node++) {
        digest(trial, MARKS, (uint32_t)trial->deltas[node].raw);
        digest(trial, MARKS,
               (uint64_t)ldexp(squares[node], trial->arithmetic.format.is_float ? 40 : 0));
    }
}

static void try_backward(Trial *trial) {
    const Arithmetic *arithmetic = &trial->arithmetic;
    const Area held = trial->layer.weights.held;
    bool ends[MOST];
    Sums sums;
    assert_ok(ARENA_NEW(&trial->arena, sums.raw, MOST));
    for (int64_t node = 0; node < MOST; node++)
        ends[node] = roll(&trial->dice, 0, 4) == 0;
    fill(trial, trial->deltas, MOST, true);
    fill_outputs(trial, trial->inputs, MOST, input_format(arithmetic));
    arithmetic->kernels->weigh(&trial->layer, trial->deltas, NULL, sums);
    arithmetic->kernels->weigh(&trial->layer, trial->deltas, ends, sums);
    arithmetic->kernels->hidden_deltas(arithmetic, held.inputs, trial->inputs, sums,
                                       arithmetic->format.fraction +
                                           (int)max64(roll(&trial->dice, -5, 5), 0),
                                       0.01, trial->outputs);
    for (int64_t input = held.inputs.first; input < range_end(held.inputs); input++) {
        digest(trial, SUMS,
               arithmetic->format.is_float ? (Word){.real = sums.real[input]}.raw
                                           : sums.raw[input]);
        digest(trial, HIDDEN_DELTAS, (uint32_t)trial->outputs[input].raw);
    }
}

/* Whether or not the update takes the next row forward, that row's outputs must be the same. */
static bool learn_with_preview(Trial *trial, Lesson lesson) {
    const LayerKernels *kernels = trial->arithmetic.kernels;
    const Area held = trial->layer.weights.held;
    Preview preview = {.row = {trial->inputs + MOST, trial->outputs, .rows = 1}};
    fill(trial, trial->inputs + MOST, held.inputs.count, false);
    memset(trial->outputs, 0, MOST * sizeof *trial->outputs);
    lesson.preview = &preview;
    const bool moved = kernels->learn(&trial->layer, &lesson);
    if (!preview.is_done)
        kernels->forward(&trial->layer, &preview.row);
    digest_outputs(trial, range_end(held.nodes));
    return moved;
}

static void try_learning(Trial *trial, bool whole_rows) {
    static const double rates[] = {0.0001, 0.01, 0.125, 0.25, 0.2501, 0.99, 1, 6, 100, 1000};
    static const double momenta[] = {0, 0.3, 0.5, 0.5, 0.75, 0.9, 0.99999, 0.999999};
    Dice *dice = &trial->dice;
    /* Some groups outlast the queue, and some keep to low rates, so that their sums stay small. */
    const bool is_long = trial->arithmetic.accumulates && roll(dice, 0, 5) == 0;
    const int lessons = is_long ? 2 * QUEUE_LESSONS : LESSONS;
    const int64_t rate_count = roll(dice, 0, 1) ? (int64_t)COUNT_OF(rates) : 5;
    for (int step = 0; step < lessons; step++) {
        fill(trial, trial->inputs, range_end(trial->layer.weights.held.inputs), false);
        fill(trial, trial->deltas, range_end(trial->layer.weights.stored.nodes), true);
        Lesson lesson = {.inputs = trial->inputs, .deltas = trial->deltas};
        lesson.rate = ldexp(rates[roll(dice, 0, rate_count - 1)], 16 - trial->arithmetic.rate_bits);
        lesson.momentum = momenta[roll(dice, 0, COUNT_OF(momenta) - 1)];
        lesson.applies =
            !trial->arithmetic.accumulates || roll(dice, 0, lessons / (is_long ? 2 : 3)) == 0;
        lesson.rounding_key = (uint64_t)roll(dice, 0, INT64_MAX - 1);
        lesson.noise_key = (uint64_t)roll(dice, 0, INT64_MAX - 1);
        const bool moved = whole_rows && lesson.applies && step % 2
                               ? learn_with_preview(trial, lesson)
                               : trial->arithmetic.kernels->learn(&trial->layer, &lesson);
        digest(trial, WEIGHTS, moved && trial->layer.weights.held.inputs.first == 0);
        if (is_long && !lesson.applies)
            continue;
        digest_matrix(trial, &trial->layer.weights);
        digest_matrix(trial, &trial->layer.momentum);
    }
    if (trial->arithmetic.accumulates)
        digest_matrix(trial, layer_sums(&trial->layer));
}

/* A sum, since the order of visits is free. */
static void note_if_due(void *context, int64_t node, int64_t input) {
    Trial *trial = context;
    const Area held = trial->copies.held;
    if (node < held.nodes.first || node >= range_end(held.nodes) || input >= held.inputs.count)
        ck_abort_msg("a cell outside the copies was visited");
    const Format format = trial->arithmetic.format;
    const double weight = word_to_real(matrix_get(&trial->layer.weights, node, input), format);
    const double copy = word_to_real(matrix_get(&trial->copies, node, input), format);
    if (trial->watch == WATCH_SIGN ? (weight >= 0) != (copy >= 0)
                                   : fabs(weight - copy) > trial->threshold)
        trial->digests[DUE] += hash_term((uint64_t)node, (uint64_t)input);
}

static void try_watching(Trial *trial) {
    Area area = trial->layer.weights.held;
    area.inputs.count--;
    assert_ok(matrix_create(area, trial->layer.weights.cell_bytes, &trial->arena, &trial->copies));
    fill_weights(trial, &trial->copies);
    const int64_t scale = roll(&trial->dice, 0, trial->copies.cell_bytes == 2 ? 17 : 25);
    trial->threshold =
        ldexp((double)roll(&trial->dice, 0, 1 << scale),
              trial->arithmetic.format.is_float ? -14 : -trial->arithmetic.format.fraction);
    for (trial->watch = WATCH_DRIFT; trial->watch <= WATCH_SIGN; trial->watch++)
        trial->arithmetic.kernels->watch(
            &trial->layer, &trial->copies,
            &(Watch){trial->watch, trial->threshold, note_if_due, trial});
}

static void run_trial(int64_t seed, Isa isa, Trial *trial) {
    const bool whole_rows = seed % 4 != 0; /* else a block of copies */
    *trial = (Trial){.dice.seed = seed};
    set_up(trial, isa, whole_rows);
    if (whole_rows)
        try_forward(trial);
    try_backward(trial);
    try_learning(trial, whole_rows);
    if (whole_rows)
        try_watching(trial);
    arena_free(&trial->arena);
}

START_TEST(every_instruction_set_matches_the_plain_kernels) {
    const Isa isa = (Isa)_i;
    Trial plain, fast;
    for (int64_t seed = 0; seed < seeds_to_try(CASES); seed++) {
        run_trial(seed, ISA_PLAIN, &plain);
        run_trial(seed, isa, &fast);
        for (int result = 0; result < RESULTS; result++)
            ck_assert_msg(fast.digests[result] == plain.digests[result],
                          "seed %d, instruction set %d: %s differ", (int)seed, isa,
                          result_names[result]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    add_isa_test(tests, every_instruction_set_matches_the_plain_kernels, ISA_BASELINE);
}
