/* The public API in one process, where the sanitizers can see every leak. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "pnsim/pnsim.h"
#include "support/suite.h"

static const char *const runs[][4] = {
    {"model=kohonen", "kohonen={map: [5, 7], delay: 3}", "presentations=700", "data.source=disc"},
    {"model=backprop", "backprop={hidden: [6], propagation: sign, accumulate: 3}",
     "presentations=700", "data.source=arm"},
    {"model=category", "category.inputs=bipolar", "seed=2", "data.source=characters"},
};

static PnsimConfig *config;
static char path[] = "/tmp/pnsim-test-XXXXXX";

static void set_up(void) {
    assert_ok(pnsim_config_create(NULL, &config));
    close(mkstemp(path));
}

static void tear_down(void) {
    pnsim_config_destroy(config);
    unlink(path);
    memset(strrchr(path, '-') + 1, 'X', 6);
}

static Pnsim *start(int model) {
    for (int i = 0; i < COUNT_OF(runs[model]); i++)
        assert_ok(pnsim_config_set(config, runs[model][i], NULL));
    assert_ok(pnsim_config_set(config, "machine={pns: 6, pns_per_chip: 2}", NULL));
    assert_ok(pnsim_config_set(config, "record={snapshots: [0, 50], evaluate_every: 300}", NULL));
    Pnsim *simulation;
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation));
    return simulation;
}

/* Ends the simulation, and gives its simulated figures as text. */
static char *finish(Pnsim *simulation) {
    PnsimSummary *summary;
    assert_ok(pnsim_step(simulation, INT64_MAX, NULL));
    assert_ok(pnsim_summary(simulation, true, &summary));
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    const char *const parts[] = {"status", "checksum", "metrics", "traffic", "cost"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        assert_ok(pnsim_summary_write(summary, parts[i], PNSIM_JSON, out));
    fclose(out);
    pnsim_summary_destroy(summary);
    pnsim_destroy(simulation);
    return text;
}

START_TEST(steps_saves_and_resumes_change_nothing) {
    Dice dice = {.seed = _i};
    char *unbroken = finish(start(_i % 3));
    Pnsim *simulation = start(_i % 3);
    for (int turn = 0; turn < 4; turn++) {
        assert_ok(pnsim_step(simulation, roll(&dice, 0, 200), NULL));
        assert_ok(pnsim_save(simulation, path));
        pnsim_destroy(simulation);
        assert_ok(pnsim_resume(path, turn % 2 ? config : NULL, NULL, MPI_COMM_NULL, &simulation));
    }
    char *broken = finish(simulation);
    ck_assert_msg(strcmp(broken, unbroken) == 0, "the runs differ");
    free(broken);
    free(unbroken);
}
END_TEST

START_TEST(rows_from_memory_train_and_weights_read_back) {
    const double values[] = {10, 200, 30, 40};
    const PnsimRows rows = {.rows = 2, .inputs = 2, .values = values};
    assert_ok(pnsim_config_set(config, "data={scale: none, order: sequential}", NULL));
    assert_ok(pnsim_config_set(
        config, "kohonen={map: 2, format: U8.0, init: 0, rate: 0.5, radius: 0}", NULL));
    Pnsim *simulation;
    assert_ok(pnsim_create(config, &rows, MPI_COMM_NULL, &simulation));
    assert_ok(pnsim_step(simulation, 2, NULL));
    double weights[4] = {0};
    assert_ok(pnsim_read(simulation, "weights/map", 0, 2, weights));
    const double expected[] = {5, 100, 15, 20};
    for (int i = 0; i < COUNT_OF(expected); i++)
        ck_assert_double_eq(weights[i], expected[i]);
    assert_invalid(pnsim_read(simulation, "weights/map", 2, 1, weights), "has 2 rows");
    assert_invalid(pnsim_read(simulation, "weights/mop", 0, 1, weights), "'weights/map'?");
    pnsim_destroy(simulation);
}
END_TEST

static bool stop_at_once(int64_t presentations, int64_t most, void *context) {
    *(int64_t *)context = most - presentations;
    return true;
}

START_TEST(a_watcher_stops_training) {
    Pnsim *simulation = start(0);
    int64_t left = 0;
    assert_ok(pnsim_step(simulation, 500, &(PnsimWatcher){stop_at_once, &left}));
    ck_assert_int_lt(pnsim_presentations(simulation), 500);
    ck_assert_int_eq(pnsim_presentations(simulation) + left, 700);
    pnsim_destroy(simulation);
}
END_TEST

START_TEST(a_refused_change_leaves_the_run_as_it_was) {
    char *untouched = finish(start(1));
    Pnsim *simulation = start(1);
    assert_invalid(pnsim_set(simulation, "backprop.hidden=[9]"), "cannot change");
    assert_invalid(pnsim_set(simulation, "backprop.momentum=1"), "momentum");
    assert_invalid(pnsim_set(simulation, "backprop.momentum=0"), "cost was fixed");
    assert_invalid(pnsim_set(simulation, "backprop={rate: 1, hidden: 2}"), "one key at a time");
    char *refused = finish(simulation);
    ck_assert_msg(strcmp(refused, untouched) == 0, "the runs differ");
    free(refused);
    free(untouched);
}
END_TEST

START_TEST(the_library_does_not_start_mpi) {
    Pnsim *simulation;
    assert_invalid(pnsim_create(config, NULL, MPI_COMM_WORLD, &simulation), "MPI_Init");
}
END_TEST

START_TEST(a_config_from_text_equals_one_from_keys) {
    char *from_keys = finish(start(0));
    pnsim_config_destroy(config);
    assert_invalid(pnsim_config_parse("seed: 1\nsed: 2\n", "cell", &config), "cell:2");
    ck_assert_ptr_null(config);
    assert_ok(
        pnsim_config_parse("{\"kohonen\": {\"map\": [5, 7], \"delay\": 3}, presentations: 700,\n"
                           " data: {source: disc}, machine: {pns: 6, pns_per_chip: 2}}",
                           NULL, &config));
    Pnsim *simulation;
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation));
    char *from_text = finish(simulation);
    ck_assert_msg(strcmp(from_text, from_keys) == 0, "the runs differ");
    free(from_text);
    free(from_keys);
}
END_TEST

