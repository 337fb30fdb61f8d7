/* The three models' plans, priced by hand from the manual's tables. */
#include "machine/plans.h"

#define LWTA                                                                                   \
    "kohonen: {map: [10], format: U8.0, metric: chessboard, rule: shift, alpha: {0: 0, 5: 1}," \
    " beta: 0}\nmachine: {pns: 10, pns_per_chip: 5}"
#define FUSED "machine.fused=true "
#define MAP "kohonen: {map: [8, 8], rate: 0.1, radius: 1}\nmachine: {pns: 64}"
#define CHARACTERS "model: backprop\nmachine: {preset: thesis, pns: 56, placement: consecutive}"
#define PROTOTYPES                                                  \
    "model: category\ncategory: {format: U0.8}\nmachine: {pns: 4, " \
    "pns_per_chip: 2}"

/* Each is a figure after ten presentations. */
static const struct {
    const char *yaml;
    int64_t inputs;
    const char *settings, *path;
    int expected;
} cases[] = {
    /* The manual's worked example. */
    {LWTA, 2, "", "cost.phases.distance.cycles", 4 + 70},
    {LWTA, 2, "machine.prefetch=false", "cost.phases.distance.cycles", 110},
    {LWTA, 2, "machine.lanes=4", "cost.phases.update.cycles", 50}, /* 11 operations on 2 weights */
    {LWTA, 2, "", "cost.phases.search.cycles", 70},
    {LWTA, 2, "", "cost.phases.update.cycles", 110},
    {LWTA, 2, "machine.prefetch=false", "cost.kinds.input.hidden_cycles", 20},
    {LWTA, 2, "", "traffic.position.messages", 9},
    {LWTA, 2, "", "traffic.parameter.messages", 4},
    {LWTA, 2, "", "cost.phases.parameters.cycles", 3 * 2 + 1},
    {LWTA, 2, "kohonen.stretch={\"from\":3,\"to\":1,\"over\":8}", "traffic.parameter.messages", 6},
    {LWTA, 2, "", "traffic.winner.off_chip_bits", 240},
    {LWTA, 2, "", "cost.fullest_pn_bytes.weights", 2},
    {LWTA, 2, "kohonen.stretch=3", "cost.phases.update.cycles", 270},

    /* Fused lanes. Only the first row is waited for, with its latency of 4 and its 2 flits. */
    {LWTA, 2, FUSED, "cost.phases.distance.cycles", 6 + 20},
    {LWTA, 2, FUSED "machine.prefetch=false", "cost.phases.distance.cycles", 80},
    {LWTA, 2, FUSED, "cost.phases.parameters.cycles", 6},
    {LWTA, 2, FUSED "kohonen.stretch=3", "cost.phases.update.cycles", 30},
    {LWTA, 2, FUSED "machine.lanes=4", "cost.phases.update.cycles", 20},
    {LWTA, 2, FUSED "machine.lanes=4 machine.clock_mhz=600", "machine.stages", 2},
    {LWTA, 2, FUSED "machine.lanes=4 machine.clock_mhz=600", "cost.phases.update.cycles", 30},
    {LWTA, 2, FUSED, "cost.winner_search.comparators", 30},
    {LWTA, 2, FUSED "kohonen.delay=1", "cost.winner_search.comparators", 40},
    {LWTA, 2, FUSED, "cost.fullest_pn_bytes.inputs", 4},
    /* A window of 3 by 3 nodes; and three groups of lanes with 22 nodes each. */
    {MAP, 2, FUSED "machine.pns=1", "cost.phases.update.cycles", 190},
    {MAP, 2, FUSED "machine.pns=1 machine.lanes=7", "cost.phases.distance.cycles", 1 + 220},
    {MAP, 2, FUSED "machine.pns=8 machine.placement=tiles", "cost.phases.update.cycles", 130},

    {LWTA, 2, "", "traffic.winner.messages", 180},
    {LWTA, 2, "kohonen.winner=central", "traffic.winner.messages", 110},
    {LWTA, 2, "kohonen.winner=tree", "traffic.winner.messages", 180},
    {LWTA, 2, "kohonen.winner=bus", "traffic.winner.messages", 10},
    {LWTA, 2, "kohonen.winner=grid", "traffic.winner.messages", 260},
    {LWTA, 2, "kohonen.winner=grid machine.grid=[1,10]", "traffic.winner.messages", 180},
    {LWTA, 2, "kohonen.winner=grid", "traffic.winner.off_chip_bits", 1200},
    {MAP, 2, "kohonen.winner=grid machine.on_chip.shape=[2,32]", "traffic.winner.messages", 1880},
    {LWTA, 2, "kohonen.winner=bus", "cost.winner_search.cycles", 60},
    {LWTA, 2, "", "cost.winner_search.comparators", 20},
    {LWTA, 2, "kohonen.winner=central", "cost.winner_search.multiplexers", 9},

    /* A crossing takes 4 + 2 cycles, so doubling the chips doubles a chain and adds a level.
     * The flit on a chip adds a cycle to the chain, and one each way to the tree. */
    {LWTA, 2, "machine.pns=1285", "cost.winner_search.cycles", 1537},
    {LWTA, 2, "machine.pns=2565", "cost.winner_search.cycles", 3073},
    {LWTA, 2, "machine.pns=1285 kohonen.winner=tree machine.off_chip.wires=ideal",
     "cost.winner_search.cycles", 98},
    {LWTA, 2, "machine.pns=2565 kohonen.winner=tree machine.off_chip.wires=ideal",
     "cost.winner_search.cycles", 110},

    /* A search of 103 cycles beside 118 others, or 18 if the inputs are sent ahead. The first
     * is never hidden, and after it every second row waits for one. */
    {LWTA, 2, "machine.off_chip.latency=100", "cost.phases.search.cycles", 1030},
    {LWTA, 2, "machine.off_chip.latency=100 kohonen.delay=1 machine.prefetch=false",
     "cost.phases.search.cycles", 103},
    {LWTA, 2, "machine.off_chip.latency=100 kohonen.delay=1", "cost.phases.search.cycles",
     103 + 4 * (103 - 18)},

    /* Searches of 121 cycles beside 27, on a link that is busy for 28; and of 1212 on a held bus,
     * which the inputs need for 2. A new alpha holds the lanes for as long as it holds the link. */
    {LWTA, 2,
     "machine.pns=55 machine.off_chip.latency=0 machine.off_chip.width=1 kohonen.delay=1 "
     "machine.prefetch=false",
     "cost.phases.search.cycles", 121 + 4 * (121 - 28) + 5 * (28 - 27)},
    {LWTA, 2,
     "machine.off_chip.latency=100 kohonen.winner=bus kohonen.delay=99 machine.prefetch=false",
     "cost.phases.search.cycles", 1212 + 9 * (1212 + 2 - 118)},

    /* A search for each level: four hand-overs on each chip each way, or four reports. */
    {LWTA, 2, "kohonen.winner=[chain,chain]", "traffic.winner.messages", 180},
    {LWTA, 2, "kohonen.winner=[central,central]", "traffic.winner.messages", 110},
    {LWTA, 2, "kohonen.winner=[chain,central]", "traffic.winner.messages", 110},
    {LWTA, 2, "kohonen.winner=[bus,chain]", "traffic.winner.messages", 60},
    {LWTA, 2, "kohonen.winner=central", "traffic.winner.off_chip_bits", 10 * (5 + 1) * 12},
    {LWTA, 2, "kohonen.winner=[chain,central]", "traffic.winner.off_chip_bits", 10 * (1 + 1) * 12},
    {LWTA, 2, "kohonen.winner=[chain,central]", "cost.winner_search.cycles", 1 + 6 + 6},
    {LWTA, 2, "kohonen.winner=[chain,central]", "cost.winner_search.comparators", 20 + 1},

    /* Sixteen inputs of 16 bits share their flits. */
    {MAP, 16, "machine.on_chip.width=16", "cost.kinds.input.hidden_cycles", 160},
    {MAP, 16, "machine.on_chip.width=65536", "cost.kinds.input.hidden_cycles", 10},

    /* At 25 MHz, 100 ns is 2.5 cycles and 0.1 GB/s is 32 bits a cycle. */
    {LWTA, 2, "machine.levels.board.latency_ns=100", "levels.board.latency", 3},
    {LWTA, 2, "machine.levels.board.latency_ns=120", "levels.board.latency", 3},
    {LWTA, 2, "machine.off_chip.gb_per_s=0.1", "levels.board.width", 32},

    /* Thesis equations 7.4, 7.1 and 7.5, with 16 inputs. */
    {MAP, 16, "", "cost.phases.distance.cycles", 330},
    {MAP, 16, "kohonen.distance_form=root", "cost.phases.distance.cycles", 490},
    {MAP, 16, "kohonen.distance_form=dot", "cost.phases.distance.cycles", 190},
    {MAP, 16, "kohonen.distance_form=root machine.lanes=64", "cost.phases.distance.cycles", 160},
    {MAP, 16, "", "cost.phases.update.cycles", 710},
    {MAP, 16, "kohonen.distance_form=dot", "cost.phases.update.cycles", 870},
    {MAP, 16, "machine.pns=10", "cost.phases.distance.cycles", 2310},
    {MAP, 16, "", "traffic.winner.bits", 52920},
    {MAP, 1 << 20, "kohonen.format=U0.24", "traffic.winner.bits", 93240},
    {MAP, 16, "machine.unrolled=true machine.on_chip.width=unlimited", "cost.cycles", 10},

    /* 144-30-26 with a node a PN. */
    {CHARACTERS, 144, "", "cost.phases.forward.cycles", 2080},
    {CHARACTERS, 144, "", "cost.phases.backward.cycles", 480},
    {CHARACTERS, 144, "", "cost.phases.gradient.cycles", 1470},
    {CHARACTERS, 144, "", "cost.phases.update.cycles", 7250},
    {CHARACTERS, 144, "", "cost.phases.propagate.cycles", 7800},
    {CHARACTERS, 144, "machine.on_chip.topology=ring", "traffic.address.bits", 11 * 780 * 6},
    {CHARACTERS, 144, "", "traffic.setup.messages", 780},
    {CHARACTERS, 144, "", "cost.fullest_pn_bytes.total", 632},
    {CHARACTERS, 144, "backprop.momentum=0", "cost.phases.update.cycles", 2900},
    {CHARACTERS, 144, "backprop.noise_bits=1", "cost.phases.update.cycles", 8700},
    {CHARACTERS, 144, "backprop.accumulate=3", "traffic.weight.messages", 2340},
    {CHARACTERS, 144, "backprop.propagation=threshold", "cost.phases.propagate.cycles", 0},
    {CHARACTERS, 144, "backprop.propagation=mirror", "cost.phases.update.cycles", 8550},
    {CHARACTERS, 144, "backprop.propagation=mirror", "cost.fullest_pn_bytes.momentum", 342},
    {CHARACTERS, 144, "backprop.propagation=partial-sum", "traffic.partial.bits", 218400},
};

