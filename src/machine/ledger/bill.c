/* This finds what each step has cost so far, and what kinds of traffic it sends. */
#include <string.h>

#include "machine/ledger/bill.h"

static int64_t periods_ended(const Entry *entry, int64_t presentations) {
    const int64_t whole = presentations / entry->period;
    if (entry->late_end == 0)
        return whole;
    const int64_t all = most_periods(entry);
    return presentations >= entry->late_end ? all : min64(whole, all - 1);
}

int64_t entry_times(const Entry *entry, Range presentations) {
    const PlanStep *step = entry->step;
    const int64_t first = presentations.first, end = range_end(presentations);
    if (step->when == WHEN_PRESENTED)
        return periods_ended(entry, end) - periods_ended(entry, first);
    if (step->when == WHEN_SCHEDULED)
        return schedule_values_sent(step->schedule, step->whole, end) -
               schedule_values_sent(step->schedule, step->whole, first);
    return step->when == WHEN_RESET && first == 0;
}

static Bill bill_of_array(const Ledger *ledger, const Entry *entry) {
    const PlanStep *step = entry->step;
    if (entry->sample) {
        const Wide cycles = entry->varying.added_cycles - entry->overlapped;
        return (Bill){1, (double)entry->varying.nodes / NODE_PARTS, cycles,
                      .work_cycles = wide_min(entry->varying.work_cycles, cycles)};
    }
    if (entry->meter)
        return (Bill){1, (double)entry->tasks.all, metered_cycles(entry),
                      .work_cycles = entry->work_cycles * entry->tasks.busiest};
    const Wide times = step->when == WHEN_SCHEDULED ? entry->values
                       : step->when == WHEN_CREATED
                           ? ledger->so_far.nodes
                           : entry_times(entry, (Range){0, ledger->so_far.presentations});
    if (step->is_untimed)
        return (Bill){.times = times};
    const Wide work = nodes_vary(step) ? 0 : entry->work_cycles, sound = sound_times(ledger, entry);
    const Wide lead = sound ? entry->eras[SOUND_ERA].lead : times ? entry->lead : 0;
    const Wide fixed = (times - sound) * entry_fixed_cycles(entry) +
                       (sound ? sound * entry->eras[SOUND_ERA].cycles : 0);
    const Wide cycles = lead + fixed + entry->varying.added_cycles - entry->overlapped;
    const Wide worked = times * work + entry->varying.work_cycles;
    const Wide relays =
        relays_growing_sums(step) ? entry->varying.nodes / NODE_PARTS / ledger->fabric.clusters : 0;
    return (Bill){wide_max(times, relays),
                  nodes_vary(step) ? (double)entry->varying.nodes / NODE_PARTS : (double)times,
                  cycles, wide_min(worked, cycles - lead), .lead = lead};
}

Bill entry_bill(const Ledger *ledger, const Entry *entry) {
    Bill bill = bill_of_array(ledger, entry);
    const Wide sound = sound_times(ledger, entry);
    const Passage *before = sound_passage(entry), *now = &entry->passage;
    bill.transfer_cycles = sound * before->cycles + (bill.times - sound) * now->cycles;
    bill.busy_cycles = sound * before->busy + (bill.times - sound) * now->busy;
    return bill;
}

Wide ledger_cycles(const Ledger *ledger) {
    Wide cycles = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        cycles += entry_bill(ledger, entry).cycles;
    }
    return cycles;
}

const char *entry_kind(const Ledger *ledger, const Entry *entry, Part part) {
    const Transfer *transfer = &entry->step->transfer;
    if (part == ADDRESS)
        return transfer_address_bits(&ledger->fabric, transfer) > 0 ? "address" : NULL;
    return transfer->kind;
}

bool entry_sends(const Ledger *ledger, const Entry *entry, Part part, const char *kind) {
    const char *own = entry_kind(ledger, entry, part);
    return own && strcmp(own, kind) == 0;
}

bool entry_opens_kind(const Ledger *ledger, const Entry *entry, Part part) {
    const char *kind = entry_kind(ledger, entry, part);
    const Entry *first = ledger->entries;
    while (kind && !entry_sends(ledger, first, part, kind))
        first++;
    return kind && first == entry;
}

