/* Every weight of a layer goes, point to point, to the rank of the node that feeds it. */
#ifndef EXCHANGE_BLOCK_SEND_H
#define EXCHANGE_BLOCK_SEND_H

#include "exchange/layer_broadcast.h"
#include "kernels/matrix.h"

typedef struct {
    Transport *transport;
    Slices above, below;
    int64_t band; /* nodes per message */
    char *outgoing, *incoming;
} BlockSend;

Status block_send_create(Transport *transport, Slices above, Slices below, Arena *arena,
                         BlockSend *send);

/*
 * This is collective. `from` has this rank's nodes above and all below, and `to` has all nodes
 * above and this rank's below. A lone rank may pass one matrix as both.
 */
void block_send(BlockSend *send, const Matrix *from, Matrix *to);

#endif
