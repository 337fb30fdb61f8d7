/*
 * Searches for a block of rows, region by region. A region is a square of tiles. Its box, and then
 * the box of each of its tiles, picks the rows that may have a near node there; in that step a lane
 * is a row. The tile is then measured from several of those rows at a time, with a node in each
 * lane. Each row first meets its home, the region whose middle node is nearest, since what it finds
 * there rules out most of the rest.
 *
 * A Euclidean distance in fixed point is |x|^2 + |w|^2 - 2 x.w, which takes half the instructions
 * of a sum of squared differences. It is the same coarse distance, since both are exact in 32 bits.
 */
#include "kernels/vector/codebook_region.h"
#include "kernels/vector/codebook_visit.h"

enum {
    BOUNDED_VECTORS = BOUNDED_TOGETHER / LANES_32,
    VISITORS = 8 / TILE_VECTORS, /* the rows whose sums fill eight registers */
};

typedef struct {
    int64_t count;
    uint16_t rows[SEARCHED_TOGETHER + VISITORS];
} RowList;

/* Rows with their cells turned, so that a lane is a row. */
typedef struct {
    RowList list;
    uint32_t *cells; /* [count / BOUNDED_TOGETHER][cell][BOUNDED_TOGETHER] */
    uint32_t limits[SEARCHED_TOGETHER];
} TurnedRows;

typedef struct {
    Codebook book; /* a copy, whose packed input is that of the row in hand */
    RowBlock block;
    int64_t finds, visits;
    TurnedRows all, near; /* the latter are those that meet the region in hand */

    /* By row. */
    uint32_t squares[SEARCHED_TOGETHER]; /* |x|^2 */
    uint32_t homes[SEARCHED_TOGETHER];
    uint16_t places[SEARCHED_TOGETHER]; /* among the near rows */
    Seen seen[SEARCHED_TOGETHER];
    Best best[SEARCHED_TOGETHER][2];
} Search;

VECTOR_INLINE bool is_product(Measure measure) {
    return !measure.is_float && measure.metric == METRIC_EUCLIDEAN;
}

VECTOR_INLINE U32 coarsened(Measure measure, U32 cells, int coarse_shift) {
    return is_product(measure) ? (U32)u16_shift_right((U16)cells, coarse_shift) : cells;
}

VECTOR_INLINE U32 add_products(U32 sums, U32 a, U32 b) {
    return (U32)i16_accumulate_pairs((I32)sums, (I16)a, (I16)b);
}

static uint32_t sum_of_squares(const uint32_t *cells, int64_t count) {
    U32 sums = {0};
    uint32_t sum = 0;
    int64_t cell = 0;
    for (; cell + LANES_32 <= count; cell += LANES_32)
        sums = add_products(sums, *(const U32 *)(cells + cell), *(const U32 *)(cells + cell));
    for (; cell < count; cell++)
        sum += add_products((U32){0}, u32_all(cells[cell]), u32_all(cells[cell]))[0];
    UNROLLED (lane, LANES_32)
        sum += sums[lane];
    return sum;
}

static void take_rows(Search *search, const InputQueue *rows, int places) {
    const Codebook *book = &search->book;
    const int64_t cells = book->node_cells;
    const Best none = {places == 2 ? FLOAT_INFINITY_BITS : UINT64_MAX, places == 2 ? -1 : 0};
    for (int64_t row = 0; row < rows->count; row++) {
        uint32_t *coarse = search->block.coarse + row * cells;
        if (book->pack) {
            book->pack(book, queued_input(rows, row), search->block.exact + row * cells, coarse);
            search->squares[row] = sum_of_squares(coarse, cells);
        } else {
            memcpy(coarse, queued_input(rows, row), (size_t)cells * sizeof *coarse);
        }
        search->all.list.rows[row] = (uint16_t)row;
        search->seen[row] = nothing_seen(places == 2);
        search->best[row][0] = search->best[row][1] = none;
    }
    search->all.list.count = rows->count;
}

static void turn_rows(Search *search, TurnedRows *turned) {
    const int64_t cells = search->book.node_cells;
    for (int64_t place = 0; place < turned->list.count; place++) {
        const int64_t row = turned->list.rows[place], lane = place % BOUNDED_TOGETHER;
        const uint32_t *from = search->block.coarse + row * cells;
        uint32_t *to = turned->cells + (place - lane) * cells + lane;
        _Pragma("GCC unroll 4") for (int64_t cell = 0; cell < cells; cell++)
            to[cell * BOUNDED_TOGETHER] = from[cell];
        turned->limits[place] = search->seen[row].limit;
        search->places[row] = (uint16_t)place;
    }
}

