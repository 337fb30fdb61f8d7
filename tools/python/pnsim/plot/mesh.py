"""A map's weights as a net over its data."""
from __future__ import annotations

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from . import style
from .result import Array, spaced

MOST_NODES, MOST_SIDE, MOST_IN_A_LINE, MOST_DOTS = 4096, 40, 1024, 400


def thinned(sizes: list[int]) -> Array:
    """The node numbers of the whole map, or of evenly spaced lines of a large one."""
    side = MOST_IN_A_LINE if sizes[0] == 1 else MOST_SIDE
    while side > 2 and math.prod(min(size, side) for size in sizes) > MOST_NODES:
        side -= 1
    places = [spaced(size, side) for size in sizes]
    while math.prod(map(len, places)) > MOST_NODES:  # of very many axes, the first stay at 0
        places, sizes = places[1:], sizes[1:]
    return np.asarray(np.ravel_multi_index(np.ix_(*places), sizes))


def joined(strands: list[Array]) -> Array:
    """Arrays of [line, point, 2] as one path with gaps, which is far quicker to draw than many."""
    padded = [np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan) for lines in strands]
    return np.concatenate([np.empty((0, 2)), *(lines.reshape(-1, 2) for lines in padded)])


def draw_mesh(axes: Axes, points: Array, wrap: bool = False, hexagonal: bool = False) -> None:
    """Joins neighbours. `points` has the map's axes, then one of length 2."""
    sizes = points.shape[:-1]
    strands = [np.moveaxis(points, axis, -2).reshape(-1, size, 2)
               for axis, size in enumerate(sizes)]
    closing = [lines[:, [-1, 0]] for lines in strands if wrap and lines.shape[1] > 2]
    if hexagonal:
        odd = np.arange(len(points))[:, None, None] % 2 == 1
        strands.append(np.where(odd, points[:, :-1], points[:, 1:]).swapaxes(0, 1))
    nodes = math.prod(sizes)
    size = max(0.3, min(1.2, 9 / math.sqrt(nodes if min(sizes) > 1 else nodes / 4)))
    axes.plot(*joined(closing).T, color=style.ORANGE, linewidth=0.8 * size)
    axes.plot(*joined(strands).T, color=style.PIXEL_BLUE, linewidth=0.9 * size,
              rasterized=nodes > MOST_DOTS)
    if nodes <= MOST_DOTS:
        axes.plot(*points.reshape(-1, 2).T, "o", color=style.PIXEL_BLUE, markersize=3 * size,
                  markeredgewidth=0)


def prepare_axes(axes: Axes, inputs: int) -> None:
    """With one input, the node number runs up the side."""
    axes.locator_params(nbins=3, steps=[1, 2, 2.5, 5, 10])
    if inputs == 1:
        axes.set_ymargin(0.1)
        style.count_axis(axes.yaxis)


def draw_density(axes: Axes, rows: Array, x: Array, y: Array | None = None) -> None:
    """Cells between the edges `x` and `y`; for one input, a strip along the bottom."""
    colours = np.tile(to_rgba(style.MIST), (*rows.T.shape, 1))
    colours[..., 3] *= np.sqrt(rows.T / rows.max())
    axes.use_sticky_edges = False
    if y is None:
        axes.bar(x[:-1], 0.05, np.diff(x), align="edge", color=colours[0], linewidth=0,
                 transform=axes.get_xaxis_transform())
    else:
        axes.pcolormesh(x, y, np.zeros(rows.T.shape), facecolors=colours.reshape(-1, 4),
                        rasterized=True).set_array(None)


def draw_sample(axes: Axes, rows: Array) -> None:
    """Rows of two inputs as dots; of one, as ticks along the bottom."""
    if rows.shape[1] == 1:
        axes.plot(rows, np.full(len(rows), 0.025), "|", color=style.GREY, alpha=0.15,
                  transform=axes.get_xaxis_transform(), rasterized=True)
    else:
        axes.plot(*rows.T, "o", color=style.MIST, markeredgewidth=0, rasterized=True,
                  alpha=0.2 if len(rows) > 300 else 0.5, markersize=1.7 if len(rows) > 300 else 3)
