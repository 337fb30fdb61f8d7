#include "record/chunks.h"

#include <string.h>

#include "base/hash.h"

/* On rank 0, `by_rank` holds a chunk as the ranks hold it, and `in_order` as the file does. */
typedef struct {
    Transport *transport;
    const Tensor *tensor;
    Share *shares;
    int64_t *offsets;
    char *own, *by_rank, *in_order;
} Mover;

int64_t chunk_rows(const Tensor *tensor) {
    return max64(1, CHUNK_BYTES / tensor_row_bytes(tensor));
}

static Range chunk_at(const Tensor *tensor, int64_t first) {
    return (Range){first, min64(chunk_rows(tensor), tensor->rows - first)};
}

static Status allocate(Mover *mover, Arena *arena) {
    const int64_t bytes = chunk_at(mover->tensor, 0).count * tensor_row_bytes(mover->tensor);
    TRY(ARENA_NEW(arena, mover->shares, mover->transport->ranks));
    TRY(ARENA_NEW(arena, mover->offsets, mover->transport->ranks + 1));
    TRY(ARENA_NEW(arena, mover->own, bytes));
    TRY(ARENA_NEW(arena, mover->by_rank, bytes));
    return ARENA_NEW(arena, mover->in_order, bytes);
}

static void lay_out(Mover *mover, Range chunk) {
    for (int rank = 0; rank < mover->transport->ranks; rank++)
        mover->offsets[rank + 1] =
            mover->offsets[rank] +
            share_local_rows(mover->shares[rank], chunk).count * tensor_row_bytes(mover->tensor);
}

static void reorder(const Mover *mover, Range chunk, bool into_order) {
    const int64_t row_bytes = tensor_row_bytes(mover->tensor);
    for (int rank = 0; rank < mover->transport->ranks; rank++) {
        const Share share = mover->shares[rank];
        const Range local = share_local_rows(share, chunk);
        for (int64_t i = 0, run; i < local.count; i += run) {
            run = min64(share_run(share, local.first + i), local.count - i);
            char *packed = mover->by_rank + mover->offsets[rank] + i * row_bytes;
            char *placed =
                mover->in_order + (share_row(share, local.first + i) - chunk.first) * row_bytes;
            memcpy(into_order ? placed : packed, into_order ? packed : placed, run * row_bytes);
        }
    }
}

static Status gather_chunk(Mover *mover, Range chunk, ChunkHandler take, void *context) {
    const Tensor *tensor = mover->tensor;
    const bool is_root = mover->transport->rank == 0;
    if (tensor->spread && mover->transport->ranks > 1) {
        lay_out(mover, chunk);
        tensor_get(tensor, share_local_rows(tensor->share, chunk), mover->own);
        transport_gather(mover->transport, mover->own, mover->by_rank, mover->offsets);
        if (is_root)
            reorder(mover, chunk, true);
    } else if (is_root) {
        tensor_get(tensor, chunk, mover->in_order);
    }
    return transport_agree(mover->transport,
                           is_root ? take(context, chunk, mover->in_order) : PNSIM_OK);
}

static Status scatter_chunk(Mover *mover, Range chunk, ChunkHandler give, void *context) {
    const Tensor *tensor = mover->tensor;
    const bool is_root = mover->transport->rank == 0;
    TRY(transport_agree(mover->transport,
                        is_root ? give(context, chunk, mover->in_order) : PNSIM_OK));
    if (tensor->spread && mover->transport->ranks > 1) {
        lay_out(mover, chunk);
        if (is_root)
            reorder(mover, chunk, false);
        transport_scatter(mover->transport, mover->by_rank, mover->own, mover->offsets);
        tensor_put(tensor, share_local_rows(tensor->share, chunk), mover->own);
    } else {
        transport_broadcast(mover->transport, 0, mover->in_order,
                            chunk.count * tensor_row_bytes(tensor));
        tensor_put(tensor, chunk, mover->in_order);
    }
    return PNSIM_OK;
}

static Status move(Mover mover, Status (*move_chunk)(Mover *, Range, ChunkHandler, void *),
                   ChunkHandler handler, void *context) {
    Arena arena = {0};
    const Tensor *tensor = mover.tensor;
    Status status = transport_agree(mover.transport, allocate(&mover, &arena));
    if (status == PNSIM_OK && tensor->spread) {
        mover.shares[mover.transport->rank] = tensor->share;
        transport_share_equal(mover.transport, mover.shares, sizeof(Share));
    }
    for (int64_t first = 0; status == PNSIM_OK && first < tensor->rows; first += chunk_rows(tensor))
        status = move_chunk(&mover, chunk_at(tensor, first), handler, context);
    arena_free(&arena);
    return status;
}

Status chunks_gather(Transport *transport, const Tensor *tensor, ChunkHandler take, void *context) {
    return move((Mover){.transport = transport, .tensor = tensor}, gather_chunk, take, context);
}

Status chunks_scatter(Transport *transport, const Tensor *tensor, ChunkHandler give,
                      void *context) {
    return move((Mover){.transport = transport, .tensor = tensor}, scatter_chunk, give, context);
}

/* `position` numbers the tensor's first 32-bit word among those of all the weights. */
static Status add_terms(const Tensor *tensor, uint64_t position, uint64_t *sum) {
    const Share share = tensor_share(tensor);
    const int64_t words = tensor_row_bytes(tensor) / 4;
    Arena arena = {0};
    uint32_t *values;
    TRY(ARENA_NEW(&arena, values, chunk_at(tensor, 0).count * words));
    for (int64_t first = 0; first < tensor->rows; first += chunk_rows(tensor)) {
        const Range local = share_local_rows(share, chunk_at(tensor, first));
        tensor_get(tensor, local, values);
        uint64_t terms = 0;
        for (int64_t row = 0; row < local.count; row++) {
            const uint64_t start = position + share_row(share, local.first + row) * words;
            for (int64_t word = 0; word < words; word++)
                terms += hash_term(start + word, values[row * words + word]);
        }
        *sum += terms;
    }
    arena_free(&arena);
    return PNSIM_OK;
}

Status chunks_checksum(Transport *transport, const TensorList *tensors, uint64_t *checksum) {
    Status status = PNSIM_OK;
    uint64_t position = 0;
    *checksum = 0;
    for (const Tensor *tensor = tensors->first; tensor; tensor = tensor->next) {
        if (!tensor_is_weights(tensor))
            continue;
        if (status == PNSIM_OK && (tensor->spread || transport->rank == 0))
            status = add_terms(tensor, position, checksum);
        position += tensor->rows * (tensor_row_bytes(tensor) / 4);
    }
    transport_reduce(transport, REDUCE_SUM, (int64_t *)checksum, 1);
    return transport_agree(transport, status);
}
