/* The stations themselves form a binary tree: 0 is the root, and s has 2s + 1 and 2s + 2 below. */
#include "machine/topologies/topology.h"

static Hop up_from(int32_t child) {
    return (Hop){.link = 2 * child - 2, .count = 1, .to = tree_parent(child)};
}

static Hop down_to(int32_t child) {
    return (Hop){.link = 2 * child - 1, .count = 1, .to = child};
}

static int64_t links(const Layout *layout) {
    return up_from(layout->stations).link;
}

static void ends(const Layout *layout, int32_t link, int32_t stations[2]) {
    (void)layout;
    const int32_t child = link / 2 + 1;
    stations[link % 2] = child;
    stations[1 - link % 2] = tree_parent(child);
}

/* Counted from 1, a station's number begins with the bits of each station above it. */
static bool is_within(int32_t station, int32_t top) {
    const int deeper = bits_for(station + 1) - bits_for(top + 1);
    return deeper >= 0 && (station + 1) >> deeper == top + 1;
}

static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    (void)layout;
    if (!is_within(to, at))
        return up_from(at);
    return down_to(is_within(to, 2 * at + 1) ? 2 * at + 1 : 2 * at + 2);
}

static void branches(const Layout *layout, int32_t root, int32_t at, TakeHop *take, void *context) {
    if (at > 0 && is_within(root, at))
        take(context, up_from(at));
    for (int32_t child = 2 * at + 1; child <= 2 * at + 2 && child < layout->stations; child++)
        if (!is_within(root, child))
            take(context, down_to(child));
}

typedef struct {
    int64_t senders, receivers;
} Subtree;

static int64_t between(FlowMode mode, int64_t senders, int64_t receivers) {
    return flow_between(mode, mode == FLOW_SUMS ? senders > 0 : senders, receivers);
}

static Subtree carry_below(const Layout *layout, const Flow *flow, int32_t top, int64_t *messages) {
    Subtree all = {flow->from[top], flow->to[top]};
    for (int32_t child = 2 * top + 1; child <= 2 * top + 2 && child < layout->stations; child++) {
        const Subtree below = carry_below(layout, flow, child, messages);
        messages[up_from(child).link] +=
            between(flow->mode, below.senders, flow->receivers - below.receivers);
        messages[down_to(child).link] +=
            between(flow->mode, flow->senders - below.senders, below.receivers);
        all.senders += below.senders;
        all.receivers += below.receivers;
    }
    return all;
}

static void carry(const Layout *layout, const Flow *flow, int64_t *messages) {
    carry_below(layout, flow, 0, messages);
}

/* In an H-tree, links halve at every second depth, from a quarter of the side. */
static LinkSize size(const Layout *layout, int32_t link) {
    const int depth = bits_for(link / 2 + 2) - 1;
    const int32_t side = side_of(layout->stations);
    int32_t start = 0, length = 0;
    for (int above = 1; above <= depth; above++) {
        start += length;
        length = ((side - 1) >> (above + 3) / 2) + 1;
    }
    return (LinkSize){length, length, start};
}

static Wiring wiring(const Layout *layout) {
    return (Wiring){(double)links(layout), 3};
}

const Topology tree_topology = {
    "tree",         .links = links, .ends = ends,    .next_hop = next_hop, .branches = branches,
    .carry = carry, .size = size,   .wiring = wiring};
