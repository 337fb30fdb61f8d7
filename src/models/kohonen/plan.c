#include "models/kohonen/plan.h"

#include "machine/plan.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/reach.h"
#include "models/kohonen/short_distance.h"

typedef struct {
    const KohonenConfig *keys;
    const MachineConfig *machine;
    NodeSet nodes;
    int64_t inputs, pns, longest_batch;
    int bits, distance_bits, node_bits;
    int compared_bits; /* of a distance in a search, with its node's number */
    bool shortens;
    int top; /* the level at which all PNs of a replica meet */
} MapSizes;

/* Thesis equation 7.5 keeps each node's squared length, and needs one product per input. */
static bool keeps_lengths(const MapSizes *map) {
    return map->keys->metric == METRIC_EUCLIDEAN && map->keys->distance_form == FORM_DOT;
}

static Operations distance_operations(const MapSizes *map) {
    const int64_t inputs = map->inputs;
    /* Every node is compared with the best of its PN. */
    Operations each = {.simple = 1, .read_bits = inputs * map->bits, .connections = inputs};
    if (map->keys->metric != METRIC_EUCLIDEAN) {
        each.simple += 3 * inputs; /* subtract, drop the sign, add or keep the larger */
    } else if (keeps_lengths(map)) {
        each.products = inputs;
        each.simple += 2; /* double the sum, and take it from the length */
        each.read_bits += map->distance_bits;
    } else {
        each.products = inputs;
        each.simple += inputs;
        each.roots = map->keys->distance_form == FORM_ROOT;
    }
    /* Find the highest bit that is set, and shift. A float just loses its lowest bits. */
    each.simple += map->shortens && !map->keys->format.is_float ? 2 : 0;
    return each;
}

/* Of a node within reach of the winner. */
static Operations update_operations(const MapSizes *map) {
    const KohonenConfig *keys = map->keys;
    const int64_t inputs = map->inputs;
    /* Three steps per axis give the grid distance. A weight takes a subtraction and an addition. */
    Operations each = {.simple = 3 * keys->map.count + 2 * inputs,
                       .read_bits = inputs * map->bits,
                       .written_bits = inputs * map->bits};
    if (keys->rule == RULE_SHIFT) {
        each.simple += inputs + 2;
        each.divisions = schedule_largest(&keys->stretch) >= 2;
    } else {
        /* A comparison with the radius, or a look-up between two products. */
        each.products = inputs + (keys->rule == RULE_GAUSSIAN ? 2 : 0);
        each.simple += 1 + (keys->format.is_float ? 0 : inputs);
    }
    if (keeps_lengths(map)) {
        each.products += inputs;
        each.written_bits += map->distance_bits;
    }
    return each;
}

/* A batch map's node has a sum for each input, and one of the shares. */
static int sum_bits(const MapSizes *map) {
    return term_bits(map->keys) + bits_for(map->longest_batch - 1);
}

static int64_t node_sum_bits(const MapSizes *map) {
    return (map->inputs + 1) * sum_bits(map);
}

/* Of a node within reach of the winner, in a batch. */
static Operations sum_operations(const MapSizes *map) {
    const KohonenConfig *keys = map->keys;
    Operations each = {.simple = 3 * keys->map.count + 2,
                       .read_bits = node_sum_bits(map),
                       .written_bits = node_sum_bits(map)};
    if (keys->rule == RULE_GAUSSIAN) {
        each.products = map->inputs + 1;
    } else if (keys->rule == RULE_SHIFT) {
        each.simple += 2 * map->inputs + 1;
        each.divisions = schedule_largest(&keys->stretch) >= 2;
    } else {
        each.simple += map->inputs;
    }
    return each;
}

/* Of every node, when a batch ends. It clears its sums. */
static Operations mean_operations(const MapSizes *map) {
    return (Operations){.divisions = map->inputs,
                        .products = keeps_lengths(map) ? map->inputs : 0,
                        .read_bits = node_sum_bits(map),
                        .written_bits = node_sum_bits(map) + map->inputs * map->bits +
                                        (keeps_lengths(map) ? map->distance_bits : 0)};
}

