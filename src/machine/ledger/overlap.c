/*
 * This is the one rule of overlap. A row's steps follow one another, and several rows may be in
 * flight. They then move at the pace of the busiest resource, or of the slowest recurrence: the way
 * from a step to one that it waits for in an earlier row.
 *
 * Each step is billed as if it ran alone, and `overlapped` collects what this rule takes off that.
 */
#include <string.h>

#include "machine/ledger/bill.h"
#include "machine/ledger/charge.h"

/* ---- One row ---- */

bool can_overlap(const Ledger *ledger, const Entry *entry) {
    return (is_in_every_row(ledger, entry) || entry->step->when == WHEN_SCHEDULED) &&
           (ledger->rows_in_flight > 1 || is_sent_ahead(ledger, entry->step));
}

/* Prefetched values that wait on a chip, and not in its PNs, must still pass each PN's port. */
static Wide cycles_on_path(const Ledger *ledger, const Entry *entry) {
    const Wide alone = entry_cycles(entry, entry->work_cycles);
    if (!is_sent_ahead(ledger, entry->step))
        return alone;
    const Transfer *transfer = &entry->step->transfer;
    const Level *ports = &ledger->fabric.levels[ledger->fabric.count];
    const int64_t flits = entry->is_stored ? 0 : level_flits(ports, feed_bits_per_pn(transfer));
    return wide_min(alone, wide_max(entry->stall + entry->work_cycles, flits));
}

/* Without prefetching, the sequencer sends a row only once all PNs stand waiting for it. */
static void add_to_row(const Ledger *ledger, Entry *entry, RowTime *row) {
    const PlanStep *step = entry->step;
    const Wide alone = entry_cycles(entry, entry->work_cycles);
    const Wide on_path = cycles_on_path(ledger, entry);
    const bool holds_lanes = step->waits.only_to_work && !is_sent_ahead(ledger, step);
    const Wide idle = holds_lanes ? on_path - entry->work_cycles : 0;
    entry->in_row[SENT_AHEAD] = alone - on_path;
    entry->in_row[WAITING] = on_path - entry->work_cycles - idle;
    entry->in_row[ON_LANES] = entry->work_cycles + idle;
    row->alone += alone;
    row->path += on_path;
    row->joining += wide_min(on_path, wide_max(entry->work_cycles, entry_passage(entry)->busy));
    row->lanes += idle + (nodes_vary(step) ? entry->work_cycles : 0);
    if (step->when == WHEN_SCHEDULED)
        row->parameters += entry->passage.busy;
}

/* Returns the cycles from the start of a step to the end of the phase that it waits for. */
static Wide recurrence_cycles(const Ledger *ledger, const Entry *waiting) {
    Wide passed = 0, cycles = 0;
    for (const Entry *entry = waiting; entry < ledger->entries + ledger->count; entry++) {
        passed += entry->in_row[WAITING] + entry->in_row[ON_LANES];
        if (strcmp(entry->step->phase, waiting->step->waits.phase) == 0)
            cycles = passed;
    }
    return cycles;
}

/* The whole row is a recurrence too, since there is memory for only so many. */
static Recurrence slowest_recurrence(const Ledger *ledger, const RowTime *row) {
    Recurrence slowest = {row->path, ledger->rows_in_flight};
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->step->waits.phase)
            continue;
        const Recurrence own = {recurrence_cycles(ledger, entry), entry->step->waits.rows};
        if (own.cycles * slowest.rows > slowest.cycles * own.rows)
            slowest = own;
    }
    return slowest;
}

RowTime overlap_time_row(Ledger *ledger) {
    const Loads *loads = &ledger->loads;
    RowTime row = {.lanes = loads->lanes};
    FOR_EACH_ENTRY(entry, ledger) {
        memset(entry->in_row, 0, sizeof entry->in_row);
        if (is_in_every_row(ledger, entry) || entry->has_new_value)
            add_to_row(ledger, entry, &row);
        else if (entry->step->when == WHEN_PRESENTED)
            row.update += entry_cycles(entry, entry->work_cycles);
    }
    row.busiest = wide_max(row.lanes, wide_max(loads->links + row.parameters, loads->search_links));
    row.recurrence = slowest_recurrence(ledger, &row);
    row.recurrence.cycles += (ledger->reuse - 1) * row.joining;
    row.gathering = (ledger->reuse - 1) * wide_max(0, row.joining - row.busiest);
    return row;
}

/* ---- Many rows ---- */

