#include "exchange/partition.h"

static Range pns_of_rank(Partition partition, int rank) {
    const int64_t hosts = min64(partition.pns, partition.ranks);
    return rank < hosts ? split_share(partition.pns, hosts, (Range){rank, 1})
                        : (Range){partition.pns, 0};
}

Range partition_pns(Partition partition) {
    return pns_of_rank(partition, partition.rank);
}

Range partition_map(Partition partition, int64_t nodes) {
    return split_share(nodes, partition.pns, partition_pns(partition));
}

Range partition_layer(Partition partition, NodeSet layer, int rank) {
    return nodes_on(layer, partition.pns, pns_of_rank(partition, rank));
}

Share partition_prototypes(Partition partition) {
    return (Share){partition_pns(partition), partition.pns};
}
