/*
 * A calendar keeps events in order of time, and those of one time in the order in which they came.
 * It is a hierarchical timing wheel: an event waits in the tier of the highest base-64 digit in
 * which its time differs from the present.
 */
#ifndef MACHINE_TIMING_CALENDAR_H
#define MACHINE_TIMING_CALENDAR_H

#include "base/arena.h"
#include "base/integer.h"

enum { DIGIT_BITS = 6, SLOTS = 1 << DIGIT_BITS, TIERS = 11 };

typedef struct {
    int64_t time;
    int32_t event, next;
} Appointment;

/* It starts as {.arena = ...}. Appointment 0 is never used, and stands for none. */
typedef struct {
    int64_t now, pending;
    uint64_t filled[TIERS]; /* a bit for each slot */
    struct {
        int32_t first, last;
    } slots[TIERS][SLOTS];
    Appointment *appointments;
    int32_t used, spare;
    int64_t room;
    Arena *arena; /* exhausted once an event has been lost */
} Calendar;

static inline void calendar_file(Calendar *calendar, int32_t number) {
    const int64_t time = calendar->appointments[number].time;
    const uint64_t differing = (uint64_t)(time ^ calendar->now);
    const int tier = differing < SLOTS ? 0 : (bits_for(differing) - 1) / DIGIT_BITS;
    const int slot = (int)(time >> tier * DIGIT_BITS & (SLOTS - 1));
    if (calendar->filled[tier] >> slot & 1)
        calendar->appointments[calendar->slots[tier][slot].last].next = number;
    else
        calendar->slots[tier][slot].first = number;
    calendar->slots[tier][slot].last = number;
    calendar->filled[tier] |= UINT64_C(1) << slot;
    calendar->appointments[number].next = 0;
}

/* `time` is not before the present. */
static inline void calendar_add(Calendar *calendar, int64_t time, int32_t event) {
    int32_t number = calendar->spare;
    if (number)
        calendar->spare = calendar->appointments[number].next;
    else if (ARENA_RESERVE(calendar->arena, calendar->appointments, calendar->room,
                           calendar->used + 2) == PNSIM_OK)
        number = ++calendar->used;
    else
        return;
    calendar->appointments[number].time = time;
    calendar->appointments[number].event = event;
    calendar->pending++;
    calendar_file(calendar, number);
}

/* Moves the present to the earliest slot above tier 0, and files its events again. */
static inline void calendar_turn(Calendar *calendar) {
    int tier = 1;
    while (!calendar->filled[tier])
        tier++;
    const int slot = __builtin_ctzll(calendar->filled[tier]), places = tier * DIGIT_BITS;
    calendar->filled[tier] &= calendar->filled[tier] - 1;
    calendar->now = ((calendar->now >> places & -SLOTS) | slot) << places;
    for (int32_t number = calendar->slots[tier][slot].first, next; number; number = next) {
        next = calendar->appointments[number].next;
        calendar_file(calendar, number);
    }
}

/* Takes the next event, and moves the present to it. An empty calendar goes back to time 0. */
static inline bool calendar_take(Calendar *calendar, int32_t *event) {
    if (calendar->pending == 0) {
        calendar->now = 0;
        return false;
    }
    while (!calendar->filled[0])
        calendar_turn(calendar);
    const int slot = __builtin_ctzll(calendar->filled[0]);
    const int32_t number = calendar->slots[0][slot].first;
    Appointment *appointment = &calendar->appointments[number];
    calendar->slots[0][slot].first = appointment->next;
    if (!appointment->next)
        calendar->filled[0] &= calendar->filled[0] - 1;
    calendar->now = appointment->time;
    *event = appointment->event;
    appointment->next = calendar->spare;
    calendar->spare = number;
    calendar->pending--;
    return true;
}

#endif
