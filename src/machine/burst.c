#include "machine/burst.h"

#include <string.h>

#include "base/hash.h"

enum { KNOWN_ROUTES = 2048, MOST_KNOWN_STRETCHES = 9 };

struct KnownRoute {
    int32_t source, destination, count;
    Stretch stretches[MOST_KNOWN_STRETCHES];
};

Status burst_remember_routes(Burst *burst) {
    return ARENA_NEW(burst->arena, burst->routes, KNOWN_ROUTES);
}

Status burst_reserve(Burst *burst, int64_t packets) {
    TRY(ARENA_RESERVE(burst->arena, burst->packets, burst->room, packets));
    return ARENA_RESERVE(burst->arena, burst->stretches, burst->stretch_room, packets);
}

Status burst_add(Burst *burst, Message message, const Stretch *stretches, int count) {
    const int64_t stretch_count = (int64_t)burst->stretch_count + count;
    if (stretch_count > INT32_MAX)
        return INVALID("one step has more packets than can be routed at once");
    TRY(ARENA_RESERVE(burst->arena, burst->packets, burst->room, burst->count + 1));
    TRY(ARENA_RESERVE(burst->arena, burst->stretches, burst->stretch_room, stretch_count));
    for (int at = 0; at < count; at++) /* too few to be worth a call of memcpy */
        burst->stretches[burst->stretch_count + at] = stretches[at];
    burst->packets[burst->count++] = (Packet){message, burst->stretch_count, (int32_t)stretch_count,
                                              .first_waiter = NO_PACKET, .next_waiter = NO_PACKET};
    burst->stretch_count = (int32_t)stretch_count;
    return PNSIM_OK;
}

Status burst_send(Burst *burst, Message message) {
    const Fabric *fabric = burst->fabric;
    if (message.scope != UNICAST) {
        burst->broadcasts++;
        const Stretch injection = port_stretch(fabric, fabric_injection(fabric, message.source));
        return burst_add(burst, message, &injection, 1);
    }
    KnownRoute *known =
        burst->routes
            ? &burst->routes[hash_term(message.source, message.destination) % KNOWN_ROUTES]
            : NULL;
    if (known && known->count > 0 && known->source == message.source &&
        known->destination == message.destination)
        return burst_add(burst, message, known->stretches, known->count);
    Route route;
    route_message(fabric, message.source, message.destination, &route);
    if (known && route.count <= MOST_KNOWN_STRETCHES) {
        known->source = message.source;
        known->destination = message.destination;
        known->count = route.count;
        memcpy(known->stretches, route.stretches, route.count * sizeof(Stretch));
    }
    return burst_add(burst, message, route.stretches, route.count);
}

void burst_await(Burst *burst, int32_t packet, int32_t waiter) {
    burst->packets[packet].first_waiter = waiter;
    for (; waiter != NO_PACKET; waiter = burst->packets[waiter].next_waiter)
        burst->packets[waiter].waits++;
}
