#include "models/kohonen/plan.h"

#include "machine/search.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/short_distance.h"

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
