/* Machines whose PNs or chips fill no square. */
#include "machine/ledger/account.h"
#include "machine/plans.h"
#include "machine/transfer.h"

enum { CHIP = 64, MOST_SEARCHED = 64 };

#define MESHES "machine: {on_chip: {topology: mesh, latency: 1}, off_chip: {topology: mesh}}\n"

static const char *const designs[] = {
    "kohonen.winner=grid",
    "kohonen.winner=grid machine.placement=tiles",
    "kohonen.winner=[\"grid\",\"grid\"]",
    "kohonen.winner=tree machine.placement=tiles",
    "kohonen.winner=central",
    "kohonen.winner=chain",
};

static double cycles_on(const char *design, int pns) {
    Rig rig = {0};
    const char *keys =
        arena_format(&rig.arena, "%s machine.pns=%d machine.pns_per_chip=%d", design, pns, CHIP);
    assert_ok(open_rig(&rig, MESHES "kohonen: {map: [512, 512], radius: 8, rate: 0.1}", 2, keys));
    assert_ok(ledger_advance(rig.ledger, (Range){0, 2}, NULL, 0));
    const double cycles = figure(rig_summary(&rig), "cost.per_presentation.cycles");
    rig_free(&rig);
    return cycles;
}

static void check_run(const char *design, int first, int last, int step) {
    double fewer = cycles_on(design, first);
    for (int pns = first + step; pns <= last; pns += step) {
        const double more = cycles_on(design, pns);
        ck_assert_msg(more <= 1.1 * fewer && fewer <= 1.25 * more, "%s: %g on %d PNs, %g on %d",
                      design, fewer, pns - step, more, pns);
        fewer = more;
    }
}

START_TEST(one_chip_or_pn_more_or_less_makes_no_cliff) {
    check_run(designs[_i], 16 * CHIP, 68 * CHIP, CHIP);
    check_run(designs[_i], 16 * CHIP, 16 * CHIP + 10, 1);
    check_run(designs[_i], 64 * CHIP - 5, 64 * CHIP + 5, 1);
}
END_TEST

/* Each PN starts by knowing only itself, and each packet hands on all that its sender knows. */
START_TEST(a_grid_with_empty_places_tells_every_pn_of_every_other) {
    for (int pns = 2; pns <= MOST_SEARCHED; pns++) {
        Rig rig = {0};
        assert_ok(open_rig(&rig, "kohonen: {map: [8, 8], winner: grid, radius: 1, rate: 0.1}", 2,
                           arena_format(&rig.arena, "machine.pns=%d machine.pns_per_chip=%d", pns,
                                        _i * _i - _i % 2 * 2 + 2)));
        uint64_t known[MOST_SEARCHED];
        for (int pn = 0; pn < pns; pn++)
            known[pn] = UINT64_C(1) << pn;
        Burst burst = {.fabric = &rig.ledger->fabric, .arena = &rig.arena};
        FOR_EACH_ENTRY(entry, rig.ledger) {
            if (is_relay(entry->step->transfer.pattern))
                assert_ok(transfer_list(&entry->step->transfer, &burst));
        }
        for (const Packet *packet = burst.packets; packet < burst.packets + burst.count; packet++)
            known[packet->message.destination] |= known[packet->message.source];
        for (int pn = 0; pn < pns; pn++)
            ck_assert_uint_eq(known[pn], UINT64_MAX >> (MOST_SEARCHED - pns));
        rig_free(&rig);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, one_chip_or_pn_more_or_less_makes_no_cliff, 0, COUNT_OF(designs));
    tcase_add_loop_test(tests, a_grid_with_empty_places_tells_every_pn_of_every_other, 1, 9);
}
