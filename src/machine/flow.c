/* Loads are found from the top level down. To a group, the rest of the machine is at its ports. */
#include "machine/flow.h"

#include <string.h>

/* The senders whose messages enter by each side, and the receivers that are reached by each. */
typedef struct {
    int32_t senders[SIDES], receivers[SIDES];
} Outside;

/* This is the working memory of one level. */
typedef struct {
    int32_t *from, *to;   /* the nodes at each station */
    int32_t *some, *rest; /* as the topology is to see them */
    int32_t *spare;
    int64_t *messages, *by_side;
    Outside *outsides; /* of each station */
    Outside last;      /* with `from` and `to`, what `messages` was found for */
    bool is_known;
} Room;

typedef struct {
    const Fabric *fabric;
    const GroupFlow *flow;
    TakeLoads *take;
    void *context;
    Room rooms[MOST_LEVELS];
} Carrier;

static Status room_create(const Level *level, bool has_links_below, Arena *arena, Room *room) {
    const int64_t stations = level->layout.stations;
    TRY(ARENA_NEW(arena, room->from, stations));
    TRY(ARENA_NEW(arena, room->to, stations));
    TRY(ARENA_NEW(arena, room->some, stations));
    TRY(ARENA_NEW(arena, room->rest, stations));
    TRY(ARENA_NEW(arena, room->spare, 2 * stations));
    TRY(ARENA_NEW(arena, room->by_side, has_links_below ? level->links : 0));
    TRY(ARENA_NEW(arena, room->outsides, has_links_below ? stations : 0));
    return ARENA_NEW(arena, room->messages, level->links);
}

/* Says whether any count has changed. A NULL party has one node in every place. */
static bool take_census(const Party *party, const Level *level, int32_t group, int32_t *counts) {
    const int64_t first = (int64_t)group * level->layout.stations;
    int64_t before = party ? party_before(*party, first * level->span) : 0;
    const int64_t end =
        party ? party_before(*party, (first + level->layout.stations) * level->span) : 0;
    bool has_changed = false;
    for (int32_t station = 0; station < level->layout.stations; station++) {
        const int64_t through =
            before == end ? end : party_before(*party, (first + station + 1) * level->span);
        const int32_t count = party ? (int32_t)(through - before) : 1;
        has_changed |= counts[station] != count;
        counts[station] = count;
        before = through;
    }
    return has_changed;
}

/* Fills `counts` with `own` (NULL for `otherwise` at each station), and `beyond` at the ports. */
static int64_t gather(const Level *level, const int32_t *own, int32_t otherwise,
                      const int32_t *beyond, bool is_presence, int32_t *counts) {
    for (int32_t station = 0; station < level->layout.stations; station++)
        counts[station] = own ? own[station] : otherwise;
    for (int side = 0; beyond && side < SIDES; side++)
        counts[level->ports[side]] += beyond[side];
    int64_t total = 0;
    for (int32_t station = 0; station < level->layout.stations; station++)
        total += counts[station] = is_presence ? counts[station] > 0 : counts[station];
    return total;
}

static void carry(const Level *level, const Room *room, FlowMode mode, int64_t senders,
                  int64_t receivers, int64_t *messages) {
    if (senders > 0 && receivers > 0)
        level->layout.topology->carry(
            &level->layout, &(Flow){mode, room->some, room->rest, senders, receivers, room->spare},
            messages);
}

/*
 * What passes from port to port uses no link of the group, so that takes two flows. The messages
 * that can share a hop are in the same one: sums for one receiver, or one sender's broadcast.
 */
static void load_group(const Level *level, FlowMode mode, const Outside *outside, Room *room) {
    memset(room->messages, 0, level->links * sizeof *room->messages);
    if (mode == FLOW_BROADCASTS) {
        carry(level, room, mode, gather(level, room->from, 0, NULL, false, room->some),
              gather(level, room->to, 0, outside->receivers, false, room->rest), room->messages);
        carry(level, room, mode, gather(level, NULL, 0, outside->senders, false, room->some),
              gather(level, room->to, 0, NULL, false, room->rest), room->messages);
        return;
    }
    const bool adds = mode == FLOW_SUMS;
    carry(level, room, mode, gather(level, room->from, 0, outside->senders, adds, room->some),
          gather(level, room->to, 0, NULL, false, room->rest), room->messages);
    carry(level, room, mode, gather(level, room->from, 0, NULL, adds, room->some),
          gather(level, NULL, 0, outside->receivers, false, room->rest), room->messages);
}

