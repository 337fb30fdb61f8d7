/*
 * This is what the codebook's kernels share.
 *
 * Weights lie in 32-bit cells, as [tile][cell of a node][slot of the tile], so that a vector lane
 * is a node. The vector kernels pack two fixed-point weights into a cell, each counted up from the
 * format's least value: differences, and so distances and steps, are then alike for signed and
 * unsigned formats. A full scan takes a panel of one or more tiles at a time. The plain path has no
 * tiles, and a weight a cell.
 */
#ifndef KERNELS_CODEBOOK_LAYOUT_H
#define KERNELS_CODEBOOK_LAYOUT_H

#include "kernels/codebook.h"
#include "kernels/tiling.h"

enum {
    PANEL_VECTORS = 4,       /* independent sums, to hide the latency of each */
    KEPT_PANELS = 16,        /* up to so many, a search keeps every distance that it measures */
    MOST_SCANNED = 4,        /* inputs that share one scan of a large map */
    PACKED_INPUTS = 1 << 16, /* the most whose sums fit a 32-bit lane */
};

typedef void PackKernel(const Codebook *codebook, const Word *input, uint32_t *packed,
                        uint32_t *coarse);
typedef Match NearestKernel(Codebook *codebook);
typedef int64_t WithinKernel(const Codebook *codebook, Wide limit, int64_t known); /* likewise */
typedef void MoveKernel(Codebook *codebook, const Motion *motion);
typedef void FitKernel(Codebook *codebook, int64_t tile);

typedef struct {
    NearestKernel *nearest;
    void (*scan_ahead)(const Codebook *codebook, Range panels);
} FullSearch;

typedef struct {
    int lanes, scanned; /* as many inputs as its registers hold sums for */
    PackKernel *pack;
    const FullSearch *packed[3], *real[3]; /* by Metric */
} SearchKernels;

typedef struct {
    MoveKernel *packed[4], *real; /* by Rounding */
    FitKernel *fit;
} MoveKernels;

typedef struct {
    WithinKernel *packed[3], *real[3]; /* by Metric */
} WithinKernels;

/* ---- These serve codebook_rank. ---- */

enum { RANKED_TILES = 64 }; /* in one call of a kernel */

typedef struct {
    int64_t tile;
    uint32_t slots; /* a bit for each that takes part */
} TilePart;

typedef void RankKernel(const Codebook *codebook, const TilePart *parts, int count,
                        Ranking *ranking);

typedef struct {
    RankKernel *parts;
    void (*boxed)(Codebook *codebook, Ranking *ranking); /* all tiles, while their boxes hold */
} RankSearch;

typedef struct {
    const RankSearch *packed[3], *real[3]; /* by Metric */
} RankKernels;

ISA_DECLARE(RankKernels, codebook_ranking);

static inline void ranking_offer(Ranking *ranking, Wide exact, int64_t local) {
    const Wide distance = exact & ~ignored_bits(ranking->form, exact);
    Match *matches = ranking->matches;
    int place = ranking->count;
    for (; place > 0; place--) {
        const Match ahead = matches[place - 1];
        if (ahead.distance < distance || (ahead.distance == distance && ahead.node < local))
            break;
        if (place < ranking->places)
            matches[place] = ahead;
    }
    if (place < ranking->places)
        matches[place] = (Match){distance, local};
    ranking->count += ranking->count < ranking->places;
}

/* ---- These serve codebook_boxes.h. ---- */

enum {
    LISTED_AT_ONCE = 8,  /* groups that one comparison can pass over */
    BOUNDED_AT_ONCE = 4, /* inputs that can share one reading of the boxes */
    GROUP_MOVED = 1 << BOUNDED_AT_ONCE,
};

typedef struct {
    Match (*nearest)(Codebook *codebook);
    /* For the coming inputs. It passes over groups that the first has no need of, or that move. */
    void (*bound_ahead)(const Codebook *codebook, Range groups);
} PrunedSearch;

typedef struct {
    const PrunedSearch *packed[3], *real[3]; /* by Metric */
} PrunedKernels;

ISA_DECLARE(PrunedKernels, codebook_pruned);

/*
 * This tracks whether pruning pays for the search of one input. Costs count full scans of one tile.
 */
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

/* ---- These serve codebook_block.h. ---- */

enum {
    BOUNDED_TOGETHER = 32,              /* rows; a block has room for a multiple of this */
    MOST_FINDS = 4 * SEARCHED_TOGETHER, /* that can wait to be measured exactly */
};

/* A find is a visit that found a node within its row's limit. */
typedef struct {
    int64_t tile, row;
} Find;

/* Sets `places` matches per row: its nearest node, or its best two. Gives the number of visits. */
typedef int64_t BlockKernel(const Codebook *codebook, const InputQueue *rows, bool prunes,
                            int places, Match *matches);

typedef struct {
    BlockKernel *packed[3], *real[3]; /* by Metric */
} BlockKernels;

ISA_DECLARE(BlockKernels, codebook_block);

typedef struct {
    BlockKernel *search;
    int64_t capacity; /* rows */
    int unpruned;     /* the blocks to search without bounds, since those ruled out little */
    uint32_t *exact, *coarse; /* [row][cell]; a search measures from the latter */
    uint32_t *turned[2];      /* the same with a row in each lane: all rows, and some */
    uint32_t *region_corners; /* [cell][low, high] */
    uint32_t *coarse_tile;    /* the tile that is being visited */
    Find *finds;
    uint32_t *found_distances; /* [find][slot of its tile] */
} RowBlock;

