/* These are the operations of one node of a map, as the machine is charged for them. */
#include "models/kohonen/plan.h"

Operations map_distance_operations(const MapSizes *map) {
    const int64_t inputs = map->inputs;
    /* Every node is compared with the best of its PN. */
    Operations each = {
        .simple = 1, .weights = inputs, .read_bits = inputs * map->bits, .connections = inputs};
    if (map->keys->metric != METRIC_EUCLIDEAN) {
        each.simple += 3 * inputs; /* subtract, drop the sign, add or keep the larger */
    } else if (map->keeps_lengths) {
        each.products = inputs;
        each.simple += 2; /* double the sum, and take it from the length */
        each.read_bits += map->distance_bits;
    } else {
        each.products = inputs;
        each.simple += inputs;
        each.roots = map->keys->distance_form == FORM_ROOT;
    }
    /* Find the highest bit that is set, and shift. A float just loses its lowest bits. */
    each.simple += map->shortens && !map->keys->format.is_float ? 2 : 0;
    each.actions[ACT_DIFFERENCE] = map->keeps_lengths ? 0 : inputs;
    each.actions[ACT_PRODUCT] = each.actions[ACT_ACCUMULATE] = inputs;
    each.actions[ACT_ROOT] = each.roots * divide_up(map->distance_bits, 2);
    each.actions[ACT_FINISH] = each.actions[ACT_SELECT] = 1;
    return each;
}

/* Only a node within reach of the winner does this. */
Operations map_update_operations(const MapSizes *map) {
    const KohonenConfig *keys = map->keys;
    const int64_t inputs = map->inputs;
    /* Three steps per axis give the grid distance. A weight takes a subtraction and an addition. */
    Operations each = {
        .simple = 3 * keys->map.count + 2 * inputs,
        .weights = inputs,
        .read_bits = inputs * map->bits,
        .written_bits = inputs * map->bits,
        .actions = {
            [ACT_AIM] = 1, [ACT_DIFFERENCE] = inputs, [ACT_STEP] = inputs, [ACT_MOVE] = inputs}};
    if (keys->rule == RULE_SHIFT) {
        each.simple += inputs + 2;
        each.short_divisions = schedule_largest(&keys->stretch) >= 2;
    } else {
        /* A comparison with the radius, or a look-up between two products. */
        each.products = inputs + (keys->rule == RULE_GAUSSIAN ? 2 : 0);
        each.simple += 1 + (keys->format.is_float ? 0 : inputs);
    }
    if (map->keeps_lengths) {
        each.products += inputs;
        each.written_bits += map->distance_bits;
        each.actions[ACT_CHECK] = inputs;
    }
    return each;
}

/* In a batch, a node within reach of the winner does this instead. */
Operations map_sum_operations(const MapSizes *map) {
    const KohonenConfig *keys = map->keys;
    Operations each = {
        .simple = 3 * keys->map.count + 2,
        .weights = map->inputs,
        .read_bits = node_sum_bits(map),
        .written_bits = node_sum_bits(map),
        .actions = {[ACT_AIM] = 1, [ACT_STEP] = map->inputs, [ACT_COLLECT] = map->inputs + 1}};
    if (keys->rule == RULE_GAUSSIAN) {
        each.products = map->inputs + 1;
    } else if (keys->rule == RULE_SHIFT) {
        each.simple += 2 * map->inputs + 1;
        each.short_divisions = schedule_largest(&keys->stretch) >= 2;
    } else {
        each.simple += map->inputs;
    }
    return each;
}

/* Every node does this when a batch ends, and clears its sums. */
Operations map_mean_operations(const MapSizes *map) {
    return (Operations){.divisions = map->inputs,
                        .weights = map->inputs,
                        .products = map->keeps_lengths ? map->inputs : 0,
                        .read_bits = node_sum_bits(map),
                        .written_bits = node_sum_bits(map) + map->inputs * map->bits +
                                        (map->keeps_lengths ? map->distance_bits : 0),
                        .actions = {[ACT_DIVIDE] = map->inputs * map->bits,
                                    [ACT_CHECK] = map->keeps_lengths ? map->inputs : 0}};
}
