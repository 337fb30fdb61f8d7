/* The model, which learns in blocks, against the rule applied one presentation at a time. */
#include "base/hash.h"
#include "models/category/classifier.h"
#include "models/category/plan.h"
#include "support/suite.h"

enum { MOST_ROWS = 300, MOST_INPUTS = 12, EPOCHS = 30 };

typedef struct {
    Arena arena;
    Config *config;
    Encoding encoding;
    Schema schema;
    Rows rows;
    int64_t order[EPOCHS * MOST_ROWS];
    Word inputs[MOST_ROWS * MOST_INPUTS];
    int32_t labels[MOST_ROWS];
} Case;

typedef struct {
    int64_t count, presented;
    int64_t rows[MOST_ROWS]; /* that the prototypes came from */
    double thresholds[MOST_ROWS];
    EventLog log;
} Reference;

/* Few distinct values, so that rows repeat, within a class and across classes. */
static void draw_row(Dice *dice, const Encoding *encoding, int64_t inputs, Word *row) {
    double reals[MOST_INPUTS], squares = 0;
    for (int64_t input = 0; input < inputs; input++) {
        reals[input] = (double)roll(dice, input == 0, 3);
        squares += reals[input] * reals[input];
    }
    for (int64_t input = 0; input < inputs; input++)
        row[input] = encoding->treatment == INPUTS_BIPOLAR
                         ? (Word){.raw = reals[input] > 1 ? 1 : -1}
                         : word_from_real(reals[input] / sqrt(squares), encoding->format);
}

static void draw_case(Dice *dice, Case *drawn) {
    static const char *const settings[] = {"inputs: bipolar", "format: float", "format: U0.3",
                                           "format: U0.8",    "format: U0.16", "format: Q0.23"};
    Config *config;
    assert_ok(config_create(&config));
    const char *yaml = arena_format(
        &drawn->arena,
        "{model: category, machine: {pns: %d}, category: {%s, threshold: %g, prototypes_per_pn: "
        "%d}}",
        (int)roll(dice, 1, 5), settings[dice->seed % COUNT_OF(settings)],
        (double)roll(dice, -2, 10) / 10, roll(dice, 0, 3) ? MOST_ROWS : (int)roll(dice, 1, 20));
    assert_ok(config_read_text(config, "case", yaml));
    assert_ok(category_model.encoding(config, &drawn->encoding));
    drawn->config = config;

    const int64_t rows = roll(dice, 1, MOST_ROWS), inputs = roll(dice, 2, MOST_INPUTS);
    const int64_t classes = roll(dice, 1, 8);
    drawn->schema = (Schema){
        .rows = rows, .scale = SCALE_NONE, .inputs.count = inputs, .classes.count = classes};
    drawn->rows = (Rows){.count = rows, .inputs = drawn->inputs, .labels = drawn->labels};
    for (int64_t row = 0; row < rows; row++) {
        draw_row(dice, &drawn->encoding, inputs, drawn->inputs + row * inputs);
        drawn->labels[row] = (int32_t)roll(dice, 0, classes - 1);
    }
    for (int64_t at = 0; at < EPOCHS * rows; at++)
        drawn->order[at] = (at + at / rows * 7) % rows;
}

static double sum_of(const Case *given, int64_t row, int64_t other) {
    const int64_t inputs = given->schema.inputs.count;
    const Word *a = given->inputs + row * inputs, *b = given->inputs + other * inputs;
    float real = 0;
    int64_t raw = 0;
    for (int64_t input = 0; input < inputs; input++)
        if (given->encoding.format.is_float)
            real += a[input].real * b[input].real;
        else
            raw += (int64_t)a[input].raw * b[input].raw;
    return real + (double)raw;
}

static bool present(const Case *given, Reference *net) {
    const int32_t now = (int32_t)net->presented++;
    const int64_t row = given->order[now], inputs = given->schema.inputs.count;
    bool served = false, changed = false;
    for (int32_t at = 0; at < net->count; at++) {
        const double sum = sum_of(given, row, net->rows[at]);
        const bool fires = sum > net->thresholds[at];
        if (fires)
            event_log_add(&net->log, (Event){now, STREAM_VOTE, at, 0});
        if (given->labels[net->rows[at]] == given->labels[row]) {
            served |= fires ||
                      memcmp(given->inputs + row * inputs, given->inputs + net->rows[at] * inputs,
                             (size_t)inputs * sizeof(Word)) == 0;
        } else if (fires) {
            net->thresholds[at] = sum;
            changed = true;
            event_log_add(&net->log, (Event){now, STREAM_SHRINK, at, 0});
        }
    }
    const Config *config = given->config;
    if (served || net->count == config->category.prototypes_per_pn * config->machine.pns)
        return changed;
    event_log_add(&net->log, (Event){now, STREAM_CREATE, (int32_t)net->count, 0});
    net->thresholds[net->count] = regions_of(&config->category, inputs).first_threshold;
    net->rows[net->count++] = row;
    return true;
}

