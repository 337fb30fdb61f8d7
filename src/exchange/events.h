/* This joins the ranks' events of one batch into the single stream that ledgers read. */
#ifndef EXCHANGE_EVENTS_H
#define EXCHANGE_EVENTS_H

#include "base/integer.h"
#include "machine/event.h"
#include "transport/transport.h"

/* A merger has room for merging, kept from batch to batch. It starts as {0}. */
typedef struct {
    EventLog by_rank, in_order;
    int64_t *offsets, *starts;
    int64_t presentations_room, events_room;
    Arena arena;
} EventMerger;

/* This is collective. Points `merged` at every rank's events, in order of presentation. */
Status events_merge(EventMerger *merger, Transport *transport, const EventLog *own, Range batch,
                    const EventLog **merged);

void events_free(EventMerger *merger);

#endif
