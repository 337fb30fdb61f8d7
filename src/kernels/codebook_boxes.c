#include "kernels/codebook_boxes.h"

#include <string.h>

enum {
    FIRST_PAUSE = 4, /* searches; a few wide moves can make a random map smooth */
    PAUSE_GROWTH = 4,
    LONGEST_PAUSE = 2048,
    MOST_SAVED_SCANS = 32,
};

/* Measured on AVX2, against one tile of a full scan. They decide speed alone. */
static const double box_cost = 1.6 / TILE_NODES, visit_cost = 1.5, fit_cost = 2.5;
static const double moved_box_cost = 3.0 / TILE_NODES;
static const double visit_cells = 12; /* a visit's fixed cost, as further cells of a node */

static int64_t lanes_of(const Codebook *book) {
    return book->panel_nodes / PANEL_VECTORS;
}

static int64_t box_count(const Codebook *book) {
    return book->is_large ? round_up(book->tiling.tiles, 2 * lanes_of(book)) : 0;
}

double boxes_bytes(const Codebook *codebook) {
    const int64_t words = 2 * codebook->node_cells + 1 + BOUNDED_AT_ONCE + TILE_NODES;
    return (double)box_count(codebook) *
           ((double)words * sizeof(uint32_t) + 2 * sizeof(int64_t) + sizeof(bool));
}

Status boxes_create(Codebook *codebook, Arena *arena) {
    const CodebookShape *shape = &codebook->shape;
    const PrunedKernels *kernels = ISA_PICK(codebook_pruned, shape->isa);
    const int64_t count = box_count(codebook);
    Boxes *boxes = &codebook->boxes;
    *boxes =
        (Boxes){.groups = count / lanes_of(codebook),
                .search = (shape->format.is_float ? kernels->real : kernels->packed)[shape->metric],
                .fit = ISA_PICK(codebook_motion, shape->isa)->fit,
                .payoff.pause = FIRST_PAUSE};
    TRY(ARENA_NEW(arena, boxes->corners, count * 2 * codebook->node_cells));
    TRY(ARENA_NEW(arena, boxes->loose, count));
    TRY(ARENA_NEW(arena, boxes->pulls, count));
    for (int turn = 0; turn < BOUNDED_AT_ONCE; turn++)
        TRY(ARENA_NEW(arena, boxes->bounds[turn], count + LISTED_AT_ONCE * lanes_of(codebook)));
    TRY(ARENA_NEW(arena, boxes->bounded, boxes->groups));
    TRY(ARENA_NEW(arena, boxes->packed_coming, BOUNDED_AT_ONCE * codebook->node_cells));
    TRY(ARENA_NEW(arena, boxes->queue, count));
    TRY(ARENA_NEW(arena, boxes->listed, boxes->groups));
    TRY(ARENA_NEW(arena, boxes->kept_tiles, count));
    return ARENA_NEW(arena, boxes->kept_distances, count * TILE_NODES);
}

void boxes_hold(Codebook *codebook) {
    Boxes *boxes = &codebook->boxes;
    if (boxes->hold)
        return;
    for (int64_t tile = 0; tile < codebook->tiling.tiles; tile++)
        boxes->fit(codebook, tile);
    memset(boxes->bounded, 0, (size_t)boxes->groups * sizeof *boxes->bounded);
    boxes->hold = true;
    boxes->work = (BoxWork){0};
}

bool boxes_begin(Codebook *codebook) {
    Payoff *payoff = &codebook->boxes.payoff;
    if (payoff->wait > 0) {
        payoff->wait--;
        return false;
    }
    if (payoff->savings <= 0)
        payoff->savings = (double)codebook->tiling.tiles;
    boxes_hold(codebook);
    return true;
}

void boxes_settle(Codebook *codebook) {
    Payoff *payoff = &codebook->boxes.payoff;
    const BoxWork work = codebook->boxes.work;
    codebook->boxes.work = (BoxWork){0};
    const double full_cost = (double)codebook->tiling.tiles;
    const double cost =
        box_cost * full_cost + fit_cost * (double)work.fits +
        (visit_cost + visit_cells / (double)codebook->node_cells) * (double)work.visits +
        moved_box_cost * (double)(work.moved_groups * lanes_of(codebook));
    payoff->savings += full_cost - cost;
    if (payoff->savings >= MOST_SAVED_SCANS * full_cost) {
        payoff->savings = MOST_SAVED_SCANS * full_cost;
        payoff->pause = FIRST_PAUSE;
    } else if (payoff->savings <= 0) {
        payoff->wait = payoff->pause;
        payoff->pause = min64(PAUSE_GROWTH * payoff->pause, LONGEST_PAUSE);
    }
}