START_TEST(figures_match_those_worked_by_hand) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, cases[_i].yaml, cases[_i].inputs, cases[_i].settings));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 10}, NULL, 0));
    const Summary *summary = rig_summary(&rig);
    assert_figure(summary, cases[_i].path, cases[_i].expected);
    rig_free(&rig);
}
END_TEST

static const struct {
    const char *yaml, *settings, *phase, *cause, *place;
} limits[] = {
    {CHARACTERS, "", "update", "work", "PN 0"},
    {CHARACTERS, "", "propagate", "bandwidth", "bus of PNs 0 to 55"},
    {CHARACTERS, "machine.on_chip.topology=crossbar", "propagate", "bandwidth",
     "link from PN 30 to a switch"},
    {CHARACTERS, "machine.pns_per_chip=30 machine.off_chip.topology=chain machine.off_chip.width=8",
     "propagate", "bandwidth", "link from chip 1 to chip 0"},
    {MAP, "kohonen.winner=central machine.on_chip.topology=mesh", "search", "bandwidth",
     "ejection port of the sequencer"},
    {LWTA, "machine.off_chip.latency=100", "search", "latency", "link from chip 0 to chip 1"},
};

START_TEST(a_phase_names_what_limits_it) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, limits[_i].yaml, 144, limits[_i].settings));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 1}, NULL, 0));
    const Summary *phases = summary_find(rig_summary(&rig), "cost.phases");
    const Summary *phase = summary_find(phases, limits[_i].phase);
    ck_assert_str_eq(summary_find(phase, "limited_by")->text, limits[_i].cause);
    ck_assert_str_eq(summary_find(phase, "busiest")->text, limits[_i].place);
    rig_free(&rig);
}
END_TEST

