#include "machine/processor.h"

int64_t plain_cycles(const MachineConfig *machine, Operations operations) {
    return operations.simple + operations.roots * machine->root_cycles +
           (operations.divisions + operations.short_divisions) * machine->divide_cycles;
}

Wide burden_on(const Burden *burdens, int count, int64_t pns, int64_t pn) {
    Wide sum = 0;
    for (const Burden *burden = burdens; burden < burdens + count; burden++)
        sum += burden->each ? (Wide)burden->each * divide_up(nodes_count_on(burden->nodes, pns, pn),
                                                             max64(burden->abreast, 1))
                            : 0;
    return sum;
}

/* Returns the first PN from `pn` on that gets one of the nodes left over from an even split. */
static int64_t next_fuller_pn(int64_t nodes, int64_t pns, int64_t pn) {
    const int64_t spare = nodes % pns;
    return spare ? split_owner(spare, pns, split_start(spare, pns, pn)) : pn;
}

/* It is a set's first PN, its last, or one between, where shares have just two sizes. */
Wide heaviest_pn(const Burden *burdens, int count, int64_t pns, int64_t *pn) {
    Wide most = *pn = 0;
    for (int at = 0; at < count; at++) {
        const NodeSet nodes = burdens[at].nodes;
        if (nodes.count == 0)
            continue;
        const int64_t clusters = nodes_clusters(nodes, pns);
        const NodeSet packed = nodes_packed(nodes);
        const int64_t first =
            nodes.tiling ? nodes.tiling->fullest_pn : nodes_pn(packed, clusters, 0);
        const int64_t second = min64(first + 1, clusters - 1);
        const int64_t candidates[] = {first, second, next_fuller_pn(nodes.total, clusters, second),
                                      nodes_pn(packed, clusters, nodes.count - 1)};
        for (int index = 0; index < COUNT_OF(candidates); index++) {
            const int64_t candidate =
                nodes_cluster_at(nodes, candidates[index]) * nodes_slices(nodes);
            const Wide sum = burden_on(burdens, count, pns, candidate);
            if (sum > most) {
                most = sum;
                *pn = candidate;
            }
        }
    }
    return most;
}
