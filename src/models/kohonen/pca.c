/* For an ordered start, the map lies flat along the principal axes of the rows. */
#include <string.h>

#include "base/principal_axes.h"
#include "models/kohonen/map.h"

enum { MOST_ROWS = 4096, MOST_VALUES = 1 << 20, FEWEST_ROWS = 32, ITERATIONS = 40 };

static Status sample_rows(const Map *map, Arena *arena, Cloud *cloud) {
    const Rows *rows = map->setup.rows;
    const int64_t inputs = map->shape.inputs;
    TRY(cloud_create(min64(rows->count, clamp64(MOST_VALUES / inputs, FEWEST_ROWS, MOST_ROWS)),
                     inputs, arena, cloud));
    for (int64_t row = 0; row < cloud->rows; row++) {
        const Word *values = rows->inputs + cloud_source_row(cloud, rows->count, row) * inputs;
        for (int64_t i = 0; i < inputs; i++)
            cloud->values[row * inputs + i] = word_to_real(values[i], map->shape.format);
    }
    cloud_centre(cloud);
    return PNSIM_OK;
}

/* A half side runs from the map's middle to its edge. An even spread has the rows' variance. */
static void take_half_side(Cloud *cloud, double *half_side) {
    const double length = sqrt(3 * cloud_remove_axis(cloud, ITERATIONS) / (double)cloud->rows);
    double largest = 0;
    for (int64_t i = 0; i < cloud->inputs; i++)
        largest = fabs(cloud->axis[i]) > fabs(largest) ? cloud->axis[i] : largest;
    for (int64_t i = 0; i < cloud->inputs; i++)
        half_side[i] = copysign(length, largest) * cloud->axis[i];
}

/* Longest first, and of equals the earlier. */
static int rank_by_length(const Lattice *lattice, int axis) {
    int rank = 0;
    for (int other = 0; other < lattice->axes; other++)
        rank += lattice->sizes[other] + (other < axis) > lattice->sizes[axis];
    return rank;
}

static Status lay_out(Map *map, Arena *arena) {
    const Lattice *lattice = &map->neighbourhood.lattice;
    const int64_t inputs = map->shape.inputs;
    Cloud cloud;
    double *half_sides, *point;
    TRY(sample_rows(map, arena, &cloud));
    TRY(ARENA_NEW(arena, half_sides, lattice->axes * inputs));
    TRY(ARENA_NEW(arena, point, inputs));
    for (int64_t rank = 0; rank < min64(lattice->axes, inputs); rank++)
        take_half_side(&cloud, half_sides + rank * inputs);
    for (int64_t local = 0; local < map->shape.count; local++) {
        memcpy(point, cloud.mean, (size_t)inputs * sizeof *point);
        int64_t node = share_row(map->shape.share, local);
        for (int axis = lattice->axes - 1; axis >= 0; node /= lattice->sizes[axis--]) {
            const int64_t size = lattice->sizes[axis];
            const double offset = (double)(2 * (node % size) + 1 - size) / (double)size;
            const double *half_side = half_sides + rank_by_length(lattice, axis) * inputs;
            for (int64_t i = 0; i < inputs; i++)
                point[i] += offset * half_side[i];
        }
        for (int64_t i = 0; i < inputs; i++)
            map->node[i] = word_from_real(point[i], map->shape.format);
        codebook_put(map->codebook, (Range){local, 1}, map->node);
    }
    return PNSIM_OK;
}

Status kohonen_lay_on_principal_axes(Model *model) {
    Arena scratch = {0};
    const Status status = lay_out((Map *)model, &scratch);
    arena_free(&scratch);
    return status;
}