/* ---- Bounds ---- */

/* A square needs no sign, so it can do without saturating, which fewer ports offer. */
VECTOR_INLINE U32 add_coarse_box(Measure measure, U32 sums, U32 input, const U32 box[2]) {
    if (!is_product(measure))
        return add_box(measure, sums, input, box, 0);
    const I16 nearest = i16_min(i16_max((I16)input, (I16)box[0]), (I16)box[1]);
    return add_gaps(measure.metric, sums, (U16)(nearest - (I16)input));
}

/* For the rows from `first` on that are bounded together. */
VECTOR_INLINE void bound_rows(const Search *search, Measure measure, Box box,
                              const TurnedRows *turned, int64_t first,
                              U32 bounds[BOUNDED_VECTORS]) {
    const U32 *rows = (const U32 *)(turned->cells + first * measure.cells);
    const int coarse_shift = search->book.coarse_shift;
    U32 sums[BOUNDED_VECTORS] = {0};
    for (int64_t cell = 0; cell < measure.cells; cell++, rows += BOUNDED_VECTORS) {
        const U32 ends[] = {
            coarsened(measure, u32_all(box.lows[cell * box.stride]), coarse_shift),
            coarsened(measure, u32_all(box.highs[cell * box.stride]), coarse_shift)};
        UNROLLED (v, BOUNDED_VECTORS)
            sums[v] = add_coarse_box(measure, sums[v], rows[v], ends);
    }
    UNROLLED (v, BOUNDED_VECTORS)
        bounds[v] = finish(measure, sums[v]);
}

/* Bit i stands for the row in place first + i, if there is one. */
VECTOR_INLINE void list_rows(const RowList *from, int64_t first, uint64_t places, RowList *list) {
    int64_t count = list->count;
    places &= (UINT64_C(1) << min64(from->count - first, BOUNDED_TOGETHER)) - 1;
    for (; places; places &= places - 1)
        list->rows[count++] = from->rows[first + __builtin_ctzll(places)];
    list->count = count;
}

/* Bit i says whether the box is within the limit of the row in place first + i. */
VECTOR_INLINE uint64_t rows_within(const Search *search, Measure measure, Box box,
                                   const TurnedRows *turned, int64_t first) {
    U32 bounds[BOUNDED_VECTORS];
    bound_rows(search, measure, box, turned, first, bounds);
    uint64_t places = 0;
    UNROLLED (v, BOUNDED_VECTORS)
        places |= u32_lanes_within(bounds[v], ((const U32 *)(turned->limits + first))[v])
                  << v * LANES_32;
    return places;
}

VECTOR_INLINE uint64_t rows_at_home(const Search *search, int64_t region, int64_t first) {
    uint64_t rows = 0;
    UNROLLED (v, BOUNDED_VECTORS)
        rows |= (uint64_t)lane_signs(((const U32 *)(search->homes + first))[v] == (uint32_t)region)
                << v * LANES_32;
    return rows;
}

/* The bound from a box of no size is the distance to its point. */
VECTOR_INLINE void find_homes(Search *search, Measure measure, int64_t regions) {
    uint32_t nearest[SEARCHED_TOGETHER];
    memset(nearest, 0xff, sizeof nearest);
    memset(search->homes, 0, sizeof search->homes);
    for (int64_t region = 0; region < regions; region++) {
        const int64_t tile = region_at(&search->book.tiling, region).middle;
        const uint32_t *node = (const uint32_t *)tile_weights(&search->book, measure.cells, tile);
        for (int64_t first = 0; first < search->all.list.count; first += BOUNDED_TOGETHER) {
            U32 distances[BOUNDED_VECTORS];
            U32 *least = (U32 *)(nearest + first), *homes = (U32 *)(search->homes + first);
            bound_rows(search, measure, (Box){node, node, TILE_NODES}, &search->all, first,
                       distances);
            UNROLLED (v, BOUNDED_VECTORS) {
                least[v] = u32_min(least[v], distances[v]);
                homes[v] =
                    u32_blend((U32)(least[v] == distances[v]), u32_all((uint32_t)region), homes[v]);
            }
        }
    }
}

