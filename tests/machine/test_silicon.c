/* Area, leakage and wires: figures by hand, and the orderings that an architect would expect. */
#include "machine/plans.h"

#define TEN "kohonen: {map: [10], format: U8.0, rate: 0.1, radius: 1}\nmachine: {pns: 10}"
#define CHIPS                                            \
    "kohonen: {map: [256, 256], rate: 0.1, radius: 4}\n" \
    "machine: {pns: 65536, pns_per_chip: 16, clock_mhz: 1000}"
#define MESHES "machine.on_chip.topology=mesh machine.off_chip.topology=mesh "
#define LARGE                                                           \
    "kohonen: {map: [128, 128], rule: bubble, rate: 0.1, radius: 64}\n" \
    "machine: {pns: 64, clock_mhz: 1000}"

static double price(const char *yaml, int64_t inputs, const char *settings, const char *path) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, yaml, inputs, settings));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 1000}, NULL, 0));
    const double value = figure(rig_summary(&rig), path);
    rig_free(&rig);
    return value;
}

/* The figure is lower with the first settings than with the second. */
static const struct {
    const char *yaml;
    int64_t inputs;
    const char *path, *less, *more;
} orderings[] = {
    /* Values share a wide flit. */
    {CHIPS, 128, "cost.cycles", "machine.off_chip.width=65536", "machine.off_chip.width=16"},

    /* A report from every PN loses to the chain, and one from each chip beats it. */
    {CHIPS, 2, "cost.cycles", MESHES "kohonen.winner=chain", MESHES "kohonen.winner=central"},
    {CHIPS, 2, "cost.cycles", MESHES "kohonen.winner=[chain,central]",
     MESHES "kohonen.winner=chain"},

    /* A tree pays for its long links, and a bus of 4,096 chips for its length and load. */
    {CHIPS, 2, "cost.cycles", "kohonen.winner=tree machine.off_chip.wires=ideal",
     "kohonen.winner=tree"},
    {CHIPS, 2, "cost.communication_joules", "kohonen.winner=tree machine.off_chip.wires=ideal",
     "kohonen.winner=tree"},
    {CHIPS, 2, "cost.cycles", "kohonen.winner=tree", "kohonen.winner=bus"},
    {CHIPS, 2, "cost.cycles", "kohonen.winner=bus machine.off_chip.wires=ideal",
     "kohonen.winner=bus"},
    {CHIPS, 2, "cost.cycles", "kohonen.winner=bus machine.bus_load=0", "kohonen.winner=bus"},

    /* A ripple through 1,000 PNs settles in fewer cycles of a slow clock. */
    {TEN, 2, "cost.winner_search.cycles", "machine.pns=1000 machine.clock_mhz=25",
     "machine.pns=1000 machine.clock_mhz=1000"},

    /* A register on each hop does not hide a slow comparator. */
    {TEN, 2, "cost.winner_search.cycles", "machine.clock_mhz=1000 machine.on_chip.latency=1",
     "machine.clock_mhz=1000 machine.on_chip.latency=1 machine.compare_ns=5"},

    /* One PN has a large memory, which leaks for long. */
    {LARGE, 128, "cost.joules", "", "machine.pns=1"},
    {LARGE, 128, "cost.static_joules", "machine.cells=low-leakage", "machine.cells=fast"},
    {LARGE, 128, "cost.joules", "", "machine.memory_bytes=4194304"},

    /* Datapaths are paid for, so that four lanes of 4 bits are smaller and quicker than float. */
    {LARGE, 128, "cost.area_mm2", "", "machine.unrolled=true"},
    {LARGE, 128, "cost.area.logic", "kohonen.format=U0.4 machine.lanes=4", "kohonen.format=float"},
    {LARGE, 128, "cost.cycles", "kohonen.format=U0.4 machine.lanes=4", "kohonen.format=float"},

    /* Nodes out of reach do nothing. */
    {LARGE, 128, "cost.phases.update.cycles", "kohonen.radius=0", ""},
    {LARGE, 128, "cost.phases.update.joules", "kohonen.radius=0", ""},

    /* Square chips shorten a grid search, and inputs that are sent ahead a presentation. */
    {CHIPS, 2, "cost.winner_search.cycles", "kohonen.winner=grid",
     "kohonen.winner=grid machine.grid=[128,512]"},
    {CHIPS, 2, "cost.phases.distance.cycles", "", "machine.prefetch=false"},

    {LARGE, 128, "cost.area_mm2", "machine.process_nm=16", ""},
    {LARGE, 128, "cost.joules", "machine.process_nm=16", ""},
    {CHIPS, 2, "cost.area.links", "", MESHES},
    {CHIPS, 128, "cost.area.links", "machine.off_chip.width=64",
     "machine.off_chip.width=unlimited"},
    {CHIPS, 2, "cost.area.logic", "kohonen.winner=tree", "kohonen.winner=grid"},
};

