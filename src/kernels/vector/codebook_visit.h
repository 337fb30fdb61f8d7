/*
 * The searches that go tile by tile share the bound from a tile's box, and their use of the
 * distances of a tile that is visited.
 */
#ifndef KERNELS_VECTOR_CODEBOOK_VISIT_H
#define KERNELS_VECTOR_CODEBOOK_VISIT_H

#include "kernels/vector/codebook_best.h"

enum { FLOAT_INFINITY_BITS = 0x7f800000 };

/* A comparison with a NaN fails, which leaves no gap. */
VECTOR_INLINE U32 add_box(Measure measure, U32 sums, U32 input, const U32 *box, int coarse_shift) {
    if (measure.is_float) {
        const F32 below = (F32)box[0] - (F32)input, above = (F32)input - (F32)box[1];
        return add_real(measure.metric, sums,
                        (F32)(((I32)below & (below > 0)) | ((I32)above & (above > 0))));
    }
    const U16 gaps = u16_subtract_saturated((U16)box[0], (U16)input) |
                     u16_subtract_saturated((U16)input, (U16)box[1]);
    return add_gaps(measure.metric, sums,
                    measure.metric == METRIC_EUCLIDEAN ? u16_shift_right(gaps, coarse_shift)
                                                       : gaps);
}

VECTOR_INLINE U32 finish_bounds(const Codebook *book, Measure measure, int64_t group, U32 sums) {
    const int64_t tiles = book->tiling.tiles - group * LANES_32;
    U32 bounds = finish(measure, sums);
    if (__builtin_expect(tiles < LANES_32, 0))
        bounds |= (U32)(lane_numbers() >= (int32_t)tiles);
    return bounds;
}

VECTOR_INLINE void bound_pair(const Codebook *book, Measure measure, int64_t group, U32 *bounds) {
    const uint32_t *input = measure.is_float ? book->scanned[0] : book->packed_input;
    U32 sums[2] = {0};
    _Pragma("GCC unroll 2") for (int64_t cell = 0; cell < measure.cells; cell++) {
        UNROLLED (g, 2) {
            const U32 *box = group_boxes(book, measure.cells, group + g) + 2 * cell;
            sums[g] = add_box(measure, sums[g], u32_all(input[cell]), box, book->coarse_shift);
        }
    }
    UNROLLED (g, 2)
        bounds[group + g] = finish_bounds(book, measure, group + g, sums[g]);
}

typedef struct {
    U32 vectors[TILE_VECTORS];
} TileDistances;

/* This is what a search has seen so far. */
typedef struct {
    bool wants_two;
    uint32_t least, second;
    uint32_t limit; /* no node beyond it matters */
    int64_t kept;   /* the visits that found a node within the limit of the time */
} Seen;

VECTOR_INLINE Seen nothing_seen(bool wants_two) {
    return (Seen){wants_two, UINT32_MAX, UINT32_MAX, UINT32_MAX - 1, 0};
}

VECTOR_INLINE uint32_t slots_within(const TileDistances *distances, uint32_t limit) {
    uint64_t slots = 0;
    UNROLLED (v, TILE_VECTORS)
        slots |= u32_lanes_within(distances->vectors[v], u32_all(limit)) << v * LANES_32;
    return (uint32_t)slots;
}

/* The runner-up is ranked by its sum in float, whose rounding may reorder close ones. */
VECTOR_INLINE uint32_t limit_of(const Codebook *book, Measure measure, const Seen *seen) {
    const uint32_t distance = seen->wants_two ? seen->second : seen->least;
    int64_t limit = is_coarse(book, measure) ? doubt_limit(book, distance) : distance;
    if (seen->wants_two && !measure.is_float)
        limit += (limit * (book->shape.inputs + 2) >> FLOAT_SUM_BITS) + 1;
    return (uint32_t)min64(limit, UINT32_MAX - 1);
}

VECTOR_INLINE void take_in(const TileDistances *distances, uint32_t slots, Seen *seen) {
    if (!seen->wants_two) {
        U32 least = u32_all(seen->least);
        UNROLLED (v, TILE_VECTORS)
            least = u32_min(least, distances->vectors[v]);
        seen->least = u32_least_lane(least);
        return;
    }
    for (; slots; slots &= slots - 1) {
        const int slot = __builtin_ctz(slots);
        const uint32_t distance = distances->vectors[slot / LANES_32][slot % LANES_32];
        seen->second = (uint32_t)min64(seen->second, max64(seen->least, distance));
        seen->least = (uint32_t)min64(seen->least, distance);
    }
}

/* ---- These answer from the distances of a tile that has been taken in. ---- */

VECTOR_INLINE void offer_tile(const Codebook *book, Measure measure, int64_t tile,
                              const TileDistances *distances, const Seen *seen, Best *best) {
    const uint32_t slots = slots_within(distances, seen->limit);
    if (is_coarse(book, measure))
        confirm(book, measure, tile * TILE_NODES, slots, best);
    else if (slots)
        offer(book, seen->least, tile * TILE_NODES + __builtin_ctz(slots), best);
}

/* Gives a packed tile's distances, summed in float in the order of the inputs. */
VECTOR_INLINE TileDistances measure_in_float(const Codebook *book, Measure measure, int64_t tile) {
    const U32 *weights = tile_weights(book, measure.cells, tile);
    TileDistances sums = {0};
    for (int64_t cell = 0; cell < measure.cells; cell++) {
        UNROLLED (v, TILE_VECTORS) {
            const U32 gaps = (U32)u16_gap((U16)u32_all(book->packed_input[cell]),
                                          (U16)weights[cell * TILE_VECTORS + v]);
            const F32 first = __builtin_convertvector((I32)(gaps & 0xffff), F32);
            const F32 second = __builtin_convertvector((I32)(gaps >> 16), F32);
            sums.vectors[v] =
                add_real(measure.metric, add_real(measure.metric, sums.vectors[v], first), second);
        }
    }
    return sums;
}

VECTOR_INLINE void rank_node(uint32_t distance, int64_t node, Best two[2]) {
    for (int place = 0; place < 2; place++)
        if (distance < two[place].distance ||
            (distance == two[place].distance && node < two[place].node)) {
            two[1] = two[place];
            two[place] = (Best){distance, node};
            return;
        }
}

VECTOR_INLINE void rank_tile(const Codebook *book, Measure measure, int64_t tile,
                             const TileDistances *distances, const Seen *seen, Best two[2]) {
    uint32_t slots = slots_within(distances, seen->limit);
    const TileDistances sums =
        slots && !measure.is_float ? measure_in_float(book, measure, tile) : *distances;
    for (; slots; slots &= slots - 1) {
        const int slot = __builtin_ctz(slots);
        const uint32_t distance = sums.vectors[slot / LANES_32][slot % LANES_32];
        if (distance <= two[1].distance)
            rank_node(distance, tiling_local(&book->tiling, tile * TILE_NODES + slot), two);
    }
}

#endif
