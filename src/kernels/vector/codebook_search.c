/*
 * Finds the nearest node in two passes. The first notes each panel's least distances, lane by lane;
 * the second looks into the panels that hold the least of all. There are two shortcuts, and neither
 * can change a winner:
 *
 * - A sum of squares may not fit a lane. The first pass then drops the weights' low bits, and the
 *   second measures exactly each node that could still win.
 * - A large map waits on memory. One first pass then serves several inputs, and a later input's
 *   search repeats it only for the panels that have moved since.
 */
#include "kernels/vector/codebook_best.h"

static void pack(const Codebook *book, const Word *input, uint32_t *packed, uint32_t *coarse) {
    const int dropped = book->coarse_shift;
    const CodebookShape shape = book->shape; /* no store can touch a copy */
    const int32_t least = format_min(shape.format);
    int64_t cell = 0;
    for (; 2 * cell + LANES_32 <= shape.inputs; cell += LANES_32 / 2) {
        const I32 values = *(const I32 *)(input + 2 * cell) - least;
        *(HalfI16 *)(packed + cell) = __builtin_convertvector(values, HalfI16);
        *(HalfI16 *)(coarse + cell) = __builtin_convertvector(values >> dropped, HalfI16);
    }
    for (; cell < book->node_cells; cell++) {
        packed[cell] = packed_cell(&shape, input, cell);
        coarse[cell] = packed[cell] >> dropped & (UINT32_C(0xffff) >> dropped) * 0x10001;
    }
}

VECTOR_INLINE U32 least_by_lane(const U32 vectors[PANEL_VECTORS]) {
    return u32_min(u32_min(vectors[0], vectors[1]), u32_min(vectors[2], vectors[3]));
}

/* The first pass, for up to SCANNED inputs; gives the first input's least distances. */
VECTOR_INLINE U32 scan(const Codebook *book, Measure measure, Range panels, int inputs,
                       bool keeps) {
    const Codebook local = *book; /* no store through a vector can touch a copy */
    const int64_t step = local.backward ? -1 : 1,
                  end = local.backward ? panels.first - 1 : range_end(panels);
    U32 least = u32_all(UINT32_MAX);
    for (int64_t panel = end - step * panels.count; panel != end; panel += step) {
        PanelDistances distances[SCANNED];
        measure_panel(&local, measure, panel, inputs, distances);
        UNROLLED (i, inputs) {
            ((U32 *)local.minima[i])[panel] = least_by_lane(distances[i].vectors);
        }
        if (keeps)
            ((PanelDistances *)local.distances)[panel] = distances[0];
        least = u32_min(least, least_by_lane(distances[0].vectors));
    }
    return least;
}

VECTOR_INLINE U32 scan_shared(const Codebook *book, Measure measure, Range panels) {
    return book->scanned_count > 2    ? scan(book, measure, panels, SCANNED, false)
           : book->scanned_count == 2 ? scan(book, measure, panels, 2, false)
                                      : scan(book, measure, panels, 1, false);
}

/* The first pass for an input that an earlier one took along. The last to move are in cache. */
VECTOR_INLINE U32 scan_moved(Codebook *book, Measure measure) {
    U32 least = u32_all(UINT32_MAX), *minima = (U32 *)book->minima[book->turn];
    for (int64_t panel = book->panels - 1; panel >= 0; panel--) {
        bool moved = false;
        UNROLLED (tile, PANEL_TILES)
            moved |= book->moved[panel * PANEL_TILES + tile];
        if (moved) {
            PanelDistances distances;
            measure_panel(book, measure, panel, 1, &distances);
            minima[panel] = least_by_lane(distances.vectors);
        }
        least = u32_min(least, minima[panel]);
    }
    return least;
}

VECTOR_INLINE PanelDistances distances_of(const Codebook *book, Measure measure, int64_t panel) {
    PanelDistances distances;
    if (book->panels <= KEPT_PANELS)
        distances = ((const PanelDistances *)book->distances)[panel];
    else
        measure_panel(book, measure, panel, 1, &distances);
    return distances;
}

