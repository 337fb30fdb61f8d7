#include "models/kohonen/shortlist.h"

#include "models/kohonen/map.h"

enum { MOST_PATCHES = 32 };

static CodebookShape shape_of_leaders(const Blocks *held, CodebookShape shape) {
    shape.share = (Share){.range = {0, held->count}};
    shape.count = held->count;
    shape.columns = held->counts[held->lattice.axes - 1];
    return shape;
}

static int64_t line_count(const Blocks *held) {
    return held->count > 0 ? held->lattice.nodes / held->lattice.columns : 0;
}

double shortlist_bytes(const KohonenConfig *config, const CodebookShape *shape) {
    if (!has_shortlist(config))
        return 0;
    const Blocks all = blocks_of(config), held = held_blocks(&all, shape->share);
    const CodebookShape leaders = shape_of_leaders(&held, *shape);
    return codebook_bytes(&leaders) + (double)held.count * sizeof(HeldBlock) +
           (double)line_count(&held) * sizeof(int32_t) +
           (double)(SEARCHED_TOGETHER * all.keep) * sizeof(ListEntry);
}

static void locate_leaders(Shortlist *shortlist, const Blocks *all) {
    const Blocks *held = &shortlist->held;
    for (int64_t line = 0; line < line_count(held); line++)
        shortlist->first_leaders[line] = -1;
    for (int64_t block = held->count - 1; block >= 0; block--) {
        const int64_t leader = block_leader(held, block);
        const int64_t number = block_of_node(all, share_row(shortlist->share, leader));
        shortlist->blocks[block] = (HeldBlock){(int32_t)number, (int32_t)leader};
        shortlist->first_leaders[leader / held->lattice.columns] = (int32_t)block;
    }
}

Status shortlist_create(const KohonenConfig *config, const CodebookShape *shape, Codebook *codebook,
                        Transport *transport, Arena *arena, Shortlist **shortlist) {
    *shortlist = NULL;
    if (!has_shortlist(config))
        return PNSIM_OK;
    const Blocks all = blocks_of(config);
    Shortlist *made;
    TRY(ARENA_NEW(arena, made, 1));
    *made = (Shortlist){.held = held_blocks(&all, shape->share),
                        .all_blocks = all.count,
                        .keep = (int)all.keep,
                        .share = shape->share,
                        .transport = transport,
                        .codebook = codebook,
                        .copied_writes = -1};
    const CodebookShape leaders = shape_of_leaders(&made->held, *shape);
    TRY(codebook_create(&leaders, arena, &made->leaders));
    TRY(ARENA_NEW(arena, made->blocks, made->held.count));
    TRY(ARENA_NEW(arena, made->first_leaders, line_count(&made->held)));
    TRY(ARENA_NEW(arena, made->lists, SEARCHED_TOGETHER * all.keep));
    locate_leaders(made, &all);
    *shortlist = made;
    return PNSIM_OK;
}

/* ---- The leaders' copies ---- */

static void copy_leader(Shortlist *shortlist, int64_t block) {
    codebook_copy_node(shortlist->codebook, shortlist->blocks[block].leader, shortlist->leaders,
                       block);
}

static void follow_writes(Shortlist *shortlist) {
    const int64_t writes = codebook_writes(shortlist->codebook);
    if (writes == shortlist->copied_writes)
        return;
    codebook_drop_boxes(shortlist->leaders);
    for (int64_t block = 0; block < shortlist->held.count; block++)
        copy_leader(shortlist, block);
    shortlist->copied_writes = writes;
}

/* The leaders ascend with their blocks. */
static void follow_nodes(Shortlist *shortlist, Range nodes) {
    const Blocks *held = &shortlist->held;
    const int64_t columns = held->lattice.columns;
    int64_t line = nodes.first / columns;
    while (line * columns < range_end(nodes) && shortlist->first_leaders[line] < 0)
        line++;
    if (line * columns >= range_end(nodes))
        return;
    int64_t block =
        shortlist->first_leaders[line] + max64(nodes.first - line * columns, 0) / held->side;
    for (; block < held->count && shortlist->blocks[block].leader < range_end(nodes); block++)
        if (shortlist->blocks[block].leader >= nodes.first)
            copy_leader(shortlist, block);
}

