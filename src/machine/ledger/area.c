/* This finds the silicon that a machine needs for its network, and whether it can be made. */
#include <math.h>

#include "machine/ledger/account.h"

enum { TRACE_WORD_BITS = 64 }; /* the width of an unlimited link, where no plan names a message */

static Memory pn_memory(const Ledger *ledger) {
    const MachineConfig *machine = &ledger->config->machine;
    const Wide bytes = machine->memory_bytes == UNLIMITED
                           ? memory_bytes_on(ledger, NULL, ledger->fullest_pn)
                           : machine->memory_bytes;
    return memory_of(machine, (double)bytes, pn_bits_a_cycle(machine, ledger->plan));
}

/* Where links between chips feed faster ones within, each chip holds the values sent ahead. */
static Memory input_buffer(const Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    double bits = reuse_chip_bits(ledger);
    FOR_EACH_ENTRY(entry, ledger) {
        const Transfer *transfer = &entry->step->transfer;
        if (!is_in_every_row(ledger, entry) || !is_sent_ahead(ledger, entry->step) ||
            fabric->off_chip_links == 0)
            continue;
        /* Where PNs store the rows, a chip holds only what has yet to reach the farthest one. */
        const double rows = entry->is_stored
                                ? (double)entry->lead / fmax((double)entry->passage.busy, 1)
                                : fabric->port_level == 0;
        bits += rows * (double)transfer->count * transfer->bits;
    }
    return memory_of(&ledger->config->machine, bits / 8, 0);
}

static double links_mm2(const Ledger *ledger) {
    int64_t widest = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        const Transfer *transfer = &entry->step->transfer;
        const int64_t values = transfer->pattern == SEND_FEED ? transfer->count : 1;
        widest = max64(widest,
                       values * transfer->bits + transfer_address_bits(&ledger->fabric, transfer));
    }
    double mm2 = 0;
    for (int level = 0; level < ledger->fabric.count; level++)
        mm2 += level_mm2(&ledger->config->machine, &ledger->fabric, level,
                         (double)(widest ? widest : TRACE_WORD_BITS));
    /* Beside a search's links in both directions, the rows need a third link outward. */
    return ledger->search.has_own_links ? 1.5 * mm2 : mm2;
}

Footprint ledger_area(const Ledger *ledger) {
    const MachineConfig *machine = &ledger->config->machine;
    const double pns = ledger->fabric.pns, chips = ledger->fabric.levels[0].groups;
    const Memory memory = pn_memory(ledger), buffer = input_buffer(ledger);
    const Memory sums = memory_of(machine, reuse_sum_bits(ledger) / 8, 0);
    const double logic = pn_logic_mm2(machine, ledger->plan) + (double)machine->lanes * sums.mm2 +
                         search_mm2(machine, &ledger->search) / ledger->fabric.replica_pns;
    Footprint area = {.pn_memory = memory,
                      .row_sums = sums,
                      .chip_rows = buffer,
                      .logic = pns * logic,
                      .memory = pns * memory.mm2 + chips * buffer.mm2,
                      .links = links_mm2(ledger),
                      .pn = logic + memory.mm2};
    area.chip =
        (double)fabric_group_pns(&ledger->fabric, 0) * area.pn + buffer.mm2 + area.links / chips;
    area.static_watts =
        logic_watts(machine, area.logic + area.links) + pns * memory.watts + chips * buffer.watts;
    return area;
}

/* Returns NULL where nothing stands in the way. */
static const char *obstacles(const MachineConfig *machine, const Footprint *area, Arena *arena) {
    const double cycle_ns = 1e3 / machine->clock_mhz;
    const char *large =
        area->chip > machine->reticle_mm2
            ? arena_format(arena, "a chip of %.4g mm2 is larger than the reticle of %g mm2",
                           area->chip, machine->reticle_mm2)
            : NULL;
    const char *slow =
        area->pn_memory.bytes > 0 && area->pn_memory.access_ns > cycle_ns
            ? arena_format(arena,
                           "a memory of %.0f bytes takes %.3g ns, but a cycle lasts only %.3g ns",
                           area->pn_memory.bytes, area->pn_memory.access_ns, cycle_ns)
            : NULL;
    return large && slow ? arena_format(arena, "%s; %s", large, slow) : large ? large : slow;
}

void area_describe(const Ledger *ledger, const Footprint *area, Summary *machine, Summary *cost) {
    summary_text(machine, "cells", area->pn_memory.cells == CELLS_FAST ? "fast" : "low-leakage");
    summary_real(machine, "memory_banks", area->pn_memory.banks);
    summary_real(machine, "chip_mm2", area->chip);
    const char *cause = obstacles(&ledger->config->machine, area, cost->arena);
    if (cause)
        summary_text(machine, "cannot_be_built", cause);
    summary_real(cost, "area_mm2", area->logic + area->memory + area->links);
    Summary *parts = summary_group(cost, "area");
    summary_real(parts, "logic", area->logic);
    summary_real(parts, "memory", area->memory);
    summary_real(parts, "links", area->links);
}
