/* A placement says which PN holds a node. */
#ifndef MACHINE_PLACEMENT_H
#define MACHINE_PLACEMENT_H

#include "machine/tiles.h"

/* These are the clusters in which every PN is alive. */
typedef struct Living {
    int64_t count;
    int32_t *clusters; /* in ascending order */
    int32_t *before;   /* for each cluster, and for one more, those of them before it */
} Living;

/* `is_dead` has a value for each PN, which is 0 if it lives. */
Status living_create(const uint8_t *is_dead, int64_t pns, int64_t slices, Arena *arena,
                     Living *living);

static inline bool cluster_lives(const Living *living, int64_t cluster) {
    return living->before[cluster + 1] > living->before[cluster];
}

/*
 * A set has `count` nodes from `offset` on, of a sequence of `total` that the clusters split.
 * A cluster is one PN, or the consecutive PNs that each hold a slice of the same nodes' inputs.
 */
typedef struct {
    int64_t offset, count, total;
    const PnTiles *tiling; /* or, on a lattice, cut into these tiles */
    const Living *living;  /* the only clusters that count; NULL for all */
    int16_t slices;        /* the PNs of a cluster; 0 stands for 1 */
    int16_t slice;         /* the one of them that takes part, if `is_one_slice` */
    bool is_one_slice;
} NodeSet;

static inline int64_t nodes_slices(NodeSet nodes) {
    return max64(nodes.slices, 1);
}

/* Returns the set on the clusters that the config's machine has for nodes. */
static inline NodeSet nodes_placed(NodeSet nodes, const Config *config) {
    nodes.slices = (int16_t)config->machine.split_inputs;
    nodes.living = config->living;
    return nodes;
}

static inline int64_t nodes_clusters(NodeSet nodes, int64_t pns) {
    return nodes.living ? nodes.living->count : nodes.slices > 1 ? pns / nodes.slices : pns;
}

/* Returns the place in the machine of one of those clusters. */
static inline int64_t nodes_cluster_at(NodeSet nodes, int64_t cluster) {
    return nodes.living ? nodes.living->clusters[cluster] : cluster;
}

/* Counts those of them that lie before a place. */
static inline int64_t nodes_clusters_before(NodeSet nodes, int64_t place) {
    return nodes.living ? nodes.living->before[place] : place;
}

/* Returns the same set, to be placed on a machine with one PN for each cluster. */
static inline NodeSet nodes_whole(NodeSet nodes) {
    return (NodeSet){nodes.offset, nodes.count, nodes.total, nodes.tiling, .living = nodes.living};
}

/* Does the same for a machine that has only the living clusters. */
static inline NodeSet nodes_packed(NodeSet nodes) {
    return (NodeSet){nodes.offset, nodes.count, nodes.total, .tiling = nodes.tiling};
}

/* Counts the most of a node's values that one PN holds. */
static inline int64_t slice_size(const MachineConfig *machine, int64_t values) {
    return divide_up(values, machine->split_inputs);
}

/* Returns the slice of one of so many values. Fewer values than PNs leave the last ones empty. */
static inline int32_t slice_of_value(int64_t slices, int64_t values, int64_t value) {
    return slices > 1 ? (int32_t)split_owner(values, min64(slices, values), value) : 0;
}

static inline int64_t config_clusters(const Config *config) {
    return config->living ? config->living->count
                          : config_replica_pns(config) / config->machine.split_inputs;
}

static inline NodeSet nodes_spread(int64_t count) {
    return (NodeSet){.count = count, .total = count};
}

/* Returns one of the non-input layers `sizes`, as machine.placement places it. */
NodeSet nodes_of_layer(const MachineConfig *machine, const int64_t *sizes, int layers, int layer);

/* Returns the first PN of the node's cluster, or that of the set's one slice. */
static inline int64_t nodes_pn(NodeSet nodes, int64_t pns, int64_t node) {
    const int64_t clusters = nodes_clusters(nodes, pns);
    const int64_t cluster = nodes.tiling ? pn_tiles_owner(nodes.tiling, node)
                                         : split_owner(nodes.total, clusters, nodes.offset + node);
    return nodes_cluster_at(nodes, cluster) * nodes_slices(nodes) + nodes.slice;
}

int64_t nodes_count_on(NodeSet nodes, int64_t pns, int64_t pn);

/* Returns the whole nodes on a run of PNs. An empty range starts where its neighbours meet. */
Range nodes_on(NodeSet nodes, int64_t pns, Range which);

/* Returns the clusters that hold any of the nodes, as a set with one node on each. */
NodeSet nodes_holders(NodeSet nodes, int64_t pns);

/* Returns the columns of the squarest grid of so many places. They are no fewer than its rows. */
int32_t squarest_columns(int32_t count);

/* Does the same, but leaves places of the last row empty where a full grid would be too long. */
int32_t nearly_square_columns(int32_t count);

#endif
