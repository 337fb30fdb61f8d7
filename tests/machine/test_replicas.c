/* Replicas, their all-reduce and a pipeline: against their packets one by one, and by hand. */
#include "machine/ledger/account.h"
#include "machine/machines.h"

static const Pattern patterns[] = {SEND_FEED, SEND_BROADCASTS, SEND_PAIRS,
                                   SEND_SUMS, SEND_REPORTS,    SEND_ALONG_LINE};

START_TEST(replicas_cost_what_all_their_packets_do_together) {
    int shared = 0;
    for (int64_t seed = 0; seed < 300; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Rig rig = {0};
        Walker *walker;
        assert_ok(ARENA_NEW(&rig.arena, walker, 1));
        const char *machine = roll_machine(&dice, "", walker, &rig.arena);
        rig_configure(&rig, machine);
        const int replicas = roll_divisor(&dice, walker->pns), pns = walker->pns / replicas;
        rig.config->kohonen.replicas = replicas;
        Transfer transfer = roll_transfer(&dice, patterns[_i], walker);
        transfer.per_level = false;
        Fabric fabric;
        assert_ok(fabric_create(rig.config, false, &fabric));
        Pricer pricer = pricer_on(&fabric, &rig.config->machine, &rig.arena), quick = pricer;
        quick.is_bound = true;
        quick.hops_left = -1;
        Passage priced, bound, listed = {0};
        assert_ok(transfer_price(&transfer, &pricer, &priced));
        assert_ok(transfer_price(&transfer, &quick, &bound));
        burst_clear(&pricer.burst);
        assert_ok(transfer_list(&transfer, &pricer.burst));
        assert_ok(pricer_run(&pricer, &listed));
        ck_assert_msg(priced.cycles == listed.cycles && bound.cycles <= listed.cycles,
                      "%d and %d, not %d, for %d on %s", (int)priced.cycles, (int)bound.cycles,
                      (int)listed.cycles, replicas, machine);
        for (int part = 0; part < PARTS; part++) {
            ck_assert_mem_eq(priced.traffic[part].level_bits, listed.traffic[part].level_bits,
                             sizeof priced.traffic->level_bits);
            ck_assert_mem_eq(&priced.traffic[part], &bound.traffic[part], sizeof(Traffic));
            ck_assert(priced.traffic[part].busiest_bits == listed.traffic[part].busiest_bits);
        }

        int64_t *sent, all = 0;
        assert_ok(ARENA_NEW(&rig.arena, sent, walker->pns));
        transfer_count(&fabric, &transfer, PAYLOAD, 1, sent);
        for (int pn = 0; pn < walker->pns; all += sent[pn++])
            ck_assert_int_eq(sent[pn], sent[pn % pns]);
        ck_assert(all == priced.traffic[PAYLOAD].messages);
        shared += replicas > 1 && listed.cycles > 0;
        rig_free(&rig);
    }
    ck_assert_int_ge(shared, 50);
}
END_TEST

#define FOUR_ON_A_RING                                    \
    "model: backprop\nbackprop: {replicas: 4}\nmachine: " \
    "{pns: 4, on_chip: {topology: ring, latency: 3, width: 8}}"

/* One node of ten 8-bit values in each replica. */
static const struct {
    AllReduce kind;
    Combining combining;
    int messages, cycles;
} reductions[] = {
    /* Parts of 3, 2, 3 and 2 values: each link carries 15, after six hops in turn. */
    {ALL_REDUCE_RING, ADD_ON_THE_WAY, 2 * 3 * 10, 15 + 6 * 3},
    {ALL_REDUCE_RING, PASS_ALL_ON, 4 * 3 * 10, 30 + 3 * 3},
    /* Three replicas send through the owner's port. The owner's values then make three hops. */
    {ALL_REDUCE_RING, TO_STRIPES, 3 * 10, 30 + 3},
    {ALL_REDUCE_RING, FROM_STRIPES, 3 * 10, 10 + 3 * 3},
    /* The rest are least values. Each tree is two hops high. */
    {ALL_REDUCE_TREE, ADD_ON_THE_WAY, 2 * 3 * 10, 10 + 2 * 6},
    {ALL_REDUCE_TREE, PASS_ALL_ON, 4 * 3 * 10, 30 + 2 * 6 - 3},
    /* Partners are one hop apart, and then two. */
    {ALL_REDUCE_HALVING, ADD_ON_THE_WAY, 2 * 3 * 10, 10 + 2 * (3 + 6)},
    {ALL_REDUCE_HALVING, PASS_ALL_ON, 4 * 3 * 10, 20 + 3 + 6},
};

START_TEST(an_all_reduce_sends_what_it_must_whether_fixed_or_logged) {
    Rig fixed = {0}, logged = {0};
    PlanStep step = {.transfer = {SEND_ALL_REDUCE, "gradient", 8, 10, nodes_spread(1),
                                  .combining = reductions[_i].combining}};
    rig_configure(&fixed, FOUR_ON_A_RING);
    fixed.config->backprop.all_reduce = reductions[_i].kind;
    rig_one_step(&fixed, step);
    assert_ok(ledger_advance(fixed.ledger, (Range){0, 7}, NULL, 0));
    const Summary *summary = rig_summary(&fixed);
    assert_figure(summary, "traffic.gradient.messages", reductions[_i].messages);
    if (reductions[_i].kind == ALL_REDUCE_RING)
        assert_figure(summary, "cost.cycles", reductions[_i].cycles);
    ck_assert_double_ge(figure(summary, "cost.cycles"), reductions[_i].cycles);

    step.when = WHEN_LOGGED;
    step.transfer.combining = PASS_ALL_ON;
    rig_configure(&logged, FOUR_ON_A_RING);
    logged.config->backprop.all_reduce = reductions[_i].kind;
    rig_one_step(&logged, step);
    const Event events[] = {
        {3, 0, 2, 10}, {3, 0, 0, 10}, {3, 0, 1, 10}, {3, 0, 3, 10}, {7, 0, 2, 1}};
    assert_ok(ledger_advance(logged.ledger, (Range){0, 7}, events, 4));
    if (reductions[_i].combining == PASS_ALL_ON)
        assert_figure(rig_summary(&logged), "cost.cycles", figure(summary, "cost.cycles"));
    assert_ok(ledger_advance(logged.ledger, (Range){7, 1}, events + 4, 1));
    assert_figure(rig_summary(&logged), "traffic.gradient.messages", 4 * 3 * 10 + 3);
    rig_free(&fixed);
    rig_free(&logged);
}
END_TEST

