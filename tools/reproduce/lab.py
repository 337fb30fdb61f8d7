"""Runs pnsim, and reads what `pnsim show` says of a study. No statistic is worked out here."""
import copy
import csv
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from timing import BUILD, ROOT, launcher, output_of

PNSIM, CONFIGS = BUILD / "pnsim", ROOT / "configs"
MOST_RANKS = 16
ERRORS = "metrics.quantization_error", "metrics.topographic_error"
Key = str | tuple[object, ...]
Row = dict[str, Any]


class Interval(NamedTuple):
    """Infinite where too many runs did not converge."""
    median: float
    low: float
    high: float

    def show(self, form: str = ",.0f", unit: float = 1) -> str:
        median, low, high = ("never" if math.isinf(value) else format(value / unit, form)
                             for value in self)
        return median if low == high else f"{median} ({low} to {high})"


class Variant:
    """variant["cost.cycles"] is an Interval."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.figures = figures
        self.converged = f"{figures.get('converged', 0)}/{figures['runs']}"
        self.can_be_built = not figures.get("machine", {}).get("cannot_be_built")

    def __getitem__(self, path: str) -> Interval:
        # A study has one seed only where its figures do not depend on the seed.
        ends = ["", "", ""] if self.figures["runs"] == 1 else ["", "low.", "high."]
        return Interval(*(self.number(end + path) for end in ends))

    def number(self, path: str) -> float:
        """A figure has no interval with fewer than six seeds, and no value if it is infinite."""
        found: Any = self.figures
        for name in path.split("."):
            found = found.get(name) if name in ("low", "high") else found[name]
            if found is None:
                return math.inf
        return float(found)


def key_of(label: str) -> Key:
    name, *values = re.split(r"(?:^|, )[\w.]+=", label)
    return tuple(filter(None, [name, *values])) if values else name


class Study:
    """study["sign"] is a named variant, and study["chain", 4] a point of the grid; with both,
    the name comes first."""

    def __init__(self, path: Path) -> None:
        self.path = path
        shown = json.loads(output_of([PNSIM, "show", path, "--json"]))
        self.variants = {key_of(figures["variant"]): Variant(figures)
                         for figures in shown}

    def __getitem__(self, which: Key) -> Variant:
        return self.variants[which if isinstance(which, str) else tuple(map(str, which))]

    def query(self, *options: str) -> list[Row]:
        """The variants that `pnsim show` picks from the whole file, with their medians."""
        rows: list[Row] = json.loads(output_of([PNSIM, "show", self.path, "--json", *options]))
        return rows

    def runs(self) -> list[dict[str, str]]:
        return list(csv.DictReader(output_of([PNSIM, "show", self.path, "--csv"]).splitlines()))

    def where_last_is(self, value: object) -> "Study":
        """The part of the grid with one value of its last key."""
        part = copy.copy(self)
        part.variants = {key[:-1]: variant for key, variant in self.variants.items()
                         if key[-1] == str(value)}
        return part


class Lab:
    def __init__(self, folder: Path, ranks: int = min(len(os.sched_getaffinity(0)), MOST_RANKS),
                 options: Sequence[str] = ()) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.ranks, self.options = folder, ranks, options
        self.figures: list[Path] = []

    def sweep(self, name: str, *settings: str, output: str = "", seeds: int = 0,
              vary: Mapping[str, Iterable[object]] = {}) -> Study:
        path = self.folder / f"{output or name}.h5"
        print(f"  SWEEP {path}", flush=True)
        output_of([*launcher(self.ranks), PNSIM, "sweep", CONFIGS / "studies" / f"{name}.yaml",
                   "-o", path, "--force", *(["--seeds", seeds] if seeds else []), *self.options,
                   *(f"--set={setting}" for setting in settings),
                   *(f"--vary={key}={','.join(map(str, values))}" for key, values in vary.items())])
        return Study(path)

    def run(self, config: str, output: str, *settings: str) -> Path:
        path = self.folder / f"{output}.h5"
        output_of([PNSIM, "run", CONFIGS / f"{config}.yaml", "-o", path, "--force",
                   *(f"--set={setting}" for setting in settings)])
        return path

    def plot(self, result: Path, figure: str, output: str) -> None:
        path = self.folder / output
        print(f"  PLOT  {path}", flush=True)
        output_of([PNSIM, "plot", result, "--figure", figure, "-o", path, "--force"])
        self.figures.append(path)


def bold(text: str, holds: bool) -> str:
    return f"**{text}**" if holds else text


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n"
                   for row in [header, ["---"] * len(header), *rows])
