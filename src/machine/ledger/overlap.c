/* Inputs sent ahead, steps that lag, and a pipeline all pass during other presentations. */
#include "machine/ledger/account.h"

bool is_sent_ahead(const Ledger *ledger, const PlanStep *step) {
    return step->is_known_early && ledger->config->machine.prefetch;
}

/* In a round, each replica takes one row. */
static bool is_in_every_round(const Ledger *ledger, const Entry *entry) {
    return entry->recurs || (entry->step->when == WHEN_PRESENTED &&
                             entry->period == ledger->fabric.replicas && !entry->step->grows);
}

/* A parameter that is stored with its row is also sent ahead with it. */
static bool is_early_parameter(const Ledger *ledger, const Entry *entry) {
    return entry->is_stored && entry->step->when == WHEN_SCHEDULED &&
           ledger->config->machine.prefetch;
}

bool can_overlap(const Ledger *ledger, const Entry *entry) {
    const PlanStep *step = entry->step;
    return is_early_parameter(ledger, entry) ||
           (is_in_every_round(ledger, entry) &&
            (step->lags || step->is_pipelined || is_sent_ahead(ledger, step)));
}

/* Values that wait on a chip must still pass each PN's port, and be worked on. */
static Wide cycles_ahead(const Ledger *ledger, const Entry *entry) {
    const Transfer *transfer = &entry->step->transfer;
    const Level *ports = &ledger->fabric.levels[ledger->fabric.count];
    const int64_t flits =
        entry->is_stored ? 0 : level_flits(ports, transfer->count * transfer->bits);
    const Wide least = wide_max(entry->stall + entry->work_cycles, flits);
    return entry->recurs || is_sent_ahead(ledger, entry->step)
               ? wide_max(0, entry_cycles(entry, entry->work_cycles) - least)
               : 0;
}

/* The cycles of a round, with and without overlap. */
typedef struct {
    Wide alone;   /* step after step */
    Wide least;   /* from one round to the next */
    Wide loop;    /* of one more round than the delay */
    Wide feeding; /* for which the links of the rows are busy */
} Pace;

/*
 * With delay k, the steps that lag and the others of their presentation have k + 1 presentations
 * to finish in. All messages must still find room on the links.
 */
static Pace pace_of_rounds(const Ledger *ledger) {
    Wide late = 0, others = 0, ahead = 0, busy = 0, busy_apart = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (!is_in_every_round(ledger, entry))
            continue;
        *(entry->step->lags ? &late : &others) += entry_cycles(entry, entry->work_cycles);
        ahead += cycles_ahead(ledger, entry);
        if (entry->step->lags && ledger->search.has_own_links)
            busy_apart = wide_max(busy_apart, entry->passage.busy);
        else
            busy += entry->passage.busy;
    }
    const Wide least =
        wide_min(wide_max(others - ahead, wide_max(busy, busy_apart)), late + others);
    return (Pace){late + others, least,
                  wide_max(late + others - ahead, (ledger->plan->delay + 1) * least), busy};
}

static Wide cycles_saved(const Ledger *ledger) {
    const Pace pace = pace_of_rounds(ledger);
    return pace.alone - (pace.loop + ledger->plan->delay) / (ledger->plan->delay + 1);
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
        const Wide most = can_overlap(ledger, entry) && is_in_every_round(ledger, entry)
                              ? most_of(ledger, entry)
                              : 0;
        const Wide share = wide_min(saved, most);
        entry->overlapped += rounds * share;
        saved -= share;
    }
    return saved;
}

/*
 * The first round fills the store, and saves nothing. With delay k, each (k + 1)th round after it
 * waits for a search. A parameter that changes now and then passes while the links are idle.
 */
static void charge_stored_rows(Ledger *ledger, Range presentations) {
    const int64_t first = max64(presentations.first, 1), end = range_end(presentations);
    FOR_EACH_ENTRY(entry, ledger) {
        const Schedule *schedule = entry->step->schedule;
        entry->recurs = is_early_parameter(ledger, entry) && !entry->step->whole &&
                        schedule->count == 0 && schedule->from != schedule->to &&
                        first < schedule->over;
    }
    const Pace pace = pace_of_rounds(ledger);
    const int64_t delay = ledger->plan->delay;
    const int64_t waiting = divide_up(end, delay + 1) - divide_up(first, delay + 1);
    share_out(ledger, end - first - waiting, pace.alone - pace.least, cycles_ahead_or_late);
    share_out(ledger, waiting, pace.alone - (pace.loop - delay * pace.least), cycles_ahead_or_late);
    FOR_EACH_ENTRY(entry, ledger) {
        if (is_early_parameter(ledger, entry) && !entry->recurs)
            entry->overlapped += entry_times(entry, (Range){first, end - first}) *
                                 wide_min(entry->passage.cycles,
                                          wide_max(0, pace.loop - (delay + 1) * pace.feeding));
    }
}

/* The first round of a pipeline's group fills it, and takes as long as it would alone. */
void overlap_charge(Ledger *ledger, Range presentations) {
    if (ledger->search.stores_rows) {
        charge_stored_rows(ledger, presentations);
        return;
    }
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
