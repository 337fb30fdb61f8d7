/* This finds what is saturated in a map, what is unused, and whether it can still learn. */
#include "models/kohonen/map.h"
#include "models/kohonen/plan.h"

enum { SAMPLED_ROWS = 100, STALLED_PERCENT = 90, UNFITTED_PERCENT = 10 };
enum { FIT_PARTS = 256 }; /* a winner within one such part of the data's span fits its row */
enum { AT_LIMITS, NEVER_WON, CHIPS_IN_USE, ROWS_APART, ROWS_STALLED, ROWS_UNFITTED, TALLIES };

static int64_t count_at_limits(Map *map) {
    const CodebookShape *shape = &map->shape;
    int64_t count = 0;
    for (int64_t local = 0; local < shape->count; local++) {
        const Word *weights = map_weights(map, local);
        for (int64_t i = 0; i < shape->inputs; i++)
            count += is_at_limit(weights[i], shape->format);
    }
    return count;
}

/* A chip is in use once one of its nodes has won. Its nodes may be on any ranks. */
static Status tally_wins(Map *map, Arena *arena, int64_t *tallies) {
    Transport *transport = map->setup.transport;
    const MachineConfig *machine = &map->setup.config->machine;
    const int64_t words = divide_up(divide_up(machine->pns, machine->levels[0].size), 64);
    uint64_t *in_use;
    NodeSet nodes;
    TRY(transport_agree(transport, map_placement(map->setup.config, arena, &nodes)));
    TRY(transport_agree(transport, ARENA_NEW(arena, in_use, words)));
    for (int64_t local = 0; local < map->shape.count; local++) {
        tallies[NEVER_WON] += map->wins[local] == 0;
        if (map->wins[local] != 0) {
            const int64_t chip = nodes_pn(nodes, config_replica_pns(map->setup.config),
                                          share_row(map->shape.share, local)) /
                                 machine->levels[0].size;
            in_use[chip / 64] |= UINT64_C(1) << chip % 64;
        }
    }
    transport_reduce(transport, REDUCE_OR, (int64_t *)in_use, words);
    for (int64_t word = 0; transport->rank == 0 && word < words; word++)
        tallies[CHIPS_IN_USE] += __builtin_popcountll(in_use[word]);
    return PNSIM_OK;
}

/* Returns the winner's pull at the latest presentation. */
static Word latest_pull(const Map *map) {
    const int64_t presentation = max64(map->counts.presented - 1, 0);
    const NeighbourhoodRule *rule = map->neighbourhood.rule;
    const Setting setting = rule->setting(map->config, presentation);
    const bool moves = rule->reach(&setting, map->setup.config, presentation) >= 0;
    return pull_of(moves ? rule->strength(&setting, map->config, 0) : 0, map->shape.format.is_float,
                   map->shape.pull_bits);
}