static void train_reference(const Case *given, Reference *net) {
    for (bool changed = true; changed;) {
        ck_assert_int_lt(net->presented, EPOCHS * given->rows.count);
        changed = false;
        for (int64_t row = 0; row < given->rows.count; row++)
            changed |= present(given, net);
    }
}

/* A new model with all that the old one lists, as after a checkpoint. */
static Model *resumed(Model *old) {
    const ModelSetup *setup = &classifier_of(old)->setup;
    Model *model;
    assert_ok(category_model.create(setup, &model));
    TensorList saved = {.arena = setup->arena}, empty = saved;
    category_model.list(old, &saved);
    category_model.list(model, &empty);
    for (const Tensor *from = saved.first; from; from = from->next) {
        Tensor *to = tensor_find(&empty, from->path);
        if (to->resize)
            assert_ok(to->resize(to, from->rows));
        void *values = arena_alloc(setup->arena, from->rows, (size_t)tensor_row_bytes(from));
        tensor_get(from, (Range){0, from->rows}, values);
        tensor_put(to, (Range){0, from->rows}, values);
    }
    return model;
}

/* In batches of any length. */
static int64_t train_model(const Case *given, Model **model, Dice *dice) {
    Progress progress = {0};
    int64_t presented = 0;
    for (; !progress.converged; presented += progress.presented) {
        const int64_t left = EPOCHS * given->rows.count - presented;
        ck_assert_int_gt(left, 0);
        const Batch batch = {presented, min64(roll(dice, 1, 200), left), &given->rows,
                             given->order + presented};
        assert_ok(category_model.train(*model, &batch, &progress));
        if (roll(dice, 0, 2) == 0)
            *model = resumed(*model);
    }
    return presented;
}

/* Whatever the order within a presentation; one out of its place changes the digest. */
static uint64_t digest(const EventLog *log) {
    uint64_t sum = 0;
    for (int64_t at = 0, turn = 0; at < log->count; at++) {
        const Event event = log->events[at];
        turn += at > 0 && event.presentation != log->events[at - 1].presentation;
        sum += hash_term(turn << 32 | event.presentation, (uint64_t)event.from << 8 | event.stream);
    }
    return sum;
}

static void assert_like(const Case *given, const Classifier *network, const Reference *expected) {
    const int64_t inputs = given->schema.inputs.count;
    ck_assert_int_eq(network->count, expected->count);
    int64_t differences = 0;
    for (int64_t at = 0; at < expected->count; at++) {
        Word weights[MOST_INPUTS];
        prototypes_get_weights(&network->set, at, weights);
        const int64_t row = expected->rows[at];
        differences += network->set.thresholds[at] != expected->thresholds[at] ||
                       network->prototypes[at].class_number != given->labels[row] ||
                       memcmp(weights, given->inputs + row * inputs, inputs * sizeof(Word)) != 0;
    }
    ck_assert_int_eq(differences, 0);
    ck_assert_uint_eq(digest(network->setup.events), digest(&expected->log));
}

START_TEST(blocks_learn_what_single_presentations_do) {
    Dice dice = {.seed = _i};
    Case given = {0};
    Reference expected = {0};
    draw_case(&dice, &given);
    train_reference(&given, &expected);

    Transport transport = transport_alone();
    EventLog log = {0};
    const ModelSetup setup = {.config = given.config,
                              .schema = &given.schema,
                              .transport = &transport,
                              .partition = partition_create(given.config, &transport),
                              .isa = (Isa)roll(&dice, ISA_PLAIN, isa_best()),
                              .events = &log,
                              .arena = &given.arena};
    Model *model;
    assert_ok(category_model.create(&setup, &model));
    ck_assert_int_eq(train_model(&given, &model, &dice), expected.presented);
    assert_like(&given, classifier_of(model), &expected);

    arena_free(&log.arena);
    arena_free(&expected.log.arena);
    arena_free(&given.arena);
    config_destroy(given.config);
}
END_TEST

START_TEST(a_factor_is_the_largest_that_silences_its_sum) {
    Dice dice = {.seed = 1};
    const Regions real = {.is_float = true, .unit = 1}, fixed = {.unit = 0x1p48};
    const Wide one = (Wide)1 << (48 + FACTOR_FRACTION_BITS);
    for (int trial = 0; trial < 1000; trial++) {
        const int64_t sum = roll(&dice, INT64_C(1) << 29, INT64_C(1) << 50);
        const int64_t factor = (int64_t)region_reciprocal(&fixed, (double)sum);
        ck_assert((Wide)factor * sum <= one && (Wide)(factor + 1) * sum > one);

        const double cosine = (float)((double)sum / fixed.unit);
        const double real_factor = region_reciprocal(&real, cosine);
        ck_assert(real_factor * cosine <= 1 &&
                  nextafterf((float)real_factor, INFINITY) * cosine > 1);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, blocks_learn_what_single_presentations_do, 0, 120);
    tcase_add_test(tests, a_factor_is_the_largest_that_silences_its_sum);
}
