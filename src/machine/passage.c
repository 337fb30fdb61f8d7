#include "machine/passage.h"

#include <string.h>

enum { MOST_RECORDED_ON_CHIP = 1 << 17 };

void traffic_add(const Fabric *fabric, Traffic *sum, const Traffic *traffic, Wide times) {
    sum->messages += times * traffic->messages;
    sum->bits += times * traffic->bits;
    sum->busiest_bits += times * traffic->busiest_bits;
    for (int level = 0; level < fabric->count; level++) {
        sum->level_bits[level] += times * traffic->level_bits[level];
        sum->wire_bits[level] += times * traffic->wire_bits[level];
    }
}

void passage_join(const Fabric *fabric, Passage *all, const Passage *each, int64_t copies) {
    for (int part = 0; part < PARTS; part++) {
        const Wide busiest =
            wide_max(all->traffic[part].busiest_bits, each->traffic[part].busiest_bits);
        traffic_add(fabric, &all->traffic[part], &each->traffic[part], copies);
        all->traffic[part].busiest_bits = busiest;
    }
    for (int level = 0; level <= fabric->count; level++)
        all->deepest[level] = wide_max(all->deepest[level], each->deepest[level]);
    passage_note_bottleneck(all, each->slowest, each->bottleneck);
    all->cycles = wide_max(all->cycles, each->cycles);
    all->latency = wide_max(all->latency, each->latency);
    all->busy = wide_max(all->busy, each->busy);
    all->is_bound |= each->is_bound;
}

int32_t links_recorded(const Fabric *fabric) {
    const bool are_few = fabric->links - fabric->off_chip_links <= MOST_RECORDED_ON_CHIP;
    return are_few ? fabric->links : fabric->off_chip_links;
}

Status link_totals_create(const Fabric *fabric, Arena *arena, LinkTotals *totals) {
    *totals = (LinkTotals){.links = links_recorded(fabric)};
    for (int part = 0; part < PARTS; part++)
        TRY(ARENA_NEW(arena, totals->bits[part], totals->links + 1));
    TRY(ARENA_NEW(arena, totals->flits, totals->links + 1));
    return ARENA_NEW(arena, totals->queues, totals->links + 1);
}

void link_totals_clear(LinkTotals *totals) {
    int64_t *const arrays[] = {totals->bits[PAYLOAD], totals->bits[ADDRESS], totals->flits,
                               totals->queues};
    for (int index = 0; index < COUNT_OF(arrays); index++)
        memset(arrays[index], 0, (totals->links + 1) * sizeof(int64_t));
}

void link_totals_join(LinkTotals *totals, const LinkTotals *more) {
    for (int32_t link = 0; link < totals->links; link++) {
        for (int part = 0; part < PARTS; part++)
            totals->bits[part][link] += more->bits[part][link];
        totals->flits[link] += more->flits[link];
        totals->queues[link] = max64(totals->queues[link], more->queues[link]);
    }
}
