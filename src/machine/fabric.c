#include "machine/fabric.h"

#include <inttypes.h>

int64_t level_route(const Layout *layout, int32_t from, int32_t to, Route *route) {
    int64_t hops = route->count = 0;
    while (from != to) {
        const Hop hop = layout->topology->next_hop(layout, from, to);
        route->runs[route->count++] = (Range){hop.link, hop.count};
        hops += hop.count;
        from = hop.to;
    }
    return hops;
}

/* The links that a plan's relays were made for. */
static TopologyKind own_topology(const Plan *plan) {
    for (const PlanStep *step = plan->steps; step; step = step->next) {
        if (step->transfer.pattern == SEND_ALONG_LINE)
            return TOPOLOGY_CHAIN;
        if (step->transfer.pattern == SEND_ALONG_TREE)
            return TOPOLOGY_TREE;
        if (is_relay(step->transfer.pattern))
            return TOPOLOGY_MESH;
    }
    return TOPOLOGY_BUS;
}

static int64_t shape_size(IntegerList shape) {
    return shape.count == 2 ? shape.items[0] * shape.items[1] : 0;
}

/* Checks a shape that is given, or derives one with `columns`. */
static Status resolve_shape(Config *config, IntegerList *shape, int32_t stations, int32_t columns,
                            const char *what) {
    if (config_claim(config, shape)) {
        int64_t *items;
        TRY(ARENA_NEW(&config->arena, items, 2));
        items[0] = stations / columns;
        items[1] = columns;
        *shape = (IntegerList){items, 2};
    }
    if (shape_size(*shape) != stations)
        return CONFIG_INVALID(config, shape,
                              "needs [rows, columns] that multiply to the %d %s, such as [%d, %d]",
                              stations, what, stations / columns, columns);
    return PNSIM_OK;
}

/* The grid search follows a mesh that holds all PNs, and chips are cut to tile its grid. */
static Status resolve_grid(Config *config, Fabric *fabric, int32_t columns[LEVELS]) {
    MachineConfig *machine = &config->machine;
    const LevelConfig *whole =
        fabric->chips == 1 ? &machine->levels[ON_CHIP] : &machine->levels[OFF_CHIP];
    const bool follows = level_has_shape(whole) && shape_size(whole->shape) == fabric->pns;
    const int32_t usual = follows ? (int32_t)whole->shape.items[1] : squarest_columns(fabric->pns);
    TRY(resolve_shape(config, &machine->grid, fabric->pns, usual, "PNs"));
    const int32_t row = fabric->grid_columns = (int32_t)machine->grid.items[1];
    const int32_t chip = fabric->levels[ON_CHIP].stations;
    if (row % chip == 0 || chip % row == 0) {
        columns[ON_CHIP] = row < chip ? row : chip;
        columns[OFF_CHIP] = row / columns[ON_CHIP];
    }
    return PNSIM_OK;
}

/* Gives the most hops from a station, and moves it to the far end of that route. */
static int64_t go_farthest(const Layout *level, int32_t *station) {
    const int32_t from = *station;
    int64_t most = 0;
    Route route;
    for (int32_t to = 0; to < level->stations; to++) {
        const int64_t hops = level_route(level, from, to, &route);
        if (hops > most) {
            most = hops;
            *station = to;
        }
    }
    return most;
}

static Status create_level(Config *config, LevelConfig *keys, int32_t columns, int index,
                           Fabric *fabric) {
    Layout *level = &fabric->levels[index];
    if (level_has_shape(keys))
        TRY(resolve_shape(config, &keys->shape, level->stations, columns,
                          index == ON_CHIP ? "PNs of a chip" : "chips"));
    level->topology = topology_named(config_word(config, &keys->topology));
    level->shape[0] = level_has_shape(keys) ? (int32_t)keys->shape.items[1] : level->stations;
    level->shape[1] = level->stations / level->shape[0];
    level->shape[2] = 1;
    fabric->configs[index] = keys;
    fabric->links[index] = level->stations > 1 ? level->topology->links(level) : 0;
    /* In each of these topologies, the farthest station from any other ends a longest route. */
    int32_t station = 0;
    fabric->reach[index] = go_farthest(level, &station) * keys->latency;
    fabric->across[index] = go_farthest(level, &station) * keys->latency;
    return PNSIM_OK;
}

