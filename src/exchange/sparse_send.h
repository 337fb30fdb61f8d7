/*
 * A few weights go point to point, to ranks that cannot know that any are coming. So each sender
 * has a note, naming its receivers, ride on the next broadcast; ranks with nothing to say to each
 * other exchange no message.
 */
#ifndef EXCHANGE_SPARSE_SEND_H
#define EXCHANGE_SPARSE_SEND_H

#include "base/format.h"
#include "transport/transport.h"

/*
 * A parcel is a new copy, for a hidden node of `layer`, of its weight into `node` of the layer
 * above.
 */
typedef struct {
    int32_t layer, node, hidden;
    Word copy;
} Parcel;

typedef struct {
    Transport *transport;
    struct Peer *peers; /* per rank */
    Parcel *incoming;
    uint64_t note;
    Arena *arena; /* exhausted once a parcel has been lost */
} SparseSend;

Status sparse_send_create(Transport *transport, Arena *arena, SparseSend *send);

/* Queues a parcel for another rank. */
void sparse_send_add(SparseSend *send, int rank, Parcel parcel);

/* Sets the queued parcels on their way, and returns this rank's note. */
uint64_t sparse_send_start(SparseSend *send);

/* This is collective, and needs every rank's note. Hands over each parcel that is for this rank. */
void sparse_send_finish(SparseSend *send, const uint64_t *notes,
                        void (*deliver)(void *context, Parcel parcel), void *context);

#endif
