/*
 * This finds the winners of many rows, and their quantization and topographic error. The codebook
 * finds each row's two nearest nodes, unless it is small or has a wide format. The rows then meet
 * all nodes in float, block by block, so memory stays small. A shortlist gives the two nearest of
 * its kept blocks instead.
 */
#include <string.h>

#include "kernels/best_two.h"
#include "models/kohonen/map.h"
#include "transport/cancel.h"

enum {
    ROW_BLOCK_VALUES = 1 << 22,
    MOST_BLOCK_ROWS = 1 << 14,
    NODE_BLOCK_VALUES = 1 << 15,
    SECTION_NODES = 1 << 30, /* the kernel numbers nodes in 32 bits */
};

typedef struct {
    Map *map;
    int64_t inputs, block_rows, block_nodes;
    float *rows;    /* [groups][inputs][BEST_TWO_ROWS] */
    float *weights; /* [block_nodes][inputs] */
    BestTwo *best;
    int64_t *in_order; /* 0, 1, 2 and so on */
    Match (*matches)[2];
    Ranked *own[2],
        *agreed[2];    /* each row's nearest node and the next: this rank's, and the map's */
    int64_t *doubtful; /* rows whose winner takes an exact search */
    Ranked *settled;
    int64_t *winners;
    double *lengths;
} ErrorScan;

static Status create_scan(Map *map, int64_t rows, Arena *arena, ErrorScan *scan) {
    const int64_t inputs = map->shape.inputs;
    const int64_t block_rows =
        clamp64(ROW_BLOCK_VALUES / inputs, 1, min64(rows + 1, MOST_BLOCK_ROWS));
    *scan = (ErrorScan){.map = map,
                        .inputs = inputs,
                        .block_rows = round_up(block_rows, BEST_TWO_ROWS),
                        .block_nodes = round_up(NODE_BLOCK_VALUES / inputs + 1, BEST_TWO_NODES)};
    TRY(ARENA_NEW(arena, scan->rows, scan->block_rows * inputs));
    TRY(ARENA_NEW(arena, scan->weights, scan->block_nodes * inputs));
    TRY(ARENA_NEW(arena, scan->best, scan->block_rows / BEST_TWO_ROWS));
    for (int place = 0; place < 2; place++) {
        TRY(ARENA_NEW(arena, scan->own[place], scan->block_rows));
        TRY(ARENA_NEW(arena, scan->agreed[place], scan->block_rows));
    }
    TRY(ARENA_NEW(arena, scan->in_order, scan->block_rows));
    for (int64_t row = 0; row < scan->block_rows; row++)
        scan->in_order[row] = row;
    TRY(ARENA_NEW(arena, scan->matches, scan->block_rows));
    TRY(ARENA_NEW(arena, scan->doubtful, scan->block_rows));
    TRY(ARENA_NEW(arena, scan->settled, scan->block_rows));
    TRY(ARENA_NEW(arena, scan->winners, scan->block_rows));
    return ARENA_NEW(arena, scan->lengths, scan->block_rows);
}

/* Exact, since a format has at most 24 bits. */
static inline float raw_float(Word word, bool is_float) {
    return is_float ? word.real : (float)word.raw;
}

static Ranked ranked_match(Match match) {
    return match.node >= 0 ? (Ranked){(uint64_t)match.distance, match.node} : no_candidate;
}

static bool ask_codebook(ErrorScan *scan, const InputQueue *queue) {
    if (!codebook_best_two(scan->map->codebook, queue, scan->matches))
        return false;
    for (int64_t row = 0; row < queue->count; row++)
        for (int place = 0; place < 2; place++)
            scan->own[place][row] = ranked_match(scan->matches[row][place]);
    return true;
}

static void load_row(ErrorScan *scan, int64_t row, const Word *values) {
    const int64_t inputs = scan->inputs;
    const bool is_float = scan->map->shape.format.is_float;
    float *lane = scan->rows + (row - row % BEST_TWO_ROWS) * inputs + row % BEST_TWO_ROWS;
    for (int64_t i = 0; i < inputs; i++)
        lane[i * BEST_TWO_ROWS] = raw_float(values[i], is_float);
    scan->own[0][row] = scan->own[1][row] = no_candidate;
}

