/* What a meter remembers changes no price. A ledger that takes over a state remembers nothing. */
#include "machine/machines.h"
#include "machine/plans.h"

enum { MOST_EVENTS = 8 };

static void open_ledger(Rig *rig, const char *machine, Transfer transfer) {
    *rig = (Rig){0};
    rig_configure(rig, machine);
    rig_one_step(rig, (PlanStep){.when = WHEN_LOGGED, .transfer = transfer});
}

static void assert_same_state(Rig *ours, Rig *theirs, const char *machine) {
    const TensorList list = rig_tensors(ours), others = rig_tensors(theirs);
    for (const Tensor *tensor = list.first; tensor; tensor = tensor->next)
        ck_assert_msg(memcmp(rig_fetch(ours, tensor),
                             rig_fetch(theirs, tensor_find(&others, tensor->path)),
                             tensor->rows * tensor_row_bytes(tensor)) == 0,
                      "%s differs on %s", tensor->path, machine);
}

/* Messages go among the first `nodes` of each layer. One ledger is replaced every so often. */
static void compare(Dice *dice, const char *machine, Transfer transfer, int nodes, int64_t length,
                    int64_t every) {
    Rig whole, rigs[2], *forgetful = rigs; /* A ledger points at its rig, so none may move. */
    open_ledger(&whole, machine, transfer);
    open_ledger(forgetful, machine, transfer);
    for (int64_t at = 0; at < length; at++) {
        Event events[MOST_EVENTS];
        const int64_t count = roll(dice, 1, roll(dice, 0, 3) ? 2 : MOST_EVENTS);
        for (int64_t index = 0; index < count; index++)
            events[index] = (Event){at, 0, (int32_t)roll(dice, 0, nodes - 1),
                                    (int32_t)roll(dice, 0, nodes - 1)};
        assert_ok(ledger_advance(whole.ledger, (Range){at, 1}, events, count));
        assert_ok(ledger_advance(forgetful->ledger, (Range){at, 1}, events, count));
        if ((at + 1) % every > 0)
            continue;
        Rig *next = &rigs[forgetful == rigs];
        open_ledger(next, machine, transfer);
        copy_state(forgetful, next, NULL);
        rig_free(forgetful);
        forgetful = next;
    }
    assert_same_state(&whole, forgetful, machine);
    rig_free(&whole);
    rig_free(forgetful);
}

START_TEST(a_burst_that_recurs_costs_what_it_cost_first) {
    static const char *const routers[] = {"", "buffer: 1", "buffer: 3, channels: 2"};
    for (int64_t seed = 0; seed < 12; seed++) {
        Dice dice = {.seed = seed};
        Arena arena = {0};
        Walker *walker;
        assert_ok(ARENA_NEW(&arena, walker, 1));
        const char *machine = roll_machine(&dice, routers[seed % 3], walker, &arena);
        const Transfer transfer = {_i ? SEND_REPORTS : SEND_PAIRS, "x", (int)roll(&dice, 1, 40),
                                   .from = nodes_spread(2), .to = nodes_spread(3)};
        compare(&dice, machine, transfer, 2, 16, 1);
        arena_free(&arena);
    }
}
END_TEST

START_TEST(a_meter_whose_memory_is_full_starts_again) {
    const Transfer transfer = {SEND_PAIRS, "x", 9, .from = nodes_spread(36),
                               .to = nodes_spread(36)};
    compare(&(Dice){.seed = 1}, "machine: {pns: 36, pns_per_chip: 9, on_chip: {topology: mesh}}",
            transfer, 36, 20000, 500);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_burst_that_recurs_costs_what_it_cost_first, 0, 2);
    tcase_add_test(tests, a_meter_whose_memory_is_full_starts_again);
}
