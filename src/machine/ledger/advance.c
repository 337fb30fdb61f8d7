/*
 * This hands events to their meters, and follows what else a count of presentations omits.
 * It goes by spans: presentations in which the same nodes work and the same parameters are sent.
 */
#include <string.h>

#include "machine/ledger/bill.h"
#include "machine/ledger/charge.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"
#include "machine/ledger/work.h"

/* Returns the end of the presentations, from `first` on, that all send a new value or all do not.
 */
static int64_t follow_parameter(Entry *entry, int64_t first, int64_t end) {
    entry->has_new_value = entry->replaced_at == first || entry_times(entry, (Range){first, 1}) > 0;
    if (first > 0 && entry->replaced_at == first)
        return first + 1;
    int64_t alike = 1, unlike = end - first + 1;
    for (int64_t count = end - first; alike + 1 < unlike; count = (alike + unlike) / 2) {
        if (entry_times(entry, (Range){first, count}) == (entry->has_new_value ? count : 0))
            alike = count;
        else
            unlike = count;
    }
    return first + alike;
}

/* Returns the end of the span that begins at `first`. Within a group, no parameter is hidden. */
static int64_t begin_span(Ledger *ledger, int64_t first, int64_t end) {
    const bool has_groups = update_period(ledger) > ledger->fabric.replicas;
    const int64_t nodes = ledger->so_far.nodes;
    end = min64(end, era_enter(ledger, first));
    FOR_EACH_ENTRY(entry, ledger) {
        Involvement *involvement = entry->step->involvement;
        if (involvement && first >= entry->involved.until)
            entry->involved = involvement->at(involvement, first);
        if (entry->step->grows)
            entry->involved =
                (Involved){end, nodes * NODE_PARTS, divide_up(nodes, ledger->fabric.clusters)};
        if (relays_growing_sums(entry->step))
            loads_follow_growth(ledger, entry->involved.busiest);
        if (nodes_vary(entry->step)) {
            entry->work_cycles = work_of_nodes(ledger, entry, entry->involved.busiest);
            end = min64(end, entry->involved.until);
        }
        if (entry->step->when == WHEN_SCHEDULED && !has_groups)
            end = follow_parameter(entry, first, end);
    }
    return ledger->samples ? sampled_steps_charge(ledger, first, end) : end;
}

static void charge_varying_work(Entry *entry, Range span) {
    const int64_t times = entry_times(entry, span);
    entry->varying.nodes += (Wide)times * entry->involved.mean;
    entry->varying.work_cycles += times * entry->work_cycles;
    entry->varying.added_cycles +=
        times * (entry_cycles(entry, entry->work_cycles) - entry_cycles(entry, 0));
}

static void count_values(Entry *entry, Range span) {
    const bool sends_first = entry_times(entry, (Range){span.first, 1}) > 0;
    entry->values += entry_times(entry, span) + (entry->replaced_at == span.first && !sends_first);
}

static void charge_schedules(Ledger *ledger, const RowTime *row, Range span) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->involvement)
            charge_varying_work(entry, span);
        if (entry->step->when == WHEN_SCHEDULED)
            count_values(entry, span);
    }
    overlap_charge(ledger, row, span);
    if (range_end(span) == faults_strike_at(ledger))
        era_close(ledger);
}

void ledger_follow_schedules(Ledger *ledger, Range presentations) {
    for (int64_t first = presentations.first, end; first < range_end(presentations); first = end) {
        end = begin_span(ledger, first, range_end(presentations));
        const RowTime row = overlap_time_row(ledger);
        charge_schedules(ledger, &row, (Range){first, end - first});
    }
}

/* This is what events have taken so far. A new node's message shares the inputs' links. */
typedef struct {
    Wide cycles, links;
} EventTime;

static EventTime event_time(const Ledger *ledger) {
    EventTime time = {0};
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->meter)
            time.cycles += metered_cycles(entry);
        if (entry->step->when == WHEN_CREATED) {
            time.cycles += ledger->so_far.nodes * entry_cycles(entry, entry->work_cycles);
            time.links += ledger->so_far.nodes * entry->passage.busy;
        }
    }
    return time;
}

/* Charges for the events of one presentation, and moves `event` past them. */
static Status charge_events(Ledger *ledger, const Event **event, const Event *end) {
    const Event *next = *event;
    while (next < end && next->presentation == (*event)->presentation)
        next++;
    while (*event < next) {
        Meter *meter = ledger->meters[(*event)->stream];
        if (meter) {
            TRY(meter->take(meter, event, next));
        } else {
            ledger->so_far.nodes++;
            ++*event;
        }
    }
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->meter)
            TRY(entry->meter->close(entry->meter));
    }
    return PNSIM_OK;
}

