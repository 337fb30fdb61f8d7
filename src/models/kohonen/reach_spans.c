#include "models/kohonen/reach_spans.h"

#include <stdlib.h>

typedef struct {
    const Surroundings *around;
    const TileBox *box;
    TakeSpan *take;
    void *context;
} Visit;

Surroundings surroundings_of(const Lattice *lattice, int64_t winner, int64_t limit) {
    Surroundings around = {lattice, limit, {0}};
    int64_t rest = winner;
    for (int axis = lattice->axes - 1; axis >= 0; rest /= lattice->sizes[axis--])
        around.centre[axis] = rest % lattice->sizes[axis];
    around.centre[lattice->axes - 1] = lattice_place(lattice, winner);
    return around;
}

/* Cuts the places from `low` to `high` to the box. Those that wrap round make a second range. */
static void find_places(const Visit *visit, int axis, int64_t low, int64_t high, Range places[2]) {
    const Lattice *lattice = visit->around->lattice;
    const int64_t size = lattice->sizes[axis];
    const Range box = visit->box
                          ? (Range){visit->box->origin.sizes[axis], visit->box->tile.sizes[axis]}
                          : (Range){0, size};
    const bool is_all = lattice->geometry.wrap && high - low + 1 >= size;
    const Range own = is_all ? box : (Range){low, high - low + 1};
    places[0] = range_overlap(own, box);
    places[1] = lattice->geometry.wrap && !is_all
                    ? range_overlap((Range){low < 0 ? low + size : low - size, own.count}, box)
                    : (Range){0, 0};
}

/* Every other row of a hexagonal lattice is shifted by half a cell. */
static void visit_line(const Visit *visit, int64_t line, int64_t across) {
    const Lattice *lattice = visit->around->lattice;
    const int last = lattice->axes - 1, halves = lattice->geometry.hexagonal;
    const int64_t along = reach_along(lattice->geometry, across, visit->around->limit);
    const int64_t centre = visit->around->centre[last] - (line & halves);
    Range places[2];
    find_places(visit, last, (centre - along + halves) >> halves, (centre + along) >> halves,
                places);
    for (const Range *part = places; part < places + 2; part++)
        if (part->count > 0)
            visit->take(visit->context,
                        (Range){line * lattice->columns + part->first, part->count});
}

static void visit_axis(const Visit *visit, int axis, int64_t line, int64_t across) {
    const Lattice *lattice = visit->around->lattice;
    if (axis == lattice->axes - 1) {
        visit_line(visit, line, across);
        return;
    }
    const int64_t size = lattice->sizes[axis], centre = visit->around->centre[axis];
    const int64_t most = reach_across(lattice->geometry, across, visit->around->limit);
    Range places[2];
    find_places(visit, axis, centre - most, centre + most, places);
    for (const Range *part = places; part < places + 2; part++)
        for (int64_t place = part->first; place < range_end(*part); place++) {
            const int64_t gap = llabs(place - centre);
            visit_axis(visit, axis + 1, line * size + place,
                       widen(lattice->geometry, across,
                             lattice->geometry.wrap ? min64(gap, size - gap) : gap));
        }
}

void reach_spans_visit(const Surroundings *around, const TileBox *box, TakeSpan *take,
                       void *context) {
    if (around->limit >= 0)
        visit_axis(&(Visit){around, box, take, context}, 0, 0, 0);
}
