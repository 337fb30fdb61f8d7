/* A ledger's totals of time and energy are worked out here, from its whole numbers. */
#include <inttypes.h>
#include <string.h>

#include "machine/ledger/bill.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"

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

static double per_turn(const Ledger *ledger, double amount) {
    return ledger->fabric.replicas * per_presentation(ledger, amount);
}

static double seconds_of(const Ledger *ledger, Totals totals) {
    return ledger_seconds(ledger, totals.cycles);
}

static double static_joules(const Ledger *ledger, const Footprint *area, Totals totals) {
    return breakdown_total(&area->static_watts) * seconds_of(ledger, totals);
}

static double joules_of(const Ledger *ledger, const Footprint *area, Totals totals) {
    return totals_joules(ledger, area, &totals);
}

double ledger_joules(const Ledger *ledger, const Footprint *area) {
    return joules_of(ledger, area, totals_of(ledger, (Filter){0}));
}

static const char *shape_text(const Layout *layout, Arena *arena) {
    const int32_t *shape = layout->shape;
    if (!layout->topology->has_shape)
        return "";
    return shape[2] > 1 ? arena_format(arena, "%dx%dx%d", shape[2], shape[1], shape[0])
                        : arena_format(arena, "%dx%d", shape[1], shape[0]);
}

static void add_level(const Ledger *ledger, const Footprint *area, int index,
                      const Traffic *traffic, Summary *group) {
    const Level *level = &ledger->fabric.levels[index];
    const char *shape = group ? shape_text(&level->layout, group->arena) : NULL;
    Wide deepest = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        const Wide sound = sound_times(ledger, entry);
        if (sound > 0)
            deepest = wide_max(deepest, sound_passage(entry)->deepest[index]);
        if (entry_bill(ledger, entry).times > sound)
            deepest = wide_max(deepest, entry->passage.deepest[index]);
    }
    summary_text(group, "topology", level->layout.topology->name);
    summary_count(group, "size", level->layout.stations);
    summary_text(group, "shape", shape ? shape : "");
    summary_count(group, "links", (int64_t)level->links * level->groups);
    summary_count(group, "latency", level->latency);
    summary_real(group, "width", level->width ? (double)level->width / MICROBITS : NAN);
    add_count(group, "bits", traffic->level_bits[index]);
    summary_real(group, "joules", level_joules(area, traffic, index));
    add_count(group, "deepest_queue", deepest);
}

static void add_traffic(const Ledger *ledger, const Traffic *traffic, Summary *group) {
    Wide off_chip_bits = 0;
    for (int level = 1; level < ledger->fabric.count; level++)
        off_chip_bits += traffic->level_bits[level];
    add_count(group, "messages", traffic->messages);
    add_count(group, "bits", traffic->bits);
    add_count(group, "off_chip_bits", off_chip_bits);
}

static void add_machine(const Ledger *ledger, const Footprint *area, Summary *root) {
    const MachineConfig *machine = &ledger->config->machine;
    const Fabric *fabric = &ledger->fabric;
    Summary *group = summary_group(root, "machine"), *levels = summary_group(root, "levels");
    if (machine->preset)
        summary_text(group, "preset", machine->preset);
    if (!machine_learns(machine))
        summary_text(group, "task", "inference");
    summary_count(group, "pns", machine->pns);
    summary_count(group, "pns_per_chip", machine->levels[0].size);
    summary_count(group, "chips", fabric->levels[0].groups);
    summary_real(group, "clock_mhz", machine->clock_mhz);
    summary_count(group, "stages", area->datapath.stages);
    summary_count(group, "reuse", ledger->reuse);
    const Totals all = totals_of(ledger, (Filter){0});
    add_traffic(ledger, &all.traffic, root);
    for (int level = 0; level < fabric->count; level++)
        add_level(ledger, area, level, &all.traffic,
                  summary_group(levels, fabric->levels[level].name));
}

static void add_kind(const Ledger *ledger, const char *kind, Summary *group, Summary *by_level) {
    const Traffic all = totals_of(ledger, (Filter){.kind = kind}).traffic;
    const Totals running = totals_of(ledger, (Filter){.kind = kind, .without_reset = true});
    for (int level = 0; level < ledger->fabric.count; level++)
        add_count(by_level, ledger->fabric.levels[level].name, all.level_bits[level]);
    add_traffic(ledger, &all, group);
    add_count(group, "busiest_link_bits", all.busiest_bits);
    summary_real(group, "messages_per_presentation",
                 per_presentation(ledger, (double)running.traffic.messages));
}

