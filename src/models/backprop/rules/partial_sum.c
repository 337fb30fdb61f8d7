/* There are no copies: each PN above weighs its own deltas, and sends its share of each sum. */
#include "models/backprop/rule.h"

static Status create(FanOut *fan_out) {
    const ModelSetup *setup = fan_out->setup;
    fan_out->copies = fan_out->above;
    if (!fan_out->format.is_float)
        return PNSIM_OK;

    /* In float, where the shares end decides how the sum is rounded. */
    const Range own = fan_out->above->weights.held.nodes;
    const int64_t pns = config_replica_pns(setup->config);
    const NodeSet above = fan_out->placement;
    TRY(ARENA_NEW(setup->arena, fan_out->share_ends, round_up(above.count, TILE)));
    for (int64_t node = own.first; node + 1 < range_end(own); node++)
        fan_out->share_ends[node] = nodes_pn(above, pns, node) != nodes_pn(above, pns, node + 1);
    return PNSIM_OK;
}

const PropagationRule partial_sum_rule = {
    .name = "partial-sum",
    .traits = {.sending = SEND_PARTIAL_SUMS},
    .steps = &(const RuleSteps){.create = create},
};