/* Bit i says whether the panel's node i is within the limit. */
VECTOR_INLINE uint64_t nodes_within(const PanelDistances *distances, U32 limit) {
    uint64_t nodes = 0;
    UNROLLED (v, PANEL_VECTORS) {
        nodes |= u32_lanes_within(distances->vectors[v], limit) << v * LANES_32;
    }
    return nodes;
}

/* The first panel from `panel` on with a node within the limit, or the number of panels. */
VECTOR_INLINE int64_t next_within(const Codebook *book, const U32 *minima, int64_t panel,
                                  U32 limit) {
    while (panel + PANEL_VECTORS <= book->panels &&
           !u32_lanes_within(least_by_lane(minima + panel), limit))
        panel += PANEL_VECTORS;
    while (panel < book->panels && !u32_lanes_within(minima[panel], limit))
        panel++;
    return panel;
}

/* The second pass. */
VECTOR_INLINE Best pick(const Codebook *book, Measure measure, const U32 *minima, uint32_t least) {
    const bool coarse = is_coarse(book, measure);
    const U32 limit = u32_all(coarse ? doubt_limit(book, least) : least);
    Best best = {UINT64_MAX, 0};
    for (int64_t panel = -1;
         (panel = next_within(book, minima, panel + 1, limit)) < book->panels;) {
        const PanelDistances distances = distances_of(book, measure, panel);
        const uint64_t leaders = nodes_within(&distances, u32_all(least));
        const int64_t first = panel * PANEL_NODES;
        if (coarse) {
            /* The leader mostly wins. Offered apart, it lets the update start sooner. */
            confirm(book, measure, first, leaders, &best);
            confirm(book, measure, first, nodes_within(&distances, limit) & ~leaders, &best);
        } else if (book->tiling.width == 0) {
            return (Best){least, first + __builtin_ctzll(leaders)};
        } else {
            UNROLLED (tile, PANEL_TILES) {
                const uint16_t slots = (uint16_t)(leaders >> tile * TILE_NODES);
                if (slots)
                    offer(book, least, first + tile * TILE_NODES + __builtin_ctz(slots), &best);
            }
        }
    }
    return best;
}

VECTOR_INLINE Match search(Codebook *book, Measure measure) {
    const Range all = {0, book->panels};
    const U32 least = book->panels <= KEPT_PANELS         ? scan(book, measure, all, 1, true)
                      : book->turn > 0 || book->ahead > 0 ? scan_moved(book, measure)
                                                          : scan_shared(book, measure, all);
    book->ahead = 0;
    const Best best =
        pick(book, measure, (const U32 *)book->minima[book->turn], u32_least_lane(least));
    return match_at(book, best.distance, best.node);
}

/* ---- A tiny map's distances stay in registers, and a word has a bit for each of its slots. ----
 */

enum { TINY_SLOTS = 64, TINY_PANELS = TINY_SLOTS / PANEL_NODES };

VECTOR_INLINE uint64_t tiny_within(const PanelDistances *distances, uint32_t limit) {
    uint64_t slots = 0;
    UNROLLED (panel, TINY_PANELS)
        slots |= nodes_within(&distances[panel], u32_all(limit)) << panel * PANEL_NODES;
    return slots;
}

VECTOR_INLINE uint64_t squares_to_slot(const Codebook *book, Measure measure, uint64_t slot) {
    const uint32_t *weights =
        (const uint32_t *)tile_weights(book, measure.cells, (int64_t)(slot / TILE_NODES));
    uint64_t sum = 0;
    for (int64_t cell = 0; cell < measure.cells; cell++) {
        const int64_t own = weights[cell * TILE_NODES + slot % TILE_NODES];
        const int64_t input = book->packed_input[cell];
        const int64_t low = (own & 0xffff) - (input & 0xffff), high = (own >> 16) - (input >> 16);
        sum += (uint64_t)(low * low + high * high);
    }
    return sum;
}

