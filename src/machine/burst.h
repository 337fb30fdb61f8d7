/* A burst is the packets of one step, with their routes. They are ready together, in this order. */
#ifndef MACHINE_BURST_H
#define MACHINE_BURST_H

#include "machine/route.h"
#include "machine/tally.h"

enum { NO_PACKET = -1 };

typedef struct {
    Message message;
    int32_t first_stretch, end_stretch; /* of a broadcast, its injection; see multicast.c */
    /* A packet of a relay or a sum leaves when the heads of `waits` others have arrived. */
    int32_t waits;
    int32_t first_waiter, next_waiter; /* those that wait for it; the next that waits as it does */
    int32_t delay;                     /* cycles from then until it leaves */
    bool arrives_whole;                /* its waiters need its tail too */
} Packet;

typedef struct KnownRoute KnownRoute;

/* It starts as {fabric, arena}. */
typedef struct {
    const Fabric *fabric;
    Arena *arena;
    int address_bits; /* that each packet carries beside its message */
    Packet *packets;
    Stretch *stretches;
    int32_t count, broadcasts, stretch_count;
    bool is_collective; /* a relay or a sum, which has buffers of its own */
    int64_t room, stretch_room;
    Tally allowed;      /* for finding the links of a multicast */
    KnownRoute *routes; /* or NULL */
} Burst;

static inline void burst_clear(Burst *burst) {
    burst->count = burst->broadcasts = burst->stretch_count = burst->address_bits = 0;
    burst->is_collective = false;
}

/* Makes room at once, for a burst that is known to be large. */
Status burst_reserve(Burst *burst, int64_t packets);

/* Makes it remember recent routes, which pays where it is filled again and again. */
Status burst_remember_routes(Burst *burst);

/* Adds a packet that takes these stretches. Its number is burst->count - 1. */
Status burst_add(Burst *burst, Message message, const Stretch *stretches, int count);

/* Adds a packet from port to port, or a broadcast. */
Status burst_send(Burst *burst, Message message);

/* Adds a broadcast that takes only the routes to its users. Its scope must hold them all. */
Status burst_multicast(Burst *burst, Message message, Users users);

static inline bool is_multicast(const Packet *packet) {
    return packet->message.scope != UNICAST && packet->end_stretch > packet->first_stretch + 1;
}

/* Says whether a multicast may take a link or a port. */
bool multicast_takes(const Burst *burst, const Packet *packet, int32_t link);

/* Returns the first run of a multicast's users from `pn` on, or an empty one after the last PN. */
Range multicast_users_from(const Burst *burst, const Packet *packet, int32_t pn);

/* Makes `waiter`, and those after it in its list, wait for `packet`. */
void burst_await(Burst *burst, int32_t packet, int32_t waiter);

/* A crossing is a packet on a stretch of its way. */
typedef struct {
    Stretch stretch;
    int32_t packet;
    /* A unicast keeps the number of its next stretch here, and a broadcast its next router. */
    int32_t next;
    int32_t group, root; /* of a broadcast: the group that it crosses, and where it came in */
    uint8_t enters;
    int64_t latency; /* of its route so far, this stretch included */
} Crossing;

typedef void TakeCrossing(void *context, const Crossing *crossing);

static inline Crossing burst_start(const Burst *burst, int32_t packet) {
    const int32_t first = burst->packets[packet].first_stretch;
    return (Crossing){burst->stretches[first], packet, first + 1,
                      .latency = stretch_latency(burst->fabric, burst->stretches[first])};
}

/* Moves a unicast on to its next stretch; false at its end. */
static inline bool crossing_advance(const Burst *burst, Crossing *crossing) {
    if (crossing->next == burst->packets[crossing->packet].end_stretch)
        return false;
    crossing->stretch = burst->stretches[crossing->next++];
    crossing->latency += stretch_latency(burst->fabric, crossing->stretch);
    return true;
}

static inline bool is_broadcast(const Burst *burst, const Crossing *crossing) {
    return burst->broadcasts > 0 && burst->packets[crossing->packet].message.scope != UNICAST;
}

/* Hands over each link or port that a broadcast takes next, the one straight ahead first. */
void broadcast_branch(const Burst *burst, const Crossing *crossed, TakeCrossing *take,
                      void *context);

static inline int64_t crossing_flits(const Burst *burst, const Crossing *crossing) {
    return level_flits(&burst->fabric->levels[crossing->stretch.level],
                       burst->packets[crossing->packet].message.bits + burst->address_bits);
}

#endif
