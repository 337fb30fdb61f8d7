/*
 * A box round the weights of each tile lets a search skip most of a smooth map, and an account says
 * when that pays. A group is as many tiles as a vector has lanes.
 */
#ifndef KERNELS_CODEBOOK_BOXES_H
#define KERNELS_CODEBOOK_BOXES_H

#include "kernels/codebook_layout.h"

double boxes_bytes(const Codebook *codebook);
Status boxes_create(Codebook *codebook, Arena *arena);

/* Fits the boxes, unless they hold already. */
void boxes_hold(Codebook *codebook);

/*
 * Tells whether the next search should be pruned. If so, the boxes hold, and boxes_settle must
 * follow.
 */
bool boxes_begin(Codebook *codebook);
void boxes_settle(Codebook *codebook);

#endif
