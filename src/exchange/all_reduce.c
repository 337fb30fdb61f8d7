#include "exchange/all_reduce.h"

/* Long arrays go in pieces, so that each rank passes one on while the next is arriving. */
enum { PIECE_BYTES = 1 << 16, WORD_BYTES = sizeof(int64_t), PIECE = PIECE_BYTES / WORD_BYTES };

Status all_reducer_create(Transport *transport, AllReduce kind, Arena *arena, AllReducer *reducer) {
    *reducer = (AllReducer){.transport = transport, .kind = kind};
    return ARENA_NEW(arena, reducer->incoming, PIECE);
}

static Range piece_of(Range whole, int64_t done, int64_t most) {
    return range_overlap(whole, (Range){whole.first + min64(done, whole.count), most});
}

static void add_words(uint64_t *restrict sums, const uint64_t *restrict terms, int64_t count) {
    enum { RUN = 8 }; /* a fixed length, which the compiler turns into vectors */
    int64_t i = 0;
    for (; i + RUN <= count; i += RUN)
#pragma GCC unroll 8
        for (int lane = 0; lane < RUN; lane++)
            sums[i + lane] += terms[i + lane];
    for (; i < count; i++)
        sums[i] += terms[i];
}

/* This is some words, and the rank that they go to or come from. */
typedef struct {
    int rank;
    Range words;
} Parcel;

static void swap(AllReducer *reducer, int64_t *words, Parcel out, Parcel in, bool adds) {
    for (int64_t done = 0; done < max64(out.words.count, in.words.count); done += PIECE) {
        const Range sent = piece_of(out.words, done, PIECE),
                    taken = piece_of(in.words, done, PIECE);
        transport_send_and_receive(
            reducer->transport, out.rank, &words[sent.first], sent.count * WORD_BYTES, in.rank,
            adds ? reducer->incoming : &words[taken.first], taken.count * WORD_BYTES);
        if (adds)
            add_words((uint64_t *)&words[taken.first], (uint64_t *)reducer->incoming, taken.count);
    }
}

static Range words_of(const int64_t *starts, Range ranks) {
    return (Range){starts[ranks.first], starts[range_end(ranks)] - starts[ranks.first]};
}

/* ---- The ring ---- */

static int rank_behind(const Transport *transport, int distance) {
    return (transport->rank + transport->ranks - distance) % transport->ranks;
}

static int next_rank(const Transport *transport) {
    return (transport->rank + 1) % transport->ranks;
}

/* Sends `out` to the next rank, while `in` comes from the one before. */
static void turn_ring(AllReducer *reducer, int64_t *words, Range out, Range in, bool adds) {
    const Transport *transport = reducer->transport;
    swap(reducer, words, (Parcel){next_rank(transport), out},
         (Parcel){rank_behind(transport, 1), in}, adds);
}

/* Each rank's share goes round once to be added up, and once more to be handed out. */
static void reduce_on_ring(AllReducer *reducer, int64_t *values, int64_t count) {
    const Transport *transport = reducer->transport;
    const int ranks = transport->ranks;
    for (int turn = 0; turn < 2 * (ranks - 1); turn++) {
        const Range out = {rank_behind(transport, turn % ranks), 1};
        const Range in = {rank_behind(transport, (turn + 1) % ranks), 1};
        turn_ring(reducer, values, split_share(count, ranks, out), split_share(count, ranks, in),
                  turn < ranks - 1);
    }
}

static void gather_on_ring(AllReducer *reducer, int64_t *words, const int64_t *starts) {
    const Transport *transport = reducer->transport;
    for (int turn = 0; turn < transport->ranks - 1; turn++)
        turn_ring(reducer, words, words_of(starts, (Range){rank_behind(transport, turn), 1}),
                  words_of(starts, (Range){rank_behind(transport, turn + 1), 1}), false);
}

/* ---- The pair of trees ---- */

enum { TREE_COUNT = 2, SIDE_COUNT = 2 };

/* A subtree is a run of ranks, with a smaller subtree on each side of its root. */
typedef struct {
    int parent, children[SIDE_COUNT], depth;
    Range own, below[SIDE_COUNT];
    Range half; /* of the values, which this tree carries */
} Branch;

/* The subtree before the root is full, so every second rank is a leaf. */
static int root_of(Range subtree) {
    return subtree.count > 0 ? (int)subtree.first + (1 << (bits_for(subtree.count) - 1)) - 1
                             : NO_RANK;
}

static Range half_for(int tree, int64_t count) {
    return split_share(count, TREE_COUNT, (Range){tree, 1});
}