/* Where rows wait for their inputs, the next ones come in while events are dealt with. */
static Status overlap_events(Ledger *ledger, const RowTime *row, const Event **event,
                             const Event *end) {
    const int64_t presentation = (*event)->presentation;
    const EventTime before = event_time(ledger);
    TRY(charge_events(ledger, event, end));
    const EventTime after = event_time(ledger);
    overlap_charge_events(ledger, row, presentation, after.cycles - before.cycles,
                          loads_take_events(ledger) + after.links - before.links);
    return PNSIM_OK;
}

/* Says whether these rows wait for their inputs. Only then are events' flits counted by link. */
static bool follow_events(Ledger *ledger, const RowTime *row) {
    Loads *loads = &ledger->loads;
    const bool follows =
        loads->flits && loads->links_with_update + row->parameters > row->path + row->update;
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->meter && entry->meter->pricer)
            entry->meter->pricer->totals->occupied = follows ? &loads->more : NULL;
    }
    return follows;
}

/*
 * A new node works from the presentation after its own. It ends the span if the busiest PN then has
 * more to do.
 */
static Status charge_span(Ledger *ledger, Range *span, const Event **event, const Event *end) {
    span->count = begin_span(ledger, span->first, range_end(*span)) - span->first;
    const RowTime row = overlap_time_row(ledger);
    const bool overlaps = follow_events(ledger, &row);
    const int64_t nodes = ledger->so_far.nodes, room = round_up(nodes, ledger->fabric.clusters);
    Wide idle = 0; /* the span's presentations before each new node works, added up */
    while (*event < end && (*event)->presentation < range_end(*span)) {
        const int64_t passed = (*event)->presentation + 1 - span->first;
        const int64_t before = ledger->so_far.nodes;
        TRY(overlaps ? overlap_events(ledger, &row, event, end)
                     : charge_events(ledger, event, end));
        idle += (Wide)passed * (ledger->so_far.nodes - before);
        if (ledger->so_far.nodes > room)
            span->count = passed;
    }
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->step->grows)
            continue;
        charge_varying_work(entry, *span);
        entry->varying.nodes +=
            ((Wide)span->count * (ledger->so_far.nodes - nodes) - idle) * NODE_PARTS;
    }
    charge_schedules(ledger, &row, *span);
    return PNSIM_OK;
}

static Status charge(Ledger *ledger, Range presentations, const Event *events, int64_t count) {
    const Event *const end = count > 0 ? events + count : events;
    for (int64_t first = presentations.first; first < range_end(presentations);) {
        Range span = {first, range_end(presentations) - first};
        TRY(charge_span(ledger, &span, &events, end));
        first = range_end(span);
    }
    ledger->so_far.presentations += presentations.count;
    TRY(faults_check_routes(ledger->config->drawn_faults));
    return ledger->samples ? ledger->samples->status : PNSIM_OK;
}

Status ledger_charge_pass(Ledger *ledger) {
    ledger->so_far.presentations = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        entry->overlapped = 0;
        memset(&entry->varying, 0, sizeof entry->varying);
    }
    return charge(ledger, (Range){0, ledger->plan->pass}, NULL, 0);
}

/* Training changes the price of inference only by adding nodes. */
static Status follow_growth(Ledger *ledger, const Event *events, int64_t count) {
    const int64_t before = ledger->so_far.nodes;
    FOR_EACH_ENTRY(entry, ledger) {
        for (int64_t at = 0; entry->step->when == WHEN_CREATED && at < count; at++)
            ledger->so_far.nodes += events[at].stream == entry->step->stream;
    }
    return ledger->so_far.nodes > before ? ledger_charge_pass(ledger) : PNSIM_OK;
}

Status ledger_advance(Ledger *ledger, Range presentations, const Event *events, int64_t count) {
    if (ledger->samples) {
        TRY(samples_hear(ledger, presentations, events, count));
        count = 0;
    }
    TRY(ledger->plan->pass > 0 ? follow_growth(ledger, events, count)
                               : charge(ledger, presentations, events, count));
    return ledger->so_far.nodes > ledger->most_nodes ? memory_refuse_growth(ledger) : PNSIM_OK;
}
