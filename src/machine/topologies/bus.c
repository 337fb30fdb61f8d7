/* A bus is one link that all stations share. */
#include "machine/topologies/topology.h"

static int64_t links(const Layout *layout) {
    (void)layout;
    return 1;
}

static void ends(const Layout *layout, int32_t link, int32_t stations[2]) {
    (void)layout, (void)link;
    stations[0] = stations[1] = NO_STATION;
}

static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    (void)layout, (void)at;
    return (Hop){.link = 0, .count = 1, .to = to};
}

static void branches(const Layout *layout, int32_t root, int32_t at, TakeHop *take, void *context) {
    if (at == root)
        take(context, next_hop(layout, at, EVERY_STATION));
}

static void carry(const Layout *layout, const Flow *flow, int64_t *messages) {
    for (int32_t at = 0; at < layout->stations; at++)
        *messages += flow_between(flow->mode, flow->from[at], flow->receivers - flow->to[at]);
}

/* Its wire touches every station, and a signal may have to go from corner to corner. */
static LinkSize size(const Layout *layout, int32_t link) {
    (void)link;
    const int32_t columns = side_of(layout->stations);
    const int32_t rows = (int32_t)divide_up(layout->stations, columns);
    return (LinkSize){.length = rows + columns - 2 + layout->load, .wire = layout->stations - 1};
}

static Wiring wiring(const Layout *layout) {
    return (Wiring){layout->stations, 1};
}

const Topology bus_topology = {"bus",          .is_shared = true,    .links = links,
                               .ends = ends,   .next_hop = next_hop, .branches = branches,
                               .carry = carry, .size = size,         .wiring = wiring};
