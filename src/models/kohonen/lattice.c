#include "models/kohonen/lattice.h"

#include <stdlib.h>

Lattice lattice_of(const KohonenConfig *config) {
    const Geometry geometry = {config->grid_distance, config->lattice == LATTICE_HEXAGONAL,
                               config->wrap};
    Lattice lattice = {.geometry = geometry, .nodes = 1};
    for (int64_t axis = 0; axis < config->map.count; axis++) {
        const int64_t size = config->map.items[axis];
        lattice.nodes *= size;
        if (size > 1 || geometry.hexagonal)
            lattice.sizes[lattice.axes++] = size;
    }
    if (lattice.axes < 2) {
        lattice.axes = 2;
        lattice.sizes[0] = 1;
        lattice.sizes[1] = lattice.nodes;
    }
    lattice.columns = lattice.sizes[lattice.axes - 1];

    int64_t across = 0;
    for (int axis = 0; axis < lattice.axes - 1; axis++)
        across = widen(geometry, across, lattice.sizes[axis] - 1);
    lattice.widest = measure_of(geometry, across, (lattice.columns << geometry.hexagonal) - 1);
    return lattice;
}

static int64_t gap_between(Geometry geometry, int64_t a, int64_t b, int64_t size) {
    const int64_t gap = llabs(a - b);
    return geometry.wrap ? min64(gap, size - gap) : gap;
}

int64_t lattice_place(const Lattice *lattice, int64_t node) {
    const int64_t column = node % lattice->columns;
    return lattice->geometry.hexagonal ? 2 * column + node / lattice->columns % 2 : column;
}

int64_t lattice_along(const Lattice *lattice, int64_t node, int64_t other) {
    return gap_between(lattice->geometry, lattice_place(lattice, node),
                       lattice_place(lattice, other),
                       lattice->columns << lattice->geometry.hexagonal);
}

static int64_t across_by(const Lattice *lattice, Geometry geometry, int64_t node, int64_t other) {
    int64_t across = 0;
    for (int axis = lattice->axes - 2; axis >= 0; axis--) {
        const int64_t size = lattice->sizes[axis];
        node /= lattice->sizes[axis + 1];
        other /= lattice->sizes[axis + 1];
        across = widen(geometry, across, gap_between(geometry, node % size, other % size, size));
    }
    return across;
}

int64_t lattice_across(const Lattice *lattice, int64_t node, int64_t other) {
    return across_by(lattice, lattice->geometry, node, other);
}

static int64_t measure_by(const Lattice *lattice, Geometry geometry, int64_t node, int64_t other) {
    return measure_of(geometry, across_by(lattice, geometry, node, other),
                      lattice_along(lattice, node, other));
}

int64_t lattice_measure(const Lattice *lattice, int64_t node, int64_t other) {
    return measure_by(lattice, lattice->geometry, node, other);
}

bool lattice_adjacent(const Lattice *lattice, int64_t node, int64_t other) {
    Geometry by_steps = lattice->geometry;
    by_steps.metric = METRIC_CHESSBOARD;
    return measure_by(lattice, by_steps, node, other) <= 1;
}
