/*
 * With a shortlist, the sequencer sends each row up to three times: to the copies of the leaders,
 * to the kept blocks, and to the nodes in reach of its winner.
 */
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/plan.h"
#include "models/kohonen/selector.h"

enum { ROWS_IN_FLIGHT = 64 }; /* by default, in a batch and in inference */

static Wait wait_of_leaders(Plan *plan, const Config *config, int64_t rows) {
    const KohonenConfig *keys = &config->kohonen;
    if (!machine_learns(&config->machine)) {
        Wait waits = plan_inference(plan, config, rows, "search");
        waits.rows = plan_group(plan, config, plan->pass / keys->replicas, ROWS_IN_FLIGHT);
        return waits;
    }
    if (!trains_in_batches(keys))
        return (Wait){.only_to_work = true, "update", keys->delay + 1};
    return (Wait){.only_to_work = true,
                  "sum",
                  plan_group(plan, config, keys->batch / keys->replicas, ROWS_IN_FLIGHT)};
}

static void plan_leaders(Plan *plan, const MapSizes *map, const MapSelector *selector, Wait waits) {
    const NodeSet leaders = selector->leaders;
    const int64_t keep = selector->blocks.keep;
    const int bits =
        map->compared_bits - bits_for(map->nodes.count - 1) + bits_for(leaders.count - 1);
    Operations each = map_distance_operations(map);
    each.connections = 0;
    plan_step(plan, (PlanStep){.phase = "shortlist",
                               .waits = waits,
                               .is_kept = true,
                               .transfer = feed_inputs(map->inputs, map->bits, leaders),
                               .work = {leaders, each}});
    plan_join_slices(plan, "shortlist", leaders, map->distance_bits);
    plan_step(plan, (PlanStep){.phase = "shortlist",
                               .transfer = {SEND_SEARCH, "leader", bits, keep, .from = leaders,
                                            .among = &selector->on_leaders}});
    plan_hold(plan, "nearest_leaders", nodes_holders(leaders, config_replica_pns(selector->config)),
              keep * bits);
}

static PlanStep row_to(const char *phase, const MapSizes *map, const Selection *selection,
                       int64_t header_bits, Operations each) {
    return (PlanStep){.phase = phase,
                      .is_kept = true,
                      .transfer = {SEND_FEED, "input", map->bits, map->inputs, .among = selection,
                                   .header_bits = (int)header_bits},
                      .work = {map->nodes, each}};
}

static void plan_kept_blocks(Plan *plan, const MapSizes *map, const MapSelector *selector) {
    const Selection *kept = &selector->kept;
    const int64_t header_bits = selector->blocks.keep * bits_for(selector->blocks.count - 1);
    plan_step(plan, row_to("distance", map, kept, header_bits, map_distance_operations(map)));
    PlanStep joined = slices_joined(plan, "distance", map->nodes, map->distance_bits);
    joined.transfer.among = kept;
    if (map->nodes.slices > 1)
        plan_step(plan, joined);
    plan_step(plan, (PlanStep){.phase = "search",
                               .waiting_bits = map->held_inputs * map->bits,
                               .transfer = {SEND_SEARCH, "winner", map->compared_bits, 1,
                                            .from = map->nodes, .among = kept}});
}

/* PNs that sleep miss new parameters, so an online row brings them along with its winner. */
static void plan_learning(Plan *plan, const MapSizes *map, const MapSelector *selector) {
    const KohonenConfig *keys = map->keys;
    const int winner_bits = bits_for(map->nodes.count - 1), word = keys->format.is_float ? 32 : 16;
    if (trains_in_batches(keys)) {
        plan_step(plan,
                  row_to("sum", map, &selector->in_reach, winner_bits, map_sum_operations(map)));
        map_plan_batch_end(plan, map, &selector->leaders);
        return;
    }
    const int parameter_bits = keys->rule == RULE_SHIFT ? 3 * word : map_rate_bits(keys) + word;
    plan_step(plan, row_to("update", map, &selector->in_reach, winner_bits + parameter_bits,
                           map_update_operations(map)));
}

static Status check_keys(const Config *config) {
    const MachineConfig *machine = &config->machine;
    const void *key = machine->reuse > 1     ? (const void *)&machine->reuse
                      : machine->shared_rows ? &machine->shared_rows
                                             : NULL;
    return key ? CONFIG_INVALID(
                     config, key,
                     "does not go with kohonen.shortlist, whose rows each visit other PNs")
               : PNSIM_OK;
}

Status map_plan_shortlist(Plan *plan, const Config *config, const MapSizes *map, int64_t rows) {
    const bool learns = machine_learns(&config->machine);
    MapSelector *selector;
    TRY(check_keys(config));
    TRY(map_selector_create(config, map->nodes, map->inputs, plan->arena, &selector));
    plan->selector = &selector->selector;
    plan->kept_row_bits = map->inputs * map->bits;
    map_hold_nodes(plan, map, selector->leaders, learns);
    if (learns && trains_in_batches(map->keys))
        map_plan_parameters(plan, map->keys, nodes_spread(0));
    plan_leaders(plan, map, selector, wait_of_leaders(plan, config, rows));
    plan_kept_blocks(plan, map, selector);
    if (learns)
        plan_learning(plan, map, selector);
    return PNSIM_OK;
}
