"""A line that shows how far long work has come, in a terminal or a notebook."""
from __future__ import annotations

import contextlib
import datetime
import sys
import time
from typing import Callable, Iterator, Union

import numpy as np

from .errors import InvalidError

Report = Callable[[int, int], object]
Progress = Union[bool, Report, None]

QUIET_SECONDS, REDRAW_SECONDS = 0.5, 0.25


class Line:
    """Notebooks know the carriage return but cannot erase a line, so spaces cover the old text."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.first: int | None = None
        self.began = time.monotonic()
        self.due = self.began + QUIET_SECONDS
        self.width = 0

    def __call__(self, done: int, most: int) -> None:
        now = time.monotonic()
        if self.first is None:
            self.first, self.began = done, now
        if now < self.due:
            return
        self.due = now + REDRAW_SECONDS
        text = f"{done:,} of {most:,} {self.unit}"
        if done > self.first:
            seconds = (most - done) * (now - self.began) / (done - self.first)
            text += f", {datetime.timedelta(seconds=round(seconds))} left"
        self.write(text.ljust(self.width))

    def write(self, text: str, end: str = "") -> None:
        self.width = len(text)
        print(f"\r{text}", end=end, file=sys.stderr, flush=True)


@contextlib.contextmanager
def reporting(progress: Progress, unit: str, may_draw: bool) -> Iterator[Report]:
    if callable(progress):
        yield progress
        return
    if progress is not None and not isinstance(progress, (int, np.bool_)):
        raise InvalidError("progress: expected True, False or a function, "
                           f"not {type(progress).__name__}")
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    line = Line(unit)
    report: Report = line
    try:
        yield report if progress and may_draw else ignore
    finally:
        if line.width:
            line.write(" " * line.width, end="\r")


def ignore(done: int, most: int) -> None:
    pass
