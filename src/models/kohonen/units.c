/* These are the units of a map's lanes. In fixed point, they are those of tools/verilog/map. */
#include "machine/fitted.h"
#include "machine/lanes.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/lattice.h"
#include "models/kohonen/plan.h"

enum { GAUSSIAN_ADDRESS_BITS = 8, FRACTION_BITS = 16, MOST_STAGES = 5 };

typedef struct {
    const MapSizes *map;
    bool learns, is_fixed, shifts, squares, rounds_at_random;
    bool has_beats, has_places; /* a node takes several cycles, or a group has several nodes */
    bool has_rivals;            /* a PN has several nodes */
    int bits, side_bits, measure_bits, node_bits;
    int pull_bits;    /* of a rate, or of the places of a shift */
    int product_bits; /* of a term, or of a step with its fraction */
} Widths;

static Widths widths_of(const Config *config, const MapSizes *map) {
    const MachineConfig *machine = &config->machine;
    const bool learns = machine_learns(machine);
    const KohonenConfig *keys = map->keys;
    const Lattice lattice = lattice_of(keys);
    int64_t side = 1;
    for (int axis = 0; axis < keys->map.count; axis++)
        side = max64(side, keys->map.items[axis]);
    Widths widths = {map,
                     learns,
                     .is_fixed = !keys->format.is_float,
                     .shifts = keys->rule == RULE_SHIFT,
                     .squares = keys->metric == METRIC_EUCLIDEAN,
                     .bits = map->bits,
                     .side_bits = bits_for(side),
                     .measure_bits = bits_for(lattice.widest),
                     .node_bits = bits_for(lattice.nodes - 1)};
    const int64_t groups = lanes_abreast(machine, map_distance_operations(map));
    widths.has_beats =
        !lanes_are_fused(machine) || map->inputs > min64(map->held_inputs, machine->lanes);
    widths.has_places = lattice.nodes > groups * config_clusters(config);
    widths.has_rivals = lattice.nodes > config_clusters(config);
    widths.rounds_at_random = widths.is_fixed && keys->rounding == ROUND_STOCHASTIC;
    widths.pull_bits = !learns ? 0 : widths.shifts ? bits_for(map->bits + 1) : map_rate_bits(keys);
    widths.product_bits =
        !widths.is_fixed ? 32
                         : map->bits + (widths.shifts || !learns ? map->bits : widths.pull_bits);
    return widths;
}

/* A window walks the nodes around the winner, and finds the grid distance of each. */
static void plan_aim(Plan *plan, const Widths *widths) {
    const KohonenConfig *keys = widths->map->keys;
    const int side = widths->side_bits, measure = widths->measure_bits, pull = widths->pull_bits;
    const bool has_squares = keys->map.count > 1 && keys->grid_distance == METRIC_EUCLIDEAN;
    const bool is_gaussian = keys->rule == RULE_GAUSSIAN;
    for (int axis = 0; axis < keys->map.count; axis++) {
        if (keys->map.items[axis] == 1)
            continue;
        PLAN_UNITS(plan, BY(ACT_AIM), aside(adder_unit(2 * side)),
                   aside(register_unit(2 * side, 1)),
                   aside(only_if(has_squares, multiplier_unit(side, side))));
        if (widths->has_places)
            PLAN_UNITS(plan, BY(ACT_AIM), aside(adder_unit(2 * side)),
                       aside(comparator_unit(3 * side)), aside(multiplexer_unit(side, 6)),
                       aside(register_unit(3 * side / 2, 1)));
    }
    const bool divides = widths->shifts && schedule_largest(&keys->stretch) >= 2;
    /* A lane takes a node only once it is known to be in reach, whichever pass is under way. */
    PLAN_UNITS(plan, BY(ACT_AIM) | BY(ACT_FINISH), adder_unit(measure), comparator_unit(measure));
    PLAN_UNITS(plan, BY(ACT_AIM), aside(only_if(widths->shifts, adder_unit(2 * pull))),
               aside(only_if(divides, multiplier_unit(measure, 2 * measure))),
               aside(only_if(is_gaussian, table_unit(FRACTION_BITS, GAUSSIAN_ADDRESS_BITS))),
               aside(only_if(is_gaussian, multiplier_unit(pull, pull))));
}

/* The difference is taken apart into a size and a direction. A float has that form already. */
static void plan_difference(Plan *plan, const Widths *widths) {
    const int bits = widths->bits;
    PLAN_UNITS(plan, BY(ACT_DIFFERENCE), multiplexer_unit(bits, 2), adder_unit(bits),
               only_if(widths->is_fixed, multiplexer_unit(bits, 2)),
               only_if(widths->is_fixed, incrementer_unit(bits)),
               register_unit(2 * bits + widths->pull_bits, 4));
}

