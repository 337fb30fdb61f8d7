/* This finds the silicon that a machine needs for its network, and whether it can be made. */
#include <math.h>

#include "machine/ledger/area.h"
#include "machine/ledger/work.h"

static bool is_routed(const PlanStep *step) {
    const Pattern pattern = step->transfer.pattern;
    return step->when == WHEN_TRACED || step->transfer.among ||
           (pattern != SEND_NOTHING && pattern != SEND_FEED && !is_relay(pattern));
}

static double wires_of(const Ledger *ledger, int level) {
    return fmax(1, flit_bits(ledger, &ledger->fabric.levels[level]));
}

static LevelLoad load_on(const Ledger *ledger, const Backlog *backlog, int level) {
    /* Beside a search's links in both directions, the rows need a third link outward. */
    LevelLoad load = {.copies = ledger->search.has_own_links ? 1.5 : 1,
                      .bits = wires_of(ledger, level),
                      .waiting_bits = backlog->queues[level]};
    for (const PlanStep *step = ledger->plan->steps; step; step = step->next)
        load.routes |= is_routed(step);
    return load;
}

/* Gives the footprint the memories and the lanes of one PN, at this supply. */
static void build_pn(const Ledger *ledger, double volts, Footprint *area) {
    const MachineConfig *machine = &ledger->config->machine;
    const Plan *plan = ledger->plan;
    const Lanes *lanes = &ledger->lanes;
    const Wide bytes = machine->memory_bytes == UNLIMITED
                           ? memory_bytes_on(ledger, NULL, ledger->fullest_pn)
                           : machine->memory_bytes;
    const Wide held =
        plan->operands ? memory_bytes_on(ledger, plan->operands, ledger->fullest_pn) : 0;
    area->process = process_at(machine, volts);
    area->pn_memory =
        weight_memory(&area->process, 8 * (double)(bytes - held), lanes->ports, plan->twin_bits);
    area->operands =
        operand_memory(&area->process, (double)(8 * held + plan->operand_bits),
                       lanes->lanes / lanes->groups * plan->input_bits, plan->operand_words);
    datapath_build(&area->process, lanes, &area->pn_memory,
                   area->pn_memory.mm2 + area->operands.mm2, &area->datapath);
    /* No register divides a hand-over of the search from the logic that takes the winner. */
    const RelayPath path = relay_path(&area->process, &ledger->search);
    if (ledger->search.bits > 0 && ledger->fabric.replica_pns > 1)
        area->datapath.least_period_ns =
            fmax(area->datapath.least_period_ns, path.ends_ns + path.hand_over_ns);
}

static void build_pn_at_its_supply(const Ledger *ledger, Footprint *area) {
    const MachineConfig *machine = &ledger->config->machine;
    build_pn(ledger, machine->volts > 0 ? machine->volts : usual_volts(machine), area);
    if (machine->volts == LOWEST_VOLTS)
        build_pn(ledger,
                 lowest_volts(machine, 1e3 / machine->clock_mhz / area->datapath.least_period_ns),
                 area);
}

static void add_logic(Footprint *area, double count, const Breakdown *mm2) {
    for (int component = 0; component < COMPONENTS; component++)
        area->static_watts.of[component] += count * logic_watts(&area->process, mm2->of[component]);
    breakdown_add(&area->mm2, count, mm2);
    area->logic += count * breakdown_total(mm2);
}

static void add_memory(Footprint *area, double count, const Memory *memory) {
    area->mm2.of[memory_component(memory)] += count * memory->mm2;
    area->static_watts.of[memory_component(memory)] += count * memory->watts;
    area->memory += count * memory->mm2;
}

static void add_clock_gates(Footprint *area, double count) {
    const Figures gate = clock_gate_figures(&area->process);
    add_logic(area, count, &(Breakdown){.of[UNIT_CLOCK] = gate.mm2});
    area->cycle_pj.of[UNIT_CLOCK] += count * gate.pj;
}

static void add_pns(const Ledger *ledger, Footprint *area) {
    const double pns = ledger->fabric.pns, replicas = ledger->fabric.replicas;
    SearchPrice search;
    search_price(&area->process, &ledger->search, ledger->fabric.replica_pns, &search);
    add_logic(area, pns, &area->datapath.mm2);
    add_logic(area, replicas, &search.mm2);
    add_memory(area, pns, &area->pn_memory);
    add_memory(area, pns, &area->operands);
    const double lanes = pns * (double)ledger->config->machine.lanes;
    area->row_sums =
        memory_of(&area->process, reuse_sum_bits(ledger), (Ports){ledger->plan->sum_bits, 0});
    add_memory(area, lanes, &area->row_sums);
    add_clock_gates(area, lanes * area->row_sums.clock_gates);
    add_clock_gates(area, replicas * search.clock_gates +
                              pns * (area->datapath.clock_gates + area->pn_memory.clock_gates +
                                     area->operands.clock_gates));
    area->cycle_pj.of[UNIT_CONTROL] = pns * control_figures(&area->process).pj;
    area->search_pj = search.pj;
    area->pn = (area->logic + area->memory) / pns;
}