static BestTwoNodes load_nodes(ErrorScan *scan, Range nodes, int64_t origin) {
    Map *map = scan->map;
    const int64_t inputs = scan->inputs, filled = round_up(nodes.count, BEST_TWO_NODES);
    const bool is_float = map->shape.format.is_float;
    float *value = scan->weights;
    for (int64_t node = nodes.first; node < range_end(nodes); node++) {
        const Word *weights = map_weights(map, node);
        const bool is_lost = codebook_is_lost(map->codebook, node);
        for (int64_t i = 0; i < inputs; i++)
            *value++ = is_lost ? INFINITY : raw_float(weights[i], is_float);
    }
    while (value < scan->weights + filled * inputs)
        *value++ = INFINITY;
    return (BestTwoNodes){scan->weights, inputs, (int32_t)(nodes.first - origin), (int32_t)filled,
                          map->shape.metric};
}

/* Distances are not negative, so their bits sort as they do. */
static void keep_best(ErrorScan *scan, int64_t row, int64_t origin) {
    const BestTwo *group = &scan->best[row / BEST_TWO_ROWS];
    Ranked *first = &scan->own[0][row], *second = &scan->own[1][row];
    for (int place = 0; place < 2; place++) {
        const Word distance = {.real = group->distances[place][row % BEST_TWO_ROWS]};
        if (isinf(distance.real))
            return;
        const int64_t local = origin + group->nodes[place][row % BEST_TWO_ROWS];
        const Ranked seen = {(uint32_t)distance.raw, share_row(scan->map->shape.share, local)};
        if (!ranked_before(seen, *second))
            return;
        *second = ranked_before(seen, *first) ? *first : seen;
        *first = ranked_before(seen, *first) ? seen : *first;
    }
}

static void scan_section(ErrorScan *scan, int64_t rows, Range section) {
    BestTwoKernel *kernel = best_two_kernel(scan->map->shape.isa);
    const int64_t groups = divide_up(rows, BEST_TWO_ROWS);
    for (int64_t row = 0; row < groups * BEST_TWO_ROWS; row++)
        for (int place = 0; place < 2; place++)
            scan->best[row / BEST_TWO_ROWS].distances[place][row % BEST_TWO_ROWS] = INFINITY;
    for (int64_t node = section.first; node < range_end(section); node += scan->block_nodes) {
        const Range block = range_overlap(section, (Range){node, scan->block_nodes});
        const BestTwoNodes nodes = load_nodes(scan, block, section.first);
        for (int64_t group = 0; group < groups; group++)
            kernel(scan->rows + group * BEST_TWO_ROWS * scan->inputs, &nodes, &scan->best[group]);
    }
    for (int64_t row = 0; row < rows; row++)
        keep_best(scan, row, section.first);
}

static void scan_all_nodes(ErrorScan *scan, const InputQueue *queue) {
    const Range nodes = {0, scan->map->shape.count};
    for (int64_t row = 0; row < queue->count; row++)
        load_row(scan, row, queued_input(queue, row));
    for (int64_t node = 0; node < nodes.count; node += SECTION_NODES)
        scan_section(scan, queue->count, range_overlap(nodes, (Range){node, SECTION_NODES}));
}

static void agree_on_two(ErrorScan *scan, int64_t rows) {
    Transport *transport = scan->map->setup.transport;
    memcpy(scan->agreed[0], scan->own[0], (size_t)rows * sizeof(Ranked));
    transport_least(transport, scan->agreed[0], rows);
    for (int64_t row = 0; row < rows; row++) {
        const bool holds_nearest = !ranked_before(scan->agreed[0][row], scan->own[0][row]);
        scan->agreed[1][row] = scan->own[holds_nearest][row];
    }
    transport_least(transport, scan->agreed[1], rows);
}

