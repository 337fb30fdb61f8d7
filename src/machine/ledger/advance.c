/* This hands events to their meters, and follows what else a count of presentations omits. */
#include "machine/ledger/account.h"

/* So many presentations take `work` cycles in place of `before`, and `nodes` more parts work. */
static void charge_work(Entry *entry, int64_t presentations, int64_t nodes, Wide before,
                        Wide work) {
    entry->varying.nodes += (Wide)presentations * nodes;
    entry->varying.work_cycles += presentations * (work - before);
    entry->varying.added_cycles +=
        presentations * (entry_cycles(entry, work) - entry_cycles(entry, before));
}

/* Charges the growing steps of so many presentations for nodes `before` up to `after`. */
static void charge_nodes(Ledger *ledger, int64_t presentations, int64_t before, int64_t after) {
    const int64_t shallow = divide_up(before, ledger->fabric.pns);
    const int64_t deep = divide_up(after, ledger->fabric.pns);
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->grows)
            charge_work(entry, presentations, (after - before) * NODE_PARTS,
                        work_of_nodes(ledger, entry, shallow), work_of_nodes(ledger, entry, deep));
    }
}

/* Returns the end of the presentations, from `first` on, in which the same nodes work. */
static int64_t involve_nodes(Ledger *ledger, int64_t first, int64_t end) {
    FOR_EACH_ENTRY(entry, ledger) {
        Involvement *involvement = entry->step->involvement;
        if (!involvement)
            continue;
        if (first >= entry->involved.until)
            entry->involved = involvement->at(involvement, first);
        entry->work_cycles = work_of_nodes(ledger, entry, entry->involved.busiest);
        end = min64(end, entry->involved.until);
    }
    return end;
}

void ledger_follow_schedules(Ledger *ledger, Range presentations) {
    for (int64_t first = presentations.first, end; first < range_end(presentations); first = end) {
        end = involve_nodes(ledger, first, range_end(presentations));
        FOR_EACH_ENTRY(entry, ledger) {
            if (entry->step->involvement)
                charge_work(entry, entry_times(entry, (Range){first, end - first}),
                            entry->involved.mean, 0, entry->work_cycles);
        }
        overlap_charge(ledger, (Range){first, end - first});
    }
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->when != WHEN_SCHEDULED || presentations.count == 0)
            continue;
        const bool sends_first = entry_times(entry, (Range){presentations.first, 1}) > 0;
        entry->values += entry_times(entry, presentations) + (entry->resends_value && !sends_first);
        entry->resends_value = false;
    }
}

/* A batch that has begun keeps its reach. */
void ledger_change_key(Ledger *ledger, const void *field) {
    const int64_t now = ledger->so_far.presentations;
    FOR_EACH_ENTRY(entry, ledger) {
        entry->involved.until =
            min64(entry->involved.until, round_up(now, max64(ledger->plan->pipeline, 1)));
        if (entry->step->schedule == field)
            entry->resends_value = true;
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
    ledger_follow_schedules(ledger, presentations);
    if (ledger->so_far.nodes > 0)
        charge_nodes(ledger, presentations.count, 0, ledger->so_far.nodes);
    if (count > 0)
        TRY(charge_events(ledger, range_end(presentations), events, events + count));
    ledger->so_far.presentations += presentations.count;
    return ledger->so_far.nodes > ledger->most_nodes ? memory_refuse_growth(ledger) : PNSIM_OK;
}
