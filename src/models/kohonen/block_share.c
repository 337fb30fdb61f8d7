#include "models/kohonen/block_share.h"

#include "kernels/tiling.h"

/* Gives the node numbers from one place on an axis to the next. */
static int64_t stride_of(const Lattice *lattice, int axis) {
    int64_t stride = 1;
    while (++axis < lattice->axes)
        stride *= lattice->sizes[axis];
    return stride;
}

static int slab_axis(const Blocks *blocks) {
    return blocks->lattice.sizes[0] == 1;
}

int64_t slab_nodes(const Blocks *blocks) {
    return blocks->side * stride_of(&blocks->lattice, slab_axis(blocks));
}

/* The ranks take the slabs in turn, so that they share the update around any winner. */
static Share dealt_slabs(const Blocks *blocks, int ranks, int rank) {
    const int64_t slab = slab_nodes(blocks), columns = blocks->lattice.columns;
    Share share = {.range = {rank * slab, slab}, .period = ranks * slab};
    /* This keeps every column, but tells the codebook that it may lay out square tiles. */
    if (slab_axis(blocks) < blocks->lattice.axes - 1 && columns >= TILE_NODES) {
        share.line.length = columns;
        share.line.range.count = share.line.period = TILE_SIDE;
    }
    return share;
}

static Share cut_across_longest_axis(const Blocks *blocks, int ranks, int rank) {
    int axis = 0;
    for (int other = 1; other < blocks->lattice.axes; other++)
        axis = blocks->counts[other] > blocks->counts[axis] ? other : axis;
    const int64_t stride = stride_of(&blocks->lattice, axis);
    const int64_t step = blocks->side * stride, period = blocks->lattice.sizes[axis] * stride;
    const Range own = split_share(blocks->counts[axis], ranks, (Range){rank, 1});
    if (own.count == 0)
        return (Share){0};
    return (Share){
        .range = range_overlap((Range){own.first * step, own.count * step}, (Range){0, period}),
        .period = period < blocks->lattice.nodes ? period : 0};
}

Share share_of_blocks(const Blocks *blocks, int ranks, int rank) {
    if (ranks == 1)
        return (Share){.range = {0, blocks->lattice.nodes}};
    return blocks->counts[slab_axis(blocks)] >= ranks
               ? dealt_slabs(blocks, ranks, rank)
               : cut_across_longest_axis(blocks, ranks, rank);
}

Blocks held_blocks(const Blocks *blocks, Share share) {
    Blocks held = *blocks;
    Lattice *lattice = &held.lattice;
    lattice->nodes = share_local_rows(share, (Range){0, blocks->lattice.nodes}).count;
    held.count = 1;
    for (int axis = 0; axis < lattice->axes; axis++) {
        const int64_t size = blocks->lattice.sizes[axis],
                      stride = stride_of(&blocks->lattice, axis);
        const int64_t origin = share.range.first - share.range.first / stride % size * stride;
        lattice->sizes[axis] = 0;
        for (int64_t place = 0; place < size; place += blocks->side)
            if (share_find(&share, origin + place * stride) >= 0)
                lattice->sizes[axis] += min64(blocks->side, size - place);
        held.count *= held.counts[axis] = divide_up(lattice->sizes[axis], blocks->side);
    }
    lattice->columns = lattice->sizes[lattice->axes - 1];
    held.keep = min64(blocks->keep, held.count);
    return held;
}
