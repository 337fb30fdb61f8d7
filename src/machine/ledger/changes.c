/* A live key changes the schedules, so the ledger first settles what followed from the old ones. */
#include "machine/ledger/bill.h"

/* A batch that has begun keeps its reach. */
void ledger_change_key(Ledger *ledger, const void *field) {
    const int64_t now = ledger->so_far.presentations;
    const Footprint area = ledger_area(ledger);
    ledger->last_change.earlier_peak_watts = fmax(ledger_peak_watts(ledger, &area), 0);
    ledger->last_change.presentation = (double)now;
    FOR_EACH_ENTRY(entry, ledger) {
        entry->involved.until = min64(entry->involved.until, round_up(now, update_period(ledger)));
        if (entry->step->schedule == field)
            entry->replaced_at = now;
    }
}
