/*
 * A shortlist cuts a map into blocks, which are numbered as nodes are. Those at the far edges may
 * be smaller.
 */
#ifndef MODELS_KOHONEN_BLOCKS_H
#define MODELS_KOHONEN_BLOCKS_H

#include "models/kohonen/lattice.h"

typedef struct {
    Lattice lattice;
    int64_t side;
    int64_t counts[MOST_AXES], count; /* on each axis, and in all */
    int64_t keep;                     /* at most `count` */
} Blocks;

typedef struct {
    Range places[MOST_AXES];
} Block;

/* A row logs one event for each kept block: `from` is the block, and `to` is the row's winner. */
enum { STREAM_KEPT_BLOCKS };

Blocks blocks_of(const KohonenConfig *config);
Block block_at(const Blocks *blocks, int64_t block);
int64_t block_of_node(const Blocks *blocks, int64_t node);

/* Returns the node in the middle of a block. */
int64_t block_leader(const Blocks *blocks, int64_t block);

/* A block is lines of `places[axes - 1].count` consecutive nodes, here in ascending order. */
int64_t block_line_count(const Blocks *blocks, const Block *block);
Range block_line(const Blocks *blocks, const Block *block, int64_t line);

#endif
