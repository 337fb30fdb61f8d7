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

static int64_t message_room(int64_t replicas, int64_t fan_in) {
    return max64(BAND_WORDS, most_words(replicas, fan_in));
}

static int64_t totals_room(int64_t replicas, int64_t fan_in) {
    return message_room(replicas, fan_in) / replicas / SPARSE_WORDS;
}

double compression_bytes(int64_t replicas, int64_t fan_in) {
    return (double)(message_room(replicas, fan_in) + totals_room(replicas, fan_in) + 2 * fan_in) *
           sizeof(Sum);
}

Status compression_create(Adder *adder, int64_t fan_in, Arena *arena) {
    const int64_t replicas = adder->config->backprop.replicas;
    TRY(ARENA_NEW(arena, adder->row, fan_in));
    TRY(ARENA_NEW(arena, adder->scratch, fan_in));
    TRY(ARENA_NEW(arena, adder->totals, totals_room(replicas, fan_in)));
    TRY(ARENA_NEW(arena, adder->starts, adder->layout.count + 1));
    return ARENA_NEW(arena, adder->message, message_room(replicas, fan_in));
}

static SumRow row_of(const Matrix *matrix, Sum *sums) {
    return (SumRow){sums, matrix->held.inputs.count, matrix->cell_bytes == sizeof(float)};
}

/* Integers saturate at `limit`, so that what is held back can never make a total wrap. */
static void load_row(const Matrix *matrix, int64_t node, int64_t limit, SumRow row) {
    const void *cells = matrix_cell(matrix, node, 0);
    for (int64_t input = 0; input < row.count; input++)
        row.sums[input] = row.is_float
                              ? sum_of_real(((const float *)cells)[input * TILE])
                              : clamp64(((const int64_t *)cells)[input * TILE], -limit, limit);
}

static void store_row(Matrix *matrix, int64_t node, SumRow row) {
    void *cells = matrix_cell(matrix, node, 0);
    for (int64_t input = 0; input < row.count; input++)
        if (row.is_float)
            ((float *)cells)[input * TILE] = sum_real(row.sums[input]);
        else
            ((int64_t *)cells)[input * TILE] = row.sums[input];
}

/* Writes the entries of one of this team's replicas, and returns their length. */
static int64_t compress(Adder *adder, LayerSums sums, int64_t own, Range band, int64_t *message) {
    const int64_t replicas = adder->config->backprop.replicas;
    const int64_t replica = adder->layout.replicas.first + own;
    const SumRow held = row_of(sums.total, adder->row);
    int64_t length = 0;
    for (int64_t node = band.first; node < range_end(band); node++) {
        load_row(&sums.replicas[own], node, (INT64_C(1) << 62) / replicas, held);
        const int64_t words = adder->rule->choose(adder, held, &message[length + 1]);
        store_row(&sums.replicas[own], node, held);
        if (words == 0)
            continue;
        message[length] = node << 32 | words;
        length += 1 + words;
        if (adder->rule->is_logged)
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
    const int64_t fan_in = sums.total->held.inputs.count;
    int64_t length = 0;
    for (int64_t own = 0; own < adder->layout.replicas.count; own++)
        length += compress(adder, sums, own, band, &adder->message[length]);
    length = pass_round(adder, length);

    memset(adder->totals, 0, (size_t)(band.count * fan_in) * sizeof(Sum));
    for (const int64_t *entry = adder->message; entry < adder->message + length;) {
        const int64_t place = (*entry >> 32) - band.first, words = *entry & INT32_MAX;
        adder->rule->add(row_of(sums.total, &adder->totals[place * fan_in]), entry + 1, words);
        entry += 1 + words;
    }
    for (int64_t place = 0; place < band.count; place++)
        store_row(sums.total, band.first + place,
                  row_of(sums.total, &adder->totals[place * fan_in]));
}

void add_up_compressed(Adder *adder, LayerSums sums) {
    const Area held = sums.total->held;
    const int64_t band =
        max64(1, BAND_WORDS / most_words(adder->config->backprop.replicas, held.inputs.count));
    for (int64_t first = held.nodes.first; first < range_end(held.nodes); first += band)
        add_up_band(adder, sums, range_overlap(held.nodes, (Range){first, band}));
}

void sparse_add(SumRow total, const int64_t *words, int64_t count) {
    for (int64_t word = 0; word < count; word += SPARSE_WORDS)
        sum_add(total, words[word], words[word + 1]);
}
