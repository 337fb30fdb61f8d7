/* This finds how many bits wait in a machine, since whatever waits must be stored. */
#include <math.h>

#include "machine/ledger/bill.h"

/* Where links between chips feed faster ones within, each chip holds the values sent ahead. */
static double waiting_inputs(const Ledger *ledger) {
    const Fabric *fabric = &ledger->fabric;
    double bits = 0;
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
    return bits;
}

double flit_bits(const Ledger *ledger, const Level *level) {
    if (level->width)
        return (double)level->width / MICROBITS;
    int64_t widest = 0;
    for (const PlanStep *step = ledger->plan->steps; step; step = step->next) {
        const Transfer *transfer = &step->transfer;
        const int64_t values = transfer->pattern == SEND_FEED ? transfer->count : 1;
        widest = max64(widest,
                       values * transfer->bits + transfer_address_bits(&ledger->fabric, transfer));
    }
    return (double)(widest ? widest : TRACE_WORD_BITS);
}

/*
 * Any link may have the deepest queue, but no more can wait than one step sends. On a bus, the
 * senders stall instead.
 */
static double waiting_bits(const Ledger *ledger, const Entry *entry, int index, double width) {
    const Level *level = &ledger->fabric.levels[index];
    const Passage *passage = &entry->passage;
    const double flits = (double)(passage->deepest[index] - (Wide)level->buffer * level->channels);
    if (flits <= 0 || level->layout.topology->is_shared)
        return 0;
    const double steps = entry->meter ? (double)max64(ledger->so_far.presentations, 1) : 1;
    const double sent = (double)passage->traffic[PAYLOAD].bits / steps;
    return fmax(flits * width, fmin(flits * width * level->links * level->groups, sent));
}

Backlog ledger_backlog(const Ledger *ledger) {
    const Faults *faults = ledger->config->drawn_faults;
    Backlog backlog = faults ? faults->when_sound : (Backlog){0};
    backlog.inputs = fmax(backlog.inputs, waiting_inputs(ledger));
    for (int level = 0; level < ledger->fabric.count; level++) {
        const double width = flit_bits(ledger, &ledger->fabric.levels[level]);
        FOR_EACH_ENTRY(entry, ledger) {
            backlog.queues[level] =
                fmax(backlog.queues[level], waiting_bits(ledger, entry, level, width));
        }
    }
    return backlog;
}