Status fabric_create(Config *config, const Plan *plan, Fabric *fabric) {
    MachineConfig *machine = &config->machine;
    if (machine->pns > MOST_PNS)
        return CONFIG_INVALID(config, &machine->pns, "%" PRId64 " PNs are more than the most, %d",
                              machine->pns, MOST_PNS);
    const TopologyKind own = own_topology(plan);
    CONFIG_DERIVE(config, machine.levels[0].size, machine->pns);
    CONFIG_DERIVE(config, machine.levels[ON_CHIP].topology, own);
    CONFIG_DERIVE(config, machine.levels[OFF_CHIP].topology, own);
    *fabric = (Fabric){.pns = (int32_t)machine->pns,
                       .pns_per_chip = (int32_t)min64(machine->levels[0].size, machine->pns),
                       .chips = (int32_t)divide_up(machine->pns, machine->levels[0].size)};
    /* A lone chip is cut down to its PNs, unless its shape says otherwise. */
    if (level_has_shape(&machine->levels[ON_CHIP]) &&
        shape_size(machine->levels[ON_CHIP].shape) == machine->levels[0].size)
        fabric->pns_per_chip = (int32_t)machine->levels[0].size;
    fabric->levels[ON_CHIP].stations = fabric->pns_per_chip;
    fabric->levels[OFF_CHIP].stations = fabric->chips;

    int32_t columns[LEVELS] = {squarest_columns(fabric->pns_per_chip),
                               squarest_columns(fabric->chips)};
    if (own == TOPOLOGY_MESH)
        TRY(resolve_grid(config, fabric, columns));
    TRY(create_level(config, &machine->levels[ON_CHIP], columns[ON_CHIP], ON_CHIP, fabric));
    return create_level(config, &machine->levels[OFF_CHIP], columns[OFF_CHIP], OFF_CHIP, fabric);
}

Status router_create(const Fabric *fabric, bool on_chip_too, Arena *arena, Router *router) {
    *router = (Router){.fabric = fabric};
    if (on_chip_too)
        TRY(tally_create(fabric->links[ON_CHIP] * fabric->chips, arena, &router->tallies[ON_CHIP]));
    return tally_create(fabric->links[OFF_CHIP], arena, &router->tallies[OFF_CHIP]);
}

/* One leg of a route. Each chip's links are numbered after those of the chips before it. */
static int64_t travel(Router *router, int level, int32_t chip, int32_t from, int32_t to) {
    const Fabric *fabric = router->fabric;
    if (from == to || !router->tallies[level].changes)
        return 0;
    Route route;
    const int64_t hops = level_route(&fabric->levels[level], from, to, &route);
    for (int run = 0; run < route.count; run++)
        tally_add(
            &router->tallies[level],
            (Range){chip * fabric->links[level] + route.runs[run].first, route.runs[run].count});
    return hops * fabric->configs[level]->latency;
}

int64_t router_hand_over(Router *router, int32_t from, int32_t to) {
    const int32_t size = router->fabric->pns_per_chip;
    return from / size == to / size ? travel(router, ON_CHIP, from / size, from % size, to % size)
                                    : travel(router, OFF_CHIP, 0, from / size, to / size);
}

int64_t router_send(Router *router, int32_t from, int32_t to) {
    const int32_t size = router->fabric->pns_per_chip;
    const int64_t latency = router_hand_over(router, from, to);
    if (from / size == to / size)
        return latency;
    return latency + travel(router, ON_CHIP, from / size, from % size, 0) +
           travel(router, ON_CHIP, to / size, 0, to % size);
}

void router_drain(Router *router, Load loads[LEVELS]) {
    for (int level = 0; level < LEVELS; level++)
        tally_drain(&router->tallies[level], &loads[level]);
}
