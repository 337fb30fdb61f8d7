/* With a shortlist, each rank holds whole blocks, so that it can search them without help. */
#ifndef MODELS_KOHONEN_BLOCK_SHARE_H
#define MODELS_KOHONEN_BLOCK_SHARE_H

#include "base/share.h"
#include "models/kohonen/blocks.h"

/* Gives the nodes of a slab: the shortest run of consecutive nodes that is whole blocks. */
int64_t slab_nodes(const Blocks *blocks);

Share share_of_blocks(const Blocks *blocks, int ranks, int rank);

/* A share of whole blocks is a smaller lattice, whose nodes and blocks keep their order. */
Blocks held_blocks(const Blocks *blocks, Share share);

#endif
