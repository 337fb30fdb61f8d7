/* This derives defaults from the data and the map, and refuses settings that make no sense. */
#include "models/kohonen/map.h"

enum {
    PRESENTATIONS_PER_NODE = 500, /* Kohonen's rule of thumb */
    FEWEST_PRESENTATIONS = 10000,
    MOST_DERIVED_PRESENTATIONS = 1000000,
    FEWEST_BATCHES = 20,
    SUM_BITS = 63,
};

Status kohonen_encoding(Config *config, Encoding *encoding) {
    /* A map that is still to be sized takes the shape of the data. */
    *encoding = (Encoding){.format = config->kohonen.format,
                           .needs_aspect_ratio = !config_is_set(config, &config->kohonen.map),
                           .keeps_unrounded = true};
    return PNSIM_OK;
}

/* About 5 sqrt(rows) nodes, in the proportions of the data: a square would fold on a thin cloud. */
static Status derive_map(Config *config, const Schema *schema) {
    const KohonenConfig *map = &config->kohonen;
    if (config_is_set(config, &map->map))
        return PNSIM_OK;
    const double nodes = 5 * sqrt((double)schema->rows);
    const int64_t width = max64(1, llround(sqrt(nodes / fmax(schema->aspect_ratio, 1))));
    int64_t *sides;
    TRY(ARENA_NEW(&config->arena, sides, 2));
    sides[0] = round_up(width, map->lattice == LATTICE_HEXAGONAL && map->wrap ? 2 : 1);
    sides[1] = max64(sides[0], llround(nodes / (double)sides[0]));
    CONFIG_DERIVE(config, kohonen.map, (IntegerList){sides, 2});
    return PNSIM_OK;
}

static Status check_map(const Config *config) {
    const KohonenConfig *map = &config->kohonen;
    if (map->map.count == 0)
        return CONFIG_INVALID(config, &map->map, "a map needs at least one axis");
    double nodes = 1;
    for (int64_t axis = 0; axis < map->map.count; axis++)
        nodes *= (double)map->map.items[axis];
    if (nodes > MOST_NODES)
        return CONFIG_INVALID(config, &map->map, "a map has at most %g nodes, not %g", MOST_NODES,
                              nodes);
    /* Events number their nodes in 32 bits. */
    if (has_shortlist(map) && nodes > INT32_MAX)
        return CONFIG_INVALID(config, &map->shortlist.block,
                              "a map with a shortlist has at most %d nodes, not %g", INT32_MAX,
                              nodes);
    if (map->lattice == LATTICE_HEXAGONAL && map->map.count != 2)
        return CONFIG_INVALID(config, &map->lattice,
                              "a hexagonal map has two axes, but kohonen.map has %d",
                              (int)map->map.count);
    if (map->lattice == LATTICE_HEXAGONAL && map->wrap && map->map.items[0] % 2)
        return CONFIG_INVALID(
            config, &map->wrap,
            "a hexagonal map needs an even number of rows to wrap, but kohonen.map has %d",
            (int)map->map.items[0]);
    return PNSIM_OK;
}

static Schedule ramp(const Config *config, double from, double to) {
    return (Schedule){.from = from, .to = to, .over = config->presentations};
}

/*
 * The neighbourhood starts wide enough to unfold the whole map, and ends wide enough to keep it in
 * order. Whoever gives the LWTA paper's alpha or beta also gets its stretch of 1.
 */
static void derive_schedules(Config *config, const Lattice *lattice) {
    const KohonenConfig *map = &config->kohonen;
    double side = 1;
    for (int axis = 0; axis < lattice->axes; axis++)
        side = fmax(side, (double)lattice->sizes[axis]);
    if (map->rule == RULE_SHIFT) {
        const bool given = config_is_set(config, &map->alpha) || config_is_set(config, &map->beta);
        CONFIG_DERIVE(config, kohonen.stretch, ramp(config, given ? 1 : fmax(1, side / 4), 1));
        CONFIG_DERIVE(config, kohonen.alpha, ramp(config, 0, 5));
    } else {
        const double from = side / (map->rule == RULE_BUBBLE ? 2 : 4);
        CONFIG_DERIVE(config, kohonen.radius, ramp(config, from, fmin(1, from / 4)));
    }
}