/* Gives the least of the distances, each with its slot's number in place of its lowest bits. */
VECTOR_INLINE uint32_t least_with_slot(const PanelDistances *distances) {
    U32 least = u32_all(UINT32_MAX);
    UNROLLED (panel, TINY_PANELS) {
        U32 keys[PANEL_VECTORS];
        UNROLLED (v, PANEL_VECTORS) {
            const uint32_t first = (uint32_t)(panel * PANEL_NODES + v * LANES_32);
            keys[v] = (distances[panel].vectors[v] & -(uint32_t)TINY_SLOTS) |
                      ((U32)lane_numbers() + first);
        }
        least = panel ? u32_min(least, least_by_lane(keys)) : least_by_lane(keys);
    }
    return u32_least_lane(least);
}

/* Gives false where the coarse measure leaves a doubt. */
VECTOR_INLINE bool search_tiny(const Codebook *book, Measure measure, Match *match) {
    PanelDistances distances[TINY_PANELS];
    U32 minima = u32_all(UINT32_MAX);
    UNROLLED (panel, TINY_PANELS) {
        if (panel == 0 || panel < book->panels)
            measure_panel(book, measure, panel, 1, &distances[panel]);
        else
            memset(&distances[panel], 0xff, sizeof *distances);
        minima = u32_min(minima, least_by_lane(distances[panel].vectors));
    }
    if (!is_coarse(book, measure)) {
        const uint32_t least = u32_least_lane(minima);
        *match = match_at(book, least, __builtin_ctzll(tiny_within(distances, least)));
        return true;
    }
    const uint32_t key = least_with_slot(distances), slot = key % TINY_SLOTS;
    *match = match_at(book, squares_to_slot(book, measure, slot), slot);
    return tiny_within(distances, doubt_limit(book, key | (TINY_SLOTS - 1))) == UINT64_C(1) << slot;
}

VECTOR_INLINE bool is_tiny(const Codebook *book) {
    return book->panels <= TINY_PANELS && book->tiling.width == 0 && book->node_cells <= TILE_NODES;
}

#define NEAREST_KERNEL(name, metric, is_float)                                         \
    static __attribute__((noinline)) Match name##_in_two_passes(Codebook *book) {      \
        Match match;                                                                   \
        WITH_CELLS(book, match = search(book, (Measure){metric, is_float, cells}));    \
        return match;                                                                  \
    }                                                                                  \
    static Match name(Codebook *book) {                                                \
        Match match;                                                                   \
        if (is_tiny(book)) {                                                           \
            WITH_CELLS(book, if (search_tiny(book, (Measure){metric, is_float, cells}, \
                                             &match)) return match);                   \
        }                                                                              \
        return name##_in_two_passes(book);                                             \
    }                                                                                  \
    static void name##_ahead(const Codebook *book, Range panels) {                     \
        scan_shared(book, (Measure){metric, is_float, book->node_cells}, panels);      \
    }                                                                                  \
    static const FullSearch name##_search = {name, name##_ahead};

NEAREST_KERNEL(packed_euclidean, METRIC_EUCLIDEAN, false)
NEAREST_KERNEL(packed_manhattan, METRIC_MANHATTAN, false)
NEAREST_KERNEL(packed_chessboard, METRIC_CHESSBOARD, false)
NEAREST_KERNEL(real_euclidean, METRIC_EUCLIDEAN, true)
NEAREST_KERNEL(real_manhattan, METRIC_MANHATTAN, true)
NEAREST_KERNEL(real_chessboard, METRIC_CHESSBOARD, true)

const SearchKernels ISA_SYMBOL(codebook_search) = {
    .lanes = LANES_32,
    .scanned = SCANNED,
    .pack = pack,
    .packed = {&packed_euclidean_search, &packed_manhattan_search, &packed_chessboard_search},
    .real = {&real_euclidean_search, &real_manhattan_search, &real_chessboard_search},
};
