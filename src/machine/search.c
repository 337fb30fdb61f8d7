#include "machine/search.h"

#include "machine/lanes.h"

enum { MOST_LEGS = 3 };

typedef struct {
    TopologyKind topology;       /* that it was made for */
    int comparators_a_pn, fewer; /* it has comparators_a_pn * P - fewer */
    bool selects;                /* each comparator drives a multiplexer */
    Transfer whole[MOST_LEGS];   /* after which all who took part know the best */
    /* Below the top level, the best need only reach a group's first PN, and come back. */
    Transfer up[MOST_LEGS], down;
    int chains; /* through each PN, which must compare what arrives from both ends */
} Method;

/* clang-format off */
#define INWARD(along) {along, .inward = true}
#define OUTWARD(along) {along, .outward = true}
#define BOTH_WAYS(along) {along, .outward = true, .inward = true}
#define BROADCAST {SEND_FEED, .count = 1}
#define ONE(kind) {.pattern = (kind)}

static const Method methods[] = {
    [SEARCH_CHAIN] = {TOPOLOGY_CHAIN, 2, 0, true, {BOTH_WAYS(SEND_ALONG_LINE)},
                      {INWARD(SEND_ALONG_LINE)}, OUTWARD(SEND_ALONG_LINE), 1},
    [SEARCH_CENTRAL] = {TOPOLOGY_BUS, 1, 1, true, {ONE(SEND_REPORTS), BROADCAST},
                        {ONE(SEND_REPORTS)}, BROADCAST, 0},
    [SEARCH_TREE] = {TOPOLOGY_TREE, 1, 1, true, {INWARD(SEND_ALONG_TREE), OUTWARD(SEND_ALONG_TREE)},
                     {INWARD(SEND_ALONG_TREE)}, OUTWARD(SEND_ALONG_TREE), 0},
    [SEARCH_BUS] = {TOPOLOGY_BUS, 1, 0, false, {ONE(SEND_WIRED)}, {ONE(SEND_WIRED)}, BROADCAST, 0},
    [SEARCH_GRID] = {TOPOLOGY_MESH, 4, 0, true,
                     {BOTH_WAYS(SEND_ALONG_COLUMNS), BOTH_WAYS(SEND_ALONG_ROWS),
                      OUTWARD(SEND_INTO_SHORT_ROWS)},
                     {BOTH_WAYS(SEND_ALONG_COLUMNS), BOTH_WAYS(SEND_ALONG_ROWS)}, BROADCAST, 2},
};
/* clang-format on */

typedef struct {
    const Config *config;
    const ChoiceList *kinds; /* one, or one for each level */
    bool by_level;
    int top;               /* the level at which all PNs of a replica meet */
    const PlanStep *asked; /* the last search in the model's plan */
    int64_t rows;          /* in flight */
    Plan *plan;
    Search *search;
} Builder;

static const Method *method_at(const Builder *builder, int level) {
    return &methods[builder->kinds->items[builder->kinds->count > 1 ? level : 0]];
}

static Status find_top_level(Builder *builder) {
    const Config *config = builder->config;
    const ChoiceList *kinds = builder->kinds;
    const int levels = machine_level_count(&config->machine);
    const int64_t pns = config_replica_pns(config), *replicas = config_replicas(config);
    builder->top = levels - 1;
    if (kinds->count > 1 && kinds->count != levels)
        return CONFIG_INVALID(config, kinds, "names %d searches for a machine of %d level%s",
                              kinds->count, levels, levels == 1 ? "" : "s");
    if (*replicas > 1 && kinds->count == 1 && kinds->items[0] == SEARCH_GRID)
        return CONFIG_INVALID(
            config, kinds,
            "a single grid search would span all replicas; give a list with one search per level");
    int64_t group = 1;
    for (int level = 0; *replicas > 1 && level < builder->top; level++) {
        const int64_t size = config->machine.levels[level].size;
        group = size > 0 ? min64(group * size, config->machine.pns) : config->machine.pns;
        if (builder->by_level && group % pns != 0 && pns % group != 0)
            return CONFIG_INVALID(
                config, replicas,
                "a list of searches cannot split groups of %lld PNs into replicas of %lld",
                (long long)group, (long long)pns);
        builder->top = group >= pns ? level : builder->top;
    }
    return PNSIM_OK;
}

