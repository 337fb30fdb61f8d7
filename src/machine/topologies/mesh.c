/*
 * Stations lie in columns, rows and planes, numbered in snake order; a torus closes each line into
 * a ring. A chain or ring is a single row. A packet runs along its row, then along a column, then
 * across the planes, each the shorter way round, and forward on a tie.
 */
#include <string.h>

#include "machine/topologies/topology.h"

typedef struct {
    int32_t along[AXES];
} Place;

static inline Place place_of(const Layout *layout, int32_t station) {
    const int32_t columns = layout->shape[0], area = columns * layout->shape[1];
    if (station < columns)
        return (Place){{station}};
    const int32_t plane = station < area ? 0 : station / area, rest = station - plane * area;
    const int32_t in_plane = plane % 2 ? area - 1 - rest : rest;
    return (Place){{snake_column(columns, in_plane), in_plane / columns, plane}};
}

static inline int32_t station_at(const Layout *layout, Place place) {
    const int32_t area = layout->shape[0] * layout->shape[1], plane = place.along[2];
    const int32_t in_plane = snake_station(layout->shape[0], place.along[1], place.along[0]);
    return plane * area + (plane % 2 ? area - 1 - in_plane : in_plane);
}

int32_t mesh_station_by_rows(const Layout *layout, int32_t number) {
    const int32_t columns = layout->shape[0], rows = layout->shape[1];
    return station_at(
        layout, (Place){{number % columns, number / columns % rows, number / columns / rows}});
}

/* Its links forward and then its links back, each numbered in the order of travel. */
typedef struct {
    int32_t places, gaps, first_link;
} Line;

static inline int32_t gaps_along(const Layout *layout, int axis) {
    const int32_t places = layout->shape[axis];
    return layout->topology->is_closed && places > 2 ? places : places - 1;
}

static inline int32_t lines_along(const Layout *layout, int axis) {
    return layout->shape[axis == 0] * layout->shape[axis == 2 ? 1 : 2];
}

static inline Line numbered_line(const Layout *layout, int axis, int32_t number) {
    int32_t first_link = 0;
    for (int earlier = 0; earlier < axis; earlier++)
        first_link += 2 * gaps_along(layout, earlier) * lines_along(layout, earlier);
    const int32_t gaps = gaps_along(layout, axis);
    return (Line){layout->shape[axis], gaps, first_link + 2 * gaps * number};
}

/* Lines are numbered by their place on the other two axes. */
static inline Line line_through(const Layout *layout, int axis, Place place) {
    const int inner = axis == 0, outer = axis == 2 ? 1 : 2;
    return numbered_line(layout, axis,
                         place.along[outer] * layout->shape[inner] + place.along[inner]);
}

static inline bool is_closed(Line line) {
    return line.gaps == line.places;
}

/* The most hops that a packet takes in one direction. */
static inline int32_t line_reach(Line line, bool back) {
    return is_closed(line) ? (line.places - back) / 2 : line.places - 1;
}

static inline int32_t link_from(Line line, int32_t place, bool back) {
    return line.first_link + (back ? line.gaps + line.places - 1 - place : place);
}

static int64_t links(const Layout *layout) {
    return numbered_line(layout, AXES - 1, lines_along(layout, AXES - 1)).first_link;
}

static int axis_of(const Layout *layout, int32_t link) {
    int axis = AXES - 1;
    while (link < numbered_line(layout, axis, 0).first_link)
        axis--;
    return axis;
}

static void ends(const Layout *layout, int32_t link, int32_t stations[2]) {
    const int axis = axis_of(layout, link);
    const Line line = numbered_line(layout, axis, 0);
    const int32_t number = link - line.first_link, which = number / (2 * line.gaps);
    const int inner = axis == 0, outer = axis == 2 ? 1 : 2;
    Place place;
    place.along[inner] = which % layout->shape[inner];
    place.along[outer] = which / layout->shape[inner];
    for (int32_t end = 0; end < 2; end++) {
        const int32_t steps = (number % line.gaps + end) % line.places;
        place.along[axis] = number / line.gaps % 2 ? line.places - 1 - steps : steps;
        stations[end] = station_at(layout, place);
    }
}

