"""What the result of a run and a study have in common."""
from __future__ import annotations

import contextlib
import functools
import io
import mmap
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator

from ._calls import HDF5_LOCK, Call, FilePath, Summary, Texts, checked_flag, checked_path, encode
from ._files import MemoryFile, NamedFile
from ._inputs import Data
from ._library import ffi, lib
from .errors import FailedError, InvalidError
from .table import Names, Query, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .plot import Plot


def png_of(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()


class Stored:
    summary: Summary
    """Every figure, as `pnsim show --json` gives them for a run. An undefined one is None."""

    def __init__(self, file: NamedFile | MemoryFile) -> None:
        self._file = file
        self._data = Data()
        with self._opened() as (call, path):
            self.summary = call.summary(lib.pnsim_summary_load, path)

    @property
    def path(self) -> Path | None:
        """Its file; None if it is held in memory."""
        return self._file.path

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the file that the command would have written. Only `force` replaces a file."""
        path, force = checked_path("path", path), checked_flag("force", force)
        if self.path and os.path.exists(f"{self.path.resolve()}.journal"):
            raise InvalidError(f"{self._file.name} is unfinished, and a part of it is in its "
                               "journal: copy the two files together")
        with self._opened() as (call, own), open(own, "rb") as file, \
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content, \
                ffi.from_buffer(content) as start:
            call(lib.pnsim_save_derived, own, encode(path), start, len(content), force)

    @property
    def figures(self) -> list[str]:
        """The names of the report's charts."""
        with self._plot() as plot:
            return plot.names

    def figure(self, name: str | None = None, **query: Any) -> Figure:
        """Gives a chart as a Matplotlib `Figure`; by default the report's first.

        For a study, `query` takes the arguments of `Study.query`.
        """
        if name is not None and not isinstance(name, str):
            raise InvalidError(f"name: expected the name of a chart, not {type(name).__name__}")
        with self._plot(**query) as plot:
            figure = plot.figure(name)
        # A notebook shows charts by itself only once pyplot has been used.
        setattr(figure, "_repr_png_", functools.partial(png_of, figure))
        return figure

    def report(self, path: FilePath, *, force: bool = False, **query: Any) -> None:
        """Writes the HTML report of `pnsim plot`. It takes a query as `figure` does."""
        path, force = checked_path("path", path), checked_flag("force", force)
        if Path(path).suffix.lower() != ".html":
            raise InvalidError(f"cannot write '{path}': the name must end in .html")
        with self._plot(**query) as plot:
            page = plot.render("html")
        with self._opened() as (call, own):
            call(lib.pnsim_save_derived, own, encode(path), page, len(page), force)

    @contextlib.contextmanager
    def _opened(self, data: Data | None = None) -> Iterator[tuple[Call, bytes]]:
        with self._file.opened() as path:
            yield (data or Data()).call({path: self._file.name}), encode(path)

    @contextlib.contextmanager
    def _plot(self, target: Names = None, **options: Any) -> Iterator[Plot]:
        from .plot import Plot, Refusal
        targets, query = Texts(listed("target", target)), Query(**options)
        with HDF5_LOCK, self._opened() as (call, path):
            paths = Texts([os.fsdecode(path)])
            numbers = call.written(lib.pnsim_plot_compare, paths.pointer, 1, targets.pointer,
                                   ffi.NULL if query.is_empty else query.pointer)
            try:
                with Plot([(os.fsdecode(path), numbers)]) as plot:
                    yield plot
            except Refusal as refusal:
                kind = InvalidError if refusal.status == lib.PNSIM_INVALID else FailedError
                raise kind(call.reword(str(refusal))) from None
            except OSError as error:
                raise InvalidError(f"{self._file.name} is damaged: {error}") from None
