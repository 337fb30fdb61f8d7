/* One link that all stations share. */
#include "machine/topologies/topology.h"

static int64_t links(const Layout *layout) {
    (void)layout;
    return 1;
}

static void ends(const Layout *layout, int64_t link, int64_t stations[2]) {
    (void)layout, (void)link;
    stations[0] = stations[1] = NO_STATION;
}

static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    (void)layout, (void)at;
    return (Hop){.link = 0, .count = 1, .to = to};
}

/* A wire adds nothing up, so each station's sums take their own turns. */
static void carry(const Layout *layout, const Flow *flow, Load *load) {
    int64_t messages = 0;
    for (int32_t at = 0; at < layout->stations; at++)
        messages += flow_between(flow->mode, flow->from[at], flow->receivers - flow->to[at]);
    load_link(load, 0, messages);
}

const Topology bus_topology = {"bus", .links = links, .ends = ends, .next_hop = next_hop,
                               .carry = carry};
