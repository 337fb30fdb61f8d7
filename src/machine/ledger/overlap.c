/* Inputs sent ahead, steps that lag, and a pipeline all pass during other presentations. */
#include "machine/ledger/account.h"

bool is_sent_ahead(const Ledger *ledger, const PlanStep *step) {
    return step->is_known_early && ledger->config->machine.prefetch;
}

/* In a round, each replica takes one row. */
static bool is_in_every_round(const Ledger *ledger, const Entry *entry) {
    return entry->step->when == WHEN_PRESENTED && entry->period == ledger->fabric.replicas &&
           !entry->step->grows;
}

bool can_overlap(const Ledger *ledger, const Entry *entry) {
    const PlanStep *step = entry->step;
    return is_in_every_round(ledger, entry) &&
           (step->lags || step->is_pipelined || is_sent_ahead(ledger, step));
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
 * With delay k, the steps that lag and the others of their presentation have k + 1 presentations
 * to finish in. All messages must still find room on the links.
 */
static Wide cycles_saved(const Ledger *ledger) {
    Wide late = 0, others = 0, ahead = 0, busy = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!is_in_every_round(ledger, entry))
            continue;
        *(entry->step->lags ? &late : &others) += entry_cycles(entry, entry->work_cycles);
        ahead += cycles_ahead(ledger, entry);
        busy += entry->passage.busy;
    }
    const int64_t delay = ledger->plan->delay;
    const Wide loop = (late + others - ahead + delay) / (delay + 1);
    return wide_max(0, late + others - wide_max(loop, wide_max(others - ahead, busy)));
}

/* A full pipeline moves at the pace of its busiest PN, or of the links. */
static Wide cycles_saved_in_pipeline(const Ledger *ledger) {
    Wide cycles = 0, work = ledger->pipelined_work, busy = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry->step->is_pipelined)
            continue;
        cycles += entry_cycles(entry, entry->work_cycles);
        work += nodes_vary(entry->step) ? entry->work_cycles : 0;
        busy += entry->passage.busy;
    }
    return wide_max(0, cycles - wide_max(work, busy));
}

static Wide cycles_ahead_or_late(const Ledger *ledger, const Entry *entry) {
    return entry->step->lags ? entry_cycles(entry, 0) : cycles_ahead(ledger, entry);
}

static Wide cycles_of_messages(const Ledger *ledger, const Entry *entry) {
    (void)ledger;
    return entry->step->is_pipelined ? entry_cycles(entry, entry->work_cycles) - entry->work_cycles
                                     : 0;
}

static Wide cycles_of_work(const Ledger *ledger, const Entry *entry) {
    (void)ledger;
    return entry->step->is_pipelined ? entry->work_cycles : 0;
}

/* Takes the saving of so many rounds off the steps in turn, and returns what is left of it. */
static Wide share_out(Ledger *ledger, int64_t rounds, Wide saved,
                      Wide (*most_of)(const Ledger *ledger, const Entry *entry)) {
    FOR_EACH_ENTRY(entry, ledger) {
        const Wide most = can_overlap(ledger, entry) ? most_of(ledger, entry) : 0;
        const Wide share = wide_min(saved, most);
        entry->overlapped += rounds * share;
        saved -= share;
    }
    return saved;
}

/* The first round of a pipeline's group fills it, and takes as long as it would alone. */
void overlap_charge(Ledger *ledger, Range presentations) {
    const int64_t replicas = ledger->fabric.replicas;
    const int64_t first = presentations.first / replicas, end = range_end(presentations) / replicas;
    const int64_t group = max64(ledger->plan->pipeline / replicas, 1);
    const int64_t groups = ledger->plan->last_period_takes_rest
                               ? max64(ledger->config->presentations / ledger->plan->pipeline, 1)
                               : INT64_MAX;
    const int64_t filling =
        min64(divide_up(end, group), groups) - min64(divide_up(first, group), groups);
    share_out(ledger, filling, cycles_saved(ledger), cycles_ahead_or_late);
    if (filling == end - first)
        return;
    const Wide left = share_out(ledger, end - first - filling, cycles_saved_in_pipeline(ledger),
                                cycles_of_messages);
    share_out(ledger, end - first - filling, left, cycles_of_work);
}
