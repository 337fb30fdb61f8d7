/* The PNs that a row of a shortlist visits, against a look at every node. */
#include "models/kohonen/plan.h"
#include "models/kohonen/selector.h"
#include "pnsim/pnsim.h"
#include "support/suite.h"

enum { MOST_PNS_TRIED = 40, MOST_KEPT = 6 };

static void draw_config(Dice *dice, Config **config) {
    static const char *const metrics[] = {"manhattan", "euclidean", "chessboard"};
    const bool is_hexagonal = roll(dice, 0, 3) == 0;
    const char *third = is_hexagonal || roll(dice, 0, 2) ? "" : roll(dice, 0, 1) ? ", 5" : ", 2, 3";
    char text[512];
    snprintf(text, sizeof text,
             "{kohonen: {map: [%d, %d%s], lattice: %s, wrap: %s, grid_distance: %s,"
             " shortlist: {block: %d, keep: %d}},"
             " machine: {pns: %d, pns_per_chip: %d, placement: %s, fused: false}}",
             2 * (int)roll(dice, 1, 7), (int)roll(dice, 1, 15), third,
             is_hexagonal ? "hexagonal" : "rectangular", roll(dice, 0, 1) ? "true" : "false",
             metrics[roll(dice, 0, 2)], (int)roll(dice, 1, 5), (int)roll(dice, 1, MOST_KEPT),
             (int)roll(dice, 1, MOST_PNS_TRIED), (int)roll(dice, 1, 8),
             roll(dice, 0, 2) ? "tiles" : "spread");
    assert_ok(pnsim_config_parse(text, NULL, config));
}

static void assert_holds(const Selection *selection, const int64_t *expected) {
    int64_t found[MOST_PNS_TRIED] = {0}, all = 0;
    FOR_EACH_RUN(run, selection) {
        for (int64_t pn = run->clusters.first; pn < range_end(run->clusters); pn++)
            all += found[pn] = run->nodes;
    }
    ck_assert_mem_eq(found, expected, sizeof found);
    ck_assert_int_eq(selection->nodes, all);
}

static void check_row(MapSelector *map, SampledRow *sample) {
    const Blocks *blocks = &map->blocks;
    const int64_t pns = map->config->machine.pns;
    int64_t kept[MOST_PNS_TRIED] = {0}, in_reach[MOST_PNS_TRIED] = {0};
    for (int64_t node = 0; node < blocks->lattice.nodes; node++) {
        const int64_t block = block_of_node(blocks, node), pn = nodes_pn(map->nodes, pns, node);
        const bool moves = lattice_measure(&blocks->lattice, sample->winner, node) <= sample->reach;
        for (int64_t at = 0; at < blocks->keep; at++)
            kept[pn] += sample->blocks[at] == block;
        in_reach[pn] += moves;
        in_reach[nodes_pn(map->leaders, pns, block)] +=
            moves && block_leader(blocks, block) == node;
    }
    assert_ok(map->selector.select(&map->selector, sample));
    assert_holds(&map->kept, kept);
    assert_holds(&map->in_reach, in_reach);
}

static int64_t leader_measure(const Blocks *blocks, const SampledRow *sample, int64_t block) {
    return lattice_measure(&blocks->lattice, sample->winner, block_leader(blocks, block));
}

/* The winner's own block comes first, and no block that is left out is nearer than the last. */
static void check_drawn_blocks(const Blocks *blocks, const SampledRow *sample) {
    ck_assert_int_eq(sample->blocks[0], block_of_node(blocks, sample->winner));
    const int64_t last = leader_measure(blocks, sample, sample->blocks[blocks->keep - 1]);
    for (int64_t block = 0; blocks->keep > 1 && block < blocks->count; block++) {
        int times = 0;
        for (int64_t at = 0; at < blocks->keep; at++)
            times += sample->blocks[at] == block;
        ck_assert(times == 1 || (times == 0 && leader_measure(blocks, sample, block) >= last));
    }
}

START_TEST(a_row_visits_the_pns_of_its_blocks_and_of_its_reach) {
    for (int seed = 0; seed < 300; seed++) {
        Dice dice = {.seed = seed};
        Config *config;
        NodeSet nodes;
        MapSelector *map;
        draw_config(&dice, &config);
        assert_ok(map_placement(config, &config->arena, &nodes));
        assert_ok(map_selector_create(config, nodes, 3, &config->arena, &map));
        SampledRow *sample =
            arena_alloc(&config->arena, 1, sizeof *sample + MOST_KEPT * sizeof(int64_t));
        for (int row = 0; row < 4; row++) {
            map->selector.draw(&map->selector, row + 4 * seed, sample);
            sample->reach = roll(&dice, -1, row ? 12 : map->blocks.lattice.widest);
            check_drawn_blocks(&map->blocks, sample);
            check_row(map, sample);
        }
        config_destroy(config);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_row_visits_the_pns_of_its_blocks_and_of_its_reach);
}