/* Makes so many rows take `cycles` each. Their messages are hidden before their work is. */
static void shorten(Ledger *ledger, const RowTime *row, int64_t rows, Wide cycles) {
    Wide saved = row->alone - cycles;
    /*
     * A row can take longer than it would alone: it waits for others to share its reads, or for a
     * link that is still busy with them.
     */
    FOR_EACH_ENTRY(entry, ledger) {
        if (saved >= 0)
            break;
        if (ledger->reuse > 1 && entry->step->waits.phase)
            entry->overlapped += rows * saved;
        if (ledger->reuse == 1 && is_in_every_row(ledger, entry) && can_overlap(ledger, entry)) {
            entry->overlapped += rows * saved;
            break;
        }
    }
    for (int part = 0; part < ROW_PARTS && rows != 0 && saved > 0; part++)
        FOR_EACH_ENTRY(entry, ledger) {
            const Wide share = wide_min(saved, entry->in_row[part]);
            entry->overlapped += rows * share;
            saved -= share;
        }
}

/* Makes so many rows, which have been charged `before` cycles each, take `after`. */
static void shorten_again(Ledger *ledger, const RowTime *row, int64_t rows, Wide before,
                          Wide after) {
    if (after < before) {
        shorten(ledger, row, -rows, before);
        shorten(ledger, row, rows, after);
    }
}

/* The rows between two updates are a group. Without a period, the whole run is one. */
typedef struct {
    int64_t leading;   /* the first of its group, which finds the machine empty */
    int64_t recurring; /* one in every `recurrence.rows` after that, which closes the recurrence */
    int64_t following; /* any other */
    int64_t updates;   /* of groups whose leading row is counted */
} RowCounts;

/* The run's first row is left out, since nothing has been sent ahead of it. */
static RowCounts count_rows(const Ledger *ledger, const RowTime *row, int64_t presentations) {
    const int64_t rows = presentations / ledger->fabric.replicas, apart = row->recurrence.rows;
    if (rows == 0)
        return (RowCounts){0};
    int64_t groups = 0, size = 1, updates = 0; /* the groups before that of the last row */
    if (ledger->update) {
        size = ledger->update->period / ledger->fabric.replicas;
        groups = min64((rows - 1) / size, most_periods(ledger->update) - 1);
        updates = max64(entry_times(ledger->update, (Range){0, presentations}) - 1, 0);
    }
    const int64_t recurring = groups * ((size - 1) / apart) + (rows - 1 - groups * size) / apart;
    return (RowCounts){groups, recurring, rows - 1 - groups - recurring, updates};
}

/* A leading row's inputs can also come in during the steps between two groups. */
static Wide leading_cycles(const RowTime *row, Wide between, Wide links) {
    return wide_max(row->path + row->gathering, links + row->parameters - between);
}

void overlap_charge(Ledger *ledger, const RowTime *row, Range presentations) {
    const RowCounts before = count_rows(ledger, row, presentations.first);
    const RowCounts after = count_rows(ledger, row, range_end(presentations));
    const Wide leading = leading_cycles(row, 0, ledger->loads.links);
    const Wide stall = wide_max(0, row->recurrence.cycles - row->recurrence.rows * row->busiest);
    shorten(ledger, row,
            presentations.first < ledger->fabric.replicas &&
                range_end(presentations) >= ledger->fabric.replicas,
            row->alone + row->gathering);
    shorten(ledger, row, after.leading - before.leading, leading);
    shorten(ledger, row, after.recurring - before.recurring, row->busiest + stall);
    shorten(ledger, row, after.following - before.following, row->busiest);
    shorten_again(ledger, row, after.updates - before.updates, leading,
                  leading_cycles(row, row->update, ledger->loads.links_with_update));
}

void overlap_charge_events(Ledger *ledger, const RowTime *row, int64_t presentation, Wide cycles,
                           Wide links) {
    if (presentation >= update_period(ledger))
        shorten_again(ledger, row, 1,
                      leading_cycles(row, row->update, ledger->loads.links_with_update),
                      leading_cycles(row, row->update + cycles, links));
}

RowPace ledger_row_pace(Ledger *ledger) {
    const RowTime row = overlap_time_row(ledger);
    RowPace pace = {
        fmax((double)row.busiest, (double)row.recurrence.cycles / (double)row.recurrence.rows),
        (double)row.alone};
    FOR_EACH_ENTRY(entry, ledger) {
        pace.latency += is_in_every_row(ledger, entry) ? (double)entry->lead : 0;
    }
    return pace;
}
