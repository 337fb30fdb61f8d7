/* Each level has these keys. key.c makes a copy of them for each place in machine.levels. */
#include "config/config.h"

#define LEVEL_KEY(member, key_type)                                                             \
    .field = #member, .offset = offsetof(Config, machine.levels[0].member), .type = (key_type), \
    .effect = CHANGES_PRICE

const LevelKey level_keys[] = {
    {.key = {LEVEL_KEY(size, KEY_INTEGER), .derived = "all PNs on one chip", .least = 1,
             .most = MOST_PNS,
             .meaning = "The number of PNs per chip. This is the `size` of the first level."}},
    {.key = {LEVEL_KEY(topology, KEY_CHOICE),
             .derived = "the topology that suits the winner search; a bus for other models",
             .words =
                 WORDS("bus", "chain", "tree", "mesh", "ring", "torus", "crossbar", "fat-tree"),
             .meaning = "How the level's stations are linked. A station is a PN on the first "
                        "level, and a group of the level below on the others."}},
    {.key = {LEVEL_KEY(shape, KEY_INTEGERS), .need = NEED_MESH, .derived = "as square as possible",
             .least = 1, .most = MOST_PNS,
             .meaning = "For a mesh or torus: [rows, columns] or [planes, rows, columns]."}},
    {.key = {LEVEL_KEY(radix, KEY_INTEGER), .need = NEED_FAT_TREE, .fallback = "4", .least = 2,
             .most = MOST_PNS,
             .meaning = "For a fat tree: the number of stations or switches below each switch."}},
    {{LEVEL_KEY(latency, KEY_INTEGER), .fallback = "0", .most = 1e9, .rival = "latency_ns",
      .meaning = "Cycles per hop between neighbours."},
     .off_chip = "4"},
    {.key =
         {LEVEL_KEY(latency_ns, KEY_REAL), .derived = "none", .most = 1e12, .rival = "latency",
          .meaning =
              "Nanoseconds per hop, rounded up to whole cycles. Give either this or `latency`."}},
    {{LEVEL_KEY(width, KEY_INTEGER), .fallback = "32", .least = 1, .most = 1e9,
      .words = WORDS("unlimited"), .rival = "gb_per_s",
      .meaning = "The bits per cycle that a link carries."},
     .off_chip = "8"},
    {.key = {LEVEL_KEY(gb_per_s, KEY_REAL), .derived = "none", .least = 1e-9, .most = 1e9,
             .rival = "width",
             .meaning = "The gigabytes (10^9 bytes) per second that a link carries. Give either "
                        "this or `width`."}},
    {.key = {LEVEL_KEY(buffer, KEY_INTEGER), .need = NEED_LIMITED_WIDTH, .fallback = "unlimited",
             .least = 1, .most = 1e9, .words = WORDS("unlimited"),
             .meaning = "The number of flits that a router holds per virtual channel. A flit is "
                        "what a link carries in one cycle."}},
    {.key = {LEVEL_KEY(channels, KEY_INTEGER), .need = NEED_LIMITED_BUFFER,
             .derived = "1; 2 on a ring or torus", .least = 1, .most = 1024,
             .meaning = "The number of virtual channels per link, if `buffer` is limited."}},
    {.key = {LEVEL_KEY(wires, KEY_CHOICE), .fallback = "laid-out",
             .words = WORDS("laid-out", "ideal"),
             .meaning = "With `laid-out`, a link's delay and energy grow with its length. With "
                        "`ideal`, every link costs the same as a link between neighbours."}},
    {{LEVEL_KEY(pj_per_bit, KEY_REAL), .fallback = "by-length", .most = 1e9,
      .words = WORDS("by-length"),
      .meaning = "Picojoules per bit sent on a link between neighbours (assumed between chips). "
                 "`by-length` takes them from its wire and its router."},
     .off_chip = "10"},
    {{LEVEL_KEY(um2_per_bit, KEY_REAL), .fallback = "10", .most = 1e9,
      .meaning =
          "Square micrometres of drivers and receivers per bit of a link's width (assumed)."},
     .off_chip = "2000"},
    {.key = {0}},
};
