/* The manual's routes, taken one hop at a time. It shares no code with the pricing. */
#ifndef MACHINE_WALKER_H
#define MACHINE_WALKER_H

#include <string.h>

#include "machine/fabric.h"

enum { MOST_CHIPS = 16, MOST_STATIONS = 16, HUB = MOST_STATIONS, BETWEEN_CHIPS = MOST_CHIPS };

/* A link is [chip or BETWEEN_CHIPS][from][to]; a bus is [HUB][HUB]. */
typedef int64_t Links[MOST_CHIPS + 1][HUB + 1][HUB + 1];

typedef struct {
    const MachineConfig *machine;
    int pns, chip_size, chips;
    Links messages;
    Links last_group; /* messages of one group share a hop: a broadcast, or the sums for a node */
    int64_t group;
} Walker;

static inline const LevelConfig *keys_at(const Walker *walker, int place) {
    return place == BETWEEN_CHIPS ? &walker->machine->levels[OFF_CHIP]
                                  : &walker->machine->levels[ON_CHIP];
}

static inline int step_toward(int at, int to, int length, bool closed) {
    if (!closed)
        return at < to ? at + 1 : at - 1;
    const int forward = (to - at + length) % length;
    return (at + (2 * forward <= length ? 1 : length - 1)) % length;
}

static inline int column_in_snake(int station, int columns) {
    const int offset = station % columns;
    return station / columns % 2 == 0 ? offset : columns - 1 - offset;
}

static inline int next_in_grid(int at, int to, int rows, int columns, bool closed) {
    int row = at / columns, column = column_in_snake(at, columns);
    if (column != column_in_snake(to, columns))
        column = step_toward(column, column_in_snake(to, columns), columns, closed);
    else
        row = step_toward(row, to / columns, rows, closed);
    return row * columns + column_in_snake(row * columns + column, columns);
}

static inline int next_station(const LevelConfig *keys, int stations, int at, int to) {
    switch (keys->topology) {
    case TOPOLOGY_BUS:
        return to;
    case TOPOLOGY_CROSSBAR:
        return at == HUB ? to : HUB;
    case TOPOLOGY_TREE:
        for (int below = to; below > 0; below = (below - 1) / 2)
            if ((below - 1) / 2 == at)
                return below;
        return (at - 1) / 2;
    case TOPOLOGY_CHAIN:
    case TOPOLOGY_RING:
        return step_toward(at, to, stations, keys->topology == TOPOLOGY_RING);
    default:
        return next_in_grid(at, to, (int)keys->shape.items[0], (int)keys->shape.items[1],
                            keys->topology == TOPOLOGY_TORUS);
    }
}

/* Gives the latency. Group 0 only looks, and leaves no mark. */
static inline int64_t walk_level(Walker *walker, int place, int at, int to) {
    const LevelConfig *keys = keys_at(walker, place);
    const bool bus = keys->topology == TOPOLOGY_BUS;
    int64_t latency = 0;
    while (at != to) {
        const int next =
            next_station(keys, place == BETWEEN_CHIPS ? walker->chips : walker->chip_size, at, to);
        int64_t *last = &walker->last_group[place][at][bus ? HUB : next];
        if (walker->group > 0 && *last != walker->group) {
            walker->messages[place][bus ? HUB : at][bus ? HUB : next]++;
            *last = walker->group;
        }
        latency += keys->latency;
        at = next;
    }
    return latency;
}

static inline int64_t walk(Walker *walker, int from, int to, bool by_ports) {
    const int size = walker->chip_size, source = from / size, target = to / size;
    if (source == target)
        return walk_level(walker, source, from % size, to % size);
    int64_t latency = walk_level(walker, BETWEEN_CHIPS, source, target);
    if (by_ports)
        latency +=
            walk_level(walker, source, from % size, 0) + walk_level(walker, target, 0, to % size);
    return latency;
}

/* The latency of a level's longest route, from station 0 or from any. */
static inline int64_t longest_route(Walker *walker, int place, bool from_any) {
    const int stations = place == BETWEEN_CHIPS ? walker->chips : walker->chip_size;
    const int64_t group = walker->group;
    int64_t longest = walker->group = 0;
    for (int from = 0; from < (from_any ? stations : 1); from++)
        for (int to = 0; to < stations; to++)
            longest = max64(longest, walk_level(walker, place, from, to));
    walker->group = group;
    return longest;
}

static inline int64_t beats(const LevelConfig *keys, int bits) {
    return keys->width == WIDTH_UNLIMITED ? 0 : (bits + keys->width - 1) / keys->width;
}

#endif
