#include "run/plot_cells.h"

#include "machine/placement.h"
#include "models/kohonen/lattice.h"
#include "pnsim/plot.h"
#include "record/chunks.h"
#include "record/table.h"

enum { MOST_NEIGHBOURS = 2 * MOST_AXES, MOST_DRAWN_NODES = 1000000000 };

/* Planes lie in node order on a near-square grid, one cell apart. */
typedef struct {
    Lattice lattice;
    int64_t plane_rows, planes, planes_across;
} PlaneGrid;

/* The chunks of the weights that were used last, as real values in the unit of the distances. */
typedef struct {
    Table table;
    int64_t chunk_rows, clock;
    double *units; /* of each column's raw value */
    int count;
    struct Chunk {
        Range nodes;
        int64_t used;
        float *values;
    } chunks[MOST_NEIGHBOURS + 1];
} Weights;

static PlaneGrid plane_grid_of(const Config *config) {
    PlaneGrid grid = {.lattice = lattice_of(&config->kohonen)};
    const int64_t columns = grid.lattice.columns;
    grid.plane_rows = grid.lattice.sizes[grid.lattice.axes - 2];
    grid.planes = grid.lattice.nodes / (grid.plane_rows * columns);
    const int64_t down = max64(1, whole_root(grid.planes * columns / grid.plane_rows));
    grid.planes_across = (grid.planes + down - 1) / down;
    return grid;
}

/* Columns with factors of their own share no unit but the format's. */
static bool has_data_units(const Config *config) {
    return config->data.scale != SCALE_COLUMNS;
}

void plot_describe_map(const Stored *stored, Summary *group) {
    const PlaneGrid grid = plane_grid_of(stored->config);
    Summary *sizes = summary_group(group, "sizes");
    for (int axis = 0; axis < grid.lattice.axes; axis++) {
        char name[REAL_TEXT_BYTES];
        summary_count(sizes, real_to_text(axis + 1, name), grid.lattice.sizes[axis]);
    }
    summary_count(group, "hexagonal", grid.lattice.geometry.hexagonal);
    summary_count(group, "wrap", grid.lattice.geometry.wrap);
    summary_text(group, "distance_unit",
                 has_data_units(stored->config) ? "data units" : "scaled units");
}

/* The node one step along an axis, or -1. Wrapping joins nothing new on an axis of two nodes. */
static int64_t step_along(const Lattice *lattice, int64_t node, int64_t stride, int64_t size,
                          int step) {
    const int64_t place = node / stride % size, next = place + step;
    if (next >= 0 && next < size)
        return node + step * stride;
    return lattice->geometry.wrap && size > 2 ? node + ((next + size) % size - place) * stride : -1;
}

/* The nodes that share a side with this one. */
static int find_neighbours(const Lattice *lattice, int64_t node, int64_t *neighbours) {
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

static Status weights_open(Weights *weights, Stored *stored, const Lattice *lattice) {
    const Columns *inputs = &stored->schema.inputs;
    const Tensor like = {
        .element = ELEMENT_WORD, .format = {.is_float = true}, .columns = inputs->count};
    const Format format = stored->config->kohonen.format;
    /* A node needs its own chunk, and at most one for each neighbour. */
    *weights = (Weights){.table = table_open(&stored->file, "weights/map", &like),
                         .chunk_rows = chunk_rows(&like),
                         .count = lattice->geometry.hexagonal ? 7 : 2 * lattice->axes + 1};
    const bool fits =
        weights->table.rows == lattice->nodes && weights->table.columns == inputs->count;
    file_check(&stored->file, fits ? 0 : -1, weights->table.path);
    TRY(stored->file.status);
    TRY(ARENA_NEW(&stored->arena, weights->units, inputs->count));
    for (int64_t i = 0; i < inputs->count; i++)
        weights->units[i] = ldexp(1, format.is_float ? 0 : -format.fraction) /
                            (has_data_units(stored->config) ? inputs->factor[i] : 1);
    for (int i = 0; i < weights->count; i++)
        TRY(ARENA_NEW(&stored->arena, weights->chunks[i].values,
                      min64(weights->chunk_rows, lattice->nodes) * inputs->count));
    return PNSIM_OK;
}

/* A failure to read sticks to the file. */
static const float *weights_of(Weights *weights, int64_t node) {
    struct Chunk *found = NULL, *oldest = weights->chunks;
    for (struct Chunk *chunk = oldest; !found && chunk < weights->chunks + weights->count; chunk++)
        if (node >= chunk->nodes.first && node < range_end(chunk->nodes))
            found = chunk;
        else if (chunk->used < oldest->used)
            oldest = chunk;
    if (!found) {
        const int64_t first = node - node % weights->chunk_rows;
        found = oldest;
        found->nodes = (Range){first, min64(weights->chunk_rows, weights->table.rows - first)};
        table_read(&weights->table, found->nodes, found->values);
    }
    found->used = ++weights->clock;
    return found->values + (node - found->nodes.first) * weights->table.columns;
}

static float mean_distance(Weights *weights, const Lattice *lattice, int64_t node) {
    int64_t neighbours[MOST_NEIGHBOURS];
    const int count = find_neighbours(lattice, node, neighbours);
    const float *own = weights_of(weights, node);
    double sum = 0;
    for (int n = 0; n < count; n++) {
        const float *other = weights_of(weights, neighbours[n]);
        double squares = 0;
        for (int64_t i = 0; i < weights->table.columns; i++) {
            const double gap = ((double)own[i] - other[i]) * weights->units[i];
            squares += gap * gap;
        }
        sum += sqrt(squares);
    }
    return count > 0 ? (float)(sum / count) : NAN;
}

static PnsimCell cell_of(const PlaneGrid *grid, const MachineConfig *machine, int64_t node) {
    const int64_t columns = grid->lattice.columns, line = node / columns;
    const int64_t plane = line / grid->plane_rows;
    const int64_t pn = nodes_pn(nodes_spread(grid->lattice.nodes), machine->pns, node);
    return (PnsimCell){.row = (int32_t)(plane / grid->planes_across * (grid->plane_rows + 1) +
                                        line % grid->plane_rows),
                       .column =
                           (int32_t)(plane % grid->planes_across * (columns + 1) + node % columns),
                       .chip = (int32_t)(pn / machine->levels[0].size)};
}

Status plot_write_cells(Stored *stored, FILE *out) {
    const PlaneGrid grid = plane_grid_of(stored->config);
    if (grid.lattice.nodes > MOST_DRAWN_NODES)
        return INVALID("%s: a map of more than %d nodes is too large to draw", stored->file.path,
                       MOST_DRAWN_NODES);
    Weights weights;
    const Status status = weights_open(&weights, stored, &grid.lattice);
    for (int64_t node = 0; status == PNSIM_OK && node < grid.lattice.nodes; node++) {
        PnsimCell cell = cell_of(&grid, &stored->config->machine, node);
        cell.distance = mean_distance(&weights, &grid.lattice, node);
        if (stored->file.status != PNSIM_OK || fwrite(&cell, sizeof cell, 1, out) != 1)
            break;
    }
    table_close(&weights.table);
    return status != PNSIM_OK ? status : stored->file.status;
}
