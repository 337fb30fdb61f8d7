/*
 * The partition says which rank computes a node. That is the host's business, and changes no result
 * and no price. Which PN holds the node is the simulated machine's, in machine/placement.h.
 */
#ifndef EXCHANGE_PARTITION_H
#define EXCHANGE_PARTITION_H

#include "base/tensor.h"
#include "machine/placement.h"
#include "transport/transport.h"

/* Each rank stands for a run of whole PNs, so that messages between ranks are modelled ones. */
typedef struct {
    int64_t pns;
    int ranks, rank;
    bool is_faithful; /* that holds for a map too */
} Partition;

Partition partition_create(const Config *config, const Transport *transport);

/* Gives the PNs that this rank stands for. Ranks beyond the PNs have none. */
Range partition_pns(Partition partition);

/*
 * Gives this rank's nodes of a map whose lines have `columns`. Any split would give the same
 * weights. The work of a presentation lies around its winner, so unless it is faithful, a large map
 * is dealt round in small pieces.
 */
Share partition_map(Partition partition, int64_t nodes, int64_t columns);

/*
 * Gives any rank's nodes of a layer; an empty range starts where its neighbours meet. A PN's nodes
 * must stay on one rank, since a partial sum in float is rounded PN by PN.
 */
Range partition_layer(Partition partition, NodeSet layer, int rank);

/* Gives this rank's prototypes of a category network, however many there come to be. */
Share partition_prototypes(Partition partition);

#endif
