/* These measure the distances from inputs to a panel of nodes, each in a 32-bit lane. */
#ifndef KERNELS_VECTOR_CODEBOOK_DISTANCE_H
#define KERNELS_VECTOR_CODEBOOK_DISTANCE_H

#include "kernels/vector/codebook_tile.h"

enum { SCANNED = VECTOR_BYTES == 64 ? MOST_SCANNED : 2 };

/* These are constants at every use, so that each kind of distance gets loops of its own. */
typedef struct {
    Metric metric;
    bool is_float;
    int64_t cells; /* of a node; a constant only where there are few */
} Measure;

typedef struct {
    U32 vectors[PANEL_VECTORS];
} PanelDistances;

VECTOR_INLINE U32 add_real(Metric metric, U32 sums, F32 gap) {
    if (metric == METRIC_EUCLIDEAN)
        return (U32)((F32)sums + gap * gap);
    const I32 size = (I32)gap & INT32_MAX;
    return metric == METRIC_MANHATTAN ? (U32)((F32)sums + (F32)size)
                                      : (U32)i32_max((I32)sums, size);
}

/* Euclidean gaps must be coarse, and may be negative. */
VECTOR_INLINE U32 add_gaps(Metric metric, U32 sums, U16 gaps) {
    if (metric == METRIC_EUCLIDEAN)
        return (U32)i16_accumulate_pairs((I32)sums, (I16)gaps, (I16)gaps);
    if (metric == METRIC_CHESSBOARD)
        return (U32)u16_max((U16)sums, gaps);
    /* The instruction adds signed pairs, so each gap goes in 2^15 too low. */
    return (U32)i16_accumulate_pairs((I32)sums, (I16)(gaps ^ 0x8000), i16_all(1));
}

VECTOR_INLINE U32 add_cell(Measure measure, U32 sums, U32 input, U32 weights, int coarse_shift) {
    if (measure.is_float)
        return add_real(measure.metric, sums, (F32)input - (F32)weights);
    if (measure.metric == METRIC_EUCLIDEAN)
        return add_gaps(measure.metric, sums,
                        u16_shift_right((U16)weights, coarse_shift) - (U16)input);
    return add_gaps(measure.metric, sums, u16_gap((U16)input, (U16)weights));
}

VECTOR_INLINE U32 finish(Measure measure, U32 sums) {
    if (measure.is_float || measure.metric == METRIC_EUCLIDEAN)
        return sums;
    if (measure.metric == METRIC_CHESSBOARD)
        return (U32)u16_max((U16)(sums >> 16), (U16)(sums & 0xffff));
    return sums + (uint32_t)(measure.cells << 16);
}

VECTOR_INLINE void prefetch_ahead(const Codebook *book, const U32 *line) {
    __builtin_prefetch((const char *)line + (book->backward ? -1 : 1) * book->fetch_ahead, 0, 2);
}

/* Measures for up to SCANNED inputs. Lanes that hold no node get the greatest distance. */
VECTOR_INLINE void measure_panel(const Codebook *book, Measure measure, int64_t panel, int inputs,
                                 PanelDistances *distances) {
    const U32 *weights = (const U32 *)book->cells + panel * measure.cells * PANEL_VECTORS;
    U32 sums[SCANNED][PANEL_VECTORS] = {0};
    _Pragma("GCC unroll 2") for (int64_t cell = 0; cell < measure.cells; cell++) {
        if (inputs > 1 && book->fetch_ahead) {
            UNROLLED (tile, PANEL_TILES)
                prefetch_ahead(book, weights + (tile * measure.cells + cell) * TILE_VECTORS);
        }
        UNROLLED (v, PANEL_VECTORS) {
            const U32 cells = weights[vector_start(measure.cells, v) + cell * TILE_VECTORS];
            UNROLLED (i, inputs) {
                const U32 input = u32_all(book->scanned[i][cell]);
                sums[i][v] = add_cell(measure, sums[i][v], input, cells, book->coarse_shift);
            }
        }
    }
    uint64_t vacant = 0;
    if (__builtin_expect(panel >= book->full_panels, 0))
        memcpy(&vacant, book->vacant + panel * PANEL_TILES, PANEL_TILES * sizeof *book->vacant);
    UNROLLED (i, inputs) {
        UNROLLED (v, PANEL_VECTORS) {
            distances[i].vectors[v] = finish(measure, sums[i][v]);
            if (__builtin_expect(vacant != 0, 0))
                distances[i].vectors[v] |= lanes_of_bits(vacant >> v * LANES_32);
        }
    }
}

/* These are exact sums of squares, with each gap split into a high and a low byte. */
typedef struct {
    I32 highs, mixed, lows;
} Squares;

VECTOR_INLINE Squares square_gaps(const Codebook *book, Measure measure, int64_t vector) {
    const U16 *weights = (const U16 *)book->cells + vector_start(measure.cells, vector);
    Squares sums = {0};
    for (int64_t cell = 0; cell < measure.cells; cell++) {
        const U16 gap =
            u16_gap((U16)u32_all(book->packed_input[cell]), weights[cell * TILE_VECTORS]);
        const I16 high = (I16)(gap >> 8), low = (I16)(gap & 0xff);
        sums.highs = i16_accumulate_pairs(sums.highs, high, high);
        sums.mixed = i16_accumulate_pairs(sums.mixed, high, low);
        sums.lows = i16_accumulate_pairs(sums.lows, low, low);
    }
    return sums;
}

VECTOR_INLINE uint64_t exact_distance(const Squares *sums, int lane) {
    return ((uint64_t)(uint32_t)sums->highs[lane] << 16) +
           ((uint64_t)(uint32_t)sums->mixed[lane] << 9) + (uint32_t)sums->lows[lane];
}

#endif
