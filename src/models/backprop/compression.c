/*
 * The exchange of compressed sums. A message is a list of entries, each a header that names a node
 * and a length, and then the rule's own words. Nodes go in bands, so that the longest message fits.
 */
#include <string.h>

#include "models/backprop/gradient.h"

enum { BAND_WORDS = 1 << 20 };

static int64_t most_words(int64_t replicas, int64_t fan_in) {
    return replicas * (1 + SPARSE_WORDS * fan_in);
}

/*
 * The nodes of a tile share cache lines, so a band is whole tiles. Where there are many teams it
 * may be less, so that a message needs no more room than two tiles of each of a team's own sums.
 */
static int64_t band_nodes(int64_t replicas, int teams, int64_t fan_in) {
    const int64_t fitting = BAND_WORDS / most_words(replicas, fan_in);
    return fitting >= TILE ? fitting / TILE * TILE : max64(fitting, max64(TILE / teams, 1));
}

/* For nodes of `fan_in` weights, or fewer. */
static int64_t message_room(int64_t replicas, int teams, int64_t fan_in) {
    return max64(BAND_WORDS, band_nodes(replicas, teams, fan_in) * most_words(replicas, fan_in));
}

double compression_bytes(int64_t replicas, int teams, int64_t fan_in) {
    return (double)(message_room(replicas, teams, fan_in) + fan_in) * sizeof(Sum);
}

Status compression_create(Adder *adder, int64_t fan_in, Arena *arena) {
    const int teams = adder->layout.count;
    TRY(ARENA_NEW(arena, adder->scratch, fan_in));
    TRY(ARENA_NEW(arena, adder->starts, teams + 1));
    adder->message_room = message_room(adder->config->backprop.replicas, teams, fan_in);
    return ARENA_NEW(arena, adder->message, adder->message_room);
}

/*
 * A bit for each node of `node`'s tile that has a sum above `size`. This reads memory in order,
 * and so is several times as quick as a pass over each node.
 */
static unsigned nodes_above(const Matrix *sums, int64_t node, Sum size) {
    const void *tile = matrix_cell(sums, node / TILE * TILE, 0);
    const int64_t cells = sums->held.inputs.count * TILE;
    uint64_t margins[TILE] = {0}; /* the top bit is set once one has been negative */
    if (sums->cell_bytes == sizeof(float))
        for (const Word *cell = tile; cell < (const Word *)tile + cells; cell += TILE)
            for (int lane = 0; lane < TILE; lane++)
                margins[lane] |= (uint64_t)(size - (cell[lane].raw & INT32_MAX));
    else
        for (const uint64_t *cell = tile; cell < (const uint64_t *)tile + cells; cell += TILE)
            _Pragma("GCC unroll 16") for (int lane = 0; lane < TILE; lane++) margins[lane] |=
                ((uint64_t)size - cell[lane]) | ((uint64_t)size + cell[lane]);
    unsigned above = 0;
    for (int lane = 0; lane < TILE; lane++)
        above |= (unsigned)(margins[lane] >> 63) << lane;
    return above;
}

/* Writes the entries of one of this team's replicas, and returns their length. */
static int64_t compress(Adder *adder, LayerSums sums, int64_t own, Range band, int64_t *message) {
    const int64_t replicas = adder->config->backprop.replicas;
    const int64_t replica = adder->layout.replicas.first + own;
    const int64_t limit = SUM_LIMIT / replicas;
    const GradientRule *rule = adder->rule;
    const Matrix *held = &sums.replicas[own];
    unsigned may_send = ~0U;
    int64_t length = 0;
    for (int64_t node = band.first; node < range_end(band); node++) {
        if (rule->threshold && (node == band.first || node % TILE == 0))
            may_send =
                nodes_above(held, node, min64(rule->threshold(&adder->config->backprop), limit));
        if (!(may_send >> node % TILE & 1))
            continue;
        const int64_t words = rule->choose(adder, sum_row(held, node, limit), &message[length + 1]);
        if (words == 0)
            continue;
        message[length] = node << 32 | words;
        length += 1 + words;
        if (rule->threshold)
            event_log_add(adder->events, (Event){sums.presentation, sums.stream,
                                                 (int32_t)(node * replicas + replica),
                                                 (int32_t)(words / SPARSE_WORDS)});
    }
    return length;
}

/* This team's entries, which lie at the start of the message, join all others. Gives the length. */
static int64_t pass_round(Adder *adder, int64_t own_length) {
    const int teams = adder->layout.count, team = adder->layout.index;
    int64_t *starts = adder->starts;
    starts[team + 1] = own_length;
    transport_share_equal(adder->reducer.transport, starts + 1, sizeof *starts);
    for (int other = 0; other < teams; other++)
        starts[other + 1] += starts[other];
    memmove(&adder->message[starts[team]], adder->message, (size_t)own_length * sizeof(int64_t));
    all_gather(&adder->reducer, adder->message, starts);
    return starts[teams];
}

static void add_up_band(Adder *adder, LayerSums sums, Range band) {
    int64_t length = 0;
    for (int64_t own = 0; own < adder->layout.replicas.count; own++)
        length += compress(adder, sums, own, band, &adder->message[length]);
    length = pass_round(adder, length);

    for (const int64_t *entry = adder->message; entry < adder->message + length;) {
        const int64_t node = *entry >> 32, words = *entry & INT32_MAX;
        adder->rule->add(sum_row(sums.total, node, INT64_MAX), entry + 1, words);
        entry += 1 + words;
    }
}

void add_up_compressed(Adder *adder, LayerSums sums) {
    const Area held = sums.total->held;
    const int64_t band =
        band_nodes(adder->config->backprop.replicas, adder->layout.count, held.inputs.count);
    memset(sums.total->cells, 0, (size_t)matrix_bytes(sums.total));
    for (int64_t first = held.nodes.first; first < range_end(held.nodes); first += band)
        add_up_band(adder, sums, range_overlap(held.nodes, (Range){first, band}));
}

void sparse_add(SumRow total, const int64_t *words, int64_t count) {
    for (int64_t word = 0; word < count; word += SPARSE_WORDS)
        sum_add(total, words[word], words[word + 1]);
}
