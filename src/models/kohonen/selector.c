#include "models/kohonen/selector.h"

#include "base/random.h"
#include "machine/lanes.h"
#include "models/kohonen/batch_rule.h"
#include "models/kohonen/plan.h"
#include "models/kohonen/reach_spans.h"

/* Returns the blocks whose leaders lie in a span. */
static Range leaders_in(const Blocks *blocks, Range span) {
    int64_t first = block_of_node(blocks, span.first);
    const int64_t leader = block_leader(blocks, first), columns = blocks->lattice.columns;
    if (leader / columns != span.first / columns)
        return (Range){0, 0};
    const int64_t last = block_of_node(blocks, range_end(span) - 1);
    first += leader < span.first;
    return (Range){first, max64(0, last + (block_leader(blocks, last) < range_end(span)) - first)};
}

/* ---- The kept blocks ---- */

static int64_t count_kept(const void *context, const TileBox *box) {
    const MapSelector *map = context;
    int64_t all = 0;
    for (const Block *block = map->places; block < map->places + map->blocks.keep; block++) {
        int64_t nodes = 1;
        for (int axis = 0; axis < map->blocks.lattice.axes; axis++)
            nodes *= range_overlap(block->places[axis],
                                   (Range){box->origin.sizes[axis], box->tile.sizes[axis]})
                         .count;
        all += nodes;
    }
    return all;
}

static void add_kept(MapSelector *map, const SampledRow *sample) {
    const Blocks *blocks = &map->blocks;
    for (int64_t at = 0; at < blocks->keep; at++) {
        const Block *block = &map->places[at];
        map->places[at] = block_at(blocks, clamp64(sample->blocks[at], 0, blocks->count - 1));
        for (int64_t line = 0; !map->nodes.tiling && line < block_line_count(blocks, block); line++)
            selection_add(&map->kept, map->nodes, block_line(blocks, block, line));
    }
    if (map->nodes.tiling)
        selection_add_tiles(&map->kept, map->nodes.tiling, count_kept, map);
}

/* ---- The update's reach ---- */

static void count_span(void *nodes, Range span) {
    *(int64_t *)nodes += span.count;
}

static int64_t count_in_reach(const void *around, const TileBox *box) {
    int64_t nodes = 0;
    reach_spans_visit(around, box, count_span, &nodes);
    return nodes;
}

static void add_span(void *context, Range span) {
    MapSelector *map = context;
    selection_add(&map->in_reach, map->leaders, leaders_in(&map->blocks, span));
    if (!map->nodes.tiling)
        selection_add(&map->in_reach, map->nodes, span);
}

/* Fused lanes visit the whole box around the reach, as they do without a shortlist. */
static Status select_reach(MapSelector *map, const SampledRow *sample) {
    const Lattice *lattice = &map->blocks.lattice;
    const int64_t limit = clamp64(sample->reach, -1, lattice->widest);
    const Surroundings around =
        surroundings_of(lattice, clamp64(sample->winner, 0, lattice->nodes - 1), limit);
    reach_spans_visit(&around, NULL, add_span, map);
    if (map->nodes.tiling)
        selection_add_tiles(&map->in_reach, map->nodes.tiling, count_in_reach, &around);
    TRY(selection_close(&map->in_reach));
    if (limit >= 0 && lanes_are_fused(&map->config->machine))
        map->in_reach.busiest = max64(
            map->in_reach.busiest, map->abreast * reach_window(&map->counter, limit, map->abreast));
    return PNSIM_OK;
}

static Status select_nodes(Selector *selector, const SampledRow *sample) {
    MapSelector *map = (MapSelector *)selector;
    add_kept(map, sample);
    TRY(selection_close(&map->kept));
    return select_reach(map, sample);
}

static int64_t reach_at(const Selector *selector, int64_t presentation) {
    const MapSelector *map = (const MapSelector *)selector;
    const Config *config = map->config;
    if (!machine_learns(&config->machine))
        return -1;
    return reach_limit(config, &map->blocks.lattice,
                       trains_in_batches(&config->kohonen) ? batch_end(config, presentation) - 1
                                                           : presentation);
}

