/*
 * The winners of many rows, and their quantization and topographic error. Blocks of rows meet
 * blocks of nodes, so memory stays small.
 */
#include <string.h>

#include "kernels/survey.h"
#include "models/kohonen/map.h"

enum {
    ROW_BLOCK_VALUES = 1 << 22,
    MOST_BLOCK_ROWS = 1 << 14,
    NODE_BLOCK_VALUES = 1 << 15,
    SECTION_NODES = 1 << 30, /* the kernel numbers nodes in 32 bits */
};

typedef struct {
    Map *map;
    int64_t inputs, block_rows, block_nodes;
    float *rows;    /* [groups][inputs][SURVEY_ROWS] */
    float *weights; /* [block_nodes][inputs] */
    Sightings *sightings;
    Ranked *own[2],
        *agreed[2];    /* each row's nearest node and the next: this rank's, and the map's */
    int64_t *doubtful; /* rows whose winner takes an exact search */
    Ranked *settled;
    int64_t *winners;
    double *lengths;
} Survey;

static const Ranked nobody = {UINT64_MAX, 0};

static Status create_survey(Map *map, int64_t rows, Arena *arena, Survey *survey) {
    const int64_t inputs = map->shape.inputs;
    const int64_t block_rows =
        clamp64(ROW_BLOCK_VALUES / inputs, 1, min64(rows + 1, MOST_BLOCK_ROWS));
    *survey = (Survey){.map = map,
                       .inputs = inputs,
                       .block_rows = round_up(block_rows, SURVEY_ROWS),
                       .block_nodes = round_up(NODE_BLOCK_VALUES / inputs + 1, SURVEY_NODES)};
    TRY(ARENA_NEW(arena, survey->rows, survey->block_rows * inputs));
    TRY(ARENA_NEW(arena, survey->weights, survey->block_nodes * inputs));
    TRY(ARENA_NEW(arena, survey->sightings, survey->block_rows / SURVEY_ROWS));
    for (int place = 0; place < 2; place++) {
        TRY(ARENA_NEW(arena, survey->own[place], survey->block_rows));
        TRY(ARENA_NEW(arena, survey->agreed[place], survey->block_rows));
    }
    TRY(ARENA_NEW(arena, survey->doubtful, survey->block_rows));
    TRY(ARENA_NEW(arena, survey->settled, survey->block_rows));
    TRY(ARENA_NEW(arena, survey->winners, survey->block_rows));
    return ARENA_NEW(arena, survey->lengths, survey->block_rows);
}

/* Exact, since a format has at most 24 bits. */
static inline float raw_float(Word word, bool is_float) {
    return is_float ? word.real : (float)word.raw;
}

static void load_rows(Survey *survey, const Rows *rows, Range which) {
    const int64_t inputs = survey->inputs;
    const bool is_float = survey->map->shape.format.is_float;
    for (int64_t row = 0; row < which.count; row++) {
        const Word *values = rows->inputs + (which.first + row) * inputs;
        float *lane = survey->rows + (row - row % SURVEY_ROWS) * inputs + row % SURVEY_ROWS;
        for (int64_t i = 0; i < inputs; i++)
            lane[i * SURVEY_ROWS] = raw_float(values[i], is_float);
        survey->own[0][row] = survey->own[1][row] = nobody;
    }
}

static SurveyNodes load_nodes(Survey *survey, Range nodes, int64_t origin) {
    Map *map = survey->map;
    const int64_t inputs = survey->inputs, filled = round_up(nodes.count, SURVEY_NODES);
    const bool is_float = map->shape.format.is_float;
    float *value = survey->weights;
    for (int64_t node = nodes.first; node < range_end(nodes); node++) {
        const Word *weights = map_weights(map, node);
        for (int64_t i = 0; i < inputs; i++)
            *value++ = raw_float(weights[i], is_float);
    }
    while (value < survey->weights + filled * inputs)
        *value++ = INFINITY;
    return (SurveyNodes){survey->weights, inputs, (int32_t)(nodes.first - origin), (int32_t)filled,
                         map->shape.metric};
}

/* Distances are not negative, so their bits sort as they do. */
static void keep_sightings(Survey *survey, int64_t row, int64_t origin) {
    const Sightings *group = &survey->sightings[row / SURVEY_ROWS];
    Ranked *first = &survey->own[0][row], *second = &survey->own[1][row];
    for (int place = 0; place < 2; place++) {
        const Word distance = {.real = group->distances[place][row % SURVEY_ROWS]};
        const Ranked seen = {(uint32_t)distance.raw,
                             origin + group->nodes[place][row % SURVEY_ROWS]};
        if (isinf(distance.real) || !ranked_before(seen, *second))
            return;
        *second = ranked_before(seen, *first) ? *first : seen;
        *first = ranked_before(seen, *first) ? seen : *first;
    }
}

