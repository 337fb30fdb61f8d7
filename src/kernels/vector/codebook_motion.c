/* Moves spans of nodes toward the input, a vector of nodes at a time. */
#include "kernels/vector/codebook_tile.h"

/* Constants at every use, so that each kind of move gets loops of its own. */
typedef struct {
    bool is_float;
    Rounding rounding;
    int64_t cells; /* of a node; a constant only where there are few */
} Manner;

/* One vector of slots, or a whole tile. A pull of zero moves nothing. */
typedef struct {
    U32 *weights;
    int vectors;
    U32 pulls[TILE_VECTORS];
    U32 nodes[TILE_VECTORS]; /* the low bits of their numbers, for the draws */
    const U32 *next;         /* the following strip's weights */
} Strip;

/* The processor does not foresee where the next strip starts. */
VECTOR_INLINE void prefetch_next(Manner manner, const Strip *strip, int64_t cell) {
    if (manner.cells > 2)
        __builtin_prefetch(&strip->next[cell * TILE_VECTORS], 1);
}

VECTOR_INLINE void move_real(const Codebook *book, Manner manner, Strip strip) {
    const Word *input = book->input;
    for (int64_t cell = 0; cell < manner.cells; cell++) {
        const F32 value = f32_all(input[cell].real);
        prefetch_next(manner, &strip, cell);
        UNROLLED (v, strip.vectors) {
            const I32 still = strip.pulls[v] == 0; /* adding zero would change a weight of -0 */
            const F32 weights = (F32)strip.weights[cell * TILE_VECTORS + v];
            const F32 moved = weights + (F32)strip.pulls[v] * (value - weights);
            strip.weights[cell * TILE_VECTORS + v] = (U32)SELECT(still, (I32)weights, (I32)moved);
        }
    }
}

/*
 * The weights after a pull below 1. Where the input is below the weight, their 16-bit difference is
 * 2^16 too great, and so the step is too great by exactly the pull.
 */
VECTOR_INLINE U16 pulled(U16 weights, U16 input, U16 pulls, Rounding rounding, U16 chance) {
    const U16 difference = input - weights, below = (U16)(input < weights);
    const U16 floored = weights + u16_multiply_high(difference, pulls) - (below & pulls);
    const U16 dropped = difference * pulls;
    switch (rounding) {
    case ROUND_TRUNCATE:
        return floored - (below & (U16)(dropped != 0));
    case ROUND_NEAREST:
        return floored + (dropped >> 15);
    case ROUND_STOCHASTIC:
        return floored - (U16)(dropped > ~chance);
    default:
        return floored;
    }
}

/* Adds the whole difference once for each 1 in the pull. Only this can leave the format. */
VECTOR_INLINE U16 overshot(U16 moved, U16 weights, U16 input, U16 wholes, U16 top) {
    const U16 up = u16_subtract_saturated(input, weights);
    const U16 down = u16_subtract_saturated(weights, input);
    UNROLLED (whole, 2) {
        const U16 due = (U16)(wholes > (uint16_t)whole);
        moved = u16_subtract_saturated(u16_add_saturated(moved, up & due), down & due);
    }
    return u16_min(moved, top);
}

VECTOR_INLINE U16 in_both_halves(U32 values) {
    return (U16)(values | values << 16);
}

VECTOR_INLINE void move_packed(const Codebook *book, const Motion *motion, Manner manner,
                               Strip strip, bool overshoots) {
    const uint32_t *input = book->packed_input;
    const uint64_t key = motion->rounding_key;
    const Format format = book->shape.format;
    const U16 top = (U16)i16_all((int16_t)(format_max(format) - format_min(format)));
    U16 fractions[TILE_VECTORS], wholes[TILE_VECTORS];
    U32 draws[TILE_VECTORS];
    UNROLLED (v, strip.vectors) {
        fractions[v] = in_both_halves(strip.pulls[v] & 0xffff);
        wholes[v] = in_both_halves(strip.pulls[v] >> 16);
        draws[v] = strip.nodes[v] + node_salt(key, 0);
        SCRAMBLE(draws[v]);
    }
    for (int64_t cell = 0; cell < manner.cells; cell++) {
        const U16 value = (U16)u32_all(input[cell]);
        prefetch_next(manner, &strip, cell);
        UNROLLED (v, strip.vectors) {
            const U16 chance = (U16)weight_draws(key, draws[v], cell);
            const U16 weights = (U16)strip.weights[cell * TILE_VECTORS + v];
            const U16 moved = pulled(weights, value, fractions[v], manner.rounding, chance);
            strip.weights[cell * TILE_VECTORS + v] =
                (U32)(overshoots ? overshot(moved, weights, value, wholes[v], top) : moved);
        }
    }
}