/* As in the machine, tree 0 leads to the first rank and tree 1 to the last. They share no fork. */
static Branch branch_in_tree(const Transport *transport, int tree, int64_t count) {
    Branch branch = {NO_RANK, .own = {0, transport->ranks}, .half = half_for(tree, count)};
    for (int root = tree * (transport->ranks - 1);; root = root_of(branch.own), branch.depth++) {
        branch.below[0] = (Range){branch.own.first, root - branch.own.first};
        branch.below[1] = (Range){root + 1, range_end(branch.own) - root - 1};
        for (int side = 0; side < SIDE_COUNT; side++)
            branch.children[side] = root_of(branch.below[side]);
        if (root == transport->rank)
            return branch;
        branch.parent = root;
        branch.own = branch.below[transport->rank > root];
    }
}

/* Both trees move a piece one level per turn. A turn starts its sends first, so none can lock. */
static int64_t count_turns(const Transport *transport, int64_t count) {
    return divide_up(count, TREE_COUNT * (int64_t)PIECE) + bits_for(transport->ranks - 1) - 1;
}

static Range numbered_piece(const Branch *branch, int64_t number) {
    return piece_of(branch->half, max64(number, 0) * PIECE, number < 0 ? 0 : PIECE);
}

static void send_part(Transport *transport, int to, void *values, Range part, int64_t size) {
    if (part.count > 0)
        transport_start_send(transport, to, (char *)values + part.first * size, part.count * size);
}

/* A subtree sends the words of its own ranks, or without `starts` its sums of all words. */
static Range part_from(Range subtree, const int64_t *starts, Range piece) {
    return starts ? range_overlap(piece, words_of(starts, subtree)) : piece;
}

static void pass_up(AllReducer *reducer, int64_t *words, int64_t count, const int64_t *starts) {
    Transport *transport = reducer->transport;
    const Branch trees[] = {branch_in_tree(transport, 0, count),
                            branch_in_tree(transport, 1, count)};
    for (int64_t turn = 0; turn < count_turns(transport, count); turn++) {
        const int64_t at_root = turn - bits_for(transport->ranks - 1);
        for (const Branch *at = trees; at < trees + TREE_COUNT; at++)
            send_part(transport, at->parent, words,
                      part_from(at->own, starts, numbered_piece(at, at_root + at->depth)),
                      WORD_BYTES);
        for (const Branch *at = trees; at < trees + TREE_COUNT; at++)
            for (int side = 0; side < SIDE_COUNT; side++) {
                const Range piece = numbered_piece(at, at_root + at->depth + 1);
                if (at->children[side] != NO_RANK)
                    swap(reducer, words, (Parcel){NO_RANK, {0, 0}},
                         (Parcel){at->children[side], part_from(at->below[side], starts, piece)},
                         !starts);
            }
        transport_finish_sends(transport);
    }
}

static void pass_down(Transport *transport, void *values, int64_t count, int64_t size) {
    const Branch trees[] = {branch_in_tree(transport, 0, count),
                            branch_in_tree(transport, 1, count)};
    for (int64_t turn = 0; turn < count_turns(transport, count); turn++) {
        for (const Branch *at = trees; at < trees + TREE_COUNT; at++)
            for (int side = 0; side < SIDE_COUNT; side++)
                send_part(transport, at->children[side], values,
                          numbered_piece(at, turn - at->depth), size);
        for (const Branch *at = trees; at < trees + TREE_COUNT; at++) {
            const Range piece = numbered_piece(at, turn - at->depth + 1);
            if (piece.count > 0)
                transport_receive(transport, at->parent, (char *)values + piece.first * size,
                                  piece.count * size);
        }
        transport_finish_sends(transport);
    }
}

static void reduce_on_trees(AllReducer *reducer, int64_t *values, int64_t count) {
    pass_up(reducer, values, count, NULL);
    pass_down(reducer->transport, values, count, WORD_BYTES);
}

static void gather_on_trees(AllReducer *reducer, int64_t *words, const int64_t *starts) {
    const int64_t count = starts[reducer->transport->ranks];
    pass_up(reducer, words, count, starts);
    pass_down(reducer->transport, words, count, WORD_BYTES);
}

/* ---- Halving and doubling ---- */

static int own_member(const Transport *transport) {
    const int pairs = transport->ranks - halving_members(transport->ranks);
    return transport->rank < 2 * pairs ? transport->rank / 2 : transport->rank - pairs;
}

/* Returns the ranks of the aligned run of `size` members that holds this one. */
static Range ranks_around(const Transport *transport, int member, int size) {
    const int first = halving_first(transport->ranks, member / size * size);
    return (Range){first, halving_first(transport->ranks, (member / size + 1) * size) - first};
}

/* Where a member is two ranks, one of them sends these words to the other. */
static void pass_within_member(AllReducer *reducer, int64_t *words, Range which, bool to_first,
                               bool adds) {
    const Transport *transport = reducer->transport;
    const Range pair = ranks_around(transport, own_member(transport), 1);
    const bool sends = (transport->rank == pair.first) != to_first;
    const Parcel parcel = {transport->rank ^ 1, which}, none = {NO_RANK, {0, 0}};
    if (pair.count == 2)
        swap(reducer, words, sends ? parcel : none, sends ? none : parcel, adds);
}

