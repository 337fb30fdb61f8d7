/*
 * The fabric is the links of a whole machine. A level joins stations into groups, and each group is
 * a station of the next level. Every link has one number: those between chips come first, then
 * those within chips, then the ports through which PNs and the sequencer inject and eject packets.
 */
#ifndef MACHINE_FABRIC_H
#define MACHINE_FABRIC_H

#include "machine/faults.h"
#include "machine/message.h"
#include "machine/topologies/topology.h"

enum {
    NO_LINK = -1,
    CYCLE_PARTS = 1 << 16, /* for delays that are shorter than a cycle */
    MICROBITS = 1000000,   /* in a bit: a rate in GB/s need not be whole bits per cycle */
};

typedef struct {
    const char *name;
    Layout layout;
    int32_t span;         /* PNs in a full station */
    int32_t stations;     /* that hold a PN, in all groups */
    int32_t groups;       /* of which the last may have empty places */
    int32_t links;        /* of one group */
    int32_t first_link;   /* of group 0 */
    int32_t ports[SIDES]; /* the station that holds each */
    int32_t columns;      /* of a group, seen as a grid */
    int64_t latency;      /* between neighbours */
    int64_t ripple;       /* parts of a cycle by which their wire is slower than that */
    bool has_long_links;  /* or ones that add up to a cycle's ripple */
    LinkSize first_size;  /* of its first link */
    int64_t width;        /* microbits per cycle, or 0 for no limit */
    int64_t buffer;       /* flits per channel, or 0 for no limit */
    int32_t channels;
    bool has_wide_links; /* that carry several flits per cycle */
} Level;

typedef struct {
    int32_t child, parent;
} Branch;

enum { TREES = 2 };

/* Each tree joins all replicas. A branch is listed after all those below it. */
typedef struct {
    Branch *branches[TREES];
    int64_t *spare; /* working memory: a number per replica */
} ReplicaTrees;

typedef struct {
    int32_t pns, replicas, replica_pns, sequencers;
    int32_t slices, clusters;        /* the PNs that share a node, and such groups in a replica */
    AllReduce all_reduce;            /* the way that replicas add up their values */
    ReplicaTrees trees;              /* where that way is `tree` */
    int count;                       /* of levels */
    Level levels[MOST_LEVELS + 1];   /* and after them the ports, as a level without latency */
    int port_level;                  /* whose width and buffers the ports have */
    int32_t off_chip_links, links;   /* without the ports */
    int32_t grid_rows, grid_columns; /* of a grid search over all PNs */
    bool grid_is_tiled;              /* each group holds a patch of that grid */
    int64_t compare_ripple;          /* parts of a cycle that a hand-over adds to its latency */
    int address_bits;                /* of a routed packet; 0 where nothing is routed */
    bool has_buffers;
    Faults *faults;       /* NULL until any have struck */
    const Living *living; /* NULL unless `clusters` counts only those */
} Fabric;

/*
 * Derives the keys of the levels that are unset, and refuses levels that do not fit together.
 * With `has_grid`, values pass along the rows and columns of all PNs.
 */
Status fabric_create(Config *config, bool has_grid, Fabric *fabric);

/* These serve fabric_create. A shape's size is 0 unless it has from two to `most_axes` axes. */
int64_t shape_size(IntegerList shape, int most_axes);
Status fabric_lay_out(Config *config, bool has_grid, Fabric *fabric);
Status level_set_speeds(Config *config, LevelConfig *keys, Level *level);
Status fabric_join_replicas(Fabric *fabric, Arena *arena);

/* These are the delays of a value that ripples from PN to PN. */
typedef struct {
    double ends_ns; /* of the register that it leaves, and of the logic that takes it */
    double hand_over_ns;
} RelayPath;

/* Gives the links their lengths, for PNs of this area, and the relays their registers. */
Status fabric_lay_wires(const Config *config, double pn_mm2, RelayPath path, Fabric *fabric);

/* Returns the level that a link's number belongs to, or fabric->count for a port. */
int fabric_level_of(const Fabric *fabric, int32_t link);

/* Finds the stations at a link's ends, counted over all groups of its level, or NO_STATION. */
void fabric_ends(const Fabric *fabric, int32_t link, int32_t stations[2]);

/* A link and its reverse count as one. This says whether it is the one that stands for both. */
bool link_is_first_of_pair(const Fabric *fabric, int32_t link);

/* Returns a name such as "link from chip 3 to chip 4", or NULL if memory runs out. */
const char *fabric_link_name(const Fabric *fabric, int32_t link, Arena *arena);

static inline const char *station_name(const Fabric *fabric, int level) {
    return level == 0 ? "PN" : level == 1 ? "chip" : fabric->levels[level - 1].name;
}

/* Only packets between nodes, and those to selected PNs, do not follow a way that is fixed. */
static inline int transfer_address_bits(const Fabric *fabric, const Transfer *transfer) {
    return transfer->pattern == SEND_PAIRS ? fabric->address_bits : transfer->header_bits;
}

