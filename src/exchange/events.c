#include "exchange/events.h"

#include <string.h>

static Status grow(EventMerger *merger, int ranks, int64_t presentations, int64_t events) {
    if (!merger->offsets)
        TRY(ARENA_NEW(&merger->arena, merger->offsets, ranks + 1));
    TRY(ARENA_RESIZE(&merger->arena, merger->starts, presentations + 1));
    return event_log_reserve(&merger->by_rank, events) &&
                   event_log_reserve(&merger->in_order, events)
               ? PNSIM_OK
               : PNSIM_FAILED;
}

/* Every rank has the same room and the same need, so they need to agree only when it grows. */
static Status make_room(EventMerger *merger, Transport *transport, int64_t presentations,
                        int64_t events) {
    if (presentations <= merger->presentations_room && events <= merger->events_room)
        return PNSIM_OK;
    presentations = max64(merger->presentations_room, 2 * presentations);
    events = max64(merger->events_room, events + events / 2);
    TRY(transport_agree(transport, grow(merger, transport->ranks, presentations, events)));
    merger->presentations_room = presentations;
    merger->events_room = events;
    return PNSIM_OK;
}

static void sort_by_presentation(EventMerger *merger, Range batch, int64_t count) {
    const Event *events = merger->by_rank.events;
    int64_t *starts = merger->starts;
    memset(starts, 0, (batch.count + 1) * sizeof *starts);
    for (int64_t i = 0; i < count; i++)
        starts[events[i].presentation - batch.first + 1]++;
    for (int64_t presentation = 0; presentation < batch.count; presentation++)
        starts[presentation + 1] += starts[presentation];
    for (int64_t i = 0; i < count; i++)
        merger->in_order.events[starts[events[i].presentation - batch.first]++] = events[i];
    merger->in_order.count = count;
}

Status events_merge(EventMerger *merger, Transport *transport, const EventLog *own, Range batch,
                    const EventLog **merged) {
    *merged = own;
    if (transport->ranks == 1)
        return PNSIM_OK;
    TRY(make_room(merger, transport, max64(batch.count, 1), 0));
    int64_t *offsets = merger->offsets;
    const int64_t own_bytes = own->count * (int64_t)sizeof(Event);
    offsets[transport->rank + 1] = own_bytes;
    transport_share_equal(transport, offsets + 1, sizeof *offsets);
    for (int rank = 0; rank < transport->ranks; rank++)
        offsets[rank + 1] += offsets[rank];
    const int64_t count = offsets[transport->ranks] / (int64_t)sizeof(Event);
    if (count == 0)
        return PNSIM_OK;

    TRY(make_room(merger, transport, batch.count, count));
    if (own_bytes > 0)
        memcpy((char *)merger->by_rank.events + offsets[transport->rank], own->events, own_bytes);
    transport_share(transport, merger->by_rank.events, offsets);

    sort_by_presentation(merger, batch, count);
    *merged = &merger->in_order;
    return PNSIM_OK;
}

void events_free(EventMerger *merger) {
    arena_free(&merger->by_rank.arena);
    arena_free(&merger->in_order.arena);
    arena_free(&merger->arena);
}
