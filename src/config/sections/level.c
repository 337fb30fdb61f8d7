/* The keys of one level. key.c makes a copy of them for each place in machine.levels. */
#include "config/config.h"

#define LEVEL_KEY(member, key_type)                                                             \
    .field = #member, .offset = offsetof(Config, machine.levels[0].member), .type = (key_type), \
    .effect = CHANGES_PRICE

const LevelKey level_keys[] = {
    {.key = {LEVEL_KEY(size, KEY_INTEGER), .derived = "all on one chip", .least = 1,
             .most = MOST_PNS,
             .meaning = "Consecutive PNs that share a chip; the `size` of the first level."}},
    {.key = {LEVEL_KEY(topology, KEY_CHOICE), .derived = "the winner search's own, or a bus",
             .words =
                 WORDS("bus", "chain", "tree", "mesh", "ring", "torus", "crossbar", "fat-tree"),
             .meaning = "How the stations are linked."}},
    {.key = {LEVEL_KEY(shape, KEY_INTEGERS), .need = NEED_MESH, .derived = "nearest to a square",
             .least = 1, .most = MOST_PNS,
             .meaning = "Of a mesh or torus: [rows, columns], or [planes, rows, columns]."}},
    {.key = {LEVEL_KEY(radix, KEY_INTEGER), .need = NEED_FAT_TREE, .fallback = "4", .least = 2,
             .most = MOST_PNS,
             .meaning = "Of a fat tree: the stations or switches below each switch."}},
    {{LEVEL_KEY(latency, KEY_INTEGER), .fallback = "0", .most = 1e9, .rival = "latency_ns",
      .meaning = "Cycles per hop between neighbours."},
     .off_chip = "4"},
    {.key = {LEVEL_KEY(latency_ns, KEY_REAL), .derived = "none", .most = 1e12, .rival = "latency",
             .meaning = "Nanoseconds per hop, in place of `latency`; rounded up to whole cycles."}},
    {{LEVEL_KEY(width, KEY_INTEGER), .fallback = "32", .least = 1, .most = 1e9,
      .words = WORDS("unlimited"), .rival = "gb_per_s", .meaning = "Bits per cycle on a link."},
     .off_chip = "8"},
    {.key = {LEVEL_KEY(gb_per_s, KEY_REAL), .derived = "none", .least = 1e-9, .most = 1e9,
             .rival = "width", .meaning = "10^9 bytes per second on a link, in place of `width`."}},
    {.key = {LEVEL_KEY(buffer, KEY_INTEGER), .need = NEED_LIMITED_WIDTH, .fallback = "unlimited",
             .least = 1, .most = 1e9, .words = WORDS("unlimited"),
             .meaning = "Flits that a router holds for each virtual channel."}},
    {.key = {LEVEL_KEY(channels, KEY_INTEGER), .need = NEED_LIMITED_BUFFER,
             .derived = "1; 2 on a ring or torus", .least = 1, .most = 1024,
             .meaning = "Virtual channels per link, where buffers are limited."}},
    {.key = {LEVEL_KEY(wires, KEY_CHOICE), .fallback = "laid-out",
             .words = WORDS("laid-out", "ideal"),
             .meaning = "With `ideal`, every link counts as one between neighbours."}},
    {{LEVEL_KEY(pj_per_bit, KEY_REAL), .fallback = "0.1", .most = 1e9,
      .meaning = "Picojoules for a bit on a link between neighbours (assumed)."},
     .off_chip = "10"},
    {{LEVEL_KEY(um2_per_bit, KEY_REAL), .fallback = "10", .most = 1e9,
      .meaning = "Square micrometres to drive and receive one bit of a link's width (assumed)."},
     .off_chip = "2000"},
    {.key = {0}},
};
