/* A lane gets the pipeline stages that its clock needs. */
#include <math.h>

#include "machine/silicon/datapath.h"

enum { MOST_ADDED = 1 << 20 };

/* The walk follows a value from the memory through the units of one step. */
typedef struct {
    double room_ns;                      /* that a cycle leaves for logic */
    double ns;                           /* since the last register */
    double rigid_ns;                     /* of that, in units that no register can cut */
    double piece_ns;                     /* the slowest part of the others */
    double longest_ns, cut_ns, least_ns; /* of all stages: as listed, as cut, and at best */
    int64_t added;
} Walk;

static void pass(Walk *walk, Figures unit, double times) {
    walk->ns += times * unit.ns;
    if (times == 1 && unit.least_ns == unit.ns)
        walk->rigid_ns += unit.ns;
    else if (times > 0)
        walk->piece_ns = fmax(walk->piece_ns, unit.least_ns);
}

static void end_stage(Walk *walk) {
    const double least = fmax(walk->rigid_ns, walk->piece_ns);
    const double room = fmax(walk->room_ns, least);
    const double parts = walk->ns > room ? fmin(ceil(walk->ns / room), MOST_ADDED) : 1;
    walk->longest_ns = fmax(walk->longest_ns, walk->ns);
    walk->cut_ns = fmax(walk->cut_ns, fmax(walk->ns / parts, least));
    walk->least_ns = fmax(walk->least_ns, least);
    walk->added += (int64_t)parts - 1;
    walk->ns = walk->rigid_ns = walk->piece_ns = 0;
}

static double levels_over(double leaves) {
    return ceil(tree_depth(leaves));
}

/* Returns how many such units a value meets one after another. */
static double depth_of(const Lanes *lanes, const Unit *unit) {
    return unit->actions == BY(ACT_REDUCE)   ? levels_over(lanes->lanes / lanes->groups)
           : unit->actions == BY(ACT_SELECT) ? levels_over(lanes->groups) + 1
                                             : 1;
}

static void walk_units(const Process *process, const Lanes *lanes, unsigned actions, int64_t stages,
                       Walk *walk) {
    FOR_EACH_UNIT(unit, lanes->plan) {
        if (!(unit->actions & actions) || unit->is_aside || unit->from_stages > stages)
            continue;
        if (unit->component != UNIT_REGISTER)
            pass(walk, unit_figures(process, *unit), depth_of(lanes, unit));
        else if (!process->machine->unrolled)
            end_stage(walk);
    }
}

/* A lane that is not fused passes one unit in a cycle. A product's sum is one more row of it. */
static void walk_slowest_unit(const Process *process, const Lanes *lanes, Walk *walk) {
    const double row_ns = unit_figures(process, adder_unit(2)).ns;
    Figures slowest = {0};
    FOR_EACH_UNIT(unit, lanes->plan) {
        Figures figures = unit_figures(process, *unit);
        if (unit->component == UNIT_MULTIPLIER && !unit->is_float)
            figures.least_ns = figures.ns += row_ns;
        slowest = unit->actions & lanes->actions && figures.ns > slowest.ns ? figures : slowest;
    }
    pass(walk, unit_figures(process, multiplexer_unit(1, 4)), 1);
    pass(walk, slowest, 1);
}

static Walk walk_pass(const Process *process, const Lanes *lanes, const Operations *each, Walk walk,
                      int64_t stages) {
    walk.ns = each->weights > 0 ? walk.ns : 0;
    if (process->machine->fused)
        walk_units(process, lanes, actions_of(each), stages, &walk);
    else
        walk_slowest_unit(process, lanes, &walk);
    end_stage(&walk);
    return walk;
}

static Walk walk_passes(const Process *process, const Lanes *lanes, Walk start, int64_t stages) {
    Walk worst = start;
    for (const PlanStep *step = lanes->plan->steps; step; step = step->next)
        for (int index = 0; index <= step->more_count; index++) {
            const Walk walk =
                walk_pass(process, lanes, &step_work(step, index)->each, start, stages);
            worst.longest_ns = fmax(worst.longest_ns, walk.longest_ns);
            worst.cut_ns = fmax(worst.cut_ns, walk.cut_ns);
            worst.least_ns = fmax(worst.least_ns, walk.least_ns);
            worst.added = max64(worst.added, walk.added);
        }
    return worst;
}

/* Only a step that uses its weights for the first time takes a cycle. Others follow within it. */
static double unrolled_ns(const Process *process, const Lanes *lanes, Walk walk) {
    for (const PlanStep *step = lanes->plan->steps; step; step = step->next) {
        const double fetch_ns = step->work.each.connections > 0 ? walk.piece_ns : 0;
        if (step->work.each.connections > 0) {
            walk.longest_ns = fmax(walk.longest_ns, walk.ns);
            walk.ns = fetch_ns;
        }
        Walk own = {0};
        walk_units(process, lanes, actions_of(&step->work.each), 1, &own);
        walk.ns += own.ns;
    }
    return fmax(walk.longest_ns, walk.ns);
}

Staging stages_for_clock(const Process *process, const Lanes *lanes, double fetch_ns) {
    const MachineConfig *machine = process->machine;
    const double register_ns = unit_figures(process, (Unit){UNIT_REGISTER, .bits = 1}).ns;
    if (machine->unrolled) {
        const double ns = register_ns + unrolled_ns(process, lanes, (Walk){.piece_ns = fetch_ns});
        return (Staging){1, 0, ns, .least_ns = ns};
    }
    int64_t most = 1, stages = 1;
    FOR_EACH_UNIT(unit, lanes->plan) {
        most = max64(most, machine->fused ? unit->from_stages : 1);
    }
    const Walk start = {.room_ns = 1e3 / machine->clock_mhz - register_ns, .ns = fetch_ns};
    const Walk deepest = walk_passes(process, lanes, start, most);
    Walk walk = walk_passes(process, lanes, start, stages);
    while (stages < most && walk.longest_ns > start.room_ns)
        walk = walk_passes(process, lanes, start, ++stages);
    return (Staging){stages, walk.added, register_ns + walk.cut_ns,
                     .least_ns = register_ns + deepest.least_ns};
}
