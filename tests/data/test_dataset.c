#include <stdlib.h>

#include "data/arm.h"
#include "data/dataset.h"
#include "data/scaling.h"
#include "support/suite.h"

static const Encoding map_encoding = {
    .format = {.fraction = 16}, .needs_aspect_ratio = true, .keeps_unrounded = true};
static const Encoding float_encoding = {.format = {.is_float = true, .is_signed = true}};
static const Encoding layers_encoding = {
    .format = {.fraction = 8}, .target_format = {.fraction = 8}, .needs_targets = true};

static Arena arena;
static Dataset data;

static void free_data(void) {
    arena_free(&arena);
}

static Status load(const char *yaml, Encoding encoding, const PnsimRows *given) {
    Config *config;
    Transport alone = transport_alone();
    assert_ok(config_create(&config));
    assert_ok(config_read_text(config, "test", yaml));
    const Status status = dataset_load(config, &encoding, given, &alone, &arena, &data);
    config_destroy(config);
    return status;
}

static Status load_values(const char *yaml, Encoding encoding, int64_t rows, int64_t inputs,
                          const double *values) {
    static const char *const labels[] = {"a", "b", "a"};
    return load(yaml, encoding, &(PnsimRows){rows, inputs, .values = values, .labels = labels});
}

static void assert_raw(const Word *words, const int32_t *expected, int count) {
    for (int i = 0; i < count; i++)
        ck_assert_int_eq(words[i].raw, expected[i]);
}

static const double two_columns[] = {10, -1, 30, 0, 20, 4};

START_TEST(fit_keeps_proportions) {
    assert_ok(load_values("data: {scale: fit}", (Encoding){.format.whole = 8}, 3, 2, two_columns));
    assert_raw(data.train.inputs, (int32_t[]){0, 0, 255, 13, 128, 64}, 6);
    ck_assert_double_eq_tol(scale_to_user(&data.schema.inputs, 0, 255), 30, 1e-12);
}
END_TEST

START_TEST(columns_each_fill_a_signed_format) {
    const Encoding encoding = {.format = {.is_signed = true, .fraction = 3}};
    assert_ok(load_values("data: {scale: columns}", encoding, 3, 2, two_columns));
    assert_raw(data.train.inputs, (int32_t[]){-8, -8, 7, -5}, 4);
    ck_assert_int_eq(data.train.inputs[5].raw, 7);
}
END_TEST

START_TEST(floats_are_fitted_to_the_unit_interval) {
    assert_ok(load_values("data: {scale: columns}", float_encoding, 3, 2, two_columns));
    ck_assert_float_eq(data.train.inputs[0].real, 0);
    ck_assert_float_eq(data.train.inputs[2].real, 1);
    ck_assert_float_eq(data.train.inputs[3].real, 0.2f);
}
END_TEST

START_TEST(none_allows_one_step_beyond_the_format) {
    const Encoding bytes = {.format.whole = 8};
    assert_ok(load_values("data: {scale: none}", bytes, 1, 3, (double[]){-1, 256, 2.5}));
    assert_raw(data.train.inputs, (int32_t[]){0, 255, 3}, 3);
    assert_invalid(load_values("data: {scale: none}", bytes, 2, 1, (double[]){1, 256.5}),
                   "row 2, column 1: 256.5 is beyond the range of U8.0");
}
END_TEST

START_TEST(constant_columns_and_single_rows_scale_finitely) {
    const char *yaml = _i ? "data: {scale: columns}" : "data: {scale: fit}";
    assert_ok(load_values(yaml, map_encoding, 1, 2, (double[]){7, -3}));
    assert_raw(data.train.inputs, (int32_t[]){0, 0}, 2);
    ck_assert_double_eq(scale_to_user(&data.schema.inputs, 1, 0), -3);
    assert_invalid(load_values(yaml, map_encoding, 2, 1, (double[]){-1e308, 1e308}), "the limit");
}
END_TEST

