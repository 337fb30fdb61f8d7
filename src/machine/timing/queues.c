/*
 * Links and ports are unlimited queues. A packet's head takes a link once the packets before it
 * have, and holds it for its flits. Its tail follows no sooner than it left the link before.
 */
#include <string.h>

#include "machine/timing/calendar.h"
#include "machine/timing/timing.h"

enum { NO_TRAVELLER = -1 };

typedef struct {
    int64_t free_from;
    int32_t flits_taken; /* in that cycle, of a link that carries several */
    uint32_t burst;      /* that last used it, so that no queue needs clearing */
} Queue;

typedef struct {
    int64_t head, tail; /* the cycles by which the first and the last flit are at a router */
} Progress;

/* This is a unicast before the next link of its crossing, or a broadcast after its own link. */
typedef struct {
    Crossing crossing;
    Progress at;
    int64_t flits;
    int32_t next_spare;
} Traveller;

/* A packet of a relay or a sum, that waits for several others, until all have arrived. */
typedef struct {
    Progress at;
    int32_t waits;
} Waiter;

typedef struct {
    const Burst *burst;
    const Level *levels;
    Usage *usage;
    Queue *queues;
    uint32_t bursts;
    uint64_t *joins; /* a bit for each link at which a stretch of this burst begins */
    Traveller *travellers;
    Waiter *waiters;
    int64_t room, waiter_room;
    int32_t used, spare;
    Progress branching;
    Calendar calendar;
} Queues;

static Status create(const Fabric *fabric, Arena *arena, void **state) {
    Queues *queues;
    TRY(ARENA_NEW(arena, queues, 1));
    queues->calendar.arena = arena;
    *state = queues;
    TRY(ARENA_NEW(arena, queues->joins, fabric_links_and_ports(fabric) / 64 + 1));
    return ARENA_NEW(arena, queues->queues, fabric_links_and_ports(fabric));
}

/* Whether a packet waits is hard to foresee, so nothing here branches on it. */
static inline Progress cross(Queues *queues, int index, int32_t link, int64_t flits, Progress at) {
    const Level *level = &queues->levels[index];
    Queue *queue = &queues->queues[link];
    const int64_t is_unused = queue->burst != queues->bursts;
    const int64_t free_from = queue->free_from | -is_unused; /* which makes it -1 */
    const int64_t start = max64(at.head, free_from), capacity = level_capacity(level, link);
    usage_queue(queues->usage, index, link, (start - at.head) * capacity);
    queue->burst = queues->bursts;
    if (capacity == 1) {
        queue->free_from = start + flits;
    } else {
        const int64_t taken = flits + (free_from < at.head ? 0 : queue->flits_taken);
        queue->free_from = start + taken / capacity;
        queue->flits_taken = (int32_t)(taken % capacity);
    }
    const int64_t latency = links_latency(level, link, 1);
    return (Progress){start + latency, max64(at.tail, start + flits) + latency};
}

/* Where no stretch begins, packets come only from the link before, in order, and so never wait. */
static inline int32_t links_without_queues(const Queues *queues, int32_t first, int32_t count) {
    if (queues->burst->broadcasts > 0)
        return 0;
    int32_t passed = 0;
    while (passed < count) {
        const uint32_t link = (uint32_t)(first + passed);
        const uint64_t ahead = queues->joins[link / 64] >> link % 64;
        passed += ahead ? __builtin_ctzll(ahead) : 64 - (int32_t)(link % 64);
        if (ahead)
            break;
    }
    return passed < count ? passed : count;
}

/* This may move the other travellers. */
static inline void set_out(Queues *queues, const Crossing *crossing, Progress at, int64_t flits) {
    int32_t number = queues->spare;
    if (number != NO_TRAVELLER)
        queues->spare = queues->travellers[number].next_spare;
    else if (ARENA_RESERVE(queues->calendar.arena, queues->travellers, queues->room,
                           queues->used + 1) == PNSIM_OK)
        number = queues->used++;
    else
        return;
    Traveller *traveller = &queues->travellers[number];
    traveller->crossing = *crossing;
    traveller->at = at;
    traveller->flits = flits;
    calendar_add(&queues->calendar, at.head, number);
}

static inline void retire(Queues *queues, int32_t number) {
    queues->travellers[number].next_spare = queues->spare;
    queues->spare = number;
}

static FLATTENED void take_branch(void *context, const Crossing *crossing) {
    Queues *queues = context;
    const int64_t flits = crossing_flits(queues->burst, crossing);
    usage_cross(queues->usage, crossing, flits);
    const Progress at =
        cross(queues, crossing->stretch.level, crossing->stretch.link, flits, queues->branching);
    usage_arrive(queues->usage, at.tail);
    if (!fabric_is_ejection(queues->burst->fabric, crossing->stretch.link))
        set_out(queues, crossing, at, flits);
}

