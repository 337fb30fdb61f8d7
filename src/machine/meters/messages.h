/* The meters of messages share this. Each kind packs a presentation's events in its own way. */
#ifndef MACHINE_METERS_MESSAGES_H
#define MACHINE_METERS_MESSAGES_H

#include "machine/meters/meter.h"

/* Each kind starts its own struct with this. */
typedef struct MessageMeter MessageMeter;
struct MessageMeter {
    Meter meter;
    Pricer pricer;
    LinkTotals totals;
    int address_bits;
    int64_t presentation;
    int64_t count; /* of the messages in hand */

    /* Takes the events from `event` up to `end`, which are of its stream and of one presentation.
     */
    Status (*add)(MessageMeter *messages, const Event *event, const Event *end);
    /* Puts the messages in hand in a burst. There is at least one. */
    Status (*pack)(MessageMeter *messages, Burst *burst);
    /* Charges for the pricer's burst. */
    Status (*run)(MessageMeter *messages);
};

/* These set the three functions alone. */
Status pair_meter_create(Arena *arena, MessageMeter **messages);
Status all_reduce_meter_create(const Meter *basis, Arena *arena, MessageMeter **messages);

#endif
