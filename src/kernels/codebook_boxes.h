/*
 * A box round the weights of each tile, by which a search can skip most of a smooth map, and the
 * account that says when that pays. A group is as many tiles as a vector has lanes.
 */
#ifndef KERNELS_CODEBOOK_BOXES_H
#define KERNELS_CODEBOOK_BOXES_H

#include "kernels/codebook.h"

enum {
    LISTED_AT_ONCE = 8,  /* groups that one comparison can pass over */
    BOUNDED_AT_ONCE = 4, /* inputs that can share one reading of the boxes */
    GROUP_MOVED = 1 << BOUNDED_AT_ONCE,
};

typedef void FitKernel(Codebook *codebook, int64_t tile);

typedef struct {
    Match (*nearest)(Codebook *codebook);
    /* For the coming inputs. It passes over groups that the first has no need of, or that move. */
    void (*bound_ahead)(const Codebook *codebook, Range groups);
} PrunedSearch;

typedef struct {
    const PrunedSearch *packed[3], *real[3]; /* by Metric */
} PrunedKernels;

ISA_DECLARE(PrunedKernels, codebook_pruned);

/* Whether pruning pays for the search of one input. Costs count full scans of one tile. */
typedef struct {
    double savings; /* of late; pruning stops when they run out */
    int64_t wait;   /* searches until it is tried again */
    int64_t pause;  /* the next such wait */
} Payoff;

typedef struct {
    int64_t visits, fits, moved_groups;
} BoxWork;

typedef struct {
    int64_t groups; /* even, since they are bounded in pairs; 0 without boxes */
    const PrunedSearch *search;
    FitKernel *fit;

    bool hold;         /* every box holds its tile, and moves must keep it so */
    uint32_t *corners; /* [group][cell of a node][lows, highs][tile of the group] */
    bool *loose;       /* by tile: its box may be wider than need be */
    uint32_t *pulls;   /* by tile, during a move; else zero */

    /* Searches take turns at BOUNDED_AT_ONCE arrays of bounds, which may be filled ahead. */
    int turn;                                /* of the search in hand, or else of the next */
    uint32_t *bounds[BOUNDED_AT_ONCE];       /* by tile */
    uint16_t *bounded;                       /* by group: a bit for each turn, or GROUP_MOVED */
    const uint32_t *coming[BOUNDED_AT_ONCE]; /* by turn: the input's cells */
    uint32_t *packed_coming;                 /* room for them */

    /* Of the search in hand. */
    int64_t *listed; /* groups */
    int64_t *queue, *kept_tiles;
    uint32_t *kept_distances; /* by slot of those tiles */

    BoxWork work; /* since the last search was settled */
    Payoff payoff;
} Boxes;

/* These two need the codebook's layout. */
double boxes_bytes(const Codebook *codebook);
Status boxes_create(Codebook *codebook, Arena *arena);

/* Fits the boxes, unless they hold already. */
void boxes_hold(Codebook *codebook);

/* Whether the next search should be pruned. If so, the boxes hold, and boxes_settle must follow. */
bool boxes_begin(Codebook *codebook);
void boxes_settle(Codebook *codebook);

#endif