/* Prototypes 0 to 4 appear one a presentation; then 0 and 4, which share a PN, fire wrongly. */
static const Event growth[] = {
    {0, STREAM_CREATE, 0, 0}, {1, STREAM_CREATE, 1, 0}, {2, STREAM_CREATE, 2, 0},
    {3, STREAM_CREATE, 3, 0}, {4, STREAM_CREATE, 4, 0}, {5, STREAM_SHRINK, 4, 0},
    {5, STREAM_VOTE, 0, 0},   {5, STREAM_VOTE, 3, 0},   {5, STREAM_SHRINK, 3, 0},
    {5, STREAM_SHRINK, 0, 0}, {5, STREAM_VOTE, 4, 0},
};

START_TEST(prototypes_cost_from_the_presentation_after_their_creation) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, PROTOTYPES, 8, _i ? "category.adjust=length" : ""));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 7}, growth, COUNT_OF(growth)));
    const Summary *summary = rig_summary(&rig);
    const int match = _i ? 10 : 9, shrink = _i ? 17 : 1;
    assert_figure(summary, "cost.phases.match.cycles", 4 + 8 + 4 * match + 2 * 2 * match);
    assert_figure(summary, "cost.phases.shrink.cycles", 2 * shrink);
    assert_figure(summary, "cost.kinds.vote.cycles", 4 + 1);
    assert_figure(summary, "traffic.allocation.messages", 5);
    assert_figure(summary, "cost.fullest_pn_bytes.weights", 16);
    rig_free(&rig);
}
END_TEST

