/*
 * Events are the traffic and work that depend on the data. They name nodes, never PNs, so several
 * machines can price one training run. Each model's plan says what its streams mean.
 */
#ifndef MACHINE_EVENT_H
#define MACHINE_EVENT_H

#include "base/arena.h"

typedef struct {
    int64_t presentation; /* counted from the start of the run */
    int32_t stream;
    int32_t from, to; /* nodes, numbered within their layers; `to` is 0 where there is none */
} Event;

/* A log holds one rank's events of the current batch, in order of presentation. */
typedef struct {
    Arena arena; /* exhausted once an event has been lost; checked when the batch ends */
    Event *events;
    int64_t count, capacity;
} EventLog;

static inline bool event_log_reserve(EventLog *log, int64_t capacity) {
    if (capacity <= log->capacity)
        return true;
    if (log->arena.exhausted || ARENA_RESIZE(&log->arena, log->events, capacity) != PNSIM_OK)
        return false;
    log->capacity = capacity;
    return true;
}

static inline void event_log_add(EventLog *log, Event event) {
    if (log->count < log->capacity || event_log_reserve(log, 2 * log->capacity + 1024))
        log->events[log->count++] = event;
}

#endif
