/* Moves spans of nodes toward the input, a vector of nodes at a time. */
#include "kernels/vector/codebook_follow.h"

/* ---- Tiles of consecutive nodes ---- */

VECTOR_INLINE U32 *weights_at(U32 *weights, Manner manner, int64_t slot) {
    return weights + vector_start(manner.cells, (int64_t)((uint64_t)slot / LANES_32));
}

VECTOR_INLINE void follow_run(Codebook *book, const Motion *motion, Manner manner, Range run,
                              const Word *pulls) {
    const int64_t first = run.first / TILE_NODES, end = divide_up(range_end(run), TILE_NODES);
    const uint32_t mask = (uint32_t)motion->pull.raw;
    for (int64_t tile = first; tile < end; tile++) {
        const Range part = range_overlap(run, (Range){tile * TILE_NODES, TILE_NODES});
        int64_t most = pulls ? 0 : mask;
        for (int64_t slot = part.first; pulls && slot < range_end(part); slot++)
            most = max64(most, mask & (uint32_t)pulls[slot - run.first].raw);
        note_pull(book, manner, tile, (uint32_t)most, !pulls && part.count == TILE_NODES);
    }
    follow_tiles(book, motion, manner, first, end);
}

/* `after` is a slot that is likely to move next. */
VECTOR_INLINE void move_run(const Codebook *book, const Motion *motion, Manner manner, HeldRun run,
                            const Word *pulls, int64_t after) {
    const int64_t first = run.local.first, end = range_end(run.local);
    const U32 count = u32_all((uint32_t)run.local.count), pull = (U32)i32_all(motion->pull.raw);
    U32 *weights = (U32 *)book->cells;
    for (int64_t slot = first & -LANES_32; slot < end; slot += LANES_32) {
        const U32 places = (U32)lane_numbers() + (uint32_t)(slot - first);
        const U32 inside = (U32)(places < count);
        const U32 own = pulls ? *(const U32 *)(pulls + (slot - first)) : inside;
        const int64_t next = slot + LANES_32 < end ? slot + LANES_32 : after;
        const Strip strip = {.weights = weights_at(weights, manner, slot),
                             .vectors = 1,
                             .pulls = {inside & pull & own},
                             .nodes = {places + (uint32_t)run.node},
                             .next = weights_at(weights, manner, next)};
        move_strip(book, motion, manner, strip);
    }
}

VECTOR_INLINE const Word *pulls_from(const NodeSpan *span, int64_t node) {
    return span->pulls ? span->pulls + (node - span->nodes.first) : NULL;
}

/* A small map has no records to keep, and no time for them. */
VECTOR_INLINE void move_small(Codebook *book, const Motion *motion, Manner manner) {
    if (manner.even)
        prepare_even(book, motion, manner);
    const Codebook local = *book; /* no store through a vector can touch a copy */
    const Motion same = *motion;
    const Range share = local.shape.share.range;
    for (const NodeSpan *span = motion->spans, *last = span + motion->count; span < last; span++) {
        const Range held = range_overlap(share, span->nodes);
        const HeldRun run = {{held.first - share.first, held.count}, held.first, 0};
        if (held.count > 0)
            move_run(&local, &same, manner, run, pulls_from(span, held.first), run.local.first);
    }
}

VECTOR_INLINE void move_runs(Codebook *book, const Motion *motion, Manner manner) {
    for (const NodeSpan *span = motion->spans, *last = span + motion->count; span < last; span++)
        for (HeldRun run = first_run(book, span); run.local.count > 0; next_run(book, &run)) {
            const Range slots = run.local;
            const Word *pulls = pulls_from(span, run.node);
            const int64_t gap = span + 1 < last ? span[1].nodes.first - run.node : 0;
            move_run(book, motion, manner, run, pulls,
                     clamp64(slots.first + gap, 0, book->shape.count));
            if (book->boxes.hold)
                follow_run(book, motion, manner, slots, pulls);
            else
                for (int64_t tile = slots.first / TILE_NODES; tile * TILE_NODES < range_end(slots);
                     tile++)
                    book->moved[tile] = true;
        }
}

