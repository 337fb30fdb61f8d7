/* Seeded random machines and transfers. */
#ifndef MACHINE_MACHINES_H
#define MACHINE_MACHINES_H

#include "machine/walker.h"

static inline int roll_divisor(Dice *dice, int number) {
    int divisor = (int)roll(dice, 1, number);
    while (number % divisor != 0)
        divisor--;
    return divisor;
}

static inline const char *roll_level(Dice *dice, int index, const char *keys, WalkedLevel *level,
                                     Arena *arena) {
    static const char *const topologies[] = {"bus",   "chain", "ring",     "mesh",
                                             "torus", "tree",  "crossbar", "fat-tree"};
    static const char *const widths[] = {"width: 1",  "width: 3",         "width: 8",
                                         "width: 32", "width: unlimited", "gb_per_s: 0.0171"};
    level->topology = topologies[roll(dice, 0, COUNT_OF(topologies) - 1)];
    level->radix = (int)roll(dice, 2, 4);
    level->latency = (int)roll(dice, 0, 5);
    const bool has_shape = is_a(level, " mesh torus ");
    level->sides[2] = has_shape && roll(dice, 0, 1) ? roll_divisor(dice, level->size) : 1;
    level->sides[1] = has_shape ? roll_divisor(dice, level->size / level->sides[2]) : 1;
    level->sides[0] = level->size / level->sides[2] / level->sides[1];
    return arena_format(arena,
                        "{name: l%d, size: %d, topology: %s, shape: [%d, %d, %d], radix: %d, "
                        "latency: %d, %s, %s},",
                        index, level->size, level->topology, level->sides[2], level->sides[1],
                        level->sides[0], level->radix, level->latency,
                        widths[roll(dice, 0, COUNT_OF(widths) - 1)], keys);
}

/* One to three levels, whose last groups may have empty places. `keys` go to every level. */
static inline const char *roll_machine(Dice *dice, const char *keys, Walker *walker, Arena *arena) {
    walker->count = (int)roll(dice, 1, WALKED_LEVELS);
    const int most_size = walker->count == WALKED_LEVELS ? 6 : MOST_STATIONS;
    const char *levels = "";
    for (int index = 0; index < walker->count; index++) {
        walker->levels[index].size = (int)roll(dice, 1, most_size);
        levels = arena_format(arena, "%s%s", levels,
                              roll_level(dice, index, keys, &walker->levels[index], arena));
    }
    int part = walker->count - 1;
    while (part > 0 && walker->levels[part].size == 1)
        part--;
    walker->pns = span_of_level(walker, walker->count);
    walker->pns -= roll(dice, 0, 1) ? (int)roll(dice, 0, span_of_level(walker, part) - 1) : 0;
    const int rows = roll_divisor(dice, walker->pns);
    const char *grid =
        rows % 2 ? "" : arena_format(arena, "grid: [%d, %d],", rows, walker->pns / rows);
    return arena_format(arena, "machine: {pns: %d, %s levels: [%s]}\n", walker->pns, grid, levels);
}

static inline NodeSet roll_nodes(Dice *dice) {
    const int64_t count = roll(dice, 1, 40), offset = roll(dice, 0, 1) ? roll(dice, 0, 40) : 0;
    return (NodeSet){offset, count,
                     .total = offset + count + (roll(dice, 0, 1) ? roll(dice, 0, 40) : 0)};
}

static inline Transfer roll_transfer(Dice *dice, Pattern pattern, const Walker *walker) {
    Transfer transfer = {.pattern = pattern, .kind = "x", .bits = (int)roll(dice, 1, 40)};
    transfer.count = roll(dice, 1, 5);
    transfer.from = roll_nodes(dice);
    transfer.to = roll_nodes(dice);
    transfer.outward = roll(dice, 0, 1);
    transfer.inward = !transfer.outward || roll(dice, 0, 1);
    const bool is_of_layers = pattern >= SEND_BROADCASTS && pattern <= SEND_SUMS;
    transfer.per_level = pattern == SEND_ALONG_TREE || (!is_of_layers && roll(dice, 0, 1));
    transfer.level = transfer.per_level ? (int)roll(dice, 0, walker->count - 1) : 0;
    const bool is_broadcast = pattern == SEND_FEED || pattern == SEND_BROADCASTS;
    if (is_broadcast && (transfer.per_level || roll(dice, 0, 3) == 0))
        transfer.to = (NodeSet){0};
    return transfer;
}

static inline Message roll_message(Dice *dice, const Walker *walker) {
    Message message = {.source = (int32_t)roll(dice, SEQUENCER, walker->pns - 1), .scope = UNICAST};
    message.destination = (int32_t)roll(dice, SEQUENCER, walker->pns - 1);
    message.bits = roll(dice, 1, 100);
    if (roll(dice, 0, 30) == 0)
        message.scope = (int)roll(dice, 0, walker->count - 1);
    return message;
}

#endif