static bool leads_member(const Transport *transport) {
    return transport->rank == halving_first(transport->ranks, own_member(transport));
}

static void halve(AllReducer *reducer, int64_t *values, Range block, int distance) {
    const int ranks = reducer->transport->ranks, member = own_member(reducer->transport);
    if (distance == halving_members(ranks))
        return;
    const int partner = halving_first(ranks, member ^ distance), side = (member & distance) != 0;
    const Parcel halves[] = {
        {partner, {block.first, block.count / 2}},
        {partner, {block.first + block.count / 2, block.count - block.count / 2}}};
    swap(reducer, values, halves[!side], halves[side], true);
    halve(reducer, values, halves[side].words, 2 * distance);
    swap(reducer, values, halves[side], halves[!side], false);
}

static void reduce_by_halving(AllReducer *reducer, int64_t *values, int64_t count) {
    const Range all = {0, count};
    pass_within_member(reducer, values, all, true, true);
    if (leads_member(reducer->transport))
        halve(reducer, values, all, 1);
    pass_within_member(reducer, values, all, false, false);
}

static void gather_by_doubling(AllReducer *reducer, int64_t *words, const int64_t *starts) {
    const Transport *transport = reducer->transport;
    const int member = own_member(transport), ranks = transport->ranks;
    const Range last = {range_end(ranks_around(transport, member, 1)) - 1, 1};
    pass_within_member(reducer, words, words_of(starts, last), true, false);
    for (int size = 1; leads_member(transport) && size < halving_members(ranks); size *= 2) {
        const int partner = halving_first(ranks, member ^ size);
        swap(reducer, words,
             (Parcel){partner, words_of(starts, ranks_around(transport, member, size))},
             (Parcel){partner, words_of(starts, ranks_around(transport, member ^ size, size))},
             false);
    }
    pass_within_member(reducer, words, (Range){0, starts[ranks]}, false, false);
}

/* ---- Any kind ---- */

static const struct {
    void (*reduce)(AllReducer *reducer, int64_t *values, int64_t count);
    void (*gather)(AllReducer *reducer, int64_t *words, const int64_t *starts);
} kinds[] = {[ALL_REDUCE_RING] = {reduce_on_ring, gather_on_ring},
             [ALL_REDUCE_TREE] = {reduce_on_trees, gather_on_trees},
             [ALL_REDUCE_HALVING] = {reduce_by_halving, gather_by_doubling}};

void all_reduce_integers(AllReducer *reducer, int64_t *values, int64_t count) {
    kinds[reducer->kind].reduce(reducer, values, count);
}

static void pass_on(Transport *transport, int from, int to, void *values, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += PIECE_BYTES) {
        char *piece = (char *)values + done;
        const int64_t size = min64(PIECE_BYTES, bytes - done);
        transport_receive(transport, from, piece, size);
        transport_start_send(transport, to, piece, size);
    }
    transport_finish_sends(transport);
}

void all_reduce_floats(AllReducer *reducer, float *const *terms, int64_t term_count, float *total,
                       int64_t count) {
    Transport *transport = reducer->transport;
    const int before = transport->rank > 0 ? transport->rank - 1 : NO_RANK;
    const int after = next_rank(transport) > 0 ? next_rank(transport) : NO_RANK;
    const int64_t size = sizeof *total;
    for (int64_t done = 0; done < count; done += PIECE) {
        const Range piece = piece_of((Range){0, count}, done, PIECE);
        transport_receive(transport, before, &total[done], piece.count * size);
        for (int64_t term = 0; term < term_count; term++)
            for (int64_t i = done; i < range_end(piece); i++)
                total[i] += terms[term][i];
        transport_start_send(transport, after, &total[done], piece.count * size);
    }
    transport_finish_sends(transport);
    const int last = transport->ranks - 1;
    if (reducer->kind == ALL_REDUCE_RING || transport->ranks <= 2) {
        pass_on(transport, transport->rank == last ? NO_RANK : rank_behind(transport, 1),
                next_rank(transport) == last ? NO_RANK : next_rank(transport), total, count * size);
        return;
    }
    /* The total is at the root of tree 1, which gives the other root its half. */
    pass_on(transport, transport->rank == 0 ? last : NO_RANK, transport->rank == last ? 0 : NO_RANK,
            total, half_for(0, count).count * size);
    pass_down(transport, total, count, size);
}

void all_gather(AllReducer *reducer, int64_t *words, const int64_t *starts) {
    kinds[reducer->kind].gather(reducer, words, starts);
}
