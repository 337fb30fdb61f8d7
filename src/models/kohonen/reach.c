#include "models/kohonen/plan.h"

#include "machine/lanes.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/reach_count.h"

enum {
    KNOWN_LIMITS = 64,
    SCHEDULES = 5,
    LEAST_HALVINGS = 3, /* two ramps can turn the reach round between the ends of a span */
    MOST_HALVINGS = 10,
    MOST_EXACT_LIMIT = 128, /* of a map whose every change of reach is followed */
    LINE_VISITS = 1 << 22,  /* about the most that a run's ramps may cost */
};

typedef struct {
    int64_t limit, mean, busiest;
} Known;

typedef struct {
    Involvement involvement;
    const Config *config;
    ReachCounter counter;
    int64_t abreast; /* the groups of a PN's lanes */
    int halvings;
    Known known[KNOWN_LIMITS];
} Reach;

Status map_placement(const Config *config, Arena *arena, NodeSet *nodes) {
    const Lattice lattice = lattice_of(&config->kohonen);
    *nodes = nodes_placed(nodes_spread(lattice.nodes), config);
    if (config->machine.placement != PLACEMENT_TILES)
        return PNSIM_OK;
    PnTiles *tiling;
    TRY(ARENA_NEW(arena, tiling, 1));
    *tiling = pn_tiles_of(&config->machine, config_clusters(config), lattice.sizes, lattice.axes);
    pn_tiles_find_shapes(tiling);
    /* With a PN for every node, that matters more than the shape of a chip's nodes. */
    nodes->tiling = lattice.nodes <= tiling->pns && tiling->most_nodes > 1 ? NULL : tiling;
    return PNSIM_OK;
}

/* Says whether the widest gap between an input and a weight gives a step. */
static bool moves(const KohonenConfig *map, const Setting *setting, double distance) {
    const double strength = rule_of(map)->strength(setting, map, distance);
    if (map->format.is_float)
        return (float)strength > 0;
    const Wide most =
        (Wide)quantize(strength, pull_bits(map)) * ((1 << format_bits(map->format)) - 1);
    const bool rounds_away = map->rounding == ROUND_FLOOR || map->rounding == ROUND_STOCHASTIC;
    return rounds_away ? most > 0 : shift(most, pull_bits(map), map->rounding, 0) > 0;
}

int64_t reach_limit(const Config *config, const Lattice *lattice, int64_t presentation) {
    const KohonenConfig *map = &config->kohonen;
    const Setting setting = rule_of(map)->setting(map, presentation);
    if (trains_in_batches(map))
        return batch_limit(map, lattice, &setting);
    /* The host draws how far a stochastic shift goes, but a PN must try every node. */
    const bool is_endless =
        map->rule == RULE_SHIFT && map->rounding == ROUND_STOCHASTIC && !map->format.is_float;
    const double distance =
        is_endless ? INFINITY : rule_of(map)->reach(&setting, config, presentation);
    int64_t low = -1, high = distance < 0 ? -1 : lattice_limit(lattice, distance);
    for (int64_t middle = high; low < high; middle = high - (high - low) / 2) {
        if (moves(map, &setting, distance_of(lattice->geometry, middle)))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static int64_t limit_at(const Reach *reach, int64_t presentation) {
    return reach_limit(reach->config, &reach->counter.lattice, presentation);
}

/* The presentations around this one in which no schedule takes a step or ends its ramp. */
static Range smooth_span(const Config *config, int64_t presentation, bool *has_ramp) {
    const KohonenConfig *map = &config->kohonen;
    const Schedule *const schedules[SCHEDULES] = {&map->alpha, &map->beta, &map->stretch,
                                                  &map->rate, &map->radius};
    int64_t first = 0, end = max64(config->presentations, presentation + 1);
    for (int index = 0; index < SCHEDULES; index++) {
        const Schedule *schedule = schedules[index];
        const int64_t reached = schedule_steps_reached(schedule, presentation);
        if ((index < 3) != (map->rule == RULE_SHIFT))
            continue;
        if (schedule->count > 0) {
            first = max64(first, schedule->steps[reached - 1].at);
            end = reached < schedule->count ? min64(end, schedule->steps[reached].at) : end;
        } else if (presentation < schedule->over) {
            end = min64(end, schedule->over);
            *has_ramp = true;
        } else {
            first = max64(first, schedule->over);
        }
    }
    return (Range){first, end - first};
}

/*
 * Halves the span toward the presentation until one limit holds for all of it. Where a long ramp
 * passes too many limits to count each, the middle of a short span stands for it.
 */
static Involved involved_at(Involvement *involvement, int64_t presentation) {
    Reach *reach = (Reach *)involvement;
    bool has_ramp = false;
    Range span = smooth_span(reach->config, presentation, &has_ramp);
    for (int halvings = 0; has_ramp && span.count > 1; halvings++) {
        const int64_t change = halvings < LEAST_HALVINGS ? 1
                                                         : limit_at(reach, span.first) -
                                                               limit_at(reach, range_end(span) - 1);
        if (change == 0 ||
            (halvings >= reach->halvings && reach->counter.lattice.widest > MOST_EXACT_LIMIT))
            break;
        const int64_t half = span.count / 2;
        span = presentation < span.first + half ? (Range){span.first, half}
                                                : (Range){span.first + half, span.count - half};
    }
    const int64_t limit = limit_at(reach, span.first + span.count / 2);
    Known *known = &reach->known[(limit + 1) % KNOWN_LIMITS];
    if (limit < 0)
        return (Involved){.until = range_end(span)};
    if (known->limit != limit || known->busiest == 0)
        *known = (Known){limit, (int64_t)(reach_mean(&reach->counter, limit) * NODE_PARTS + 0.5),
                         lanes_are_fused(&reach->config->machine)
                             ? reach->abreast * reach_window(&reach->counter, limit, reach->abreast)
                             : reach_busiest(&reach->counter, limit)};
    return (Involved){range_end(span), known->mean, known->busiest};
}

/* A batch has the reach of its last presentation. */
static Involved involved_in_batch(Involvement *involvement, int64_t presentation) {
    const Config *config = ((Reach *)involvement)->config;
    const int64_t end = batch_end(config, presentation);
    Involved involved = involved_at(involvement, end - 1);
    const int64_t batch = config->kohonen.batch;
    if (involved.until < config->presentations) /* up to the start of the batch that holds it */
        involved.until = (min64(involved.until, config->presentations - batch) / batch) * batch;
    return involved;
}

Status reach_create(const Config *config, NodeSet nodes, int64_t inputs, Arena *arena,
                    Involvement **involvement) {
    Reach *reach;
    TRY(ARENA_NEW(arena, reach, 1));
    *reach = (Reach){
        .involvement = {trains_in_batches(&config->kohonen) ? involved_in_batch : involved_at},
        .config = config,
        .abreast = lanes_abreast(&config->machine, (Operations){.weights = inputs})};
    *involvement = &reach->involvement;
    TRY(reach_counter_create(lattice_of(&config->kohonen), nodes, config_clusters(config), arena,
                             &reach->counter));
    reach->halvings = (int)clamp64(bits_for(LINE_VISITS / reach->counter.lines), LEAST_HALVINGS + 1,
                                   MOST_HALVINGS);
    return PNSIM_OK;
}
