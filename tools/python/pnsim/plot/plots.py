"""The entry point: the figures and the report of some results."""
from __future__ import annotations

from typing import Sequence

from matplotlib.figure import Figure

from . import page, runs, studies, style
from .result import Numbers, Result
from .study import Study
from .style import Drawing

FAILED, INVALID = 1, 2
FORMS = ("html", "png", "svg", "pdf")


class Refusal(Exception):
    """One line that says why there is no drawing, and the command's exit status."""

    def __init__(self, message: str, status: int = INVALID) -> None:
        super().__init__(message)
        self.status = status


class Plot:
    """Takes a study or runs, each as its path and what `pnsim_plot_write` wrote for it.

    The files stay open until the `with` block ends. Figures outlive it.
    """

    def __init__(self, results: Sequence[tuple[str, Numbers]]) -> None:
        [self.result] = [Result(path, numbers) for path, numbers in results]
        if not self.result.is_current():
            raise Refusal(f"{self.result.path} changed while it was read: try again", FAILED)
        self.study = Study(self.result) if self.result.is_study else None
        self.drawings = studies.drawings(self.study) if self.study else runs.drawings(self.result)

    def __enter__(self) -> Plot:
        return self

    def __exit__(self, *_: object) -> None:
        self.result.file.close()

    @property
    def names(self) -> list[str]:
        """Of the report's figures, the most telling first."""
        return [drawing.name for drawing in self.drawings if drawing.in_report]

    def figure(self, name: str | None = None) -> Figure:
        """The named figure, or else the report's first."""
        return style.draw(self.choose(name)[0])[0]

    def render(self, form: str, name: str | None = None) -> bytes:
        """The content of a file that ends in `form`, which is one of FORMS."""
        if form == "html":
            return page.report(self.result, self.choose(name)).encode(errors="replace")
        return style.image(self.figure(name), form)

    def choose(self, name: str | None) -> list[Drawing]:
        chosen = [drawing for drawing in self.drawings
                  if (drawing.in_report if name is None else drawing.name == name)]
        if not self.drawings:
            raise Refusal(f"{self.result.path} has nothing to draw: none of its runs has a result")
        if not chosen:
            names = ", ".join(drawing.name for drawing in self.drawings
                              if drawing.in_report or "-vs-" not in drawing.name)
            raise Refusal(f"{self.result.path} has no figure '{name}'; it has {names}"
                          + (studies.further_names(self.study) if self.study else ""))
        return chosen
