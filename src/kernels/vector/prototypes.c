/*
 * A lane is a prototype. One pass over a tile's weights keeps a patch of sums in registers, for
 * several rows at once, and only a patch in which something fires is looked at lane by lane.
 */
#include "kernels/prototypes.h"
#include "kernels/vector/prototypes_ops.h"

enum {
    ACROSS = 2, /* vectors in a tile */
    DOWN = VECTOR_BYTES == 64 ? 8 : 4,
    TILE = ACROSS * LANES_32,
};

typedef struct {
    I32 sums[DOWN][ACROSS];
    F32 reals[DOWN][ACROSS]; /* apart, since GCC spills a sum that changes type in a loop */
} Patch;

/*
 * Unsigned pairs overflow both the signed multiplier and the lane. So a row takes two lines of a
 * patch: one for its values halved, and one for their lowest bits.
 */
VECTOR_INLINE int lines_per_row(Packing packing) {
    return packing == PACK_UNSIGNED_PAIRS ? 2 : 1;
}

VECTOR_INLINE I32 line_inputs(Packing packing, int64_t line, uint32_t cell) {
    const U16 inputs = (U16)i32_all((int32_t)cell);
    if (packing != PACK_UNSIGNED_PAIRS)
        return (I32)inputs;
    if (line % 2)
        return (I32)(inputs & 1);
    return (I32)(inputs >> 1);
}

VECTOR_INLINE I32 accumulate(Packing packing, I32 sums, I32 inputs, I32 weights) {
    switch (packing) {
#ifdef VECTOR_ICE_LAKE
    case PACK_BYTES:
        return accumulate_bytes(sums, weights, inputs);
    case PACK_UNSIGNED_BYTES:
        return accumulate_bytes(sums, inputs, weights);
#endif
    case PACK_BITS:
        return tally_bits(sums, inputs ^ weights);
    default:
        return i16_accumulate_pairs(sums, (I16)inputs, (I16)weights);
    }
}

VECTOR_INLINE void add_cells(const Prototypes *set, Packing packing, int64_t tile, int first_row,
                             Range cells, Patch *patch) {
    const I32 *weights = (const I32 *)(set->weights + tile * set->cells);
    for (int64_t cell = cells.first; cell < range_end(cells); cell++) {
        UNROLLED (line, DOWN) {
            const uint32_t *row = prototypes_row(set, first_row + line / lines_per_row(packing));
            const I32 inputs = line_inputs(packing, line, row[cell]);
            UNROLLED (across, ACROSS) {
                const I32 weight = weights[cell * ACROSS + across];
                I32 *sums = &patch->sums[line][across];
                if (packing == PACK_FLOAT)
                    patch->reals[line][across] += (F32)inputs * (F32)weight;
                else
                    *sums = accumulate(packing, *sums, inputs, weight);
            }
        }
    }
}

VECTOR_INLINE Patch find_sums(const Prototypes *set, Packing packing, int64_t tile, int first_row) {
    const int lines = lines_per_row(packing);
    const bool is_offset = packing != PACK_FLOAT && packing != PACK_PAIRS && packing != PACK_BITS;
    Patch patch;
    UNROLLED (line, DOWN) {
        const uint32_t offset =
            is_offset ? set->offsets[first_row + line / lines][line % lines] : 0;
        UNROLLED (across, ACROSS) {
            patch.sums[line][across] = i32_all((int32_t)offset);
            patch.reals[line][across] = f32_all(0);
        }
    }
    if (packing != PACK_BITS || TALLY_MOST == INT32_MAX) {
        add_cells(set, packing, tile, first_row, (Range){0, set->cells}, &patch);
        return patch;
    }
    for (int64_t cell = 0; cell < set->cells; cell += TALLY_MOST) {
        Patch tally = {0};
        const Range cells = {cell, min64(TALLY_MOST, set->cells - cell)};
        add_cells(set, packing, tile, first_row, cells, &tally);
        UNROLLED (line, DOWN) {
            UNROLLED (across, ACROSS) {
                patch.sums[line][across] += tally_total(tally.sums[line][across]);
            }
        }
    }
    return patch;
}