static Status check_rate(const Config *config) {
    const KohonenConfig *map = &config->kohonen;
    const double rate = schedule_largest(&map->rate);
    if (map->rule == RULE_SHIFT || trains_in_batches(map) ||
        pull_of(rate, map->format.is_float, PULL_BITS).raw != 0)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &map->rate, "%g quantizes to zero%s, so nothing would be learned",
                          rate, map->format.is_float ? "" : " in 16 fraction bits");
}

static Status check_online(const Config *config) {
    const KohonenConfig *map = &config->kohonen;
    if (map->replicas == 1)
        return PNSIM_OK;
    return CONFIG_INVALID(config, &map->replicas,
                          "replicas of a map need kohonen.training: batch, since online training "
                          "moves the map after every row");
}

static Status resolve_batch(Config *config, const Schema *schema) {
    const KohonenConfig *map = &config->kohonen;
    if (map->delay > 0)
        return CONFIG_INVALID(config, &map->delay,
                              "a delay is for online training; with kohonen.training: batch, every "
                              "update already waits for the end of its batch");
    /* The first means of random weights lie close together, and may unfold with a twist. */
    CONFIG_DERIVE(config, kohonen.init, (Init){.kind = INIT_PCA});
    const int64_t most = INT64_C(1) << (SUM_BITS - term_bits(map));
    CONFIG_DERIVE(config, kohonen.batch, min64(schema->rows, most / 2));
    if (longest_batch(config) > most)
        return CONFIG_INVALID(
            config, &map->batch,
            "with this format and rule, a batch can have at most %lld rows, not %lld%s",
            (long long)most, (long long)longest_batch(config),
            map->batch > most ? "" : " as in the last one, which takes the rows left over");
    if (map->batch % map->replicas != 0)
        return CONFIG_INVALID(config, &map->replicas,
                              "%lld replicas cannot share the %lld rows of kohonen.batch equally",
                              (long long)map->replicas, (long long)map->batch);
    return PNSIM_OK;
}

static int64_t default_presentations(const KohonenConfig *map, int64_t nodes, int64_t rows) {
    const int64_t online = max64(rows, clamp64(PRESENTATIONS_PER_NODE * nodes, FEWEST_PRESENTATIONS,
                                               MOST_DERIVED_PRESENTATIONS));
    if (!trains_in_batches(map))
        return online;
    return min64(max64(round_up(online, map->batch), FEWEST_BATCHES * map->batch),
                 (int64_t)MOST_PRESENTATIONS);
}

Status kohonen_resolve(Config *config, const Schema *schema, int64_t *nodes) {
    const KohonenConfig *map = &config->kohonen;
    TRY(derive_map(config, schema));
    TRY(check_map(config));
    CONFIG_DERIVE(config, kohonen.grid_distance,
                  map->lattice == LATTICE_HEXAGONAL ? METRIC_EUCLIDEAN : METRIC_MANHATTAN);
    if (has_shortlist(map))
        CONFIG_DERIVE(config, machine.placement, PLACEMENT_TILES);
    const Lattice lattice = lattice_of(map);
    *nodes = lattice.nodes;
    TRY(trains_in_batches(map) ? resolve_batch(config, schema) : check_online(config));
    CONFIG_DERIVE(config, presentations, default_presentations(map, lattice.nodes, schema->rows));
    derive_schedules(config, &lattice);
    if (lattice.nodes == 1 && config_is_set(config, &map->stop.topographic_error))
        return CONFIG_INVALID(config, &map->stop.topographic_error,
                              "a map of one node has no topographic error");
    if (has_shortlist(map) && map->shortlist.block == 1 && map->shortlist.keep == 1 &&
        config_is_set(config, &map->stop.topographic_error))
        return CONFIG_INVALID(config, &map->stop.topographic_error,
                              "a shortlist of one node has no topographic error");
    return check_rate(config);
}
