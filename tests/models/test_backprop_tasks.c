/* The thesis's two tasks, and a program's own rule, through the public interface. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "pnsim/pnsim.h"
#include "support/suite.h"

typedef struct {
    bool converged;
    int64_t presentations, messages, bits, setup, cycles;
    double first_weight;
} Outcome;

static Outcome run_with(const char *path, const char *rule, const char *setting) {
    char propagation[64];
    snprintf(propagation, sizeof propagation, "backprop.propagation=%s", rule);
    PnsimConfig *config;
    Pnsim *simulation;
    PnsimSummary *summary;
    assert_ok(pnsim_config_create(path, &config));
    assert_ok(pnsim_config_set(config, propagation, "test"));
    assert_ok(pnsim_config_set(config, setting, "test"));
    assert_ok(pnsim_config_set(config, "presentations=60000", "test"));
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation));
    assert_ok(pnsim_step(simulation, INT64_MAX, NULL));
    assert_ok(pnsim_summary(simulation, false, &summary));
    double weights[256];
    assert_ok(pnsim_read(simulation, "weights/layer1", 0, 1, weights));
    const Outcome outcome = {strcmp(pnsim_summary_text(summary, "status"), "converged") == 0,
                             pnsim_presentations(simulation),
                             pnsim_summary_count(summary, "traffic.weight.messages"),
                             pnsim_summary_count(summary, "traffic.weight.bits"),
                             pnsim_summary_count(summary, "traffic.setup.messages"),
                             pnsim_summary_count(summary, "cost.cycles"),
                             weights[0]};
    pnsim_summary_destroy(summary);
    pnsim_destroy(simulation);
    pnsim_config_destroy(config);
    return outcome;
}

static Outcome run(const char *path, const char *rule, int seed) {
    char seeding[32];
    snprintf(seeding, sizeof seeding, "seed=%d", seed);
    return run_with(path, rule, seeding);
}

static const char *const tasks[] = {"configs/backprop-arm.yaml",
                                    "configs/backprop-characters.yaml"};

START_TEST(threshold_converges_as_exact_does_on_a_hundredth_of_the_messages) {
    int exact_runs = 0, threshold_runs = 0;
    for (int seed = 1; seed <= 10; seed++) {
        const Outcome exact = run(tasks[_i], "exact", seed);
        const Outcome threshold = run(tasks[_i], "threshold", seed);
        exact_runs += exact.converged;
        threshold_runs += threshold.converged;
        ck_assert_int_gt(threshold.messages, 0);
        ck_assert_int_lt(threshold.messages, exact.messages / 100);
    }
    ck_assert_int_ge(exact_runs, 9);
    ck_assert_int_ge(threshold_runs, 9);
}
END_TEST

static const char *const resumed_rules[] = {
    "backprop.propagation=mirror", "backprop.propagation=threshold", "backprop.format=float"};

static void finish(Pnsim *simulation, char checksum[32], int64_t *cycles) {
    PnsimSummary *summary;
    assert_ok(pnsim_step(simulation, 200, NULL));
    assert_ok(pnsim_summary(simulation, false, &summary));
    snprintf(checksum, 32, "%s", pnsim_summary_text(summary, "checksum"));
    *cycles = pnsim_summary_count(summary, "cost.cycles");
    pnsim_summary_destroy(summary);
    pnsim_destroy(simulation);
}

START_TEST(a_run_resumes_in_the_middle_of_a_group) {
    char path[] = "/tmp/pnsim-backprop-XXXXXX", checksums[2][32];
    close(mkstemp(path));
    PnsimConfig *config;
    Pnsim *whole, *resumed;
    int64_t cycles[2];
    assert_ok(pnsim_config_create(tasks[0], &config));
    assert_ok(pnsim_config_set(config, resumed_rules[_i], "test"));
    assert_ok(pnsim_config_set(config, "backprop.accumulate=4", "test"));
    assert_ok(pnsim_create(config, NULL, MPI_COMM_NULL, &whole));
    assert_ok(pnsim_step(whole, 49, NULL));
    assert_ok(pnsim_save(whole, path));
    assert_ok(pnsim_resume(path, NULL, NULL, MPI_COMM_NULL, &resumed));
    unlink(path);
    finish(whole, checksums[0], &cycles[0]);
    finish(resumed, checksums[1], &cycles[1]);
    ck_assert_str_eq(checksums[0], checksums[1]);
    ck_assert_int_eq(cycles[0], cycles[1]);
    pnsim_config_destroy(config);
}
END_TEST

static double follow_drift(double weight, double copy, double threshold) {
    return fabs(weight - copy) > threshold ? weight : copy;
}

START_TEST(a_registered_rule_is_counted_and_priced_like_its_built_in_twin) {
    assert_ok(pnsim_rule_register(&(PnsimRule){"twin", follow_drift, .check_cycles = 2}));
    assert_ok(pnsim_rule_register(
        &(PnsimRule){"short", follow_drift, .copy_bits = 6, .check_cycles = 2}));
    assert_ok(pnsim_rule_register(&(PnsimRule){"slow", follow_drift, .check_cycles = 90}));
    const Outcome built_in = run(tasks[0], "threshold", 1), twin = run(tasks[0], "twin", 1);
    ck_assert_double_eq(twin.first_weight, built_in.first_weight);
    ck_assert_int_eq(twin.messages, built_in.messages);
    ck_assert_int_eq(twin.bits, built_in.bits);
    ck_assert_int_eq(twin.setup, 20 * INT64_C(32));
    ck_assert_int_eq(twin.cycles, built_in.cycles);
    ck_assert_int_eq(run(tasks[0], "short", 1).bits, twin.bits - 10 * twin.messages);
    ck_assert_int_gt(run(tasks[0], "slow", 1).cycles, twin.cycles);
}
END_TEST

START_TEST(a_registered_rule_loses_messages_like_its_built_in_twin) {
    assert_ok(pnsim_rule_register(&(PnsimRule){"lossy", follow_drift, .check_cycles = 2}));
    const Outcome built_in = run_with(tasks[0], "threshold", "faults.lost_messages=50%");
    const Outcome twin = run_with(tasks[0], "lossy", "faults.lost_messages=50%");
    ck_assert_double_eq(twin.first_weight, built_in.first_weight);
    ck_assert_int_eq(twin.messages, built_in.messages);
    ck_assert_int_ne(twin.messages, run(tasks[0], "lossy", 1).messages);
}
END_TEST

static double follow_faintly(double weight, double copy, double threshold) {
    (void)weight, (void)threshold;
    return copy + 1e-9;
}

START_TEST(an_answer_that_rounds_to_the_copy_is_not_sent) {
    assert_ok(pnsim_rule_register(&(PnsimRule){.name = "faint", .follow = follow_faintly}));
    ck_assert_int_le(run(tasks[0], "faint", 1).messages, 0);
}
END_TEST

START_TEST(a_bad_rule_is_refused) {
    PnsimRule rule = {.name = "sign", .follow = follow_drift};
    assert_invalid(pnsim_rule_register(&rule), "already a propagation rule named 'sign'");
    assert_invalid(pnsim_rule_register(&(PnsimRule){.name = "lazy"}), "follow function");
    rule.name = "";
    assert_invalid(pnsim_rule_register(&rule), "1 to 63 bytes");
    rule.name = "wide", rule.copy_bits = 33;
    assert_invalid(pnsim_rule_register(&rule), "copy_bits");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threshold_converges_as_exact_does_on_a_hundredth_of_the_messages, 0,
                        2);
    tcase_add_loop_test(tests, a_run_resumes_in_the_middle_of_a_group, 0, COUNT_OF(resumed_rules));
    tcase_add_test(tests, a_registered_rule_is_counted_and_priced_like_its_built_in_twin);
    tcase_add_test(tests, a_registered_rule_loses_messages_like_its_built_in_twin);
    tcase_add_test(tests, an_answer_that_rounds_to_the_copy_is_not_sent);
    tcase_add_test(tests, a_bad_rule_is_refused);
}
