/* A flow, from all nodes of one set to all of another, puts loads on the links. */
#ifndef MACHINE_FLOW_H
#define MACHINE_FLOW_H

#include "machine/fabric.h"

/* A party's nodes are split over `places` PNs, which lie `stride` apart from `first` on. */
typedef struct {
    NodeSet nodes;
    int64_t places, stride, first;
} Party;

/* Returns a set that lies on so many PNs from `first` on. A cluster takes part with one PN. */
static inline Party party_of(NodeSet nodes, int64_t pns, int64_t first) {
    return (Party){nodes_whole(nodes), pns / nodes_slices(nodes), nodes_slices(nodes),
                   first + nodes.slice};
}

static inline int32_t party_pn(Party party, int64_t node) {
    if (party.nodes.total == party.places && !party.nodes.living)
        return (int32_t)(party.first + (party.nodes.offset + node) * party.stride);
    return (int32_t)(party.first + nodes_pn(party.nodes, party.places, node) * party.stride);
}

/* Counts the nodes on the PNs before this one. */
static inline int64_t party_before(Party party, int64_t pn) {
    const int64_t past = max64(pn - party.first, 0);
    const int64_t place =
        min64(party.stride == 1 ? past : divide_up(past, party.stride), party.places);
    const int64_t start = split_start(party.nodes.total, nodes_clusters(party.nodes, party.places),
                                      nodes_clusters_before(party.nodes, place));
    return clamp64(start - party.nodes.offset, 0, party.nodes.count);
}

static inline int64_t party_on(Party party, int64_t pn) {
    if (party.stride == 1 && party.nodes.total == party.places && !party.nodes.living) {
        const int64_t node = pn - party.first - party.nodes.offset;
        return node >= 0 && node < party.nodes.count;
    }
    return party_before(party, pn + 1) - party_before(party, pn);
}

/* Returns one node for each PN that holds any. */
static inline Party party_holders(Party party) {
    return (Party){nodes_holders(party.nodes, party.places), party.places, party.stride,
                   party.first};
}

/* It takes the number of messages on each link of one group. */
typedef void TakeLoads(void *context, int level, int32_t first_link, const int64_t *messages);

/* Both parties lie within one group of `level`. */
typedef struct {
    FlowMode mode;
    Party from, to;
    int level;
    int32_t group;
    const Party *users; /* take the place of `to` for broadcasts; NULL fills the group */
} GroupFlow;

/* Hands over the loads of each group that has any, in time proportional to the PNs. */
Status flow_carry(const Fabric *fabric, const GroupFlow *flow, TakeLoads *take, void *context);

#endif