/* ---- The codebook holds all of them. ---- */

struct Codebook {
    CodebookShape shape;
    Tiling tiling;
    int64_t node_cells, tile_nodes; /* the latter is 1 on the plain path */
    int64_t panels, panel_nodes;
    uint32_t *cells;
    int64_t writes;
    const Word *input;

    /* A lost node's slot counts as vacant. Its cells may go on moving, so its weights lie apart. */
    bool *is_lost; /* NULL unless it may lose any */
    Word *lost_weights;
    int64_t lost;

    PackKernel *pack; /* NULL unless cells are packed */
    FullSearch search;
    RankSearch rank;
    MoveKernel *move;

    /* The rest serves the vector kernels. Arrays have a place for each input of a scan. */
    uint32_t *packed_input, *spare_input, *coarse_inputs[MOST_SCANNED];
    const uint32_t
        *scanned[MOST_SCANNED];           /* what a search measures from: coarse cells, or floats */
    uint32_t *minima[MOST_SCANNED];       /* a vector a panel */
    uint32_t *distances;                  /* of the kept panels */
    uint16_t *vacant;                     /* by tile: a bit for each slot that holds no node */
    int64_t full_panels;                  /* so many at the start have no such slot */
    uint32_t *even_wholes, *even_carries; /* by cell: the input's part of an even pull */
    bool is_large;                        /* enough for boxes */
    Boxes boxes;
    RowBlock *block;  /* NULL where rows are searched for one by one */
    int coarse_shift; /* the low bits that a Euclidean scan drops, so that its sums fit */
    int coarse_slack; /* how far that can move the roots of two distances apart */

    int64_t fetch_ahead; /* bytes, in a scan; 0 where the weights may stay in cache */
    int most_scanned;    /* 1 unless the map is large enough to wait on memory */
    int scanned_count;   /* inputs in the last scan */
    int turn;            /* the place among them of the one being searched for; 0 scans afresh */
    int64_t ahead;       /* the panels, or groups of boxes, that the next search finds done */
    bool *moved;         /* by tile, since that scan */
    bool backward;       /* scans alternate, to begin on what the last one left in cache */
};

NearestKernel codebook_plain_nearest;
WithinKernel codebook_plain_within;
RankKernel codebook_plain_rank;
MoveKernel codebook_plain_move;
ISA_DECLARE(WithinKernels, codebook_within);
ISA_DECLARE(SearchKernels, codebook_search);
ISA_DECLARE(MoveKernels, codebook_motion);

static inline bool is_lost(const Codebook *book, int64_t local) {
    return book->lost > 0 && book->is_lost[local];
}

static inline double weight_bytes(const Codebook *book) {
    return (double)(book->panels * book->panel_nodes) * (double)book->node_cells *
           sizeof *book->cells;
}

/* Runs a statement with `cells` set to a node's. The smallest nodes get copies without loops. */
#define WITH_CELLS(book, ...)                     \
    if ((book)->node_cells == 1) {                \
        const int64_t cells = 1;                  \
        __VA_ARGS__;                              \
    } else if ((book)->node_cells == 2) {         \
        const int64_t cells = 2;                  \
        __VA_ARGS__;                              \
    } else {                                      \
        const int64_t cells = (book)->node_cells; \
        __VA_ARGS__;                              \
    }

/* This is the part of a span that the codebook holds, or one run of consecutive nodes of it. */
typedef struct {
    Range local;
    int64_t node; /* the first, in the whole map */
    int64_t end;  /* local, of the whole part */
} HeldRun;

static inline HeldRun held_part(const Codebook *book, const NodeSpan *span) {
    const Share *share = &book->shape.share;
    if (share_is_slice(share)) {
        const Range held = range_overlap(share->range, span->nodes);
        const Range local = {held.first - share->range.first, held.count};
        return (HeldRun){local, held.first, range_end(local)};
    }
    const Range local = share_local_rows(*share, span->nodes);
    return (HeldRun){local, share_row(*share, local.first), range_end(local)};
}

static inline HeldRun first_run(const Codebook *book, const NodeSpan *span) {
    HeldRun run = held_part(book, span);
    if (!share_is_slice(&book->shape.share))
        run.local.count = min64(run.local.count, share_run(book->shape.share, run.local.first));
    return run;
}

/* After the last run comes an empty one. */
static inline void next_run(const Codebook *book, HeldRun *run) {
    const int64_t first = range_end(run->local);
    run->local = (Range){first, 0};
    if (first == run->end)
        return;
    run->local.count = min64(run->end - first, share_run(book->shape.share, first));
    run->node = share_row(book->shape.share, first);
}

/* Makes a match for a node that is counted within the share, or -1. */
static inline Match match_at(const Codebook *book, Wide distance, int64_t local) {
    const Share *share = &book->shape.share;
    return (Match){distance, local < 0               ? -1
                             : share_is_slice(share) ? share->range.first + local
                                                     : share_row(*share, local)};
}

/* Gives a match that is worse than any node's. */
static inline Match no_match(void) {
    return (Match){(Wide)1 << 80, -1};
}

/* An odd input out is paired with zero. */
static inline uint32_t packed_cell(const CodebookShape *shape, const Word *values, int64_t cell) {
    const int32_t least = format_min(shape->format);
    const int32_t second = 2 * cell + 1 < shape->inputs ? values[2 * cell + 1].raw : least;
    return (uint32_t)(values[2 * cell].raw - least) | (uint32_t)(second - least) << 16;
}

#endif
