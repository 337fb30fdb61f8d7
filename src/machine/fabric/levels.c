/* The keys of a machine give its levels their stations and groups, and number their links. */
#include <inttypes.h>

#include "machine/fabric.h"

static const double most_shared_pns = 2e7;

/* A lone group is cut down to the stations that it holds, unless its shape says otherwise. */
static Status count_stations(Config *config, int index, Fabric *fabric) {
    LevelConfig *keys = &config->machine.levels[index];
    Level *level = &fabric->levels[index];
    const Level *below = index > 0 ? level - 1 : NULL;
    level->name = machine_level_name(&config->machine, index);
    level->stations = below ? below->groups : fabric->pns;
    level->span =
        below ? (int32_t)min64((int64_t)below->span * below->layout.stations, MOST_PNS) : 1;
    const bool is_last = index == fabric->count - 1, has_size = config_is_set(config, &keys->size);
    if (!has_size && !is_last && config->machine.level_names.count > 0)
        return CONFIG_INVALID(config, &config->machine.level_names,
                              "the level '%s' needs a size; only the last level may leave it out",
                              level->name);
    if (has_size && is_last && keys->size < level->stations)
        return CONFIG_INVALID(config, &keys->size,
                              "the last level holds %" PRId64
                              " of the %d %ss; remove its size, so that it holds them all",
                              keys->size, level->stations, station_name(fabric, index));
    if ((!is_last || index == 0) && config_claim(config, &keys->size))
        keys->size = level->stations;
    const int64_t size = max64(1, has_size ? keys->size : level->stations);
    const bool is_shaped =
        level->layout.topology->has_shape && shape_size(keys->shape, AXES) == size;
    level->layout.stations = (int32_t)(is_shaped ? size : min64(size, level->stations));
    level->groups = (int32_t)divide_up(level->stations, size);
    return PNSIM_OK;
}

static Status number_links(Config *config, Fabric *fabric) {
    int64_t links = 0;
    for (int turn = 1; turn <= fabric->count; turn++) {
        Level *level = &fabric->levels[turn % fabric->count];
        fabric->off_chip_links = level->first_link = (int32_t)links;
        links += (int64_t)level->links * level->groups;
        if (links > INT32_MAX - 2 * (MOST_PNS + 2))
            return CONFIG_INVALID(config, &config->machine.pns,
                                  "this many PNs need more links than the limit of 1.9e9");
    }
    fabric->links = (int32_t)links;
    return PNSIM_OK;
}

/* Ports are built like the first links that a packet can take. */
static void add_ports(Fabric *fabric) {
    for (int index = fabric->count - 1; index >= 0; index--) {
        const Level *level = &fabric->levels[index];
        if (level->links == 0)
            continue;
        fabric->port_level = index;
        fabric->has_buffers |= level->buffer > 0;
        if (!level->layout.topology->is_shared)
            fabric->address_bits = bits_for(fabric->pns - 1);
    }
    const Level *like = &fabric->levels[fabric->port_level];
    fabric->levels[fabric->count] = (Level){.first_link = fabric->links,
                                            .width = like->width,
                                            .buffer = like->buffer,
                                            .channels = like->channels};
}

/* The traffic of each replica takes a pass over the whole group around it. */
static Status check_replicas(const Config *config, const Fabric *fabric) {
    double reached = 0;
    for (int64_t first = 0; fabric->replica_pns > 1 && first < fabric->pns;
         first += fabric->replica_pns) {
        const int level = fabric_level_around(fabric, (Range){first, fabric->replica_pns});
        const int64_t pns = fabric_group_pns(fabric, level);
        reached += pns > fabric->replica_pns ? (double)pns : 0;
    }
    if (reached > most_shared_pns)
        return CONFIG_INVALID(config, config_replicas(config),
                              "the groups around this many replicas would have %.2g PNs in total, "
                              "but the limit is %.0e; add a level whose groups have %d PNs",
                              reached, most_shared_pns, fabric->replica_pns);
    return PNSIM_OK;
}

Status fabric_create(Config *config, bool has_grid, Fabric *fabric) {
    MachineConfig *machine = &config->machine;
    if (machine->pns > MOST_PNS)
        return CONFIG_INVALID(config, &machine->pns,
                              "%" PRId64 " PNs are more than the limit of %d", machine->pns,
                              MOST_PNS);
    *fabric = (Fabric){.pns = (int32_t)machine->pns,
                       .replicas = (int32_t)*config_replicas(config),
                       .replica_pns = (int32_t)config_replica_pns(config),
                       .sequencers = (int32_t)min64(machine->sequencers, *config_replicas(config)),
                       .slices = (int32_t)machine->split_inputs,
                       .clusters = (int32_t)config_clusters(config),
                       .all_reduce = config_all_reduce(config),
                       .count = machine_level_count(machine),
                       .living = config->living};
    for (int index = 0; index < fabric->count; index++) {
        CONFIG_DERIVE(config, machine.levels[index].topology, TOPOLOGY_BUS);
        fabric->levels[index].layout.topology =
            topology_named(config_word(config, &machine->levels[index].topology));
        TRY(count_stations(config, index, fabric));
    }
    TRY(fabric_lay_out(config, has_grid, fabric));
    for (int index = 0; index < fabric->count; index++)
        TRY(level_set_speeds(config, &machine->levels[index], &fabric->levels[index]));
    TRY(number_links(config, fabric));
    add_ports(fabric);
    if (fabric->all_reduce == ALL_REDUCE_TREE)
        TRY(fabric_join_replicas(fabric, &config->arena));
    return check_replicas(config, fabric);
}
