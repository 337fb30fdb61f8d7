#include "models/kohonen/plan.h"

#include "machine/search.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/short_distance.h"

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
}

static void plan_training(Plan *plan, const Config *config, const MapSizes *map, Wait waits,
                          Involvement *reach) {
    map_plan_parameters(plan, map->keys, map->nodes);
    plan_winner(plan, map, waits);
    if (trains_in_batches(map->keys)) {
        plan_share_rows(plan, config, "sum", feed_inputs(map->inputs, map->bits, map->nodes));
        plan_step(plan, (PlanStep){.phase = "sum",
                                   .involvement = reach,
                                   .work = {map->nodes, map_sum_operations(map)}});
        map_plan_batch_end(plan, map, NULL);
    } else {
        plan_step(plan, (PlanStep){.phase = "update",
                                   .involvement = reach,
                                   .work = {map->nodes, map_update_operations(map)}});
    }
}

static Status plan_full_search(Plan *plan, const Config *config, const MapSizes *map,
                               int64_t rows) {
    if (!machine_learns(&config->machine)) {
        plan_winner(plan, map, plan_inference(plan, config, rows, "search"));
        return PNSIM_OK;
    }
    Involvement *reach;
    TRY(reach_create(config, map->nodes, map->inputs, plan->arena, &reach));
    plan_training(plan, config, map, wait_of_distances(plan, config), reach);
    return PNSIM_OK;
}

Status kohonen_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan) {
    const KohonenConfig *keys = &config->kohonen;
    NodeSet nodes;
    TRY(map_placement(config, arena, &nodes));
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
    map_hold_nodes(made, &map, nodes, machine_learns(&config->machine));
    TRY((has_shortlist(keys) ? map_plan_shortlist : plan_full_search)(made, config, &map,
                                                                      schema->rows));
    map_plan_units(made, config, &map);
    *plan = made;
    return arena_status(arena);
}
