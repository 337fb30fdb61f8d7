/*
 * A multicast is a broadcast that keeps to the routes to its users. After its injection port, its
 * stretches are the runs of links and ports that it may take, in ascending order.
 */
#include "machine/burst.h"

static void allow_route(Burst *burst, int32_t source, int32_t user) {
    Route route;
    route_message(burst->fabric, source, user, &route);
    for (const Stretch *at = route.stretches + 1; at < route.stretches + route.count - 1; at++)
        tally_add(&burst->allowed, (Range){at->link, at->count}, 1);
}

/* A chip that is full of users needs only one route, since all its links lead to some. */
static void allow_routes(Burst *burst, int32_t source, Range users) {
    const Fabric *fabric = burst->fabric;
    const Level *chips = fabric->levels;
    const int32_t size = chips->layout.stations;
    for (int32_t pn = (int32_t)users.first; pn < range_end(users);) {
        const bool fills_chip = pn % size == 0 && pn + size <= range_end(users);
        if (fills_chip ? router_works(fabric->faults, pn) : pn_lives(fabric->faults, pn))
            allow_route(burst, source, pn);
        if (fills_chip)
            tally_add(&burst->allowed,
                      (Range){chips->first_link + pn / size * chips->links, chips->links}, 1);
        pn += fills_chip ? size : 1;
    }
    const int32_t first_port = fabric_injection(fabric, (int32_t)users.first);
    tally_add(&burst->allowed, (Range){first_port, 2 * users.count}, 1);
}

/* A failure to make room is left in the arena. */
static void keep_run(void *context, Range links, int64_t routes) {
    (void)routes;
    Burst *burst = context;
    Packet *packet = &burst->packets[burst->count - 1];
    Stretch *last = &burst->stretches[packet->end_stretch - 1];
    if (packet->end_stretch > packet->first_stretch + 1 &&
        last->link + last->count == links.first) {
        last->count += (int32_t)links.count;
    } else if (ARENA_RESERVE(burst->arena, burst->stretches, burst->stretch_room,
                             burst->stretch_count + 1) == PNSIM_OK) {
        burst->stretches[burst->stretch_count] =
            (Stretch){.link = (int32_t)links.first, .count = (int32_t)links.count};
        packet->end_stretch = ++burst->stretch_count;
    }
}

Status burst_multicast(Burst *burst, Message message, Users users) {
    TRY(burst_send(burst, message));
    if (users.count == 0)
        return PNSIM_OK;
    if (!burst->allowed.groups)
        TRY(tally_create(fabric_links_and_ports(burst->fabric), burst->arena, &burst->allowed));
    for (const Range *run = users.runs; run < users.runs + users.count; run++)
        allow_routes(burst, message.source, *run);
    tally_drain(&burst->allowed, keep_run, burst);
    return arena_status(burst->arena);
}

/* Returns the first of the packet's runs that ends after this link, or the end of them all. */
static const Stretch *run_reaching(const Burst *burst, const Packet *packet, int32_t link) {
    int32_t low = packet->first_stretch + 1, high = packet->end_stretch;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if (burst->stretches[middle].link + burst->stretches[middle].count > link)
            high = middle;
        else
            low = middle + 1;
    }
    return &burst->stretches[low];
}

bool multicast_takes(const Burst *burst, const Packet *packet, int32_t link) {
    const Stretch *run = run_reaching(burst, packet, link);
    return run < burst->stretches + packet->end_stretch && run->link <= link;
}

Range multicast_users_from(const Burst *burst, const Packet *packet, int32_t pn) {
    const Fabric *fabric = burst->fabric;
    const Stretch *run = run_reaching(burst, packet, fabric_injection(fabric, pn));
    if (run == burst->stretches + packet->end_stretch)
        return (Range){fabric->pns, 0};
    const int64_t first = max64((run->link - fabric->links) / 2, pn);
    return (Range){first, (run->link + run->count - fabric->links) / 2 - first};
}
