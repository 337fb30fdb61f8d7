/* Regions are squares of tiles, and both have boxes. */
#ifndef KERNELS_VECTOR_CODEBOOK_REGION_H
#define KERNELS_VECTOR_CODEBOOK_REGION_H

#include "kernels/vector/codebook_distance.h"
#include "kernels/vector/codebook_fit.h"

enum { REGION_SIDE = 4 };

typedef struct {
    int64_t number, count;
    int64_t tiles[REGION_SIDE * REGION_SIDE];
    int64_t middle; /* the tile whose first node stands for the region */
} Region;

static inline int64_t tiles_across(const Tiling *tiling) {
    return tiling->width ? tiling->across : REGION_SIDE;
}

static inline int64_t region_count(const Tiling *tiling) {
    const int64_t across = tiles_across(tiling);
    return divide_up(across, REGION_SIDE) * divide_up(tiling->tiles, across * REGION_SIDE);
}

static inline Region region_at(const Tiling *tiling, int64_t number) {
    const int64_t across = tiles_across(tiling), per_band = divide_up(across, REGION_SIDE);
    const int64_t column = number % per_band * REGION_SIDE;
    const int64_t corner = number / per_band * REGION_SIDE * across + column;
    const int64_t width = min64(REGION_SIDE, across - column);
    Region region = {.number = number};
    for (int64_t start = corner; start < corner + REGION_SIDE * across; start += across)
        for (int64_t tile = start; tile < min64(start + width, tiling->tiles); tile++)
            region.tiles[region.count++] = tile;
    region.middle = region.tiles[min64((region.count + width) / 2, region.count - 1)];
    return region;
}

typedef struct {
    const uint32_t *lows, *highs;
    int64_t stride; /* from cell to cell */
} Box;

VECTOR_INLINE Box tile_box(const Codebook *book, int64_t tile) {
    const uint32_t *lows =
        (const uint32_t *)group_boxes(book, book->node_cells, tile / LANES_32) + tile % LANES_32;
    return (Box){lows, lows + LANES_32, (int64_t)2 * LANES_32};
}

/* As in fit_corners, the greatest is the complement of the least complement. */
VECTOR_INLINE Box region_box(const Codebook *book, Measure measure, const Region *region) {
    uint32_t *corners = book->block->region_corners;
    const uint32_t *lows[REGION_SIDE * REGION_SIDE];
    for (int64_t i = 0; i < region->count; i++)
        lows[i] = tile_box(book, region->tiles[i]).lows;
    for (int64_t cell = 0; cell < measure.cells; cell++) {
        U32 least[2] = {u32_all(UINT32_MAX), u32_all(UINT32_MAX)};
        for (int64_t i = 0; i < region->count; i++)
            UNROLLED (side, 2) {
                const U32 bits = u32_all(lows[i][(2 * cell + side) * LANES_32]);
                const U32 keys = measure.is_float ? sortable(bits) : bits;
                least[side] = lesser(measure.is_float, least[side], side ? ~keys : keys);
            }
        UNROLLED (side, 2) {
            const uint32_t key = side ? ~least[side][0] : least[side][0];
            corners[2 * cell + side] = measure.is_float ? from_sortable(key) : key;
        }
    }
    return (Box){corners, corners + 1, 2};
}

#endif