typedef struct {
    const Room *room;
    int32_t station;
} Origin;

static void note_senders(void *context, Hop hop) {
    const Room *room = ((const Origin *)context)->room;
    room->outsides[hop.to].senders[hop.enters] += (int32_t)room->by_side[hop.link];
}

static void note_receivers(void *context, Hop hop) {
    const Origin *origin = context;
    origin->room->outsides[origin->station].receivers[hop.leaves] +=
        (int32_t)origin->room->by_side[hop.link];
}

/*
 * If every sender broadcast, each would enter a station once, by the link that its messages take.
 * If every station sent sums, one for each receiver would leave it likewise.
 */
static void sort_by_side(const Level *level, const Outside *outside, bool of_senders, Room *room) {
    const Layout *layout = &level->layout;
    const int64_t senders = gather(level, of_senders ? room->from : NULL, 1,
                                   of_senders ? outside->senders : NULL, false, room->some);
    const int64_t receivers = gather(level, of_senders ? NULL : room->to, 1,
                                     of_senders ? NULL : outside->receivers, false, room->rest);
    if (!layout->topology->has_sides) {
        for (int32_t at = 0; at < layout->stations; at++)
            if (of_senders)
                room->outsides[at].senders[0] += (int32_t)(senders - room->some[at]);
            else
                room->outsides[at].receivers[0] += (int32_t)(receivers - room->rest[at]);
        return;
    }
    memset(room->by_side, 0, level->links * sizeof *room->by_side);
    carry(level, room, of_senders ? FLOW_BROADCASTS : FLOW_SUMS, senders, receivers, room->by_side);
    for (int32_t at = 0; at < layout->stations; at++)
        layout->topology->branches(layout, at, at, of_senders ? note_senders : note_receivers,
                                   &(Origin){room, at});
}

static void find_outsides(const Level *level, bool floods, const Outside *outside, Room *room) {
    memset(room->outsides, 0, level->layout.stations * sizeof *room->outsides);
    for (int side = 0; side < SIDES; side++) {
        room->outsides[level->ports[side]].senders[side] = outside->senders[side];
        room->outsides[level->ports[side]].receivers[side] = outside->receivers[side];
    }
    if (level->links > 0)
        sort_by_side(level, outside, true, room);
    if (level->links > 0 && !floods)
        sort_by_side(level, outside, false, room);
}

static void carry_group(Carrier *carrier, int index, int32_t group, const Outside *outside) {
    const Fabric *fabric = carrier->fabric;
    const GroupFlow *flow = carrier->flow;
    const Level *level = &fabric->levels[index];
    Room *room = &carrier->rooms[index];
    const bool senders_differ = take_census(&flow->from, level, group, room->from);
    const Party *to = flow->mode == FLOW_BROADCASTS ? flow->users : &flow->to;
    const bool receivers_differ = take_census(to, level, group, room->to);
    if (!room->is_known || senders_differ || receivers_differ ||
        memcmp(outside, &room->last, sizeof *outside) != 0) {
        if (level->links > 0)
            load_group(level, flow->mode, outside, room);
        if (index > fabric->port_level)
            find_outsides(level, !to, outside, room);
        room->last = *outside;
        room->is_known = true;
    }
    if (level->links > 0)
        carrier->take(carrier->context, index, level->first_link + group * level->links,
                      room->messages);
    const int32_t first = group * level->layout.stations;
    for (int32_t at = 0; index > fabric->port_level && at < level->layout.stations; at++)
        if (first + at < level->stations && (room->from[at] > 0 || room->to[at] > 0))
            carry_group(carrier, index - 1, first + at, &room->outsides[at]);
}

Status flow_carry(const Fabric *fabric, const GroupFlow *flow, TakeLoads *take, void *context) {
    Carrier carrier = {fabric, flow, take, context, .rooms = {{0}}};
    Arena arena = {0};
    Status status = PNSIM_OK;
    for (int index = fabric->port_level; index <= flow->level && status == PNSIM_OK; index++)
        status = room_create(&fabric->levels[index], index > fabric->port_level, &arena,
                             &carrier.rooms[index]);
    if (status == PNSIM_OK && flow->level >= fabric->port_level)
        carry_group(&carrier, flow->level, flow->group, &(Outside){0});
    arena_free(&arena);
    return status;
}
