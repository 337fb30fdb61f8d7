#ifndef CONFIG_SECTIONS_MACHINE_H
#define CONFIG_SECTIONS_MACHINE_H

#include "config/key.h"

enum {
    MOST_PNS = 100000000,
    MOST_LEVELS = 2,
    PNS_PER_NODE = -1,    /* machine.pns, until the network is known */
    WIDTH_UNLIMITED = -1, /* of a link */
    MEMORY_UNLIMITED = -1,
};

typedef enum { PLACEMENT_SPREAD, PLACEMENT_CONSECUTIVE } Placement;

typedef enum {
    TOPOLOGY_BUS,
    TOPOLOGY_CHAIN,
    TOPOLOGY_RING,
    TOPOLOGY_MESH,
    TOPOLOGY_TORUS,
    TOPOLOGY_TREE,
    TOPOLOGY_CROSSBAR,
} TopologyKind;

/* The links among the stations of a group: the PNs of a chip, or the groups of the level below. */
typedef struct {
    int64_t size; /* stations in a group; the last level takes the rest */
    TopologyKind topology;
    IntegerList shape;
    int64_t latency, width;
    double pj_per_bit;
} LevelConfig;

typedef struct {
    const char *preset;
    int64_t pns;
    Placement placement;
    IntegerList grid;
    double clock_mhz;
    int64_t memory_bytes, divide_cycles, root_cycles;
    bool unrolled;
    LevelConfig levels[MOST_LEVELS]; /* innermost first */
    struct {
        double add, multiply, float_add, float_multiply, memory;
    } pj;
} MachineConfig;

#endif
