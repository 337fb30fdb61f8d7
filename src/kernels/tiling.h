/*
 * A tiling says where a codebook keeps each of its nodes. Its slots come in tiles of 16. Where the
 * map's shape allows, a tile is a square of 4 by 4 nodes, whose weights then lie close together;
 * the tiles of four lines make a band. Otherwise a tile is 16 consecutive nodes.
 */
#ifndef KERNELS_TILING_H
#define KERNELS_TILING_H

#include "base/share.h"

enum { TILE_SIDE = 4, TILE_NODES = TILE_SIDE * TILE_SIDE };

typedef struct {
    int64_t tiles;
    int64_t width;  /* the nodes held of each line; 0 unless tiles are square */
    int64_t indent; /* the vacant places that begin the first line */
    int64_t across; /* the tiles of a band */
    int64_t stride; /* node numbers from one of them to the next */
} Tiling;

static inline Tiling tiling_in_order(int64_t count) {
    return (Tiling){.tiles = divide_up(count, TILE_NODES)};
}

/* Makes a tiling for `count` nodes, at least one, of a map whose lines have `columns`. */
static inline Tiling tiling_in_squares(Share share, int64_t count, int64_t columns) {
    Tiling tiling = {.width = share_width(share, columns),
                     .indent = share.range.first % columns,
                     .stride = share.line.length ? share.line.period : TILE_SIDE};
    tiling.across = divide_up(tiling.width, TILE_SIDE);
    tiling.tiles = tiling.across * divide_up(tiling.indent + count, TILE_SIDE * tiling.width);
    return tiling;
}

static inline int64_t tiling_slot(const Tiling *tiling, int64_t local) {
    if (tiling->width == 0)
        return local;
    const int64_t place = local + tiling->indent;
    const int64_t line = place / tiling->width, column = place % tiling->width;
    const int64_t tile = line / TILE_SIDE * tiling->across + column / TILE_SIDE;
    return tile * TILE_NODES + line % TILE_SIDE * TILE_SIDE + column % TILE_SIDE;
}

/* Leads back from a slot that holds a node. */
static inline int64_t tiling_local(const Tiling *tiling, int64_t slot) {
    if (tiling->width == 0)
        return slot;
    const int64_t tile = slot / TILE_NODES, lane = slot % TILE_NODES;
    const int64_t line = tile / tiling->across * TILE_SIDE + lane / TILE_SIDE;
    return line * tiling->width + tile % tiling->across * TILE_SIDE + lane % TILE_SIDE -
           tiling->indent;
}

#endif