START_TEST(real_targets_span_the_sigmoid_and_labels_mark_its_ends) {
    const PnsimRows real = {3, 2, 1, two_columns, .targets = (double[]){-1, 1, 0}};
    assert_ok(load("data: {scale: fit}", layers_encoding, &real));
    assert_raw(data.train.targets, (int32_t[]){26, 230, 128}, 3);
    assert_ok(load_values("data: {scale: fit}", layers_encoding, 3, 2, two_columns));
    assert_raw(data.train.targets, (int32_t[]){230, 26, 26, 230, 230, 26}, 6);
    ck_assert_str_eq(data.schema.targets.names[1], "b");
}
END_TEST

START_TEST(normalized_rows_have_unit_length_at_any_size) {
    const Encoding unit = {{.fraction = 8}, INPUTS_NORMALIZED, .needs_labels = true};
    assert_ok(
        load_values("data: {scale: none}", unit, 3, 2, (double[]){3, 4, 3e-300, 4e-300, 0, 1e280}));
    assert_raw(data.train.inputs, (int32_t[]){154, 205, 154, 205, 0, 255}, 6);
    assert_invalid(load_values("data: {scale: none}", unit, 2, 2, (double[]){1, 1, 0, 0}),
                   "row 2: every input");
    assert_invalid(load_values("data: {scale: none}", unit, 1, 2, (double[]){1, -1}),
                   "column 2: -1 is negative");
}
END_TEST

START_TEST(centred_rows_do_not_depend_on_their_units) {
    enum { INPUTS = 3 };
    const Encoding unit = {float_encoding.format, INPUTS_NORMALIZED, .needs_labels = true};
    Dice dice = {.seed = _i};
    double values[3 * INPUTS], converted[3 * INPUTS];
    for (int input = 0; input < INPUTS; input++) {
        const double factor = pow(10, (double)roll(&dice, -250, 250));
        const double offset = (double)roll(&dice, -1000, 1000);
        for (int at = input; at < COUNT_OF(values); at += INPUTS) {
            values[at] = (double)roll(&dice, -50, 50) + at / 16.0;
            converted[at] = (values[at] + offset) * factor;
        }
    }
    Word expected[3 * (INPUTS + 1)];
    assert_ok(load_values("data: {scale: columns}", unit, 3, INPUTS, values));
    memcpy(expected, data.train.inputs, sizeof expected);
    assert_ok(load_values("data: {scale: columns}", unit, 3, INPUTS, converted));
    double squares = 0;
    for (int at = 0; at < COUNT_OF(expected); at++) {
        ck_assert_float_eq_tol(data.train.inputs[at].real, expected[at].real, 1e-6F);
        squares += expected[at].real * expected[at].real;
    }
    ck_assert_double_eq_tol(squares, 3, 1e-5);
}
END_TEST

START_TEST(bipolar_rows_are_plus_and_minus_one) {
    const Encoding bipolar = {
        {.is_signed = true, .whole = 1}, INPUTS_BIPOLAR, .needs_labels = true};
    assert_ok(load_values("{}", bipolar, 1, 3, (double[]){0, 1, -1}));
    assert_raw(data.train.inputs, (int32_t[]){-1, 1, -1}, 3);
    assert_invalid(load_values("{}", bipolar, 1, 2, (double[]){1, 0.5}), "0.5 is not 0, 1 or -1");
}
END_TEST

static bool lies_on(const char *shape, double x, double y) {
    if (strcmp(shape, "band") == 0)
        return fabs(x - y) <= 25 && fmax(x, y) <= 255 && fmin(x, y) >= 0;
    if (strcmp(shape, "spiral") == 0) {
        const double radius = hypot(x - 125, y - 125), angle = radius * radius / 900;
        return radius < 15 || fabs(remainder(angle - atan2(y - 125, x - 125), 2 * M_PI)) < 0.25;
    }
    if (strcmp(shape, "disc") == 0)
        return hypot(x - 0.5, y - 0.5) < 0.50001;
    if (strcmp(shape, "cross") == 0)
        return fmin(fabs(x - 0.5), fabs(y - 0.5)) < 0.16667;
    return fmin(x, y) >= 0 && fmax(x, y) <= 1;
}

