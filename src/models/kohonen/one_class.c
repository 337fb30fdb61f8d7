/* This finds why a map gives all its training rows the same class. */
#include <stdlib.h>
#include <string.h>

#include "models/kohonen/map.h"

typedef struct {
    int64_t node, row;
} Win;

typedef struct {
    int64_t winners;   /* the nodes that win any row */
    bool mixes_inputs; /* some node wins rows whose inputs differ */
    int64_t has_lost;  /* any node */
} Spread;

static int compare_nodes(const void *left, const void *right) {
    const Win *a = left, *b = right;
    return (a->node > b->node) - (a->node < b->node);
}

static Status measure_spread(Map *map, Arena *scratch, Spread *spread) {
    const Rows *rows = map->setup.rows;
    const int64_t inputs = map->shape.inputs;
    int64_t *winners;
    Win *wins;
    MapErrors errors;
    TRY(transport_agree(map->setup.transport, ARENA_NEW(scratch, winners, rows->count)));
    TRY(transport_agree(map->setup.transport, ARENA_NEW(scratch, wins, rows->count)));
    TRY(kohonen_errors(map, rows, &errors, winners));
    for (int64_t row = 0; row < rows->count; row++)
        wins[row] = (Win){winners[row], row};
    qsort(wins, (size_t)rows->count, sizeof *wins, compare_nodes);
    *spread = (Spread){.winners = 1};
    for (const Win *win = wins + 1; win < wins + rows->count; win++) {
        if (win->node != win[-1].node)
            spread->winners++;
        else if (memcmp(rows->inputs + win->row * inputs, rows->inputs + win[-1].row * inputs,
                        (size_t)inputs * sizeof(Word)) != 0)
            spread->mixes_inputs = true;
    }
    for (int64_t local = 0; local < map->shape.count; local++)
        spread->has_lost |= codebook_is_lost(map->codebook, local);
    transport_reduce(map->setup.transport, REDUCE_OR, &spread->has_lost, 1);
    return PNSIM_OK;
}

static const char *cause_of(Spread spread, int64_t most_winners) {
    if (!spread.mixes_inputs)
        return "rows of different classes have the same inputs";
    if (spread.has_lost)
        return "nodes are lost to faults";
    if (2 * spread.winners <= most_winners)
        return "the map has not spread over the rows";
    return "that class is the commonest at every node; a larger kohonen.map may set the others "
           "apart";
}

Status kohonen_notice_one_class(Map *map, const Confusion *training) {
    int64_t answer;
    if (!confusion_answers_one_class(training, &answer))
        return PNSIM_OK;
    Arena scratch = {0};
    Spread spread;
    const Status status = measure_spread(map, &scratch, &spread);
    arena_free(&scratch);
    TRY(status);
    const int64_t nodes = map->neighbourhood.lattice.nodes;
    notice("the map gives every training row the class \"%s\" (nodes that win rows: %lld of %lld), "
           "because %s",
           map->setup.schema->classes.items[answer], (long long)spread.winners, (long long)nodes,
           cause_of(spread, min64(nodes, map->setup.rows->count)));
    return PNSIM_OK;
}
