/* The manual's routes, taken one hop at a time. It shares no code with the pricing. */
#ifndef MACHINE_WALKER_H
#define MACHINE_WALKER_H

#include <string.h>

#include "machine/rig.h"

enum {
    WALKED_LEVELS = 3,
    MOST_STATIONS = 12,
    MOST_ROUTERS = 3 * MOST_STATIONS,
    MOST_GROUPS = MOST_STATIONS * MOST_STATIONS,
    MOST_WALKED = 256, /* PNs */
    WIRE = MOST_ROUTERS - 1,
};

typedef struct {
    const char *topology;
    int size, sides[3]; /* columns, rows, planes */
    int radix, latency;
} WalkedLevel;

typedef struct {
    int64_t bits, last_group;
} WalkedLink;

typedef struct {
    int pns, count;
    WalkedLevel levels[WALKED_LEVELS];
    /* [level][group][from][to]; a bus is [WIRE][WIRE], or [station][WIRE] in a sum. */
    WalkedLink links[WALKED_LEVELS][MOST_GROUPS][MOST_ROUTERS][MOST_ROUTERS];
    int64_t group; /* packets of one group share a hop: a broadcast, or the sums for a PN */
    int64_t bits;
    bool adds, is_joined; /* it walks sums; and this one has joined another */
} Walker;

static inline bool is_a(const WalkedLevel *level, const char *topologies) {
    char word[20];
    snprintf(word, sizeof word, " %s ", level->topology);
    return strstr(topologies, word);
}

static inline bool is_grid(const WalkedLevel *level) {
    return is_a(level, " chain ring mesh torus ");
}

/* Each slower axis turns the faster ones round at every other step. */
static inline void place_in_snake(const WalkedLevel *level, int station, int place[3]) {
    for (int axis = 2, size = level->size; axis >= 0; axis--) {
        size /= level->sides[axis];
        place[axis] = station / size;
        station = place[axis] % 2 ? size - 1 - station % size : station % size;
    }
}

static inline int station_in_snake(const WalkedLevel *level, const int place[3]) {
    for (int station = 0, found[3];; station++) {
        place_in_snake(level, station, found);
        if (memcmp(found, place, sizeof found) == 0)
            return station;
    }
}

/* `side` is the one that the hop leaves by. */
static inline int next_in_grid(const WalkedLevel *level, int at, int to, int *side) {
    int here[3], there[3], axis = 0;
    place_in_snake(level, at, here);
    place_in_snake(level, to, there);
    while (axis < 2 && here[axis] == there[axis])
        axis++;
    const int length = level->sides[axis], ahead = (there[axis] - here[axis] + length) % length;
    const bool is_ring = is_a(level, " ring torus ") && length > 2;
    const bool forward = is_ring ? 2 * ahead <= length : there[axis] > here[axis];
    here[axis] = (here[axis] + (forward ? 1 : length - 1)) % length;
    *side = 2 * axis + forward;
    return station_in_snake(level, here);
}

static inline int router_above(const WalkedLevel *level, int router) {
    if (is_a(level, " tree "))
        return router > 0 ? (router - 1) / 2 : -1;
    const int radix = is_a(level, " crossbar ") ? level->size : level->radix;
    int first = 0, count = level->size;
    for (; router >= first + count; count = (count + radix - 1) / radix)
        first += count;
    return count > 1 ? first + count + (router - first) / radix : -1;
}

static inline int next_router(const WalkedLevel *level, int at, int to, int *side) {
    *side = 0;
    if (is_grid(level))
        return next_in_grid(level, at, to, side);
    if (is_a(level, " bus "))
        return to;
    for (int below = to; below >= 0; below = router_above(level, below))
        if (router_above(level, below) == at)
            return below;
    return router_above(level, at);
}

static inline int port_of(const WalkedLevel *level, int side) {
    if (!is_grid(level))
        return is_a(level, " crossbar fat-tree ") ? side * level->size / 6 : 0;
    int place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] =
            axis == side / 2 ? side % 2 * (level->sides[axis] - 1) : (level->sides[axis] - 1) / 2;
    return station_in_snake(level, place);
}

/* Only a station adds, so a sum shares a hop only where it leaves one. */
static inline void mark(Walker *walker, int index, int group, int at, int next) {
    const WalkedLevel *level = &walker->levels[index];
    const bool is_bus = is_a(level, " bus "), adds_here = walker->adds && at < level->size;
    WalkedLink(*links)[MOST_ROUTERS] = walker->links[index][group];
    WalkedLink *link = is_bus ? &links[WIRE][WIRE] : &links[at][next];
    int64_t *last = adds_here ? &links[at][WIRE].last_group : &link->last_group;
    const bool is_shared = *last == walker->group && (adds_here || !walker->adds);
    walker->is_joined |= is_shared && walker->adds;
    if (!is_shared && !walker->is_joined)
        link->bits += walker->bits;
    *last = walker->group;
}

/* Gives the latency, and the side by which it enters the last station, if it moves at all. */
static inline int64_t walk_level(Walker *walker, int index, int group, int at, int to, int *side) {
    const WalkedLevel *level = &walker->levels[index];
    int64_t latency = 0;
    for (; at != to; latency += level->latency) {
        const int next = next_router(level, at, to, side);
        *side ^= is_grid(level);
        mark(walker, index, group, at, next);
        at = next;
    }
    return latency;
}

static inline int span_of_level(const Walker *walker, int index) {
    return index == 0 ? 1 : walker->levels[index - 1].size * span_of_level(walker, index - 1);
}

/* From a PN to station `to` of its group at this level, which it then leaves by `side`. */
static inline int64_t walk_up(Walker *walker, int index, int lowest, int pn, int to, int side,
                              int *entered) {
    const WalkedLevel *level = &walker->levels[index];
    const int station = pn / span_of_level(walker, index), at = station % level->size;
    if (at != to)
        next_router(level, at, to, &side);
    const int64_t below = index > lowest ? walk_up(walker, index - 1, lowest, pn,
                                                   port_of(level - 1, side), side, entered)
                                         : 0;
    return below + walk_level(walker, index, station / level->size, at, to, entered);
}

/* `to` may be an empty place, but the walk enters no group that is wholly empty. */
static inline int64_t walk(Walker *walker, int from, int to, bool by_ports) {
    int top = 0, side = 0;
    while (from / span_of_level(walker, top + 1) != to / span_of_level(walker, top + 1))
        top++;
    const int lowest = by_ports || top == 0 ? 0 : 1;
    walker->is_joined = false;
    int64_t latency = walk_up(walker, top, lowest, from,
                              to / span_of_level(walker, top) % walker->levels[top].size, 0, &side);
    for (int index = top - 1; index >= lowest; index--) {
        const WalkedLevel *level = &walker->levels[index];
        const int station = to / span_of_level(walker, index), group = station / level->size;
        if (group * span_of_level(walker, index + 1) >= walker->pns)
            break;
        latency +=
            walk_level(walker, index, group, port_of(level, side), station % level->size, &side);
    }
    return latency;
}

#endif
