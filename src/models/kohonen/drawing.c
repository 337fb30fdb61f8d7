/* This says where a plot puts each node of a map, and which nodes touch. */
#include "models/kohonen/map.h"
#include "models/kohonen/plan.h"

/* Planes lie in node order on a near-square grid, one cell apart. */
typedef struct {
    Drawing drawing;
    const MachineConfig *machine;
    Lattice lattice;
    NodeSet nodes;
    int64_t pns; /* of the first replica */
    int64_t plane_rows, planes, planes_across;
} PlaneGrid;

static PlaneGrid plane_grid_of(const Config *config) {
    PlaneGrid grid = {.machine = &config->machine,
                      .pns = config_replica_pns(config),
                      .lattice = lattice_of(&config->kohonen)};
    const int64_t columns = grid.lattice.columns;
    grid.plane_rows = grid.lattice.sizes[grid.lattice.axes - 2];
    grid.planes = grid.lattice.nodes / (grid.plane_rows * columns);
    const int64_t down = max64(1, whole_root(grid.planes * columns / grid.plane_rows));
    grid.planes_across = (grid.planes + down - 1) / down;
    return grid;
}

/* Returns the next node on an axis, or -1. Wrapping joins nothing new on an axis of two nodes. */
static int64_t step_along(const Lattice *lattice, int64_t node, int64_t stride, int64_t size,
                          int step) {
    const int64_t place = node / stride % size, next = place + step;
    if (next >= 0 && next < size)
        return node + step * stride;
    return lattice->geometry.wrap && size > 2 ? node + ((next + size) % size - place) * stride : -1;
}

static int find_neighbours(const Drawing *drawing, int64_t node, int64_t *neighbours) {
    const Lattice *lattice = &((const PlaneGrid *)drawing)->lattice;
    const int lean = node / lattice->columns % 2 ? 1 : -1;
    int count = 0;
    int64_t stride = 1;
    for (int axis = lattice->axes - 1; axis >= 0; stride *= lattice->sizes[axis--])
        for (int step = -1; step <= 1; step += 2) {
            const int64_t next = step_along(lattice, node, stride, lattice->sizes[axis], step);
            if (next < 0)
                continue;
            neighbours[count++] = next;
            if (!lattice->geometry.hexagonal || axis > 0)
                continue;
            int64_t beside = step_along(lattice, next, 1, lattice->columns, lean);
            if (beside < 0 && lattice->geometry.wrap)
                beside = step_along(lattice, next, 1, lattice->columns, -lean);
            if (beside >= 0)
                neighbours[count++] = beside;
        }
    return count;
}

static PnsimCell cell_of(const Drawing *drawing, int64_t node) {
    const PlaneGrid *grid = (const PlaneGrid *)drawing;
    const MachineConfig *machine = grid->machine;
    const int64_t columns = grid->lattice.columns, line = node / columns;
    const int64_t plane = line / grid->plane_rows;
    const int64_t pn = nodes_pn(grid->nodes, grid->pns, node);
    return (PnsimCell){.row = (int32_t)(plane / grid->planes_across * (grid->plane_rows + 1) +
                                        line % grid->plane_rows),
                       .column =
                           (int32_t)(plane % grid->planes_across * (columns + 1) + node % columns),
                       .chip = (int32_t)(pn / machine->levels[0].size)};
}

Status kohonen_drawing(Config *config, const Schema *schema, Summary *geometry,
                       const Drawing **drawing) {
    int64_t nodes;
    PlaneGrid *grid;
    TRY(kohonen_resolve(config, schema, &nodes));
    TRY(ARENA_NEW(&config->arena, grid, 1));
    *grid = plane_grid_of(config);
    TRY(map_placement(config, &config->arena, &grid->nodes));
    const Lattice *lattice = &grid->lattice;
    grid->drawing =
        (Drawing){.array = "weights/map",
                  .nodes = lattice->nodes,
                  .most_neighbours = lattice->geometry.hexagonal ? 6 : 2 * lattice->axes,
                  .neighbours = find_neighbours,
                  .cell = cell_of};
    *drawing = &grid->drawing;

    Summary *sizes = summary_group(geometry, "sizes");
    for (int axis = 0; axis < lattice->axes; axis++) {
        char name[REAL_TEXT_BYTES];
        summary_count(sizes, real_to_text(axis + 1, name), lattice->sizes[axis]);
    }
    summary_count(geometry, "hexagonal", lattice->geometry.hexagonal);
    summary_count(geometry, "wrap", lattice->geometry.wrap);
    return PNSIM_OK;
}