VECTOR_INLINE U32 all_pulls(const Strip *strip) {
    U32 bits = {0};
    UNROLLED (v, strip->vectors)
        bits |= strip->pulls[v];
    return bits;
}

VECTOR_INLINE void move_strip(const Codebook *book, const Motion *motion, Manner manner,
                              Strip strip) {
    if (manner.is_float)
        move_real(book, manner, strip);
    else if (u32_lanes_within(u32_all(1 << PULL_BITS), all_pulls(&strip)))
        move_packed(book, motion, manner, strip, true);
    else
        move_packed(book, motion, manner, strip, false);
}

/* ---- Tiles of consecutive nodes ---- */

VECTOR_INLINE U32 *weights_at(U32 *weights, Manner manner, int64_t slot) {
    return weights + vector_start(manner.cells, (int64_t)((uint64_t)slot / LANES_32));
}

VECTOR_INLINE void move_run(Codebook *book, const Motion *motion, Manner manner,
                            const NodeSpan *span, HeldRun run) {
    const int64_t first = run.local.first, end = range_end(run.local);
    const int64_t after =
        span + 1 < motion->spans + motion->count ? first + span[1].nodes.first - run.node : first;
    const U32 count = u32_all((uint32_t)run.local.count), pull = (U32)i32_all(motion->pull.raw);
    const Word *pulls = span->pulls ? span->pulls + (run.node - span->nodes.first) : NULL;
    U32 *weights = (U32 *)book->cells;
    for (int64_t slot = first & -LANES_32; slot < end; slot += LANES_32) {
        const U32 places = (U32)lane_numbers() + (uint32_t)(slot - first);
        const U32 inside = (U32)(places < count);
        const U32 own = pulls ? *(const U32 *)(pulls + (slot - first)) : inside;
        const int64_t next =
            slot + LANES_32 < end ? slot + LANES_32 : clamp64(after, 0, book->shape.count);
        const Strip strip = {weights_at(weights, manner, slot),
                             1,
                             {inside & pull & own},
                             {places + (uint32_t)run.node},
                             weights_at(weights, manner, next)};
        move_strip(book, motion, manner, strip);
    }
    if (book->most_scanned > 1)
        for (int64_t tile = first / TILE_NODES; tile * TILE_NODES < end; tile++)
            book->moved[tile] = true;
}

VECTOR_INLINE void move_runs(Codebook *book, const Motion *motion, Manner manner) {
    for (const NodeSpan *span = motion->spans, *last = span + motion->count; span < last; span++)
        for (HeldRun run = first_run(book, span); run.local.count > 0; next_run(book, &run))
            move_run(book, motion, manner, span, run);
}

/* ---- Square tiles: the spans of a band lay out their pulls, and each tile then moves once ---- */

typedef uint32_t TileRow VECTOR_OF(TILE_SIDE * sizeof(uint32_t));

typedef struct {
    int64_t number, first_place;
    int64_t first, end;         /* its tiles that may have pulls */
    uint32_t nodes[TILE_NODES]; /* the low bits of the numbers in its first tile */
} Band;

