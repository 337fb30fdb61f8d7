/* The ways of timing packets against one another, on seeded random machines. */
#include "machine/ledger/account.h"
#include "machine/machines.h"

typedef struct {
    Rig rig;
    Walker *walker;
    const char *machine;
    Fabric fabric;
    Transfer transfer;
} Trial;

static void start_trial(Dice *dice, const char *keys, Pattern pattern, Trial *trial) {
    Rig *rig = &trial->rig;
    assert_ok(ARENA_NEW(&rig->arena, trial->walker, 1));
    rig_configure(rig, trial->machine = roll_machine(dice, keys, trial->walker, &rig->arena));
    trial->transfer = roll_transfer(dice, pattern, trial->walker);
    const bool has_grid = pattern >= SEND_ALONG_ROWS && !trial->transfer.per_level;
    assert_ok(fabric_create(rig->config, has_grid, &trial->fabric));
    assert_ok(fabric_lay_wires(rig->config, 1e3, (RelayPath){0.1, 0.4}, &trial->fabric));
}

static Pricer pricer_for(Trial *trial, TimingChoice timing) {
    trial->rig.config->machine.timing = timing;
    return pricer_on(&trial->fabric, &trial->rig.config->machine, &trial->rig.arena);
}

static int64_t cycles_by(const Timing *timing, const Burst *burst) {
    Passage passage = {0};
    Usage usage = {0};
    void *state = NULL;
    if (timing->create)
        assert_ok(timing->create(burst->fabric, burst->arena, &state));
    assert_ok(usage_begin(&usage, burst, &passage, NULL));
    assert_ok(timing->run(state, burst, &usage));
    return usage.cycles;
}

static const Pattern closed_forms[] = {SEND_FEED,       SEND_REPORTS,    SEND_ALONG_LINE,
                                       SEND_ALONG_TREE, SEND_ALONG_ROWS, SEND_ALONG_COLUMNS};

/* The limit leaves too little to simulate anything but reports in their closed form. */
START_TEST(closed_forms_equal_unlimited_queues) {
    int compared = 0;
    for (int64_t seed = 0; seed < 600; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial trial = {0};
        start_trial(&dice, "", closed_forms[_i], &trial);
        Pricer pricer = pricer_for(&trial, TIMING_PACKET);
        pricer.hops_left = closed_forms[_i] == SEND_REPORTS ? trial.fabric.pns : 0;
        Passage closed;
        assert_ok(transfer_price(&trial.transfer, &pricer, &closed));
        burst_clear(&pricer.burst);
        assert_ok(transfer_list(&trial.transfer, &pricer.burst));
        const int64_t queued = cycles_by(&queue_timing, &pricer.burst);
        ck_assert_msg(closed.is_bound ? closed.cycles <= queued : closed.cycles == queued,
                      "%d cycles, not %d, on %s", (int)closed.cycles, (int)queued, trial.machine);
        compared += !closed.is_bound && queued > 0;
        rig_free(&trial.rig);
    }
    ck_assert_int_ge(compared, 100);
}
END_TEST

START_TEST(the_bound_of_a_pattern_is_never_above_its_packets) {
    for (int64_t seed = 0; seed < 200; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial trial = {0};
        start_trial(&dice, seed % 4 ? "" : "buffer: 2", _i, &trial);
        Pricer packets = pricer_for(&trial, TIMING_PACKET),
               quick = pricer_for(&trial, TIMING_BOUND);
        Passage exact, bound;
        assert_ok(transfer_price(&trial.transfer, &packets, &exact));
        assert_ok(transfer_price(&trial.transfer, &quick, &bound));
        ck_assert(!exact.is_bound);
        ck_assert_msg(bound.cycles <= exact.cycles && bound.latency <= exact.latency &&
                          bound.busy <= exact.busy && exact.busy <= exact.cycles &&
                          exact.latency <= exact.cycles,
                      "%d cycles, %d busy, against %d and %d, on %s", (int)bound.cycles,
                      (int)bound.busy, (int)exact.cycles, (int)exact.busy, trial.machine);
        rig_free(&trial.rig);
    }
}
END_TEST

