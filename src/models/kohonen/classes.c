/* If a map's rows have labels, each node gets a class. Training never sees them. */
#include <stdlib.h>
#include <string.h>

#include "models/kohonen/map.h"
#include "transport/cancel.h"

enum { CHUNK_WORDS = 1 << 16 };

typedef struct {
    int64_t node, class_number;
} Label;

/* These nodes win labelled rows, and are in ascending order. Every rank holds them all. */
typedef struct {
    Label *labels;
    int64_t count;
    Codebook *codebook; /* numbers them from 0 */
} Labelled;

static int compare_labels(const void *left, const void *right) {
    const Label *a = left, *b = right;
    const int64_t gap = a->node != b->node ? a->node - b->node : a->class_number - b->class_number;
    return (gap > 0) - (gap < 0);
}

/* Each winner takes the commonest class of its rows, and of equals the one that appeared first. */
static Status count_votes(const Rows *rows, const int64_t *winners, Arena *arena,
                          Labelled *labelled) {
    Label *votes;
    TRY(ARENA_NEW(arena, votes, rows->count));
    int64_t count = 0;
    for (int64_t row = 0; row < rows->count; row++)
        if (rows->labels[row] >= 0)
            votes[count++] = (Label){winners[row], rows->labels[row]};
    qsort(votes, (size_t)count, sizeof *votes, compare_labels);

    *labelled = (Labelled){.labels = votes}; /* the outcome overwrites votes already counted */
    for (int64_t first = 0, end = 0, most = 0; first < count; first = end) {
        const Label vote = votes[first];
        while (end < count && compare_labels(&votes[end], &vote) == 0)
            end++;
        const bool is_new = labelled->count == 0 || votes[labelled->count - 1].node != vote.node;
        labelled->count += is_new;
        if (is_new || end - first > most) {
            votes[labelled->count - 1] = vote;
            most = end - first;
        }
    }
    return PNSIM_OK;
}

/* Collective. A node's rank offers its weights, and the others no bits. */
static Status gather_weights(Map *map, Arena *arena, Labelled *labelled) {
    Transport *transport = map->setup.transport;
    CodebookShape shape = map->shape;
    shape.share = (Share){.range = {0, labelled->count}};
    shape.count = labelled->count;
    shape.columns = 0;
    shape.may_lose_nodes = false;
    const int64_t most = divide_up(CHUNK_WORDS, shape.inputs);
    int64_t *pairs;
    TRY(transport_agree(transport, codebook_create(&shape, arena, &labelled->codebook)));
    TRY(transport_agree(transport, ARENA_NEW(arena, pairs, divide_up(most * shape.inputs, 2))));
    for (int64_t first = 0; first < labelled->count; first += most) {
        const Range chunk = range_overlap(shape.share.range, (Range){first, most});
        const int64_t pair_count = divide_up(chunk.count * shape.inputs, 2);
        memset(pairs, 0, (size_t)pair_count * sizeof *pairs);
        for (int64_t i = 0; i < chunk.count; i++) {
            const int64_t local = map_local(map, labelled->labels[first + i].node);
            if (local >= 0)
                codebook_get(map->codebook, (Range){local, 1}, (Word *)pairs + i * shape.inputs);
        }
        transport_reduce(transport, REDUCE_OR, pairs, pair_count);
        codebook_put(labelled->codebook, chunk, (const Word *)pairs);
    }
    return PNSIM_OK;
}

static int64_t nearest_class(Map *map, const Labelled *labelled, int64_t local) {
    const InputQueue queue = {map_weights(map, local), map->shape.inputs, &(int64_t){0}, 1};
    const Match nearest = codebook_nearest(labelled->codebook, &queue, 0);
    return labelled->labels[max64(nearest.node, 0)].class_number;
}

static Status label_nodes(Map *map, const int64_t *winners, Arena *scratch) {
    Labelled labelled;
    TRY(transport_agree(map->setup.transport,
                        count_votes(map->setup.rows, winners, scratch, &labelled)));
    TRY(gather_weights(map, scratch, &labelled));
    map->has_classes = false; /* in case this is cancelled */
    for (int64_t i = 0; i < map->shape.count; i++)
        map->classes[i] = -1;
    for (const Label *label = labelled.labels; label < labelled.labels + labelled.count; label++) {
        const int64_t local = map_local(map, label->node);
        if (local >= 0)
            map->classes[local] = label->class_number;
    }
    for (int64_t i = 0; i < map->shape.count; i++) {
        TRY(cancel_check());
        if (map->classes[i] < 0)
            map->classes[i] = nearest_class(map, &labelled, i);
    }
    map->has_classes = true;
    return PNSIM_OK;
}

Status kohonen_label_nodes(Map *map, const int64_t *winners) {
    Arena scratch = {0};
    const Status status = label_nodes(map, winners, &scratch);
    arena_free(&scratch);
    return status;
}

void kohonen_count_answers(Map *map, const Rows *rows, const int64_t *winners,
                           Confusion *confusion) {
    for (int64_t row = 0; row < rows->count; row++) {
        const int64_t local = map_local(map, winners[row]);
        if (local >= 0)
            confusion_count(confusion, rows->labels[row], map->classes[local]);
    }
    confusion_add_up(confusion, map->setup.transport);
}