static const struct {
    const char *name;
    double deviation; /* of x, worked out from the shape */
} shapes[] = {{"band", 70.6},    {"spiral", 59.5},     {"square", 0.2887}, {"disc", 0.25},
              {"cross", 0.2317}, {"centered", 0.2041}, {"uniform", 0.2887}};

START_TEST(shapes_are_filled) {
    const char *yaml =
        arena_format(&arena, "data: {source: %s, scale: none, rows: 5000}", shapes[_i].name);
    assert_ok(load(yaml, float_encoding, NULL));
    double sum = 0, squares = 0;
    int strays = 0;
    for (int64_t row = 0; row < 5000; row++) {
        const double x = data.train.inputs[2 * row].real, y = data.train.inputs[2 * row + 1].real;
        strays += !lies_on(shapes[_i].name, x, y);
        sum += x / 5000;
        squares += x * x / 5000;
    }
    ck_assert_int_eq(strays, 0);
    ck_assert_double_eq_tol(sqrt(squares - sum * sum) / shapes[_i].deviation, 1, 0.03);
}
END_TEST

START_TEST(a_description_agrees_with_the_load) {
    Config *config;
    Schema schema;
    const char *yaml = "data: {source: band, rows: 77, scale: fit}";
    assert_ok(load(yaml, map_encoding, NULL));
    assert_ok(config_create(&config));
    assert_ok(config_read_text(config, "test", yaml));
    assert_ok(dataset_describe(config, &map_encoding, &arena, &schema));
    config_destroy(config);
    ck_assert_int_eq(schema.rows, 77);
    ck_assert(schema.aspect_ratio > 5 && schema.aspect_ratio == data.schema.aspect_ratio);
    ck_assert_double_eq(schema.inputs.factor[1], data.schema.inputs.factor[1]);
}
END_TEST

START_TEST(characters_are_labelled_by_letter_or_font) {
    assert_ok(load("data: {source: characters}", layers_encoding, NULL));
    ck_assert(data.schema.rows == 286 && data.schema.inputs.count == 144);
    ck_assert(data.schema.targets.count == 26 && data.train.labels[25] == 25);
    ck_assert_str_eq(data.schema.classes.items[25], "Z");
    const uint64_t by_letter = data.fingerprint;
    assert_ok(load("data: {source: characters, label: font}", layers_encoding, NULL));
    ck_assert(data.schema.classes.count == 11 && data.schema.inputs.count == 144);
    ck_assert(data.fingerprint != by_letter);
}
END_TEST

/* The centre of a triangular code, in nodes; `turn` moves a ring's cut away from the triangle. */
static double centre(const Word *words, int nodes, double rest, int turn) {
    double moment = 0, mass = 0;
    for (int i = -turn; i < nodes - turn; i++) {
        moment += i * (words[(i + nodes) % nodes].real - rest);
        mass += words[(i + nodes) % nodes].real - rest;
    }
    return moment / mass;
}

START_TEST(the_arm_s_angles_put_its_hand_where_its_inputs_say) {
    Encoding encoding = float_encoding;
    encoding.needs_targets = true;
    encoding.target_format = encoding.format;
    assert_ok(load("data: {source: arm, scale: none}", encoding, NULL));
    dataset_batch(&data, (Range){0, 200});
    const Rows *rows = _i ? &data.train : dataset_batch(&data, (Range){500, 200}).rows;
    for (int64_t row = 0; row < 200; row++) {
        const Word *hand = rows->inputs + row * ARM_INPUTS;
        const Word *joints = rows->targets + row * ARM_TARGETS;
        const double shoulder = centre(joints, 16, 0.1f, 4) * M_PI / 8;
        const double elbow = (centre(joints + 16, 16, 0.1f, 12) + 16) * M_PI / 8;
        ck_assert(shoulder > -1e-5 && shoulder < M_PI + 1e-5 && elbow > 3.4 && elbow < 6.03);
        ck_assert_double_eq_tol((centre(hand, 20, 0, 0) - 1) / 8.5 - 1,
                                (cos(shoulder) + cos(shoulder + elbow)) / 2, 1e-5);
        ck_assert_double_eq_tol((centre(hand + 20, 20, 0, 0) - 1) / 8.5 - 1,
                                (sin(shoulder) + sin(shoulder + elbow)) / 2, 1e-5);
    }
}
END_TEST

