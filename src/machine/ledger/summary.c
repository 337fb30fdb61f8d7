/* The ledger's totals. Time and energy are worked out here, from its whole numbers. */
#include <inttypes.h>
#include <string.h>

#include "machine/ledger/account.h"

typedef struct {
    Wide messages, bits, level_bits[LEVELS], busiest_bits;
    Wide cycles, exposed, transfer_cycles;
    double work_joules, link_joules, pn_cycles, connections;
} Totals;

/* The steps to total: NULL stands for any phase or kind. */
typedef struct {
    const char *phase, *kind;
    bool without_reset;
} Filter;

static bool passes(const Entry *entry, Filter filter) {
    const PlanStep *step = entry->step;
    return (!filter.phase || strcmp(step->phase, filter.phase) == 0) &&
           (!filter.kind || entry_sends(entry, filter.kind)) &&
           !(filter.without_reset && step->when == WHEN_RESET);
}

static Totals totals_of(const Ledger *ledger, Filter filter) {
    Totals sum = {0};
    FOR_EACH_ENTRY(entry, ledger) {
        if (!passes(entry, filter))
            continue;
        const Bill *bill = &entry->bill;
        const int bits = entry->step->transfer.bits;
        sum.messages += bill->messages;
        sum.bits += bill->messages * bits;
        for (int level = 0; level < LEVELS; level++)
            sum.level_bits[level] += bill->hops[level] * bits;
        sum.busiest_bits += bill->busiest * bits;
        sum.cycles += bill->cycles;
        sum.exposed += bill->cycles - bill->work_cycles;
        sum.transfer_cycles += bill->transfer_cycles;
        sum.work_joules += (double)bill->tasks * entry->picojoules / 1e12;
        sum.pn_cycles += (double)bill->tasks * entry->pn_cycles;
        sum.connections += (double)bill->tasks * entry->connections;
    }
    for (int level = 0; level < LEVELS; level++)
        sum.link_joules +=
            (double)sum.level_bits[level] * ledger->fabric.configs[level]->pj_per_bit / 1e12;
    return sum;
}

static void add_count(Summary *group, const char *name, Wide count) {
    if (count <= INT64_MAX)
        summary_count(group, name, (int64_t)count);
    else
        summary_real(group, name, (double)count);
}

static double ratio(double amount, double of) {
    return of > 0 ? amount / of : NAN;
}

static double per_presentation(const Ledger *ledger, double amount) {
    return ratio(amount, (double)ledger->so_far.presentations);
}

static double seconds_of(const Ledger *ledger, Totals totals) {
    return (double)totals.cycles / (ledger->config->machine.clock_mhz * 1e6);
}

static double joules_of(Totals totals) {
    return totals.work_joules + totals.link_joules;
}

static void add_level(const Ledger *ledger, int index, Summary *group) {
    const LevelConfig *keys = ledger->fabric.configs[index];
    const Layout *level = &ledger->fabric.levels[index];
    summary_text(group, "topology", config_word(ledger->config, &keys->topology));
    if (level_has_shape(keys)) {
        summary_count(group, "rows", level->shape[1]);
        summary_count(group, "columns", level->shape[0]);
    }
    summary_count(group, "links", ledger->fabric.links[index]);
}

static void add_machine(const Ledger *ledger, Summary *group) {
    const MachineConfig *machine = &ledger->config->machine;
    if (machine->preset)
        summary_text(group, "preset", machine->preset);
    summary_count(group, "pns", machine->pns);
    summary_count(group, "pns_per_chip", machine->levels[0].size);
    summary_count(group, "chips", ledger->fabric.chips);
    summary_real(group, "clock_mhz", machine->clock_mhz);
    add_level(ledger, ON_CHIP, summary_group(group, "on_chip"));
    add_level(ledger, OFF_CHIP, summary_group(group, "off_chip"));
}

static void add_kind(const Ledger *ledger, const char *kind, Summary *group) {
    const Totals all = totals_of(ledger, (Filter){.kind = kind});
    const Totals running = totals_of(ledger, (Filter){.kind = kind, .without_reset = true});
    add_count(group, "messages", all.messages);
    add_count(group, "bits", all.bits);
    add_count(group, "off_chip_bits", all.level_bits[OFF_CHIP]);
    add_count(group, "busiest_link_bits", all.busiest_bits);
    summary_real(group, "messages_per_presentation",
                 per_presentation(ledger, (double)running.messages));
}

static void add_kind_cost(const Ledger *ledger, const char *kind, Summary *group) {
    const Totals totals = totals_of(ledger, (Filter){.kind = kind});
    add_count(group, "cycles", totals.exposed);
    add_count(group, "hidden_cycles", totals.transfer_cycles - totals.exposed);
    summary_real(group, "joules", totals.link_joules);
}

static void add_phase(const Ledger *ledger, const char *phase, Summary *group) {
    const Totals totals = totals_of(ledger, (Filter){.phase = phase});
    add_count(group, "cycles", totals.cycles);
    add_count(group, "communication_cycles", totals.exposed);
    summary_real(group, "joules", joules_of(totals));
}

