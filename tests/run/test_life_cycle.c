/* Several machines and listeners on one simulation, through a checkpoint and a replay. */
#include <stdlib.h>
#include <unistd.h>

#include "record/print.h"
#include "run/advance.h"
#include "run/resume.h"
#include "run/save.h"
#include "support/suite.h"

/* The price of `sign` depends on events, so a ledger that missed some would show it. */
static const char training[] = "{model: backprop, backprop: {hidden: [6], propagation: sign},"
                               " presentations: 600, data: {source: arm}}";
static const char *const machines[] = {"machine={pns: 2}", "machine={pns: 6, pns_per_chip: 2}",
                                       "machine={pns: 4, pns_per_chip: 1}"};
enum { MACHINES = COUNT_OF(machines) };

static Config *configs[MACHINES];
static char path[] = "/tmp/pnsim-test-XXXXXX";

static void set_up(void) {
    for (int i = 0; i < MACHINES; i++) {
        assert_ok(pnsim_config_parse(training, NULL, &configs[i]));
        assert_ok(pnsim_config_set(configs[i], machines[i], NULL));
    }
    close(mkstemp(path));
}

static void tear_down(void) {
    for (int i = 0; i < MACHINES; i++)
        config_destroy(configs[i]);
    unlink(path);
    memset(strrchr(path, '-') + 1, 'X', 6);
}

static Simulation *prepare(int machine) {
    Simulation *simulation;
    assert_ok(simulation_open(transport_alone(), &simulation));
    assert_ok(simulation_prepare(simulation, configs[machine], data_loader(NULL), 1));
    return simulation;
}

static void add_other_machines(Simulation *simulation) {
    const Design *added;
    for (int i = 1; i < MACHINES; i++)
        assert_ok(simulation_add_machine(simulation, configs[i], &added));
}

static void train_and_save(Simulation *simulation, int64_t count, Detail detail) {
    Summary *summary;
    assert_ok(simulation_start(simulation));
    assert_ok(simulation_advance(simulation, count, NULL));
    assert_ok(simulation_save(simulation, path, detail, &summary));
    summary_destroy(summary);
    simulation_close(simulation);
}

static Simulation *reopen(bool replays) {
    Simulation *simulation;
    SavedRun saved = {.path = path};
    assert_ok(simulation_open(transport_alone(), &simulation));
    assert_ok(simulation_prepare_saved(simulation, &saved, NULL, data_loader(NULL)));
    add_other_machines(simulation);
    const Status status =
        replays ? simulation_start(simulation) : simulation_restore(simulation, &saved);
    assert_ok(saved_run_close(simulation, &saved, status));
    return simulation;
}

static char *price_of(const Design *design) {
    Summary *summary = summary_create();
    char *text;
    FILE *out = open_memstream(&text, &(size_t){0});
    assert_ok(ledger_summarise(design->ledger, summary));
    print_json(out, summary);
    fclose(out);
    summary_destroy(summary);
    return text;
}

static void finish_and_compare_with_lone_runs(Simulation *simulation) {
    assert_ok(simulation_advance(simulation, INT64_MAX, NULL));
    const Design *design = &simulation->design;
    for (int i = 0; i < MACHINES; i++, design = design->next) {
        Simulation *alone = prepare(i);
        assert_ok(simulation_start(alone));
        assert_ok(simulation_advance(alone, INT64_MAX, NULL));
        char *expected = price_of(&alone->design), *got = price_of(design);
        ck_assert_msg(strcmp(got, expected) == 0, "the prices of %s differ", machines[i]);
        free(got);
        free(expected);
        simulation_close(alone);
    }
    simulation_close(simulation);
}

START_TEST(a_checkpoint_keeps_every_ledger) {
    Dice dice = {.seed = _i};
    const int64_t count = roll(&dice, 1, 599);
    Simulation *simulation = prepare(0);
    add_other_machines(simulation);
    train_and_save(simulation, count, DETAIL_CHECKPOINT);
    simulation = reopen(false);
    ck_assert_int_eq(simulation->presentations, count);
    finish_and_compare_with_lone_runs(simulation);
}
END_TEST

START_TEST(a_finished_run_replays_on_other_machines) {
    train_and_save(prepare(0), INT64_MAX, DETAIL_WHOLE);
    finish_and_compare_with_lone_runs(reopen(true));
}
END_TEST

typedef struct {
    int64_t presentations, events;
} Heard;

static Status hear(void *context, Range presentations, const Event *events, int64_t count) {
    Heard *heard = context;
    ck_assert_int_eq(presentations.first, heard->presentations);
    for (int64_t i = 0; i < count; i++)
        ck_assert(is_between(events[i].presentation,
                             i > 0 ? events[i - 1].presentation : presentations.first,
                             range_end(presentations) - 1));
    heard->presentations += presentations.count;
    heard->events += count;
    return PNSIM_OK;
}

START_TEST(a_listener_hears_each_presentation_once_and_in_order) {
    Simulation *simulation = prepare(0);
    Heard heard = {0};
    Listener listener = {.hear = hear, .context = &heard};
    simulation_listen(simulation, &listener);
    assert_ok(simulation_start(simulation));
    assert_ok(simulation_advance(simulation, INT64_MAX, NULL));
    ck_assert_int_eq(heard.presentations, 600);
    ck_assert_int_gt(heard.events, 0);
    simulation_close(simulation);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_checkpoint_keeps_every_ledger, 0, 3);
    tcase_add_test(tests, a_finished_run_replays_on_other_machines);
    tcase_add_test(tests, a_listener_hears_each_presentation_once_and_in_order);
}
