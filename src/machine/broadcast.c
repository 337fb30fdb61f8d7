/*
 * A broadcast takes the routes from its source to every place in its group, and so each link once.
 * Its tree is as large as the machine, so it is found a router at a time.
 */
#include "machine/burst.h"

enum { ANY_SIDE = -1 };

typedef struct {
    const Fabric *fabric;
    const Burst *burst;
    const Packet *multicast; /* NULL if it fills its group */
    const Message *message;
    int32_t packet, source; /* the sequencer's is PN 0 */
    int64_t latency;
    TakeCrossing *take;
    void *context;
} Broadcast;

/* This is a broadcast within one group. */
typedef struct {
    const Broadcast *broadcast;
    int level;
    int32_t group, root;
    int side; /* the only one to leave by, or ANY_SIDE */
} Spread;

static bool takes(const Broadcast *broadcast, int32_t link) {
    return !broadcast->multicast || multicast_takes(broadcast->burst, broadcast->multicast, link);
}

static void take_hop(void *context, Hop hop) {
    const Spread *spread = context;
    const Broadcast *broadcast = spread->broadcast;
    if (spread->side != ANY_SIDE && spread->side != hop.leaves)
        return;
    const Stretch stretch = hop_stretch(broadcast->fabric, spread->level, spread->group, hop);
    if (!takes(broadcast, stretch.link))
        return;
    broadcast->take(broadcast->context,
                    &(Crossing){stretch, broadcast->packet, hop.to, spread->group, spread->root,
                                hop.enters,
                                broadcast->latency + stretch_latency(broadcast->fabric, stretch)});
}

static void branch(Spread *spread, int32_t at) {
    const Fabric *fabric = spread->broadcast->fabric;
    const Layout *layout = &fabric->levels[spread->level].layout;
    const FaultyGroup *faulty = faulty_group(fabric->faults, spread->level, spread->group);
    if (faulty && faulty->detours)
        detours_branches(faulty->detours, spread->root, at, take_hop, spread);
    else if (layout->stations > 1 && !(faulty && faulty->is_alone))
        layout->topology->branches(layout, spread->root, at, take_hop, spread);
}

/* Leaves the source's own station of this level, and those of any above whose port it holds. */
static void leave(const Broadcast *broadcast, int index, int side) {
    for (; index <= broadcast->message->scope; index++) {
        const Level *level = &broadcast->fabric->levels[index];
        const int32_t station = broadcast->source / level->span, size = level->layout.stations;
        branch(&(Spread){broadcast, index, station / size, station % size, side}, station % size);
        if (fabric_port(broadcast->fabric, index, station / size, side) != station % size)
            return;
    }
}

static void reach_router(Spread *spread, int32_t at, int side);

static void reach_station(const Spread *spread, int32_t at, int side) {
    const Broadcast *broadcast = spread->broadcast;
    const Fabric *fabric = broadcast->fabric;
    const Level *level = &fabric->levels[spread->level];
    const int32_t first = spread->group * level->layout.stations, station = first + at;
    const bool is_there = station < level->stations &&
                          first_working_pn(fabric->faults, (Range){(int64_t)station * level->span,
                                                                   level->span}) != NO_PN;
    if (is_there && spread->level > 0) {
        const int32_t port = fabric_port(fabric, spread->level - 1, station, side);
        reach_router(&(Spread){broadcast, spread->level - 1, station, port, ANY_SIDE}, port, side);
    } else if (is_there && station != broadcast->message->source &&
               pn_lives(fabric->faults, station) &&
               takes(broadcast, fabric_ejection(fabric, station))) {
        broadcast->take(broadcast->context,
                        &(Crossing){port_stretch(fabric, fabric_ejection(fabric, station)),
                                    .packet = broadcast->packet, .latency = broadcast->latency});
    }
    const Range pns = fabric_pns(fabric, spread->level, spread->group);
    if (broadcast->source < pns.first || broadcast->source >= range_end(pns))
        return;
    for (int exit = 0; exit < SIDES; exit++)
        if (fabric_port(fabric, spread->level, spread->group, exit) == at)
            leave(broadcast, spread->level + 1, exit);
}

/* Returns the next station of a bus that has any use for a broadcast. Station 0 has the ports,
 * unless it is dead. */
static int64_t next_listener(const Spread *spread, int64_t station) {
    const Broadcast *broadcast = spread->broadcast;
    const Level *level = &broadcast->fabric->levels[spread->level];
    const int64_t first = (int64_t)spread->group * level->layout.stations;
    if (!broadcast->multicast ||
        faulty_group(broadcast->fabric->faults, spread->level, spread->group))
        return station + 1;
    const int64_t pn = min64((first + station + 1) * level->span, broadcast->fabric->pns);
    const Range users = multicast_users_from(broadcast->burst, broadcast->multicast, (int32_t)pn);
    return users.count > 0 ? users.first / level->span - first : level->layout.stations;
}

static void reach_router(Spread *spread, int32_t at, int side) {
    const int32_t stations = spread->broadcast->fabric->levels[spread->level].layout.stations;
    if (at == EVERY_STATION) {
        for (int64_t station = 0; station < stations; station = next_listener(spread, station))
            if (station != spread->root)
                reach_station(spread, (int32_t)station, side);
        return;
    }
    branch(spread, at);
    if (at < stations)
        reach_station(spread, at, side);
}

void broadcast_branch(const Burst *burst, const Crossing *crossed, TakeCrossing *take,
                      void *context) {
    const Fabric *fabric = burst->fabric;
    const Packet *packet = &burst->packets[crossed->packet];
    const Message *message = &packet->message;
    const int32_t source = message->source == SEQUENCER ? 0 : message->source;
    const Broadcast broadcast = {fabric,
                                 burst,
                                 is_multicast(packet) ? packet : NULL,
                                 message,
                                 crossed->packet,
                                 source,
                                 crossed->latency,
                                 take,
                                 context};
    if (crossed->stretch.level < fabric->count) {
        reach_router(
            &(Spread){&broadcast, crossed->stretch.level, crossed->group, crossed->root, ANY_SIDE},
            crossed->next, crossed->enters);
    } else if (!fabric_is_ejection(fabric, crossed->stretch.link)) {
        const int32_t size = fabric->levels[0].layout.stations;
        reach_router(&(Spread){&broadcast, 0, source / size, source % size, ANY_SIDE},
                     source % size, 0);
    }
}
