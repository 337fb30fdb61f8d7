/* A placement says which PN holds a node. */
#ifndef MACHINE_PLACEMENT_H
#define MACHINE_PLACEMENT_H

#include "machine/tiles.h"

/* A set has `count` nodes from `offset` on, of a sequence of `total` that the PNs split. */
typedef struct {
    int64_t offset, count, total;
    const PnTiles *tiling; /* or, on a lattice, cut into these tiles */
} NodeSet;

static inline NodeSet nodes_spread(int64_t count) {
    return (NodeSet){.count = count, .total = count};
}

/* Returns one of the non-input layers `sizes`, as machine.placement places it. */
NodeSet nodes_of_layer(const MachineConfig *machine, const int64_t *sizes, int layers, int layer);

static inline int64_t nodes_pn(NodeSet nodes, int64_t pns, int64_t node) {
    return nodes.tiling ? pn_tiles_owner(nodes.tiling, node)
                        : split_owner(nodes.total, pns, nodes.offset + node);
}

int64_t nodes_count_on(NodeSet nodes, int64_t pns, int64_t pn);

/* Returns the set's nodes on a run of PNs. An empty range starts where its neighbours meet. */
Range nodes_on(NodeSet nodes, int64_t pns, Range which);

/* Returns the PNs that hold any of the nodes, as a set with one node on each. */
NodeSet nodes_holders(NodeSet nodes, int64_t pns);

/* Returns the columns of the squarest grid of so many places. They are no fewer than its rows. */
int32_t squarest_columns(int32_t count);

/* Does the same, but leaves places of the last row empty where a full grid would be too long. */
int32_t nearly_square_columns(int32_t count);

#endif
