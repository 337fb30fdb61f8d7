/*
 * One report from each member has a time in closed form. Packets of one size whose routes only ever
 * merge leave a row of like links just as they would leave the last of them alone. So a group needs
 * one queue for each link into the station that collects, and full groups are all alike.
 */
#include <stdlib.h>

#include "machine/patterns/pattern.h"

/* Packets at one router: when each head is there, and when the last tail is. */
typedef struct {
    int64_t *heads;
    int64_t count, room, tail;
} Arrivals;

/* This is the last link of some routes. */
typedef struct {
    int32_t link;
    int side;
    Arrivals arrivals;
} Gate;

typedef struct {
    int count;
    Gate gates[2 * SIDES]; /* with NO_LINK for the packets that start at the collecting station */
} Gates;

typedef struct {
    const Exchange *exchange;
    Passage *passage;
    Arrivals full[MOST_LEVELS][SIDES]; /* at each port of a full group, once known */
    Arrivals lone;                     /* a member's own packet */
    Arena arena;
} Gather;

static Status add_delayed(Gather *gather, const Arrivals *from, int64_t delay, Arrivals *to) {
    TRY(ARENA_RESERVE(&gather->arena, to->heads, to->room, to->count + from->count));
    for (int64_t at = 0; at < from->count; at++)
        to->heads[to->count++] = from->heads[at] + delay;
    to->tail = max64(to->tail, from->count > 0 ? from->tail + delay : 0);
    return PNSIM_OK;
}

static int compare_times(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void pass_link(Gather *gather, int index, int32_t link, Arrivals *arrivals) {
    const Level *level = &gather->exchange->fabric->levels[index];
    const int64_t flits = level_flits(level, gather->exchange->transfer->bits);
    const int64_t latency = links_latency(level, level->first_link + link, 1);
    int64_t free_from = 0, deepest = 0, sorted = 1;
    while (sorted < arrivals->count && arrivals->heads[sorted - 1] <= arrivals->heads[sorted])
        sorted++;
    if (sorted < arrivals->count)
        qsort(arrivals->heads, (size_t)arrivals->count, sizeof(int64_t), compare_times);
    for (int64_t *head = arrivals->heads; head < arrivals->heads + arrivals->count; head++) {
        const int64_t start = max64(*head, free_from);
        deepest = max64(deepest, start - *head);
        free_from = start + flits;
        *head = start + latency;
    }
    arrivals->tail = max64(arrivals->tail, free_from) + latency;
    gather->passage->deepest[index] = wide_max(gather->passage->deepest[index], deepest);
}

/* Sends packets that are at one station on to the last link before another. They came by `side`. */
static Status approach(Gather *gather, int index, int32_t from, int32_t to, int side,
                       const Arrivals *packets, Gates *gates) {
    const Level *level = &gather->exchange->fabric->levels[index];
    Hop hop = {.link = NO_LINK, .count = 1, .to = from, .enters = (uint8_t)side};
    int64_t latency = 0;
    while (hop.to != to) {
        hop = level->layout.topology->next_hop(&level->layout, hop.to, to);
        latency += links_latency(level, level->first_link + hop.link, hop.count - (hop.to == to));
    }
    Gate *gate = gates->gates;
    while (gate < gates->gates + gates->count &&
           (gate->link != hop.link + hop.count - 1 || gate->side != hop.enters))
        gate++;
    if (gate == gates->gates + gates->count)
        gates->gates[gates->count++] = (Gate){hop.link + hop.count - 1, hop.enters, {0}};
    return add_delayed(gather, packets, latency, &gate->arrivals);
}

static Status leave_group(Gather *gather, int index, int32_t group, int side, Arrivals **arrivals);

/* Sends the packets of a group's stations toward `to`. They leave it by `side`, or else stay. */
static Status approach_from_all(Gather *gather, int index, int32_t group, int32_t to, int side,
                                Gates *gates) {
    const Level *level = &gather->exchange->fabric->levels[index];
    const Layout *layout = &level->layout;
    const int32_t first = group * layout->stations;
    for (int32_t at = 0; at < layout->stations && first + at < level->stations; at++) {
        if ((at == to && side < 0) || (at > 0 && level->span < gather->exchange->members.stride))
            continue;
        Arrivals *packets = &gather->lone;
        if (index > 0)
            TRY(leave_group(gather, index - 1, first + at,
                            at == to ? side : layout->topology->next_hop(layout, at, to).leaves,
                            &packets));
        TRY(approach(gather, index, at, to, 0, packets, gates));
    }
    for (Gate *gate = gates->gates; gate < gates->gates + gates->count; gate++)
        if (gate->link != NO_LINK)
            pass_link(gather, index, gate->link, &gate->arrivals);
    return PNSIM_OK;
}

static Status leave_group(Gather *gather, int index, int32_t group, int side, Arrivals **arrivals) {
    const Fabric *fabric = gather->exchange->fabric;
    const Level *level = &fabric->levels[index];
    const bool is_full =
        fabric_pns(fabric, index, group).count == (int64_t)level->span * level->layout.stations;
    *arrivals = &gather->full[index][side];
    if (is_full && (*arrivals)->count > 0)
        return PNSIM_OK;
    if (!is_full)
        TRY(ARENA_NEW(&gather->arena, *arrivals, 1));
    Gates gates = {0};
    TRY(approach_from_all(gather, index, group, level->ports[side], side, &gates));
    for (Gate *gate = gates.gates; gate < gates.gates + gates.count; gate++)
        TRY(add_delayed(gather, &gate->arrivals, 0, *arrivals));
    return PNSIM_OK;
}

/* From the top level down to the first PN, what came through one level's gates enters the next. */
static Status collect(Gather *gather) {
    const Exchange *exchange = gather->exchange;
    const Fabric *fabric = exchange->fabric;
    const int32_t collector = party_pn(exchange->members, 0);
    Gates above = {0};
    for (int index = exchange->level; index >= 0; index--) {
        const Level *level = &fabric->levels[index];
        Gates gates = {0};
        for (Gate *gate = above.gates; gate < above.gates + above.count; gate++)
            TRY(approach(gather, index, level->ports[gate->side], 0, gate->side, &gate->arrivals,
                         &gates));
        TRY(approach_from_all(gather, index, collector / level->span / level->layout.stations, 0,
                              -1, &gates));
        above = gates;
    }
    Arrivals all = {0};
    if (exchange->head == SEQUENCER)
        TRY(add_delayed(gather, &gather->lone, 0, &all));
    for (Gate *gate = above.gates; gate < above.gates + above.count; gate++)
        TRY(add_delayed(gather, &gate->arrivals, 0, &all));
    pass_link(gather, fabric->count, 0, &all);
    gather->passage->slowest = gather->passage->cycles = all.tail;
    return PNSIM_OK;
}

Status gather_time(const Exchange *exchange, Passage *passage) {
    const Level *ports = &exchange->fabric->levels[exchange->fabric->count];
    Gather gather = {exchange, passage,
                     .lone = {&(int64_t){0}, 1, 1, level_flits(ports, exchange->transfer->bits)}};
    const Status status = collect(&gather);
    arena_free(&gather.arena);
    return status;
}