/* Checks each figure against a look-up of its path, and counts them. */
static int visit(const PnsimSummary *whole, const PnsimSummary *part, const char *prefix) {
    int count = 0;
    for (PnsimFigure figure; part; part = figure.next) {
        char name[MESSAGE_BYTES];
        figure = pnsim_summary_figure(part);
        const bool is_group = figure.kind == PNSIM_FIGURE_GROUP;
        snprintf(name, sizeof name, "%s%s%s", prefix, figure.name, is_group ? "." : "");
        count += is_group ? visit(whole, figure.first, name) : 1;
        if (figure.kind == PNSIM_FIGURE_COUNT)
            ck_assert_int_eq(figure.count, pnsim_summary_count(whole, name));
        else if (figure.kind == PNSIM_FIGURE_TEXT)
            ck_assert_ptr_eq(figure.text, pnsim_summary_text(whole, name));
        else if (!is_group && !isnan(figure.real))
            ck_assert_double_eq(figure.real, pnsim_summary_number(whole, name));
    }
    return count;
}

START_TEST(a_walk_visits_every_figure_of_a_summary) {
    Pnsim *simulation = start(_i);
    PnsimSummary *summary;
    assert_ok(pnsim_step(simulation, 100, NULL));
    assert_ok(pnsim_summary(simulation, false, &summary));
    char *csv;
    FILE *out = open_memstream(&csv, &(size_t){0});
    assert_ok(pnsim_summary_write(summary, "", PNSIM_CSV, out));
    fclose(out);
    int columns = 1;
    for (const char *at = csv; *at != '\n'; at++)
        columns += *at == ',';
    ck_assert_int_eq(visit(summary, pnsim_summary_figure(summary).first, ""), columns);
    free(csv);
    pnsim_summary_destroy(summary);
    pnsim_destroy(simulation);
}
END_TEST

static void copy_weights(Pnsim *from, Pnsim *to) {
    const char *const *arrays;
    assert_ok(pnsim_weight_arrays(from, &arrays));
    for (; *arrays; arrays++) {
        int64_t rows, columns;
        double row[64];
        assert_ok(pnsim_shape(from, *arrays, &rows, &columns));
        ck_assert_int_le(columns, COUNT_OF(row));
        for (int64_t i = 0; i < rows; i++) {
            assert_ok(pnsim_read(from, *arrays, i, 1, row));
            assert_ok(pnsim_write(to, *arrays, i, 1, row));
        }
    }
}

START_TEST(written_weights_train_as_first_weights_do) {
    static const char *const keys[][2] = {{"kohonen.init=0.25", "kohonen.format=U0.12"},
                                          {"backprop.init=0.25", "backprop.format=Q3.12"},
                                          {"kohonen.init=0.25", "kohonen.format=float"},
                                          {"backprop.init=0.25", "backprop.format=float"}};
    pnsim_destroy(start(_i % 2));
    assert_ok(pnsim_config_set(config, keys[_i][1], NULL));
    Pnsim *random, *written;
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &random));
    assert_ok(pnsim_config_set(config, keys[_i][0], NULL));
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &written));
    copy_weights(random, written);
    char *expected = finish(random), *got = finish(written);
    ck_assert_msg(strcmp(got, expected) == 0, "the runs differ");
    free(got);
    free(expected);
}
END_TEST

