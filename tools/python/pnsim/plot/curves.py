"""How quality grows in training: against presentations, and against what they cost."""
from __future__ import annotations

from functools import partial
from typing import Callable, Iterator, NamedTuple, Sequence

import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .chart import Chart, Columns, Drawing, Key, Panel
from .result import Array, Result, spaced
from .variants import LABELS, Variants

MOST_POINTS, MOST_GREY_POINTS, MOST_VECTOR_POINTS = 600, 200_000, 5000
TRACED_ERRORS = {"kohonen": "distance to the winner", "backprop": "RMS output error (0 to 1)",
                 "category": "mistakes (share of rows)"}
CHECKED = ("accuracy", "balanced_accuracy", "rms_error", "quantization_error", "topographic_error")
GREY = Key("others", style.PALE, (), "")
TITLE = "Quality against cost"


class Curve(NamedTuple):
    """Curves with the same labels share a panel."""
    key: Key
    source: str
    x_label: str
    y_label: str
    x: Array
    y: Array


def draw(curves: Sequence[Curve], is_logarithmic: bool, axes: Axes) -> None:
    """All curves of one look are one path, with gaps."""
    for key in sorted(dict.fromkeys(curve.key for curve in curves), key=lambda key: key != GREY):
        own = [curve for curve in curves if curve.key == key]
        most = min(MOST_POINTS, max(MOST_GREY_POINTS // len(own), 2))
        parts = [np.column_stack([curve.x, curve.y])[spaced(len(curve.x), most)] for curve in own]
        path = np.concatenate([piece for part in parts for piece in (part, [[np.nan] * 2])])
        is_short = max(map(len, parts)) <= (12 if len(own) == 1 else 1)
        axes.plot(*path.T, **key._replace(marker="o" * is_short, size=3).look, label=key.name,
                  linewidth=1.3 if len(own) == 1 else 0.8, clip_on=False,
                  rasterized=len(path) > MOST_VECTOR_POINTS and key == GREY)
    axes.set(xlabel=curves[0].x_label, ylabel=curves[0].y_label)
    axes.grid(axis="y")
    is_share = curves[0].y_label.endswith(("accuracy", "topographic error"))
    has_negatives = any((curve.y < 0).any() for curve in curves)  # as R² may
    axes.set_ylim(None if has_negatives else 0,
                  min(axes.get_ylim()[1], 1) if is_share else None)
    style.amount_axis(axes.yaxis, is_share)
    ends = [curve.x[-1] for curve in curves]
    if is_logarithmic and max(ends) > 8 * min(ends) > 0:
        axes.set_xscale("log")
        axes.autoscale_view(scaley=False)
        style.log_axis(axes, "x")
    else:
        axes.set_xlim(0, None)
        style.amount_axis(axes.xaxis)


def numbers_of(curves: Sequence[Curve]) -> Iterator[Columns]:
    for curve in curves:
        yield {"source": curve.source, "x": curve.x_label, "y": curve.y_label,
               "x_value": curve.x, "y_value": curve.y}


def chart(curves: Sequence[Curve], caption: str, height: float = 2.2) -> Chart:
    panels: dict[tuple[str, str], list[Curve]] = {}
    for curve in curves:
        panels.setdefault((curve.x_label, curve.y_label), []).append(curve)
    keys = dict.fromkeys(curve.key for curve in curves if curve.key.name)
    return Chart([Panel(partial(draw, own, x_label != "presentations"), height=height)
                  for (x_label, _), own in panels.items()], caption,
                 partial(numbers_of, curves),
                 sorted(keys, key=lambda key: key == GREY))


def has_values(result: Result, path: str) -> bool:
    return path in result and bool(np.isfinite(result[path]).any())


def traced_label(run: Result) -> str:
    return TRACED_ERRORS[run.summary["model"]]


def learning(run: Result, key: Key, runs: Sequence[Result]) -> Iterator[Curve]:
    """A run that is drawn alone has no name, and a line for each set of rows. Among others, it has
    one for the rows that most of them share."""
    for name, label in words.QUALITIES.items():
        paths = {rows: f"evaluations/{group.replace('.', '/')}{name}"
                 for rows, group in words.ROW_SETS.items()}
        sets = [rows for rows, path in paths.items() if has_values(run, path)]
        if key.name and sets:
            sets = [max(sets, key=lambda rows: sum(paths[rows] in other for other in runs))]
        for index, rows in enumerate(sets):
            yield Curve(key if key.name else style.line(f"{rows} rows", index),
                        f"{run.name}, {rows} rows", "presentations",
                        f"{rows} {label}" if key.name else label,
                        run["evaluations/presentations"], run[paths[rows]])
    if not key.name and "evaluations" in run:
        key = Key("while training", style.GREY, (), "")
    for path, label in ("trace/error", traced_label(run)), ("trace/prototypes", "prototypes"):
        if has_values(run, path):
            yield Curve(key, run.name, "presentations", label, run["trace/presentations"],
                        run[path])


def checked_metric(result: Result, group: str, target: str) -> str | None:
    """Of those that the checks measured, one that has a target comes first."""
    names = sorted(CHECKED, key=lambda name: name not in target.split())
    return next((name for name in names if has_values(result, f"{group}/{name}")), None)


def against_cost(runs: Sequence[tuple[Result, Key]]) -> Iterator[Curve]:
    """The checks, where all runs made some; else, to compare runs, their traces."""
    metrics = [checked_metric(run, "curve", run.summary.get("stop", {}).get("target", ""))
               for run, _ in runs]
    for (run, key), metric in zip(runs, metrics):
        if not run.prices_training:
            continue
        if metric and all(metrics):
            group, label = "curve", f"{run.summary['stop']['rows']} {words.QUALITIES[metric]}"
        elif len(runs) > 1 and has_values(run, "trace/error"):
            group, metric, label = "trace", "error", traced_label(run)
        else:
            continue
        for cost in "cycles", "joules":
            yield Curve(key, run.name, LABELS[cost], label, run[f"{group}/{cost}"],
                        run[f"{group}/{metric}"])


def of_runs(runs: Sequence[tuple[Result, Key]]) -> list[Drawing]:
    results = [run for run, _ in runs]
    found = [("learning", "Learning curves",
              [curve for run in runs for curve in learning(*run, results)],
              "While training, each point covers the presentations since the one before."
              + " Other metrics are taken on all rows of their set."
              * any("evaluations" in run for run, _ in runs)),
             ("curves", TITLE, list(against_cost(runs)),
              "The quality that training had reached, against what it had cost so far.")]
    return [Drawing(name, title, partial(chart, curves, caption))
            for name, title, curves, caption in found if curves]


def trainings(variants: Variants) -> list[int]:
    """The cost of inference does not grow with the checks."""
    tasks = variants.texts("machine.task")
    return [variant for variant in variants.drawn if tasks[variant] != "inference"]


def study_chart(variants: Variants, metric: str) -> Chart:
    [study] = variants.results
    runs, costs = study["curves/run"], (variants.time.name, "joules")
    values = {name: study[f"curves/{name}"] for name in (metric, *costs)}
    starts = np.flatnonzero(np.diff(runs, prepend=-1))
    spans: dict[int, list[slice]] = {variant: [] for variant in trainings(variants)}
    for start, end in zip(starts, [*starts[1:], len(runs)]):
        spans.get(runs[start] // variants.seeds, []).append(slice(start, end))
    keys = {variant: key for variant, key in variants.looks.items() if variant in spans}
    rows = variants.texts("stop.rows")

    def curves(choose: Callable[[list[slice]], list[slice]]) -> list[Curve]:
        return [Curve(keys.get(variant, GREY),
                      f"{variants.labels[variant]}, run {runs[span.start]}",
                      LABELS[cost], f"{rows[variant]} {words.QUALITIES[metric]}",
                      values[cost][span], values[metric][span])
                for cost in costs for variant, own in spans.items() for span in choose(own)]

    def middle(own: list[slice]) -> list[slice]:
        by_time = sorted(own, key=lambda span: float(values[costs[0]][span.stop - 1]))
        return by_time[len(own) // 2:][:1]
    is_crowded = len(keys) < len(spans)
    caption = ("The quality at each check, against what training had cost so far."
               + " Each variant shows the seed that took the median time." * (variants.seeds > 1))
    return chart(curves(middle), caption, 2.5)._replace(
        legend=[*keys.values(), *[GREY] * is_crowded], numbers=lambda: numbers_of(curves(list)))


def of_study(variants: Variants) -> list[Drawing]:
    [study] = variants.results
    metric = checked_metric(study, "curves", " ".join(set(variants.texts("stop.target"))))
    if not metric or not np.isin(study["curves/run"] // variants.seeds, trainings(variants)).any():
        return []
    return [Drawing("curves", TITLE, partial(study_chart, variants, metric))]
