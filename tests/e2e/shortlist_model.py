"""A shortlist as docs/kohonen.md describes it. Nothing here knows of ranks, tiles or copies."""
import itertools

import numpy as np

from batch_map_model import compared


def blocks_of(keys):
    """Each block's leader and nodes, in the order of the blocks' numbers."""
    numbers, side = np.arange(np.prod(keys["map"])).reshape(keys["map"]), keys["shortlist"]["block"]
    corners = itertools.product(*(range(0, size, side) for size in keys["map"]))
    blocks = [numbers[tuple(slice(at, at + side) for at in corner)] for corner in corners]
    return [(block[tuple(size // 2 for size in block.shape)], block.ravel()) for block in blocks]


def ranked(keys, weights, x, nodes):
    """The places in `nodes`, nearest first."""
    return np.argsort(compared(keys, weights[nodes], x), kind="stable")


def search(keys, blocks, weights, x):
    """The nodes of the kept blocks, nearest first."""
    kept = ranked(keys, weights, x, [leader for leader, _ in blocks])[:keys["shortlist"]["keep"]]
    nodes = np.sort(np.concatenate([blocks[block][1] for block in kept]))
    return nodes[ranked(keys, weights, x, nodes)]