static void add_kind_cost(const Ledger *ledger, const Footprint *area, const char *kind,
                          Summary *group) {
    const Totals totals = totals_of(ledger, (Filter){.kind = kind});
    add_count(group, "cycles", totals.exposed);
    add_count(group, "hidden_cycles", totals.hidden);
    summary_real(group, "joules", links_joules(ledger, area, &totals.traffic));
}

static void add_phase(const Ledger *ledger, const Footprint *area, const char *phase,
                      Summary *group) {
    const Totals totals = totals_of(ledger, (Filter){.phase = phase});
    add_count(group, "cycles", totals.cycles);
    add_count(group, "communication_cycles", totals.exposed);
    summary_real(group, "joules", joules_of(ledger, area, totals));
    limits_describe(ledger, phase, group);
}

static void add_longest_phase(const Summary *phases, Summary *cost) {
    const Summary *longest = NULL;
    double most = 0;
    for (const Summary *phase = phases ? phases->first : NULL; phase; phase = phase->next)
        if (summary_number(summary_find(phase, "cycles")) > most) {
            longest = phase;
            most = summary_number(summary_find(phase, "cycles"));
        }
    if (!longest || cost->arena->exhausted)
        return;
    Summary *group = summary_group(cost, "longest_phase");
    summary_real(group, "time_share", most / summary_number(summary_find(cost, "cycles")));
    summary_text(group, "phase", longest->name);
    summary_text(group, "limited_by", summary_find(longest, "limited_by")->text);
    summary_text(group, "busiest", summary_find(longest, "busiest")->text);
}

static void add_whole_run(const Ledger *ledger, const Footprint *area, Summary *cost) {
    const Totals all = totals_of(ledger, (Filter){0});
    add_count(cost, "cycles", all.cycles);
    add_count(cost, "communication_cycles", all.exposed);
    add_count(cost, "hidden_communication_cycles", all.hidden);
    summary_real(cost, "seconds", seconds_of(ledger, all));
    summary_real(cost, "joules", joules_of(ledger, area, all));
    summary_real(cost, "static_joules", static_joules(ledger, area, all));
    summary_real(cost, "communication_joules", links_joules(ledger, area, &all.traffic));
    summary_real(cost, "watts", ratio(joules_of(ledger, area, all), seconds_of(ledger, all)));
    summary_real(cost, "peak_watts", ledger_peak_watts(ledger, area));
    const double lanes = (double)ledger->fabric.pns * (double)ledger->config->machine.lanes;
    summary_real(cost, "pn_utilisation", ratio(all.work.lane_cycles, (double)all.cycles * lanes));
}

/* A copy keeps the ledger as it is. Each replica takes a row at a time. */
static void add_inference(const Ledger *ledger, Summary *cost) {
    Ledger copy = *ledger;
    copy.entries = arena_copy(cost->arena, ledger->entries, ledger->count, sizeof(Entry));
    if (!copy.entries)
        return;
    const RowPace all = ledger->sampling.all;
    const RowPace row = ledger->samples
                            ? (RowPace){per_turn(ledger, all.pace), per_turn(ledger, all.latency)}
                            : ledger_row_pace(&copy);
    const double hertz = ledger->config->machine.clock_mhz * 1e6;
    summary_count(cost, "rows", ledger->plan->pass);
    summary_real(cost, "rows_per_second", ratio(hertz * ledger->fabric.replicas, row.pace));
    summary_real(cost, "latency_seconds", row.latency / hertz);
}

static void add_rates(const Ledger *ledger, const Footprint *area, Summary *cost) {
    const Totals running = totals_of(ledger, (Filter){.without_reset = true});
    const bool learns = machine_learns(&ledger->config->machine);
    if (!learns)
        add_inference(ledger, cost);
    summary_real(cost, learns ? "connection_updates_per_second" : "connections_per_second",
                 ratio(running.work.connections, seconds_of(ledger, running)));
    Summary *each = summary_group(cost, "per_presentation");
    summary_real(each, "cycles", per_presentation(ledger, (double)running.cycles));
    summary_real(each, "communication_cycles", per_presentation(ledger, (double)running.exposed));
    summary_real(each, "seconds", per_presentation(ledger, seconds_of(ledger, running)));
    summary_real(each, "joules", per_presentation(ledger, joules_of(ledger, area, running)));
}

static void add_memory(const Ledger *ledger, Summary *group) {
    add_count(group, "total", memory_bytes_on(ledger, NULL, ledger->fullest_pn));
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        if (memory_is_first_of_name(ledger->plan, holding))
            add_count(group, holding->name,
                      memory_bytes_on(ledger, holding->name, ledger->fullest_pn));
}

