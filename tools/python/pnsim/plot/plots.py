"""This is the entry point, which gives the charts and the report of some results."""
from __future__ import annotations

import difflib
from typing import Sequence

from matplotlib.figure import Figure

from . import comparison, files, page, run_report, runs, study_report
from .chart import Drawing
from .result import Numbers, Result
from .variants import Variants

FAILED, INVALID = 1, 2
FORMS = ("html", "png", "svg", "pdf", "csv")
LEAST_LIKENESS = 0.8  # of a misspelt name and the right one


class Refusal(Exception):
    """One line that says why there is no drawing, and the command's exit status."""

    def __init__(self, message: str, status: int = INVALID) -> None:
        super().__init__(message)
        self.status = status


class Plot:
    """Takes a run or a study, as its path and what `pnsim_plot_write` wrote for it.

    `pnsim_plot_compare` serves a query or several runs. Each path then takes its own summary and
    zero byte, and the last also what follows. The files stay open until the `with` block ends.
    Charts outlive it.
    """

    def __init__(self, results: Sequence[tuple[str, Numbers]]) -> None:
        self.results = [Result(path, numbers) for path, numbers in results]
        for result in self.results:
            if not result.is_current():
                raise Refusal(f"{result.path} changed while it was read: try again", FAILED)
        is_one_run = len(results) == 1 and not self.results[0].is_study
        self.variants = None if is_one_run else Variants(self.results)
        self.drawings = (comparison.drawings(self.variants) if self.variants
                         else runs.drawings(self.results[0]))

    def __enter__(self) -> Plot:
        return self

    def __exit__(self, *_: object) -> None:
        for result in self.results:
            result.file.close()

    @property
    def names(self) -> list[str]:
        """The names of the report's charts, the most telling first."""
        return [drawing.name for drawing in self.drawings if drawing.in_report]

    def figure(self, name: str | None = None) -> Figure:
        """The named chart, or else the report's first."""
        return files.figure_of(self.drawing(name).chart())

    def render(self, form: str, name: str | None = None) -> bytes:
        """The content of a file that ends in `form`, which is one of FORMS."""
        if form == "csv":
            return files.csv_of(self.drawing(name).chart()).encode(errors="replace")
        if form != "html":
            return files.image_of(self.drawing(name).chart(), form)
        report = (study_report.report(self.variants) if self.variants
                  else run_report.report(self.results[0]))
        shown = [self.drawing(each) for each in ([name] if name else self.names)]
        return page.html_of(report, shown).encode(errors="replace")

    def drawing(self, name: str | None) -> Drawing:
        for drawing in self.drawings:
            if drawing.in_report if name is None else drawing.name == name:
                return drawing
        source = self.results[0].path if len(self.results) == 1 else "the comparison"
        if self.variants and not self.drawings:
            raise Refusal(f"{source} has nothing to draw: no {self.variants.noun} "
                          + ("has a result" if self.variants.kept else "meets --where"))
        names = ", ".join(drawing.name for drawing in self.drawings
                          if drawing.in_report or "-vs-" not in drawing.name)
        nearest = difflib.get_close_matches(name or "", [each.name for each in self.drawings], 1,
                                            LEAST_LIKENESS)
        raise Refusal(f"{source} has no chart '{name}'; "
                      + (f"did you mean '{nearest[0]}'? It" if nearest else "it") + f" has {names}"
                      + (comparison.further_names(self.variants) if self.variants else ""))
