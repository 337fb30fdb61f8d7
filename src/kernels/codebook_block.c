/* This searches for many rows: in blocks where that pays, and else one by one. */
#include "kernels/codebook_block.h"

#include "kernels/codebook_boxes.h"

/* Measured on AVX2. They decide speed alone. */
enum {
    FEWEST_ROW_CELLS = 1024, /* of all the rows of a block, which has at least BOUNDED_TOGETHER */
    MOST_ROW_CELLS = 1 << 18,
    MOST_VISITED_PERCENT = 80, /* of the tiles, for bounds to be worth their cost */
    UNPRUNED_BLOCKS = 3,
};

static int64_t capacity_of(const Codebook *book) {
    const int64_t rows = clamp64(MOST_ROW_CELLS / book->node_cells, 1, SEARCHED_TOGETHER);
    return book->is_large ? round_up(rows, BOUNDED_TOGETHER) : 0;
}

double row_block_bytes(const Codebook *codebook) {
    const int64_t rows = capacity_of(codebook);
    const int64_t words =
        (4 * rows + 2 + TILE_NODES) * codebook->node_cells + (int64_t)MOST_FINDS * TILE_NODES;
    return rows ? (double)words * sizeof(uint32_t) : 0;
}

Status row_block_create(Codebook *codebook, Arena *arena) {
    const CodebookShape *shape = &codebook->shape;
    const BlockKernels *kernels = ISA_PICK(codebook_block, shape->isa);
    const int64_t rows = capacity_of(codebook), cells = codebook->node_cells;
    if (rows == 0)
        return PNSIM_OK;
    TRY(ARENA_NEW(arena, codebook->block, 1));
    RowBlock *block = codebook->block;
    block->search = (shape->format.is_float ? kernels->real : kernels->packed)[shape->metric];
    block->capacity = rows;
    TRY(ARENA_NEW(arena, block->exact, rows * cells));
    TRY(ARENA_NEW(arena, block->coarse, rows * cells));
    for (int i = 0; i < 2; i++)
        TRY(ARENA_NEW(arena, block->turned[i], rows * cells));
    TRY(ARENA_NEW(arena, block->region_corners, 2 * cells));
    TRY(ARENA_NEW(arena, block->coarse_tile, TILE_NODES * cells));
    TRY(ARENA_NEW(arena, block->finds, MOST_FINDS));
    return ARENA_NEW(arena, block->found_distances, (int64_t)MOST_FINDS * TILE_NODES);
}

static void tighten_boxes(Codebook *book) {
    boxes_hold(book);
    for (int64_t tile = 0; tile < book->tiling.tiles; tile++)
        if (book->boxes.loose[tile])
            book->boxes.fit(book, tile);
    book->boxes.work = (BoxWork){0}; /* which the online search should not pay for */
}

static void search_block(Codebook *book, const InputQueue *rows, int places, Match *matches) {
    RowBlock *block = book->block;
    const bool prunes = block->unpruned == 0;
    if (prunes)
        tighten_boxes(book);
    const int64_t visits = block->search(book, rows, prunes, places, matches);
    if (!prunes)
        block->unpruned--;
    else if (100 * visits > MOST_VISITED_PERCENT * rows->count * book->tiling.tiles)
        block->unpruned = UNPRUNED_BLOCKS;
}

static void search_blocks(Codebook *book, const InputQueue *queue, int places, Match *matches) {
    const int64_t blocks = divide_up(queue->count, book->block->capacity);
    for (int64_t block = 0; block < blocks; block++) {
        const Range share = split_share(queue->count, blocks, (Range){block, 1});
        const InputQueue rows = queue_part(queue, share.first, share.count);
        search_block(book, &rows, places, matches + share.first * places);
    }
}

void codebook_nearest_all(Codebook *codebook, const InputQueue *queue, Match *nearest) {
    if (codebook->block && queue->count >= BOUNDED_TOGETHER &&
        queue->count * codebook->node_cells >= FEWEST_ROW_CELLS)
        search_blocks(codebook, queue, 1, nearest);
    else
        for (int64_t place = 0; place < queue->count; place++)
            nearest[place] = codebook_nearest(codebook, queue, place);
}

bool codebook_best_two(Codebook *codebook, const InputQueue *queue, Match (*two)[2]) {
    if (codebook->block)
        search_blocks(codebook, queue, 2, (Match *)two);
    return codebook->block != NULL;
}
