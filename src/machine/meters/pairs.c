/* Messages from node to node. Each is routed, and a presentation waits for its busiest link. */
#include "machine/meters/meter.h"

typedef struct {
    Meter meter;
    Router router;
    int64_t presentation;
    int64_t messages, latency;
} PairMeter;

static void close_presentation(Meter *meter) {
    PairMeter *pairs = (PairMeter *)meter;
    if (pairs->messages == 0)
        return;
    const Range links = {0, meter->fabric->links[OFF_CHIP]};
    Load loads[LEVELS] = {[OFF_CHIP] = {.window = links, .links = meter->carried, .weight = 1}};
    router_drain(&pairs->router, loads);
    const Passage passage =
        passage_of(meter->fabric, &meter->step->transfer, pairs->messages, loads);
    Passage *sum = &meter->reading.passage;
    sum->messages += passage.messages;
    for (int level = 0; level < LEVELS; level++)
        sum->hops[level] += passage.hops[level];
    sum->busiest += passage.busiest;
    sum->latency += pairs->latency;
    sum->busy += passage.busy;
    pairs->messages = pairs->latency = 0;
}

static const Event *take(Meter *meter, const Event *event, const Event *end) {
    PairMeter *pairs = (PairMeter *)meter;
    const PlanStep *step = meter->step;
    for (; event < end && event->stream == step->stream; event++) {
        if (event->presentation != pairs->presentation)
            close_presentation(meter);
        pairs->presentation = event->presentation;
        const int32_t from = meter_pn(meter, step->transfer.from, event->from);
        const int32_t to = meter_pn(meter, step->transfer.to, event->to);
        if (from == to)
            continue;
        meter->sent[from]++;
        pairs->messages++;
        pairs->latency = max64(pairs->latency, router_send(&pairs->router, from, to));
    }
    return event;
}

static void carry(const Meter *meter, Load *load) {
    for (int64_t link = load->window.first; link < range_end(load->window); link++)
        load_link(load, link, meter->carried[link]);
}

Status pair_meter_create(Meter basis, Arena *arena, Meter **meter) {
    PairMeter *pairs;
    TRY(ARENA_NEW(arena, pairs, 1));
    TRY(ARENA_NEW(arena, basis.sent, basis.fabric->pns));
    TRY(ARENA_NEW(arena, basis.carried, basis.fabric->links[OFF_CHIP]));
    basis.take = take;
    basis.close = close_presentation;
    basis.carry = carry;
    pairs->meter = basis;
    *meter = &pairs->meter;
    return router_create(basis.fabric, true, arena, &pairs->router);
}
