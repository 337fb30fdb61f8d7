#include "kernels/prototypes_sieve.h"

#include <string.h>

/* Measured on AVX-512. They decide speed alone. */
enum {
    FEWEST_INPUTS = 128,
    FEWEST_PROTOTYPES = 1024,
    FEWEST_ROWS = 2048,
    FEWEST_PAIRS = 1 << 25,
    CANDIDATE_PRODUCTS = 1000, /* that a scan does in the time of a candidate, beyond its inputs */
    MOST_SCANNED_PERCENT = 50,
};

bool sieve_may_pay(const Prototypes *set, int64_t count, int64_t rows) {
    const int64_t inputs = set->shape.inputs;
    return set->packing == PACK_FLOAT && inputs >= FEWEST_INPUTS && inputs <= MOST_SKETCHED &&
           count >= FEWEST_PROTOTYPES && rows >= FEWEST_ROWS && rows >= FEWEST_PAIRS / count;
}

/*
 * Gives what a raw sum of vectors in 16 bits must exceed for the prototype to fire, where their
 * values are off by `error` in all. The sum in float has an error of its own.
 */
static double lowered_threshold(const Sieve *sieve, int64_t prototype, double error) {
    const double margin = 2.2 * error + (double)sieve->set->shape.inputs * 0x1p-23;
    return floor((sieve->set->thresholds[prototype] - margin) * SKETCH_ONE * SKETCH_ONE);
}

static void copy_in_16_bits(const Sieve *sieve, const Word *vectors, int count, int16_t *copies) {
    const int64_t inputs = sieve->set->shape.inputs;
    for (int at = 0; at < count; at++, vectors += inputs, copies += sieve->copy_length) {
        for (int64_t input = 0; input < inputs; input++)
            copies[input] = (int16_t)lrintf(vectors[input].real * SKETCH_ONE);
        memset(copies + inputs, 0, (size_t)(sieve->copy_length - inputs) * sizeof *copies);
    }
}

static bool sketch_prototypes(Sieve *sieve, Word *weights) {
    const int64_t inputs = sieve->set->shape.inputs;
    const double error = sketch_error(&sieve->sketcher);
    for (int64_t first = 0; first < sieve->count; first += BLOCK_ROWS) {
        const int count = (int)min64(BLOCK_ROWS, sieve->count - first);
        for (int row = 0; row < count; row++)
            prototypes_get_weights(sieve->set, first + row, weights + row * inputs);
        if (!sketch_rows(&sieve->sketcher, weights, count, &sieve->sketches))
            return false;
        copy_in_16_bits(sieve, weights, count,
                        sieve->prototype_copies + first * sieve->copy_length);
        for (int row = 0; row < count; row++) {
            prototypes_copy_row(&sieve->sketches, first + row, row);
            prototypes_set_threshold(&sieve->sketches, first + row,
                                     lowered_threshold(sieve, first + row, error));
        }
    }
    return true;
}

static Status fit(Sieve *sieve, Isa isa, Arena *arena, Arena *scratch) {
    const int64_t inputs = sieve->set->shape.inputs;
    sieve->copy_length = round_up(inputs, DOT_MULTIPLE);
    if (!sieve->row_copies) {
        TRY(sketcher_create(inputs, isa, arena, &sieve->sketcher));
        TRY(prototypes_create(sketch_shape(&sieve->sketcher), isa, arena, &sieve->sketches));
        TRY(ARENA_NEW(arena, sieve->row_copies, SIEVE_ROWS * sieve->copy_length));
    }
    TRY(prototypes_reserve(&sieve->sketches, sieve->count, arena));
    TRY(ARENA_RESIZE(arena, sieve->candidates, SIEVE_BLOCKS * sieve->count));
    TRY(ARENA_RESIZE(arena, sieve->prototype_copies, sieve->count * sieve->copy_length));
    Word *weights;
    TRY(ARENA_NEW(scratch, weights, BLOCK_ROWS * inputs));
    TRY(sketcher_fit(&sieve->sketcher, sieve->set, sieve->count, scratch));
    sieve->is_useful = sketch_prototypes(sieve, weights);
    return PNSIM_OK;
}

Status sieve_fit(Sieve *sieve, Prototypes *set, int64_t count, Isa isa, Arena *arena) {
    sieve->is_useful = false;
    sieve->set = set;
    sieve->count = count;
    Arena scratch = {0};
    const Status status = fit(sieve, isa, arena, &scratch);
    arena_free(&scratch);
    return status;
}

