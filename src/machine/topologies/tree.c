/* A binary tree of the stations themselves: 0 is the root, and s has children 2s + 1 and 2s + 2. */
#include "machine/topologies/topology.h"

static int32_t link_up(int32_t child) {
    return 2 * child - 2;
}

static int32_t link_down(int32_t child) {
    return 2 * child - 1;
}

static int64_t links(const Layout *layout) {
    return link_up(layout->stations);
}

static void ends(const Layout *layout, int64_t link, int64_t stations[2]) {
    (void)layout;
    const int32_t child = (int32_t)(link / 2 + 1);
    stations[link % 2] = child;
    stations[1 - link % 2] = tree_parent(child);
}

/* Counted from 1, a station's number begins with the bits of each station above it. */
static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    (void)layout;
    const int deeper = bits_for(to + 1) - bits_for(at + 1);
    if (deeper <= 0 || (to + 1) >> deeper != at + 1)
        return (Hop){.link = link_up(at), .count = 1, .to = tree_parent(at)};
    const int32_t child = ((to + 1) >> (deeper - 1)) - 1;
    return (Hop){.link = link_down(child), .count = 1, .to = child};
}

typedef struct {
    int64_t senders, receivers;
} Subtree;

static Subtree carry_below(const Layout *layout, const Flow *flow, int32_t top, Load *load) {
    Subtree all = {flow->from[top], flow->to[top]};
    for (int32_t child = 2 * top + 1; child <= 2 * top + 2 && child < layout->stations; child++) {
        const Subtree below = carry_below(layout, flow, child, load);
        load_link(load, link_up(child),
                  flow_between(flow->mode, below.senders, flow->receivers - below.receivers));
        load_link(load, link_down(child),
                  flow_between(flow->mode, flow->senders - below.senders, below.receivers));
        all.senders += below.senders;
        all.receivers += below.receivers;
    }
    return all;
}

static void carry(const Layout *layout, const Flow *flow, Load *load) {
    carry_below(layout, flow, 0, load);
}

const Topology tree_topology = {"tree", .links = links, .ends = ends, .next_hop = next_hop,
                                .carry = carry};
