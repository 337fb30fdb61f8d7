/*
 * This moves a tensor between the ranks and rank 0 in bounded chunks, so that no rank holds it
 * whole.
 */
#ifndef RECORD_CHUNKS_H
#define RECORD_CHUNKS_H

#include "base/tensor.h"
#include "transport/transport.h"

enum { CHUNK_BYTES = 1 << 20 };

/* Rank 0 is handed, or asked for, each chunk in ascending order: whole rows, row-major. */
typedef Status (*ChunkHandler)(void *context, Range rows, void *values);

int64_t chunk_rows(const Tensor *tensor);

/* Both are collective, with the same status on every rank. */
Status chunks_gather(Transport *transport, const Tensor *tensor, ChunkHandler take, void *context);
Status chunks_scatter(Transport *transport, const Tensor *tensor, ChunkHandler give, void *context);

/*
 * This is collective, and gives a checksum of the tensors under "weights/", wherever their rows
 * are.
 */
Status chunks_checksum(Transport *transport, const TensorList *tensors, uint64_t *checksum);

#endif
