"""The mean presentation, step by step."""
from __future__ import annotations

from functools import partial
from typing import Iterator

import numpy as np
from matplotlib.axes import Axes

from . import style, words
from .chart import WIDE, Chart, Columns, Drawing, Key, Panel
from .result import Array, Result

GROUP = "cost/timeline"
TIMES = ("start", "work_start", "end", "messages_start", "messages_end")
COMPUTING, WAITING = Key("computing", style.BLUE), Key("waiting for messages", style.ORANGE)
MESSAGES = Key("messages under way", style.GREY, (), "")
MOST_RUNS = 6


def drawings(runs: dict[str, Result]) -> list[Drawing]:
    timed = {name: run for name, run in runs.items() if GROUP in run}
    return [Drawing("timeline", "One presentation", partial(timeline, timed, len(runs) > 1))
            ] * bool(timed)


def steps_of(run: Result) -> dict[tuple[str, str], Array]:
    """By phase and kind of message, in the order of their first steps."""
    steps = {(phase, kind): run[f"{GROUP}/{phase}/{kind}"]
             for phase in run.members(GROUP) for kind in run.members(f"{GROUP}/{phase}")}
    return dict(sorted(steps.items(), key=lambda item: (item[1][0, 0], item[1][0, 2])))


def draw(steps: dict[tuple[str, str], Array], length: float, axes: Axes) -> None:
    for row, times in enumerate(steps.values()):
        for key, first, last, top, height in ((WAITING, 0, 1, -0.34, 0.5),
                                              (COMPUTING, 1, 2, -0.34, 0.5),
                                              (MESSAGES, 3, 4, 0.24, 0.09)):
            spans = [(start, end - start) for start, end in times[:, [first, last]] if end > start]
            if spans:
                axes.broken_barh(spans, (row + top, height), color=key.colour, linewidth=0.4)
    style.name_rows(axes, [words.spoken(phase) + f": {kind}" * (kind != "work")
                           for phase, kind in steps])
    for row, times in enumerate(steps.values()):
        cycles = (times[:, 2] - times[:, 0]).sum()
        axes.text(1.02, row, "<0.01" if 0 < cycles < 0.01 else words.rounded(cycles), va="center",
                  transform=axes.get_yaxis_transform())
    axes.set(xlabel="cycles", xlim=(-0.005 * length, 1.005 * length or 1))
    axes.spines["left"].set_visible(False)
    style.count_axis(axes.xaxis, 3 if style.is_narrow(axes) else 8)


def timeline(runs: dict[str, Result], has_names: bool) -> Chart:
    steps = [steps_of(run) for run in runs.values()]
    lengths = [max(np.concatenate(list(own.values()))[:, 2]) for own in steps]

    def numbers() -> Iterator[Columns]:
        for run, own in zip(runs, steps):
            for (phase, kind), times in own.items():
                yield {"run": run, "phase": phase, "kind": kind, **dict(zip(TIMES, times.T))}
    panels = [Panel(partial(draw, own, max(lengths[:MOST_RUNS])),
                    f"{run}: {words.rounded(length)} cycles" * has_names,
                    0.55 + 0.24 * len(own)) for run, own, length in zip(runs, steps, lengths)]
    return Chart(panels[:MOST_RUNS],
                 f"The mean presentation takes {words.rounded(lengths[0])} cycles. "
                 * (not has_names)
                 + "Each row names a phase and what it sends, and gives its cycles on the right. A "
                 "step that occurs only now and then counts with its mean. Messages that outlast "
                 "their step overlap other presentations."
                 + f" The first {MOST_RUNS} runs are shown." * (len(runs) > MOST_RUNS),
                 numbers, [COMPUTING, WAITING, MESSAGES], WIDE)
