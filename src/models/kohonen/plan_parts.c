/* These are the parts that the plans of a full search and of a shortlist share. */
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/plan.h"

void map_plan_parameters(Plan *plan, const KohonenConfig *keys, NodeSet nodes) {
    if (trains_in_batches(keys)) {
        /* The radius, or beta and the stretch. */
        plan_step(plan, (PlanStep){.phase = "parameters",
                                   .period = keys->batch,
                                   .transfer = feed("parameter", keys->rule == RULE_SHIFT ? 2 : 1,
                                                    keys->format.is_float ? 32 : 16, nodes)});
    } else if (keys->rule == RULE_SHIFT) {
        plan_parameter(plan, &keys->alpha, true, nodes);
        plan_parameter(plan, &keys->beta, true, nodes);
        plan_parameter(plan, &keys->stretch, true, nodes);
    } else {
        plan_step(plan, (PlanStep){.phase = "parameters",
                                   .when = WHEN_SCHEDULED,
                                   .schedule = &keys->rate,
                                   .waits.only_to_work = true,
                                   .transfer = feed("parameter", 1, map_rate_bits(keys), nodes)});
        plan_parameter(plan, &keys->radius, false, nodes);
    }
}

/* A PN sees each row that its nodes add up, so only replicas send their sums. */
void map_plan_batch_end(Plan *plan, const MapSizes *map, const NodeSet *copies) {
    const int64_t batch = map->keys->batch;
    plan->last_period_takes_rest = true;
    for (int set = 0; map->keys->replicas > 1 && set <= (copies != NULL); set++)
        plan_step(plan,
                  (PlanStep){.phase = "all_reduce",
                             .period = batch,
                             .transfer = {SEND_ALL_REDUCE, "sums", map->sum_bits, map->inputs + 1,
                                          .from = set ? *copies : map->nodes}});
    const Work more = {copies ? *copies : map->nodes, map_mean_operations(map)};
    plan_step(plan, (PlanStep){.phase = "update",
                               .period = batch,
                               .work = {map->nodes, more.each},
                               .more_work = arena_copy(plan->arena, &more, 1, sizeof more),
                               .more_count = copies != NULL});
}

void map_hold_nodes(Plan *plan, const MapSizes *map, NodeSet nodes, bool learns) {
    plan_hold(plan, "weights", nodes, map->held_inputs * map->bits);
    plan_hold(plan, "lengths", nodes, map->keeps_lengths ? map->distance_bits : 0);
    plan_hold(plan, "sums", nodes, learns ? (map->held_inputs + 1) * map->sum_bits : 0);
}
