/* The stations of each group lie in rows and columns, which may have to suit a grid of all PNs. */
#include "machine/fabric.h"

int64_t shape_size(IntegerList shape, int most_axes) {
    Wide size = shape.count >= 2 && shape.count <= most_axes;
    for (int64_t axis = 0; size > 0 && axis < shape.count; axis++)
        size *= shape.items[axis];
    return size <= MOST_PNS ? (int64_t)size : 0;
}

static Status derive_shape(Config *config, IntegerList *shape, int64_t stations, int32_t columns) {
    if (!config_claim(config, shape))
        return PNSIM_OK;
    *shape =
        (IntegerList){arena_copy(&config->arena, (int64_t[]){divide_up(stations, columns), columns},
                                 2, sizeof(int64_t)),
                      2};
    return arena_status(&config->arena);
}

static int32_t rows_of(const Level *level) {
    return (int32_t)divide_up(level->layout.stations, level->columns);
}

/*
 * Only a lone group can leave places empty, since PNs are numbered without gaps. Under a grid, a
 * level stands upright if its stations are wider than they are high.
 */
static void choose_columns(const Config *config, bool has_grid, Fabric *fabric) {
    fabric->grid_rows = fabric->grid_columns = 1;
    for (int index = 0; index < fabric->count; index++) {
        Level *level = &fabric->levels[index];
        const IntegerList shape = config->machine.levels[index].shape;
        const int32_t stations = level->layout.stations;
        level->columns = (level->groups == 1 ? nearly_square_columns : squarest_columns)(stations);
        if (has_grid && fabric->grid_columns > fabric->grid_rows)
            level->columns = rows_of(level);
        if (level->layout.topology->has_shape && shape_size(shape, AXES) > 0)
            level->columns = (int32_t)shape.items[shape.count - 1];
        fabric->grid_rows = (int32_t)min64((int64_t)fabric->grid_rows * rows_of(level), INT32_MAX);
        fabric->grid_columns =
            (int32_t)min64((int64_t)fabric->grid_columns * level->columns, INT32_MAX);
    }
}

/* The groups lie side by side as their levels have them, unless machine.grid says otherwise. */
static Status tile_grid(Config *config, Fabric *fabric) {
    IntegerList *grid = &config->machine.grid;
    const int32_t rows = fabric->grid_rows, columns = fabric->grid_columns;
    TRY(derive_shape(config, grid, (int64_t)rows * columns, columns));
    fabric->grid_is_tiled = grid->count == 2 && grid->items[0] == rows && grid->items[1] == columns;
    if (!fabric->grid_is_tiled && config->machine.placement == PLACEMENT_TILES &&
        (int64_t)rows * columns == fabric->pns)
        return CONFIG_INVALID(
            config, grid,
            "with machine.placement: tiles, it must be [%d, %d] to match the shapes of the levels",
            rows, columns);
    return PNSIM_OK;
}

/* Any other grid has the PNs in snake order, and groups are cut to tile it. */
static Status cut_for_grid(Config *config, Fabric *fabric) {
    MachineConfig *machine = &config->machine;
    const int32_t usual = squarest_columns(fabric->pns);
    if (shape_size(machine->grid, 2) != fabric->pns)
        return CONFIG_INVALID(config, &machine->grid,
                              "needs [rows, columns] that multiply to the %d PNs, such as [%d, %d]",
                              fabric->pns, fabric->pns / usual, usual);
    fabric->grid_rows = (int32_t)machine->grid.items[0];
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
        const int64_t places = shape_size(keys->shape, AXES), empty = places - layout->stations;
        if (level->groups == 1 && empty > 0 && empty < places / keys->shape.items[0])
            layout->stations = (int32_t)places;
        if (places != layout->stations)
            return CONFIG_INVALID(config, &keys->shape,
                                  "needs [rows, columns] or [planes, rows, columns] that multiply "
                                  "to the %d %ss of a %s, such as [%d, %d]",
                                  layout->stations, station_name(fabric, index), level->name,
                                  layout->stations / squarest_columns(layout->stations),
                                  squarest_columns(layout->stations));
        for (int axis = 0; axis < keys->shape.count; axis++)
            layout->shape[axis] = (int32_t)keys->shape.items[keys->shape.count - 1 - axis];
    }
    level->columns = topology->has_shape ? layout->shape[0] : level->columns;
    if (index + 1 < fabric->count)
        level[1].span = (int32_t)min64((int64_t)level->span * layout->stations, MOST_PNS);
    if (layout->stations == 1)
        return PNSIM_OK;
    level->has_wide_links = topology->capacity != NULL;
    level->links = (int32_t)topology->links(layout);
    for (int side = 0; topology->port && side < SIDES; side++)
        level->ports[side] = topology->port(layout, side);
    return PNSIM_OK;
}

Status fabric_lay_out(Config *config, bool has_grid, Fabric *fabric) {
    choose_columns(config, has_grid, fabric);
    if (has_grid)
        TRY(tile_grid(config, fabric));
    if (has_grid && !fabric->grid_is_tiled)
        TRY(cut_for_grid(config, fabric));
    for (int index = 0; index < fabric->count; index++)
        TRY(lay_out(config, index, fabric));
    return PNSIM_OK;
}
