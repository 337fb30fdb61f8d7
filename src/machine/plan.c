#include "machine/plan.h"

#include <string.h>

Status plan_create(int weight_bits, int input_bits, bool is_float, Arena *arena, Plan **plan) {
    TRY(ARENA_NEW(arena, *plan, 1));
    **plan = (Plan){.arena = arena,
                    .weight_bits = weight_bits,
                    .input_bits = input_bits,
                    .is_float = is_float,
                    .activity = 1,
                    .reuse = 1};
    return PNSIM_OK;
}

void plan_step(Plan *plan, PlanStep step) {
    PlanStep **end = &plan->steps;
    while (*end)
        end = &(*end)->next;
    step.next = NULL;
    if (ARENA_NEW(plan->arena, *end, 1) == PNSIM_OK)
        **end = step;
}

void plan_hold_rows(Plan *plan, const char *name, NodeSet nodes, int64_t bits, HeldRows rows) {
    Holding **end = &plan->holdings;
    while (*end)
        end = &(*end)->next;
    if (bits > 0 && ARENA_NEW(plan->arena, *end, 1) == PNSIM_OK)
        **end = (Holding){.name = name, .nodes = nodes, .bits = bits, .rows = rows};
}

void plan_hold(Plan *plan, const char *name, NodeSet nodes, int64_t bits) {
    plan_hold_rows(plan, name, nodes, bits, HELD_ONCE);
}

bool plan_depends_on_data(const Plan *plan) {
    const PlanStep *step = plan->steps;
    while (step && !step_depends_on_data(step))
        step = step->next;
    return step || plan->selector;
}

int64_t plan_rows_in_flight(const Plan *plan) {
    int64_t rows = 1;
    for (const PlanStep *step = plan->steps; step; step = step->next)
        rows = max64(rows, step->waits.rows);
    return rows;
}

int64_t plan_period(const Plan *plan) {
    const PlanStep *step = plan->steps;
    while (step && step->period == 0)
        step = step->next;
    return step ? step->period : 0;
}

int64_t plan_group(Plan *plan, const Config *config, int64_t group, int64_t otherwise) {
    const int64_t *asked = &config->machine.rows_in_flight;
    const bool is_asked = config_is_set(config, asked);
    plan->most_rows = clamp64(is_asked ? *asked : group, 1, max64(group, 1));
    return is_asked ? plan->most_rows : clamp64(otherwise, 1, plan->most_rows);
}

Wait plan_inference(Plan *plan, const Config *config, int64_t rows, const char *last_phase) {
    const int64_t each = divide_up(max64(rows, 1), *config_replicas(config));
    plan->pass = each * *config_replicas(config);
    return (Wait){.only_to_work = true, last_phase, plan_group(plan, config, each, each)};
}

void plan_share_rows(Plan *plan, const Config *config, const char *phase, Transfer row) {
    if (config->machine.shared_rows)
        plan_step(plan, (PlanStep){.phase = phase,
                                   .chip_bits = row.count * row.bits,
                                   .transfer = {SEND_FEED, "shared_input", row.bits, row.count,
                                                .per_level = true}});
}

/* A chip needs no copy of the rows where its PNs have them all in hand. */
static void fit_step(Plan *plan, PlanStep step, int64_t in_flight) {
    if (step.chip_bits > 0 && plan->own_rows == in_flight)
        return;
    plan->chip_bits += in_flight * step.chip_bits;
    if (step.waits.phase && plan->most_rows > 0)
        step.waits.rows = in_flight;
    if (plan->final_nodes > 0 && step.transfer.pattern == SEND_FEED)
        step.transfer.to.count = min64(step.transfer.to.count, plan->final_nodes);
    plan_step(plan, step);
}

Status plan_fit(const Plan *given, const Config *config, int64_t reuse, Arena *arena,
                const Plan **plan) {
    Plan *made;
    TRY(ARENA_NEW(arena, made, 1));
    *made = *given;
    made->arena = arena;
    made->steps = NULL;
    made->holdings = NULL;
    made->reuse = clamp64(given->most_rows, 1, reuse);
    made->operand_bits += made->reuse * given->row_operand_bits;
    const int64_t alone = plan_rows_in_flight(given);
    const int64_t in_flight = clamp64(given->most_rows, alone, alone * made->reuse);
    const int64_t in_hand = min64(in_flight, 2 * made->reuse);
    const bool is_kept_elsewhere =
        given->selector || (config->machine.shared_rows && given->most_rows > 0);
    made->own_rows = is_kept_elsewhere ? in_hand : in_flight;
    for (const PlanStep *step = given->steps; step; step = step->next)
        fit_step(made, *step, in_flight);
    const int64_t rows[] = {[HELD_ONCE] = 1,
                            [HELD_IN_FLIGHT] = in_flight,
                            [HELD_IN_HAND] = in_hand,
                            [HELD_OWN] = made->own_rows};
    for (const Holding *holding = given->holdings; holding; holding = holding->next)
        plan_hold(made, holding->name, holding->nodes, holding->bits * rows[holding->rows]);
    *plan = made;
    return arena_status(arena);
}

/* In a plan that computes in float, so do all adders and multipliers of a full word. */
void plan_units(Plan *plan, unsigned actions, const Unit *units, int count) {
    if (ARENA_RESERVE(plan->arena, plan->units, plan->unit_room, plan->unit_count + count) !=
        PNSIM_OK)
        return;
    for (int index = 0; index < count; index++) {
        Unit unit = units[index];
        unit.actions = actions;
        unit.is_float = plan->is_float && unit.bits >= 32;
        if (unit.bits > 0)
            plan->units[plan->unit_count++] = unit;
    }
}

/* Even in float it subtracts integers: the mantissas. */
void plan_bit_by_bit(Plan *plan, Action action, int bits) {
    bits = plan->is_float ? 24 : bits;
    PLAN_UNITS(plan, BY(action), aside(adder_unit(bits)), aside(multiplexer_unit(bits, 2)),
               aside(register_unit(2 * bits, 1)));
}

bool plans_work_alike(const Plan *a, const Plan *b) {
    const PlanStep *ours = a->steps, *theirs = b->steps;
    for (; ours && theirs; ours = ours->next, theirs = theirs->next)
        if (memcmp(&ours->work.each, &theirs->work.each, sizeof(Operations)) != 0)
            return false;
    return ours == theirs;
}

void plan_parameter(Plan *plan, const Schedule *schedule, bool whole, NodeSet users) {
    plan_step(plan, (PlanStep){.phase = "parameters",
                               .when = WHEN_SCHEDULED,
                               .schedule = schedule,
                               .whole = whole,
                               .waits.only_to_work = true,
                               .transfer = feed("parameter", 1, plan->is_float ? 32 : 16, users)});
}

PlanStep slices_joined(const Plan *plan, const char *phase, NodeSet nodes, int bits) {
    return (PlanStep){.phase = phase,
                      .grows = plan->grows,
                      .transfer = {SEND_ALONG_SLICES, "slice", bits, .from = nodes, .inward = true},
                      .work = {nodes, {.simple = nodes.slices, .weights = nodes.slices}}};
}

void plan_join_slices(Plan *plan, const char *phase, NodeSet nodes, int bits) {
    if (nodes.slices > 1)
        plan_step(plan, slices_joined(plan, phase, nodes, bits));
}

void plan_tell_slices(Plan *plan, const char *phase, const char *kind, NodeSet nodes, int bits) {
    if (nodes.slices > 1)
        plan_step(plan, (PlanStep){.phase = phase,
                                   .transfer = {SEND_ALONG_SLICES, kind, bits, .from = nodes,
                                                .outward = true}});
}
