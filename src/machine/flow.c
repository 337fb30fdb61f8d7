#include "machine/flow.h"

Status flow_room_create(const Layout *level, Arena *arena, FlowRoom *room) {
    TRY(ARENA_NEW(arena, room->from, level->stations));
    TRY(ARENA_NEW(arena, room->to, level->stations));
    return ARENA_NEW(arena, room->spare, 2 * (int64_t)level->stations);
}

/* The nodes of a set at each station of a chip, or on each chip. */
typedef struct {
    NodeSet nodes;
    int32_t *counts;
    bool changed; /* since the last chip */
} Census;

/* Steps through split_start by carrying its remainder, since a division a PN would dominate. */
static void take_census(Census *census, int64_t pns, Range first_station, int32_t stations) {
    const NodeSet nodes = census->nodes;
    const Wide begin = (Wide)range_end(first_station) * nodes.total;
    const Wide stride = (Wide)first_station.count * nodes.total;
    const int64_t whole = (int64_t)(stride / pns), part = (int64_t)(stride % pns);
    int64_t start = (int64_t)(begin / pns) - nodes.offset, remainder = (int64_t)(begin % pns);
    int64_t rest = nodes.count;
    bool changed = false;
    for (int32_t station = 1; station < stations; station++) {
        const bool carries = remainder + part >= pns;
        const int64_t end = start + whole + carries;
        const int64_t count = clamp64(end, 0, nodes.count) - clamp64(start, 0, nodes.count);
        changed |= census->counts[station] != count;
        census->counts[station] = (int32_t)count;
        rest -= count;
        remainder += carries ? part - pns : part;
        start = end;
    }
    /* Seen from within a chip, the rest of the machine sits at its port. */
    census->counts[0] = (int32_t)rest;
    census->changed = changed;
}

void flow_carry(const Fabric *fabric, int index, FlowMode mode, NodeSet from, NodeSet to,
                FlowRoom room, Load *load) {
    const Layout *level = &fabric->levels[index];
    const Flow flow = {mode, room.from, room.to, from.count, to.count, room.spare};
    Census senders = {.nodes = from, .counts = room.from},
           receivers = {.nodes = to, .counts = room.to};
    const int64_t copies = index == ON_CHIP ? fabric->chips : 1;
    Wide last_hops = 0;
    for (int64_t chip = 0; chip < copies && level->stations > 1; chip++) {
        const Range first = {chip * level->stations, index == ON_CHIP ? 1 : fabric->pns_per_chip};
        take_census(&senders, fabric->pns, first, level->stations);
        take_census(&receivers, fabric->pns, first, level->stations);
        const Wide hops_before = load->hops;
        if (chip == 0 || senders.changed || receivers.changed)
            level->topology->carry(level, &flow, load);
        else
            load->hops += last_hops; /* a chip like the last has the same loads */
        last_hops = load->hops - hops_before;
    }
}