/* ---- Square tiles: the spans of a band are gathered, so that each tile moves once ---- */

typedef uint32_t TileRow VECTOR_OF(TILE_SIDE * sizeof(uint32_t));

/* At most one span on each line of a band. */
typedef struct {
    int64_t first, end; /* the tiles that any of them reach, counted along the band */
    Range inner;        /* the tiles that all four cover whole */
    int spans;
    struct {
        int64_t first, count; /* tiles likewise; none without a span */
        const Word *pulls;    /* from the start of the first */
        int64_t stride;       /* of the pulls, from tile to tile */
    } lines[TILE_SIDE];

    /* By slot of the band's tile 0. */
    uint32_t places[TILE_NODES]; /* within the held part of the span */
    uint32_t counts[TILE_NODES]; /* of that part */
    uint32_t nodes[TILE_NODES];  /* the low bits of their numbers */
} Sweep;

static const Word all_ones[TILE_SIDE] = {{.raw = ~0}, {.raw = ~0}, {.raw = ~0}, {.raw = ~0}};

VECTOR_INLINE void clear_sweep(Sweep *sweep) {
    sweep->first = INT64_MAX;
    sweep->end = sweep->spans = 0;
    sweep->inner = (Range){0, INT64_MAX};
    UNROLLED (line, TILE_SIDE) {
        sweep->lines[line].first = sweep->lines[line].count = sweep->lines[line].stride = 0;
        sweep->lines[line].pulls = all_ones;
        ((TileRow *)sweep->counts)[line] = ((TileRow *)sweep->places)[line] =
            ((TileRow *)sweep->nodes)[line] = (TileRow){0};
    }
}

VECTOR_INLINE void add_line(Sweep *sweep, int64_t line, uint64_t column, const NodeSpan *span,
                            HeldRun held, int64_t stride) {
    const int64_t first = (int64_t)(column / TILE_SIDE), lead = (int64_t)(column % TILE_SIDE);
    const int64_t end = (int64_t)((column + held.local.count - 1) / TILE_SIDE + 1);
    const TileRow steps = {0, 1, 2, 3};
    sweep->first = min64(sweep->first, first);
    sweep->end = max64(sweep->end, end);
    sweep->lines[line].first = first;
    sweep->lines[line].count = end - first;
    if (span->pulls) {
        sweep->lines[line].pulls = span->pulls + (held.node - span->nodes.first - lead);
        sweep->lines[line].stride = stride;
    }
    const int64_t inner = first + (lead > 0);
    const int64_t inner_end = (int64_t)((column + held.local.count) / TILE_SIDE);
    sweep->inner = range_overlap(sweep->inner, (Range){inner, inner_end - inner});
    sweep->spans++;
    ((TileRow *)sweep->places)[line] = steps - (uint32_t)column;
    ((TileRow *)sweep->counts)[line] = (TileRow){0} + (uint32_t)held.local.count;
    ((TileRow *)sweep->nodes)[line] = steps + (uint32_t)(held.node - lead - first * stride);
}

VECTOR_INLINE U32 join_rows(const Word *const *rows) {
#if VECTOR_BYTES == 64
    const __m256i low = _mm256_loadu2_m128i((const void *)rows[1], (const void *)rows[0]);
    const __m256i high = _mm256_loadu2_m128i((const void *)rows[3], (const void *)rows[2]);
    return (U32)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#elif VECTOR_BYTES == 32
    return (U32)simde_mm256_loadu2_m128i((const void *)rows[1], (const void *)rows[0]);
#else
    return *(const U32 *)rows[0];
#endif
}

