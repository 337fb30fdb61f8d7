#include "machine/route.h"

/* This is a PN's station at each level, and that station's group. */
typedef struct {
    int32_t group, station;
} Address;

/* Gives the highest level at which two PNs differ, or -1. */
static int find_addresses(const Fabric *fabric, uint32_t a, uint32_t b, Address *from,
                          Address *to) {
    int level = 0;
    for (; a != b; level++) {
        const uint32_t size = fabric->levels[level].layout.stations;
        from[level] = (Address){(int32_t)(a / size), (int32_t)(a % size)};
        to[level] = (Address){(int32_t)(b / size), (int32_t)(b % size)};
        a /= size;
        b /= size;
    }
    return level - 1;
}

/* Gives the side by which the leg enters its last station; `side` for an empty leg. */
static int follow(const Fabric *fabric, Leg leg, int side, Route *route) {
    if (leg.from == leg.to)
        return side;
    route->legs[route->leg_count++] = leg;
    for (Hop hop = {.to = leg.from}; hop.to != leg.to;) {
        const Hop last = hop;
        hop = fabric_next_hop(fabric, leg.level, leg.group, leg.from, last.to, leg.to);
        if (fabric->faults && route->count == MOST_STRETCHES - 1) {
            fabric->faults->is_too_winding = true;
            break;
        }
        Stretch *stretch = &route->stretches[route->count++];
        *stretch = hop_stretch(fabric, leg.level, leg.group, hop);
        if (last.wraps && last.leaves == hop.leaves)
            stretch->channels = CHANNELS_HIGH;
        side = hop.enters;
    }
    return side;
}

/* Crosses no level below `lowest`, unless the two PNs share a chip. */
static void add_legs(const Fabric *fabric, int32_t source, int32_t destination, int lowest,
                     Route *route) {
    Address from[MOST_LEVELS], to[MOST_LEVELS];
    const int top = find_addresses(fabric, source, destination, from, to);
    if (top < 0)
        return;
    lowest = top < lowest ? top : lowest;
    int32_t exits[MOST_LEVELS];
    exits[top] = to[top].station;
    for (int index = top, side = 0; index > lowest; index--) {
        const Address own = from[index];
        if (own.station != exits[index])
            side = fabric_next_hop(fabric, index, own.group, own.station, own.station, exits[index])
                       .leaves;
        exits[index - 1] = fabric_port(fabric, index - 1, from[index - 1].group, side);
    }
    int side = 0;
    for (int index = lowest; index <= top; index++)
        side = follow(fabric, (Leg){index, from[index].group, from[index].station, exits[index]},
                      side, route);
    for (int index = top - 1; index >= lowest; index--) {
        const int32_t entry = fabric_port(fabric, index, to[index].group, side);
        side = follow(fabric, (Leg){index, to[index].group, entry, to[index].station}, side, route);
    }
}

void route_message(const Fabric *fabric, int32_t source, int32_t destination, Route *route) {
    route->leg_count = route->count = 0;
    route->stretches[route->count++] = port_stretch(fabric, fabric_injection(fabric, source));
    add_legs(fabric, source == SEQUENCER ? 0 : source, destination == SEQUENCER ? 0 : destination,
             0, route);
    route->stretches[route->count++] = port_stretch(fabric, fabric_ejection(fabric, destination));
}

void route_hand_over(const Fabric *fabric, int32_t source, int32_t destination, Route *route) {
    route->leg_count = route->count = 0;
    add_legs(fabric, source, destination, 1, route);
}

int64_t route_latency(const Fabric *fabric, const Route *route) {
    int64_t latency = 0;
    for (const Stretch *at = route->stretches; at < route->stretches + route->count; at++)
        latency += stretch_latency(fabric, *at);
    return latency;
}

int32_t route_take_lag(const Fabric *fabric, const Route *route, int64_t *lag) {
    const Level *chip = &fabric->levels[0];
    for (const Stretch *at = route->stretches; at < route->stretches + route->count; at++) {
        const LinkSize size = long_link_size(chip, at->link);
        const int64_t length = (int64_t)at->count * size.length;
        *lag +=
            length * chip->ripple - cycles_passed(chip->ripple, size.start, length) * CYCLE_PARTS;
    }
    const int64_t cycles = max64(*lag, 0) / CYCLE_PARTS;
    *lag -= cycles * CYCLE_PARTS;
    return (int32_t)cycles;
}

bool relay_may_lag(const Fabric *fabric, const Transfer *transfer) {
    const Level *chip = &fabric->levels[0];
    if (!is_relay(transfer->pattern) || chip->ripple == 0)
        return false;
    if (transfer->pattern >= SEND_ALONG_ROWS)
        return chip->layout.topology != &mesh_topology || chip->layout.shape[2] > 1 ||
               !(transfer->per_level || fabric->grid_is_tiled);
    return chip->layout.topology !=
           (transfer->pattern == SEND_ALONG_TREE ? &tree_topology : &chain_topology);
}

int64_t hand_over_latency(const Fabric *fabric, int32_t source, int32_t destination,
                          int64_t rippled) {
    Route route;
    route_hand_over(fabric, source, destination, &route);
    const bool crosses = route.count == 0 || route.stretches[0].level > 0;
    return route_latency(fabric, &route) +
           (crosses ? 0 : cycles_passed(fabric->compare_ripple, rippled, 1));
}

int64_t port_pn(const Fabric *fabric, int level, int32_t station, int side) {
    int64_t number = station;
    while (level-- > 0) {
        const int32_t group = (int32_t)min64(number, fabric->levels[level].groups - 1);
        number = number * fabric->levels[level].layout.stations +
                 fabric_port(fabric, level, group, side);
    }
    return number;
}