/* ---- Finds ---- */

/* The later, the fewer finds are still within their rows' limits. */
VECTOR_INLINE void settle_finds(Search *search, Measure measure) {
    for (int64_t i = 0; i < search->finds; i++) {
        const Find find = search->block.finds[i];
        const TileDistances *distances = (const TileDistances *)search->block.found_distances + i;
        const Seen *seen = &search->seen[find.row];
        search->book.packed_input = search->block.exact + find.row * measure.cells;
        if (seen->wants_two)
            rank_tile(&search->book, measure, find.tile, distances, seen, search->best[find.row]);
        else
            offer_tile(&search->book, measure, find.tile, distances, seen, search->best[find.row]);
    }
    search->finds = 0;
}

VECTOR_INLINE void note_find(Search *search, Measure measure, Find find,
                             const TileDistances *distances) {
    TileDistances *kept = (TileDistances *)search->block.found_distances + search->finds;
    Seen *seen = &search->seen[find.row];
    UNROLLED (v, TILE_VECTORS)
        kept->vectors[v] = distances->vectors[v] | vacant_lanes(&search->book, find.tile, v);
    search->block.finds[search->finds++] = find;
    take_in(kept, slots_within(kept, seen->limit), seen);
    seen->limit = limit_of(&search->book, measure, seen);
    search->all.limits[find.row] = search->near.limits[search->places[find.row]] = seen->limit;
}

/* ---- Visits ---- */

/* Gives the weights to measure, and each node's |w|^2 where that is needed. */
VECTOR_INLINE const U32 *open_tile(const Search *search, Measure measure, int64_t tile,
                                   TileDistances *squares) {
    const U32 *weights = tile_weights(&search->book, measure.cells, tile);
    U32 *coarse = (U32 *)search->block.coarse_tile;
    const int coarse_shift = search->book.coarse_shift;
    if (!is_product(measure))
        return weights;
    for (int64_t at = 0; at < measure.cells * TILE_VECTORS; at += TILE_VECTORS)
        UNROLLED (v, TILE_VECTORS) {
            const U32 cells = coarsened(measure, weights[at + v], coarse_shift);
            coarse[at + v] = cells;
            squares->vectors[v] = add_products(squares->vectors[v], cells, cells);
        }
    return coarse;
}

VECTOR_INLINE void sum_rows(Measure measure, const U32 *weights, const uint32_t *rows,
                            const uint16_t visitors[VISITORS], TileDistances totals[VISITORS]) {
    U32 sums[VISITORS][TILE_VECTORS];
    const uint32_t *inputs[VISITORS];
    UNROLLED (i, VISITORS) {
        inputs[i] = rows + visitors[i] * measure.cells;
        UNROLLED (v, TILE_VECTORS)
            sums[i][v] = (U32){0};
    }
    _Pragma("GCC unroll 2") for (int64_t cell = 0; cell < measure.cells; cell++) {
        UNROLLED (i, VISITORS) {
            const U32 input = u32_all(inputs[i][cell]);
            UNROLLED (v, TILE_VECTORS) {
                const U32 cells = weights[cell * TILE_VECTORS + v];
                sums[i][v] = is_product(measure) ? add_products(sums[i][v], input, cells)
                                                 : add_cell(measure, sums[i][v], input, cells, 0);
            }
        }
    }
    UNROLLED (i, VISITORS)
        UNROLLED (v, TILE_VECTORS)
            totals[i].vectors[v] = sums[i][v];
}

VECTOR_INLINE void visit(Search *search, Measure measure, int64_t tile, RowList *visitors) {
    const int64_t count = visitors->count;
    const uint32_t *coarse = search->block.coarse;
    TileDistances squares = {0};
    const U32 *weights = open_tile(search, measure, tile, &squares);
    UNROLLED (i, VISITORS)
        visitors->rows[count + i] = visitors->rows[0];
    for (int64_t first = 0; first < count; first += VISITORS) {
        const uint16_t *rows = visitors->rows + first;
        TileDistances distances[VISITORS];
        sum_rows(measure, weights, coarse, rows, distances);
        uint32_t finders = 0;
        UNROLLED (i, VISITORS) {
            U32 least = u32_all(UINT32_MAX);
            UNROLLED (v, TILE_VECTORS) {
                U32 sum = distances[i].vectors[v];
                if (is_product(measure))
                    sum = squares.vectors[v] + search->squares[rows[i]] - (sum + sum);
                distances[i].vectors[v] = finish(measure, sum);
                least = u32_min(least, distances[i].vectors[v]);
            }
            finders |= (u32_lanes_within(least, u32_all(search->all.limits[rows[i]])) != 0) << i;
        }
        for (finders &= (1U << min64(count - first, VISITORS)) - 1; finders;
             finders &= finders - 1) {
            const int i = __builtin_ctz(finders);
            note_find(search, measure, (Find){tile, rows[i]}, &distances[i]);
        }
    }
    search->visits += count;
}

