/* This meters an all-reduce whose replicas send as many values as the events say. */
#include <string.h>

#include "machine/meters/meter.h"
#include "machine/patterns/pattern.h"

typedef struct {
    MessageMeter messages;
    int64_t *values;   /* for each PN, by replica */
    uint64_t *senders; /* a bit for each PN that has any */
    int64_t latency;
} AllReduceMeter;

/* An event does not say which weights were sent, so a node's PNs take its values in turn. */
static Status add(MessageMeter *messages, const Event *event, const Event *end) {
    AllReduceMeter *own = (AllReduceMeter *)messages;
    const Meter *meter = &messages->meter;
    const int32_t replicas = meter->fabric->replicas;
    const int32_t slices = meter->fabric->slices;
    messages->count += end - event;
    for (; event < end; event++) {
        const int64_t pn = meter_pn(meter, meter->step->transfer.from, event->from / replicas);
        for (int32_t turn = 0; turn < min64(slices, event->to); turn++) {
            const int64_t sender = pn + (event->from + turn) % slices;
            own->values[sender * replicas + event->from % replicas] +=
                divide_up(event->to - turn, slices);
            own->senders[sender / 64] |= UINT64_C(1) << sender % 64;
        }
    }
    return PNSIM_OK;
}

static Status pack(MessageMeter *messages, Burst *burst) {
    AllReduceMeter *own = (AllReduceMeter *)messages;
    const int32_t replicas = burst->fabric->replicas;
    for (int32_t word = 0; word <= burst->fabric->replica_pns / 64; word++)
        while (own->senders[word]) {
            const int32_t pn = 64 * word + take_lowest_bit(&own->senders[word]);
            int64_t *through = own->values + (int64_t)pn * replicas;
            for (int32_t replica = 1; replica < replicas; replica++)
                through[replica] += through[replica - 1];
            TRY(all_reduce_list(&messages->meter.step->transfer, pn, through, burst));
            memset(through, 0, replicas * sizeof *through);
        }
    return PNSIM_OK;
}

static Status charge(MessageMeter *messages) {
    TRY(message_meter_pack(messages));
    return all_reduce_run(&messages->pricer, ((AllReduceMeter *)messages)->latency,
                          messages->meter.passage);
}

static void reroute(MessageMeter *messages) {
    const Meter *meter = &messages->meter;
    ((AllReduceMeter *)messages)->latency =
        all_reduce_latency(meter->fabric, &meter->step->transfer);
}

Status all_reduce_meter_create(const Meter *basis, Arena *arena, MessageMeter **messages) {
    AllReduceMeter *own;
    TRY(ARENA_NEW(arena, own, 1));
    own->messages = (MessageMeter){.add = add, .pack = pack, .charge = charge, .reroute = reroute};
    own->latency = all_reduce_latency(basis->fabric, &basis->step->transfer);
    *messages = &own->messages;
    TRY(ARENA_NEW(arena, own->senders, basis->fabric->replica_pns / 64 + 1));
    return ARENA_NEW(arena, own->values, basis->fabric->pns);
}
