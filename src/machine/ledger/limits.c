/* This finds why a phase takes as long as it does. */
#include <math.h>
#include <string.h>

#include "machine/ledger/bill.h"

static const Entry *slowest_of_phase(const Ledger *ledger, const char *phase) {
    const Entry *slowest = NULL;
    Wide most = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        const Wide cycles = entry_bill(ledger, entry).cycles;
        if (strcmp(entry->step->phase, phase) == 0 && cycles > most) {
            slowest = entry;
            most = cycles;
        }
    }
    return slowest;
}

/* Where neither a PN nor a link is busy for half of the step, it mostly waits for routes. */
void limits_describe(const Ledger *ledger, const char *phase, Summary *group) {
    const Entry *entry = slowest_of_phase(ledger, phase);
    const char *cause = "nothing", *place = "";
    double share = NAN;
    if (group && entry) {
        const Bill bill = entry_bill(ledger, entry);
        const Wide busy = bill.busy_cycles;
        const bool was_sound = 2 * sound_times(ledger, entry) * sound_passage(entry)->busy > busy;
        const Passage *passage = was_sound ? sound_passage(entry) : &entry->passage;
        const bool is_work = bill.work_cycles >= busy && bill.work_cycles > 0;
        /* Values that are sent ahead may hold a link for longer than their step is billed. */
        const Wide cycles = wide_max(bill.cycles + entry->overlapped, busy);
        share = (double)(is_work ? bill.work_cycles : busy) / (double)cycles;
        cause = share < 0.5 ? "latency" : is_work ? "work" : "bandwidth";
        if (is_work)
            place = arena_format(group->arena, "PN %d", (int)entry->tasks.pn);
        else if (busy > 0 && passage->bottleneck >= 0 &&
                 passage->bottleneck < fabric_links_and_ports(&ledger->fabric))
            place = fabric_link_name(&ledger->fabric, (int32_t)passage->bottleneck, group->arena);
    }
    summary_text(group, "limited_by", cause);
    summary_real(group, "busy_share", share);
    summary_text(group, "busiest", place ? place : "");
}
