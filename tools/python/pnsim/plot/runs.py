"""Draws the charts of a run: how it learned, what it learned, and what that cost."""
from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from . import classes, costs, curves, style
from .chart import Chart, Drawing, Key, Panel
from .curves import Curve
from .maps import Map
from .result import Array, Result, spaced

MOST_LAYERS, MOST_PIXELS = 6, 512

PARAMETERS = {"rate": "rate", "radius": "radius (grid steps)", "alpha": "alpha (bits of shift)",
              "beta": "beta (bits of shift)", "stretch": "stretch (steps per bit)",
              "momentum": "momentum"}


def drawings(result: Result) -> list[Drawing]:
    model, alone = result.summary["model"], [(result, style.line("", 0))]
    found = [("schedules", "Schedules", schedules, bool(changing_parameters(result))),
             ("weights", "Weights", weights, model == "backprop")]
    return [*(Map(result).drawings() if model == "kohonen" else []),
            *curves.of_runs(alone), *classes.drawings(result),
            *(Drawing(name, title, partial(draw, result))
              for name, title, draw, has in found if has),
            *costs.drawings(result)]


def changing_parameters(result: Result) -> list[str]:
    return [name for name in PARAMETERS
            if f"trace/{name}" in result and np.ptp(result[f"trace/{name}"]) > 0]


def schedules(result: Result) -> Chart:
    return curves.chart([Curve(Key("", style.BLUE, (), ""), result.name, "presentations",
                               PARAMETERS[name], result["trace/presentations"],
                               result[f"trace/{name}"]) for name in changing_parameters(result)],
                        "The parameters that changed during training.", height=1.8)


def weights(result: Result) -> Chart:
    layers = result.members("weights")
    shapes = {layers[i]: result.file[f"weights/{layers[i]}"].shape
              for i in spaced(len(layers), MOST_LAYERS)}
    samples = {layer: [spaced(size, MOST_PIXELS) for size in shape]
               for layer, shape in shapes.items()}
    values = {layer: result.reals(f"weights/{layer}", *samples[layer]) for layer in shapes}

    def draw(shown: Array, nodes: int, inputs: int, axes: Axes) -> None:
        limit = np.abs(shown[np.isfinite(shown)]).max(initial=0) or 1
        image = axes.imshow(shown, "RdBu_r", aspect="auto", interpolation="none", vmin=-limit,
                            vmax=limit, extent=(-0.5, inputs - 0.5, nodes - 0.5, -0.5))
        axes.set(xlabel="input (bias last)", ylabel="node")
        style.count_axis(axes.xaxis)
        style.count_axis(axes.yaxis)
        style.colour_bar(axes, image, "weight")
    is_thinned = len(shapes) < len(layers) or int(np.max(list(shapes.values()))) > MOST_PIXELS
    return Chart([Panel(partial(draw, values[layer], *shape), layer.replace("layer", "Layer "), 2)
                  for layer, shape in shapes.items()],
                 "Each node's weights, as real values." + " An even sample is shown." * is_thinned,
                 lambda: ({"layer": layer, "node": node, "input": inputs, "weight": row}
                          for layer, (nodes, inputs) in samples.items()
                          for node, row in zip(nodes, values[layer])))
