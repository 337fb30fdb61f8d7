/* Mail passes between ranks that are busy with other work, and look at it now and then. */
#ifndef TRANSPORT_MAIL_H
#define TRANSPORT_MAIL_H

#include "transport/transport.h"

/*
 * An outbox holds the messages that have yet to leave, however many. It starts as {.transport =
 * ...}.
 */
typedef struct {
    Transport *transport;
    struct Letter *oldest, *newest;
} Outbox;

/* Sends a copy, and waits only if there is no memory for one. */
void outbox_post(Outbox *outbox, int to, const void *values, int64_t bytes);

/* Moves posted messages along: some networks do so only during a call of MPI. */
void outbox_tend(Outbox *outbox);

/* Waits until all have left. */
void outbox_empty(Outbox *outbox);

/* Tells whether mail_receive would find a message at once. */
bool mail_has_come(Transport *transport);

/* Waits for a message from any rank, and gives its bytes. */
int64_t mail_receive(Transport *transport, void *values, int64_t most_bytes, int *sender);

#endif
