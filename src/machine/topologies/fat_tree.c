/*
 * Tiers of switches stand above the stations, each switch over `radix` routers of the tier below. A
 * link carries as many flits per cycle as there are places for stations beneath it, so the tree
 * never blocks. A crossbar is a fat tree of one switch. Link 2r leads up from router r, and 2r + 1
 * down.
 */
#include "machine/topologies/topology.h"

typedef struct {
    int32_t first, count; /* of its routers */
    int64_t span;         /* the places for stations beneath each */
} Tier;

static int32_t radix_of(const Layout *layout) {
    return layout->topology->has_radix ? layout->radix : layout->stations;
}

static Tier tier_above(const Layout *layout, Tier tier) {
    const int32_t radix = radix_of(layout);
    return (Tier){tier.first + tier.count, (tier.count + radix - 1) / radix, tier.span * radix};
}

/* Also gives the tier below it, for a switch. */
static Tier tier_of(const Layout *layout, int32_t router, Tier *below) {
    Tier tier = *below = (Tier){0, layout->stations, 1};
    for (; tier.count > 1 && router >= tier.first + tier.count; tier = tier_above(layout, tier))
        *below = tier;
    return tier;
}

static bool is_above(Tier tier, int32_t router, int32_t station) {
    return station / tier.span == router - tier.first;
}

static Hop up_from(const Layout *layout, Tier tier, int32_t router) {
    const int32_t parent = tier.first + tier.count + (router - tier.first) / radix_of(layout);
    return (Hop){.link = 2 * router, .count = 1, .to = parent};
}

static Hop down_to(int32_t router) {
    return (Hop){.link = 2 * router + 1, .count = 1, .to = router};
}

static int64_t links(const Layout *layout) {
    return 2 * (int64_t)tier_of(layout, INT32_MAX, &(Tier){0}).first;
}

static void ends(const Layout *layout, int32_t link, int32_t stations[2]) {
    stations[link % 2] = link / 2 < layout->stations ? link / 2 : NO_STATION;
    stations[1 - link % 2] = NO_STATION;
}

static Hop next_hop(const Layout *layout, int32_t at, int32_t to) {
    Tier below;
    const Tier tier = tier_of(layout, at, &below);
    return is_above(tier, at, to) ? down_to(below.first + (int32_t)(to / below.span))
                                  : up_from(layout, tier, at);
}

static void branches(const Layout *layout, int32_t root, int32_t at, TakeHop *take, void *context) {
    Tier below;
    const Tier tier = tier_of(layout, at, &below);
    if (tier.count > 1 && is_above(tier, at, root))
        take(context, up_from(layout, tier, at));
    if (at < layout->stations)
        return;
    const int32_t first = below.first + (at - tier.first) * radix_of(layout);
    for (int32_t child = first; child < min64(first + radix_of(layout), tier.first); child++)
        if (!is_above(below, child, root))
            take(context, down_to(child));
}

/* A switch adds nothing up, so sums load it as pairs do. */
static void carry(const Layout *layout, const Flow *flow, int64_t *messages) {
    for (Tier tier = {0, layout->stations, 1}; tier.count > 1; tier = tier_above(layout, tier))
        for (int64_t index = 0; index < tier.count; index++) {
            const int64_t end = min64((index + 1) * tier.span, layout->stations);
            int64_t senders = 0, receivers = 0, *up = messages + 2 * (tier.first + index);
            for (int64_t station = index * tier.span; station < end; station++) {
                senders += flow->from[station];
                receivers += flow->to[station];
            }
            up[0] += flow_between(flow->mode, senders, flow->receivers - receivers);
            up[1] += flow_between(flow->mode, flow->senders - senders, receivers);
        }
}

static int32_t port(const Layout *layout, int side) {
    return (int32_t)split_start(layout->stations, SIDES, side);
}

static int32_t capacity(const Layout *layout, int32_t link) {
    return (int32_t)tier_of(layout, link / 2, &(Tier){0}).span;
}

/* A switch lies in the middle of the square of stations beneath it, half a side from most. */
static LinkSize size(const Layout *layout, int32_t link) {
    int32_t below = 0, length = 0;
    for (Tier tier = {0, layout->stations, 1}; tier.count > 1 && tier.first <= link / 2;) {
        tier = tier_above(layout, tier);
        below += length;
        length = (side_of(min64(tier.span, layout->stations)) + 1) / 2;
    }
    /* In a crossbar, every link down follows one link up. */
    return (LinkSize){length, length, layout->topology->has_radix ? below : link % 2 * length};
}

static Wiring wiring(const Layout *layout) {
    Wiring all = {0, (double)min64(radix_of(layout), layout->stations)};
    for (Tier tier = {0, layout->stations, 1}; tier.count > 1; tier = tier_above(layout, tier))
        all.ends += 2 * (double)tier.count * (double)tier.span;
    return all;
}

#define SWITCHES                                                                              \
    .links = links, .ends = ends, .next_hop = next_hop, .branches = branches, .carry = carry, \
    .size = size, .wiring = wiring, .port = port

const Topology crossbar_topology = {"crossbar", SWITCHES};
const Topology fat_tree_topology = {"fat-tree", .has_radix = true, SWITCHES, .capacity = capacity};