static void add_links(const Ledger *ledger, const Backlog *backlog, Footprint *area) {
    for (int level = 0; level < ledger->fabric.count; level++) {
        LevelPrice price;
        level_price(&area->process, &ledger->fabric, level, load_on(ledger, backlog, level),
                    area->pn, &price);
        breakdown_add(&area->mm2, 1, &price.mm2);
        breakdown_add(&area->static_watts, 1, &price.watts);
        area->links += breakdown_total(&price.mm2);
        area->bit_pj[level] = price.bit_pj;
    }
}

static void add_kept_rows(const Ledger *ledger, Footprint *area) {
    const Fabric *fabric = &ledger->fabric;
    const double rows =
        (double)plan_rows_in_flight(ledger->plan) * fabric->replicas / fabric->sequencers;
    const Memory memory = memory_of(&area->process, rows * (double)ledger->plan->kept_row_bits,
                                    (Ports){TRACE_WORD_BITS, 0});
    add_memory(area, fabric->sequencers, &memory);
    add_clock_gates(area, fabric->sequencers * memory.clock_gates);
}

/* Every machine has a first sequencer. Each further one takes its rows in through pins of its own.
 */
static void add_sequencers(const Ledger *ledger, Footprint *area) {
    const Fabric *fabric = &ledger->fabric;
    const double further = fabric->sequencers - 1;
    if (further == 0)
        return;
    const int top = fabric->count - 1;
    const Figures control = control_figures(&area->process);
    const double pins =
        further * transceiver_mm2(&area->process, &fabric->levels[top], top, wires_of(ledger, top));
    add_logic(area, further, &(Breakdown){.of[UNIT_CONTROL] = control.mm2});
    area->cycle_pj.of[UNIT_CONTROL] += further * control.pj;
    area->mm2.of[UNIT_TRANSCEIVER] += pins;
    area->links += pins;
}

Footprint ledger_area(const Ledger *ledger) {
    const double chips = ledger->fabric.levels[0].groups;
    Footprint area = {0};
    build_pn_at_its_supply(ledger, &area);
    add_pns(ledger, &area);
    const Backlog backlog = ledger_backlog(ledger);
    const Memory buffer = area.chip_rows = memory_of(
        &area.process, reuse_chip_bits(ledger) + backlog.inputs, (Ports){TRACE_WORD_BITS, 0});
    add_memory(&area, chips, &buffer);
    add_clock_gates(&area, chips * buffer.clock_gates);
    add_links(ledger, &backlog, &area);
    add_kept_rows(ledger, &area);
    add_sequencers(ledger, &area);
    const double shared = area.logic + area.memory + area.links - ledger->fabric.pns * area.pn;
    area.chip = (double)fabric_group_pns(&ledger->fabric, 0) * area.pn + shared / chips;
    return area;
}

static double max_clock_mhz(const Footprint *area) {
    return 1e3 / area->datapath.least_period_ns;
}

bool area_can_be_built(const MachineConfig *machine, const Footprint *area) {
    return area->chip <= machine->reticle_mm2 && machine->clock_mhz <= max_clock_mhz(area);
}

/* Returns NULL where nothing stands in the way. */
static const char *obstacles(const MachineConfig *machine, const Footprint *area, Arena *arena) {
    const char *large =
        area->chip > machine->reticle_mm2
            ? arena_format(arena, "a chip of %.4g mm2 is larger than the reticle of %g mm2",
                           area->chip, machine->reticle_mm2)
            : NULL;
    const char *slow =
        machine->clock_mhz > max_clock_mhz(area)
            ? arena_format(arena, "its PNs reach only %.4g MHz at %.3g V, not %g",
                           max_clock_mhz(area), area->process.volts, machine->clock_mhz)
            : NULL;
    return large && slow ? arena_format(arena, "%s; %s", large, slow) : large ? large : slow;
}

void area_describe(const Ledger *ledger, const Footprint *area, Summary *machine, Summary *cost) {
    const Key *cells = key_at(key_named("machine.cells"));
    summary_real(machine, "period_ns", area->datapath.period_ns);
    if (ledger->search.has_own_links)
        summary_real(machine, "search_period_ns",
                     search_period_ns(&area->process, &ledger->search, &ledger->fabric));
    summary_real(machine, "max_clock_mhz", max_clock_mhz(area));
    summary_real(machine, "volts", area->process.volts);
    summary_text(machine, "cells", cells->words[area->pn_memory.cells]);
    summary_real(machine, "memory_banks", area->pn_memory.banks);
    summary_real(machine, "chip_mm2", area->chip);
    const char *cause = obstacles(&ledger->config->machine, area, cost->arena);
    if (cause)
        summary_text(machine, "cannot_be_built", cause);
    summary_real(cost, "area_mm2", area->logic + area->memory + area->links);
    Summary *parts = summary_group(cost, "area");
    summary_real(parts, "logic", area->logic);
    summary_real(parts, "memory", area->memory);
    summary_real(parts, "links", area->links);
}
