/*
 * What the codebook's kernels share.
 *
 * Weights lie in 32-bit cells, as [tile][cell of a node][slot of the tile], so that a vector lane
 * is a node. The vector kernels pack two fixed-point weights into a cell, each counted up from the
 * format's least value: differences, and so distances and steps, are then alike for signed and
 * unsigned formats. A full scan takes a panel of one or more tiles at a time. The plain path has
 * no tiles, and a weight a cell.
 */
#ifndef KERNELS_CODEBOOK_LAYOUT_H
#define KERNELS_CODEBOOK_LAYOUT_H

#include "kernels/codebook_block.h"
#include "kernels/codebook_boxes.h"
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

struct Codebook {
    CodebookShape shape;
    Tiling tiling;
    int64_t node_cells, tile_nodes; /* the latter is 1 on the plain path */
    int64_t panels, panel_nodes;
    uint32_t *cells;
    const Word *input;

    PackKernel *pack; /* NULL unless cells are packed */
    FullSearch search;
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
    RowBlock *block;    /* NULL where rows are searched for one by one */
    int coarse_shift;   /* the low bits that a Euclidean scan drops, so that its sums fit */
    float coarse_slack; /* how far that can move the roots of two distances apart */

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
MoveKernel codebook_plain_move;
ISA_DECLARE(WithinKernels, codebook_within);
ISA_DECLARE(SearchKernels, codebook_search);
ISA_DECLARE(MoveKernels, codebook_motion);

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

/* The part of a span that the codebook holds, or one run of consecutive nodes of it. */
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

/* For a node that is counted within the share, or -1. */
static inline Match match_at(const Codebook *book, Wide distance, int64_t local) {
    const Share *share = &book->shape.share;
    return (Match){distance, local < 0               ? -1
                             : share_is_slice(share) ? share->range.first + local
                                                     : share_row(*share, local)};
}

/* Worse than any node's. */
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
