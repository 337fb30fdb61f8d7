/*
 * The search for a block of rows at once, while the weights stand still. It goes tile by tile, so
 * that each tile is fetched once for all the rows that its box cannot rule out.
 */
#ifndef KERNELS_CODEBOOK_BLOCK_H
#define KERNELS_CODEBOOK_BLOCK_H

#include "kernels/codebook.h"

enum {
    BOUNDED_TOGETHER = 32,              /* rows; a block has room for a multiple of this */
    MOST_FINDS = 4 * SEARCHED_TOGETHER, /* that can wait to be measured exactly */
};

/* A visit that found a node within its row's limit. */
typedef struct {
    int64_t tile, row;
} Find;

typedef struct RowBlock RowBlock;

/* Sets `places` matches per row: its nearest node, or its best two. Gives the number of visits. */
typedef int64_t BlockKernel(const Codebook *codebook, const InputQueue *rows, bool prunes,
                            int places, Match *matches);

typedef struct {
    BlockKernel *packed[3], *real[3]; /* by Metric */
} BlockKernels;

ISA_DECLARE(BlockKernels, codebook_block);

struct RowBlock {
    BlockKernel *search;
    int64_t capacity; /* rows */
    int unpruned;     /* the blocks to search without bounds, since those ruled out little */
    uint32_t *exact, *coarse; /* [row][cell]; a search measures from the latter */
    uint32_t *turned[2];      /* the same with a row in each lane: all rows, and some */
    uint32_t *region_corners; /* [cell][low, high] */
    uint32_t *coarse_tile;    /* the tile that is being visited */
    Find *finds;
    uint32_t *found_distances; /* [find][slot of its tile] */
};

/* These two need the codebook's layout. */
double row_block_bytes(const Codebook *codebook);
Status row_block_create(Codebook *codebook, Arena *arena);

#endif
