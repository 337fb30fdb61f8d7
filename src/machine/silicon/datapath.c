#include "machine/silicon/datapath.h"

#include <math.h>

#include "machine/fitted.h"
#include "machine/lanes.h"

/* Work that names no action is taken for plain products and additions. */
double action_count(const MachineConfig *machine, const Operations *each, Action action) {
    int64_t named = 0;
    for (int other = 0; other < ACTIONS; other++)
        named |= each->actions[other];
    if (!named)
        return action == ACT_PRODUCT  ? (double)each->products
               : action == ACT_REDUCE ? (double)(each->products + each->simple)
                                      : 0;
    const int64_t count = each->actions[action];
    if (action != ACT_ACCUMULATE && action != ACT_REDUCE)
        return (double)count;
    /* Of a sum's terms, one in each cycle goes to the accumulator, and the rest to the tree. */
    const int64_t terms = each->actions[ACT_ACCUMULATE];
    const int64_t cycles = machine->unrolled ? terms > 0
                           : machine->fused  ? divide_up(terms, machine->lanes)
                                             : terms;
    return (double)(action == ACT_ACCUMULATE ? cycles : terms - cycles);
}

static void take_work(const MachineConfig *machine, const Operations *each, Lanes *lanes) {
    const double items = (double)max64(each->weights, 1);
    const bool is_fused = machine->fused || machine->unrolled;
    const Ports ports = {(double)each->read_bits / items, (double)each->written_bits / items};
    if (is_fused && each->weights > 0 &&
        ports.read_bits + ports.written_bits > lanes->ports.read_bits + lanes->ports.written_bits)
        lanes->ports = ports;
    const unsigned actions = actions_of(each);
    lanes->actions |= actions;
    for (int action = 0; action < ACTIONS; action++)
        lanes->paths[action] = actions & BY(action) ? actions : lanes->paths[action] | BY(action);
}

Lanes lanes_of(const MachineConfig *machine, const Plan *plan) {
    Lanes lanes = {plan, .ports.read_bits = plan->weight_bits};
    Operations widest = {0};
    bool takes_turns = false;
    for (const PlanStep *step = plan->steps; step; step = step->next)
        for (int index = 0; index <= step->more_count; index++) {
            const Operations own = lanes_slice(machine, step_work(step, index)->each), *each = &own;
            takes_turns |= step->stages > 0;
            take_work(machine, each, &lanes);
            widest = each->weights > widest.weights ? *each : widest;
        }
    const double copies = machine->unrolled ? (double)max64(widest.weights, 1) : 1;
    lanes.lanes = (double)machine->lanes * copies;
    lanes.groups = (double)(takes_turns                ? 1
                            : lanes_are_fused(machine) ? lanes_abreast(machine, widest)
                                                       : machine->lanes);
    lanes.ports.read_bits *= lanes.lanes;
    lanes.ports.written_bits *= lanes.lanes;
    return lanes;
}

static bool is_logic(Component component) {
    return component != UNIT_REGISTER && component != UNIT_RANDOM;
}

static void add_area(const Process *process, Unit unit, double count, Datapath *datapath) {
    datapath->mm2.of[unit.component] +=
        count * unit_figures(process, unit).mm2 * (is_logic(unit.component) ? fitted.packing : 1);
    datapath->clock_gates += is_logic(unit.component) ? 0 : count;
}

/* A value that settles late also switches for those that it passes through. */
static double glitches_after(const Process *process, double settled_ns) {
    const double adders = settled_ns / unit_figures(process, adder_unit(32)).ns;
    return fitted.glitches * fmin(adders, fitted.most_adders);
}

static double unit_pj(const Process *process, const Plan *plan, Unit unit, double settled_ns) {
    const double activity = plan->activity * (unit.is_float ? 1 : 1 - unit.still_share) *
                            (1 + glitches_after(process, settled_ns));
    return unit_figures(process, unit).pj * (is_logic(unit.component) ? activity : 1);
}

static Unit widest_of(Unit a, Unit b) {
    b.bits = (int)max64(a.bits, b.bits);
    b.other_bits = (int)max64(a.other_bits, b.other_bits);
    b.is_float |= a.is_float;
    return b;
}

static double copies_of(const Lanes *lanes, const Unit *unit) {
    return unit->actions == BY(ACT_REDUCE)         ? lanes->lanes - lanes->groups
           : unit->actions % BY(FIRST_NODE_ACTION) ? lanes->lanes
                                                   : lanes->groups;
}

static bool is_built(const Lanes *lanes, const Unit *unit, int64_t stages) {
    return unit->actions & lanes->actions && unit->from_stages <= stages;
}

static void build_fused_lanes(const Process *process, const Lanes *lanes, Datapath *datapath) {
    Unit shared = {0};
    FOR_EACH_UNIT(unit, lanes->plan) {
        if (!is_built(lanes, unit, datapath->stages))
            continue;
        if (unit->is_shared)
            shared = widest_of(shared, *unit);
        else
            add_area(process, *unit, copies_of(lanes, unit), datapath);
    }
    if (shared.bits > 0)
        add_area(process, shared, lanes->lanes, datapath);
}

/*
 * Plain lanes join their sums and their best nodes in pairs. So each but the first has a link: a
 * register for what it hands over, and one more input to its partner's choice of operands.
 */
static void join_plain_lanes(const Process *process, const Lanes *lanes, int bits,
                             Datapath *datapath) {
    const double links = lanes->lanes - 1;
    const Unit input = multiplexer_unit(bits, 2);
    add_area(process, register_unit(bits, 1), links, datapath);
    add_area(process, input, links, datapath);
    datapath->cycle_pj.of[UNIT_MULTIPLEXER] +=
        links / lanes->lanes * unit_pj(process, lanes->plan, input, 0);
}