/* So many steps along a line, of which only the last may close a ring. */
static inline Hop run_from(const Layout *layout, Place place, int axis, bool back, int32_t steps) {
    const Line line = line_through(layout, axis, place);
    const int32_t from = place.along[axis], to = back ? from - steps : from + steps;
    const bool wraps = to < 0 || to == line.places;
    place.along[axis] = !wraps ? to : back ? line.places - 1 : 0;
    return (Hop){.link = link_from(line, from, back),
                 .count = steps,
                 .to = station_at(layout, place),
                 .leaves = (uint8_t)(2 * axis + !back),
                 .enters = (uint8_t)(2 * axis + back),
                 .on_ring = is_closed(line),
                 .wraps = wraps};
}

/* Counts the steps from one place of a line to another, negative where they go back. */
static inline int32_t steps_between(const Layout *layout, int axis, int32_t from, int32_t to) {
    const Line line = {.places = layout->shape[axis], .gaps = gaps_along(layout, axis)};
    if (!is_closed(line))
        return to - from;
    const int32_t ahead = to >= from ? to - from : to - from + line.places;
    return ahead > line_reach(line, false) ? ahead - line.places : ahead;
}

static inline Hop run_toward(const Layout *layout, Place place, int axis, int32_t goal) {
    const int32_t from = place.along[axis], steps = steps_between(layout, axis, from, goal);
    return run_from(
        layout, place, axis, steps < 0,
        (int32_t)(steps < 0 ? min64(-steps, from + 1) : min64(steps, layout->shape[axis] - from)));
}

/* Here and in `branches`, each axis is a constant, so that places stay in registers. */
static FLATTENED Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    const Place place = place_of(layout, at), goal = place_of(layout, to);
    return place.along[0] != goal.along[0]   ? run_toward(layout, place, 0, goal.along[0])
           : place.along[1] != goal.along[1] ? run_toward(layout, place, 1, goal.along[1])
                                             : run_toward(layout, place, 2, goal.along[2]);
}

/* A broadcast goes straight on, and turns both ways into each later axis. */
static FLATTENED void branches(const Layout *layout, int32_t root, int32_t at, TakeHop *take,
                               void *context) {
    const Place start = place_of(layout, root), place = place_of(layout, at);
    const int first = place.along[2] != start.along[2] ? 2 : place.along[1] != start.along[1];
    _Pragma("GCC unroll 3") for (int axis = 0; axis < AXES; axis++) {
        if (axis < first)
            continue;
        const Line line = {.places = layout->shape[axis], .gaps = gaps_along(layout, axis)};
        const int32_t along = place.along[axis];
        const int32_t gone = steps_between(layout, axis, start.along[axis], along);
        if (gone >= 0 && (is_closed(line) ? gone < line_reach(line, false) : along < line.gaps))
            take(context, run_from(layout, place, axis, false, 1));
        if (gone <= 0 && (is_closed(line) ? -gone < line_reach(line, true) : along > 0))
            take(context, run_from(layout, place, axis, true, 1));
    }
}

/* A port lies in the middle of a side. */
static int32_t port(const Layout *layout, int side) {
    Place place;
    for (int axis = 0; axis < AXES; axis++)
        place.along[axis] = (layout->shape[axis] - 1) / 2;
    place.along[side / 2] = side % 2 ? layout->shape[side / 2] - 1 : 0;
    return station_at(layout, place);
}

/* Returns a sweep's place after `steps`, up to a lap out of bounds, or -1 off an open line. */
static inline int32_t sweep_place(Line line, bool back, int32_t steps) {
    if (steps < 0 || steps >= line.places) {
        if (!is_closed(line))
            return -1;
        steps += steps < 0 ? line.places : -line.places;
    }
    return back ? line.places - 1 - steps : steps;
}

static inline int64_t sweep_count(Line line, bool back, const int32_t *counts, int32_t steps) {
    const int32_t place = sweep_place(line, back, steps);
    return place < 0 ? 0 : counts[place];
}

/*
 * Walks the line one way, keeping count of the messages in flight; a closed line needs a run-up.
 * Broadcasts are sums in reverse, so they walk against their direction with the roles swapped.
 */
