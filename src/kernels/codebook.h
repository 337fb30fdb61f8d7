/*
 * A codebook is a rank's share of a map's weights. It finds the node nearest an input, and moves
 * nodes toward it.
 */
#ifndef KERNELS_CODEBOOK_H
#define KERNELS_CODEBOOK_H

#include "base/arena.h"
#include "base/format.h"
#include "base/share.h"
#include "kernels/isa.h"

typedef struct Codebook Codebook;

typedef struct {
    Share share;     /* of the map's nodes; lines are thinned in runs of TILE_SIDE, if at all */
    int64_t count;   /* of the nodes in it */
    int64_t columns; /* the nodes in a line of the map; 0 where they lie on no grid */
    int64_t inputs;
    Format format;
    Metric metric;
    Rounding rounding;
    int pull_bits; /* the fraction bits of a fixed-point pull */
    Isa isa;
    bool may_lose_nodes;
} CodebookShape;

typedef struct {
    Wide distance; /* raw, and squared if Euclidean; in float, its bits, which sort the same */
    int64_t node;  /* in the whole map; -1 in an empty codebook */
} Match;

enum { PULL_BITS = 16, PULL_MARGIN = 16 };

/*
 * A node's pull is the share of the way to the input that it moves, from 0 to 2. It is the bitwise
 * AND of its motion's word and its own, so that either may be a mask for the other.
 */
typedef struct {
    Range nodes;       /* of the whole map; within one line, unless the codebook has no columns */
    const Word *pulls; /* with PULL_MARGIN readable words on either side; NULL for all ones */
} NodeSpan;

typedef struct {
    const NodeSpan *spans; /* no two overlap */
    int64_t count;
    Word pull;
    bool has_masks;        /* the spans' own words are known to be all ones or zero */
    uint64_t rounding_key; /* random, and new for each presentation */
} Motion;

double codebook_bytes(const CodebookShape *shape);
Status codebook_create(const CodebookShape *shape, Arena *arena, Codebook **codebook);

/* These copy weights as [local.count][inputs], of nodes that are counted within the share. */
void codebook_get(const Codebook *codebook, Range local, Word *weights);
void codebook_put(Codebook *codebook, Range local, const Word *weights);

/*
 * No search finds a lost node, and no move changes its weights. Like codebook_put, it must not come
 * within a queue. Rankings do not allow for it.
 */
void codebook_lose(Codebook *codebook, int64_t local);
bool codebook_is_lost(const Codebook *codebook, int64_t local);

/* Counts the calls of codebook_put, so that a copy of some nodes can tell when it is stale. */
int64_t codebook_writes(const Codebook *codebook);

/* The shapes of the two may differ only in their nodes. */
void codebook_copy_node(const Codebook *from, int64_t local, Codebook *to, int64_t to_local);

/* Spares the coming moves and copies the upkeep of the boxes that the last search has used. */
void codebook_drop_boxes(Codebook *codebook);

/*
 * A queue holds inputs in the order in which they will be searched for: the i-th is row order[i].
 */
typedef struct {
    const Word *rows;
    int64_t row_length;
    const int64_t *order;
    int64_t count;
} InputQueue;

static inline const Word *queued_input(const InputQueue *queue, int64_t place) {
    return queue->rows + queue->order[place] * queue->row_length;
}

/* Gives at most `most` inputs, from `place` on. */
static inline InputQueue queue_part(const InputQueue *queue, int64_t place, int64_t most) {
    return (InputQueue){queue->rows, queue->row_length, queue->order + place,
                        min64(most, queue->count - place)};
}

/*
 * Gives the node nearest the input at `place`; a tie goes to the lowest node number. The call
 * promises that the rest of the queue will follow, with no codebook_put in between.
 */
Match codebook_nearest(Codebook *codebook, const InputQueue *queue, int64_t place);

enum { SEARCHED_TOGETHER = 1024 }; /* a longer queue is no quicker per input */

/* Does the same for the whole queue, which is quicker than one by one. */
void codebook_nearest_all(Codebook *codebook, const InputQueue *queue, Match *nearest);

/* Gives the lowest node within `limit` of the input that is in place. `known` is within it. */
int64_t codebook_first_within(const Codebook *codebook, Wide limit, int64_t known);

/*
 * Does a short piece of the search for `place`, which comes next, for a rank that would wait. Gives
 * false when there is no more.
 */
bool codebook_work_ahead(Codebook *codebook, const InputQueue *queue, int64_t place);

/* A sum of n terms in float is within (n + 2) / 2^FLOAT_SUM_BITS of any that it may tie with. */
enum { FLOAT_SUM_BITS = 22 };

/*
 * Gives the two nodes nearest each input by their sums in float, as kernels/best_two.h finds them;
 * node -1 where there is none at a finite distance. Gives false instead, whatever the queue, where
 * that kernel would be quicker.
 */
bool codebook_best_two(Codebook *codebook, const InputQueue *queue, Match (*two)[2]);

/* These bits of a distance are compared. A float's are counted in its bit pattern. */
typedef struct {
    int bits;    /* of a message */
    int leading; /* from the highest that is set; 0 where the distance is exact */
    int dropped; /* the lowest, whatever the distance */
} ShortDistance;

/* Gives a mask of the bits that are not compared. */
static inline Wide ignored_bits(ShortDistance form, Wide distance) {
    if (form.leading == 0)
        return 0;
    const uint64_t high = (uint64_t)(distance >> 64);
    const int length = high ? 64 + bits_for(high) : bits_for((uint64_t)distance);
    return ((Wide)1 << max64(form.dropped, length - form.leading)) - 1;
}

/* A ranking holds the nearest nodes so far, in order of shortened distance and then of number. */
typedef struct {
    ShortDistance form;
    int places, count;
    Match *matches; /* their nodes are counted within the share */
} Ranking;

/* A patch is the same columns of consecutive lines, which start `pitch` nodes apart. */
typedef struct {
    Range first; /* its nodes in the first of them, counted within the share */
    int64_t lines, pitch;
} Patch;

/* These add nodes to a ranking, by their distances from the input that is in place. */
void codebook_rank(const Codebook *codebook, const Patch *patches, int count, Ranking *ranking);
void codebook_rank_all(Codebook *codebook, Ranking *ranking);

/* Moves nodes toward the input that was last searched for or presented, which is still in place. */
void codebook_move(Codebook *codebook, const Motion *motion);
void codebook_present(Codebook *codebook, const Word *input);

/* Gives one weight after a pull toward its input. */
Word codebook_pulled(const CodebookShape *shape, Word weight, Word input, Word pull,
                     uint32_t chance);

#endif