static const char *const routers[] = {"buffer: 1, channels: 1", "buffer: 1",
                                      "buffer: 3, channels: 3"};

/* A timing fails if a flit is left over. */
START_TEST(every_flit_arrives_through_the_smallest_buffers) {
    for (int64_t seed = 0; seed < 250; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial trial = {0};
        start_trial(&dice, routers[_i], SEND_PAIRS, &trial);
        Pricer packets = pricer_for(&trial, TIMING_PACKET),
               quick = pricer_for(&trial, TIMING_BOUND);
        for (int64_t left = roll(&dice, 1, 120); left > 0; left--)
            assert_ok(burst_send(&quick.burst, roll_message(&dice, trial.walker)));
        packets.burst = quick.burst;
        Passage exact = {0}, bound = {0};
        assert_ok(pricer_run(&packets, &exact));
        assert_ok(pricer_run(&quick, &bound));
        ck_assert_mem_eq(exact.traffic, bound.traffic, sizeof exact.traffic);
        ck_assert_int_le((int64_t)bound.cycles, cycles_by(&buffer_timing, &quick.burst));
        rig_free(&trial.rig);
    }
}
END_TEST

static int64_t bound_of(Trial *trial, const Burst *scattered) {
    Pricer quick = pricer_for(trial, TIMING_BOUND);
    Passage bound = {0};
    if (scattered)
        quick.burst = *scattered;
    assert_ok(scattered ? pricer_run(&quick, &bound)
                        : transfer_price(&trial->transfer, &quick, &bound));
    return (int64_t)bound.cycles;
}

/* For two patterns in their closed form, and for packets between random PNs. */
START_TEST(credits_raise_the_bound_but_never_above_the_simulation) {
    int raised = 0;
    for (int64_t seed = 0; seed < 300; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial trial = {0};
        const char *keys = arena_format(&trial.rig.arena, "buffer: %d, channels: %d",
                                        (int)roll(&dice, 1, 3), (int)roll(&dice, 1, 3));
        start_trial(&dice, keys, _i == 0 ? SEND_REPORTS : SEND_PAIRS, &trial);
        Burst burst = {.fabric = &trial.fabric, .arena = &trial.rig.arena};
        const Burst *scattered = _i == 2 ? &burst : NULL;
        for (int64_t left = scattered ? roll(&dice, 1, 20) : 0; left > 0; left--)
            assert_ok(burst_send(&burst, roll_message(&dice, trial.walker)));
        if (!scattered)
            assert_ok(transfer_list(&trial.transfer, &burst));
        const int64_t bound = bound_of(&trial, scattered);
        ck_assert_msg(bound <= cycles_by(&buffer_timing, &burst), "on %s", trial.machine);

        trial.fabric.has_buffers = false;
        for (int level = 0; level <= trial.fabric.count; level++)
            trial.fabric.levels[level].buffer = 0;
        const int64_t unlimited = bound_of(&trial, scattered);
        ck_assert_msg(unlimited <= cycles_by(&queue_timing, &burst), "on %s", trial.machine);
        raised += bound > unlimited;
        rig_free(&trial.rig);
    }
    ck_assert_int_ge(raised, 30);
}
END_TEST

/* Two flits enter every six cycles, so the last of 100 enters in cycle 49 x 6 + 1. */
START_TEST(the_bound_of_a_lone_packet_is_the_pace_of_its_credits) {
    Rig rig = {0};
    rig_configure(&rig, arena_format(&rig.arena,
                                     "machine: {pns: 3, timing: %s, on_chip: {topology: chain, "
                                     "buffer: 2, latency: 3, width: 4, wires: ideal}}",
                                     _i ? "bound" : "packet"));
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    assert_ok(ledger_send(rig.ledger, (Message){0, 2, UNICAST, 400}, (Users){0}));
    assert_ok(ledger_end_step(rig.ledger));
    assert_figure(rig_summary(&rig), "cost.cycles", 49 * 6 + 2 + 2 * 3);
    rig_free(&rig);
}
END_TEST