static void sweep(Line line, bool back, const Flow *flow, int64_t *messages) {
    const bool reversed = flow->mode == FLOW_BROADCASTS, walks_back = back != reversed;
    const int32_t *from = reversed ? flow->to : flow->from, *to = reversed ? flow->from : flow->to;
    const int32_t reach = line_reach(line, back), start = is_closed(line) ? -reach : 0;
    int64_t flying = 0, behind = 0, ahead = 0; /* senders and receivers within reach */
    for (int32_t at = start; at < start + reach; at++)
        ahead += sweep_count(line, walks_back, to, at);
    for (int32_t at = start; at < line.gaps; at++) {
        const int32_t place = sweep_place(line, walks_back, at);
        const int64_t senders = from[place], receivers = to[place];
        ahead += sweep_count(line, walks_back, to, at + reach) - receivers;
        if (flow->mode == FLOW_PAIRS)
            flying += senders * ahead - receivers * behind;
        else
            flying = senders ? ahead : max64(0, flying - receivers);
        behind += senders;
        if (at - reach >= start)
            behind -= sweep_count(line, walks_back, from, at - reach);
        const int32_t origin = reversed ? sweep_place(line, walks_back, at + 1) : place;
        if (at >= 0)
            messages[link_from(line, origin, back)] += flying;
    }
}

/*
 * A line carries the senders that the earlier axes have brought to it, to the receivers that the
 * later axes will reach. So senders are summed over the former, and receivers over the latter.
 */
static void carry_along(const Layout *layout, int axis, const Flow *flow, int64_t *messages) {
    const int32_t *shape = layout->shape, places = shape[axis];
    const int32_t earlier = (axis > 0 ? shape[0] : 1) * (axis > 1 ? shape[1] : 1);
    const int32_t later = layout->stations / earlier / places;
    int32_t *senders = flow->spare, *receivers = senders + (int64_t)later * places;
    memset(senders, 0, (size_t)(earlier + later) * places * sizeof *senders);
    /* How far a step along each axis moves in the two tables, where a line's places adjoin. */
    const int32_t sender_steps[][AXES] = {
        {1, places, shape[0] * shape[1]}, {0, 1, places}, {0, 0, 1}};
    const int32_t receiver_steps[][AXES] = {
        {1, 0, 0}, {places, 1, 0}, {places, shape[2] * shape[0], 1}};
    const int32_t *by_sender = sender_steps[axis], *by_receiver = receiver_steps[axis];
    for (int32_t plane = 0; plane < shape[2]; plane++)
        for (int32_t row = 0; row < shape[1]; row++) {
            int32_t *sender = senders + (plane * by_sender[2] + row * by_sender[1]);
            int32_t *receiver = receivers + (plane * by_receiver[2] + row * by_receiver[1]);
            const int32_t first = station_at(layout, (Place){{0, row, plane}});
            const int32_t step = (row + plane) % 2 ? -1 : 1;
            for (int64_t column = 0; column < shape[0]; column++) {
                sender[column * by_sender[0]] += flow->from[first + column * step];
                receiver[column * by_receiver[0]] += flow->to[first + column * step];
            }
        }
    for (int32_t number = 0; number < earlier * later; number++) {
        const Flow along = {.mode = flow->mode,
                            .from = senders + (int64_t)(number / earlier) * places,
                            .to = receivers + (int64_t)(number % earlier) * places};
        sweep(numbered_line(layout, axis, number), false, &along, messages);
        sweep(numbered_line(layout, axis, number), true, &along, messages);
    }
}

static void carry(const Layout *layout, const Flow *flow, int64_t *messages) {
    for (int axis = 0; axis < AXES; axis++)
        if (layout->shape[axis] > 1)
            carry_along(layout, axis, flow, messages);
}

/* A lone ring is a loop of neighbours; several are folded. Planes lie side by side. */
static LinkSize size(const Layout *layout, int32_t link) {
    const int axis = axis_of(layout, link);
    const Line line = numbered_line(layout, axis, 0);
    const int32_t step = axis == 2 ? (int32_t)min64(layout->shape[0], layout->shape[1]) : 1;
    const int32_t length = step * (is_closed(line) && line.places < layout->stations ? 2 : 1);
    return (LinkSize){length, length, (link - line.first_link) % line.gaps * length};
}

static Wiring wiring(const Layout *layout) {
    Wiring all = {(double)links(layout), 0};
    for (int axis = 0; axis < AXES; axis++)
        all.inputs += (double)min64(layout->shape[axis] - 1, 2);
    return all;
}

#define LINES                                                                                 \
    .links = links, .ends = ends, .next_hop = next_hop, .branches = branches, .carry = carry, \
    .size = size, .wiring = wiring, .port = port, .has_sides = true

const Topology chain_topology = {"chain", LINES};
const Topology ring_topology = {"ring", .is_closed = true, LINES};
const Topology mesh_topology = {"mesh", .has_shape = true, LINES};
const Topology torus_topology = {"torus", .has_shape = true, .is_closed = true, LINES};