VECTOR_INLINE void find_pulls(const Sweep *sweep, Manner manner, int64_t along, bool is_inner,
                              U32 pull, Strip *strip) {
    const Word *rows[TILE_SIDE];
    UNROLLED (line, TILE_SIDE) {
        const int64_t step = along - sweep->lines[line].first;
        const bool is_reached = is_inner || (uint64_t)step < (uint64_t)sweep->lines[line].count;
        rows[line] =
            sweep->lines[line].pulls + (step & -(int64_t)is_reached) * sweep->lines[line].stride;
    }
    UNROLLED (v, TILE_VECTORS) {
        const U32 places = ((const U32 *)sweep->places)[v] + (uint32_t)(along * TILE_SIDE);
        strip->pulls[v] = pull;
        if (!is_inner)
            strip->pulls[v] &= (U32)(places < ((const U32 *)sweep->counts)[v]);
        if (!manner.even)
            strip->pulls[v] &= join_rows(rows + v * (TILE_SIDE / TILE_VECTORS));
    }
}

VECTOR_INLINE void follow_strip(Codebook *book, const Motion *motion, Manner manner, int64_t tile,
                                const Strip *strip) {
    if (refits_always(manner)) {
        fit_tile(book, manner.cells, tile, manner.is_float);
    } else if (manner.even) {
        note_pull(book, manner, tile, (uint32_t)motion->pull.raw, strip->all_move);
    } else {
        U32 complements = u32_all(UINT32_MAX), differences = {0};
        UNROLLED (v, TILE_VECTORS) {
            complements = u32_min(complements, ~strip->pulls[v]);
            differences |= strip->pulls[v] ^ strip->pulls[0][0];
        }
        note_pull(book, manner, tile, ~u32_least_lane(complements), !any_set(differences != 0));
    }
}

VECTOR_INLINE void move_tiles(Codebook *book, const Motion *motion, Manner manner, int64_t origin,
                              const Sweep *sweep, Range tiles, bool are_inner) {
    const Tiling tiling = book->tiling;
    const int64_t below = min64(origin + tiling.across + sweep->first, tiling.tiles);
    const U32 pull = (U32)i32_all(motion->pull.raw);
    const bool follows = book->boxes.hold;
    for (int64_t along = tiles.first; along < range_end(tiles); along++) {
        const int64_t tile = origin + along, next = along + 1 < sweep->end ? tile + 1 : below;
        Strip strip = {tile_weights(book, manner.cells, tile), TILE_VECTORS,
                       .next = tile_weights(book, manner.cells, next), .all_move = are_inner};
        find_pulls(sweep, manner, along, are_inner, pull, &strip);
        UNROLLED (v, TILE_VECTORS)
            strip.nodes[v] = ((const U32 *)sweep->nodes)[v] + (uint32_t)(along * tiling.stride);
        if (!are_inner && !any_set(all_pulls(&strip) != 0))
            continue;
        move_strip(book, motion, manner, strip);
        if (follows)
            follow_strip(book, motion, manner, tile, &strip);
        else
            book->moved[tile] = true;
    }
}

VECTOR_INLINE void move_sweep(Codebook *book, const Motion *motion, Manner manner, int64_t band,
                              const Sweep *sweep) {
    const int64_t origin = band * book->tiling.across;
    const Range inner =
        sweep->spans == TILE_SIDE && sweep->inner.count > 0 ? sweep->inner : (Range){sweep->end, 0};
    const Range edges[] = {{sweep->first, inner.first - sweep->first},
                           {range_end(inner), sweep->end - range_end(inner)}};
    for (int side = 0; side < 2; side++) {
        move_tiles(book, motion, manner, origin, sweep, edges[side], false);
        if (side == 0)
            move_tiles(book, motion, manner, origin, sweep, inner, true);
    }
    if (book->boxes.hold)
        follow_tiles(book, motion, manner, origin + sweep->first, origin + sweep->end);
}

