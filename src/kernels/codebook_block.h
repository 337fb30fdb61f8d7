/*
 * This searches for a block of rows at once, while the weights stand still. It goes tile by tile,
 * so that each tile is fetched once for all the rows that its box cannot rule out.
 */
#ifndef KERNELS_CODEBOOK_BLOCK_H
#define KERNELS_CODEBOOK_BLOCK_H

#include "kernels/codebook_layout.h"

double row_block_bytes(const Codebook *codebook);
Status row_block_create(Codebook *codebook, Arena *arena);

#endif
