/* This searches for one input, by a full scan or with boxes, and shares work with those to come. */
#include <string.h>

#include "kernels/codebook_boxes.h"

enum {
    BOUNDED_AHEAD_BYTES = 1 << 20, /* of weights; the boxes of fewer stay in cache */
    ERRAND_BYTES = 1 << 16,        /* take about as long to read as a message takes to arrive */
};

static void take_input(Codebook *book, int which, const Word *input) {
    if (book->pack)
        book->pack(book, input, which ? book->spare_input : book->packed_input,
                   book->coarse_inputs[which]);
    else
        book->scanned[which] = (const uint32_t *)input;
}

void codebook_present(Codebook *codebook, const Word *input) {
    codebook->input = input;
    take_input(codebook, 0, input);
}

/* A kernel measures one, two or `most_scanned` inputs, so a short queue repeats its last. */
static void begin_scan(Codebook *book, const InputQueue *queue, int64_t place) {
    book->turn = 0;
    book->scanned_count = (int)min64(book->most_scanned, queue->count - place);
    if (book->scanned_count == 1)
        return;
    for (int i = 1; i < book->most_scanned; i++)
        take_input(book, i, queued_input(queue, min64(place + i, queue->count - 1)));
    memset(book->moved, false, (size_t)book->tiling.tiles);
}

/* Panels that are scanned now need no second look for the moves before. */
static void scan_ahead(Codebook *book, int64_t panels) {
    const Range next = {book->ahead, min64(panels, book->panels - book->ahead)};
    const int64_t tiles = book->panel_nodes / TILE_NODES;
    book->search.scan_ahead(book, next);
    memset(book->moved + next.first * tiles, false, (size_t)(next.count * tiles));
    book->ahead += next.count;
}

static Match scan_all(Codebook *book, const InputQueue *queue, int64_t place) {
    if (book->boxes.hold)
        book->ahead = 0;
    book->boxes.hold = false;
    codebook_present(book, queued_input(queue, place));
    if (book->ahead > 0) {
        scan_ahead(book, book->panels);
    } else {
        if (book->most_scanned > 1 && ++book->turn >= book->scanned_count)
            begin_scan(book, queue, place);
        book->backward ^= book->turn == 0;
    }
    return book->search.nearest(book);
}

/* Takes the inputs from `place` on, if the queue has enough of them to share a pass. */
static bool take_coming(Codebook *book, const InputQueue *queue, int64_t place) {
    Boxes *boxes = &book->boxes;
    if (queue->count - place < BOUNDED_AT_ONCE)
        return false;
    for (int i = 0; i < BOUNDED_AT_ONCE; i++) {
        const Word *input = queued_input(queue, place + i);
        uint32_t *packed = boxes->packed_coming + i * book->node_cells;
        if (book->pack)
            book->pack(book, input, packed, book->spare_input);
        boxes->coming[(boxes->turn + i) % BOUNDED_AT_ONCE] =
            book->pack ? packed : (const uint32_t *)input;
    }
    return true;
}

static Match scan_pruned(Codebook *book, const InputQueue *queue, int64_t place) {
    if (weight_bytes(book) >= BOUNDED_AHEAD_BYTES && take_coming(book, queue, place))
        book->boxes.search->bound_ahead(book, (Range){0, book->boxes.groups});
    book->scanned_count = 0;
    book->ahead = 0;
    codebook_present(book, queued_input(queue, place));
    const Match match = book->boxes.search->nearest(book);
    boxes_settle(book);
    return match;
}

/* Out of line, to spare a small map's search its frame. */
static __attribute__((noinline)) Match search_large(Codebook *book, const InputQueue *queue,
                                                    int64_t place) {
    const bool prunes = book->is_large && boxes_begin(book);
    return prunes ? scan_pruned(book, queue, place) : scan_all(book, queue, place);
}

Match codebook_nearest(Codebook *codebook, const InputQueue *queue, int64_t place) {
    if (codebook->is_large || codebook->most_scanned > 1)
        return search_large(codebook, queue, place);
    codebook_present(codebook, queued_input(queue, place));
    codebook->backward ^= true;
    return codebook->search.nearest(codebook);
}

int64_t codebook_first_within(const Codebook *codebook, Wide limit, int64_t known) {
    const CodebookShape *shape = &codebook->shape;
    const WithinKernels *kernels = ISA_PICK(codebook_within, shape->isa);
    WithinKernel *kernel = codebook->tile_nodes == 1 ? codebook_plain_within
                           : codebook->pack          ? kernels->packed[shape->metric]
                                                     : kernels->real[shape->metric];
    return share_row(shape->share, kernel(codebook, limit, share_find(&shape->share, known)));
}

static bool bound_piece(Codebook *book, const InputQueue *queue, int64_t place, int64_t groups) {
    const Range next = {book->ahead, min64(groups, book->boxes.groups - book->ahead)};
    if (next.count == 0 || (next.first == 0 && !take_coming(book, queue, place)))
        return false;
    book->boxes.search->bound_ahead(book, next);
    book->ahead += next.count;
    return true;
}

static bool scan_piece(Codebook *book, const InputQueue *queue, int64_t place, int64_t panels) {
    const Word *present = book->input;
    const bool is_scanned = book->ahead == 0 && book->turn + 1 < book->scanned_count;
    if (book->most_scanned == 1 || is_scanned || book->ahead == book->panels)
        return false;
    if (book->ahead == 0)
        begin_scan(book, queue, place);
    book->backward = false;
    codebook_present(book, queued_input(queue, place));
    scan_ahead(book, panels);
    codebook_present(book, present);
    return true;
}

bool codebook_work_ahead(Codebook *codebook, const InputQueue *queue, int64_t place) {
    const int64_t panel_bytes =
        codebook->panel_nodes * codebook->node_cells * (int64_t)sizeof(uint32_t);
    const int64_t pieces = divide_up(ERRAND_BYTES, panel_bytes);
    return codebook->boxes.hold ? bound_piece(codebook, queue, place, pieces)
                                : scan_piece(codebook, queue, place, pieces);
}
