#include "machine/placement.h"

Status living_create(const uint8_t *is_dead, int64_t pns, int64_t slices, Arena *arena,
                     Living *living) {
    const int64_t clusters = pns / slices;
    *living = (Living){0};
    TRY(ARENA_NEW(arena, living->clusters, clusters));
    TRY(ARENA_NEW(arena, living->before, clusters + 1));
    for (int32_t cluster = 0; cluster < clusters; cluster++) {
        bool lives = true;
        for (int64_t pn = cluster * slices; pn < (cluster + 1) * slices; pn++)
            lives &= !is_dead[pn];
        if (lives)
            living->clusters[living->count++] = cluster;
        living->before[cluster + 1] = (int32_t)living->count;
    }
    return PNSIM_OK;
}

NodeSet nodes_of_layer(const MachineConfig *machine, const int64_t *sizes, int layers, int layer) {
    if (machine->placement != PLACEMENT_CONSECUTIVE)
        return nodes_spread(sizes[layer]);
    NodeSet nodes = {.count = sizes[layer]};
    for (int other = 0; other < layers; other++) {
        nodes.offset += other < layer ? sizes[other] : 0;
        nodes.total += sizes[other];
    }
    return nodes;
}

Range nodes_on(NodeSet nodes, int64_t pns, Range which) {
    const int64_t before = nodes_clusters_before(nodes, which.first);
    which = (Range){before, nodes_clusters_before(nodes, range_end(which)) - before};
    const Range share = split_share(nodes.total, nodes.living ? nodes.living->count : pns, which);
    const int64_t first = clamp64(share.first - nodes.offset, 0, nodes.count);
    return (Range){first, clamp64(range_end(share) - nodes.offset, 0, nodes.count) - first};
}

int64_t nodes_count_on(NodeSet nodes, int64_t pns, int64_t pn) {
    if (nodes.is_one_slice && pn % nodes.slices != nodes.slice)
        return 0;
    if (nodes.slices > 1)
        return nodes_count_on(nodes_whole(nodes), pns / nodes.slices, pn / nodes.slices);
    if (nodes.living && !cluster_lives(nodes.living, pn))
        return 0;
    return nodes.tiling ? pn_tiles_nodes_on(nodes.tiling, nodes_clusters_before(nodes, pn))
                        : nodes_on(nodes, pns, (Range){pn, 1}).count;
}

NodeSet nodes_holders(NodeSet nodes, int64_t pns) {
    const int64_t clusters = nodes_clusters(nodes, pns);
    if (nodes.total <= clusters)
        return nodes;
    const NodeSet whole = nodes_packed(nodes);
    nodes.offset = nodes_pn(whole, clusters, 0);
    nodes.count = nodes_pn(whole, clusters, whole.count - 1) - nodes.offset + 1;
    nodes.total = clusters;
    nodes.tiling = NULL;
    return nodes;
}

int32_t squarest_columns(int32_t count) {
    int32_t rows = (int32_t)sqrt(count);
    while (count % rows != 0)
        rows--;
    return count / rows;
}

/* Three rows of 18 or 21 would load their links too unlike the shapes of 19 or 22. */
int32_t nearly_square_columns(int32_t count) {
    const int32_t columns = squarest_columns(count), rows = count / columns;
    const bool is_compact = columns <= 2 * rows + 1 && (count < 16 || rows >= 4);
    return is_compact ? columns : (int32_t)divide_up(count, (int64_t)sqrt(count));
}