START_TEST(weights_written_in_mid_run_survive_a_resume) {
    Pnsim *fresh = start(_i), *simulation = start(_i), *resumed;
    assert_ok(pnsim_step(simulation, 301, NULL));
    copy_weights(fresh, simulation);
    assert_ok(pnsim_save(simulation, path));
    assert_ok(pnsim_resume(path, NULL, NULL, MPI_COMM_NULL, &resumed));
    PnsimSummary *summary;
    assert_ok(pnsim_summary_load(path, &summary));
    ck_assert_str_eq(pnsim_summary_text(summary, "changes"),
                     _i == 0 ? "at 301, weights/map was written"
                             : "at 301, weights/layer1 was written; "
                               "at 301, weights/layer2 was written");
    pnsim_summary_destroy(summary);
    char *untouched = finish(fresh), *unbroken = finish(simulation), *broken = finish(resumed);
    ck_assert_msg(strcmp(broken, unbroken) == 0, "the runs differ");
    ck_assert_msg(strcmp(untouched, unbroken) != 0, "the write changed nothing");
    free(broken);
    free(unbroken);
    free(untouched);
}
END_TEST

START_TEST(a_refused_write_leaves_the_run_as_it_was) {
    char *untouched = finish(start(0));
    Pnsim *simulation = start(0);
    const double bad[] = {0.5, -1e9, 1e9, NAN, INFINITY};
    for (int i = 0; i < COUNT_OF(bad); i++)
        assert_invalid(pnsim_write(simulation, "weights/map", 3, 2, (double[]){1, 1, 1, bad[i]}),
                       "weights/map, row 4");
    const double ones[] = {1, 1, 1, 1};
    assert_invalid(pnsim_write(simulation, "weights/map", 34, 2, ones), "has 35 rows");
    assert_invalid(pnsim_write(simulation, "metrics/wins", 0, 1, ones), "only weights");
    char *refused = finish(simulation);
    ck_assert_msg(strcmp(refused, untouched) == 0, "the runs differ");
    free(refused);
    free(untouched);
}
END_TEST

static const double corners[] = {0, 1, 1, 0, 1, 2, 9, 9, 8, 9, 9, 7};
static const char *const corner_labels[] = {"low", "low", "low", "high", "high", "high"};

/* What `pnsim apply` would write for these outputs. */
static char *outputs_to_csv(PnsimOutputs *outputs) {
    char *csv, number[REAL_TEXT_BYTES];
    FILE *out = open_memstream(&csv, &(size_t){0});
    for (int64_t row = -1; row < outputs->rows; row++)
        for (int64_t i = 0; i < outputs->columns; i++) {
            const char *text = row < 0 ? outputs->names[i] : pnsim_output_text(outputs, row, i);
            const double value = text ? NAN : outputs->values[row * outputs->columns + i];
            fprintf(out, "%s%s%c", text ? text : "",
                    isnan(value) ? "" : real_to_text(value, number),
                    i + 1 < outputs->columns ? ',' : '\n');
        }
    fclose(out);
    pnsim_outputs_destroy(outputs);
    return csv;
}

static char *apply_to_file(const char *rows) {
    char data[sizeof path + 4], *csv;
    snprintf(data, sizeof data, "%s.csv", path);
    FILE *file = fopen(data, "we"), *out = open_memstream(&csv, &(size_t){0});
    ck_assert_ptr_nonnull(file);
    fputs(rows, file);
    fclose(file);
    const Status status = pnsim_apply(path, data, NULL, out);
    unlink(data);
    fclose(out);
    assert_ok(status);
    return csv;
}

