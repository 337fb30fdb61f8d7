/* This meters an all-reduce whose replicas send as many values as the events say. */
#include <string.h>

#include "machine/meters/meter.h"
#include "machine/patterns/pattern.h"

typedef struct {
    MessageMeter messages;
    int64_t *values; /* for each PN, by replica */
    int64_t latency;
} AllReduceMeter;

/* An event does not say which weights were sent, so a node's PNs take its values in turn. */
static Status add(MessageMeter *messages, const Event *event, const Event *end) {
    int64_t *values = ((AllReduceMeter *)messages)->values;
    const Meter *meter = &messages->meter;
    const int32_t replicas = meter->fabric->replicas;
    const int32_t slices = meter->fabric->slices;
    messages->count += end - event;
    for (; event < end; event++) {
        const int64_t pn = meter_pn(meter, meter->step->transfer.from, event->from / replicas);
        for (int32_t turn = 0; turn < min64(slices, event->to); turn++)
            values[(pn + (event->from + turn) % slices) * replicas + event->from % replicas] +=
                divide_up(event->to - turn, slices);
    }
    return PNSIM_OK;
}

static Status pack(MessageMeter *messages, Burst *burst) {
    const int32_t replicas = burst->fabric->replicas;
    for (int32_t pn = 0; pn < burst->fabric->replica_pns; pn++) {
        int64_t *through = ((AllReduceMeter *)messages)->values + (int64_t)pn * replicas;
        for (int32_t replica = 1; replica < replicas; replica++)
            through[replica] += through[replica - 1];
        if (through[replicas - 1] > 0)
            TRY(all_reduce_list(&messages->meter.step->transfer, pn, through, burst));
        memset(through, 0, replicas * sizeof *through);
    }
    return PNSIM_OK;
}

static Status run(MessageMeter *messages) {
    return all_reduce_run(&messages->pricer, ((AllReduceMeter *)messages)->latency,
                          messages->meter.passage);
}

Status all_reduce_meter_create(const Meter *basis, Arena *arena, MessageMeter **messages) {
    AllReduceMeter *own;
    TRY(ARENA_NEW(arena, own, 1));
    own->messages = (MessageMeter){.add = add, .pack = pack, .run = run};
    own->latency = all_reduce_latency(basis->fabric, &basis->step->transfer);
    *messages = &own->messages;
    return ARENA_NEW(arena, own->values, basis->fabric->pns);
}
