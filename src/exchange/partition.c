#include "exchange/partition.h"

#include "kernels/tiling.h"

enum {
    DEALT_RUN = 4 * TILE_NODES,   /* of consecutive nodes, where squares do not fit */
    FEWEST_DEALT = 4 * DEALT_RUN, /* nodes per rank */
    MOST_UNEVEN_PERCENT = 115,    /* the largest share of squares, against an even one */
};

Partition partition_create(const Config *config, const Transport *transport) {
    const TransportChoice choice = config->host.transport;
    const bool has_pn_per_rank = config_is_derived(config, &config->machine.pns) &&
                                 !config_is_set(config, &config->machine.chips);
    const bool is_faithful =
        choice == TRANSPORT_AUTO ? has_pn_per_rank : choice == TRANSPORT_FAITHFUL;
    return (Partition){config->machine.pns, transport->ranks, transport->rank, is_faithful};
}

static Range pns_of_rank(Partition partition, int rank) {
    const int64_t hosts = min64(partition.pns, partition.ranks);
    return rank < hosts ? split_share(partition.pns, hosts, (Range){rank, 1})
                        : (Range){partition.pns, 0};
}

Range partition_pns(Partition partition) {
    return pns_of_rank(partition, partition.rank);
}

/* The slots of the fullest rank, when ranks form a grid with so many in a row. */
static int64_t largest_share(int64_t lines, int64_t columns, int ranks, int across) {
    return divide_up(lines, (int64_t)TILE_SIDE * (ranks / across)) *
           divide_up(columns, (int64_t)TILE_SIDE * across) * TILE_NODES;
}

/* The ranks in a row of the squarest grid that shares the tiles evenly; 0 if none does. */
static int ranks_across(int64_t nodes, int64_t columns, int ranks) {
    int best = 0;
    for (int across = 1; across <= ranks; across++)
        if (ranks % across == 0 &&
            100 * largest_share(nodes / columns, columns, ranks, across) <=
                MOST_UNEVEN_PERCENT * (nodes / ranks) &&
            (best == 0 || across + ranks / across < best + ranks / best))
            best = across;
    return best;
}

static Share every_nth_run(int64_t run, int64_t owners, int64_t owner) {
    return (Share){.range = {owner * run, run}, .period = owners * run};
}

Share partition_map(Partition partition, int64_t nodes, int64_t columns) {
    const int ranks = partition.ranks, rank = partition.rank;
    if (partition.is_faithful)
        return (Share){.range = split_share(nodes, partition.pns, partition_pns(partition))};
    if (ranks == 1 || nodes / ranks < FEWEST_DEALT)
        return (Share){.range = split_share(nodes, ranks, (Range){rank, 1})};
    const int across = ranks_across(nodes, columns, ranks);
    if (across == 0)
        return every_nth_run(DEALT_RUN, ranks, rank);
    Share share = every_nth_run(TILE_SIDE * columns, ranks / across, rank / across);
    const Share of_line = every_nth_run(TILE_SIDE, across, rank % across);
    share.line.length = columns;
    share.line.range = of_line.range;
    share.line.period = of_line.period;
    return share;
}

Range partition_layer(Partition partition, NodeSet layer, int rank) {
    return nodes_on(layer, partition.pns, pns_of_rank(partition, rank));
}

Share partition_prototypes(Partition partition) {
    return (Share){.range = partition_pns(partition), .period = partition.pns};
}
