#include "models/kohonen/blocks.h"

Blocks blocks_of(const KohonenConfig *config) {
    Blocks blocks = {lattice_of(config), config->shortlist.block, .count = 1};
    for (int axis = 0; axis < blocks.lattice.axes; axis++)
        blocks.count *= blocks.counts[axis] = divide_up(blocks.lattice.sizes[axis], blocks.side);
    blocks.keep = min64(config->shortlist.keep, blocks.count);
    return blocks;
}

Block block_at(const Blocks *blocks, int64_t block) {
    Block found;
    for (int axis = blocks->lattice.axes - 1; axis >= 0; block /= blocks->counts[axis--]) {
        const int64_t first = block % blocks->counts[axis] * blocks->side;
        found.places[axis] =
            (Range){first, min64(blocks->side, blocks->lattice.sizes[axis] - first)};
    }
    return found;
}

int64_t block_of_node(const Blocks *blocks, int64_t node) {
    int64_t block = 0, stride = 1;
    for (int axis = blocks->lattice.axes - 1; axis >= 0; node /= blocks->lattice.sizes[axis--]) {
        block += node % blocks->lattice.sizes[axis] / blocks->side * stride;
        stride *= blocks->counts[axis];
    }
    return block;
}

int64_t block_leader(const Blocks *blocks, int64_t block) {
    const Block found = block_at(blocks, block);
    int64_t node = 0;
    for (int axis = 0; axis < blocks->lattice.axes; axis++)
        node = node * blocks->lattice.sizes[axis] + found.places[axis].first +
               found.places[axis].count / 2;
    return node;
}

int64_t block_line_count(const Blocks *blocks, const Block *block) {
    int64_t lines = 1;
    for (int axis = 0; axis < blocks->lattice.axes - 1; axis++)
        lines *= block->places[axis].count;
    return lines;
}

Range block_line(const Blocks *blocks, const Block *block, int64_t line) {
    Range nodes = block->places[blocks->lattice.axes - 1];
    int64_t stride = blocks->lattice.columns;
    for (int axis = blocks->lattice.axes - 2; axis >= 0; line /= block->places[axis--].count) {
        nodes.first += (block->places[axis].first + line % block->places[axis].count) * stride;
        stride *= blocks->lattice.sizes[axis];
    }
    return nodes;
}