static void move_broadcast(Queues *queues, int32_t number) {
    const Crossing crossed = queues->travellers[number].crossing;
    queues->branching = queues->travellers[number].at;
    retire(queues, number);
    broadcast_branch(queues->burst, &crossed, take_branch, queues);
}

/* Only its own source's packets come to an injection port, so it is crossed at once, in order. */
static void release(Queues *queues, int32_t packet, Progress at) {
    const Burst *burst = queues->burst;
    Crossing crossing = burst_start(burst, packet);
    at.head += burst->packets[packet].delay;
    at.tail += burst->packets[packet].delay;
    if (is_broadcast(burst, &crossing)) {
        queues->branching = at;
        take_branch(queues, &crossing);
        return;
    }
    int64_t flits = crossing_flits(burst, &crossing);
    if (!burst->is_collective) {
        at = cross(queues, crossing.stretch.level, crossing.stretch.link, flits, at);
        crossing_advance(burst, &crossing);
        flits = crossing_flits(burst, &crossing);
    }
    set_out(queues, &crossing, at, flits);
}

static void deliver(Queues *queues, const Packet *packet, Progress at) {
    usage_arrive(queues->usage, at.tail);
    for (int32_t next = packet->first_waiter; next != NO_PACKET;
         next = queues->burst->packets[next].next_waiter) {
        Waiter *waiter =
            queues->burst->packets[next].waits > 1 ? &queues->waiters[next] : &(Waiter){.waits = 1};
        waiter->at.head = max64(waiter->at.head, packet->arrives_whole ? at.tail : at.head);
        waiter->at.tail = max64(waiter->at.tail, at.tail);
        if (--waiter->waits == 0)
            release(queues, next, waiter->at);
    }
}

/* Goes on for as long as no other packet can be due first. */
static void move_unicast(Queues *queues, int32_t number) {
    const Burst *burst = queues->burst;
    Traveller *traveller = &queues->travellers[number];
    Stretch *stretch = &traveller->crossing.stretch;
    Calendar *calendar = &queues->calendar;
    Progress at = traveller->at;
    do {
        const int32_t link = stretch->link, rest = stretch->count - 1;
        at = cross(queues, stretch->level, link, traveller->flits, at);
        if (rest > 0) {
            const int32_t passed = links_without_queues(queues, link + 1, rest);
            const int64_t latency =
                links_latency(&queues->levels[stretch->level], link + 1, passed);
            at = (Progress){at.head + latency, at.tail + latency};
            stretch->link = link + 1 + passed;
            stretch->count = rest - passed;
            if (passed < rest)
                continue;
        }
        const Packet *packet = &burst->packets[traveller->crossing.packet];
        if (traveller->crossing.next == packet->end_stretch) {
            retire(queues, number);
            deliver(queues, packet, at);
            return;
        }
        *stretch = burst->stretches[traveller->crossing.next++];
        traveller->flits = level_flits(&queues->levels[stretch->level],
                                       packet->message.bits + burst->address_bits);
    } while (at.head == calendar->now || calendar->pending == 0);
    traveller->at = at;
    calendar_add(calendar, at.head, number);
}

static FLATTENED Status run(void *state, const Burst *burst, Usage *usage) {
    Queues *queues = state;
    const int64_t waiters = burst->is_collective ? burst->count : 0;
    TRY(ARENA_RESERVE(queues->calendar.arena, queues->waiters, queues->waiter_room, waiters));
    if (++queues->bursts == 0)
        memset(queues->queues, 0, fabric_links_and_ports(burst->fabric) * sizeof(Queue));
    queues->burst = burst;
    queues->usage = usage;
    queues->levels = burst->fabric->levels;
    queues->used = 0;
    queues->spare = NO_TRAVELLER;
    const Stretch *const end = burst->stretches + burst->stretch_count;
    for (const Stretch *stretch = burst->stretches; stretch < end; stretch++)
        queues->joins[(uint32_t)stretch->link / 64] |= UINT64_C(1) << (uint32_t)stretch->link % 64;
    for (int32_t packet = 0; packet < burst->count; packet++) {
        if (burst->packets[packet].waits > 1)
            queues->waiters[packet] = (Waiter){.waits = burst->packets[packet].waits};
        else if (burst->packets[packet].waits == 0)
            release(queues, packet, (Progress){0});
    }
    for (int32_t number; calendar_take(&queues->calendar, &number);) {
        if (is_broadcast(burst, &queues->travellers[number].crossing))
            move_broadcast(queues, number);
        else
            move_unicast(queues, number);
    }
    for (const Stretch *stretch = burst->stretches; stretch < end; stretch++)
        queues->joins[(uint32_t)stretch->link / 64] = 0;
    return arena_status(queues->calendar.arena);
}

const Timing queue_timing = {create, run};