/* A PN keeps each value that is broadcast for its nodes. */
static double bits_kept(const Ledger *ledger, const Entry *entry) {
    const Fabric *fabric = &ledger->fabric;
    const PlanStep *step = entry->step;
    const Transfer *transfer = &step->transfer;
    const int64_t values = transfer->pattern == SEND_FEED         ? transfer->count
                           : transfer->pattern == SEND_BROADCASTS ? transfer->from.count
                                                                  : 0;
    const Wide clusters = entry->sample ? entry->varying.clusters
                          : step->grows ? min64(ledger->so_far.nodes, fabric->clusters)
                          : values > 0  ? nodes_holders(step->work.nodes, fabric->replica_pns).count
                                        : 0;
    return (double)values * transfer->bits * (double)clusters * fabric->replicas;
}

/* With a selector, only the PNs that every row visits stay awake between updates. */
static double awake_cycles(const Ledger *ledger, const Entry *entry, double cycles) {
    if (!ledger->samples || !is_in_every_row(ledger, entry))
        return cycles;
    const double always = (double)ledger->plan->selector->always->clusters;
    return (cycles * always + (double)entry->varying.awake_cycles) / ledger->fabric.clusters;
}

/* The clock of a dead PN stands still. */
static double living_cycles(const Ledger *ledger, const Entry *entry, Wide cycles) {
    const Faults *faults = ledger->fabric.faults;
    const Wide sound = faults ? wide_min(entry->when_sound.cycles, cycles) : cycles;
    return (double)sound +
           (faults ? (double)(cycles - sound) * (double)faults->living_pns / faults->pns : 0);
}

static void add_traffic(const Ledger *ledger, const Entry *entry, Part part, Wide times,
                        Totals *sum) {
    const Wide sound = sound_times(ledger, entry);
    traffic_add(&ledger->fabric, &sum->traffic, &entry->passage.traffic[part], times - sound);
    if (sound > 0)
        traffic_add(&ledger->fabric, &sum->traffic, &sound_passage(entry)->traffic[part], sound);
}

static void add_work(const Ledger *ledger, const Entry *entry, double tasks, Totals *sum) {
    const double sound = sound_tasks(ledger, entry);
    task_add(&sum->work, tasks - sound, entry->task);
    if (sound > 0)
        task_add(&sum->work, sound, entry->eras[SOUND_ERA].task);
}

/* An address takes no time of its own: that of a packet counts with its payload. */
Totals totals_of(const Ledger *ledger, Filter filter) {
    Totals sum = {0};
    FOR_EACH_ENTRY(entry, ledger) {
        const PlanStep *step = entry->step;
        if ((filter.phase && strcmp(step->phase, filter.phase) != 0) ||
            (filter.without_reset && step->when == WHEN_RESET) ||
            (filter.without_events && (entry->meter || step->when == WHEN_CREATED)))
            continue;
        const bool has_payload = !filter.kind || entry_sends(ledger, entry, PAYLOAD, filter.kind);
        const bool has_address = !filter.kind || entry_sends(ledger, entry, ADDRESS, filter.kind);
        if (!has_payload && !has_address)
            continue;
        const Bill bill = entry_bill(ledger, entry);
        if (has_address)
            add_traffic(ledger, entry, ADDRESS, bill.times, &sum);
        if (!has_payload)
            continue;
        add_traffic(ledger, entry, PAYLOAD, bill.times, &sum);
        const Wide cycles = bill.cycles - (filter.without_reset ? bill.lead : 0);
        sum.cycles += cycles;
        sum.exposed += cycles - bill.work_cycles;
        /* Lanes also wait for their ports and for other rows, so more can be exposed than sent. */
        sum.hidden += wide_max(0, bill.transfer_cycles - (cycles - bill.work_cycles));
        add_work(ledger, entry, bill.tasks, &sum);
        sum.kept_bits += (double)bill.times * bits_kept(ledger, entry);
        sum.awake_cycles += awake_cycles(ledger, entry, living_cycles(ledger, entry, cycles));
    }
    return sum;
}