START_TEST(a_total_that_a_checkpoint_lacks_is_named_and_the_rest_is_kept) {
    Rig early = {0}, late = {0};
    assert_ok(open_rig(&early, PROTOTYPES, 8, ""));
    assert_ok(open_rig(&late, PROTOTYPES, 8, ""));
    assert_ok(ledger_advance(early.ledger, (Range){0, 7}, growth, COUNT_OF(growth)));
    copy_state(&early, &late, "vote1/busy");
    const Summary *before = rig_summary(&early), *after = rig_summary(&late);
    ck_assert_ptr_null(summary_find(before, "cost.incomplete"));
    ck_assert_ptr_nonnull(
        strstr(summary_find(after, "cost.incomplete")->text, "first 7 presentations (vote)"));
    assert_figure(after, "traffic.vote.messages", 3);
    assert_figure(after, "cost.cycles",
                  figure(before, "cost.cycles") - figure(before, "cost.kinds.vote.cycles"));
    rig_free(&early);
    rig_free(&late);
}
END_TEST

START_TEST(neither_batches_nor_a_resume_nor_the_order_of_events_change_anything) {
    Rig whole = {0}, early = {0}, late = {0};
    assert_ok(open_rig(&whole, PROTOTYPES, 8, ""));
    assert_ok(open_rig(&early, PROTOTYPES, 8, ""));
    assert_ok(open_rig(&late, PROTOTYPES, 8, ""));
    assert_ok(ledger_advance(whole.ledger, (Range){0, 7}, growth, COUNT_OF(growth)));
    for (int32_t presentation = 0; presentation < 7; presentation++) {
        Event events[COUNT_OF(growth)];
        int64_t count = 0;
        for (int index = COUNT_OF(growth) - 1; index >= 0; index--)
            if (growth[index].presentation == presentation)
                events[count++] =
                    (Event){presentation, growth[index].stream, growth[index].from, 0};
        if (presentation == _i)
            copy_state(&early, &late, NULL);
        assert_ok(ledger_advance((presentation < _i ? early : late).ledger,
                                 (Range){presentation, 1}, events, count));
    }
    const TensorList ours = rig_tensors(&whole), theirs = rig_tensors(&late);
    for (const Tensor *tensor = ours.first; tensor; tensor = tensor->next)
        ck_assert_mem_eq(rig_fetch(&whole, tensor),
                         rig_fetch(&late, tensor_find(&theirs, tensor->path)),
                         tensor->rows * tensor_row_bytes(tensor));
    rig_free(&whole);
    rig_free(&early);
    rig_free(&late);
}
END_TEST

