/* Messages that events call for. Those of a presentation between the same two PNs share a packet.
 */
#include <stdlib.h>
#include <string.h>

#include "machine/meters/meter.h"
#include "machine/patterns/all_reduce.h"

typedef struct {
    Meter meter;
    Pricer pricer;
    LinkTotals totals;
    int address_bits;
    int64_t presentation;
    uint64_t *pairs; /* a source above a destination, for each message in hand */
    int64_t count, room;
    int64_t *values; /* of an all-reduce, in place of pairs: for each PN, by replica */
    int64_t latency; /* of an all-reduce */
} MessageMeter;

static inline Status add_event(MessageMeter *messages, const Event *event) {
    const Meter *meter = &messages->meter;
    const Transfer *transfer = &meter->step->transfer;
    if (messages->values) {
        const int32_t replicas = meter->fabric->replicas;
        const int64_t pn = meter_pn(meter, transfer->from, event->from / replicas);
        messages->values[pn * replicas + event->from % replicas] += event->to;
        messages->count++;
        return PNSIM_OK;
    }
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

/* Every replica sends the same. */
static Status pack_pairs(MessageMeter *messages, Burst *burst) {
    const Fabric *fabric = burst->fabric;
    sort_pairs(messages);
    burst->address_bits = messages->address_bits;
    for (int32_t shift = 0; shift < fabric->pns; shift += fabric->replica_pns)
        for (int64_t first = 0, end = 0; first < messages->count; first = end) {
            const uint64_t pair = messages->pairs[first];
            while (end < messages->count && messages->pairs[end] == pair)
                end++;
            TRY(burst_send(burst, (Message){shift + (int32_t)(pair >> 32),
                                            shift + (int32_t)(uint32_t)pair, UNICAST,
                                            (end - first) * messages->meter.step->transfer.bits}));
        }
    return PNSIM_OK;
}

static Status pack_all_reduce(MessageMeter *messages, Burst *burst) {
    const int32_t replicas = burst->fabric->replicas;
    for (int32_t pn = 0; pn < burst->fabric->replica_pns; pn++) {
        int64_t *through = messages->values + (int64_t)pn * replicas;
        for (int32_t replica = 1; replica < replicas; replica++)
            through[replica] += through[replica - 1];
        if (through[replicas - 1] > 0)
            TRY(all_reduce_list(&messages->meter.step->transfer, (Twins){pn, .through = through},
                                burst));
        memset(through, 0, replicas * sizeof *through);
    }
    return PNSIM_OK;
}

static Status pack(MessageMeter *messages, Burst *burst) {
    if (messages->count > 0)
        TRY(messages->values ? pack_all_reduce(messages, burst) : pack_pairs(messages, burst));
    messages->count = 0;
    return PNSIM_OK;
}

static Status close_presentation(Meter *meter) {
    MessageMeter *messages = (MessageMeter *)meter;
    Burst *burst = &messages->pricer.burst;
    if (messages->count == 0)
        return PNSIM_OK;
    burst_clear(burst);
    TRY(pack(messages, burst));
    const int bits = meter->step->transfer.bits;
    for (const Packet *packet = burst->packets; packet < burst->packets + burst->count; packet++) {
        const int64_t values = packet->message.bits == bits ? 1 : packet->message.bits / bits;
        traffic_count(&meter->passage->traffic[PAYLOAD], values, bits);
        meter->sent[PAYLOAD][packet->message.source] += values;
        if (messages->address_bits > 0) {
            traffic_count(&meter->passage->traffic[ADDRESS], 1, messages->address_bits);
            meter->sent[ADDRESS][packet->message.source]++;
        }
    }
    return messages->values ? all_reduce_run(&messages->pricer, messages->latency, meter->passage)
                            : pricer_run(&messages->pricer, meter->passage);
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
    return pack(messages, burst);
}

Status message_meter_create(Meter basis, const MachineConfig *machine, Arena *arena,
                            Meter **meter) {
    MessageMeter *messages;
    TRY(ARENA_NEW(arena, messages, 1));
    messages->address_bits = transfer_address_bits(basis.fabric, &basis.step->transfer);
    for (int part = 0; part <= (messages->address_bits > 0); part++)
        TRY(ARENA_NEW(arena, basis.sent[part], basis.fabric->pns));
    if (is_all_reduce(basis.step->transfer.pattern)) {
        TRY(ARENA_NEW(arena, messages->values, basis.fabric->pns));
        messages->latency = all_reduce_latency(basis.fabric, &basis.step->transfer);
    }
    messages->pricer = pricer_on(basis.fabric, machine, arena);
    messages->pricer.totals = &messages->totals;
    basis.pricer = &messages->pricer;
    basis.take = take;
    basis.close = close_presentation;
    messages->meter = basis;
    *meter = &messages->meter;
    return link_totals_create(basis.fabric, arena, &messages->totals);
}
