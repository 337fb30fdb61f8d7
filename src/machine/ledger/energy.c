/* This turns a ledger's counts into joules, by component, and finds its highest power. */
#include <math.h>
#include <string.h>

#include "machine/ledger/samples.h"

/* So many spans of a schedule are followed one by one, and the rest of the run in as many steps. */
enum { SPANS_FOLLOWED = 64 };

/* The groups of lanes share each operand that they read. */
static Breakdown task_pj(const Ledger *ledger, const Footprint *area, const Task *task) {
    const Memory *memory = &area->pn_memory, *operands = &area->operands;
    const bool is_unrolled = ledger->config->machine.unrolled;
    Breakdown pj = {0};
    for (int action = 0; action < ACTIONS; action++)
        breakdown_add(&pj, task->actions[action], &area->datapath.action_pj[action]);
    breakdown_add(&pj, is_unrolled ? task->connections : task->lane_cycles,
                  &area->datapath.cycle_pj);
    breakdown_add(&pj, task->searches, &area->search_pj);
    pj.of[memory_component(memory)] +=
        task->read_bits * memory->read_pj + task->written_bits * memory->write_pj;
    pj.of[memory_component(operands)] +=
        task->operand_bits / ledger->lanes.groups * operands->read_pj;
    const Memory *sums = &area->row_sums, *rows = &area->chip_rows;
    pj.of[memory_component(sums)] += task->spilled_bits * (sums->read_pj + sums->write_pj);
    pj.of[memory_component(rows)] += task->chip_bits * (rows->read_pj + rows->write_pj);
    return pj;
}

double task_joules(const Ledger *ledger, const Footprint *area, Task task) {
    const Breakdown pj = task_pj(ledger, area, &task);
    return breakdown_total(&pj) / 1e12;
}

double level_joules(const Footprint *area, const Traffic *traffic, int level) {
    return (double)traffic->wire_bits[level] * breakdown_total(&area->bit_pj[level]) / 1e12;
}

double links_joules(const Ledger *ledger, const Footprint *area, const Traffic *traffic) {
    double joules = 0;
    for (int level = 0; level < ledger->fabric.count; level++)
        joules += level_joules(area, traffic, level);
    return joules;
}

static Breakdown totals_pj(const Ledger *ledger, const Footprint *area, const Totals *totals) {
    Breakdown pj = task_pj(ledger, area, &totals->work);
    pj.of[memory_component(&area->operands)] += totals->kept_bits * area->operands.write_pj;
    for (int level = 0; level < ledger->fabric.count; level++)
        breakdown_add(&pj, (double)totals->traffic.wire_bits[level], &area->bit_pj[level]);
    breakdown_add(&pj, totals->awake_cycles, &area->cycle_pj);
    breakdown_add(&pj, ledger_seconds(ledger, totals->cycles) * 1e12, &area->static_watts);
    return pj;
}

double totals_joules(const Ledger *ledger, const Footprint *area, const Totals *totals) {
    const Breakdown pj = totals_pj(ledger, area, totals);
    return breakdown_total(&pj) / 1e12;
}

void components_describe(const Ledger *ledger, const Footprint *area, Summary *cost) {
    const Totals all = totals_of(ledger, (Filter){0});
    const Breakdown pj = totals_pj(ledger, area, &all);
    Summary *components = summary_group(cost, "components");
    for (int component = 0; component < COMPONENTS; component++) {
        Summary *group = summary_group(components, component_name(component));
        summary_real(group, "mm2", area->mm2.of[component]);
        summary_real(group, "joules", pj.of[component] / 1e12);
    }
}

Use ledger_use(const Ledger *ledger, const Footprint *area, Filter filter) {
    const Totals totals = totals_of(ledger, filter);
    return (Use){totals_joules(ledger, area, &totals), ledger_seconds(ledger, totals.cycles)};
}

/* Charges a copy of the ledger for these presentations alone. Returns when other nodes work. */
static int64_t charge_alone(Ledger *copy, Range presentations) {
    copy->so_far.presentations = 0;
    FOR_EACH_ENTRY(entry, copy) {
        entry_forget_schedules(entry);
        memset(&entry->varying, 0, sizeof entry->varying);
    }
    ledger_advance(copy, presentations, NULL, 0); /* Only events can make it fail. */
    int64_t until = INT64_MAX;
    FOR_EACH_ENTRY(entry, copy) {
        until = entry->step->involvement ? min64(until, entry->involved.until) : until;
    }
    return until;
}

static const Filter fixed_steps = {.without_reset = true, .without_events = true};

static double watts_with(const Ledger *copy, const Footprint *area, Use events) {
    const Use use = ledger_use(copy, area, fixed_steps);
    return (use.joules + events.joules) / (use.seconds + events.seconds);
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
