/* Messages that events call for. Those of a presentation between the same two PNs share a packet.
 */
#include <stdlib.h>

#include "machine/meters/meter.h"

typedef struct {
    Meter meter;
    Pricer pricer;
    LinkTotals totals;
    int address_bits;
    int64_t presentation;
    uint64_t *pairs; /* a source above a destination, for each message in hand */
    int64_t count, room;
} MessageMeter;

static inline Status add_event(MessageMeter *messages, const Event *event) {
    const Meter *meter = &messages->meter;
    const Transfer *transfer = &meter->step->transfer;
    const int32_t source = meter_pn(meter, transfer->from, event->from);
    const int32_t destination =
        transfer->pattern == SEND_REPORTS ? SEQUENCER : meter_pn(meter, transfer->to, event->to);
    if (source == destination)
        return PNSIM_OK;
    TRY(ARENA_RESERVE(messages->pricer.arena, messages->pairs, messages->room,
                      messages->count + 1));
    messages->pairs[messages->count++] = (uint64_t)source << 32 | (uint32_t)destination;
    return PNSIM_OK;
}

static int compare_pairs(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* The order in which events were logged depends on the ranks, so it must not matter. */
static void sort_pairs(MessageMeter *messages) {
    for (int64_t at = 1; at < messages->count; at++)
        if (messages->pairs[at - 1] > messages->pairs[at]) {
            qsort(messages->pairs, (size_t)messages->count, sizeof *messages->pairs, compare_pairs);
            return;
        }
}

static Status pack(MessageMeter *messages, Burst *burst) {
    sort_pairs(messages);
    burst->address_bits = messages->address_bits;
    for (int64_t first = 0, end = 0; first < messages->count; first = end) {
        const uint64_t pair = messages->pairs[first];
        while (end < messages->count && messages->pairs[end] == pair)
            end++;
        TRY(burst_send(burst, (Message){(int32_t)(pair >> 32), (int32_t)(uint32_t)pair, UNICAST,
                                        (end - first) * messages->meter.step->transfer.bits}));
    }
    return PNSIM_OK;
}

static Status close_presentation(Meter *meter) {
    MessageMeter *messages = (MessageMeter *)meter;
    Burst *burst = &messages->pricer.burst;
    if (messages->count == 0)
        return PNSIM_OK;
    burst_clear(burst);
    TRY(pack(messages, burst));
    traffic_count(&meter->passage->traffic[PAYLOAD], messages->count, meter->step->transfer.bits);
    for (int64_t at = 0; at < messages->count; at++)
        meter->sent[PAYLOAD][messages->pairs[at] >> 32]++;
    for (int32_t packet = 0; messages->address_bits > 0 && packet < burst->count; packet++) {
        traffic_count(&meter->passage->traffic[ADDRESS], 1, messages->address_bits);
        meter->sent[ADDRESS][burst->packets[packet].message.source]++;
    }
    messages->count = 0;
    return pricer_run(&messages->pricer, meter->passage);
}

static Status take(Meter *meter, const Event **event, const Event *end) {
    MessageMeter *messages = (MessageMeter *)meter;
    for (; *event < end && (*event)->stream == meter->step->stream; ++*event) {
        if ((*event)->presentation != messages->presentation)
            TRY(close_presentation(meter));
        messages->presentation = (*event)->presentation;
        TRY(add_event(messages, *event));
    }
    return PNSIM_OK;
}

Status message_meter_list(Meter *meter, const Event *event, const Event *end, Burst *burst) {
    MessageMeter *messages = (MessageMeter *)meter;
    for (; event < end; event++)
        if (event->stream == meter->step->stream)
            TRY(add_event(messages, event));
    const Status status = pack(messages, burst);
    messages->count = 0;
    return status;
}

Status message_meter_create(Meter basis, const MachineConfig *machine, Arena *arena,
                            Meter **meter) {
    MessageMeter *messages;
    TRY(ARENA_NEW(arena, messages, 1));
    messages->address_bits = transfer_address_bits(basis.fabric, &basis.step->transfer);
    for (int part = 0; part <= (messages->address_bits > 0); part++)
        TRY(ARENA_NEW(arena, basis.sent[part], basis.fabric->pns));
    messages->pricer = pricer_on(basis.fabric, machine, arena);
    messages->pricer.totals = &messages->totals;
    basis.pricer = &messages->pricer;
    basis.take = take;
    basis.close = close_presentation;
    messages->meter = basis;
    *meter = &messages->meter;
    return link_totals_create(basis.fabric, arena, &messages->totals);
}
