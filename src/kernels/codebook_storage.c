/* This lays out a codebook's memory, and chooses its kernels. */
#include "kernels/codebook_block.h"
#include "kernels/codebook_boxes.h"

#include <string.h>

enum {
    LARGE_BYTES = 1 << 18,
    DISTANT_BYTES = 4 << 20,
    FETCH_AHEAD_BYTES = 8192,
    FEWEST_BOXED_NODES = 1024,
    FEWEST_BOXED_CELLS = 1 << 14,
    MOST_SLOTS_PERCENT = 110, /* of the nodes, in square tiles */
};

static bool is_packed(const CodebookShape *shape) {
    return format_bits(shape->format) <= 16 && shape->pull_bits == PULL_BITS &&
           shape->inputs <= PACKED_INPUTS;
}

static Tiling choose_tiling(const CodebookShape *shape, bool is_large) {
    const bool is_thinned = shape->share.line.length > 0;
    if (is_thinned || (is_large && shape->columns > 0 && share_is_slice(&shape->share))) {
        const Tiling squares = tiling_in_squares(shape->share, shape->count, shape->columns);
        if (is_thinned || 100 * squares.tiles * TILE_NODES <= MOST_SLOTS_PERCENT * shape->count)
            return squares;
    }
    return tiling_in_order(shape->count);
}

static Codebook lay_out(const CodebookShape *shape) {
    const SearchKernels *search = ISA_PICK(codebook_search, shape->isa);
    const MoveKernels *motion = ISA_PICK(codebook_motion, shape->isa);
    const RankKernels *ranking = ISA_PICK(codebook_ranking, shape->isa);
    Codebook book = {.shape = *shape,
                     .tile_nodes = TILE_NODES,
                     .panel_nodes = (int64_t)PANEL_VECTORS * search->lanes,
                     .node_cells = shape->inputs};
    if (shape->count == 0 || shape->isa == ISA_PLAIN ||
        !(is_packed(shape) || shape->format.is_float)) {
        book.tile_nodes = book.panel_nodes = 1;
        book.search.nearest = codebook_plain_nearest;
        book.rank.parts = codebook_plain_rank;
        book.move = codebook_plain_move;
    } else if (is_packed(shape)) {
        book.node_cells = divide_up(shape->inputs, 2);
        book.pack = search->pack;
        book.search = *search->packed[shape->metric];
        book.rank = *ranking->packed[shape->metric];
        book.move = motion->packed[shape->rounding];
    } else {
        book.search = *search->real[shape->metric];
        book.rank = *ranking->real[shape->metric];
        book.move = motion->real;
    }
    book.is_large = book.tile_nodes > 1 && shape->count >= FEWEST_BOXED_NODES &&
                    shape->count * book.node_cells >= FEWEST_BOXED_CELLS;
    book.tiling =
        book.tile_nodes > 1 ? choose_tiling(shape, book.is_large) : (Tiling){.tiles = shape->count};
    book.panels = divide_up(book.tiling.tiles * book.tile_nodes, book.panel_nodes);
    book.most_scanned = 1;
    if (book.tile_nodes > 1 && book.panels > KEPT_PANELS && weight_bytes(&book) >= LARGE_BYTES)
        book.most_scanned = weight_bytes(&book) >= DISTANT_BYTES ? search->scanned : 2;
    return book;
}

/* Dropping low bits moves each difference by under 1, and so a root by under sqrt(inputs). */
static void choose_coarseness(Codebook *book) {
    const int bits = format_bits(book->shape.format);
    int kept = (int)min64(bits, 15);
    while (book->shape.inputs << 2 * kept > INT64_C(1) << 32)
        kept--;
    book->coarse_shift = bits - kept;
    book->coarse_slack = (int)ceil(2 * sqrt((double)book->shape.inputs));
}

static int64_t minima_count(const Codebook *book) {
    return book->panels * (book->panel_nodes / PANEL_VECTORS);
}

double codebook_bytes(const CodebookShape *shape) {
    const Codebook book = lay_out(shape);
    const double per_node =
        shape->may_lose_nodes ? (double)shape->inputs * sizeof(Word) + sizeof(bool) : 0;
    return weight_bytes(&book) + (double)shape->count * per_node + boxes_bytes(&book) +
           row_block_bytes(&book) +
           book.most_scanned * (double)minima_count(&book) * sizeof *book.minima[0];
}

static Status prepare_tiles(Codebook *book, Arena *arena) {
    const int64_t tiles = book->panels * book->panel_nodes / TILE_NODES;
    TRY(ARENA_NEW(arena, book->moved, tiles));
    TRY(ARENA_NEW(arena, book->vacant, tiles));
    memset(book->vacant, 0xff, (size_t)tiles * sizeof *book->vacant);
    for (int64_t local = 0; local < book->shape.count; local++) {
        const int64_t slot = tiling_slot(&book->tiling, local);
        book->vacant[slot / TILE_NODES] ^= (uint16_t)(1U << slot % TILE_NODES);
    }
    int64_t full = 0;
    while (full < tiles && book->vacant[full] == 0)
        full++;
    book->full_panels = full * TILE_NODES / book->panel_nodes;
    return PNSIM_OK;
}

