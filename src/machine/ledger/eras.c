/*
 * Faults that strike in the middle of a run split it into two eras. Each fixed step is priced for
 * both, and remembers what it had done by the end of the first.
 */
#include "machine/ledger/eras.h"
#include "machine/ledger/bill.h"

Faults *faults_from_start(const Config *config, const Plan *plan) {
    Faults *faults = config->drawn_faults;
    return faults && (faults->at == 0 || plan->pass > 0) ? faults : NULL;
}

int64_t faults_strike_at(const Ledger *ledger) {
    const Faults *faults = ledger->config->drawn_faults;
    return faults && !faults_from_start(ledger->config, ledger->plan) ? faults->at : INT64_MAX;
}

Status era_keep(Ledger *ledger, EraName name, Arena *arena) {
    if (name == SOUND_ERA)
        TRY(ARENA_NEW(arena, ledger->era_loads, ERAS));
    ledger->era_loads[name] = ledger->loads;
    FOR_EACH_ENTRY(entry, ledger) {
        if (name == SOUND_ERA)
            TRY(ARENA_NEW(arena, entry->eras, ERAS));
        entry->eras[name] =
            (Era){entry->passage, entry->lead, entry_fixed_cycles(entry), entry->task};
    }
    return PNSIM_OK;
}

int64_t era_enter(Ledger *ledger, int64_t presentation) {
    const int64_t at = faults_strike_at(ledger);
    const EraName name = presentation < at ? SOUND_ERA : FAULTY_ERA;
    if (ledger->era_loads && (name == FAULTY_ERA) != (ledger->fabric.faults != NULL)) {
        ledger->fabric.faults = name == FAULTY_ERA ? ledger->config->drawn_faults : NULL;
        ledger->loads = ledger->samples ? ledger->loads : ledger->era_loads[name];
        FOR_EACH_ENTRY(entry, ledger) {
            if (entry->meter)
                continue;
            entry->passage = entry->eras[name].passage;
            entry->lead = entry->eras[name].lead;
            entry->task = entry->eras[name].task;
        }
    }
    return name == SOUND_ERA ? at : INT64_MAX;
}

void era_close(Ledger *ledger) {
    Ledger then = *ledger;
    then.so_far.presentations = faults_strike_at(ledger);
    FOR_EACH_ENTRY(entry, ledger) {
        const Bill bill = entry_bill(&then, entry);
        entry->when_sound.times = entry->meter ? 0 : bill.times;
        entry->when_sound.cycles = bill.cycles;
        entry->when_sound.node_parts = entry->meter ? 0 : (Wide)(bill.tasks * NODE_PARTS);
    }
}
