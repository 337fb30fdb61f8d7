/* From the keys of a machine to its levels. */
#include "machine/fabric.h"

#include <inttypes.h>
#include <math.h>

static const double least_bits_a_cycle = 0.01, most_bits_a_cycle = 1e9, most_latency = 1e9;
static const double most_shared_pns = 2e7;
static const double most_ripple = 10; /* cycles per stage, so that sums of them fit 31 bits */

/* The links that a level's relays were made for. */
static TopologyKind own_topology(const Plan *plan, int level) {
    for (const PlanStep *step = plan->steps; step; step = step->next) {
        const Transfer *transfer = &step->transfer;
        if (!is_relay(transfer->pattern) || (transfer->per_level && transfer->level != level))
            continue;
        return transfer->pattern == SEND_ALONG_LINE   ? TOPOLOGY_CHAIN
               : transfer->pattern == SEND_ALONG_TREE ? TOPOLOGY_TREE
                                                      : TOPOLOGY_MESH;
    }
    return TOPOLOGY_BUS;
}

static bool has_flat_grid(const Plan *plan) {
    for (const PlanStep *step = plan->steps; step; step = step->next)
        if (step->transfer.pattern >= SEND_ALONG_ROWS && !step->transfer.per_level)
            return true;
    return false;
}

/* 0 unless the shape has from two to `most_axes` axes. */
static int64_t shape_size(IntegerList shape, int most_axes) {
    Wide size = shape.count >= 2 && shape.count <= most_axes;
    for (int64_t axis = 0; size > 0 && axis < shape.count; axis++)
        size *= shape.items[axis];
    return size <= MOST_PNS ? (int64_t)size : 0;
}

static Status derive_shape(Config *config, IntegerList *shape, int32_t stations, int32_t columns) {
    if (!config_claim(config, shape))
        return PNSIM_OK;
    *shape = (IntegerList){
        arena_copy(&config->arena, (int64_t[]){stations / columns, columns}, 2, sizeof(int64_t)),
        2};
    return arena_status(&config->arena);
}

static const char *station_name(const Fabric *fabric, int level) {
    return level == 0 ? "PN" : level == 1 ? "chip" : fabric->levels[level - 1].name;
}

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

static bool can_tile_grid(const MachineConfig *machine, const Fabric *fabric) {
    const Level *top = &fabric->levels[fabric->count - 1];
    return machine->placement == PLACEMENT_TILES &&
           (int64_t)top->span * top->layout.stations == fabric->pns;
}

/* With tiles, the groups lie side by side as their levels have them. */
static Status tile_grid(Config *config, Fabric *fabric) {
    IntegerList *grid = &config->machine.grid;
    int32_t columns = 1;
    for (int index = 0; index < fabric->count; index++)
        columns *= fabric->levels[index].columns;
    TRY(derive_shape(config, grid, fabric->pns, columns));
    if (shape_size(*grid, 2) != fabric->pns || grid->items[1] != columns)
        return CONFIG_INVALID(
            config, grid,
            "with machine.placement: tiles, it must be [%d, %d] to match the shapes of the levels",
            fabric->pns / columns, columns);
    fabric->grid_columns = columns;
    return PNSIM_OK;
}

/* Else the grid search follows a mesh that holds all PNs, and groups are cut to tile its grid. */
static Status resolve_grid(Config *config, Fabric *fabric, int32_t columns[MOST_LEVELS]) {
    MachineConfig *machine = &config->machine;
    int32_t usual = squarest_columns(fabric->pns);
    for (int index = 0; index < fabric->count; index++)
        if (fabric->levels[index].layout.topology->has_shape &&
            shape_size(machine->levels[index].shape, 2) == fabric->pns &&
            fabric->levels[index].layout.stations == fabric->pns)
            usual = (int32_t)machine->levels[index].shape.items[1];
    TRY(derive_shape(config, &machine->grid, fabric->pns, usual));
    if (shape_size(machine->grid, 2) != fabric->pns)
        return CONFIG_INVALID(config, &machine->grid,
                              "needs [rows, columns] that multiply to the %d PNs, such as [%d, %d]",
                              fabric->pns, fabric->pns / usual, usual);
    int32_t row = fabric->grid_columns = (int32_t)machine->grid.items[1];
    for (int index = 0; index < fabric->count; index++) {
        const int32_t stations = fabric->levels[index].layout.stations;
        if (row % stations != 0 && stations % row != 0)
            break;
        columns[index] = row < stations ? row : stations;
        row /= columns[index];
    }
    return PNSIM_OK;
}

