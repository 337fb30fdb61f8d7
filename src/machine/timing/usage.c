#include "machine/timing/usage.h"

#include "machine/timing/credits.h"

static void note_busy(Usage *usage, int32_t link, int64_t busy) {
    if (busy > usage->busy || (busy == usage->busy && link < usage->bottleneck)) {
        usage->busy = busy;
        usage->bottleneck = link;
    }
}

/* One part of a packet crosses links that are not ports. */
static inline void load_bits(Usage *usage, Part part, Stretch stretch, int64_t bits, int32_t wire) {
    traffic_cross(&usage->passage->traffic[part], stretch.level, bits, stretch.count, wire);
    if (stretch.level > 0 && usage->is_lone)
        usage->busiest_bits[part] = bits;
    else if (stretch.level > 0)
        tally_add(&usage->bits[part], (Range){stretch.link, stretch.count}, bits);
}

static inline void load(Usage *usage, const Burst *burst, Stretch stretch, int64_t bits,
                        int64_t flits) {
    const Level *level = &burst->fabric->levels[stretch.level];
    const Range run = {stretch.link, stretch.count};
    if (!usage->is_lone)
        tally_add(&usage->flits, run, flits);
    else if (flits >= usage->busy && level_capacity(level, stretch.link) == 1)
        note_busy(usage, stretch.link, flits);
    link_totals_add(usage->totals, run, bits, burst->address_bits, flits);
    if (stretch.level == burst->fabric->count || bits == 0)
        return;
    const int32_t wire = link_wire(level, stretch.link);
    load_bits(usage, PAYLOAD, stretch, bits, wire);
    if (burst->address_bits > 0)
        load_bits(usage, ADDRESS, stretch, burst->address_bits, wire);
}

static void note_route(Usage *usage, int32_t last_link, int64_t latency) {
    usage->longest = max64(usage->longest, latency);
    if (fabric_is_ejection(usage->burst->fabric, last_link))
        usage->shortest = min64(usage->shortest, latency);
}

FLATTENED void usage_cross(Usage *usage, const Crossing *crossing, int64_t flits) {
    const Burst *burst = usage->burst;
    load(usage, burst, crossing->stretch, burst->packets[crossing->packet].message.bits, flits);
    note_route(usage, crossing->stretch.link, crossing->latency);
}

static void load_route(Usage *usage, const Burst *burst, const Packet *packet) {
    const int64_t bits = packet->message.bits;
    const Stretch *const end = burst->stretches + packet->end_stretch;
    int64_t latency = 0;
    for (const Stretch *at = burst->stretches + packet->first_stretch; at < end; at++) {
        const Level *level = &burst->fabric->levels[at->level];
        latency += links_latency(level, at->link, at->count);
        load(usage, burst, *at, bits, level_flits(level, bits + burst->address_bits));
    }
    note_route(usage, end[-1].link, latency);
}

static Status create_tallies(Usage *usage, const Fabric *fabric, Arena *arena) {
    for (int part = 0; part < PARTS; part++)
        TRY(tally_create(fabric->off_chip_links, arena, &usage->bits[part]));
    return tally_create(fabric_links_and_ports(fabric), arena, &usage->flits);
}

FLATTENED Status usage_begin(Usage *usage, const Burst *burst, Passage *passage,
                             LinkTotals *totals) {
    usage->burst = burst;
    usage->passage = passage;
    usage->totals = totals;
    usage->is_lone = burst->count == 1;
    usage->cycles = usage->longest = usage->busy = 0;
    usage->busiest_bits[PAYLOAD] = usage->busiest_bits[ADDRESS] = 0;
    usage->shortest = INT64_MAX;
    usage->bottleneck = INT32_MAX;
    if (!usage->is_lone && !usage->flits.groups)
        TRY(create_tallies(usage, burst->fabric, burst->arena));
    for (const Packet *packet = burst->packets; packet < burst->packets + burst->count; packet++)
        if (packet->message.scope == UNICAST)
            load_route(usage, burst, packet);
    return PNSIM_OK;
}

static void take_flits(void *context, Range links, int64_t flits) {
    Usage *usage = context;
    if (flits <= usage->busy)
        return;
    const Fabric *fabric = usage->burst->fabric;
    const int32_t link = (int32_t)links.first;
    const int32_t capacity = level_capacity(&fabric->levels[fabric_level_of(fabric, link)], link);
    note_busy(usage, link, capacity == 1 ? flits : divide_up(flits, capacity));
}

/* This serves a burst whose flits all need credits. */
static void take_credited_flits(void *context, Range links, int64_t flits) {
    Usage *usage = context;
    const Fabric *fabric = usage->burst->fabric;
    const int32_t link = (int32_t)links.first;
    take_flits(usage, links, flits);
    if (link < fabric->links)
        usage_arrive(usage, crossed_with_credits(&fabric->levels[fabric_level_of(fabric, link)],
                                                 link, flits));
}

static void take_bits(void *context, Range links, int64_t bits) {
    (void)links;
    *(int64_t *)context = max64(*(int64_t *)context, bits);
}

/* Every packet through a port has a whole route before it or behind it. */
static int64_t latency_around_bottleneck(const Usage *usage) {
    const Fabric *fabric = usage->burst->fabric;
    if (usage->bottleneck < fabric->links)
        return links_latency(&fabric->levels[fabric_level_of(fabric, usage->bottleneck)],
                             usage->bottleneck, 1);
    return usage->shortest < INT64_MAX ? usage->shortest : 0;
}

void usage_end(Usage *usage) {
    Passage *passage = usage->passage;
    if (!usage->is_lone && meets_back_pressure(usage->burst) && usage->burst->broadcasts == 0)
        tally_drain(&usage->flits, take_credited_flits, usage);
    else if (!usage->is_lone)
        tally_drain(&usage->flits, take_flits, usage);
    for (int part = 0; part < PARTS; part++) {
        if (!usage->is_lone)
            tally_drain(&usage->bits[part], take_bits, &usage->busiest_bits[part]);
        passage->traffic[part].busiest_bits += usage->busiest_bits[part];
    }
    usage_arrive(usage, usage->busy + latency_around_bottleneck(usage));
    for (int level = 0; level <= usage->burst->fabric->count; level++) {
        passage->deepest[level] = wide_max(passage->deepest[level], usage->deepest[level]);
        usage->deepest[level] = 0;
    }
    passage->cycles += usage->cycles;
    passage->latency += usage->longest;
    passage->busy += usage->busy;
    passage_note_bottleneck(passage, usage->cycles, usage->busy > 0 ? usage->bottleneck : NO_LINK);
}
