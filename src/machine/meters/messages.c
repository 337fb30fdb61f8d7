/* This counts and times the messages that events call for, presentation by presentation. */
#include "machine/meters/meter.h"

static Status close_presentation(Meter *meter) {
    MessageMeter *messages = (MessageMeter *)meter;
    if (messages->faults != meter->fabric->faults) {
        messages->faults = meter->fabric->faults;
        messages->pricer.burst.routes = NULL;
        messages->reroute(messages);
    }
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
    return message_meter_move(messages, burst);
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