static Status prepare_vectors(Codebook *book, Arena *arena) {
    const int64_t whole_vectors = round_up(book->node_cells, TILE_NODES);
    TRY(ARENA_NEW(arena, book->packed_input, whole_vectors));
    TRY(ARENA_NEW(arena, book->spare_input, book->node_cells));
    TRY(ARENA_NEW(arena, book->even_wholes, whole_vectors));
    TRY(ARENA_NEW(arena, book->even_carries, whole_vectors));
    for (int i = 0; i < book->most_scanned; i++) {
        TRY(ARENA_NEW(arena, book->coarse_inputs[i], book->node_cells));
        TRY(ARENA_NEW(arena, book->minima[i], minima_count(book)));
        book->scanned[i] = book->coarse_inputs[i];
    }
    TRY(ARENA_NEW(arena, book->distances, KEPT_PANELS * book->panel_nodes));
    TRY(prepare_tiles(book, arena));
    TRY(boxes_create(book, arena));
    TRY(row_block_create(book, arena));
    if (book->pack && book->shape.metric == METRIC_EUCLIDEAN)
        choose_coarseness(book);
    if (weight_bytes(book) >= DISTANT_BYTES)
        book->fetch_ahead = max64(FETCH_AHEAD_BYTES, book->panel_nodes * book->node_cells *
                                                         (int64_t)sizeof *book->cells);
    return PNSIM_OK;
}

Status codebook_create(const CodebookShape *shape, Arena *arena, Codebook **codebook) {
    Codebook *book;
    TRY(ARENA_NEW(arena, book, 1));
    *book = lay_out(shape);
    *codebook = book;
    book->cells = arena_alloc(arena, book->panels * book->panel_nodes,
                              (size_t)book->node_cells * sizeof *book->cells);
    if (shape->may_lose_nodes) {
        book->is_lost = arena_alloc(arena, shape->count, sizeof(bool));
        book->lost_weights = arena_alloc(arena, shape->count, (size_t)shape->inputs * sizeof(Word));
    }
    TRY(arena_status(arena));
    return book->tile_nodes > 1 ? prepare_vectors(book, arena) : PNSIM_OK;
}

/* A node's further cells follow at a stride of tile_nodes. */
static uint32_t *first_cell(const Codebook *book, int64_t local) {
    const int64_t slot = tiling_slot(&book->tiling, local), lane = slot & (book->tile_nodes - 1);
    return book->cells + (slot - lane) * book->node_cells + lane;
}

void codebook_get(const Codebook *codebook, Range local, Word *weights) {
    const int64_t inputs = codebook->shape.inputs, stride = codebook->tile_nodes;
    const int32_t least = codebook->pack ? format_min(codebook->shape.format) : 0;
    for (int64_t node = local.first; node < range_end(local); node++, weights += inputs) {
        const uint32_t *cells = first_cell(codebook, node);
        if (is_lost(codebook, node))
            memcpy(weights, codebook->lost_weights + node * inputs, (size_t)inputs * sizeof(Word));
        else if (codebook->pack)
            for (int64_t i = 0; i < inputs; i++)
                weights[i].raw = (uint16_t)(cells[(i >> 1) * stride] >> (i & 1) * 16) + least;
        else
            for (int64_t i = 0; i < inputs; i++)
                weights[i].raw = (int32_t)cells[i * stride];
    }
}

void codebook_put(Codebook *codebook, Range local, const Word *weights) {
    const int64_t inputs = codebook->shape.inputs, stride = codebook->tile_nodes;
    codebook->boxes.hold = false;
    codebook->writes++;
    for (int64_t node = local.first; node < range_end(local); node++, weights += inputs) {
        uint32_t *cells = first_cell(codebook, node);
        if (is_lost(codebook, node))
            memcpy(codebook->lost_weights + node * inputs, weights, (size_t)inputs * sizeof(Word));
        for (int64_t cell = 0; cell < codebook->node_cells; cell++)
            cells[cell * stride] = codebook->pack ? packed_cell(&codebook->shape, weights, cell)
                                                  : (uint32_t)weights[cell].raw;
    }
}

static Match find_none(Codebook *book) {
    (void)book;
    return no_match();
}

static void move_none(Codebook *book, const Motion *motion) {
    (void)book, (void)motion;
}

void codebook_lose(Codebook *codebook, int64_t local) {
    if (is_lost(codebook, local))
        return;
    codebook_get(codebook, (Range){local, 1},
                 codebook->lost_weights + local * codebook->shape.inputs);
    codebook->is_lost[local] = true;
    codebook->boxes.hold = false;
    if (codebook->vacant) {
        const int64_t slot = tiling_slot(&codebook->tiling, local);
        codebook->vacant[slot / TILE_NODES] |= (uint16_t)(1U << slot % TILE_NODES);
        codebook->full_panels = min64(codebook->full_panels, slot / codebook->panel_nodes);
    }
    if (++codebook->lost < codebook->shape.count)
        return;
    /* The vector kernels count on finding a node. */
    codebook->search.nearest = find_none;
    codebook->is_large = false;
    codebook->most_scanned = 1;
    codebook->block = NULL;
    codebook->move = move_none;
}

bool codebook_is_lost(const Codebook *codebook, int64_t local) {
    return is_lost(codebook, local);
}

int64_t codebook_writes(const Codebook *codebook) {
    return codebook->writes;
}

void codebook_copy_node(const Codebook *from, int64_t local, Codebook *to, int64_t to_local) {
    const uint32_t *cells = first_cell(from, local);
    uint32_t *copies = first_cell(to, to_local);
    const int64_t stride = from->tile_nodes;
    for (int64_t at = 0; at < from->node_cells * stride; at += stride)
        copies[at] = cells[at];
    if (to->boxes.hold)
        to->boxes.fit(to, tiling_slot(&to->tiling, to_local) / TILE_NODES);
}

void codebook_drop_boxes(Codebook *codebook) {
    codebook->boxes.hold = false;
}

void codebook_move(Codebook *codebook, const Motion *motion) {
    codebook->move(codebook, motion);
}