VECTOR_INLINE void lay_pulls(Codebook *book, const Motion *motion, const NodeSpan *span,
                             HeldRun held, Band *band) {
    const int64_t width = book->tiling.width, stride = book->tiling.stride;
    const int64_t place = held.local.first + book->tiling.indent - band->first_place;
    const int64_t row = (place >= width) + (place >= 2 * width) + (place >= 3 * width);
    const uint64_t column = (uint64_t)(place - row * width), lead = column % TILE_SIDE;
    const int64_t first = (int64_t)(column / TILE_SIDE);
    const int64_t end = (int64_t)((column + held.local.count - 1) / TILE_SIDE + 1);
    band->first = min64(band->first, first);
    band->end = max64(band->end, end);

    TileRow places = (TileRow){0, 1, 2, 3} - (uint32_t)lead;
    ((TileRow *)band->nodes)[row] = places + (uint32_t)(held.node - first * stride);
    TileRow *laid = (TileRow *)book->band_pulls + row;
    const Word *pulls = span->pulls;
    const uint32_t pull = (uint32_t)motion->pull.raw, count = (uint32_t)held.local.count;
    int64_t own = held.node - span->nodes.first - (int64_t)lead;
    for (int64_t tile = first; tile < end; tile++, places += TILE_SIDE, own += stride) {
        TileRow inside = (TileRow)(places < count) & pull;
        if (pulls)
            inside &= *(const TileRow *)(pulls + own);
        laid[tile * TILE_SIDE] |= inside;
    }
}

VECTOR_INLINE void move_band(Codebook *book, const Motion *motion, Manner manner,
                             const Band *band) {
    const int64_t size = manner.cells * TILE_VECTORS, across = book->tiling.across;
    const int64_t origin = band->number * across;
    U32 *weights = (U32 *)book->cells, *laid = (U32 *)book->band_pulls;
    for (int64_t i = band->first; i < band->end; i++) {
        const int64_t tile = origin + i;
        const int64_t next =
            i + 1 < band->end ? tile + 1 : min64(origin + across + band->first, book->tiling.tiles);
        Strip strip = {weights + tile * size, TILE_VECTORS, .next = weights + next * size};
        UNROLLED (v, TILE_VECTORS) {
            strip.pulls[v] = laid[i * TILE_VECTORS + v];
            laid[i * TILE_VECTORS + v] = u32_all(0);
            strip.nodes[v] = ((const U32 *)band->nodes)[v] + (uint32_t)(i * book->tiling.stride);
        }
        if (!any_set(all_pulls(&strip) != 0))
            continue;
        move_strip(book, motion, manner, strip);
        book->moved[tile] = true;
    }
}

VECTOR_INLINE void move_bands(Codebook *book, const Motion *motion, Manner manner) {
    const int64_t places = TILE_SIDE * book->tiling.width;
    for (const NodeSpan *span = motion->spans, *last = span + motion->count; span < last;) {
        Band band = {.first = INT64_MAX};
        for (; span < last; span++) {
            const HeldRun held = held_part(book, span);
            const int64_t place = held.local.first + book->tiling.indent;
            if (held.local.count == 0)
                continue;
            if (band.end == 0) {
                band.number = place / places;
                band.first_place = band.number * places;
            } else if (place < band.first_place || place >= band.first_place + places) {
                break;
            }
            lay_pulls(book, motion, span, held, &band);
        }
        move_band(book, motion, manner, &band);
    }
}

#define MOVE_KERNEL(name, is_float, rounding)                                                \
    static void name(Codebook *book, const Motion *motion) {                                 \
        if (book->tiling.width) {                                                            \
            WITH_CELLS(book, move_bands(book, motion, (Manner){is_float, rounding, cells})); \
        } else {                                                                             \
            WITH_CELLS(book, move_runs(book, motion, (Manner){is_float, rounding, cells}));  \
        }                                                                                    \
    }

MOVE_KERNEL(truncating, false, ROUND_TRUNCATE)
MOVE_KERNEL(to_nearest, false, ROUND_NEAREST)
MOVE_KERNEL(flooring, false, ROUND_FLOOR)
MOVE_KERNEL(by_chance, false, ROUND_STOCHASTIC)
MOVE_KERNEL(in_float, true, ROUND_NEAREST)

const MoveKernels ISA_SYMBOL(codebook_motion) = {
    .packed = {truncating, to_nearest, flooring, by_chance},
    .real = in_float,
};