enum { MOST_LEGS = 2 };

typedef struct {
    Transfer whole[MOST_LEGS]; /* after which all who took part know the winner */
    /* Below the top level, the best need only reach a group's first PN, and the winner come back.
     */
    Transfer up[MOST_LEGS], down;
    int comparators_a_pn, fewer; /* the search has comparators_a_pn * P - fewer */
    bool selects;                /* each comparator drives a multiplexer */
} Search;

#define INWARD(along) \
    { along, .inward = true }
#define OUTWARD(along) \
    { along, .outward = true }
#define BOTH_WAYS(along) \
    { along, .outward = true, .inward = true }
#define BROADCAST \
    { SEND_FEED, .count = 1 }
#define ONE(kind) \
    { .pattern = (kind) }

/* clang-format off */
static const Search searches[] = {
    [SEARCH_CHAIN] = {{BOTH_WAYS(SEND_ALONG_LINE)},
                      {INWARD(SEND_ALONG_LINE)}, OUTWARD(SEND_ALONG_LINE), 2, 0, true},
    [SEARCH_CENTRAL] = {{ONE(SEND_REPORTS), BROADCAST}, {ONE(SEND_REPORTS)}, BROADCAST, 1, 1, true},
    [SEARCH_TREE] = {{INWARD(SEND_ALONG_TREE), OUTWARD(SEND_ALONG_TREE)},
                     {INWARD(SEND_ALONG_TREE)}, OUTWARD(SEND_ALONG_TREE), 1, 1, true},
    [SEARCH_BUS] = {{ONE(SEND_WIRED)}, {ONE(SEND_WIRED)}, BROADCAST, 1, 0, false},
    [SEARCH_GRID] = {{BOTH_WAYS(SEND_ALONG_ROWS), BOTH_WAYS(SEND_ALONG_COLUMNS)},
                     {BOTH_WAYS(SEND_ALONG_ROWS), BOTH_WAYS(SEND_ALONG_COLUMNS)}, BROADCAST,
                     4, 0, true},
};
/* clang-format on */

enum { ALL_PNS = -1 };

/* Says whether every PN then knows the winner, as it does after a broadcast. */
static bool plan_legs(Plan *plan, const MapSizes *map, const Transfer *legs, int count, int level) {
    Transfer transfer = {0};
    for (int leg = 0; leg < count && legs[leg].pattern != SEND_NOTHING; leg++) {
        transfer = legs[leg];
        transfer.kind = "winner";
        transfer.bits = map->compared_bits;
        transfer.per_level = level != ALL_PNS;
        transfer.level = level != ALL_PNS ? level : 0;
        plan_step(plan, (PlanStep){.phase = "search",
                                   .lags = true,
                                   .is_pipelined = trains_in_batches(map->keys),
                                   .transfer = transfer});
    }
    return transfer.pattern == SEND_FEED || transfer.pattern == SEND_WIRED;
}

static void count_comparators(Plan *plan, const Search *search, int64_t members, int64_t groups) {
    const int64_t comparators = search->comparators_a_pn * members - search->fewer * groups;
    plan->comparators += comparators;
    plan->multiplexers += search->selects ? comparators : 0;
}

static const Search *search_at(const MapSizes *map, int level) {
    const ChoiceList *choices = &map->keys->winner;
    return &searches[choices->items[choices->count > 1 ? level : 0]];
}

static void plan_search_by_level(Plan *plan, const MapSizes *map) {
    const int top = map->top;
    int64_t members = map->pns;
    for (int level = 0; level < top; level++) {
        const int64_t size = map->machine->levels[level].size;
        const int64_t groups = size > 0 ? divide_up(members, size) : 1;
        plan_legs(plan, map, search_at(map, level)->up, MOST_LEGS, level);
        count_comparators(plan, search_at(map, level), members, groups);
        members = groups;
    }
    bool is_known = plan_legs(plan, map, search_at(map, top)->whole, MOST_LEGS, top);
    count_comparators(plan, search_at(map, top), members, 1);
    for (int level = top - 1; level >= 0 && !is_known; level--)
        is_known = plan_legs(plan, map, &search_at(map, level)->down, 1, level);
}

