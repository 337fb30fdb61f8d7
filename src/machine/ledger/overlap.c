/* What passes during other presentations: inputs that are sent ahead, and a delayed search. */
#include "machine/ledger/account.h"

bool is_sent_ahead(const Ledger *ledger, const PlanStep *step) {
    return step->is_known_early && ledger->config->machine.prefetch;
}

static bool is_in_every_presentation(const PlanStep *step) {
    return step->when == WHEN_PRESENTED && step->period <= 1 && !step->grows;
}

bool can_overlap(const Ledger *ledger, const PlanStep *step) {
    return step->lags || (is_sent_ahead(ledger, step) && is_in_every_presentation(step));
}

/* Values that wait on a chip must still pass each PN's port, and be worked on. */
static Wide cycles_ahead(const Ledger *ledger, const Entry *entry) {
    const Transfer *transfer = &entry->step->transfer;
    const Level *ports = &ledger->fabric.levels[ledger->fabric.count];
    const Wide least =
        wide_max(entry->work_cycles, level_flits(ports, transfer->count * transfer->bits));
    return is_sent_ahead(ledger, entry->step)
               ? wide_max(0, entry_cycles(entry, entry->work_cycles) - least)
               : 0;
}

/*
 * With delay k, a search and the other cycles of its presentation have k + 1 presentations to
 * finish in. All messages must still find room on the links.
 */
static Wide cycles_saved(const Ledger *ledger) {
    Wide search = 0, others = 0, ahead = 0, busy = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!is_in_every_presentation(entry->step))
            continue;
        *(entry->step->lags ? &search : &others) += entry_cycles(entry, entry->work_cycles);
        ahead += cycles_ahead(ledger, entry);
        busy += entry->passage.busy;
    }
    const int64_t delay = ledger->plan->delay;
    const Wide loop = (search + others - ahead + delay) / (delay + 1);
    return wide_max(0, search + others - wide_max(loop, wide_max(others - ahead, busy)));
}

void overlap_charge(Ledger *ledger, int64_t presentations) {
    Wide saved = cycles_saved(ledger);
    FOR_EACH_ENTRY(entry, ledger) {
        if (!can_overlap(ledger, entry->step))
            continue;
        const Wide most = entry->step->lags ? entry_cycles(entry, 0) : cycles_ahead(ledger, entry);
        const Wide share = saved < most ? saved : most;
        entry->overlapped += presentations * share;
        saved -= share;
    }
}