static void add_whole_run(const Ledger *ledger, Summary *cost) {
    const Totals all = totals_of(ledger, (Filter){0});
    add_count(cost, "cycles", all.cycles);
    add_count(cost, "communication_cycles", all.exposed);
    add_count(cost, "hidden_communication_cycles", all.transfer_cycles - all.exposed);
    summary_real(cost, "seconds", seconds_of(ledger, all));
    summary_real(cost, "joules", joules_of(all));
    summary_real(cost, "communication_joules", all.link_joules);
    summary_real(cost, "pn_utilisation",
                 ratio(all.pn_cycles, (double)all.cycles * ledger->fabric.pns));
}

static void add_rates(const Ledger *ledger, Summary *cost) {
    const Totals running = totals_of(ledger, (Filter){.without_reset = true});
    summary_real(cost, "connection_updates_per_second",
                 ratio(running.connections, seconds_of(ledger, running)));
    Summary *each = summary_group(cost, "per_presentation");
    summary_real(each, "cycles", per_presentation(ledger, (double)running.cycles));
    summary_real(each, "communication_cycles", per_presentation(ledger, (double)running.exposed));
    summary_real(each, "seconds", per_presentation(ledger, seconds_of(ledger, running)));
    summary_real(each, "joules", per_presentation(ledger, joules_of(running)));
}

static void add_memory(const Ledger *ledger, Summary *group) {
    add_count(group, "total", memory_bytes_on(ledger, NULL, ledger->fullest_pn));
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        if (memory_is_first_of_name(ledger->plan, holding))
            add_count(group, holding->name,
                      memory_bytes_on(ledger, holding->name, ledger->fullest_pn));
}

static void add_search(const Ledger *ledger, Summary *cost) {
    Wide cycles = 0;
    bool searches = false;
    FOR_EACH_ENTRY(entry, ledger) {
        searches |= entry->step->lags;
        cycles += entry->step->lags ? step_cycles(&entry->passage, 0) : 0;
    }
    if (!searches)
        return;
    Summary *group = summary_group(cost, "winner_search");
    add_count(group, "cycles", cycles);
    summary_count(group, "comparators", ledger->plan->comparators);
    summary_count(group, "multiplexers", ledger->plan->multiplexers);
}

static bool depends_on_data(const Entry *entry) {
    return step_depends_on_data(entry->step);
}

static bool is_partly_priced(const Entry *entry) {
    return entry->unpriced > 0;
}

/* As "match, vote"; NULL where no step is such. */
static const char *phases_where(const Ledger *ledger, bool (*is_such)(const Entry *entry),
                                Arena *arena) {
    const char *phases = NULL, *last = "";
    FOR_EACH_ENTRY(entry, ledger) {
        if (is_such(entry) && strcmp(entry->step->phase, last) != 0) {
            last = entry->step->phase;
            phases = phases ? arena_format(arena, "%s, %s", phases, last) : last;
        }
    }
    return phases;
}

/* Names the phases of which an estimate, or a run resumed from an older file, sees only a part. */
static void add_data_dependence(const Ledger *ledger, Summary *cost) {
    const char *dependent = phases_where(ledger, depends_on_data, cost->arena);
    if (dependent)
        summary_text(cost, "data_dependent_phases", dependent);
    const char *partial = phases_where(ledger, is_partly_priced, cost->arena);
    Wide unpriced = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        unpriced = wide_max(unpriced, entry->unpriced);
    }
    const char *text = partial ? arena_format(cost->arena,
                                              "leaves out what depended on the data in the first "
                                              "%" PRId64 " presentations (%s), which an older "
                                              "pnsim priced",
                                              (int64_t)unpriced, partial)
                               : NULL;
    if (text)
        summary_text(cost, "incomplete", text);
}

Status ledger_summarise(const Ledger *ledger, Summary *root) {
    add_machine(ledger, summary_group(root, "machine"));
    Summary *traffic = summary_group(root, "traffic"), *cost = summary_group(root, "cost");
    if (!cost)
        return PNSIM_FAILED;
    add_whole_run(ledger, cost);
    add_data_dependence(ledger, cost);
    add_rates(ledger, cost);
    Summary *phases = summary_group(cost, "phases"), *kinds = summary_group(cost, "kinds");
    FOR_EACH_ENTRY(entry, ledger) {
        const char *phase = entry->step->phase, *kind = entry->step->transfer.kind;
        if (!summary_find(phases, phase))
            add_phase(ledger, phase, summary_group(phases, phase));
        if (entry_opens_kind(ledger, entry)) {
            add_kind(ledger, kind, summary_group(traffic, kind));
            add_kind_cost(ledger, kind, summary_group(kinds, kind));
        }
    }
    add_memory(ledger, summary_group(cost, "fullest_pn_bytes"));
    add_search(ledger, cost);
    return arena_status(cost->arena);
}

void ledger_probe(const Ledger *ledger, Summary *row) {
    const Totals all = totals_of(ledger, (Filter){0});
    add_count(row, "cycles", all.cycles);
    add_count(row, "communication_cycles", all.exposed);
    summary_real(row, "joules", joules_of(all));
    FOR_EACH_ENTRY(entry, ledger) {
        if (!entry_opens_kind(ledger, entry))
            continue;
        const char *kind = entry->step->transfer.kind;
        const Totals totals = totals_of(ledger, (Filter){.kind = kind});
        Summary *group = summary_group(summary_group(row, "traffic"), kind);
        add_count(group, "messages", totals.messages);
        add_count(group, "bits", totals.bits);
    }
}
