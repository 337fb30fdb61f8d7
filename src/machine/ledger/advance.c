/* Hands events to their meters, and follows what else a count of presentations does not tell. */
#include "machine/ledger/account.h"

/* Charges the growing steps of so many presentations for nodes `before` up to `after`. */
static void charge_nodes(Ledger *ledger, int64_t presentations, int64_t before, int64_t after) {
    const int64_t shallow = divide_up(before, ledger->fabric.pns);
    const int64_t deep = divide_up(after, ledger->fabric.pns);
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->step->grows)
            continue;
        entry->tasks.all += (Wide)presentations * (after - before);
        entry->tasks.busiest += (Wide)presentations * (deep - shallow);
        entry->grown_cycles +=
            presentations * (step_cycles(&entry->passage, entry->work_cycles * deep) -
                             step_cycles(&entry->passage, entry->work_cycles * shallow));
    }
}

/* A new node works from the presentation after its own. */
static Status charge_events(Ledger *ledger, int64_t batch_end, const Event *event,
                            const Event *end) {
    while (event < end) {
        Meter *meter = ledger->meters[event->stream];
        if (meter) {
            TRY(meter->take(meter, &event, end));
            continue;
        }
        const int64_t before = ledger->so_far.nodes++;
        charge_nodes(ledger, batch_end - 1 - event++->presentation, before, before + 1);
    }
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->meter)
            TRY(entry->meter->close(entry->meter));
    }
    return PNSIM_OK;
}

Status ledger_advance(Ledger *ledger, Range presentations, const Event *events, int64_t count) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->when == WHEN_SCHEDULED)
            entry->values += step_times(entry->step, presentations);
    }
    if (ledger->so_far.nodes > 0)
        charge_nodes(ledger, presentations.count, 0, ledger->so_far.nodes);
    if (count > 0)
        TRY(charge_events(ledger, range_end(presentations), events, events + count));
    ledger->so_far.presentations += presentations.count;
    return ledger->so_far.nodes > ledger->most_nodes ? memory_refuse_growth(ledger) : PNSIM_OK;
}