void shortlist_follow(Shortlist *shortlist, const Motion *motion) {
    for (const NodeSpan *span = motion->spans; span < motion->spans + motion->count; span++) {
        const Range nodes = shortlist->transport->ranks == 1
                                ? span->nodes
                                : share_local_rows(shortlist->share, span->nodes);
        if (nodes.count > 0)
            follow_nodes(shortlist, nodes);
    }
}

/* ---- Searches ---- */

static ListEntry *list_of(const Shortlist *shortlist, int64_t row) {
    return shortlist->lists + row * shortlist->keep;
}

/* A key is a leader's distance and its block's number. Its payload is the rank and place there. */
static void list_nearest_blocks(Shortlist *shortlist, ShortDistance form, const Word *input,
                                ListEntry *list) {
    Match nearest[MOST_KEPT_BLOCKS];
    Ranking ranking = {form, (int)shortlist->held.keep, 0, nearest};
    codebook_present(shortlist->leaders, input);
    codebook_rank_all(shortlist->leaders, &ranking);
    for (int place = 0; place < ranking.count; place++) {
        const int64_t block = nearest[place].node;
        list[place] = (ListEntry){
            candidate_of((Match){nearest[place].distance, shortlist->blocks[block].number}),
            {(uint64_t)shortlist->transport->rank, block}};
    }
    for (int place = ranking.count; place < shortlist->keep; place++)
        list[place] = (ListEntry){no_candidate, no_candidate};
}

/* Gives a block's places on the last of the axes that its number still counts, and drops that. */
static Range take_places(const Blocks *held, int axis, int64_t *block) {
    const int64_t first = *block % held->counts[axis] * held->side;
    *block /= held->counts[axis];
    return (Range){first, min64(held->side, held->lattice.sizes[axis] - first)};
}

/* Patches that are ranked together stream from memory, and fewer of their nodes stay in doubt. */
typedef struct {
    const Shortlist *shortlist;
    Ranking *ranking;
    int count;
    Patch patches[MOST_PATCHES];
} PatchList;

static void rank_patches(PatchList *list) {
    codebook_rank(list->shortlist->codebook, list->patches, list->count, list->ranking);
    list->count = 0;
}

/* Each of a block's places on the axes before the last two gives a patch. */
static void add_block(PatchList *list, int64_t block) {
    const Blocks *held = &list->shortlist->held;
    const int last = held->lattice.axes - 1;
    Range places[MOST_AXES];
    int64_t patches = 1;
    for (int axis = last; axis >= 0; axis--) {
        places[axis] = take_places(held, axis, &block);
        patches *= axis < last - 1 ? places[axis].count : 1;
    }
    for (int64_t patch = 0; patch < patches; patch++) {
        int64_t first = 0, rest = patch;
        for (int axis = 0; axis <= last; axis++) {
            first = first * held->lattice.sizes[axis] + places[axis].first;
            if (axis < last - 1) {
                first += rest % places[axis].count;
                rest /= places[axis].count;
            }
        }
        list->patches[list->count++] =
            (Patch){{first, places[last].count}, places[last - 1].count, held->lattice.columns};
        if (list->count == MOST_PATCHES)
            rank_patches(list);
    }
}

/* Ranks the nodes of those of the blocks that this rank holds. */
static void look_into(const Shortlist *shortlist, const ListEntry *blocks, int64_t count,
                      Ranking *ranking) {
    PatchList list;
    list.shortlist = shortlist;
    list.ranking = ranking;
    list.count = 0;
    for (const ListEntry *entry = blocks; entry < blocks + count; entry++)
        if (entry->payload.value == (uint64_t)shortlist->transport->rank)
            add_block(&list, entry->payload.index);
    rank_patches(&list);
}