VECTOR_INLINE void search_region(Search *search, Measure measure, const Region *region,
                                 bool prunes) {
    TurnedRows *near = &search->near;
    if (prunes)
        turn_rows(search, near);
    for (const int64_t *tile = region->tiles; tile < region->tiles + region->count; tile++) {
        RowList within, *visitors = prunes ? &within : &near->list;
        within.count = 0;
        for (int64_t first = 0; prunes && first < near->list.count; first += BOUNDED_TOGETHER)
            list_rows(&near->list, first,
                      rows_within(search, measure, tile_box(&search->book, *tile), near, first),
                      &within);
        if (visitors->count == 0)
            continue;
        if (search->finds + visitors->count >= MOST_FINDS)
            settle_finds(search, measure);
        visit(search, measure, *tile, visitors);
    }
}

/* The rows that are at home in the region, or else the others that it may serve. */
VECTOR_INLINE void list_near_rows(Search *search, Measure measure, const Region *region,
                                  bool at_home, bool prunes) {
    const TurnedRows *all = &search->all;
    const Box box = prunes && !at_home ? region_box(&search->book, measure, region) : (Box){0};
    search->near.list.count = 0;
    for (int64_t first = 0; first < all->list.count; first += BOUNDED_TOGETHER) {
        uint64_t rows = rows_at_home(search, region->number, first);
        if (!at_home)
            rows = prunes ? ~rows & rows_within(search, measure, box, all, first) : ~rows;
        list_rows(&all->list, first, rows, &search->near.list);
    }
}

VECTOR_INLINE int64_t search_block(const Codebook *book, Measure measure, const InputQueue *rows,
                                   bool prunes, int places, Match *matches) {
    const int64_t regions = region_count(&book->tiling);
    Search search = {.book = *book,
                     .block = *book->block,
                     .all.cells = book->block->turned[0],
                     .near.cells = book->block->turned[1]};
    take_rows(&search, rows, places);
    turn_rows(&search, &search.all);
    find_homes(&search, measure, regions);
    for (int64_t step = 0; step < 2 * regions; step++) {
        const Region region = region_at(&book->tiling, step % regions);
        list_near_rows(&search, measure, &region, step < regions, prunes);
        if (search.near.list.count > 0)
            search_region(&search, measure, &region, prunes);
    }
    settle_finds(&search, measure);
    for (int64_t row = 0; row < rows->count; row++)
        for (int place = 0; place < places; place++)
            *matches++ =
                match_at(book, search.best[row][place].distance, search.best[row][place].node);
    return search.visits;
}

#define BLOCK_KERNEL(name, metric, is_float)                                                   \
    static int64_t name##_block(const Codebook *book, const InputQueue *rows, bool prunes,     \
                                int places, Match *matches) {                                  \
        return search_block(book, (Measure){metric, is_float, book->node_cells}, rows, prunes, \
                            places, matches);                                                  \
    }

BLOCK_KERNEL(packed_euclidean, METRIC_EUCLIDEAN, false)
BLOCK_KERNEL(packed_manhattan, METRIC_MANHATTAN, false)
BLOCK_KERNEL(packed_chessboard, METRIC_CHESSBOARD, false)
BLOCK_KERNEL(real_euclidean, METRIC_EUCLIDEAN, true)
BLOCK_KERNEL(real_manhattan, METRIC_MANHATTAN, true)
BLOCK_KERNEL(real_chessboard, METRIC_CHESSBOARD, true)

const BlockKernels ISA_SYMBOL(codebook_block) = {
    .packed = {packed_euclidean_block, packed_manhattan_block, packed_chessboard_block},
    .real = {real_euclidean_block, real_manhattan_block, real_chessboard_block},
};
