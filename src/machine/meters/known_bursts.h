/* A few messages among the same PNs recur all through a run, so a meter keeps what they took. */
#ifndef MACHINE_METERS_KNOWN_BURSTS_H
#define MACHINE_METERS_KNOWN_BURSTS_H

#include "machine/meters/meter.h"

typedef struct KnownBursts KnownBursts;

Status known_bursts_create(Arena *arena, KnownBursts **known);

/* Charges for the messages in hand, which `pairs` names. It simulates only those that are new. */
Status known_bursts_charge(KnownBursts *known, MessageMeter *messages, const uint64_t *pairs);

#endif
