/* A switch that never blocks. Link 2s leads from station s to it, and link 2s + 1 back. */
#include "machine/topologies/topology.h"

static int64_t link_in(int64_t station) {
    return 2 * station;
}

static int64_t link_out(int64_t station) {
    return 2 * station + 1;
}

static int64_t links(const Layout *layout) {
    return link_in(layout->stations);
}

static void ends(const Layout *layout, int64_t link, int64_t stations[2]) {
    (void)layout;
    stations[link % 2] = link / 2;
    stations[1 - link % 2] = NO_STATION;
}

static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    const int32_t hub = layout->stations;
    return at == hub ? (Hop){(int32_t)link_out(to), 1, to} : (Hop){(int32_t)link_in(at), 1, hub};
}

static void carry(const Layout *layout, const Flow *flow, Load *load) {
    for (int32_t at = 0; at < layout->stations; at++) {
        const int64_t from = flow->from[at], to = flow->to[at];
        load_link(load, link_in(at), flow_between(flow->mode, from, flow->receivers - to));
        load_link(load, link_out(at), flow_between(flow->mode, flow->senders - from, to));
    }
}

const Topology crossbar_topology = {"crossbar", .links = links, .ends = ends, .next_hop = next_hop,
                                    .carry = carry};
