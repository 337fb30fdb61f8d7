#include "config/config.h"

static const char *const topology_words[] = {"bus",   "chain", "ring",     "mesh",
                                             "torus", "tree",  "crossbar", NULL};

#define LEVEL_KEY(key_name, level, field, key_type)                                       \
    .name = "machine." key_name, .offset = offsetof(Config, machine.levels[level].field), \
    .type = (key_type), .effect = CHANGES_PRICE

const Key machine_keys[] = {
    {KEY(machine.preset, KEY_TEXT, CHANGES_PRICE), .derived = "none",
     .meaning = "A built-in machine that fills in the keys left unset: thesis, lwta-fpga, cnaps "
                "or chiplet."},
    {KEY(machine.pns, KEY_INTEGER, CHANGES_PRICE), .derived = "one per rank", .least = 1,
     .most = MOST_PNS, .words = WORDS("per-node"), .meaning = "Processor nodes in the array."},
    {LEVEL_KEY("pns_per_chip", 0, size, KEY_INTEGER), .derived = "all on one chip", .least = 1,
     .most = MOST_PNS, .meaning = "Consecutive PNs that share a chip."},
    {KEY(machine.placement, KEY_CHOICE, CHANGES_PRICE), .fallback = "spread",
     .words = WORDS("spread", "consecutive"),
     .meaning = "Whether each layer is split over all PNs, or the layers follow one another."},
    {KEY(machine.grid, KEY_INTEGERS, CHANGES_PRICE), .derived = "nearest to a square", .least = 1,
     .most = MOST_PNS, .meaning = "Rows and columns of PNs in the grid winner search."},
    {KEY(machine.clock_mhz, KEY_REAL, CHANGES_PRICE), .fallback = "25", .least = 1e-6, .most = 1e6,
     .meaning = "Millions of cycles a second."},
    {KEY(machine.memory_bytes, KEY_INTEGER, CHANGES_PRICE), .fallback = "unlimited", .least = 1,
     .most = 1e15, .words = WORDS("unlimited"),
     .meaning = "The memory of a PN; a network that needs more is refused."},
    {KEY(machine.divide_cycles, KEY_INTEGER, CHANGES_PRICE), .fallback = "16", .least = 1,
     .most = 1e6, .meaning = "Cycles for a division."},
    {KEY(machine.root_cycles, KEY_INTEGER, CHANGES_PRICE), .fallback = "16", .least = 1,
     .most = 1e6, .meaning = "Cycles for a square root."},
    {KEY(machine.unrolled, KEY_BOOLEAN, CHANGES_PRICE), .fallback = "false",
     .meaning = "Whether a PN has the logic to do all of a node's work in one cycle."},

    {LEVEL_KEY("on_chip.topology", 0, topology, KEY_CHOICE),
     .derived = "the winner search's own, or a bus", .words = topology_words,
     .meaning = "How the PNs of a chip are linked."},
    {LEVEL_KEY("on_chip.shape", 0, shape, KEY_INTEGERS), .derived = "nearest to a square",
     .least = 1, .most = MOST_PNS, .meaning = "Rows and columns of PNs in a chip's mesh or torus."},
    {LEVEL_KEY("on_chip.latency", 0, latency, KEY_INTEGER), .fallback = "0", .most = 1e9,
     .meaning = "Cycles a hop within a chip."},
    {LEVEL_KEY("on_chip.width", 0, width, KEY_INTEGER), .fallback = "32", .least = 1, .most = 1e9,
     .words = WORDS("unlimited"), .meaning = "Bits a cycle on a link within a chip."},
    {LEVEL_KEY("on_chip.pj_per_bit", 0, pj_per_bit, KEY_REAL), .fallback = "0.1", .most = 1e9,
     .meaning = "Picojoules for a bit on a link within a chip."},

    {LEVEL_KEY("off_chip.topology", 1, topology, KEY_CHOICE),
     .derived = "the winner search's own, or a bus", .words = topology_words,
     .meaning = "How the chips are linked."},
    {LEVEL_KEY("off_chip.shape", 1, shape, KEY_INTEGERS), .derived = "nearest to a square",
     .least = 1, .most = MOST_PNS, .meaning = "Rows and columns of a mesh or torus of chips."},
    {LEVEL_KEY("off_chip.latency", 1, latency, KEY_INTEGER), .fallback = "4", .most = 1e9,
     .meaning = "Cycles a hop between chips."},
    {LEVEL_KEY("off_chip.width", 1, width, KEY_INTEGER), .fallback = "8", .least = 1, .most = 1e9,
     .words = WORDS("unlimited"), .meaning = "Bits a cycle on a link between chips."},
    {LEVEL_KEY("off_chip.pj_per_bit", 1, pj_per_bit, KEY_REAL), .fallback = "10", .most = 1e9,
     .meaning = "Picojoules for a bit on a link between chips."},

    {KEY(machine.pj.add, KEY_REAL, CHANGES_PRICE), .fallback = "0.1", .most = 1e9,
     .meaning = "Picojoules for a 32-bit integer addition; other widths pay in proportion."},
    {KEY(machine.pj.multiply, KEY_REAL, CHANGES_PRICE), .fallback = "3.1", .most = 1e9,
     .meaning = "Picojoules for a 32 by 32-bit product; others pay in proportion to both widths."},
    {KEY(machine.pj.float_add, KEY_REAL, CHANGES_PRICE), .fallback = "0.9", .most = 1e9,
     .meaning = "Picojoules for a float addition."},
    {KEY(machine.pj.float_multiply, KEY_REAL, CHANGES_PRICE), .fallback = "3.7", .most = 1e9,
     .meaning = "Picojoules for a float product."},
    {KEY(machine.pj.memory, KEY_REAL, CHANGES_PRICE), .fallback = "10", .most = 1e9,
     .meaning = "Picojoules for 64 bits read from a PN's memory or written to it."},
    {0},
};
