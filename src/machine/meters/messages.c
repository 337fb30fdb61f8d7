/* This counts and times the messages that events call for, presentation by presentation. */
#include "machine/meters/meter.h"

static Status pack(MessageMeter *messages, Burst *burst) {
    if (messages->count > 0)
        TRY(messages->pack(messages, burst));
    messages->count = 0;
    return PNSIM_OK;
}

Status message_meter_pack(MessageMeter *messages) {
    Burst *burst = &messages->pricer.burst;
    if (!burst->routes)
        TRY(burst_remember_routes(burst));
    burst_clear(burst);
    TRY(pack(messages, burst));
    for (const Packet *packet = burst->packets; packet < burst->packets + burst->count; packet++)
        message_meter_count(messages, packet->message.source, packet->message.bits);
    return PNSIM_OK;
}

static Status close_presentation(Meter *meter) {
    MessageMeter *messages = (MessageMeter *)meter;
    return messages->count > 0 ? messages->charge(messages) : PNSIM_OK;
}

static Status take(Meter *meter, const Event **event, const Event *end) {
    MessageMeter *messages = (MessageMeter *)meter;
    while (*event < end && (*event)->stream == meter->step->stream) {
        const Event *first = *event;
        while (*event < end && (*event)->stream == first->stream &&
               (*event)->presentation == first->presentation)
            ++*event;
        if (first->presentation != messages->presentation)
            TRY(close_presentation(meter));
        messages->presentation = first->presentation;
        TRY(messages->add(messages, first, *event));
    }
    return PNSIM_OK;
}

Status message_meter_list(Meter *meter, const Event *event, const Event *end, Burst *burst) {
    MessageMeter *messages = (MessageMeter *)meter;
    for (; event < end; event++)
        if (event->stream == meter->step->stream)
            TRY(messages->add(messages, event, event + 1));
    return pack(messages, burst);
}

Status message_meter_create(Meter basis, const MachineConfig *machine, Arena *arena,
                            Meter **meter) {
    MessageMeter *messages;
    TRY(basis.step->transfer.pattern == SEND_ALL_REDUCE
            ? all_reduce_meter_create(&basis, arena, &messages)
            : pair_meter_create(arena, &messages));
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