/* Says whether every node then knows the best, as it does after a broadcast. */
static bool add_legs(const Builder *builder, const Transfer *legs, int count, int level) {
    PlanStep step = *builder->asked;
    for (int leg = 0; leg < count && legs[leg].pattern != SEND_NOTHING; leg++) {
        step.transfer = legs[leg];
        step.transfer.kind = builder->asked->transfer.kind;
        step.transfer.bits = builder->search->bits;
        step.transfer.per_level = builder->by_level;
        step.transfer.level = level;
        if (step.transfer.pattern == SEND_FEED)
            step.transfer.to = builder->asked->transfer.from;
        plan_step(builder->plan, step);
        builder->search->legs.count++;
    }
    return step.transfer.pattern == SEND_FEED || step.transfer.pattern == SEND_WIRED;
}

/* With rows in flight, the comparators that pass values on cannot also serve an earlier search. */
static void count_comparators(const Builder *builder, const Method *method, int64_t members,
                              int64_t groups) {
    Search *search = builder->search;
    const int chains = lanes_are_fused(&builder->config->machine) ? method->chains : 0;
    const int each = method->comparators_a_pn + chains * (builder->rows > 1 ? 2 : 1);
    const bool is_one_way = !machine_learns(&builder->config->machine) && method->chains == 1;
    const int64_t comparators = (is_one_way ? 1 : each) * members - method->fewer * groups;
    search->comparators += comparators;
    search->at_ends += method->chains ? (is_one_way ? 1 : each + chains) * groups : 0;
    search->multiplexers += method->selects ? comparators : 0;
}

static void add_search(const Builder *builder) {
    const int top = builder->by_level ? builder->top : 0;
    int64_t members = config_replica_pns(builder->config);
    for (int level = 0; level < top; level++) {
        const int64_t size = builder->config->machine.levels[level].size;
        const int64_t groups = size > 0 ? divide_up(members, size) : 1;
        add_legs(builder, method_at(builder, level)->up, MOST_LEGS, level);
        count_comparators(builder, method_at(builder, level), members, groups);
        members = groups;
    }
    /* In inference only the sequencer needs the winner. */
    const bool learns = machine_learns(&builder->config->machine);
    const Method *method = method_at(builder, top);
    bool is_known =
        add_legs(builder, learns ? method->whole : method->up, MOST_LEGS, top) || !learns;
    count_comparators(builder, method_at(builder, top), members, 1);
    for (int level = top - 1; level >= 0 && !is_known; level--)
        is_known = add_legs(builder, &method_at(builder, level)->down, 1, level);
}

/* A PN compares what it is handed with its own best, or with each of its several best. */
static void add_selected_search(const Builder *builder, PlanStep step) {
    const Transfer *transfer = &step.transfer;
    const int64_t comparators = step_is_sampled(&step)
                                    ? config_replica_pns(builder->config)
                                    : (transfer->count - 1) * transfer->among->clusters;
    builder->search->comparators += comparators;
    builder->search->multiplexers += comparators;
    builder->search->legs.count += step_is_sampled(&step);
    step.transfer.searches = builder->kinds;
    plan_step(builder->plan, step);
}

/* On a chain, each station learns its place from its neighbour. */
static void add_reset(const Builder *builder) {
    const int bits = bits_for(builder->asked->transfer.from.count - 1);
    for (int level = (int)min64(builder->kinds->count - 1, builder->top); level >= 0; level--)
        if (builder->kinds->items[level] == SEARCH_CHAIN)
            plan_step(builder->plan,
                      (PlanStep){.phase = "reset",
                                 .when = WHEN_RESET,
                                 .transfer = {SEND_ALONG_LINE, "position", bits, .outward = true,
                                              .per_level = builder->by_level, .level = level}});
}

