/* With tiles, each group of PNs holds a near-square box of a lattice, down to single PNs. */
#ifndef MACHINE_TILES_H
#define MACHINE_TILES_H

#include "config/config.h"

enum { MOST_TILED_AXES = 40, MOST_TILE_SHAPES = 16 };

typedef struct {
    int64_t sizes[MOST_TILED_AXES];
} Tile;

typedef struct PnTiles {
    int axes;
    Tile whole; /* node numbers run with the last axis fastest */
    int64_t pns;
    int levels;
    int64_t spans[MOST_LEVELS]; /* the PNs in a station of each level */

    /* pn_tiles_find_shapes sets the rest. */
    int64_t used_pns; /* the first so many get tiles */
    int64_t fullest_pn, most_nodes;
    int shape_count;
    Tile shapes[MOST_TILE_SHAPES]; /* every PN's tile fits in one of these */
} PnTiles;

/* Where nodes span several PNs, each cluster of them counts as one here. */
PnTiles pn_tiles_of(const MachineConfig *machine, int64_t pns, const int64_t *sizes, int axes);
void pn_tiles_find_shapes(PnTiles *tiling);

int64_t pn_tiles_owner(const PnTiles *tiling, int64_t node);
int64_t pn_tiles_nodes_on(const PnTiles *tiling, int64_t pn);

typedef struct {
    Tile origin, tile;
} TileBox;

typedef int64_t CountInBox(const void *context, const TileBox *box);

typedef struct {
    CountInBox *count;
    const void *counted;
    void (*take)(void *taker, Range pns, int64_t nodes_each);
    void *taker;
} TileVisitor;

/* Hands over each PN whose tile has any of some nodes, and passes over the boxes with none. */
void pn_tiles_visit(const PnTiles *tiling, const TileVisitor *visitor);

#endif
