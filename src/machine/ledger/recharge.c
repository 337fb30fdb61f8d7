/* A ledger with samples can take back all its charges, and make them again. */
#include <string.h>

#include "machine/ledger/charge.h"
#include "machine/ledger/samples.h"

static Status charge_anew(Ledger *ledger, int64_t presentations) {
    ledger->sampling = (Sampling){.takes_ring = ledger->sampling.takes_ring};
    FOR_EACH_ENTRY(entry, ledger) {
        entry->overlapped = 0;
        if (!step_is_sampled(entry->step))
            continue;
        entry->passage = (Passage){0};
        entry->tasks = (Tasks){0};
        memset(&entry->varying, 0, sizeof entry->varying);
        memset(entry->chip_slices, 0, (size_t)ledger->fabric.levels[0].groups * sizeof(Wide));
        link_totals_clear(entry->meter->pricer->totals);
        for (int part = 0; part < PARTS && entry->meter->sent[part]; part++)
            memset(entry->meter->sent[part], 0, (size_t)ledger->fabric.pns * sizeof(int64_t));
    }
    ledger_follow_schedules(ledger, (Range){0, presentations});
    ledger->so_far.presentations = presentations;
    return ledger->samples->status;
}

Status ledger_with_real_winners(const Ledger **ledger, Arena *arena) {
    const Ledger *even = *ledger;
    if (!even->samples || even->plan->pass == 0 || even->samples->count == 0)
        return PNSIM_OK;
    Ledger *copy = arena_copy(arena, even, 1, sizeof *even);
    Entry *entries = arena_copy(arena, even->entries, even->count, sizeof *entries);
    TRY(arena_status(arena));
    copy->entries = entries;
    copy->sampling.takes_ring = true;
    *ledger = copy;
    return charge_anew(copy, even->plan->pass);
}

Status samples_restore(Ledger *ledger, int64_t presentations) {
    Samples *samples = ledger->samples;
    if (ledger->plan->pass > 0)
        return PNSIM_OK;
    Window *window = &samples->heard;
    *window = (Window){0};
    for (int64_t number = 0; number < samples->count; number += samples->window) {
        SampledRow *sample = samples_stored(samples, number);
        sample->stands_for = clamp64(sample->stands_for, 1, MOST_PRESENTATIONS);
        *window =
            (Window){min64(window->first + window->each * samples->window, MOST_PRESENTATIONS),
                     sample->stands_for};
    }
    return charge_anew(ledger, presentations);
}
