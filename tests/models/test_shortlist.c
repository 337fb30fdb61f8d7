/* The events of a shortlist, and the ranks' shares of its blocks. */
#include "models/kohonen/map.h"
#include "run/advance.h"
#include "run/prepare.h"
#include "run/start.h"
#include "support/suite.h"

static const char *const trainings[] = {"kohonen.delay=0", "kohonen.delay=9",
                                        "kohonen.training=batch"};

START_TEST(each_presentation_logs_its_kept_blocks) {
    enum { KEEP = 3, STEP = 4, PRESENTATIONS = 200 };
    Config *config;
    Simulation *simulation;
    assert_ok(pnsim_config_parse("{model: kohonen, presentations: 200, record: {winners: true},"
                                 " kohonen: {map: [11, 9], shortlist: {block: 2, keep: 3}},"
                                 " data: {source: disc, rows: 50}}",
                                 NULL, &config));
    assert_ok(pnsim_config_set(config, trainings[_i], NULL));
    assert_ok(simulation_open(transport_alone(), &simulation));
    assert_ok(simulation_prepare(simulation, config, data_loader(NULL), 1));
    assert_ok(simulation_start(simulation));
    const Map *map = (const Map *)simulation->model;
    const Blocks blocks = blocks_of(map->config);
    while (simulation->presentations < PRESENTATIONS) {
        assert_ok(simulation_advance(simulation, STEP, NULL));
        const EventLog *log = &simulation->events; /* of the last batch, which may be shorter */
        ck_assert(log->count > 0 && log->count % KEEP == 0);
        int64_t presentation = simulation->presentations - log->count / KEEP;
        for (int64_t first = 0; first < log->count; first += KEEP, presentation++) {
            const int64_t winner = map->presented.winners[presentation];
            int holders = 0;
            for (const Event *event = log->events + first; event < log->events + first + KEEP;
                 event++) {
                ck_assert(event->presentation == presentation && event->to == winner);
                ck_assert(event->stream == STREAM_KEPT_BLOCKS && event->from < blocks.count);
                holders += event->from == block_of_node(&blocks, winner);
            }
            ck_assert_int_eq(holders, 1);
        }
    }
    simulation_close(simulation);
    config_destroy(config);
}
END_TEST

static void check_shares(const Blocks *blocks, int ranks) {
    int64_t nodes = 0;
    for (int rank = 0; rank < ranks; rank++) {
        const Share share = share_of_blocks(blocks, ranks, rank);
        const Blocks held = held_blocks(blocks, share);
        int64_t found = 0, strays = 0;
        for (int64_t block = 0; block < blocks->count; block++) {
            const int64_t leader = share_find(&share, block_leader(blocks, block));
            strays += leader >= 0 && leader != block_leader(&held, found++);
        }
        for (int64_t node = 0; node < blocks->lattice.nodes; node++) {
            const int64_t leader = block_leader(blocks, block_of_node(blocks, node));
            strays += (share_find(&share, node) < 0) != (share_find(&share, leader) < 0);
        }
        ck_assert(found == held.count && strays == 0);
        nodes += held.lattice.nodes;
    }
    ck_assert_int_eq(nodes, blocks->lattice.nodes);
}

START_TEST(ranks_hold_whole_blocks) {
    for (int seed = 0; seed < 200; seed++) {
        Dice dice = {.seed = seed};
        int64_t sizes[3];
        for (int axis = 0; axis < COUNT_OF(sizes); axis++)
            sizes[axis] = roll(&dice, 1, axis == 1 ? 40 : 16);
        KohonenConfig config = {.map = {sizes, roll(&dice, 1, COUNT_OF(sizes))}};
        config.shortlist.block = roll(&dice, 1, 7);
        const Blocks blocks = blocks_of(&config);
        check_shares(&blocks, (int)roll(&dice, 1, 7));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_presentation_logs_its_kept_blocks, 0, COUNT_OF(trainings));
    tcase_add_test(tests, ranks_hold_whole_blocks);
}
