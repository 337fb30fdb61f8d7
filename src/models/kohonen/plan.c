#include "models/kohonen/plan.h"

#include "machine/search.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/short_distance.h"

static void plan_parameters(Plan *plan, const KohonenConfig *keys, NodeSet nodes) {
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

/* Every PN sees each row and its winner, so only replicas send their sums. */
static void plan_batch_update(Plan *plan, const MapSizes *map, Involvement *reach) {
    const int64_t batch = map->keys->batch;
    plan->last_period_takes_rest = true;
    plan_step(plan, (PlanStep){.phase = "sum",
                               .involvement = reach,
                               .work = {map->nodes, map_sum_operations(map)}});
    if (map->keys->replicas > 1)
        plan_step(plan, (PlanStep){.phase = "all_reduce",
                                   .period = batch,
                                   .transfer = {SEND_ALL_REDUCE, "sums", map->sum_bits,
                                                map->inputs + 1, .from = map->nodes}});
    plan_step(plan, (PlanStep){.phase = "update",
                               .period = batch,
                               .work = {map->nodes, map_mean_operations(map)}});
}

/* By default, one more row of a batch may come in with each hand-over of the search. */
static Wait wait_of_distances(Plan *plan, const Config *config) {
    const KohonenConfig *keys = &config->kohonen;
    if (!trains_in_batches(keys))
        return (Wait){.only_to_work = true, "update", keys->delay + 1};
    return (Wait){
        .only_to_work = true,
        "sum",
        plan_group(plan, config, keys->batch / keys->replicas, search_hand_overs(config) + 1)};
}

static void plan_winner(Plan *plan, const MapSizes *map, Wait waits) {
    plan_step(plan, (PlanStep){.phase = "distance",
                               .waits = waits,
                               .is_kept = true,
                               .transfer = feed_inputs(map->inputs, map->bits, map->nodes),
                               .work = {map->nodes, map_distance_operations(map)}});
    plan_join_slices(plan, "distance", map->nodes, map->distance_bits);
    plan_step(plan, (PlanStep){.phase = "search",
                               .waiting_bits = map->held_inputs * map->bits,
                               .transfer = {SEND_SEARCH, "winner", map->compared_bits,
                                            .from = map->nodes}});
    plan_hold(plan, "weights", map->nodes, map->held_inputs * map->bits);
    plan_hold(plan, "lengths", map->nodes, map->keeps_lengths ? map->distance_bits : 0);
}

static void plan_training(Plan *plan, const Config *config, const MapSizes *map, Wait waits,
                          Involvement *reach) {
    plan_parameters(plan, map->keys, map->nodes);
    plan_winner(plan, map, waits);
    if (trains_in_batches(map->keys)) {
        plan_share_rows(plan, config, "sum", feed_inputs(map->inputs, map->bits, map->nodes));
        plan_batch_update(plan, map, reach);
    } else {
        plan_step(plan, (PlanStep){.phase = "update",
                                   .involvement = reach,
                                   .work = {map->nodes, map_update_operations(map)}});
    }
    plan_hold(plan, "sums", map->nodes, (map->held_inputs + 1) * map->sum_bits);
}

Status kohonen_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan) {
    const KohonenConfig *keys = &config->kohonen;
    NodeSet nodes;
    Involvement *reach;
    TRY(map_placement(config, arena, &nodes));
    TRY(reach_create(config, nodes, schema->inputs.count, arena, &reach));
    const ShortDistance compared = short_distance_of(keys, schema->inputs.count);
    const MapSizes map = {
        .keys = keys,
        .nodes = nodes,
        .inputs = schema->inputs.count,
        .held_inputs = slice_size(&config->machine, schema->inputs.count),
        .bits = format_bits(keys->format),
        .distance_bits = exact_distance_bits(keys, schema->inputs.count),
        .compared_bits = compared.bits + bits_for(nodes.count - 1),
        .sum_bits =
            trains_in_batches(keys) ? term_bits(keys) + bits_for(longest_batch(config) - 1) : 0,
        .shortens = compared.leading > 0,
        .keeps_lengths = keys->metric == METRIC_EUCLIDEAN && keys->distance_form == FORM_DOT};
    Plan *made;
    TRY(plan_create(map.bits, map.bits, keys->format.is_float, arena, &made));
    made->sum_bits = map.distance_bits;
    if (machine_learns(&config->machine))
        plan_training(made, config, &map, wait_of_distances(made, config), reach);
    else
        plan_winner(made, &map, plan_inference(made, config, schema->rows, "search"));
    map_plan_units(made, &map, machine_learns(&config->machine));
    *plan = made;
    return arena_status(arena);
}