static uint64_t shown_at(Batch batch, int64_t i) {
    const int64_t inputs = data.schema.inputs.count;
    uint64_t sum = 0;
    for (int64_t j = 0; j < inputs; j++)
        sum = sum * 31 + (uint64_t)batch.rows->inputs[batch.order[i] * inputs + j].raw;
    return sum;
}

START_TEST(a_presentation_s_row_does_not_depend_on_the_batches) {
    Dice dice = {.seed = _i};
    const char *yaml = arena_format(&arena, "data: {source: %s, rows: %d}", _i % 4 ? "disc" : "arm",
                                    (int)roll(&dice, 1, 300));
    assert_ok(load(yaml, map_encoding, NULL));
    uint64_t whole[1000];
    const Batch all = dataset_batch(&data, (Range){0, 1000});
    for (int i = 0; i < 1000; i++)
        whole[i] = shown_at(all, i);
    for (int trial = 0; trial < 20; trial++) {
        const Range range = {roll(&dice, 0, 500), roll(&dice, 1, 500)};
        const Batch batch = dataset_batch(&data, range);
        for (int64_t i = 0; i < range.count; i += 7)
            ck_assert(shown_at(batch, i) == whole[range.first + i]);
    }
}
END_TEST

START_TEST(every_order_of_an_epoch_is_as_likely) {
    assert_ok(load("data: {source: square, rows: 4}", map_encoding, NULL));
    int times[256] = {0}, orders = 0;
    for (int64_t epoch = 0; epoch < 24000; epoch++) {
        const int64_t *order = dataset_batch(&data, (Range){4 * epoch, 4}).order;
        times[order[0] * 64 + order[1] * 16 + order[2] * 4 + order[3]]++;
    }
    for (int i = 0; i < 256; i++) {
        ck_assert(times[i] == 0 || abs(times[i] - 1000) < 130);
        orders += times[i] > 0;
    }
    ck_assert_int_eq(orders, 24);
    assert_ok(load("data: {source: square, rows: 4, order: sequential}", map_encoding, NULL));
    ck_assert_int_eq(dataset_batch(&data, (Range){INT64_C(1) << 40, 7}).order[6], 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, free_data);
    tcase_add_test(tests, fit_keeps_proportions);
    tcase_add_test(tests, columns_each_fill_a_signed_format);
    tcase_add_test(tests, floats_are_fitted_to_the_unit_interval);
    tcase_add_test(tests, none_allows_one_step_beyond_the_format);
    tcase_add_loop_test(tests, constant_columns_and_single_rows_scale_finitely, 0, 2);
    tcase_add_test(tests, real_targets_span_the_sigmoid_and_labels_mark_its_ends);
    tcase_add_test(tests, normalized_rows_have_unit_length_at_any_size);
    tcase_add_loop_test(tests, centred_rows_do_not_depend_on_their_units, 0, 20);
    tcase_add_test(tests, bipolar_rows_are_plus_and_minus_one);
    tcase_add_loop_test(tests, shapes_are_filled, 0, COUNT_OF(shapes));
    tcase_add_test(tests, a_description_agrees_with_the_load);
    tcase_add_test(tests, characters_are_labelled_by_letter_or_font);
    tcase_add_loop_test(tests, the_arm_s_angles_put_its_hand_where_its_inputs_say, 0, 2);
    tcase_add_loop_test(tests, a_presentation_s_row_does_not_depend_on_the_batches, 0, 8);
    tcase_add_test(tests, every_order_of_an_epoch_is_as_likely);
}