static void survey_section(Survey *survey, int64_t rows, Range section) {
    SurveyKernel *kernel = survey_kernel(survey->map->shape.isa);
    const int64_t groups = divide_up(rows, SURVEY_ROWS);
    for (int64_t row = 0; row < groups * SURVEY_ROWS; row++)
        for (int place = 0; place < 2; place++)
            survey->sightings[row / SURVEY_ROWS].distances[place][row % SURVEY_ROWS] = INFINITY;
    for (int64_t node = section.first; node < range_end(section); node += survey->block_nodes) {
        const Range block = range_overlap(section, (Range){node, survey->block_nodes});
        const SurveyNodes nodes = load_nodes(survey, block, section.first);
        for (int64_t group = 0; group < groups; group++)
            kernel(survey->rows + group * SURVEY_ROWS * survey->inputs, &nodes,
                   &survey->sightings[group]);
    }
    for (int64_t row = 0; row < rows; row++)
        keep_sightings(survey, row, section.first);
}

static void find_two_nearest(Survey *survey, int64_t rows) {
    const Range nodes = survey->map->shape.nodes;
    for (int64_t node = nodes.first; node < range_end(nodes); node += SECTION_NODES)
        survey_section(survey, rows, range_overlap(nodes, (Range){node, SECTION_NODES}));

    Transport *transport = survey->map->setup.transport;
    memcpy(survey->agreed[0], survey->own[0], (size_t)rows * sizeof(Ranked));
    transport_least(transport, survey->agreed[0], rows);
    for (int64_t row = 0; row < rows; row++) {
        const bool holds_nearest = !ranked_before(survey->agreed[0][row], survey->own[0][row]);
        survey->agreed[1][row] = survey->own[holds_nearest][row];
    }
    transport_least(transport, survey->agreed[1], rows);
}

/* Whether the rounding of a sum in float could have swapped the two. */
static bool is_close(const Survey *survey, Ranked first, Ranked second) {
    const Word near = {.raw = (int32_t)first.value}, far = {.raw = (int32_t)second.value};
    return second.value == nobody.value ||
           far.real <= near.real * (1 + (double)(survey->inputs + 2) * 0x1p-22);
}

/* The search of training decides the close cases, so the winners are exactly its own. */
static void settle_winners(Survey *survey, const Rows *rows, Range block) {
    InputQueue queue = {rows->inputs + block.first * survey->inputs, survey->inputs,
                        survey->doubtful, 0};
    for (int64_t row = 0; row < block.count; row++) {
        survey->winners[row] = survey->agreed[0][row].index;
        if (is_close(survey, survey->agreed[0][row], survey->agreed[1][row]))
            survey->doubtful[queue.count++] = row;
    }
    kohonen_winners(survey->map, &queue, survey->settled);
    for (int64_t i = 0; i < queue.count; i++)
        survey->winners[survey->doubtful[i]] = candidate_node(survey->settled[i]);
}

static MapErrors measure(Survey *survey, const Rows *rows, int64_t *winners) {
    Map *map = survey->map;
    const Lattice *lattice = &map->neighbourhood.lattice;
    double length = 0;
    int64_t torn = 0;
    for (int64_t first = 0; first < rows->count; first += survey->block_rows) {
        const Range block = {first, min64(survey->block_rows, rows->count - first)};
        load_rows(survey, rows, block);
        find_two_nearest(survey, block.count);
        settle_winners(survey, rows, block);
        kohonen_distances(map, METRIC_EUCLIDEAN, rows, block, survey->winners, survey->lengths);
        for (int64_t row = 0; row < block.count; row++) {
            const int64_t winner = survey->winners[row];
            const int64_t next = survey->agreed[survey->agreed[0][row].index == winner][row].index;
            length += survey->lengths[row];
            torn += !lattice_adjacent(lattice, winner, next);
        }
        if (winners)
            memcpy(winners + first, survey->winners, (size_t)block.count * sizeof *winners);
    }
    return (MapErrors){length / (double)rows->count,
                       lattice->nodes > 1 ? share_of(torn, rows->count) : NAN};
}

Status kohonen_errors(Map *map, const Rows *rows, MapErrors *errors, int64_t *winners) {
    Arena arena = {0};
    Survey survey;
    const Status status =
        transport_agree(map->setup.transport, create_survey(map, rows->count, &arena, &survey));
    if (status == PNSIM_OK)
        *errors = measure(&survey, rows, winners);
    arena_free(&arena);
    return status;
}