/* A replica gets each value that it lacks exactly once, and a sum on its way in and out. */
START_TEST(every_reduction_serves_every_replica_on_any_machine) {
    for (int64_t seed = 0; seed < 200; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Rig rig = {0};
        Walker *walker;
        assert_ok(ARENA_NEW(&rig.arena, walker, 1));
        const char *machine = roll_machine(&dice, "", walker, &rig.arena);
        rig_configure(&rig, arena_format(&rig.arena, "model: backprop\n%s", machine));
        const int replicas = roll_divisor(&dice, walker->pns), pns = walker->pns / replicas;
        rig.config->backprop.replicas = replicas;
        rig.config->backprop.all_reduce = _i;
        Transfer transfer = {SEND_ALL_REDUCE, "x", 1, roll(&dice, 1, 5), .from = roll_nodes(&dice)};
        transfer.combining = seed % 4;
        Fabric fabric;
        assert_ok(fabric_create(rig.config, false, &fabric));
        Burst burst = {.fabric = &fabric, .arena = &rig.arena};
        assert_ok(transfer_list(&transfer, &burst));
        int64_t received[MOST_WALKED] = {0}, all = 0;
        for (const Packet *packet = burst.packets; packet < burst.packets + burst.count; packet++) {
            const Message message = packet->message;
            ck_assert(message.source != message.destination &&
                      message.source % pns == message.destination % pns);
            received[message.destination / pns] += message.bits;
            all += message.bits;
        }
        const int64_t nodes = transfer.from.count, others = replicas - 1;
        for (int replica = 0; replica < replicas; replica++) {
            const int64_t owned = nodes / replicas + (replica < nodes % replicas);
            const int64_t lacks[] = {[PASS_ALL_ON] = others * nodes,
                                     [TO_STRIPES] = others * owned,
                                     [FROM_STRIPES] = nodes - owned};
            if (transfer.combining != ADD_ON_THE_WAY)
                ck_assert_int_eq(received[replica], transfer.count * lacks[transfer.combining]);
            else if (replicas > 1)
                ck_assert_int_ge(received[replica], transfer.count * nodes);
        }
        if (transfer.combining == ADD_ON_THE_WAY)
            ck_assert_int_eq(all, 2 * others * transfer.count * nodes);
        rig_free(&rig);
    }
}
END_TEST

/* Two layers on a PN each take 7 and 4 cycles, and a broadcast between them 5 + 1. */
START_TEST(a_pipeline_moves_at_its_slowest_stage_once_it_is_full) {
    const int64_t replicas = 1 + _i % 2, batch = _i < 2 ? 1 : 48;
    Rig rig = {0};
    rig_configure(
        &rig,
        "machine: {pns: 2, fused: false, on_chip: {latency: 5, wires: ideal}, pns_per_chip: 2}");
    rig.config->machine.pns *= rig.config->kohonen.replicas = replicas;
    const NodeSet first = {0, 1, .total = 2}, second = {1, 1, .total = 2};
    Plan *plan;
    assert_ok(plan_create(8, 8, false, &rig.arena, &plan));
    plan_step(plan,
              (PlanStep){"only", .waits = {false, "only", 4}, .work = {first, {.simple = 7}}});
    plan_step(plan, (PlanStep){"only", .transfer = {SEND_BROADCASTS, "x", 8, .from = first}});
    plan_step(plan, (PlanStep){"only", .work = {second, {.simple = 4}}});
    plan_step(plan, (PlanStep){"update", .period = 8});
    assert_ok(ledger_create(rig.config, plan, &rig.arena, &rig.ledger));
    for (int64_t done = 0; done < 48; done += batch)
        assert_ok(ledger_advance(rig.ledger, (Range){done, batch}, NULL, 0));
    const Summary *summary = rig_summary(&rig);
    const int64_t rounds = 8 / replicas;
    assert_figure(summary, "cost.cycles", 6 * (17 + (rounds - 1) * 7));
    assert_figure(summary, "cost.communication_cycles", 6 * 6);
    assert_figure(summary, "traffic.x.messages", 48);
    rig_free(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, replicas_cost_what_all_their_packets_do_together, 0,
                        COUNT_OF(patterns));
    tcase_add_loop_test(tests, an_all_reduce_sends_what_it_must_whether_fixed_or_logged, 0,
                        COUNT_OF(reductions));
    tcase_add_loop_test(tests, every_reduction_serves_every_replica_on_any_machine, 0,
                        ALL_REDUCE_HALVING + 1);
    tcase_add_loop_test(tests, a_pipeline_moves_at_its_slowest_stage_once_it_is_full, 0, 4);
}