START_TEST(rows_in_memory_get_the_outputs_of_rows_in_a_file) {
    assert_ok(pnsim_config_set(config, runs[_i][0], NULL));
    assert_ok(pnsim_config_set(config, "presentations=2000", NULL));
    assert_ok(pnsim_config_set(config, "data.missing=drop", NULL));
    Pnsim *simulation;
    assert_ok(pnsim_create(config, &(PnsimRows){6, 2, .values = corners, .labels = corner_labels},
                           MPI_COMM_NULL, &simulation));
    assert_ok(pnsim_step(simulation, INT64_MAX, NULL));
    const double values[] = {1, 2, NAN, 3, 3, NAN, 9, 9, 0, 1, NAN, 1};
    const PnsimRows rows = {6, 2, .values = values};
    PnsimOutputs *live, *stored;
    assert_invalid(pnsim_apply_rows(simulation, &(PnsimRows){4, 3, .values = values}, &live),
                   "the network takes 2");
    assert_ok(pnsim_apply_rows(simulation, &rows, &live));
    assert_ok(pnsim_save(simulation, path));
    pnsim_destroy(simulation);
    assert_ok(pnsim_apply_stored(path, &rows, &stored));

    const int64_t class_column = _i == 0 ? live->columns - 1 : 0;
    ck_assert_str_eq(pnsim_output_text(live, 0, class_column), "low");
    ck_assert_str_eq(pnsim_output_text(live, 3, class_column), "high");
    char *texts[] = {apply_to_file("1,2\nNaN,3\n3,NaN\n9,9\n0,1\nNaN,1\n"), outputs_to_csv(live),
                     outputs_to_csv(stored)};
    ck_assert_str_eq(texts[1], texts[0]);
    ck_assert_str_eq(texts[2], texts[0]);
    for (int i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}
END_TEST

static const char *checksum_of(const PnsimRows *rows, char checksum[32]) {
    Pnsim *simulation;
    PnsimSummary *summary;
    assert_ok(pnsim_create(config, rows, MPI_COMM_NULL, &simulation));
    assert_ok(pnsim_step(simulation, INT64_MAX, NULL));
    assert_ok(pnsim_summary(simulation, true, &summary));
    snprintf(checksum, 32, "%s", pnsim_summary_text(summary, "checksum"));
    pnsim_summary_destroy(summary);
    pnsim_destroy(simulation);
    return checksum;
}

START_TEST(a_provided_source_trains_as_given_rows_do) {
    char given[32], provided[32];
    assert_ok(pnsim_config_set(config, runs[_i][0], NULL));
    assert_ok(pnsim_config_set(config, "presentations=200", NULL));
    checksum_of(&(PnsimRows){6, 2, .values = corners, .labels = corner_labels}, given);

    int16_t backwards[2][6];
    for (int i = 0; i < 12; i++)
        backwards[i % 2][5 - i / 2] = (int16_t)corners[i];
    PnsimBlock blocks[] = {{corner_labels, PNSIM_CELL_TEXT, 0, 1, sizeof(char *), 0},
                           {&backwards[0][5], PNSIM_CELL_SIGNED, 2, 2, -2, sizeof *backwards}};
    const PnsimSource source = {"memory:corners", 6, blocks, .block_count = 2};
    assert_ok(pnsim_config_set(config, "data.source=memory:corners", NULL));
    pnsim_provide(&source, 1);
    ck_assert_str_eq(checksum_of(NULL, provided), given);

    Pnsim *simulation;
    blocks[1].bytes = 3;
    assert_invalid(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation), "block 2 has no cells");
    pnsim_provide(NULL, 0);
    assert_invalid(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation), "not been given again");
}
END_TEST

START_TEST(a_result_file_gives_the_weights_of_its_simulation) {
    Pnsim *simulation = start(_i / 2);
    const PnsimUnits units = _i % 2 ? PNSIM_RAW : PNSIM_USER_UNITS;
    PnsimWeights *live, *stored;
    assert_ok(pnsim_step(simulation, 100, NULL));
    assert_ok(pnsim_weights(simulation, units, &live));
    assert_ok(pnsim_save(simulation, path));
    pnsim_destroy(simulation);
    assert_ok(pnsim_weights_stored(path, units, &stored));
    ck_assert_int_gt(live->count, 0);
    ck_assert_int_eq(stored->count, live->count);
    for (int64_t i = 0; i < live->count; i++) {
        const PnsimWeightArray ours = live->arrays[i], theirs = stored->arrays[i];
        ck_assert_str_eq(theirs.name, ours.name);
        ck_assert(theirs.rows == ours.rows && theirs.columns == ours.columns);
        ck_assert_mem_eq(theirs.values, ours.values,
                         ours.rows * (ours.columns ? ours.columns : 1) * sizeof(double));
    }
    pnsim_weights_destroy(live);
    pnsim_weights_destroy(stored);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, steps_saves_and_resumes_change_nothing, 0, 6);
    tcase_add_test(tests, rows_from_memory_train_and_weights_read_back);
    tcase_add_test(tests, a_watcher_stops_training);
    tcase_add_test(tests, a_refused_change_leaves_the_run_as_it_was);
    tcase_add_test(tests, the_library_does_not_start_mpi);
    tcase_add_test(tests, a_config_from_text_equals_one_from_keys);
    tcase_add_loop_test(tests, a_walk_visits_every_figure_of_a_summary, 0, 3);
    tcase_add_loop_test(tests, written_weights_train_as_first_weights_do, 0, 4);
    tcase_add_loop_test(tests, weights_written_in_mid_run_survive_a_resume, 0, 2);
    tcase_add_test(tests, a_refused_write_leaves_the_run_as_it_was);
    tcase_add_loop_test(tests, rows_in_memory_get_the_outputs_of_rows_in_a_file, 0, 3);
    tcase_add_loop_test(tests, a_provided_source_trains_as_given_rows_do, 0, 3);
    tcase_add_loop_test(tests, a_result_file_gives_the_weights_of_its_simulation, 0, 6);
}