/* Returns the PNs of one group of a level. */
static inline Range fabric_pns(const Fabric *fabric, int level, int32_t group) {
    const int64_t size =
        (int64_t)fabric->levels[level].span * fabric->levels[level].layout.stations;
    return range_overlap((Range){group * size, size}, (Range){0, fabric->pns});
}

/* Counts the PNs of a level's first group. Only the last group can have fewer. */
static inline int64_t fabric_group_pns(const Fabric *fabric, int level) {
    return min64((int64_t)fabric->levels[level].span * fabric->levels[level].layout.stations,
                 fabric->pns);
}

/* Returns the first level with a group that holds all these PNs, or the top one for all PNs. */
static inline int fabric_level_around(const Fabric *fabric, Range pns) {
    int level = pns.count == fabric->pns ? fabric->count - 1 : 0;
    while (level < fabric->count - 1 && pns.first % fabric_group_pns(fabric, level) + pns.count >
                                            fabric_group_pns(fabric, level))
        level++;
    return level;
}

/* Replicas share the sequencers in equal runs. Each sequencer is at the first PN of its run. */
static inline int64_t fabric_sequencer_pn(const Fabric *fabric, int32_t replica) {
    const int64_t sequencer = split_owner(fabric->replicas, fabric->sequencers, replica);
    return split_start(fabric->replicas, fabric->sequencers, sequencer) * fabric->replica_pns;
}

/* Returns the same machine with all its links and routers working. */
static inline Fabric fabric_when_sound(const Fabric *fabric) {
    Fabric sound = *fabric;
    sound.faults = NULL;
    return sound;
}

/* Returns the first PN of one of the clusters that can hold nodes. */
static inline int32_t fabric_cluster_pn(const Fabric *fabric, int64_t cluster) {
    return (int32_t)(fabric->living ? fabric->living->clusters[cluster] : cluster) * fabric->slices;
}

/* Returns the station that holds a group's port on one side. */
static inline int32_t fabric_port(const Fabric *fabric, int level, int32_t group, int side) {
    const FaultyGroup *faulty = faulty_group(fabric->faults, level, group);
    return (faulty ? faulty->ports : fabric->levels[level].ports)[side];
}

/* Returns the way on from `at`, on the route from one station of a group to another. */
static inline Hop fabric_next_hop(const Fabric *fabric, int level, int32_t group, int32_t from,
                                  int32_t at, int32_t to) {
    const FaultyGroup *faulty = faulty_group(fabric->faults, level, group);
    const Layout *layout = &fabric->levels[level].layout;
    return faulty && faulty->detours ? detours_next_hop(faulty->detours, from, at, to)
                                     : layout->topology->next_hop(layout, at, to);
}

static inline int32_t fabric_injection(const Fabric *fabric, int32_t pn) {
    return fabric->links + 2 * (pn == SEQUENCER ? fabric->pns : pn);
}

static inline int32_t fabric_ejection(const Fabric *fabric, int32_t pn) {
    return fabric_injection(fabric, pn) + 1;
}

static inline bool fabric_is_ejection(const Fabric *fabric, int32_t link) {
    return link >= fabric->links && (link - fabric->links) % 2;
}

static inline int32_t fabric_links_and_ports(const Fabric *fabric) {
    return fabric_ejection(fabric, SEQUENCER) + 1;
}

/* A flit is what a link carries in a cycle. A link of unlimited width needs none. */
static inline int64_t level_flits(const Level *level, int64_t bits) {
    if (level->width == 0)
        return 0;
    if (bits > INT64_MAX / 2 / MICROBITS)
        return (int64_t)(((Wide)bits * MICROBITS + level->width - 1) / level->width);
    return (bits * MICROBITS + level->width - 1) / level->width;
}

/* Counts the registers in `count` stages of a ripple after `place` others: one per full cycle. */
static inline int64_t cycles_passed(int64_t parts_each, int64_t place, int64_t count) {
    return (int64_t)((Wide)(place + count) * parts_each / CYCLE_PARTS -
                     (Wide)place * parts_each / CYCLE_PARTS);
}

static inline LinkSize link_size(const Level *level, int32_t link) {
    return level->layout.topology->size(&level->layout, (link - level->first_link) % level->links);
}

/* A bus is slow to measure, and is asked for every packet. */
static inline LinkSize long_link_size(const Level *level, int32_t link) {
    return level->links == 1 ? level->first_size : link_size(level, link);
}

/* Returns the latency of so many links in a straight run. */
static inline int64_t links_latency(const Level *level, int32_t first, int32_t count) {
    if (!level->has_long_links || count == 0)
        return count * level->latency;
    const LinkSize size = long_link_size(level, first);
    return count * level->latency * size.length +
           cycles_passed(level->ripple, size.start, (int64_t)count * size.length);
}

/* A bit on this link costs as much as on so many links between neighbours. */
static inline int32_t link_wire(const Level *level, int32_t link) {
    return level->has_long_links ? long_link_size(level, link).wire : 1;
}

/* Returns the flits that a link of this level carries in a cycle. */
static inline int32_t level_capacity(const Level *level, int32_t link) {
    return level->has_wide_links ? level->layout.topology->capacity(
                                       &level->layout, (link - level->first_link) % level->links)
                                 : 1;
}

#endif