/* The gap in a column that is not worth closing. One step of the format never is. */
static double fitting_gap(const Map *map, const InputQueue *sample) {
    const Format format = map->shape.format;
    double gap = format.is_float ? 0 : word_to_real((Word){.raw = 1}, format);
    for (int64_t i = 0; i < map->shape.inputs; i++) {
        double least = INFINITY, most = -INFINITY;
        for (int64_t row = 0; row < sample->count; row++) {
            const double value = word_to_real(queued_input(sample, row)[i], format);
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        gap = fmax(gap, (most - least) / FIT_PARTS);
    }
    return gap;
}

static void tally_stall(Map *map, const Word *input, int64_t winner, double fitting,
                        int64_t *tallies) {
    const Format format = map->shape.format;
    const Word *weights = map_weights(map, winner), pull = latest_pull(map);
    bool apart = false, moves = false, unfitted = false;
    for (int64_t i = 0; i < map->shape.inputs; i++) {
        apart |= weights[i].raw != input[i].raw;
        unfitted |=
            fabs(word_to_real(weights[i], format) - word_to_real(input[i], format)) > fitting;
        moves |= codebook_pulled(&map->shape, weights[i], input[i], pull, 0).raw != weights[i].raw;
    }
    tallies[ROWS_APART] += apart;
    tallies[ROWS_STALLED] += apart && !moves;
    tallies[ROWS_UNFITTED] += unfitted;
}

/* Chance rounding and means never stall, and a rate of zero is the user's wish. */
static bool may_stall(const Map *map) {
    const NeighbourhoodRule *rule = map->neighbourhood.rule;
    const Setting setting = rule->setting(map->config, map->counts.presented);
    return map->shape.rounding != ROUND_STOCHASTIC && !trains_in_batches(map->config) &&
           rule->strength(&setting, map->config, 0) > 0;
}

/* Tries whether a sample of rows would move their winners. */
static void tally_stalls(Map *map, int64_t *tallies) {
    const Rows *rows = map->setup.rows;
    if (!rows || !may_stall(map))
        return;
    const int64_t count = min64(rows->count, SAMPLED_ROWS);
    int64_t order[SAMPLED_ROWS] = {0};
    for (int64_t i = 0; i < count; i++)
        order[i] = split_start(rows->count, count, i);
    const InputQueue queue = {rows->inputs, map->shape.inputs, order, count};
    Ranked winners[SAMPLED_ROWS];
    kohonen_winners(map, &queue, winners);
    const double fitting = fitting_gap(map, &queue);
    for (int64_t i = 0; i < count; i++) {
        const int64_t local = map_local(map, candidate_node(winners[i]));
        if (local >= 0)
            tally_stall(map, queued_input(&queue, i), local, fitting, tallies);
    }
}

/* A full search of every row would undo a shortlist's gain, so each part of the rows gives one. */
static double shortlist_hit_rate(Map *map) {
    const Rows *rows = map->setup.rows;
    const int64_t count = min64(rows->count, SEARCHED_TOGETHER);
    int64_t order[SEARCHED_TOGETHER] = {0}, hits = 0;
    for (int64_t i = 0; i < count; i++) {
        const Range part = split_share(rows->count, count, (Range){i, 1});
        const double draw = random_unit(map->setup.config->seed, RANDOM_SAMPLE, 0, i);
        order[i] = part.first + (int64_t)(draw * (double)part.count);
    }
    const InputQueue queue = {rows->inputs, map->shape.inputs, order, count};
    Ranked found[SEARCHED_TOGETHER], nearest[SEARCHED_TOGETHER];
    kohonen_winners(map, &queue, found);
    find_candidates((ShortDistance){0}, map->codebook, NULL, &queue, nearest);
    codebook_drop_boxes(map->codebook);
    transport_least(map->setup.transport, nearest, count);
    for (int64_t i = 0; i < count; i++)
        hits += candidate_node(found[i]) == candidate_node(nearest[i]);
    return share_of(hits, count);
}

Status kohonen_inspect(Model *model, const Confusion *training, Summary *metrics) {
    Map *map = (Map *)model;
    int64_t tallies[TALLIES] = {[AT_LIMITS] = count_at_limits(map)};
    Arena arena = {0};
    const Status status = tally_wins(map, &arena, tallies);
    arena_free(&arena);
    TRY(status);
    tally_stalls(map, tallies);
    transport_reduce(map->setup.transport, REDUCE_SUM, tallies, TALLIES);

    const int64_t apart = max64(tallies[ROWS_APART], 1), stuck = tallies[ROWS_STALLED];
    const bool stalled = 100 * stuck >= STALLED_PERCENT * apart &&
                         100 * tallies[ROWS_UNFITTED] >= UNFITTED_PERCENT * apart;
    if (map->shortlist && map->setup.rows)
        summary_real(metrics, "shortlist_hit_rate", shortlist_hit_rate(map));
    summary_count(metrics, "weights_at_limits", tallies[AT_LIMITS]);
    summary_count(metrics, "nodes_never_won", tallies[NEVER_WON]);
    summary_count(metrics, "chips_in_use", tallies[CHIPS_IN_USE]);
    summary_real(metrics, "stalled_share", (double)stuck / (double)apart);
    summary_count(metrics, "stalled", stalled);
    char name[FORMAT_NAME_BYTES];
    if (map->shape.format.is_float && tallies[AT_LIMITS] > 0)
        notice_overflow(tallies[AT_LIMITS], "set data.scale to fit or columns");
    else if (stalled)
        notice(
            "the map has stopped moving for lack of precision: in %s, %.0f%% of sampled rows no "
            "longer move their winner; try a wider kohonen.format or kohonen.rounding: stochastic",
            format_name(map->shape.format, name), 100.0 * (double)stuck / (double)apart);
    return kohonen_notice_one_class(map, training);
}
