/* Messages go from a node to another or to the sequencer. Those between two PNs share a packet. */
#include <stdlib.h>

#include "machine/meters/known_bursts.h"

typedef struct {
    MessageMeter messages;
    uint64_t *pairs; /* a source above a destination, for each message in hand */
    int64_t room;
    KnownBursts *known;
} PairMeter;

static Status add(MessageMeter *messages, const Event *event, const Event *end) {
    PairMeter *own = (PairMeter *)messages;
    const Meter *meter = &messages->meter;
    const Transfer *transfer = &meter->step->transfer;
    TRY(ARENA_RESERVE(messages->pricer.arena, own->pairs, own->room,
                      messages->count + (end - event)));
    const int32_t slices = transfer->pattern == SEND_PAIRS ? meter->fabric->slices : 1;
    for (; event < end; event++) {
        const int32_t source = meter_pn(meter, transfer->from, event->from) +
                               slice_of_value(slices, transfer->to.count, event->to);
        const int32_t destination =
            transfer->pattern == SEND_REPORTS
                ? SEQUENCER
                : meter_pn(meter, transfer->to, event->to) +
                      slice_of_value(slices, transfer->from.count, event->from);
        const Faults *faults = meter->fabric->faults;
        if (source != destination && pn_lives(faults, source) &&
            (destination == SEQUENCER || pn_lives(faults, destination)))
            own->pairs[messages->count++] = (uint64_t)source << 32 | (uint32_t)destination;
    }
    return PNSIM_OK;
}

static int compare_pairs(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The order in which events were logged depends on the ranks, so it must not matter. */
static void sort_pairs(uint64_t *pairs, int64_t count) {
    for (int64_t at = 1; at < count; at++)
        if (pairs[at - 1] > pairs[at]) {
            qsort(pairs, (size_t)count, sizeof *pairs, compare_pairs);
            return;
        }
}

/* Every replica sends the same. */
static Status pack(MessageMeter *messages, Burst *burst) {
    const Fabric *fabric = burst->fabric;
    uint64_t *pairs = ((PairMeter *)messages)->pairs;
    sort_pairs(pairs, messages->count);
    burst->address_bits = messages->address_bits;
    for (int32_t shift = 0; shift < fabric->pns; shift += fabric->replica_pns)
        for (int64_t first = 0, end = 0; first < messages->count; first = end) {
            const uint64_t pair = pairs[first];
            end++;
            while (end < messages->count && pairs[end] == pair &&
                   !messages->meter.step->transfer.is_unpacked)
                end++;
            TRY(burst_send(burst, (Message){shift + (int32_t)(pair >> 32),
                                            shift + (int32_t)(uint32_t)pair, UNICAST,
                                            (end - first) * messages->meter.step->transfer.bits}));
        }
    return PNSIM_OK;
}

static Status charge(MessageMeter *messages) {
    PairMeter *own = (PairMeter *)messages;
    if (!own->known)
        TRY(known_bursts_create(messages->pricer.arena, &own->known));
    sort_pairs(own->pairs, messages->count);
    return known_bursts_charge(own->known, messages, own->pairs);
}

static void reroute(MessageMeter *messages) {
    ((PairMeter *)messages)->known = NULL;
}

Status pair_meter_create(Arena *arena, MessageMeter **messages) {
    PairMeter *own;
    TRY(ARENA_NEW(arena, own, 1));
    own->messages = (MessageMeter){.add = add, .pack = pack, .charge = charge, .reroute = reroute};
    *messages = &own->messages;
    return PNSIM_OK;
}