/* ---- Rows that fall evenly ---- */

typedef struct {
    const Blocks *blocks;
    SampledRow *sample;
    int64_t own, found; /* the winner's block, and the others so far */
} Nearest;

static int64_t measure_to(const Nearest *nearest, int64_t block) {
    return lattice_measure(&nearest->blocks->lattice, nearest->sample->winner,
                           block_leader(nearest->blocks, block));
}

/* The blocks after the winner's own stay in order of their leaders' distance. */
static void insert_leaders(void *context, Range span) {
    Nearest *nearest = context;
    const Range leaders = leaders_in(nearest->blocks, span);
    int64_t *others = nearest->sample->blocks + 1;
    const int64_t room = nearest->blocks->keep - 1;
    for (int64_t block = leaders.first; block < range_end(leaders); block++) {
        if (block == nearest->own)
            continue;
        const int64_t measure = measure_to(nearest, block);
        int64_t at = nearest->found;
        for (; at > 0 && measure_to(nearest, others[at - 1]) > measure; at--)
            if (at < room)
                others[at] = others[at - 1];
        if (at < room)
            others[at] = block;
        nearest->found = min64(nearest->found + 1, room);
    }
}

/* On an ordered map, the nearest leaders are those around the winner. */
static void draw(const Selector *selector, int64_t number, SampledRow *sample) {
    const Blocks *blocks = &((const MapSelector *)selector)->blocks;
    const Lattice *lattice = &blocks->lattice;
    sample->winner = (int64_t)(random_unit(0, RANDOM_DATA, number, 0) * (double)lattice->nodes);
    Nearest nearest = {blocks, sample, sample->blocks[0] = block_of_node(blocks, sample->winner),
                       0};
    for (double distance = (double)blocks->side; nearest.found < blocks->keep - 1;
         distance *= 1.5) {
        const Surroundings around =
            surroundings_of(lattice, sample->winner, lattice_limit(lattice, distance));
        nearest.found = 0;
        reach_spans_visit(&around, NULL, insert_leaders, &nearest);
    }
}

/* ---- The leaders' PNs ---- */

/* Fewer make the leaders' search quicker, but send each row to more PNs. */
static int64_t leaders_per_pn(const Config *config, const Blocks *blocks) {
    if (config_is_set(config, &config->machine.leaders_per_pn))
        return config->machine.leaders_per_pn;
    const double nodes = (double)blocks->lattice.nodes;
    return (int64_t)ceil(sqrt(nodes * (double)blocks->count) / (double)config_clusters(config));
}

Status map_selector_create(const Config *config, NodeSet nodes, int64_t inputs, Arena *arena,
                           MapSelector **selector) {
    const MachineConfig *machine = &config->machine;
    const Blocks blocks = blocks_of(&config->kohonen);
    const int64_t clusters = config_clusters(config), each = leaders_per_pn(config, &blocks);
    if (each < divide_up(blocks.count, clusters))
        return CONFIG_INVALID(config, &machine->leaders_per_pn,
                              "must be at least %lld, or the PNs cannot hold all %lld leaders",
                              (long long)divide_up(blocks.count, clusters),
                              (long long)blocks.count);
    MapSelector *map;
    TRY(ARENA_NEW(arena, map, 1));
    *map = (MapSelector){
        {blocks.keep, &map->on_leaders, reach_at, draw, select_nodes},
        config,
        blocks,
        nodes,
        nodes_placed((NodeSet){.count = blocks.count, .total = each * clusters}, config),
        .abreast = lanes_abreast(machine, (Operations){.weights = inputs})};
    *selector = map;
    TRY(ARENA_NEW(arena, map->places, blocks.keep));
    TRY(reach_counter_create(blocks.lattice, nodes, clusters, arena, &map->counter));
    TRY(selection_create(clusters, true, arena, &map->kept));
    TRY(selection_create(clusters, true, arena, &map->in_reach));
    TRY(selection_create(clusters, false, arena, &map->on_leaders));
    selection_add(&map->on_leaders, map->leaders, (Range){0, blocks.count});
    return selection_close(&map->on_leaders);
}
