/* This stores the prototypes. Their sums are in prototypes_plain.c and vector/prototypes.c. */
#include "kernels/prototypes.h"

#include <string.h>

#include "base/hash.h"

/* A kernel may pack a whole vector past the end of a row. */
enum { SPARE_CELLS = 16 };

static const struct {
    int bits;
    uint32_t flip;
} layouts[] = {
    [PACK_PLAIN] = {32, 0},         [PACK_FLOAT] = {32, 0},
    [PACK_PAIRS] = {16, 0},         [PACK_UNSIGNED_PAIRS] = {16, 0x80008000},
    [PACK_BYTES] = {8, 0x80808080}, [PACK_UNSIGNED_BYTES] = {8, 0x80808080},
    [PACK_BITS] = {1, UINT32_MAX},
};

/* The values of a unit vector stop at 1, whatever whole bits the format has. */
static Packing narrowest_packing(PrototypeShape shape, const PrototypeKernel *kernel) {
    const Format format = shape.format;
    if (shape.bipolar)
        return PACK_BITS;
    if (format.is_float)
        return PACK_FLOAT;
    const int bits = format.is_signed + (format.whole > 0) + format.fraction;
    if (bits <= 8 && kernel->multiplies_bytes)
        return format.is_signed ? PACK_BYTES : PACK_UNSIGNED_BYTES;
    if (bits < 16 + format.is_signed)
        return PACK_PAIRS;
    return bits == 16 ? PACK_UNSIGNED_PAIRS : PACK_PLAIN;
}

static Prototypes lay_out(PrototypeShape shape, Isa isa) {
    const PrototypeKernel *vector = ISA_PICK(prototype_kernel, isa);
    const Packing packing = isa == ISA_PLAIN ? PACK_PLAIN : narrowest_packing(shape, vector);
    const int64_t cells = divide_up(shape.inputs, 32 / layouts[packing].bits);
    return (Prototypes){
        .shape = shape,
        .kernel = packing == PACK_PLAIN ? &prototype_kernel_plain : vector,
        .packing = packing,
        .cells = cells,
        .flip = layouts[packing].flip,
        .stride = cells + SPARE_CELLS,
    };
}

Status prototypes_create(PrototypeShape shape, Isa isa, Arena *arena, Prototypes *set) {
    *set = lay_out(shape, isa);
    return ARENA_NEW(arena, set->block, BLOCK_ROWS * set->stride);
}

double prototypes_bytes(PrototypeShape shape, Isa isa, int64_t capacity) {
    const Prototypes set = lay_out(shape, isa);
    return 4 * (double)set.stride * (double)(BLOCK_ROWS + round_up(capacity, set.kernel->lanes));
}

Status prototypes_reserve(Prototypes *set, int64_t capacity, Arena *arena) {
    capacity = round_up(capacity, set->kernel->lanes);
    if (capacity <= set->capacity)
        return PNSIM_OK;
    const size_t bytes_each = (size_t)set->cells * sizeof *set->weights;
    TRY(arena_resize(arena, &set->weights, capacity, bytes_each));
    TRY(ARENA_RESIZE(arena, set->thresholds, capacity));
    TRY(ARENA_RESIZE(arena, set->bars, capacity));
    TRY(ARENA_RESIZE(arena, set->is_lost, capacity));
    memset(set->is_lost + set->capacity, false, (size_t)(capacity - set->capacity));

    /* A tile is scanned whole, so its empty lanes hold prototypes that never fire. */
    memset(set->weights + set->capacity * set->cells, 0,
           (size_t)(capacity - set->capacity) * bytes_each);
    for (; set->capacity < capacity; set->capacity++)
        prototypes_set_threshold(set, set->capacity, INFINITY);
    return PNSIM_OK;
}

void prototypes_load_row(Prototypes *set, int row, const Word *inputs) {
    set->kernel->load_row(set, row, inputs);
}

uint64_t prototypes_hash_row(const Prototypes *set, int row) {
    const uint32_t *cells = prototypes_row(set, row);
    uint64_t hash = 0;
    for (int64_t cell = 0; cell < set->cells; cell++)
        hash += hash_term(cell, cells[cell]);
    return hash;
}

/* A prototype's further cells follow at steps of the kernel's lanes. */
static uint32_t *first_cell(const Prototypes *set, int64_t prototype) {
    const int64_t lane = prototype % set->kernel->lanes;
    return set->weights + (prototype - lane) * set->cells + lane;
}

void prototypes_copy_row(Prototypes *set, int64_t prototype, int row) {
    const uint32_t *cells = prototypes_row(set, row);
    uint32_t *weights = first_cell(set, prototype);
    for (int64_t cell = 0; cell < set->cells; cell++)
        weights[cell * set->kernel->lanes] = cells[cell] ^ set->flip;
}

bool prototypes_equal_row(const Prototypes *set, int64_t prototype, int row) {
    const uint32_t *cells = prototypes_row(set, row), *weights = first_cell(set, prototype);
    for (int64_t cell = 0; cell < set->cells; cell++)
        if (weights[cell * set->kernel->lanes] != (cells[cell] ^ set->flip))
            return false;
    return true;
}

void prototypes_get_weights(const Prototypes *set, int64_t prototype, Word *weights) {
    const int bits = layouts[set->packing].bits;
    const uint32_t *cells = first_cell(set, prototype);
    for (int64_t input = 0; input < set->shape.inputs; input++) {
        const int64_t place = input * bits;
        const uint32_t cell = cells[place / 32 * set->kernel->lanes] ^ set->flip;
        const uint32_t at_top = cell << (32 - bits - place % 32);
        const int32_t value = set->shape.format.is_signed ? (int32_t)at_top >> (32 - bits)
                                                          : (int32_t)(at_top >> (32 - bits));
        weights[input].raw = set->packing == PACK_BITS ? value | 1 : value;
    }
}

void prototypes_set_threshold(Prototypes *set, int64_t prototype, double threshold) {
    set->thresholds[prototype] = threshold;
    set->bars[prototype] = prototypes_bar(set, threshold);
}

static void run_scan(const Prototypes *set, const Scan *scan, Records *records) {
    if (scan->prototypes.count > 0 && scan->rows.count > 0)
        set->kernel->scan(set, scan, records);
}

void prototypes_scan(const Prototypes *set, const Scan *scan) {
    run_scan(set, scan, NULL);
}

void prototypes_scan_nearest(const Prototypes *set, const Scan *scan) {
    Records records;
    for (int row = 0; row < BLOCK_ROWS; row++) {
        records.sums[row] = within(scan->rows, row) ? -INFINITY : INFINITY;
        records.bars[row] = prototypes_bar(set, records.sums[row]);
    }
    run_scan(set, scan, &records);
}
