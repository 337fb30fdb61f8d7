#include "machine/timing/usage.h"

#include "machine/timing/credits.h"

Status usage_begin(Usage *usage, const Burst *burst, Passage *passage, LinkTotals *totals) {
    usage->burst = burst;
    usage->passage = passage;
    usage->totals = totals;
    usage->is_lone = burst->count == 1;
    usage->cycles = usage->longest = usage->busy = 0;
    usage->busiest_bits[PAYLOAD] = usage->busiest_bits[ADDRESS] = 0;
    usage->shortest = INT64_MAX;
    usage->bottleneck = INT32_MAX;
    if (usage->is_lone || usage->flits.groups)
        return PNSIM_OK;
    for (int part = 0; part < PARTS; part++)
        TRY(tally_create(burst->fabric->off_chip_links, burst->arena, &usage->bits[part]));
    return tally_create(fabric_links_and_ports(burst->fabric), burst->arena, &usage->flits);
}

static void take_flits(void *context, Range links, int64_t flits) {
    Usage *usage = context;
    if (flits <= usage->busy)
        return;
    const Fabric *fabric = usage->burst->fabric;
    const int32_t link = (int32_t)links.first;
    const int32_t capacity = level_capacity(&fabric->levels[fabric_level_of(fabric, link)], link);
    usage_note_busy(usage, link, capacity == 1 ? flits : divide_up(flits, capacity));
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
    passage->cycles += usage->cycles;
    passage->latency += usage->longest;
    passage->busy += usage->busy;
    passage_note_bottleneck(passage, usage->cycles, usage->busy > 0 ? usage->bottleneck : NO_LINK);
}
