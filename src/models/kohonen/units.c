/* These are the units of a map's lanes. In fixed point, they are those of tools/verilog/map. */
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/lattice.h"
#include "models/kohonen/plan.h"

enum { GAUSSIAN_ADDRESS_BITS = 8, FRACTION_BITS = 16 };

typedef struct {
    const MapSizes *map;
    bool learns, is_fixed, shifts, squares, rounds_at_random;
    int bits, side_bits, measure_bits, node_bits;
    int pull_bits;    /* of a rate, or of the places of a shift */
    int product_bits; /* of a term, or of a step with its fraction */
} Widths;

static Widths widths_of(const MapSizes *map, bool learns) {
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
    for (int axis = 0; axis < keys->map.count; axis++)
        PLAN_UNITS(plan, BY(ACT_AIM), aside(adder_unit(3 * side)), aside(comparator_unit(3 * side)),
                   aside(multiplexer_unit(side, 6)), aside(register_unit(4 * side, 1)),
                   aside(only_if(has_squares, multiplier_unit(side, side))));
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
    PLAN_UNITS(plan, BY(ACT_DIFFERENCE), adder_unit(bits),
               only_if(widths->is_fixed, adder_unit(bits)),
               register_unit(2 * bits + widths->pull_bits, 4));
}

static void plan_products(Plan *plan, const Widths *widths) {
    const MapSizes *map = widths->map;
    const int bits = widths->bits, pull = widths->pull_bits;
    const bool only_adds = trains_in_batches(map->keys) && map->keys->rule == RULE_BUBBLE;
    const bool multiplies = widths->learns && !widths->shifts && !only_adds;
    /* A unit that only squares needs each of its partial products just once. */
    const int square_bits = multiplies || map->keeps_lengths ? bits : (2 * bits + 2) / 3;
    PLAN_UNITS(plan, BY(ACT_PRODUCT) | BY(ACT_STEP),
               only_if(widths->squares && multiplies, multiplexer_unit(bits, 2)));
    PLAN_UNITS(plan, BY(ACT_PRODUCT),
               only_if(widths->squares, shared(multiplier_unit(bits, square_bits))));
    PLAN_UNITS(
        plan, BY(ACT_STEP), only_if(multiplies, shared(multiplier_unit(bits, pull))),
        only_if(widths->shifts, widths->is_fixed ? shifter_unit(bits, pull) : adder_unit(8)));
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
    PLAN_UNITS(plan, BY(ACT_ACCUMULATE), register_unit(match, 3),
               keeps_greatest ? comparator_unit(bits) : adder_unit(bits), multiplexer_unit(bits, 2),
               aside(register_unit(bits, 1)));
    PLAN_UNITS(plan, BY(ACT_FINISH), only_if(map->keeps_lengths, register_unit(bits, 1)),
               only_if(map->keeps_lengths, adder_unit(bits)),
               only_if(map->shortens && widths->is_fixed, shifter_unit(bits, bits_for(bits))));
    plan_bit_by_bit(plan, ACT_ROOT, bits);
    PLAN_UNITS(plan, BY(ACT_SELECT), register_unit(match, 5), comparator_unit(match),
               multiplexer_unit(match, 2), aside(register_unit(match, 1)));
}

static void plan_update(Plan *plan, const Widths *widths) {
    const MapSizes *map = widths->map;
    const int bits = widths->bits;
    PLAN_UNITS(plan, BY(ACT_MOVE),
               only_if(widths->rounds_at_random, random_source_unit(FRACTION_BITS)),
               only_if(widths->rounds_at_random, comparator_unit(FRACTION_BITS)),
               only_if(widths->is_fixed, multiplexer_unit(bits, 2)), adder_unit(bits),
               register_unit(bits, 3), aside(register_unit(bits, 5)), multiplexer_unit(bits, 2));
    PLAN_UNITS(plan, BY(ACT_COLLECT), adder_unit(map->sum_bits));
    plan_bit_by_bit(plan, ACT_DIVIDE, map->sum_bits);
    PLAN_UNITS(plan, BY(ACT_CHECK), aside(multiplier_unit(bits, bits)),
               aside(adder_unit(map->distance_bits)));
}

void map_plan_units(Plan *plan, const MapSizes *map, bool learns) {
    const Widths widths = widths_of(map, learns);
    if (learns)
        plan_aim(plan, &widths);
    plan_difference(plan, &widths);
    plan_products(plan, &widths);
    plan_distance(plan, &widths);
    plan_update(plan, &widths);
    /* The parameters wait with each row that is under way. */
    const int64_t settings = widths.measure_bits + widths.pull_bits * (1 + widths.shifts);
    plan->activity = 1.2;
    plan->operands = "inputs";
    plan->operand_bits = settings * (map->keys->delay + 2);
}