typedef struct {
    uint64_t *candidates; /* of one block */
    int64_t found;
} Sifting;

static void on_candidate(void *context, int row, int64_t prototype, double sum) {
    (void)sum;
    Sifting *sifting = context;
    sifting->candidates[prototype] |= UINT64_C(1) << row;
    sifting->found++;
}

static bool find_candidates(Sieve *sieve, const Word *rows, int count) {
    const int64_t inputs = sieve->set->shape.inputs;
    memset(sieve->candidates, 0, (size_t)(SIEVE_BLOCKS * sieve->count) * sizeof(uint64_t));
    Sifting sifting = {.candidates = sieve->candidates};
    for (int first = 0; first < count; first += BLOCK_ROWS, sifting.candidates += sieve->count) {
        const int part = (int)min64(BLOCK_ROWS, count - first);
        if (!sketch_rows(&sieve->sketcher, rows + first * inputs, part, &sieve->sketches))
            return false;
        copy_in_16_bits(sieve, rows + first * inputs, part,
                        sieve->row_copies + first * sieve->copy_length);
        prototypes_scan(&sieve->sketches,
                        &(Scan){{0, sieve->count}, {0, part}, on_candidate, &sifting});
        if (sifting.found * (CANDIDATE_PRODUCTS + 2 * inputs) >
            (first + BLOCK_ROWS) * sieve->count * inputs)
            return sieve->is_useful = false;
    }
    return true;
}

/* Adds to `kept` the prototype's candidates that the copies cannot rule out. */
static void check_candidates(const Sieve *sieve, int64_t prototype, uint64_t kept[SIEVE_BLOCKS]) {
    const int64_t length = sieve->copy_length;
    const int16_t *weights = sieve->prototype_copies + prototype * length;
    const double threshold = lowered_threshold(sieve, prototype, sketch_rounding_error(length));
    for (int64_t block = 0; block < SIEVE_BLOCKS; block++)
        for (uint64_t rows = sieve->candidates[block * sieve->count + prototype] & ~kept[block];
             rows; rows &= rows - 1) {
            const int row = __builtin_ctzll(rows);
            const int16_t *inputs = sieve->row_copies + (block * BLOCK_ROWS + row) * length;
            if (sieve->set->kernel->dot(inputs, weights, length) > threshold)
                kept[block] |= UINT64_C(1) << row;
        }
}

/* Some of the sieve's rows, gathered in the set's block. */
typedef struct {
    const Word *rows;
    Fired *fired;
    void *context;
    int places[SIEVE_ROWS], first;
} Gathering;

static void on_firing(void *context, int row, int64_t prototype, double sum) {
    const Gathering *gathering = context;
    gathering->fired(gathering->context, gathering->places[gathering->first + row], prototype, sum);
}

/* Gives the number of rows that it took. */
static int scan_tile(Sieve *sieve, Range tile, Gathering *gathering) {
    uint64_t kept[SIEVE_BLOCKS] = {0};
    for (int64_t prototype = tile.first; prototype < range_end(tile); prototype++)
        check_candidates(sieve, prototype, kept);
    int count = 0;
    for (int block = 0; block < SIEVE_BLOCKS; block++)
        for (uint64_t rows = kept[block]; rows; rows &= rows - 1)
            gathering->places[count++] = block * BLOCK_ROWS + __builtin_ctzll(rows);

    Prototypes *set = sieve->set;
    for (gathering->first = 0; gathering->first < count; gathering->first += BLOCK_ROWS) {
        const int *places = gathering->places + gathering->first;
        const int64_t part = min64(BLOCK_ROWS, count - gathering->first);
        for (int row = 0; row < part; row++)
            prototypes_load_row(set, row, gathering->rows + places[row] * set->shape.inputs);
        prototypes_scan(set, &(Scan){tile, {0, part}, on_firing, gathering});
    }
    return count;
}

bool sieve_scan(Sieve *sieve, const Word *rows, int count, Fired *fired, void *context) {
    if (!sieve->is_useful || !find_candidates(sieve, rows, count))
        return false;
    Gathering gathering = {rows, fired, context, .first = 0};
    const int64_t lanes = sieve->set->kernel->lanes;
    int64_t scanned = 0;
    for (int64_t first = 0; first < sieve->count; first += lanes) {
        const Range tile = {first, min64(lanes, sieve->count - first)};
        scanned += tile.count * scan_tile(sieve, tile, &gathering);
    }
    sieve->is_useful = 100 * scanned <= MOST_SCANNED_PERCENT * sieve->count * SIEVE_ROWS;
    return true;
}
