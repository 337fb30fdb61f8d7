#include "models/category/plan.h"

#include "machine/plan.h"
#include "models/category/region.h"

typedef struct {
    int64_t inputs, held_inputs; /* of a prototype, and of those on one PN */
    NodeSet every_pn;            /* since any of them may get a prototype */
    int bits, sum_bits, class_bits, pn_bits;
    bool divides; /* a region shrinks by thesis equation 6.4 */
} PrototypeSizes;

/* A threshold is as wide as the sum that it is held against, and a factor is charged alike. */
static int sum_bits(const CategoryConfig *keys, int64_t inputs) {
    if (keys->inputs == CATEGORY_BIPOLAR)
        return bits_for(inputs) + 1;
    return keys->format.is_float ? 32 : 2 * format_bits(keys->format);
}

static void plan_prototype_units(Plan *plan, const PrototypeSizes *network) {
    const int bits = network->bits, sum_bits = network->sum_bits;
    PLAN_UNITS(plan, BY(ACT_PRODUCT), register_unit(2 * bits, 4), multiplier_unit(bits, bits),
               register_unit(2 * bits, 2));
    PLAN_UNITS(plan, BY(ACT_REDUCE), adder_unit(sum_bits));
    PLAN_UNITS(plan, BY(ACT_ACCUMULATE), register_unit(sum_bits, 3), adder_unit(sum_bits),
               register_unit(sum_bits, 1));
    PLAN_UNITS(plan, BY(ACT_FINISH), comparator_unit(sum_bits));
    plan_bit_by_bit(plan, ACT_DIVIDE, sum_bits);
    plan->row_operand_bits = network->held_inputs * bits + network->class_bits;
}

static void plan_match(Plan *plan, const PrototypeSizes *network, Wait waits) {
    const int64_t inputs = network->inputs, weight_bits = inputs * network->bits;
    const NodeSet every_pn = network->every_pn;
    plan->grows = true;
    plan->nodes_name = "prototypes";
    plan->limit_key = "category.prototypes_per_pn";
    plan_step(plan, (PlanStep){.phase = "match",
                               .grows = true,
                               .waits = waits,
                               .transfer = feed_inputs(inputs, network->bits, every_pn),
                               .work.each = {.products = inputs + network->divides,
                                             .simple = 1,
                                             .weights = inputs,
                                             .read_bits = weight_bits + network->sum_bits,
                                             .connections = inputs,
                                             .actions = {[ACT_PRODUCT] = inputs + network->divides,
                                                         [ACT_ACCUMULATE] = inputs,
                                                         [ACT_FINISH] = 1}}});
    plan_join_slices(plan, "match", every_pn, network->sum_bits);
    const NodeSet none_yet = {0};
    plan_hold(plan, "weights", none_yet, network->held_inputs * network->bits);
    plan_hold(plan, "thresholds", none_yet, network->sum_bits);
    plan_hold(plan, "classes", none_yet, network->class_bits);
}

/*
 * Each cluster reports its nearest prototype, and whether none, one or several classes fired.
 * Stations merge these on their way to the first PN.
 */
static void plan_verdict(Plan *plan, const PrototypeSizes *network) {
    const NodeSet first_pn = {.count = 1,
                              .total = network->every_pn.total * nodes_slices(network->every_pn)};
    plan_step(plan, (PlanStep){.phase = "vote",
                               .transfer = {SEND_SUMS, "vote",
                                            network->sum_bits + network->class_bits + 2,
                                            .from = network->every_pn, .to = first_pn}});
    /* This step costs nothing, but tells the ledger which events add a prototype. */
    plan_step(plan, (PlanStep){.phase = "vote", .when = WHEN_CREATED, .stream = STREAM_CREATE});
}

static void plan_learning(Plan *plan, const PrototypeSizes *network) {
    const int64_t inputs = network->inputs, weight_bits = inputs * network->bits;
    const NodeSet every_pn = network->every_pn;
    plan_step(plan, (PlanStep){.phase = "vote",
                               .waits.only_to_work = true,
                               .transfer = feed("target", 1, network->class_bits, every_pn)});
    plan_step(plan, (PlanStep){.phase = "vote",
                               .when = WHEN_LOGGED,
                               .stream = STREAM_VOTE,
                               .transfer = {.pattern = SEND_REPORTS,
                                            .kind = "vote",
                                            .bits = network->class_bits}});
    plan_step(
        plan,
        (PlanStep){
            .phase = "shrink",
            .when = WHEN_LOGGED,
            .stream = STREAM_SHRINK,
            .work.each = {
                .simple = 1,
                .divisions = network->divides,
                .written_bits = network->sum_bits,
                .actions = {
                    [ACT_FINISH] = 1, [ACT_DIVIDE] = network->divides ? network->sum_bits : 0}}});
    /* The sequencer names a PN, which stores the inputs, a threshold and the class. */
    plan_step(plan, (PlanStep){.phase = "allocate",
                               .when = WHEN_CREATED,
                               .stream = STREAM_CREATE,
                               .transfer = feed("allocation", 1, network->pn_bits, every_pn),
                               .work.each = {.simple = inputs + 2,
                                             .weights = inputs + 2,
                                             .written_bits = weight_bits + network->sum_bits +
                                                             network->class_bits,
                                             .actions = {[ACT_FINISH] = 1}}});
}

Status category_plan(const Config *config, const Schema *schema, Arena *arena, const Plan **plan) {
    TRY(model_refuse_tiles(config));
    const CategoryConfig *keys = &config->category;
    const bool bipolar = keys->inputs == CATEGORY_BIPOLAR;
    const int64_t inputs = encoded_inputs(schema, category_treatment(keys));
    const PrototypeSizes network = {.inputs = inputs,
                                    .held_inputs = slice_size(&config->machine, inputs),
                                    .every_pn =
                                        nodes_placed(nodes_spread(config_clusters(config)), config),
                                    .bits = bipolar ? 1 : format_bits(keys->format),
                                    .sum_bits = sum_bits(keys, schema->inputs.count),
                                    .class_bits = bits_for(max64(schema->classes.count - 1, 0)),
                                    .pn_bits = bits_for(config->machine.pns - 1),
                                    .divides = keys->adjust == ADJUST_LENGTH};
    Plan *made;
    TRY(plan_create(network.bits, network.bits, !bipolar && keys->format.is_float, arena, &made));
    made->sum_bits = network.sum_bits;
    if (machine_learns(&config->machine)) {
        plan_match(made, &network, (Wait){.only_to_work = true});
        plan_learning(made, &network);
    } else {
        plan_match(made, &network, plan_inference(made, config, schema->rows, "vote"));
        plan_verdict(made, &network);
    }
    plan_prototype_units(made, &network);
    *plan = made;
    return arena_status(arena);
}
