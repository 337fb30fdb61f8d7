/* Counts worked by hand for six stations, which a mesh or torus lays out as 0 1 2 over 5 4 3. */
#include "machine/processor.h"
#include "machine/rig.h"

static const struct {
    const char *name;
    int links;
    int feed_hops, reach;     /* one broadcast from station 0 */
    int pair_hops, busiest;   /* each station to each other */
    int sum_hops, sum_cycles; /* all stations to station 0, added up on the way */
} six[] = {
    {"bus", 1, 1, 1, 30, 30, 5, 10 + 5},
    {"chain", 10, 5, 5, 2 * (5 + 8 + 9 + 8 + 5), 3 * 3, 5, 50 + 1},
    {"ring", 12, 5, 3, 6 * (1 + 2 + 3 + 2 + 1), 1 + 2 + 3, 5, 30 + 1},
    {"mesh", 14, 5, 3, 4 * 8 + 2 * 9, 2 * 2, 5, 30 + 1},
    {"torus", 18, 5, 2, 4 * 6 + 2 * 9, 3, 5, 20 + 1},
    {"tree", 10, 5, 2, 2 * (9 + 8 + 5 + 5 + 5), 3 * 3, 5, 20 + 1},
    {"crossbar", 12, 6, 2, 2 * 30, 5, 10, 20 + 5},
    {"fat-tree", 16, 8, 4, 2 * (12 + 2) + 4 * 16, 4 * 2, 2 * 3 + 4 * 2, 40 + 2},
};

/* Six chips of one PN: one byte per message and per cycle, and ten cycles per hop. */
static void check_transfer(int row, Transfer transfer, int hops, const char *path, int expected) {
    Rig rig = {0};
    rig_configure(&rig, arena_format(&rig.arena,
                                     "machine: {pns: 6, pns_per_chip: 1, off_chip: {topology: %s, "
                                     "latency: 10, width: 8, wires: ideal}}",
                                     six[row].name));
    rig_one_step(&rig, (PlanStep){.transfer = transfer});
    assert_ok(ledger_advance(rig.ledger, (Range){0, 1}, NULL, 0));
    const Summary *summary = rig_summary(&rig);
    assert_figure(summary, "levels.board.links", six[row].links);
    assert_figure(summary, "traffic.x.off_chip_bits", 8 * hops);
    assert_figure(summary, path, expected);
    rig_free(&rig);
}

START_TEST(a_broadcast_uses_a_tree_of_links) {
    check_transfer(_i, feed("x", 1, 8, (NodeSet){0}), six[_i].feed_hops, "cost.cycles",
                   10 * six[_i].reach + 1);
}
END_TEST

START_TEST(pairs_crowd_the_middle_links) {
    const Transfer pairs = {SEND_PAIRS, "x", 8, .from = nodes_spread(6), .to = nodes_spread(6)};
    check_transfer(_i, pairs, six[_i].pair_hops, "traffic.x.busiest_link_bits",
                   8 * six[_i].busiest);
}
END_TEST

START_TEST(sums_merge_where_routes_meet) {
    const Transfer sums = {SEND_SUMS, "x", 8, .from = nodes_spread(6), .to = {0, 1, 6}};
    check_transfer(_i, sums, six[_i].sum_hops, "cost.cycles", six[_i].sum_cycles);
}
END_TEST

/* Chips of 3x3 PNs, whose ports are PN 5 in the west, 3 in the east, 1 in the north and 7 in the
 * south. */
START_TEST(a_packet_takes_the_ports_on_its_way) {
    static const int trips[][3] = {{3, 9 + 5, 0}, {1, 9 + 5, 2},  {7, 27 + 1, 0},
                                   {9 + 5, 3, 0}, {3, 18 + 1, 0}, {0, 18 + 8, 3 + 3}};
    Rig rig = {0};
    rig_configure(&rig, "machine: {chips: 4, pns_per_chip: 9, on_chip: {topology: mesh}, "
                        "off_chip: {topology: mesh}}");
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    assert_ok(
        ledger_send(rig.ledger, (Message){trips[_i][0], trips[_i][1], UNICAST, 1}, (Users){0}));
    assert_ok(ledger_end_step(rig.ledger));
    assert_figure(rig_summary(&rig), "levels.chip.bits", trips[_i][2]);
    rig_free(&rig);
}
END_TEST

START_TEST(the_heaviest_pn_is_found_without_a_search) {
    for (int64_t seed = 0; seed < 2000; seed++) {
        Dice dice = {.seed = seed};
        const MachineConfig machine = {.pns = roll(&dice, 1, 40),
                                       .placement = (Placement)(seed % 2)};
        const int layers = (int)roll(&dice, 1, 4);
        int64_t sizes[4], most = 0, pn;
        Burden burdens[4];
        for (int layer = 0; layer < layers; layer++)
            sizes[layer] = roll(&dice, 1, 60);
        for (int layer = 0; layer < layers; layer++)
            burdens[layer] =
                (Burden){nodes_of_layer(&machine, sizes, layers, layer), roll(&dice, 0, 9), 1};
        int64_t sums[40] = {0};
        for (const Burden *burden = burdens; burden < burdens + layers; burden++)
            for (int64_t node = 0; node < burden->nodes.count; node++)
                most =
                    max64(most, sums[nodes_pn(burden->nodes, machine.pns, node)] += burden->each);
        ck_assert_int_eq((int64_t)heaviest_pn(burdens, layers, machine.pns, &pn), most);
        ck_assert_int_eq(sums[pn], most);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_broadcast_uses_a_tree_of_links, 0, COUNT_OF(six));
    tcase_add_loop_test(tests, pairs_crowd_the_middle_links, 0, COUNT_OF(six));
    tcase_add_loop_test(tests, sums_merge_where_routes_meet, 0, COUNT_OF(six));
    tcase_add_loop_test(tests, a_packet_takes_the_ports_on_its_way, 0, 6);
    tcase_add_test(tests, the_heaviest_pn_is_found_without_a_search);
}