/* Such a lane has one unit of each kind, and takes two operands from its working registers. */
static void build_plain_lanes(const Process *process, const Lanes *lanes, Datapath *datapath) {
    enum { WORKING_REGISTERS = 3, OPERANDS = 2 };
    Unit widest[UNIT_REGISTER + 1] = {0};
    FOR_EACH_UNIT(unit, lanes->plan) {
        if (is_built(lanes, unit, 1))
            widest[unit->component] = widest_of(widest[unit->component], *unit);
    }
    for (int component = 0; component <= UNIT_REGISTER; component++)
        if (widest[component].bits > 0)
            add_area(process, widest[component], lanes->lanes, datapath);
    const Unit word = {UNIT_REGISTER, .bits = lanes->plan->weight_bits};
    const Unit choice = {UNIT_MULTIPLEXER, word.bits, WORKING_REGISTERS + 1, .actions = 0};
    add_area(process, word, WORKING_REGISTERS * lanes->lanes, datapath);
    add_area(process, choice, OPERANDS * lanes->lanes, datapath);
    datapath->cycle_pj.of[UNIT_REGISTER] += unit_pj(process, lanes->plan, word, 0);
    datapath->cycle_pj.of[UNIT_MULTIPLEXER] += OPERANDS * unit_pj(process, lanes->plan, choice, 0);
    join_plain_lanes(process, lanes,
                     (int)max64(widest[UNIT_ADDER].bits, widest[UNIT_COMPARATOR].bits), datapath);
}

/* A new weight's glitches reach every word of a register file. */
static double load_pj(const Process *process, const Lanes *lanes, Staging staging,
                      double settled_ns) {
    return lanes->ports.written_bits / lanes->lanes * staging.load_pj * lanes->plan->activity *
           glitches_after(process, settled_ns);
}

static void price_action(const Process *process, const Lanes *lanes, Action action, Staging staging,
                         Datapath *datapath) {
    const MachineConfig *machine = process->machine;
    Breakdown *own = &datapath->action_pj[action], *result = own;
    double settled_ns = staging.read_ns, result_ns = 0;
    FOR_EACH_UNIT(unit, lanes->plan) {
        if (!(unit->actions & lanes->paths[action]) || unit->from_stages > staging.listed)
            continue;
        const bool is_own = unit->actions & BY(action);
        Breakdown *pj = unit->is_unguarded && lanes_are_fused(machine) ? &datapath->cycle_pj : own;
        if (is_own)
            pj->of[unit->component] += unit_pj(process, lanes->plan, *unit, settled_ns);
        if (unit->is_aside || !(machine->fused || machine->unrolled))
            continue;
        settled_ns = is_logic(unit->component) ? settled_ns + unit_figures(process, *unit).ns : 0;
        result_ns = is_own ? settled_ns : result_ns;
        result = is_own && unit->is_unguarded ? pj : result;
    }
    if (action == ACT_MOVE)
        result->of[UNIT_REGISTER_FILE] += load_pj(process, lanes, staging, result_ns);
}

/* A stage that the plan lists no registers for holds a weight and an input of each lane. */
static void add_stages(const Process *process, const Lanes *lanes, double count,
                       Datapath *datapath) {
    const Unit held = {UNIT_REGISTER, .bits = lanes->plan->weight_bits + lanes->plan->input_bits};
    add_area(process, held, count * lanes->lanes, datapath);
    datapath->cycle_pj.of[UNIT_REGISTER] += count * unit_pj(process, lanes->plan, held, 0);
}

static void build(const Process *process, const Lanes *lanes, Staging staging, Datapath *datapath) {
    const MachineConfig *machine = process->machine;
    const bool is_fused = machine->fused || machine->unrolled;
    *datapath = (Datapath){staging.listed, staging.period_ns, .least_period_ns = staging.least_ns};
    datapath->mm2.of[UNIT_CONTROL] = control_figures(process).mm2;
    (is_fused ? build_fused_lanes : build_plain_lanes)(process, lanes, datapath);
    for (int action = 0; action < ACTIONS; action++)
        if (lanes->actions & BY(action))
            price_action(process, lanes, action, staging, datapath);
    add_stages(process, lanes, (double)staging.added, datapath);
    datapath->stages += staging.added;
}

/* Operands spread over the PN on a tree of wires, and results come back along it. */
void datapath_build(const Process *process, const Lanes *lanes, const Memory *memory,
                    double other_mm2, Datapath *datapath) {
    const MachineConfig *machine = process->machine;
    build(process, lanes, (Staging){.listed = 1}, datapath);
    const double side = sqrt(breakdown_total(&datapath->mm2) + other_mm2);
    const double across = sqrt(fmax(lanes->lanes, memory->banks));
    const double reach_mm = side * (1 - 1 / across), mm_a_lane = reach_mm * across / lanes->lanes;
    const double fetch_ns = memory->access_ns + 2 * reach_mm * machine->wire_ns_per_mm;
    Staging staging = stages_for_clock(process, lanes, fetch_ns);
    staging.read_ns = memory->cells == CELLS_REGISTERS ? memory->access_ns : 0;
    staging.load_pj = memory->load_pj;
    build(process, lanes, staging, datapath);
    const double bits = lanes->plan->weight_bits + lanes->plan->input_bits;
    datapath->cycle_pj.of[UNIT_WIRE] = bits * fmin(mm_a_lane, reach_mm) * process->wire_pj_per_mm;
}