START_TEST(costs_rank_as_the_physics_says) {
    const double less =
        price(orderings[_i].yaml, orderings[_i].inputs, orderings[_i].less, orderings[_i].path);
    const double more =
        price(orderings[_i].yaml, orderings[_i].inputs, orderings[_i].more, orderings[_i].path);
    ck_assert_double_lt(less, more);
}
END_TEST

/* With these, a multiplier takes 1 for each cell, nothing glitches, and nothing leaks. */
#define PLAIN                                                                   \
    "machine.um2.multiply=961 machine.pj.multiply=961 machine.ns.crosspoint=0 " \
    "machine.logic_mw_per_mm2=0 machine.pj.control=1 "
#define RAM "cost.components.ram.mm2"

static const struct {
    const char *settings, *path;
    double expected;
} figures[] = {
    /* One multiplier squares 8 bits, and takes them times a rate of 16 for 2.8 nodes in reach. */
    {PLAIN, "cost.components.multiplier.mm2", 10 * 7 * 15 * 1.14 / 1e6},
    /* Of a difference 6.5 bits switch, the rate 0.1 has 7 ones, and a pass takes two cycles. */
    {PLAIN, "cost.components.multiplier.joules",
     1000 * 2 * (10 * 7 * 7 * 6.5 / 8 + 2.8 * 7 * 15 * (0.25 + 0.75 * 7 / 8)) * 6.5 / 8 *
         (1 + 0.35 / 2) / 1e12},
    {"machine.um2.control=100", "cost.components.control.mm2", 10 * 100 / 1e6},

    /* A chain at latency 0 has only drivers. With a latency, each of its links has a register. */
    {"", "cost.area.links", 18 * 32 * 10 / 1e6},
    {"machine.on_chip.latency=1 machine.um2.register_bit=5", "cost.area.links", 18 * 32 * 15 / 1e6},

    {"machine.memory_bytes=8192", RAM, 10 * 0.0263},
    {"machine.memory_bytes=6144", RAM, 10 * (0.0135 + 0.0263) / 2},
    {"machine.memory_bytes=8388608", RAM, 10 * 2 * 12.4},
    {"machine.memory_bytes=8192 machine.lanes=16", RAM, 10 * 2 * 0.0135},
    {"machine.memory_bytes=8192 machine.process_nm=32", RAM, 10 * 0.0263 * 0.46},
};

START_TEST(figures_match_those_worked_by_hand) {
    const double value = price(TEN, 2, figures[_i].settings, figures[_i].path);
    ck_assert_double_eq_tol(value / figures[_i].expected, 1, 1e-5);
}
END_TEST

START_TEST(leakage_is_power_times_time_and_the_phases_add_up) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, TEN, 2,
                       "machine.memory_bytes=8192 machine.cells=fast machine.logic_mw_per_mm2=20"));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 100}, NULL, 0));
    const Summary *cost = summary_find(rig_summary(&rig), "cost");
    const double mm2 = figure(cost, "area_mm2") - figure(cost, "components.ram.mm2");
    const double seconds = figure(cost, "seconds"), joules = figure(cost, "joules");
    ck_assert_double_eq_tol(figure(cost, "static_joules") / seconds, 10 * 6.75e-3 + mm2 * 20e-3,
                            1e-12);
    ck_assert_double_eq_tol(figure(cost, "watts"), joules / seconds, 1e-12);
    double sum = 0;
    for (const Summary *phase = summary_find(cost, "phases")->first; phase; phase = phase->next)
        sum += figure(phase, "joules");
    ck_assert_double_eq_tol(sum / joules, 1, 1e-12);
    rig_free(&rig);
}
END_TEST