/* One word names a search among all PNs, but a tree follows the levels by its nature. */
static bool searches_by_level(const KohonenConfig *keys) {
    return keys->winner.count > 1 || keys->winner.items[0] == SEARCH_TREE;
}

static void plan_search(Plan *plan, const MapSizes *map) {
    plan->compared_bits = map->compared_bits;
    plan->delay = map->keys->delay;
    if (searches_by_level(map->keys)) {
        plan_search_by_level(plan, map);
        return;
    }
    plan_legs(plan, map, search_at(map, 0)->whole, MOST_LEGS, ALL_PNS);
    count_comparators(plan, search_at(map, 0), map->pns, 1);
}

/* On a chain, each station learns its place from its neighbour. */
static void plan_reset(Plan *plan, const MapSizes *map) {
    const ChoiceList *choices = &map->keys->winner;
    for (int level = (int)min64(choices->count - 1, map->top); level >= 0; level--)
        if (choices->items[level] == SEARCH_CHAIN)
            plan_step(plan,
                      (PlanStep){.phase = "reset",
                                 .when = WHEN_RESET,
                                 .transfer = {SEND_ALONG_LINE, "position", map->node_bits,
                                              .outward = true, .per_level = choices->count > 1,
                                              .level = level}});
}

static void plan_parameters(Plan *plan, const KohonenConfig *keys) {
    if (trains_in_batches(keys)) {
        /* The radius, or beta and the stretch. */
        plan_step(plan, (PlanStep){.phase = "parameters",
                                   .period = keys->batch,
                                   .transfer = feed("parameter", keys->rule == RULE_SHIFT ? 2 : 1,
                                                    keys->format.is_float ? 32 : 16)});
    } else if (keys->rule == RULE_SHIFT) {
        plan_parameter(plan, &keys->alpha, true);
        plan_parameter(plan, &keys->beta, true);
        plan_parameter(plan, &keys->stretch, true);
    } else {
        plan_parameter(plan, &keys->rate, false);
        plan_parameter(plan, &keys->radius, false);
    }
}

/* Every PN sees each row and its winner, so only replicas send their sums. */
static void plan_batch_update(Plan *plan, const MapSizes *map, Involvement *reach) {
    const int64_t batch = plan->pipeline = map->keys->batch;
    plan->last_period_takes_rest = true;
    plan_step(plan, (PlanStep){.phase = "sum",
                               .is_pipelined = true,
                               .involvement = reach,
                               .work = {map->nodes, sum_operations(map)}});
    if (map->keys->replicas > 1)
        plan_step(plan, (PlanStep){.phase = "all_reduce",
                                   .period = batch,
                                   .transfer = {SEND_REPLICA_RING, "sums", sum_bits(map),
                                                map->inputs + 1, .from = map->nodes}});
    plan_step(
        plan,
        (PlanStep){.phase = "update", .period = batch, .work = {map->nodes, mean_operations(map)}});
}

/* The hand-overs that follow one another, were this search among all PNs. */
static int64_t search_depth(SearchKind kind, int64_t pns) {
    const int64_t columns = squarest_columns((int32_t)pns);
    return kind == SEARCH_CHAIN  ? pns - 1
           : kind == SEARCH_GRID ? columns + pns / columns - 2
           : kind == SEARCH_TREE ? 2 * (int64_t)(bits_for(pns) - 1)
                                 : 2;
}

