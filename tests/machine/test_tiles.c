/* Tiles and an update's reach, against counts of every node. */
#include "machine/rig.h"
#include "models/kohonen/plan.h"
#include "models/kohonen/reach_count.h"

enum { MOST_TRIED_PNS = 60, MOST_TRIED_AXES = 3 };

typedef struct {
    Rig rig;
    const char *yaml;
    Lattice lattice;
    NodeSet nodes;
    int64_t pns;
} Trial;

static void start_trial(const char *yaml, Trial *trial) {
    rig_configure(&trial->rig, trial->yaml = yaml);
    trial->lattice = lattice_of(&trial->rig.config->kohonen);
    trial->pns = trial->rig.config->machine.pns;
    assert_ok(map_placement(trial->rig.config, &trial->rig.arena, &trial->nodes));
}

static void roll_trial(Dice *dice, Trial *trial) {
    static const char *const metrics[] = {"euclidean", "manhattan", "chessboard"};
    Arena *arena = &trial->rig.arena;
    const int axes = (int)roll(dice, 1, MOST_TRIED_AXES);
    const bool is_hexagonal = axes == 2 && roll(dice, 0, 1);
    const char *sizes = "";
    int64_t nodes = 1;
    for (int axis = 0; axis < axes; axis++) {
        const int64_t size = 2 * roll(dice, 1, axes < 3 ? 6 : 3) -
                             (is_hexagonal || axis == 0 ? 0 : roll(dice, 0, 1));
        sizes = arena_format(arena, "%s%d,", sizes, (int)size);
        nodes *= size;
    }
    start_trial(arena_format(arena,
                             "kohonen: {map: [%s], lattice: %s, wrap: %s, grid_distance: %s}\n"
                             "machine: {pns: %d, pns_per_chip: %d, placement: tiles}",
                             sizes, is_hexagonal ? "hexagonal" : "rectangular",
                             roll(dice, 0, 1) ? "true" : "false", metrics[roll(dice, 0, 2)],
                             (int)roll(dice, 1, min64(nodes, MOST_TRIED_PNS + 1) - 1),
                             (int)roll(dice, 1, 9)),
                trial);
}

/* The nodes of the smallest box that holds all those of these PNs. */
static int64_t box_around(const Trial *trial, Range pns, int64_t sides[MOST_TRIED_AXES]) {
    int64_t nodes = 1, stride = 1;
    for (int axis = trial->lattice.axes - 1; axis >= 0; stride *= trial->lattice.sizes[axis--]) {
        int64_t low = INT64_MAX, high = -1;
        for (int64_t node = 0; node < trial->lattice.nodes; node++) {
            const int64_t pn = nodes_pn(trial->nodes, trial->pns, node);
            const int64_t place = node / stride % trial->lattice.sizes[axis];
            if (pn >= pns.first && pn < range_end(pns)) {
                low = min64(low, place);
                high = max64(high, place);
            }
        }
        nodes *= sides[axis] = high < 0 ? 0 : high - low + 1;
    }
    return nodes;
}

START_TEST(each_pn_and_each_chip_holds_one_whole_box) {
    for (int64_t seed = 0; seed < 300; seed++) {
        Trial trial = {0};
        roll_trial(&(Dice){.seed = seed}, &trial);
        const int64_t size = trial.rig.config->machine.levels[0].size;
        int64_t all = 0, most = 0, on_chip = 0, sides[MOST_TRIED_AXES];
        for (int64_t pn = 0; pn < trial.pns; pn++) {
            const int64_t count = nodes_count_on(trial.nodes, trial.pns, pn);
            on_chip = count + (pn % size ? on_chip : 0);
            all += count;
            most = max64(most, count);
            ck_assert_msg(box_around(&trial, (Range){pn, 1}, sides) == count, "%s", trial.yaml);
            if (pn % size == size - 1)
                ck_assert_int_eq(box_around(&trial, (Range){pn + 1 - size, size}, sides), on_chip);
        }
        ck_assert_int_eq(all, trial.lattice.nodes);
        ck_assert_int_eq(trial.nodes.tiling->most_nodes, most);
        ck_assert_int_eq(nodes_count_on(trial.nodes, trial.pns, trial.nodes.tiling->fullest_pn),
                         most);
        rig_free(&trial.rig);
    }
}
END_TEST

