/* Charges each step as often as it occurs, and hands events to their meters. */
#include "machine/ledger/account.h"

void entry_charge(Entry *entry, int64_t times, Reading each) {
    const Passage *passage = &each.passage;
    const Wide work = entry->work_cycles * each.busiest_tasks;
    Bill *bill = &entry->bill;
    bill->times += entry->meter ? 0 : times;
    bill->tasks += (Wide)times * each.tasks;
    bill->messages += (Wide)times * passage->messages;
    for (int level = 0; level < LEVELS; level++)
        bill->hops[level] += times * passage->hops[level];
    bill->busiest += (Wide)times * passage->busiest;
    bill->cycles += times * (step_cycles(passage, work) - entry->overlapped);
    bill->work_cycles += times * work;
    bill->transfer_cycles += times * step_cycles(passage, 0);
}

static int64_t values_sent(const PlanStep *step, int64_t presentations) {
    const Schedule *schedule = step->schedule;
    const int64_t values = schedule_broadcasts(schedule, presentations);
    if (!step->whole || schedule->count > 0 || values == 0)
        return values;
    const double first = schedule_at(schedule, 0), last = schedule_at(schedule, presentations - 1);
    return min64(values, 1 + (int64_t)fabs(floor(last) - floor(first)));
}

/* How often a step has occurred in the first so many presentations, events aside. */
static int64_t times_within(const PlanStep *step, int64_t presentations) {
    if (step->when == WHEN_PRESENTED)
        return presentations / max64(step->period, 1);
    return step->when == WHEN_SCHEDULED ? values_sent(step, presentations) : 0;
}

void entry_charge_fixed(const Ledger *ledger, Entry *entry, Range presentations, int64_t tasks) {
    const int64_t times = times_within(entry->step, range_end(presentations)) -
                          times_within(entry->step, presentations.first);
    if (times > 0)
        entry_charge(entry, times,
                     (Reading){entry->passage, tasks, divide_up(tasks, ledger->fabric.pns)});
}

/* A growing step is charged here for the nodes that it starts the batch with. */
static void charge_fixed(Ledger *ledger, Range presentations) {
    FOR_EACH_ENTRY(entry, ledger) {
        entry_charge_fixed(ledger, entry, presentations,
                           entry->step->grows ? ledger->so_far.nodes : 1);
    }
}

/* A new node that lands on PN 0 lengthens the growing steps of the presentations that are left. */
static void deepen(Ledger *ledger, int64_t presentations_left) {
    const int64_t depth = ledger->so_far.nodes / ledger->fabric.pns;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->step->grows)
            continue;
        const Wide before = step_cycles(&entry->passage, entry->work_cycles * depth);
        const Wide after = step_cycles(&entry->passage, entry->work_cycles * (depth + 1));
        entry->bill.cycles += presentations_left * (after - before);
        entry->bill.work_cycles += presentations_left * entry->work_cycles;
    }
}

static void charge_growth(Ledger *ledger, int64_t created, int64_t node_presentations) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->grows)
            entry->bill.tasks += node_presentations;
        if (entry->step->when == WHEN_CREATED)
            entry_charge(entry, created, (Reading){entry->passage, 1, 1});
    }
}

static void read_meters(Ledger *ledger) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->meter)
            continue;
        entry->meter->close(entry->meter);
        entry_charge(entry, 1, entry->meter->reading);
        entry->meter->reading = (Reading){0};
    }
}

static void charge_events(Ledger *ledger, int64_t batch_end, const Event *event, const Event *end) {
    const int64_t nodes_before = ledger->so_far.nodes;
    int64_t node_presentations = 0;
    while (event < end) {
        Meter *meter = ledger->meters[event->stream];
        if (meter) {
            event = meter->take(meter, event, end);
            continue;
        }
        const int64_t presentations_left = batch_end - 1 - event++->presentation;
        if (ledger->so_far.nodes % ledger->fabric.pns == 0)
            deepen(ledger, presentations_left);
        ledger->so_far.nodes++;
        node_presentations += presentations_left;
    }
    charge_growth(ledger, ledger->so_far.nodes - nodes_before, node_presentations);
    read_meters(ledger);
}

Status ledger_advance(Ledger *ledger, Range presentations, const Event *events, int64_t count) {
    charge_fixed(ledger, presentations);
    if (count > 0)
        charge_events(ledger, range_end(presentations), events, events + count);
    ledger->so_far.presentations += presentations.count;
    return ledger->so_far.nodes > ledger->most_nodes ? memory_refuse_growth(ledger) : PNSIM_OK;
}