static void plan_products(Plan *plan, const Widths *widths) {
    const MapSizes *map = widths->map;
    const int bits = widths->bits, pull = widths->pull_bits;
    const bool only_adds = trains_in_batches(map->keys) && map->keys->rule == RULE_BUBBLE;
    const bool multiplies = widths->learns && !widths->shifts && !only_adds;
    /* A unit that only squares shares some of its partial products. */
    const int square_bits = multiplies || map->keeps_lengths ? bits : (int)max64(bits - 2, 1);
    Unit square = multiplier_unit(bits, square_bits), step = multiplier_unit(pull, bits);
    if (map->keys->rule == RULE_BUBBLE)
        step = by_parameter(step, &map->keys->rate, FRACTION_BITS);
    const double still = map->keeps_lengths ? 0 : fitted.still_gap_bits;
    square = by_small_value(by_small_value(square, bits, still), bits, still);
    step = by_small_value(step, bits, still);
    PLAN_UNITS(plan, BY(ACT_PRODUCT) | BY(ACT_STEP),
               only_if(widths->squares && multiplies, multiplexer_unit(pull, 2)),
               aside(only_if(widths->squares || multiplies, multiplexer_unit(bits, 2))));
    PLAN_UNITS(plan, BY(ACT_PRODUCT), only_if(widths->squares, shared(square)));
    PLAN_UNITS(plan, BY(ACT_STEP), only_if(multiplies, shared(step)),
               only_if(widths->shifts,
                       unguarded(widths->is_fixed ? shifter_unit(bits, pull) : adder_unit(8))));
    PLAN_UNITS(plan, BY(ACT_PRODUCT) | BY(ACT_STEP),
               only_if(!(widths->squares && multiplies), multiplexer_unit(bits, 2)),
               register_unit(bits + widths->product_bits, 2));
}

static void plan_distance(Plan *plan, const Widths *widths) {
    const MapSizes *map = widths->map;
    const int bits = map->distance_bits, match = bits + widths->node_bits;
    const int term = widths->is_fixed ? widths->bits * (1 + widths->squares) : 32;
    const bool keeps_greatest = map->keys->metric == METRIC_CHESSBOARD;
    PLAN_UNITS(plan, BY(ACT_REDUCE), keeps_greatest ? comparator_unit(bits) : adder_unit(term),
               only_if(keeps_greatest, multiplexer_unit(bits, 2)));
    PLAN_UNITS(plan, BY(ACT_ACCUMULATE), register_unit(match, 3));
    if (widths->has_beats)
        PLAN_UNITS(plan, BY(ACT_ACCUMULATE),
                   keeps_greatest ? comparator_unit(bits) : adder_unit(bits),
                   aside(multiplexer_unit(bits, 2)), aside(register_unit(bits, 1)));
    PLAN_UNITS(plan, BY(ACT_FINISH), only_if(map->keeps_lengths, register_unit(bits, 1)),
               only_if(map->keeps_lengths, adder_unit(bits)),
               only_if(map->shortens && widths->is_fixed, shifter_unit(bits, bits_for(bits))));
    plan_bit_by_bit(plan, ACT_ROOT, bits);
    PLAN_UNITS(plan, BY(ACT_SELECT), register_unit(match, 5));
    if (widths->has_rivals)
        PLAN_UNITS(plan, BY(ACT_SELECT), comparator_unit(match), multiplexer_unit(match, 2),
                   aside(only_if(widths->has_places, register_unit(match, 1))));
}

static void plan_update(Plan *plan, const Widths *widths) {
    const MapSizes *map = widths->map;
    const int bits = widths->bits;
    PLAN_UNITS(plan, BY(ACT_MOVE),
               only_if(widths->rounds_at_random, random_source_unit(FRACTION_BITS)),
               only_if(widths->rounds_at_random, comparator_unit(FRACTION_BITS)),
               only_if(widths->is_fixed, unguarded(multiplexer_unit(bits, 2))),
               unguarded(adder_unit(bits)), register_unit(bits, 3), aside(register_unit(bits, 5)),
               multiplexer_unit(bits, 2));
    PLAN_UNITS(plan, BY(ACT_COLLECT), adder_unit(map->sum_bits));
    plan_bit_by_bit(plan, ACT_DIVIDE, map->sum_bits);
    PLAN_UNITS(plan, BY(ACT_CHECK), aside(multiplier_unit(bits, bits)),
               aside(adder_unit(map->distance_bits)));
}

/* A node's address and number travel beside it through the stages. */
static void plan_tags(Plan *plan, const Widths *widths) {
    const int bits = bits_for(widths->map->held_inputs) + widths->node_bits;
    for (int stage = 2; stage <= MOST_STAGES; stage++)
        PLAN_UNITS(plan, BY(ACT_ACCUMULATE), aside(register_unit(bits, stage)));
}

void map_plan_units(Plan *plan, const Config *config, const MapSizes *map) {
    const Widths widths = widths_of(config, map);
    if (widths.learns)
        plan_aim(plan, &widths);
    plan_difference(plan, &widths);
    plan_products(plan, &widths);
    plan_distance(plan, &widths);
    plan_update(plan, &widths);
    plan_tags(plan, &widths);
    /* The parameters wait with each row that is under way. */
    const int64_t settings = widths.measure_bits + widths.pull_bits * (1 + widths.shifts);
    const int64_t pass_cycles = divide_up(map->nodes.count * map->inputs,
                                          config_replica_pns(config) * config->machine.lanes);
    plan->activity = fitted.map_activity * (1 + fitted.map_pass_end / (double)pass_cycles);
    plan->operands = "inputs";
    plan->operand_words = widths.learns ? map->keys->delay + 2 : 0;
    plan->operand_bits = settings * plan->operand_words;
}
