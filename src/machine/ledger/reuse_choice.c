/* This chooses how many rows share a read, and fits the plan to that. */
#include "machine/ledger/bill.h"
#include "machine/ledger/work.h"

/* The rows that go together wait for each other, which a long group or pass hardly feels. */
enum { MOST_CHOSEN_REUSE = 16, ROWS_PER_CHOSEN_REUSE = 8 };

static const double least_saving = 0.02; /* of the energy of the work, for more rows to be taken */
static const double most_growth = 0.1;   /* of a PN's area, and of the power of an idle machine */

Status ledger_fit_plan(Ledger *ledger, const Plan *given, Config *config, int64_t reuse,
                       Arena *arena) {
    TRY(plan_fit(given, config, reuse, arena, &ledger->plan));
    TRY(search_build(config, arena, &ledger->plan, &ledger->search));
    ledger->reuse = ledger->plan->reuse;
    ledger->lanes = lanes_of(&config->machine, ledger->plan);
    return PNSIM_OK;
}

static int64_t most_chosen(const Plan *plan) {
    return plan->selector ? 1 : min64(MOST_CHOSEN_REUSE, plan->most_rows / ROWS_PER_CHOSEN_REUSE);
}

void reuse_derive(Config *config, const Plan *plan) {
    if (most_chosen(plan) > 1)
        CONFIG_DERIVE(config, machine.reuse, AUTO_REUSE);
}

/* This is what can be said of a reuse from the PNs alone, before any message is priced. */
typedef struct {
    double work_joules; /* of one row */
    double pn_mm2, idle_watts;
    bool can_be_built;
} Outlook;

static Outlook outlook_of(Ledger ledger) {
    const MachineConfig *machine = &ledger.config->machine;
    ledger.so_far.nodes = ledger.plan->final_nodes;
    const Footprint area = ledger_area(&ledger);
    Task row = {0};
    for (const PlanStep *step = ledger.plan->steps; step; step = step->next)
        for (int index = 0; index <= step->more_count; index++)
            if (step->when == WHEN_PRESENTED && step->period == 0)
                task_add(&row, 1, work_task(&ledger, step, index));
    const double clock_watts = breakdown_total(&area.cycle_pj) * machine->clock_mhz / 1e6;
    return (Outlook){task_joules(&ledger, &area, row), area.pn,
                     breakdown_total(&area.static_watts) + clock_watts,
                     area_can_be_built(machine, &area)};
}

/* Leakage and the clock cost energy for as long as messages take, which is not yet known. */
static bool is_affordable(Outlook outlook, Outlook alone) {
    return outlook.pn_mm2 <= (1 + most_growth) * alone.pn_mm2 &&
           outlook.idle_watts <= (1 + most_growth) * alone.idle_watts &&
           (outlook.can_be_built || !alone.can_be_built);
}

static Status choose(const Ledger *alone, const Plan *given, Config *config, Arena *scratch,
                     int64_t *reuse) {
    const Outlook first = outlook_of(*alone);
    double least_joules = first.work_joules;
    Ledger trial = *alone;
    *reuse = 1;
    for (int64_t rows = 2; rows <= most_chosen(given); rows *= 2) {
        TRY(ledger_fit_plan(&trial, given, config, rows, scratch));
        TRY(memory_find_room(&trial, scratch));
        const Outlook outlook = outlook_of(trial);
        if (!memory_fits(&trial) || !is_affordable(outlook, first))
            break;
        if (outlook.work_joules <= (1 - least_saving) * least_joules) {
            least_joules = outlook.work_joules;
            *reuse = rows;
        }
    }
    return PNSIM_OK;
}

Status reuse_choose(Ledger *ledger, const Plan *given, Config *config, Arena *arena) {
    Arena scratch = {0};
    int64_t reuse;
    const Status status = choose(ledger, given, config, &scratch, &reuse);
    arena_free(&scratch);
    TRY(status);
    TRY(ledger_fit_plan(ledger, given, config, reuse, arena));
    return memory_find_room(ledger, arena);
}
