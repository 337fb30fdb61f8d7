/* The stations of each group lie in rows and columns, which may have to suit a grid of all PNs. */
#include "machine/fabric.h"

int64_t shape_size(IntegerList shape, int most_axes) {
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
static Status resolve_grid(Config *config, Fabric *fabric) {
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
        Level *level = &fabric->levels[index];
        const int32_t fewer = (int32_t)max64(1, min64(row, level->layout.stations));
        if (max64(row, level->layout.stations) % fewer != 0)
            break;
        level->columns = fewer;
        row /= fewer;
    }
    return PNSIM_OK;
}

/* Until now, a level's `columns` are only those that would suit it. */
static Status lay_out(Config *config, int index, Fabric *fabric) {
    LevelConfig *keys = &config->machine.levels[index];
    Level *level = &fabric->levels[index];
    Layout *layout = &level->layout;
    const Topology *topology = layout->topology;
    const int32_t columns = level->columns;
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

Status fabric_lay_out(Config *config, bool has_grid, Fabric *fabric) {
    for (int index = 0; index < fabric->count; index++)
        fabric->levels[index].columns = squarest_columns(fabric->levels[index].layout.stations);
    fabric->grid_is_tiled = has_grid && can_tile_grid(&config->machine, fabric);
    if (has_grid && !fabric->grid_is_tiled)
        TRY(resolve_grid(config, fabric));
    for (int index = 0; index < fabric->count; index++)
        TRY(lay_out(config, index, fabric));
    return fabric->grid_is_tiled ? tile_grid(config, fabric) : PNSIM_OK;
}