static Status lay_out(Config *config, int index, int32_t columns, Fabric *fabric) {
    LevelConfig *keys = &config->machine.levels[index];
    Level *level = &fabric->levels[index];
    Layout *layout = &level->layout;
    const Topology *topology = layout->topology;
    *layout = (Layout){topology,
                       layout->stations,
                       {layout->stations, 1, 1},
                       (int32_t)keys->radix,
                       (int32_t)(config->machine.bus_load * layout->stations)};
    if (topology->has_shape) {
        TRY(derive_shape(config, &keys->shape, layout->stations, columns));
        if (shape_size(keys->shape, AXES) != layout->stations)
            return CONFIG_INVALID(config, &keys->shape,
                                  "needs [rows, columns] or [planes, rows, columns] that multiply "
                                  "to the %d %ss of a %s, such as [%d, %d]",
                                  layout->stations, station_name(fabric, index), level->name,
                                  layout->stations / columns, columns);
        for (int axis = 0; axis < keys->shape.count; axis++)
            layout->shape[axis] = (int32_t)keys->shape.items[keys->shape.count - 1 - axis];
    }
    level->columns = layout_columns(layout);
    if (layout->stations == 1)
        return PNSIM_OK;
    level->has_wide_links = topology->capacity != NULL;
    level->links = (int32_t)topology->links(layout);
    for (int side = 0; topology->port && side < SIDES; side++)
        level->ports[side] = topology->port(layout, side);
    return PNSIM_OK;
}

/* A time is rounded up to whole cycles, short of the error in its decimal digits. */
static Status set_speeds(Config *config, LevelConfig *keys, Level *level) {
    const double megahertz = config->machine.clock_mhz;
    const double latency = config_is_set(config, &keys->latency_ns)
                               ? ceil(keys->latency_ns * megahertz / 1e3 * (1 - 1e-12))
                               : (double)keys->latency;
    if (latency > most_latency)
        return CONFIG_INVALID(config, &keys->latency_ns, "is %.3g cycles, but the limit is %.0e",
                              latency, most_latency);
    const bool has_rate = config_is_set(config, &keys->gb_per_s);
    const double bits = has_rate ? keys->gb_per_s * 8e3 / megahertz : (double)keys->width;
    if (has_rate && (bits < least_bits_a_cycle || bits > most_bits_a_cycle))
        return CONFIG_INVALID(config, &keys->gb_per_s,
                              "is %.3g bits per cycle, which must be from %g to %g", bits,
                              least_bits_a_cycle, most_bits_a_cycle);
    level->latency = (int64_t)latency;
    level->width = has_rate || keys->width != UNLIMITED ? llround(bits * MICROBITS) : 0;
    level->buffer = keys->buffer == UNLIMITED || level->width == 0 ? 0 : keys->buffer;
    level->channels = config_is_set(config, &keys->channels)
                          ? (int32_t)keys->channels
                          : 1 + level->layout.topology->is_closed;
    level->pj_per_bit = keys->pj_per_bit;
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

/* The broadcasts of each replica fill a whole group, and must be followed there. */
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
                              "the broadcasts of this many replicas would reach %.2g PNs in total, "
                              "but the limit is %.0e; add a level whose groups have %d PNs",
                              reached, most_shared_pns, fabric->replica_pns);
    return PNSIM_OK;
}

Status fabric_create(Config *config, const Plan *plan, Fabric *fabric) {
    MachineConfig *machine = &config->machine;
    if (machine->pns > MOST_PNS)
        return CONFIG_INVALID(config, &machine->pns,
                              "%" PRId64 " PNs are more than the limit of %d", machine->pns,
                              MOST_PNS);
    *fabric = (Fabric){.pns = (int32_t)machine->pns,
                       .replicas = (int32_t)*config_replicas(config),
                       .replica_pns = (int32_t)config_replica_pns(config),
                       .count = machine_level_count(machine)};
    int32_t columns[MOST_LEVELS] = {0};
    for (int index = 0; index < fabric->count; index++) {
        CONFIG_DERIVE(config, machine.levels[index].topology, own_topology(plan, index));
        Layout *layout = &fabric->levels[index].layout;
        layout->topology = topology_named(config_word(config, &machine->levels[index].topology));
        TRY(count_stations(config, index, fabric));
        columns[index] = squarest_columns(layout->stations);
    }
    fabric->grid_is_tiled = has_flat_grid(plan) && can_tile_grid(machine, fabric);
    if (has_flat_grid(plan) && !fabric->grid_is_tiled)
        TRY(resolve_grid(config, fabric, columns));
    for (int index = 0; index < fabric->count; index++) {
        TRY(lay_out(config, index, columns[index], fabric));
        TRY(set_speeds(config, &machine->levels[index], &fabric->levels[index]));
    }
    if (fabric->grid_is_tiled)
        TRY(tile_grid(config, fabric));
    TRY(number_links(config, fabric));
    add_ports(fabric);
    return check_replicas(config, fabric);
}