START_TEST(stored_rows_cost_the_same_across_batches_and_a_resume) {
    const char *keys = FUSED "machine.pns_per_chip=16 kohonen.delay=2 "
                             "kohonen.rate={\"from\":0.5,\"to\":0.1,\"over\":4}";
    Rig whole = {0}, early = {0}, late = {0};
    assert_ok(open_rig(&whole, MAP, 2, keys));
    assert_ok(open_rig(&early, MAP, 2, keys));
    assert_ok(open_rig(&late, MAP, 2, keys));
    assert_ok(ledger_advance(whole.ledger, (Range){0, 9}, NULL, 0));
    assert_ok(ledger_advance(early.ledger, (Range){0, _i}, NULL, 0));
    copy_state(&early, &late, NULL);
    for (int64_t presentation = _i; presentation < 9; presentation++)
        assert_ok(ledger_advance(late.ledger, (Range){presentation, 1}, NULL, 0));
    assert_figure(rig_summary(&late), "cost.cycles", figure(rig_summary(&whole), "cost.cycles"));
    rig_free(&whole);
    rig_free(&early);
    rig_free(&late);
}
END_TEST

START_TEST(totals_beyond_64_bits_become_reals) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, CHARACTERS, 1,
                       "backprop.hidden=[16000000,16000000] "
                       "machine.placement=spread machine.pns=2"));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 1 << 20}, NULL, 0));
    assert_figure(rig_summary(&rig), "traffic.weight.messages", 0x1p20 * 8e6 * (16e6 + 26));
    rig_free(&rig);
}
END_TEST

static const struct {
    const char *yaml, *settings, *words;
} refusals[] = {
    {CHARACTERS, "machine.memory_bytes=631", "machine.memory_bytes: PN 0 needs 632 bytes, 290 of"},
    {PROTOTYPES, "machine.memory_bytes=146", "room for 0 prototypes"},
    {LWTA, "machine.on_chip.topology=mesh machine.on_chip.shape=[2,2]", "the 5 PNs of a chip"},
    {LWTA, "machine.off_chip.topology=torus machine.off_chip.shape=[2]", "such as [1, 2]"},
    {LWTA, "kohonen.winner=[chain,tree,bus]", "names 3 searches for a machine of 2 levels"},
    {LWTA, "machine.levels=[{name:\tchip},{name:\track}]", "the level 'chip' needs a size"},
    {LWTA, "machine.levels=[{name:\tchip,size:\t4}]",
     "machine.levels.chip.size: the last level holds 4 of the 10 PNs"},
    {CHARACTERS, "machine.placement=tiles", "machine.placement: only a map"},
    {MAP, "machine.on_chip.topology=bus machine.on_chip.latency=1000000000",
     "the longest link would take 2e+10"},
    {LWTA, "machine.off_chip.gb_per_s=1e-6", "gb_per_s: is 0.00032 bits per cycle"},
    {LWTA, "kohonen.winner=grid machine.grid=[3,3]", "machine.grid: needs [rows, columns]"},
    {CHARACTERS,
     "backprop.hidden=[16000000,16000000] presentations=1e15 machine.pns=100000 "
     "machine.placement=spread "
     "machine.on_chip.topology=chain",
     "presentations: this many"},
};

START_TEST(a_network_that_does_not_fit_its_machine_is_refused) {
    Rig rig = {0};
    assert_invalid(open_rig(&rig, refusals[_i].yaml, 144, refusals[_i].settings),
                   refusals[_i].words);
    rig_free(&rig);
}
END_TEST

START_TEST(prototypes_may_fill_the_memory_and_no_more) {
    Rig rig = {0};
    assert_ok(open_rig(&rig, PROTOTYPES, 8, "machine.memory_bytes=11"));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 4}, growth, 4));
    assert_invalid(ledger_advance(rig.ledger, (Range){4, 1}, growth + 4, 1), "needs more than 4");
    rig_free(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, figures_match_those_worked_by_hand, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, a_phase_names_what_limits_it, 0, COUNT_OF(limits));
    tcase_add_loop_test(tests, prototypes_cost_from_the_presentation_after_their_creation, 0, 2);
    tcase_add_loop_test(tests, neither_batches_nor_a_resume_nor_the_order_of_events_change_anything,
                        0, 7);
    tcase_add_test(tests, a_total_that_a_checkpoint_lacks_is_named_and_the_rest_is_kept);
    tcase_add_loop_test(tests, stored_rows_cost_the_same_across_batches_and_a_resume, 1, 9);
    tcase_add_test(tests, totals_beyond_64_bits_become_reals);
    tcase_add_loop_test(tests, a_network_that_does_not_fit_its_machine_is_refused, 0,
                        COUNT_OF(refusals));
    tcase_add_test(tests, prototypes_may_fill_the_memory_and_no_more);
}