/* Counts the hand-overs that follow one another, were this search among all PNs. */
static int64_t search_depth(SearchKind kind, int64_t pns) {
    const int64_t columns = nearly_square_columns((int32_t)pns);
    return kind == SEARCH_CHAIN  ? pns - 1
           : kind == SEARCH_GRID ? columns + divide_up(pns, columns) - 2
           : kind == SEARCH_TREE ? 2 * (int64_t)(bits_for(pns) - 1)
                                 : 2;
}

int64_t search_hand_overs(const Config *config) {
    const ChoiceList *kinds = config_searches(config);
    int64_t depth = 0;
    for (int level = 0; level < kinds->count; level++)
        depth = max64(depth, search_depth(kinds->items[level], config_replica_pns(config)));
    return depth;
}

static void copy_with_search(const Builder *builder, const Plan *given) {
    add_reset(builder);
    for (const PlanStep *step = given->steps; step; step = step->next) {
        for (const PlanStep *made = builder->plan->steps; made && step == builder->asked;
             made = made->next)
            builder->search->legs.first++;
        if (step->transfer.pattern != SEND_SEARCH)
            plan_step(builder->plan, *step);
        else if (step->transfer.among)
            add_selected_search(builder, *step);
        else
            add_search(builder);
    }
    for (const Holding *holding = given->holdings; holding; holding = holding->next)
        plan_hold(builder->plan, holding->name, holding->nodes, holding->bits);
    /* In inference, no row comes back. */
    const int64_t waiting = given->pass > 0 ? 0 : given->own_rows - 1;
    plan_hold(builder->plan, "waiting_inputs", nodes_spread(config_replica_pns(builder->config)),
              waiting * builder->asked->waiting_bits);
    const int64_t rows = builder->search->stores_rows ? 1 + builder->config->machine.prefetch : 0;
    plan_hold(builder->plan, "inputs", nodes_spread(config_replica_pns(builder->config)),
              rows * given->reuse * builder->asked->waiting_bits);
}

/* A chain or a tree is wired beside the rows' links, on levels that were made for it. */
static bool has_own_links(const Builder *builder) {
    const MachineConfig *machine = &builder->config->machine;
    bool has = builder->search->stores_rows && !builder->asked->transfer.among;
    for (int level = 0; level < machine_level_count(machine); level++) {
        const TopologyKind own = method_at(builder, level)->topology;
        has &= (own == TOPOLOGY_CHAIN || own == TOPOLOGY_TREE) &&
               machine->levels[level].topology == (int)own;
    }
    return has;
}

Status search_build(Config *config, Arena *arena, const Plan **plan, Search *search) {
    const PlanStep *asked = NULL;
    for (const PlanStep *step = (*plan)->steps; step; step = step->next)
        asked = step->transfer.pattern == SEND_SEARCH ? step : asked;
    *search = (Search){.bits = asked ? asked->transfer.bits : 0};
    if (!asked)
        return PNSIM_OK;
    /* One word names a search among all PNs, but a tree follows the levels by its nature. */
    const ChoiceList *kinds = config_searches(config);
    Builder builder = {config,
                       kinds,
                       kinds->count > 1 || kinds->items[0] == SEARCH_TREE,
                       .asked = asked,
                       .rows = plan_rows_in_flight(*plan),
                       .search = search};
    TRY(find_top_level(&builder));
    for (int level = 0; level < machine_level_count(&config->machine); level++)
        if (!builder.by_level || level <= builder.top)
            CONFIG_DERIVE(config, machine.levels[level].topology,
                          method_at(&builder, level)->topology);
    search->stores_rows = lanes_are_fused(&config->machine) && plan_period(*plan) == 0;
    search->has_own_links = has_own_links(&builder);
    TRY(ARENA_NEW(arena, builder.plan, 1));
    *builder.plan = **plan;
    builder.plan->arena = arena;
    builder.plan->steps = NULL;
    builder.plan->holdings = NULL;
    copy_with_search(&builder, *plan);
    *plan = builder.plan;
    return arena_status(arena);
}