/* All ones in the lanes that may fire. Unsigned pairs compare half their sum, less 2^30. */
VECTOR_INLINE I32 above_bars(Packing packing, const Patch *patch, int64_t line, int64_t across,
                             I32 bars) {
    if (packing == PACK_FLOAT)
        return patch->reals[line][across] > (F32)bars;
    const I32 sums = patch->sums[line][across];
    if (packing == PACK_UNSIGNED_PAIRS)
        return (I32)((U32)sums + ((U32)patch->sums[line + 1][across] >> 1) - (1U << 30)) > bars;
    return sums > bars;
}

VECTOR_INLINE double exact_sum(const Prototypes *set, Packing packing, const Patch *patch, int line,
                               int lane) {
    const int across = lane / LANES_32, at = lane % LANES_32;
    switch (packing) {
    case PACK_FLOAT:
        return patch->reals[line][across][at];
    case PACK_BITS:
        return 2.0 * patch->sums[line][across][at] - (double)prototypes_bit_offset(set);
    case PACK_UNSIGNED_PAIRS:
        return 2.0 * (uint32_t)patch->sums[line][across][at] + patch->sums[line + 1][across][at];
    default:
        return patch->sums[line][across][at];
    }
}

VECTOR_INLINE I32 bars_of(const Prototypes *set, const Records *records, int64_t tile, int64_t row,
                          int64_t across) {
    return records ? i32_all(records->bars[row].raw) : ((const I32 *)(set->bars + tile))[across];
}

VECTOR_INLINE void report_firings(const Prototypes *set, Packing packing, const Scan *scan,
                                  Records *records, int64_t tile, int row, const Patch *patch) {
    Patch kept; /* indexed at run time, so apart from the one in registers */
    UNROLLED (line, DOWN) {
        UNROLLED (across, ACROSS) {
            if (packing == PACK_FLOAT)
                kept.reals[line][across] = patch->reals[line][across];
            else
                kept.sums[line][across] = patch->sums[line][across];
        }
    }
    for (int line = 0; line < DOWN; line += lines_per_row(packing), row++) {
        const I32 bars[] = {bars_of(set, records, tile, row, 0),
                            bars_of(set, records, tile, row, 1)};
        uint32_t lanes = lane_signs(above_bars(packing, &kept, line, 0, bars[0])) |
                         lane_signs(above_bars(packing, &kept, line, 1, bars[1])) << LANES_32;
        for (; lanes && within(scan->rows, row); lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            if (within(scan->prototypes, tile + lane))
                prototypes_report(set, scan, records, row, tile + lane,
                                  exact_sum(set, packing, &kept, line, lane));
        }
    }
}

VECTOR_INLINE void scan_patch(const Prototypes *set, Packing packing, const Scan *scan,
                              Records *records, int64_t tile, int first_row) {
    const int lines = lines_per_row(packing), rows = DOWN / lines;
    const Patch patch = find_sums(set, packing, tile, first_row);
    I32 any = {0};
    UNROLLED (row, rows) {
        UNROLLED (across, ACROSS) {
            any |= above_bars(packing, &patch, row * lines, across,
                              bars_of(set, records, tile, first_row + row, across));
        }
    }
    if (lane_signs(any))
        report_firings(set, packing, scan, records, tile, first_row, &patch);
}

VECTOR_INLINE void scan_tiles(const Prototypes *set, Packing packing, const Scan *scan,
                              Records *records) {
    const int rows = DOWN / lines_per_row(packing);
    const Range prototypes = scan->prototypes;
    for (int64_t tile = prototypes.first / TILE * TILE; tile < range_end(prototypes); tile += TILE)
        for (int row = (int)scan->rows.first / rows * rows; row < range_end(scan->rows);
             row += rows)
            scan_patch(set, packing, scan, records, tile, row);
}