START_TEST(sizes_that_divide_give_squares) {
    Trial trial = {0};
    start_trial("kohonen: {map: [24, 24]}\nmachine: {pns: 36, pns_per_chip: 4, placement: tiles}",
                &trial);
    int64_t sides[MOST_TRIED_AXES];
    for (int64_t pn = 0; pn < trial.pns; pn++) {
        ck_assert_int_eq(box_around(&trial, (Range){pn, 1}, sides), 16);
        ck_assert_int_eq(sides[0], 4);
        ck_assert_int_eq(box_around(&trial, (Range){pn / 4 * 4, 4}, sides), 64);
        ck_assert_int_eq(sides[0], 8);
    }
    rig_free(&trial.rig);
}
END_TEST

START_TEST(a_pn_for_each_node_holds_one) {
    Dice dice = {.seed = _i};
    Trial trial = {0};
    const int rows = (int)roll(&dice, 1, 20), columns = (int)roll(&dice, 1, 20);
    const int chip = _i % 2 ? (int)roll(&dice, 1, 16) : rows * columns;
    start_trial(
        arena_format(
            &trial.rig.arena,
            "kohonen: {map: [%d, %d]}\nmachine: {pns: %d, pns_per_chip: %d, placement: tiles}",
            rows, columns, rows * columns, chip),
        &trial);
    for (int64_t pn = 0; pn < trial.pns; pn++)
        ck_assert_int_eq(nodes_count_on(trial.nodes, trial.pns, pn), 1);
    ck_assert(trial.nodes.tiling || _i % 2);
    rig_free(&trial.rig);
}
END_TEST

START_TEST(the_reach_is_that_of_every_winner_tried_in_turn) {
    for (int64_t seed = 0; seed < 500; seed++) {
        Dice dice = {.seed = seed};
        Trial trial = {0};
        roll_trial(&dice, &trial);
        const int64_t limit = roll(&dice, 0, trial.lattice.widest), nodes = trial.lattice.nodes;
        int64_t pairs = 0, busiest = 0, *owners;
        assert_ok(ARENA_NEW(&trial.rig.arena, owners, nodes));
        for (int64_t node = 0; node < nodes; node++)
            owners[node] = nodes_pn(trial.nodes, trial.pns, node);
        for (int64_t winner = 0; winner < nodes; winner++) {
            int64_t reached[MOST_TRIED_PNS] = {0};
            for (int64_t node = 0; node < nodes; node++)
                if (lattice_measure(&trial.lattice, winner, node) <= limit) {
                    pairs++;
                    busiest = max64(busiest, ++reached[owners[node]]);
                }
        }
        ReachCounter counter;
        assert_ok(reach_counter_create(trial.lattice, trial.nodes, trial.pns, &trial.rig.arena,
                                       &counter));
        const double mean = (double)pairs / (double)nodes;
        ck_assert_msg(fabs(reach_mean(&counter, limit) - mean) < 1e-9, "%s limit %d: %g %g",
                      trial.yaml, (int)limit, reach_mean(&counter, limit), mean);
        ck_assert_msg(reach_busiest(&counter, limit) == busiest, "%s limit %d: %d %d", trial.yaml,
                      (int)limit, (int)reach_busiest(&counter, limit), (int)busiest);
        rig_free(&trial.rig);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_pn_and_each_chip_holds_one_whole_box);
    tcase_add_loop_test(tests, a_pn_for_each_node_holds_one, 0, 20);
    tcase_add_test(tests, sizes_that_divide_give_squares);
    tcase_add_test(tests, the_reach_is_that_of_every_winner_tried_in_turn);
}
