#ifndef CONFIG_SECTIONS_MACHINE_H
#define CONFIG_SECTIONS_MACHINE_H

#include "config/key.h"

enum {
    MOST_PNS = 100000000,
    PNS_PER_NODE = -1, /* machine.pns, until the network is known */
    UNLIMITED = -1,    /* a link's width or buffer, or a PN's memory */
    MOST_REPLICAS = 65536,
    BY_SIZE = -1,   /* machine.pj.memory */
    BY_LENGTH = -1, /* a level's pj_per_bit */
    LOWEST_VOLTS = -1,
    AUTO_REUSE = -1,
};

typedef enum { PLACEMENT_SPREAD, PLACEMENT_CONSECUTIVE, PLACEMENT_TILES } Placement;
typedef enum { TASK_TRAINING, TASK_INFERENCE } MachineTask;
typedef enum { TIMING_PACKET, TIMING_BOUND } TimingChoice;
typedef enum { NUMBERING_SNAKE, NUMBERING_ROWS } Numbering;
typedef enum { CELLS_AUTO, CELLS_FAST, CELLS_LOW_LEAKAGE, CELLS_REGISTERS } Cells;
typedef enum { WIRES_LAID_OUT, WIRES_IDEAL } Wires;

/* These are the ways to build a search and an all-reduce. Their keys are in a model's section. */
typedef enum { SEARCH_CHAIN, SEARCH_CENTRAL, SEARCH_TREE, SEARCH_BUS, SEARCH_GRID } SearchKind;
typedef enum { ALL_REDUCE_RING, ALL_REDUCE_TREE, ALL_REDUCE_HALVING } AllReduce;

/* Halving needs a power of two of members, so the first few members are pairs of participants. */
static inline int32_t halving_members(int32_t participants) {
    return 1 << (bits_for((uint64_t)participants) - 1);
}

static inline int32_t halving_first(int32_t participants, int32_t member) {
    return member + (int32_t)min64(member, participants - halving_members(participants));
}

/* These first words of the topology keys are those that a search can bring with it. */
typedef enum { TOPOLOGY_BUS, TOPOLOGY_CHAIN, TOPOLOGY_TREE, TOPOLOGY_MESH } TopologyKind;

/* A level links the stations of a group: the PNs of a chip, or the groups of the level below. */
typedef struct {
    int64_t size; /* stations in a group; the last level takes the rest */
    int topology;
    IntegerList shape;
    int64_t radix;
    int64_t latency, width;
    double latency_ns, gb_per_s;
    int64_t buffer, channels;
    Wires wires;
    double pj_per_bit, um2_per_bit;
} LevelConfig;

/* This table of memories has a figure in each list for each size. */
typedef struct {
    RealList bytes, read_pj, write_pj, leakage_mw, mm2, access_ns;
    double low_leakage_share, low_leakage_time, low_leakage_energy;
} SramConfig;

typedef struct {
    const char *preset, *technology;
    int64_t pns, chips, sequencers;
    MachineTask task;
    Placement placement;
    IntegerList grid;
    double clock_mhz;
    int64_t memory_bytes, divide_cycles, root_cycles;
    int64_t lanes, split_inputs, reuse;
    bool shared_rows;
    int64_t rows_in_flight, leaders_per_pn, sampled_rows;
    bool fused, unrolled, prefetch;
    Cells cells;
    double process_nm, volts, library_nm, library_volts, reticle_mm2, logic_mw_per_mm2;
    double wire_ns_per_mm, wire_pj_per_mm, pin_gbps, compare_ns, bus_load;
    TimingChoice timing;
    double packet_hops;
    Numbering numbering;
    bool prices_trace;               /* no key: the machine runs a message trace, and no model */
    TextList level_names;            /* none in the short form, which has two levels */
    LevelConfig levels[MOST_LEVELS]; /* innermost first */
    struct {
        double add, multiply, compare, shift, float_add, float_multiply, crosspoint, table, control;
        double memory, registers, register_load, clock_gate;
    } pj;
    struct {
        double add, multiply, compare, shift, float_add, float_multiply, crosspoint, table, control;
        double register_bit, clock_gate;
    } um2;
    struct {
        double add, multiply, compare, shift, float_add, float_multiply, crosspoint, registers;
    } ns;
    SramConfig sram;
} MachineConfig;

static inline bool machine_learns(const MachineConfig *machine) {
    return machine->task == TASK_TRAINING;
}

static inline int machine_level_count(const MachineConfig *machine) {
    return machine->level_names.count > 0 ? (int)machine->level_names.count : 2;
}

static inline const char *machine_level_name(const MachineConfig *machine, int level) {
    return machine->level_names.count > 0 ? machine->level_names.items[level]
           : level == 0                   ? "chip"
                                          : "board";
}

#endif