/* The packing is a constant in each call, so that each gets loops of its own. */
VECTOR_INLINE void scan_packed(const Prototypes *set, const Scan *scan, Records *records) {
    if (set->packing == PACK_FLOAT)
        scan_tiles(set, PACK_FLOAT, scan, records);
    else if (set->packing == PACK_BITS)
        scan_tiles(set, PACK_BITS, scan, records);
    else if (set->packing == PACK_UNSIGNED_PAIRS)
        scan_tiles(set, PACK_UNSIGNED_PAIRS, scan, records);
    else if (MULTIPLIES_BYTES && set->packing == PACK_BYTES)
        scan_tiles(set, PACK_BYTES, scan, records);
    else if (MULTIPLIES_BYTES && set->packing == PACK_UNSIGNED_BYTES)
        scan_tiles(set, PACK_UNSIGNED_BYTES, scan, records);
    else
        scan_tiles(set, PACK_PAIRS, scan, records);
}

/* Likewise, so that training's loops never ask for records. */
static void scan_all(const Prototypes *set, const Scan *scan, Records *records) {
    if (records)
        scan_packed(set, scan, records);
    else
        scan_packed(set, scan, NULL);
}

typedef int8_t NarrowBytes VECTOR_OF(LANES_32);

/* Stores the values of the inputs from `first` on. */
VECTOR_INLINE void pack(Packing packing, I32 values, int64_t first, uint32_t *cells) {
    if (packing == PACK_FLOAT)
        *(I32 *)(cells + first) = values;
    else if (packing == PACK_BITS)
        cells[first / 32] = (first % 32 ? cells[first / 32] : 0) | lane_signs(values) << first % 32;
    else if (MULTIPLIES_BYTES && (packing == PACK_BYTES || packing == PACK_UNSIGNED_BYTES))
        *(NarrowBytes *)(cells + first / 4) = __builtin_convertvector(values, NarrowBytes);
    else
        *(HalfI16 *)(cells + first / 2) = __builtin_convertvector(values, HalfI16);
}

static uint32_t total_of(U32 lanes) {
    uint32_t total = 0;
    for (int lane = 0; lane < LANES_32; lane++)
        total += lanes[lane];
    return total;
}

static void load_row(Prototypes *set, int row, const Word *inputs) {
    const Packing packing = set->packing;
    const int64_t count = set->shape.inputs;
    uint32_t *cells = prototypes_row(set, row);
    U32 halves = {0}, odd = {0};
    for (int64_t first = 0; first < count; first += LANES_32) {
        I32 values;
        if (first + LANES_32 <= count) {
            values = *(const I32 *)(inputs + first);
        } else {
            Word last[LANES_32] = {0};
            memcpy(last, inputs + first, (size_t)(count - first) * sizeof *last);
            values = *(const I32 *)last;
        }
        pack(packing, values, first, cells);
        halves += (U32)(values >> 1);
        odd += (U32)values & 1;
    }

    /* Flipping its top bit takes half the range from an unsigned weight, and adds it to a signed.
     */
    uint32_t *offsets = set->offsets[row];
    if (packing == PACK_UNSIGNED_PAIRS) {
        offsets[0] = total_of(halves) << 15;
        offsets[1] = total_of(odd) << 15;
    } else if (packing == PACK_BYTES || packing == PACK_UNSIGNED_BYTES) {
        const uint32_t offset = total_of(2 * halves + odd) << 7;
        offsets[0] = packing == PACK_BYTES ? -offset : offset;
    }
}

static int32_t dot(const int16_t *a, const int16_t *b, int64_t length) {
    I32 sums = {0};
    for (int64_t at = 0; at < length; at += (int64_t)2 * LANES_32)
        sums += i16_multiply_pairs(*(const I16 *)(a + at), *(const I16 *)(b + at));
    return (int32_t)total_of((U32)sums);
}

const PrototypeKernel ISA_SYMBOL(prototype_kernel) = {
    .lanes = TILE,
    .multiplies_bytes = MULTIPLIES_BYTES,
    .load_row = load_row,
    .scan = scan_all,
    .dot = dot,
};