/* The third link of the route is 750 x 750 flits wide, with 1,024 channels for each. */
START_TEST(a_limit_that_a_packet_meets_on_its_way_is_named) {
    Rig rig = {0};
    rig_configure(&rig, "machine: {pns: 562501, on_chip: {topology: fat-tree, radix: 750, "
                        "buffer: 1, channels: 1024}}");
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    assert_ok(ledger_send(rig.ledger, (Message){0, 562500, UNICAST, 8}, (Users){0}));
    assert_invalid(ledger_end_step(rig.ledger), "more virtual channels than the limit");
    rig_free(&rig);
}
END_TEST

/* Each step has 16 x 15 packets of one hop, and the limit has room for only one of the steps. */
START_TEST(a_step_that_recurs_is_simulated_before_the_reset) {
    Rig rig = {0};
    rig_configure(&rig, "machine: {pns: 16, packet_hops: 4000, on_chip: {topology: bus}}");
    Plan *plan;
    assert_ok(plan_create(8, 8, false, &rig.arena, &plan));
    Transfer pairs = {.pattern = SEND_PAIRS, .kind = "x", .bits = 8};
    pairs.from = pairs.to = nodes_spread(16);
    plan_step(plan, (PlanStep){.phase = "reset", .when = WHEN_RESET, .transfer = pairs});
    pairs.bits = 4;
    plan_step(plan, (PlanStep){.phase = "each", .when = WHEN_PRESENTED, .transfer = pairs});
    assert_ok(ledger_create(rig.config, plan, &rig.arena, &rig.ledger));
    ck_assert_str_eq(summary_find(rig_summary(&rig), "cost.phases_past_packet_hops")->text,
                     "reset");
    rig_free(&rig);
}
END_TEST

/* Each station sends a long packet halfway round, so every buffer of the ring fills at once. */
START_TEST(a_ring_that_is_full_all_round_does_not_lock) {
    Rig rig = {0};
    rig_configure(&rig, arena_format(&rig.arena, "machine: {pns: 8, on_chip: {topology: ring, %s}}",
                                     routers[_i]));
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    for (int32_t pn = 0; pn < 8; pn++)
        assert_ok(ledger_send(rig.ledger, (Message){pn, (pn + 4) % 8, UNICAST, 3200}, (Users){0}));
    assert_ok(ledger_end_step(rig.ledger));
    ck_assert_double_ge(figure(rig_summary(&rig), "cost.cycles"), 4 * 100);
    rig_free(&rig);
}
END_TEST

START_TEST(a_lone_packet_takes_its_latencies_and_its_flits) {
    for (int64_t seed = 0; seed < 1000; seed++) {
        Dice dice = {.seed = seed};
        Trial trial = {0};
        start_trial(&dice, "buffer: 10, wires: ideal", SEND_PAIRS, &trial);
        for (int level = 0; level <= trial.fabric.count; level++) {
            trial.fabric.levels[level].width = INT64_C(8) * MICROBITS;
            trial.fabric.levels[level].buffer = 10; /* covers a credit's round trip */
        }
        Burst burst = {.fabric = &trial.fabric, .arena = &trial.rig.arena};
        Message message = roll_message(&dice, trial.walker);
        message.scope = UNICAST;
        assert_ok(burst_send(&burst, message));
        const int64_t cycles =
            divide_up(message.bits, 8) + walk(trial.walker, (int)max64(message.source, 0),
                                              (int)max64(message.destination, 0), true);
        ck_assert_int_eq(cycles_by(&unhindered_timing, &burst), cycles);
        ck_assert_int_eq(cycles_by(&queue_timing, &burst), cycles);
        ck_assert_int_eq(cycles_by(&buffer_timing, &burst), cycles);
        rig_free(&trial.rig);
    }
}
END_TEST