static const struct {
    const char *settings, *cells, *obstacle;
} designs[] = {
    {"", "registers", NULL},
    {"machine.memory_bytes=32768 machine.clock_mhz=700", "low-leakage", NULL},
    {"machine.memory_bytes=32768 machine.cells=registers", "registers", NULL},
    {"machine.memory_bytes=8388608 machine.clock_mhz=700", "fast", NULL},
    {"machine.memory_bytes=32768 machine.clock_mhz=5000", "fast", "at 1.1 V, not 5000"},
    {"machine.memory_bytes=4194304 machine.pns=68", "low-leakage", NULL},
    {"machine.memory_bytes=4194304 machine.pns=69", "low-leakage", "the reticle of 850 mm2"},
    {"machine.memory_bytes=4194304 machine.pns=69 machine.pns_per_chip=35", "low-leakage", NULL},
};

START_TEST(the_summary_names_the_cells_and_what_cannot_be_built) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, TEN, 2, designs[_i].settings));
    const Summary *machine = summary_find(rig_summary(&rig), "machine");
    const Summary *obstacle = summary_find(machine, "cannot_be_built");
    ck_assert_str_eq(summary_find(machine, "cells")->text, designs[_i].cells);
    ck_assert_int_eq(obstacle != NULL, designs[_i].obstacle != NULL);
    if (obstacle)
        ck_assert_msg(strstr(obstacle->text, designs[_i].obstacle), "%s", obstacle->text);
    rig_free(&rig);
}
END_TEST

START_TEST(a_table_of_memories_must_be_whole) {
    Rig rig = {0};
    assert_invalid(
        open_rig(&rig, TEN, 2, _i ? "machine.sram.mm2=[1,2]" : "machine.sram.bytes=[2,1]"),
        _i ? "machine.sram.mm2: needs a figure for each of the 8" : "in rising order");
    rig_free(&rig);
}
END_TEST

/* The reach shrinks, and with it the part of a delayed search that stays hidden. */
START_TEST(neither_batches_nor_a_checkpoint_change_the_price_of_a_ramp) {
    static const char *const ramp =
        "kohonen.radius={\"from\":20,\"to\":0,\"over\":900} kohonen.delay=1 "
        "machine.pns_per_chip=2 machine.off_chip.latency=900 machine.placement=tiles";
    Dice dice = {.seed = _i};
    Rig whole = {0}, early = {0}, late = {0};
    assert_ok(open_rig(&whole, LARGE, 2, ramp));
    assert_ok(open_rig(&early, LARGE, 2, ramp));
    assert_ok(open_rig(&late, LARGE, 2, ramp));
    assert_ok(ledger_advance(whole.ledger, (Range){0, 1000}, NULL, 0));
    const int64_t cut = roll(&dice, 1, 999);
    assert_ok(ledger_advance(early.ledger, (Range){0, cut}, NULL, 0));
    copy_state(&early, &late, _i % 2 ? "update0" : NULL);
    for (int64_t first = cut, count; first < 1000; first += count) {
        count = min64(roll(&dice, 1, 50), 1000 - first);
        assert_ok(ledger_advance(late.ledger, (Range){first, count}, NULL, 0));
    }
    const Summary *expected = rig_summary(&whole), *got = rig_summary(&late);
    assert_figure(got, "cost.cycles", figure(expected, "cost.cycles"));
    assert_figure(got, "cost.joules", figure(expected, "cost.joules"));
    ck_assert_ptr_null(summary_find(got, "cost.incomplete"));
    rig_free(&whole);
    rig_free(&early);
    rig_free(&late);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, costs_rank_as_the_physics_says, 0, COUNT_OF(orderings));
    tcase_add_loop_test(tests, figures_match_those_worked_by_hand, 0, COUNT_OF(figures));
    tcase_add_test(tests, leakage_is_power_times_time_and_the_phases_add_up);
    tcase_add_loop_test(tests, the_summary_names_the_cells_and_what_cannot_be_built, 0,
                        COUNT_OF(designs));
    tcase_add_loop_test(tests, a_table_of_memories_must_be_whole, 0, 2);
    tcase_add_loop_test(tests, neither_batches_nor_a_checkpoint_change_the_price_of_a_ramp, 0, 10);
}
