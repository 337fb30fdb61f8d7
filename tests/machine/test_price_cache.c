/* What the cache remembers is what the packets would take, whatever it was asked before. */
#include "machine/machines.h"
#include "machine/price_cache.h"
#include "machine/transfer.h"

static const Pattern patterns[] = {SEND_FEED,    SEND_BROADCASTS, SEND_PAIRS,     SEND_SUMS,
                                   SEND_REPORTS, SEND_ALONG_LINE, SEND_ALONG_TREE};

static void assert_same_passage(const Passage *ours, const Passage *theirs) {
    ck_assert_mem_eq(ours, theirs, offsetof(Passage, is_bound));
    ck_assert(ours->is_bound == theirs->is_bound);
}

/* Each machine comes with many sizes of PN, and so with wires that are a little or much slower. */
START_TEST(a_remembered_price_is_the_simulated_one) {
    int changes = 0;
    for (int64_t seed = 0; seed < 40; seed++) {
        Dice dice = {.seed = 1000 * (int64_t)_i + seed};
        Rig rig = {0};
        Walker *walker;
        assert_ok(ARENA_NEW(&rig.arena, walker, 1));
        rig_configure(&rig, roll_machine(&dice, "", walker, &rig.arena));
        const Transfer transfer = roll_transfer(&dice, patterns[_i], walker);
        Passage simulated = {0};
        for (int design = 0; design < 16; design++) {
            Fabric fabric;
            assert_ok(fabric_create(rig.config, false, &fabric));
            const double side_mm = (double)roll(&dice, 0, 100) / rig.config->machine.clock_mhz;
            assert_ok(fabric_lay_wires(rig.config, 1e4 * side_mm * side_mm, (RelayPath){0.1, 0.4},
                                       &fabric));
            Pricer plain = pricer_on(&fabric, &rig.config->machine, &rig.arena);
            plain.hops_left = roll(&dice, 0, 3) ? plain.hops_left : 0;
            Pricer cached = plain;
            Tally flits[2];
            for (int which = 0; design % 2 && which < 2; which++)
                assert_ok(tally_create(fabric_links_and_ports(&fabric), &rig.arena, &flits[which]));
            plain.totals = design % 2 ? &(LinkTotals){.occupied = &flits[0]} : NULL;
            cached.totals = design % 2 ? &(LinkTotals){.occupied = &flits[1]} : NULL;
            Passage remembered;
            const Wide latency = simulated.latency;
            assert_ok(transfer_price(&transfer, &plain, &simulated));
            assert_ok(price_cached(&transfer, &cached, &remembered));
            assert_same_passage(&remembered, &simulated);
            ck_assert(cached.hops_left == plain.hops_left);
            if (design % 2)
                ck_assert_mem_eq(flits[0].changes, flits[1].changes,
                                 fabric_links_and_ports(&fabric) * sizeof(int64_t));
            changes += design > 0 && (latency != simulated.latency || is_relay(patterns[_i]));
        }
        rig_free(&rig);
    }
    ck_assert_int_ge(changes, 40);
}
END_TEST

/* A pricer that has simulated nothing has made no room for packets. */
static bool is_remembered(const Rig *rig, const Fabric *fabric, int64_t values) {
    Arena arena = {0};
    Pricer pricer = pricer_on(fabric, &rig->config->machine, &arena);
    Transfer transfer;
    memset(&transfer, 0, sizeof transfer);
    transfer.pattern = SEND_FEED;
    transfer.bits = 8;
    transfer.count = values;
    assert_ok(price_cached(&transfer, &pricer, &(Passage){0}));
    arena_free(&arena);
    return pricer.burst.room == 0;
}

START_TEST(a_price_is_remembered_until_the_cache_is_full) {
    Rig rig = {0};
    rig_configure(&rig, "machine: {pns: 2}");
    Fabric fabric;
    assert_ok(fabric_create(rig.config, false, &fabric));
    ck_assert(!is_remembered(&rig, &fabric, 1));
    fabric.levels[0].name = "another";
    ck_assert(is_remembered(&rig, &fabric, 1));
    for (int64_t values = 2; values < PRICE_CACHE_BYTES / (int64_t)sizeof(Fabric); values++)
        is_remembered(&rig, &fabric, values);
    ck_assert(!is_remembered(&rig, &fabric, 1));
    rig_free(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_remembered_price_is_the_simulated_one, 0, COUNT_OF(patterns));
    tcase_add_test(tests, a_price_is_remembered_until_the_cache_is_full);
}
