/* This describes a map to files, plots and studies. ModelKind explains each function. */
#include "models/kohonen/map.h"

const char *kohonen_name(const Config *config, const Schema *schema, Arena *arena) {
    (void)schema;
    return sizes_to_text(config->kohonen.map, "x", arena);
}

WeightLayout kohonen_layout(const Config *config) {
    const KohonenConfig *map = &config->kohonen;

    return (WeightLayout){
        .init = &map->init,
        .sizes_key = "kohonen.map",
        .shape = {map->map, .is_hexagonal = map->lattice == LATTICE_HEXAGONAL, .wraps = map->wrap},
        .lacks_sizes = !config_is_set(config, &map->map),
        .lacks_lattice = !config_is_set(config, &map->lattice),
        .lacks_other = !config_is_set(config, &map->wrap),
        .neighbourhood = map->rule == RULE_GAUSSIAN ? "gaussian" : "bubble",
        .format = map->format,
        .word_bits = format_bits(map->format),
    };
}

void kohonen_take_shape(Config *config, WeightShape shape) {
    CONFIG_DERIVE(config, kohonen.map, shape.sizes);
    if (shape.is_hexagonal && config->kohonen.map.count == 2)
        CONFIG_DERIVE(config, kohonen.lattice, LATTICE_HEXAGONAL);
    if (shape.wraps)
        CONFIG_DERIVE(config, kohonen.wrap, true);
}

/* A weight is a value of its input. */
void kohonen_rescale(const Config *config, Rescaling input, double *weights) {
    (void)config;
    const double value =
        weights[input.is] / input.old->factor[input.was] + input.old->offset[input.was];
    weights[input.is] = (value - input.now->offset[input.is]) * input.now->factor[input.is];
}
