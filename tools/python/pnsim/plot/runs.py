"""The figures of a run: how it learned, what it learned, and what that cost."""
from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import costs, style
from .maps import Map
from .result import Array, Result, spaced
from .style import Drawing

MOST_POINTS, MOST_CLASSES, MOST_LAYERS, MOST_PIXELS = 2000, 60, 6, 512

TRACED_ERRORS = {"kohonen": "distance to the winner", "backprop": "RMS output error (0 to 1)",
                 "category": "mistakes (share of rows)"}
PARAMETERS = {"rate": "rate", "radius": "radius (grid steps)", "alpha": "alpha (bits of shift)",
              "beta": "beta (bits of shift)", "stretch": "stretch (grid steps a bit)",
              "momentum": "momentum"}


def drawings(result: Result) -> list[Drawing]:
    model = result.summary["model"]
    traced = "trace/error" in result and bool(np.isfinite(result["trace/error"]).any())
    found = [("learning", "Learning curves", learning, traced),
             ("schedules", "Schedules", schedules, bool(changing_parameters(result))),
             ("weights", "Weights", weights, model == "backprop"),
             ("prototypes", "Prototypes per class", prototypes,
              "prototypes_per_class" in result.summary.get("metrics", {}))]
    return [*(Map(result).drawings() if model == "kohonen" else []),
            *(Drawing(name, title, partial(draw, result))
              for name, title, draw, has in found if has),
            *costs.drawings(result)]


def curve(axes: Axes, result: Result, path: str, index: int = 0) -> None:
    """A column of /trace or /evaluations."""
    presentations: Array = result[f"{path.split('/')[0]}/presentations"]
    rows = spaced(len(presentations), MOST_POINTS)
    axes.plot(presentations[rows], result[path][rows], marker="o" if len(rows) <= 12 else "",
              markersize=3, clip_on=False, zorder=3, **style.line_style(index))


def finish_curves(grid: list[Axes]) -> None:
    for axes in grid:
        axes.set(xlabel="presentations", xlim=(0, None), ylim=(0, None))
        axes.grid(axis="y")
        style.count_axis(axes.xaxis, 4 if len(grid) > 2 else 6)
        axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
        style.prefix_axis(axes.yaxis)


def learning(result: Result, figure: Figure) -> str:
    error = TRACED_ERRORS[result.summary["model"]]
    if "distance_unit" in result.plot:
        error += f" ({result.plot['distance_unit']})"
    columns = {"trace/error": error, "trace/prototypes": "prototypes",
               **{f"evaluations/{name}": label for name, label in style.QUALITIES.items()}}
    paths = [path for path in columns if path in result and np.isfinite(result[path]).any()]
    grid = style.panels(figure, len(paths), 2 if len(paths) == 4 else 3,
                        1.05 if len(paths) == 3 else 0.65)
    entries = {}
    for axes, path in zip(grid, paths):
        curve(axes, result, path)
        axes.set_ylabel(columns[path])
        if "evaluations" in result:
            axes.set_title("while training" if path.startswith("trace") else "full evaluation")
        tested = path.replace("evaluations/", "evaluations/test/")
        if tested != path and tested in result:
            curve(axes, result, tested, 1)
            entries = dict(zip(("training data", "test data"), axes.lines))
    finish_curves(grid)
    style.figure_legend(figure, entries)
    return ("While training, each point covers the presentations since the one before."
            + " A full evaluation is a pass over all the data." * ("evaluations" in result))


def changing_parameters(result: Result) -> list[str]:
    return [name for name in PARAMETERS
            if f"trace/{name}" in result and np.ptp(result[f"trace/{name}"]) > 0]


def schedules(result: Result, figure: Figure) -> str:
    names = changing_parameters(result)
    grid = style.panels(figure, len(names), shape=0.75 if len(names) == 3 else 0.5)
    for axes, name in zip(grid, names):
        curve(axes, result, f"trace/{name}")
        axes.set_ylabel(PARAMETERS[name])
    finish_curves(grid)
    return "The parameters that changed, as they stood at each row of the trace."


def weights(result: Result, figure: Figure) -> str:
    layers = result.members("weights")
    shown = [layers[i] for i in spaced(len(layers), MOST_LAYERS)]
    thinned = len(shown) < len(layers)
    for axes, layer in zip(style.panels(figure, len(shown), 2, 0.68), shown):
        nodes, inputs = result.file[f"weights/{layer}"].shape
        thinned |= max(nodes, inputs) > MOST_PIXELS
        values = result.reals(f"weights/{layer}", spaced(nodes, MOST_PIXELS),
                              spaced(inputs, MOST_PIXELS))
        limit = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
        image = axes.imshow(values, "RdBu_r", aspect="auto", interpolation="nearest", vmin=-limit,
                            vmax=limit, extent=(-0.5, inputs - 0.5, nodes - 0.5, -0.5))
        axes.set(title=layer.replace("layer", "layer "), xlabel="input number (bias last)",
                 ylabel="node number")
        style.count_axis(axes.xaxis)
        style.count_axis(axes.yaxis)
        style.colour_bar(axes, image, "weight")
    return "Each node's weights, as real values." + " An even sample is shown." * thinned


def prototypes(result: Result, figure: Figure) -> str:
    counts: dict[str, int] = result.summary["metrics"]["prototypes_per_class"]
    [axes] = style.panels(figure, 1, shape=0.36, alone=style.WIDTH if len(counts) > 8 else 5.5)
    style.bars(axes, np.array(list(counts.values())))
    style.count_axis(axes.yaxis)
    axes.set(xlabel="class number" + style.bars_note(len(counts)), ylabel="prototypes")
    axes.grid(axis="y")
    if len(counts) <= MOST_CLASSES:
        names = [style.short(name, 16) for name in counts]
        upright = len(counts) * (max(map(len, names)) + 1) > 80
        axes.set_xticks(range(len(counts)), names, rotation=90 if upright else 0)
        axes.set_xlabel("class")
    return "How many prototypes each class needed, in order of first appearance."