typedef struct {
    Ledger *ledger;
    int64_t step;
} Replay;

static Status replay_row(void *context, int64_t step, Message message, Users users) {
    Replay *replay = context;
    if (step > replay->step)
        TRY(ledger_end_step(replay->ledger));
    replay->step = step;
    return ledger_send(replay->ledger, message, users);
}

START_TEST(a_trace_of_a_pattern_loads_the_links_between_chips_alike) {
    for (int64_t seed = 0; seed < 120; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Trial trial = {0};
        start_trial(&dice, "", _i, &trial);
        Rig *rig = &trial.rig, traced = {0};
        rig_one_step(rig, (PlanStep){.transfer = trial.transfer});
        assert_ok(ledger_advance(rig->ledger, (Range){0, 2}, NULL, 0));
        rig_configure(&traced, trial.machine);
        assert_ok(ledger_create_for_trace(traced.config, &traced.arena, &traced.ledger));
        TraceWriter writer = {replay_row, &(Replay){traced.ledger, 0}, 0};
        const Status status = ledger_write_trace(rig->ledger, (Range){0, 2}, NULL, 0, &writer);
        const bool has_gaps =
            trial.fabric.levels[1].stations % trial.walker->levels[1 % trial.fabric.count].size;
        ck_assert_int_eq(status != PNSIM_OK,
                         _i == SEND_SUMS && trial.fabric.count == 3 && has_gaps);
        assert_ok(ledger_end_step(traced.ledger));
        const TensorList links = rig_tensors(rig);
        const LinkTotals *totals = traced.ledger->entries->meter->pricer->totals;
        for (int index = 1; status == PNSIM_OK && index < trial.fabric.count; index++) {
            const Tensor *bits =
                tensor_find(&links, arena_format(&rig->arena, "levels/l%d/link_bits", index));
            int64_t sum = 0;
            for (int32_t link = 0, first = trial.fabric.levels[index].first_link;
                 bits && link < first + bits->rows; link++) {
                sum += totals->bits[PAYLOAD][link];
                if (link >= first)
                    ck_assert_int_eq(sum, ((const int64_t *)bits->memory)[link - first]);
            }
        }
        const bool is_one_step = !is_relay(_i) && _i != SEND_SUMS && _i != SEND_WIRED;
        if (is_one_step)
            assert_figure(rig_summary(&traced), "cost.cycles",
                          figure(rig_summary(rig), "cost.cycles"));
        rig_free(&traced);
        rig_free(rig);
    }
}
END_TEST

void add_tests(TCase *tests) {
    const int end = SEND_ALONG_COLUMNS + 1;
    tcase_add_loop_test(tests, closed_forms_equal_unlimited_queues, 0, COUNT_OF(closed_forms));
    tcase_add_loop_test(tests, the_bound_of_a_pattern_is_never_above_its_packets, SEND_FEED, end);
    tcase_add_loop_test(tests, every_flit_arrives_through_the_smallest_buffers, 0,
                        COUNT_OF(routers));
    tcase_add_loop_test(tests, credits_raise_the_bound_but_never_above_the_simulation, 0, 3);
    tcase_add_loop_test(tests, the_bound_of_a_lone_packet_is_the_pace_of_its_credits, 0, 2);
    tcase_add_test(tests, a_limit_that_a_packet_meets_on_its_way_is_named);
    tcase_add_test(tests, a_step_that_recurs_is_simulated_before_the_reset);
    tcase_add_loop_test(tests, a_ring_that_is_full_all_round_does_not_lock, 0, COUNT_OF(routers));
    tcase_add_test(tests, a_lone_packet_takes_its_latencies_and_its_flits);
    tcase_add_loop_test(tests, a_trace_of_a_pattern_loads_the_links_between_chips_alike, SEND_FEED,
                        end);
}
