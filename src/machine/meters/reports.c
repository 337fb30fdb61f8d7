/*
 * Messages to the sequencer. Their routes only ever merge, so the busiest link on a chip is the
 * sequencer's own, and the busiest between chips is a `gate`: one that leads into chip 0.
 */
#include "machine/meters/meter.h"

enum { MOST_GATES = 4 }; /* of a torus */

/* A PN's way to the sequencer, found when it first reports. */
typedef struct {
    int32_t hops[LEVELS];
    int8_t gate; /* MOST_GATES on chip 0 */
    bool known;
} Way;

/* The reports of one presentation. */
typedef struct {
    int64_t messages, latency, busiest;
    int32_t at_gate[MOST_GATES + 1];
} Burst;

typedef struct {
    Meter meter;
    Way *ways;
    int64_t gates[MOST_GATES], beats[LEVELS];
    int8_t gate_count;
    int64_t presentation;
    Burst burst;
} ReportMeter;

static int8_t gate_number(ReportMeter *reports, int64_t link) {
    for (int8_t gate = 0; gate < reports->gate_count; gate++)
        if (reports->gates[gate] == link)
            return gate;
    reports->gates[reports->gate_count] = link;
    return reports->gate_count++;
}

static Way find_way(ReportMeter *reports, int32_t pn) {
    const Layout *levels = reports->meter.fabric->levels;
    const int32_t size = reports->meter.fabric->pns_per_chip;
    Way way = {.gate = MOST_GATES, .known = true};
    Route route;
    way.hops[ON_CHIP] = (int32_t)level_route(&levels[ON_CHIP], pn % size, 0, &route);
    way.hops[OFF_CHIP] = (int32_t)level_route(&levels[OFF_CHIP], pn / size, 0, &route);
    if (pn >= size)
        way.gate = gate_number(reports, range_end(route.runs[route.count - 1]) - 1);
    return way;
}

static inline void close_burst(ReportMeter *reports) {
    const Burst *burst = &reports->burst;
    Passage *sum = &reports->meter.reading.passage;
    sum->messages += burst->messages;
    sum->busiest += burst->busiest;
    sum->latency += burst->latency;
    sum->busy +=
        max64(burst->messages * reports->beats[ON_CHIP], burst->busiest * reports->beats[OFF_CHIP]);
    reports->burst = (Burst){0};
}

static void close_presentation(Meter *meter) {
    close_burst((ReportMeter *)meter);
}

static const Event *take(Meter *meter, const Event *event, const Event *end) {
    ReportMeter *reports = (ReportMeter *)meter;
    Burst *burst = &reports->burst;
    const int stream = meter->step->stream;
    const int64_t on_latency = meter->fabric->configs[ON_CHIP]->latency;
    const int64_t off_latency = meter->fabric->configs[OFF_CHIP]->latency;
    int64_t on_hops = 0, off_hops = 0;
    for (; event < end && event->stream == stream; event++) {
        if (event->presentation != reports->presentation)
            close_burst(reports);
        reports->presentation = event->presentation;
        const int32_t pn = meter_pn(meter, meter->step->transfer.from, event->from);
        if (!reports->ways[pn].known)
            reports->ways[pn] = find_way(reports, pn);
        const Way way = reports->ways[pn];
        meter->sent[pn]++;
        on_hops += way.hops[ON_CHIP];
        off_hops += way.hops[OFF_CHIP];
        burst->messages++;
        burst->latency = max64(burst->latency,
                               way.hops[ON_CHIP] * on_latency + way.hops[OFF_CHIP] * off_latency);
        burst->busiest = max64(burst->busiest, burst->at_gate[way.gate] += way.gate < MOST_GATES);
    }
    meter->reading.passage.hops[ON_CHIP] += on_hops;
    meter->reading.passage.hops[OFF_CHIP] += off_hops;
    return event;
}

static void carry(const Meter *meter, Load *load) {
    const Fabric *fabric = meter->fabric;
    int64_t messages = 0;
    for (int32_t pn = fabric->pns - 1; pn >= fabric->pns_per_chip; pn--) {
        messages += meter->sent[pn];
        if (pn % fabric->pns_per_chip > 0 || messages == 0)
            continue;
        Route route;
        level_route(&fabric->levels[OFF_CHIP], pn / fabric->pns_per_chip, 0, &route);
        for (int run = 0; run < route.count; run++)
            load_add(load, route.runs[run], messages);
        messages = 0;
    }
}

Status report_meter_create(Meter basis, Arena *arena, Meter **meter) {
    ReportMeter *reports;
    TRY(ARENA_NEW(arena, reports, 1));
    TRY(ARENA_NEW(arena, basis.sent, basis.fabric->pns));
    for (int level = 0; level < LEVELS; level++)
        reports->beats[level] = fabric_beats(basis.fabric, level, basis.step->transfer.bits);
    basis.take = take;
    basis.close = close_presentation;
    basis.carry = carry;
    reports->meter = basis;
    *meter = &reports->meter;
    return ARENA_NEW(arena, reports->ways, basis.fabric->pns);
}