/* Says whether the rounding of a sum in float could have swapped the two. */
static bool is_close(const ErrorScan *scan, Ranked first, Ranked second) {
    const Word near = {.raw = (int32_t)first.value}, far = {.raw = (int32_t)second.value};
    return second.value == no_candidate.value ||
           far.real <= near.real * (1 + (double)(scan->inputs + 2) / (1 << FLOAT_SUM_BITS));
}

/* The search of training decides the close cases, so the winners are exactly its own. */
static void settle_winners(ErrorScan *scan, const Rows *rows, Range block) {
    InputQueue queue = {rows->inputs + block.first * scan->inputs, scan->inputs, scan->doubtful, 0};
    for (int64_t row = 0; row < block.count; row++) {
        scan->winners[row] = scan->agreed[0][row].index;
        if (is_close(scan, scan->agreed[0][row], scan->agreed[1][row]))
            scan->doubtful[queue.count++] = row;
    }
    kohonen_winners(scan->map, &queue, scan->settled);
    for (int64_t i = 0; i < queue.count; i++)
        scan->winners[scan->doubtful[i]] = candidate_node(scan->settled[i]);
}

static void search_every_node(ErrorScan *scan, const Rows *rows, Range block,
                              const InputQueue *queue) {
    if (!ask_codebook(scan, queue))
        scan_all_nodes(scan, queue);
    agree_on_two(scan, block.count);
    settle_winners(scan, rows, block);
}

static void search_kept_blocks(ErrorScan *scan, const InputQueue *queue) {
    for (int64_t first = 0; first < queue->count; first += SEARCHED_TOGETHER) {
        const InputQueue part = queue_part(queue, first, SEARCHED_TOGETHER);
        shortlist_candidates(scan->map->shortlist, (ShortDistance){0}, &part, scan->own[0] + first,
                             scan->own[1] + first);
    }
    agree_on_two(scan, queue->count);
    for (int64_t row = 0; row < queue->count; row++)
        scan->winners[row] = candidate_node(scan->agreed[0][row]);
}

static Status measure(ErrorScan *scan, const Rows *rows, MapErrors *errors, int64_t *winners) {
    Map *map = scan->map;
    const Lattice *lattice = &map->neighbourhood.lattice;
    double length = 0;
    int64_t pairs = 0, torn = 0;
    for (int64_t first = 0; first < rows->count; first += scan->block_rows) {
        TRY(cancel_check());
        const Range block = {first, min64(scan->block_rows, rows->count - first)};
        const InputQueue queue = {rows->inputs + first * scan->inputs, scan->inputs, scan->in_order,
                                  block.count};
        if (map->shortlist)
            search_kept_blocks(scan, &queue);
        else
            search_every_node(scan, rows, block, &queue);
        kohonen_distances(map, METRIC_EUCLIDEAN, rows, block, scan->winners, scan->lengths);
        for (int64_t row = 0; row < block.count; row++) {
            const int64_t winner = scan->winners[row];
            const Ranked next = scan->agreed[candidate_node(scan->agreed[0][row]) == winner][row];
            const bool has_pair = map->shortlist || map->shape.may_lose_nodes
                                      ? next.value != no_candidate.value
                                      : lattice->nodes > 1;
            length += scan->lengths[row];
            pairs += has_pair;
            torn += has_pair && !lattice_adjacent(lattice, winner, candidate_node(next));
        }
        if (winners)
            memcpy(winners + first, scan->winners, (size_t)block.count * sizeof *winners);
    }
    *errors = (MapErrors){length / (double)rows->count, pairs > 0 ? share_of(torn, pairs) : NAN};
    return PNSIM_OK;
}

Status kohonen_errors(Map *map, const Rows *rows, MapErrors *errors, int64_t *winners) {
    Arena arena = {0};
    ErrorScan scan;
    Status status =
        transport_agree(map->setup.transport, create_scan(map, rows->count, &arena, &scan));
    if (status == PNSIM_OK)
        status = measure(&scan, rows, errors, winners);
    arena_free(&arena);
    return status;
}