static Ranked candidate_at(const Shortlist *shortlist, const Ranking *ranking, int place) {
    if (place >= ranking->count)
        return no_candidate;
    const Match *match = &ranking->matches[place];
    return candidate_of((Match){match->distance, share_row(shortlist->share, match->node)});
}

/*
 * Only the first entries of this rank's list will survive the merge, so each carries the best node
 * of its own block and of those before it. A lone rank knows that all will, and ranks them at once.
 */
void shortlist_search(Shortlist *shortlist, ShortDistance form, const Word *input, int64_t row) {
    ListEntry *list = list_of(shortlist, row);
    follow_writes(shortlist);
    list_nearest_blocks(shortlist, form, input, list);
    Match best;
    Ranking ranking = {form, 1, 0, &best};
    codebook_present(shortlist->codebook, input);
    const int64_t together = shortlist->transport->ranks == 1 ? shortlist->keep : 1;
    for (ListEntry *entry = list; entry < list + shortlist->held.keep; entry += together) {
        look_into(shortlist, entry, together, &ranking);
        const Ranked best_yet = candidate_at(shortlist, &ranking, 0);
        for (int64_t i = 0; i < together; i++)
            entry[i].payload = best_yet;
    }
}

void shortlist_decide(Shortlist *shortlist, int64_t rows, Ranked *winners) {
    transport_merge_lists(shortlist->transport, shortlist->lists, rows, shortlist->keep);
    for (int64_t row = 0; row < rows; row++) {
        const ListEntry *list = list_of(shortlist, row);
        winners[row] = no_candidate;
        for (const ListEntry *entry = list; entry < list + shortlist->keep; entry++)
            if (ranked_before(entry->payload, winners[row]))
                winners[row] = entry->payload;
    }
}

/* Rows with the same nearest leader then follow each other, and find their blocks in cache. */
static void order_by_nearest_block(const Shortlist *shortlist, int64_t rows, int *order) {
    int starts[SEARCHED_TOGETHER + 1] = {0}, groups[SEARCHED_TOGETHER];
    for (int row = 0; row < rows; row++) {
        const int64_t block = candidate_node(list_of(shortlist, row)->key);
        groups[row] = (int)(block * rows / shortlist->all_blocks);
        starts[groups[row] + 1]++;
    }
    for (int group = 0; group < rows; group++)
        starts[group + 1] += starts[group];
    for (int row = 0; row < rows; row++)
        order[starts[groups[row]]++] = row;
}

void shortlist_candidates(Shortlist *shortlist, ShortDistance form, const InputQueue *queue,
                          Ranked *candidates, Ranked *seconds) {
    follow_writes(shortlist);
    for (int64_t row = 0; row < queue->count; row++)
        list_nearest_blocks(shortlist, form, queued_input(queue, row), list_of(shortlist, row));
    transport_merge_lists(shortlist->transport, shortlist->lists, queue->count, shortlist->keep);
    int order[SEARCHED_TOGETHER] = {0};
    order_by_nearest_block(shortlist, queue->count, order);
    for (int64_t turn = 0; turn < queue->count; turn++) {
        const int row = order[turn];
        Match best[2];
        Ranking ranking = {form, seconds ? 2 : 1, 0, best};
        codebook_present(shortlist->codebook, queued_input(queue, row));
        look_into(shortlist, list_of(shortlist, row), shortlist->keep, &ranking);
        candidates[row] = candidate_at(shortlist, &ranking, 0);
        if (seconds)
            seconds[row] = candidate_at(shortlist, &ranking, 1);
    }
}

void shortlist_log(const Shortlist *shortlist, int64_t row, int64_t presentation, int64_t winner,
                   EventLog *log) {
    if (shortlist->transport->rank > 0)
        return;
    const ListEntry *list = list_of(shortlist, row);
    for (const ListEntry *entry = list; entry < list + shortlist->keep; entry++)
        event_log_add(log, (Event){presentation, STREAM_KEPT_BLOCKS,
                                   (int32_t)candidate_node(entry->key), (int32_t)winner});
}