/* In a batch, an input waits for its winner, and one more may come in with each hand-over. */
static int64_t waiting_inputs(const MapSizes *map) {
    const KohonenConfig *keys = map->keys;
    if (!trains_in_batches(keys))
        return keys->delay;
    int64_t depth = 0;
    for (int level = 0; level < keys->winner.count; level++)
        depth = max64(depth, search_depth(keys->winner.items[level], map->pns));
    return min64(depth, keys->batch / keys->replicas - 1);
}

static void plan_map(Plan *plan, const MapSizes *map, Involvement *reach) {
    plan_reset(plan, map);
    plan_parameters(plan, map->keys);
    plan_step(plan, (PlanStep){.phase = "distance",
                               .is_known_early = true,
                               .is_pipelined = trains_in_batches(map->keys),
                               .transfer = feed("input", map->inputs, map->bits),
                               .work = {map->nodes, distance_operations(map)}});
    plan_search(plan, map);
    if (trains_in_batches(map->keys))
        plan_batch_update(plan, map, reach);
    else
        plan_step(plan, (PlanStep){.phase = "update",
                                   .involvement = reach,
                                   .work = {map->nodes, update_operations(map)}});

    plan_hold(plan, "weights", map->nodes, map->inputs * map->bits);
    plan_hold(plan, "lengths", map->nodes, keeps_lengths(map) ? map->distance_bits : 0);
    plan_hold(plan, "waiting_inputs", nodes_spread(map->pns),
              waiting_inputs(map) * map->inputs * map->bits);
    if (trains_in_batches(map->keys))
        plan_hold(plan, "sums", map->nodes, node_sum_bits(map));
}

static Status find_top_level(const Config *config, int *top) {
    const KohonenConfig *keys = &config->kohonen;
    const int levels = machine_level_count(&config->machine);
    const int64_t pns = config_replica_pns(config);
    *top = levels - 1;
    if (keys->winner.count > 1 && keys->winner.count != levels)
        return CONFIG_INVALID(config, &keys->winner,
                              "names %d searches for a machine of %d level%s", keys->winner.count,
                              levels, levels == 1 ? "" : "s");
    if (keys->replicas > 1 && keys->winner.count == 1 && keys->winner.items[0] == SEARCH_GRID)
        return CONFIG_INVALID(
            config, &keys->winner,
            "a single grid search would span all replicas; give a list with one search per level");
    int64_t group = 1;
    for (int level = 0; keys->replicas > 1 && level < *top; level++) {
        const int64_t size = config->machine.levels[level].size;
        group = size > 0 ? min64(group * size, config->machine.pns) : config->machine.pns;
        if (searches_by_level(keys) && group % pns != 0 && pns % group != 0)
            return CONFIG_INVALID(
                config, &keys->replicas,
                "a list of searches cannot split groups of %lld PNs into replicas of %lld",
                (long long)group, (long long)pns);
        *top = group >= pns ? level : *top;
    }
    return PNSIM_OK;
}

Status kohonen_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan) {
    const KohonenConfig *keys = &config->kohonen;
    int top;
    TRY(find_top_level(config, &top));
    NodeSet nodes;
    Involvement *reach;
    TRY(map_placement(config, arena, &nodes));
    TRY(reach_create(config, nodes, arena, &reach));
    const ShortDistance compared = short_distance_of(keys, schema->inputs.count);
    const MapSizes map = {.keys = keys,
                          .machine = &config->machine,
                          .nodes = nodes,
                          .inputs = schema->inputs.count,
                          .pns = config_replica_pns(config),
                          .longest_batch = trains_in_batches(keys) ? longest_batch(config) : 1,
                          .bits = format_bits(keys->format),
                          .distance_bits = exact_distance_bits(keys, schema->inputs.count),
                          .node_bits = bits_for(nodes.count - 1),
                          .compared_bits = compared.bits + bits_for(nodes.count - 1),
                          .shortens = compared.leading > 0,
                          .top = top};
    Plan *made;
    TRY(plan_create(map.bits, map.bits, keys->format.is_float, arena, &made));
    plan_map(made, &map, reach);
    *plan = made;
    return arena_status(arena);
}