static int64_t parts_of_a_cycle(const MachineConfig *machine, double nanoseconds) {
    return (int64_t)(fmin(nanoseconds * machine->clock_mhz / 1e3, most_ripple) * CYCLE_PARTS);
}

/* The first link is the longest of a tree, and the last that of any other topology. */
static int64_t longest_link(const Level *level) {
    return max64(link_size(level, level->first_link).length,
                 link_size(level, level->first_link + level->links - 1).length);
}

static bool has_long_links(const Level *level) {
    const LinkSize first = link_size(level, level->first_link);
    const LinkSize last = link_size(level, level->first_link + level->links - 1);
    return longest_link(level) > 1 || first.wire > 1 ||
           cycles_passed(level->ripple, 0, max64(level->layout.shape[0], last.place + 2)) > 0 ||
           (level->layout.shape[2] > 1 && level->ripple > 0);
}

/* A hop takes its latency, or its physical delay where that is longer. */
Status fabric_lay_wires(const Config *config, double pn_mm2, double delay, Fabric *fabric) {
    const MachineConfig *machine = &config->machine;
    for (int index = 0; index < fabric->count; index++) {
        Level *level = &fabric->levels[index];
        if (level->links == 0 || machine->levels[index].wires == WIRES_IDEAL)
            continue;
        const int64_t wire =
            parts_of_a_cycle(machine, sqrt(pn_mm2 * level->span) * machine->wire_ns_per_mm);
        const int64_t spare = level->latency * CYCLE_PARTS - wire;
        level->ripple = max64(0, -spare);
        if (index == 0)
            fabric->compare_ripple =
                max64(0, parts_of_a_cycle(machine, machine->compare_ns * delay) - max64(0, spare));
        level->has_long_links = has_long_links(level);
        const double longest = (double)longest_link(level) * (double)level->latency;
        if (longest > most_latency)
            return CONFIG_INVALID(config, &machine->levels[index].latency,
                                  "the longest link would take %.3g cycles, but the limit is %.0e",
                                  longest, most_latency);
    }
    return PNSIM_OK;
}

int fabric_level_of(const Fabric *fabric, int32_t link) {
    if (link >= fabric->off_chip_links)
        return link < fabric->links ? 0 : fabric->count;
    int level = fabric->count - 1;
    while (link < fabric->levels[level].first_link)
        level--;
    return level;
}

void fabric_ends(const Fabric *fabric, int32_t link, int32_t stations[2]) {
    const Level *level = &fabric->levels[fabric_level_of(fabric, link)];
    const int32_t number = link - level->first_link;
    level->layout.topology->ends(&level->layout, number % level->links, stations);
    for (int end = 0; end < 2; end++)
        if (stations[end] != NO_STATION)
            stations[end] += number / level->links * level->layout.stations;
}

const char *fabric_link_name(const Fabric *fabric, int32_t link, Arena *arena) {
    const int index = fabric_level_of(fabric, link);
    const Level *level = &fabric->levels[index];
    const int32_t number = link - level->first_link;
    if (index == fabric->count) {
        const char *way = number % 2 ? "ejection" : "injection";
        return number / 2 == fabric->pns ? arena_format(arena, "%s port of the sequencer", way)
                                         : arena_format(arena, "%s port of PN %d", way, number / 2);
    }
    const char *station = station_name(fabric, index);
    const int32_t first = number / level->links * level->layout.stations;
    const int32_t last = (int32_t)min64(first + level->layout.stations, level->stations) - 1;
    int32_t ends[2];
    fabric_ends(fabric, link, ends);
    if (level->layout.topology->is_shared)
        return arena_format(arena, "bus of %ss %d to %d", station, first, last);
    if (ends[0] == NO_STATION && ends[1] == NO_STATION)
        return arena_format(arena, "link between switches above %ss %d to %d", station, first,
                            last);
    if (ends[0] == NO_STATION)
        return arena_format(arena, "link from a switch to %s %d", station, ends[1]);
    if (ends[1] == NO_STATION)
        return arena_format(arena, "link from %s %d to a switch", station, ends[0]);
    return arena_format(arena, "link from %s %d to %s %d", station, ends[0], station, ends[1]);
}
