#include "machine/selection.h"

Status selection_create(int64_t clusters, bool varies, Arena *arena, Selection *selection) {
    *selection = (Selection){varies, .room = 1, .arena = arena, .places = clusters};
    TRY(ARENA_NEW(arena, selection->runs, selection->room));
    return tally_create(clusters, arena, &selection->added);
}

void selection_add(Selection *selection, NodeSet nodes, Range which) {
    nodes = nodes_packed(nodes);
    while (which.count > 0) {
        const Range cluster = {nodes_pn(nodes, selection->places, which.first), 1};
        const int64_t held =
            range_overlap(nodes_on(nodes, selection->places, cluster), which).count;
        tally_add(&selection->added, cluster, held);
        which = (Range){which.first + held, which.count - held};
    }
}

static void add_clusters(void *selection, Range clusters, int64_t nodes) {
    tally_add(&((Selection *)selection)->added, clusters, nodes);
}

void selection_add_tiles(Selection *selection, const PnTiles *tiling, CountInBox *count,
                         const void *context) {
    pn_tiles_visit(tiling, &(TileVisitor){count, context, add_clusters, selection});
}

/* A failure to make room is left in the arena. */
static void keep_run(void *context, Range clusters, int64_t nodes) {
    Selection *selection = context;
    NodeRun *last = &selection->runs[max64(selection->count - 1, 0)];
    selection->nodes += clusters.count * nodes;
    selection->clusters += clusters.count;
    selection->busiest = max64(selection->busiest, nodes);
    if (selection->count > 0 && last->nodes == nodes && range_end(last->clusters) == clusters.first)
        last->clusters.count += clusters.count;
    else if (ARENA_RESERVE(selection->arena, selection->runs, selection->room,
                           selection->count + 1) == PNSIM_OK)
        selection->runs[selection->count++] = (NodeRun){clusters, nodes};
}

Status selection_close(Selection *selection) {
    selection->count = selection->nodes = selection->clusters = selection->busiest = 0;
    tally_drain(&selection->added, keep_run, selection);
    return arena_status(selection->arena);
}
