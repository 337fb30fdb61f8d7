/*
 * A transport carries real messages between ranks. This folder is the only caller of MPI. With one
 * rank nothing here calls it, so a lone process need not start MPI. Sizes are bytes, and any size
 * is allowed unless a function says otherwise. A failure inside MPI is left to the communicator's
 * error handler.
 */
#ifndef TRANSPORT_TRANSPORT_H
#define TRANSPORT_TRANSPORT_H

#include <stdint.h>

#include "base/arena.h"

/* This counts what this rank has really sent. */
typedef struct {
    int64_t messages, bytes; /* point to point */
    int64_t collectives, collective_bytes;
    double seconds; /* inside MPI, waiting included */
} TransportUse;

typedef struct {
    int rank, ranks;
    TransportUse use;
    struct Communicator *communicator; /* NULL for a lone process */
} Transport;

enum { NO_RANK = -1 }; /* sending to it, or receiving from it, does nothing */

typedef enum { REDUCE_SUM, REDUCE_MIN, REDUCE_MAX, REDUCE_OR } Reduction;

/* These are ordered by value, then by index. */
typedef struct {
    uint64_t value;
    int64_t index;
} Ranked;

static inline bool ranked_before(Ranked a, Ranked b) {
    return a.value < b.value || (a.value == b.value && a.index < b.index);
}

static inline Transport transport_alone(void) {
    return (Transport){.ranks = 1};
}

/* ---- These are collective. ---- */

/* Copies the MPI_Comm that `communicator` points at; NULL gives a lone process. */
Status transport_open(const void *communicator, Transport *transport);
/* Ranks with the same `group` form one transport, in their present order. */
Status transport_split(Transport *transport, int group, Transport *part);
/* Gives the ranks that share this one's memory. */
Status transport_split_by_host(Transport *transport, Transport *part);
void transport_close(Transport *transport);

/* Gives every rank the status and message of the lowest rank that failed. */
Status transport_settle(Transport *transport, Status status);

/* This is transport_settle, in a form that shows the analyser that a local failure stays one. */
static inline Status transport_agree(Transport *transport, Status status) {
    const Status agreed = transport_settle(transport, status);
    return agreed != PNSIM_OK ? agreed : status;
}

void transport_broadcast(Transport *transport, int root, void *values, int64_t bytes);

/* Gives every rank a copy of rank 0's text, which may be NULL. */
Status transport_share_text(Transport *transport, Arena *arena, const char **text);

/*
 * Reduces in place, with the result on every rank. Sums wrap. There is no sum of reals: it has no
 * order.
 */
void transport_reduce(Transport *transport, Reduction reduction, int64_t *values, int64_t count);
void transport_least(Transport *transport, Ranked *values, int64_t count);

/*
 * Rank r's part is bytes offsets[r] up to offsets[r + 1] of `all`, which is under 2 GiB. Every
 * rank passes the offsets; only rank 0 needs `all` to gather and scatter.
 */
void transport_gather(Transport *transport, const void *part, void *all, const int64_t *offsets);
void transport_scatter(Transport *transport, const void *all, void *part, const int64_t *offsets);
/* Works in place: each rank has filled its own part of `all`. */
void transport_share(Transport *transport, void *all, const int64_t *offsets);
/* Does transport_share for parts of equal size. */
void transport_share_equal(Transport *transport, void *all, int64_t bytes_each);

/* ---- Point-to-point messages are under 2 GiB, and stay in order between two ranks. ---- */

void transport_send(Transport *transport, int to, const void *values, int64_t bytes);
/* Returns the bytes that arrived. */
int64_t transport_receive(Transport *transport, int from, void *values, int64_t most_bytes);
/* Does both at once. Either may have no bytes, and then has no message. */
void transport_send_and_receive(Transport *transport, int to, const void *out, int64_t out_bytes,
                                int from, void *in, int64_t in_bytes);

/* Starts one of at most two sends per rank; `values` stays untouched until they are finished. */
void transport_start_send(Transport *transport, int to, const void *values, int64_t bytes);
void transport_finish_sends(Transport *transport);

/* Starts a receive in slot 0 or 1. transport_next_receive gives the next slot to fill, or -1. */
void transport_start_receive(Transport *transport, int slot, int from, void *values, int64_t bytes);
int transport_next_receive(Transport *transport);

#endif