/* Takes spans while they lie in one band, and gives the next. A wrapped line has two. */
static const NodeSpan *gather_band(const Codebook *book, const NodeSpan *span, const NodeSpan *last,
                                   int64_t *band, Sweep sweeps[2]) {
    const int64_t width = book->tiling.width;
    clear_sweep(&sweeps[0]);
    sweeps[1].end = 0;
    for (; span < last; span++) {
        const HeldRun held = held_part(book, span);
        if (held.local.count == 0)
            continue;
        if (sweeps[0].end == 0)
            *band = (held.local.first + book->tiling.indent) / (TILE_SIDE * width);
        const int64_t place = held.local.first + book->tiling.indent - *band * TILE_SIDE * width;
        if (place < 0 || place >= TILE_SIDE * width)
            break;
        const int64_t line = (place >= width) + (place >= 2 * width) + (place >= 3 * width);
        Sweep *sweep = &sweeps[sweeps[0].lines[line].count > 0];
        if (sweep != sweeps && sweep->end == 0)
            clear_sweep(sweep);
        if (sweep->lines[line].count > 0)
            break;
        add_line(sweep, line, (uint64_t)(place - line * width), span, held, book->tiling.stride);
    }
    return span;
}

VECTOR_INLINE void move_bands(Codebook *book, const Motion *motion, Manner manner) {
    for (const NodeSpan *span = motion->spans, *last = span + motion->count; span < last;) {
        Sweep sweeps[2];
        int64_t band = 0;
        span = gather_band(book, span, last, &band, sweeps);
        for (const Sweep *sweep = sweeps; sweep < sweeps + 2 && sweep->end > 0; sweep++)
            move_sweep(book, motion, manner, band, sweep);
    }
}

/* ---- The kernels ---- */

VECTOR_INLINE void move_all(Codebook *book, const Motion *motion, Manner manner) {
    if (manner.even)
        prepare_even(book, motion, manner);
    if (book->tiling.width > 0)
        move_bands(book, motion, manner);
    else
        move_runs(book, motion, manner);
}

/* Calls `move` in the manner that suits the motion. */
#define IN_ITS_MANNER(move, is_float, rounding, takes_masks)                              \
    if (may_pull_evenly(motion, (Manner){is_float, rounding, 0, false}, takes_masks)) {   \
        WITH_CELLS(book, move(book, motion, (Manner){is_float, rounding, cells, true}));  \
    } else {                                                                              \
        WITH_CELLS(book, move(book, motion, (Manner){is_float, rounding, cells, false})); \
    }

#define MOVE_KERNEL(name, is_float, rounding)                                                  \
    static __attribute__((noinline)) void name##_large(Codebook *book, const Motion *motion) { \
        IN_ITS_MANNER(move_all, is_float, rounding, false)                                     \
    }                                                                                          \
    static void name(Codebook *book, const Motion *motion) {                                   \
        if (book->is_large || book->most_scanned > 1 || !share_is_slice(&book->shape.share)) { \
            name##_large(book, motion);                                                        \
            return;                                                                            \
        }                                                                                      \
        IN_ITS_MANNER(move_small, is_float, rounding, true)                                    \
    }

MOVE_KERNEL(truncating, false, ROUND_TRUNCATE)
MOVE_KERNEL(to_nearest, false, ROUND_NEAREST)
MOVE_KERNEL(flooring, false, ROUND_FLOOR)
MOVE_KERNEL(by_chance, false, ROUND_STOCHASTIC)
MOVE_KERNEL(in_float, true, ROUND_NEAREST)

static void fit_box(Codebook *book, int64_t tile) {
    if (book->shape.format.is_float)
        fit_tile(book, book->node_cells, tile, true);
    else
        fit_tile(book, book->node_cells, tile, false);
}

const MoveKernels ISA_SYMBOL(codebook_motion) = {
    .packed = {truncating, to_nearest, flooring, by_chance},
    .real = in_float,
    .fit = fit_box,
};
