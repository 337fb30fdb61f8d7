/* This finds the highest power of a run. */
#include <math.h>
#include <string.h>

#include "machine/ledger/bill.h"
#include "machine/ledger/charge.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"

/* So many spans of a schedule are followed one by one, and the rest of the run in as many steps. */
enum { SPANS_FOLLOWED = 64 };

/* Charges a copy of the ledger for these presentations alone. Returns when other nodes work. */
static int64_t charge_alone(Ledger *copy, Range presentations) {
    copy->so_far.presentations = 0;
    FOR_EACH_ENTRY(entry, copy) {
        entry_forget_schedules(entry);
        memset(&entry->varying, 0, sizeof entry->varying);
    }
    ledger_advance(copy, presentations, NULL, 0); /* Only events can make it fail. */
    int64_t until = era_enter(copy, range_end(presentations) - 1);
    FOR_EACH_ENTRY(entry, copy) {
        memset(&entry->when_sound, 0, sizeof entry->when_sound);
        until = entry->step->involvement ? min64(until, entry->involved.until) : until;
    }
    return until;
}

static const Filter fixed_steps = {.without_reset = true, .without_events = true};

static double watts_with(const Ledger *copy, const Footprint *area, Use events) {
    const Use use = ledger_use(copy, area, fixed_steps);
    const double seconds = use.seconds + events.seconds;
    return seconds > 0 ? (use.joules + events.joules) / seconds : 0;
}

/* Events count with their mean, and a growing network with its last size. */
static double highest_watts(const Ledger *ledger, const Footprint *area, Ledger *copy) {
    const Use with = ledger_use(ledger, area, (Filter){.without_reset = true});
    const Use without = ledger_use(ledger, area, fixed_steps);
    int64_t period = 1;
    FOR_EACH_ENTRY(entry, copy) {
        period = max64(period, entry->period);
        entry->involved.until = 0;
    }
    const int64_t all = ledger->so_far.presentations, last = (all / period - 1) * period;
    const double share = (double)period / (double)all;
    const Use events = {share * (with.joules - without.joules),
                        share * (with.seconds - without.seconds)};
    const int64_t changed = (int64_t)fmin(fmax(ledger->last_change.presentation, 0), (double)all);
    double highest = ledger->last_change.earlier_peak_watts;
    for (int64_t first = round_up(changed, period), spans = 1; first <= last; spans++) {
        const int64_t until = min64(charge_alone(copy, (Range){first, period}), all);
        highest = fmax(highest, watts_with(copy, area, events));
        /* The first period of a span also waits for its new parameters. */
        if (first + 2 * period <= until) {
            charge_alone(copy, (Range){first + period, period});
            highest = fmax(highest, watts_with(copy, area, events));
        }
        const int64_t stride = spans < SPANS_FOLLOWED ? 1 : all / SPANS_FOLLOWED + 1;
        const int64_t next = round_up(max64(until, first + stride), period);
        first = first < last ? min64(next, last) : next;
    }
    return highest;
}

double ledger_peak_watts(const Ledger *ledger, const Footprint *area) {
    const Use whole = ledger_use(ledger, area, (Filter){0});
    if (ledger->samples && whole.seconds > 0)
        return fmax(sampled_peak_watts(ledger), whole.joules / whole.seconds);
    Arena scratch = {0};
    Ledger copy = *ledger;
    copy.entries = arena_copy(&scratch, ledger->entries, ledger->count, sizeof *ledger->entries);
    const double peak = copy.entries && whole.seconds > 0
                            ? fmax(highest_watts(ledger, area, &copy), whole.joules / whole.seconds)
                            : NAN;
    arena_free(&scratch);
    return peak;
}