static void add_search(const Ledger *ledger, Summary *cost) {
    const Search *search = &ledger->search;
    if (search->legs.count == 0)
        return;
    Wide cycles = 0;
    for (int64_t leg = search->legs.first; leg < range_end(search->legs); leg++)
        cycles += ledger->entries[leg].passage.cycles;
    Summary *group = summary_group(cost, "winner_search");
    if (ledger->samples && cycles > 0)
        cycles = llround(per_turn(ledger, (double)cycles));
    add_count(group, "cycles", cycles);
    summary_count(group, "comparators", search->comparators * ledger->fabric.replicas);
    summary_count(group, "multiplexers", search->multiplexers * ledger->fabric.replicas);
}

static bool depends_on_data(const Entry *entry) {
    return step_depends_on_data(entry->step);
}

static bool is_partly_priced(const Entry *entry) {
    return entry->unpriced > 0;
}

static bool is_bound(const Entry *entry) {
    return entry->passage.is_bound || sound_passage(entry)->is_bound;
}

/* Returns a text such as "match, vote", or NULL where no step is such. */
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

static void add_timing(const Ledger *ledger, Summary *cost) {
    const bool is_asked = ledger->config->machine.timing == TIMING_BOUND;
    const char *phases = is_asked ? NULL : phases_where(ledger, is_bound, cost->arena);
    summary_text(cost, "timing", is_asked || phases ? "bound" : "packet");
    if (phases)
        summary_text(cost, "phases_past_packet_hops", phases);
}

Status ledger_summarise(const Ledger *ledger, Summary *root) {
    TRY(ledger_with_real_winners(&ledger, root->arena));
    const Footprint area = ledger_area(ledger);
    add_machine(ledger, &area, root);
    Summary *traffic = summary_group(root, "traffic");
    Summary *by_level = summary_group(root, "bits_by_level"), *cost = summary_group(root, "cost");
    if (!cost)
        return PNSIM_FAILED;
    const bool has_model = ledger->entries->step->when != WHEN_TRACED;
    add_whole_run(ledger, &area, cost);
    area_describe(ledger, &area, summary_group(root, "machine"), cost);
    add_timing(ledger, cost);
    add_data_dependence(ledger, cost);
    if (ledger->samples)
        samples_describe(ledger, summary_group(root, "machine"), cost);
    if (has_model)
        add_rates(ledger, &area, cost);
    Summary *phases = summary_group(cost, "phases"), *kinds = summary_group(cost, "kinds");
    FOR_EACH_ENTRY(entry, ledger) {
        const char *phase = entry->step->phase;
        if (!summary_find(phases, phase))
            add_phase(ledger, &area, phase, summary_group(phases, phase));
        for (int part = 0; part < PARTS; part++) {
            if (!entry_opens_kind(ledger, entry, part))
                continue;
            const char *kind = entry_kind(ledger, entry, part);
            add_kind(ledger, kind, summary_group(traffic, kind), summary_group(by_level, kind));
            add_kind_cost(ledger, &area, kind, summary_group(kinds, kind));
        }
    }
    add_longest_phase(phases, cost);
    if (has_model)
        add_memory(ledger, summary_group(cost, "fullest_pn_bytes"));
    add_search(ledger, cost);
    components_describe(ledger, &area, cost);
    casualties_describe(ledger, &area, root);
    return arena_status(cost->arena);
}

Spending ledger_spending(const Ledger *ledger) {
    Arena scratch = {0};
    const Status status = ledger_with_real_winners(&ledger, &scratch);
    const Totals all = totals_of(ledger, (Filter){0});
    const Footprint area = ledger_area(ledger);
    const Spending spent = {(double)all.traffic.messages, (double)all.traffic.bits,
                            (double)all.cycles, seconds_of(ledger, all),
                            joules_of(ledger, &area, all)};
    arena_free(&scratch);
    return status == PNSIM_OK ? spent : (Spending){NAN, NAN, NAN, NAN, NAN};
}

void ledger_probe(const Ledger *ledger, Summary *row) {
    const Totals all = totals_of(ledger, (Filter){0});
    add_count(row, "cycles", all.cycles);
    add_count(row, "communication_cycles", all.exposed);
    const Footprint area = ledger_area(ledger);
    summary_real(row, "joules", joules_of(ledger, &area, all));
    FOR_EACH_ENTRY(entry, ledger) {
        for (int part = 0; part < PARTS; part++) {
            if (!entry_opens_kind(ledger, entry, part))
                continue;
            const char *kind = entry_kind(ledger, entry, part);
            const Traffic traffic = totals_of(ledger, (Filter){.kind = kind}).traffic;
            Summary *group = summary_group(summary_group(row, "traffic"), kind);
            add_count(group, "messages", traffic.messages);
            add_count(group, "bits", traffic.bits);
        }
    }
}
