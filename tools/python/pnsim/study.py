"""The result of a sweep."""
from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any, Iterator

from ._calls import Call, Summary, Texts
from ._library import lib
from ._stored import Stored
from .table import Names, Table, listed

if TYPE_CHECKING:
    from pandas import DataFrame


def with_intervals(medians: Summary, low: Summary, high: Summary) -> Summary:
    """Puts the ends of its interval beside each number."""
    return {name: with_intervals(value, low.get(name, {}), high.get(name, {}))
            if isinstance(value, dict) else value if isinstance(value, str)
            else {"median": value, "low": low.get(name), "high": high.get(name)}
            for name, value in medians.items()}


class Study(Stored):
    """The runs of every variant and seed, from `sweep` or `load`."""

    @property
    def runs(self) -> Table:
        """One row per run."""
        with self._loaded() as (call, study):
            return Table(call, lib.pnsim_study_runs, study)

    @property
    def variants(self) -> Table:
        """One row per variant, in which each figure is the median over the seeds."""
        return self._variants(None)

    @property
    def statistics(self) -> list[Summary]:
        """Per variant, its label and keys, and each figure's median and 95% interval."""
        names = ("index", "name", "keys", "converged", "runs", "failed", "converged_share")
        return [with_intervals(row, row.pop("low", {}), row.pop("high", {}))
                | {name: row[name] for name in names if name in row} | {"label": row["variant"]}
                for row in self.variants]

    def query(self, *, target: Names = None, baseline: str | None = None, where: Names = None,
              best_over: Names = None, pareto: Names = None, sort: Names = None, top: int = 0,
              columns: Names = None) -> Table:
        """A query on the variants. With `target`, as "accuracy=80%", on the costs of that."""
        return self._variants(target).query(baseline=baseline, where=where, best_over=best_over,
                                            pareto=pareto, sort=sort, top=top, columns=columns)

    def to_pandas(self) -> DataFrame:
        """One row per run."""
        return self.runs.to_pandas()

    def __repr__(self) -> str:
        return ("<pnsim.Study: {variants} variants with {seeds} seeds, {status}>"
                .format_map(self.summary))

    def __str__(self) -> str:
        with self._loaded() as (call, study):
            return call.text(lib.pnsim_study_write, study, lib.PNSIM_TEXT)

    def _variants(self, target: Names) -> Table:
        targets = Texts(listed("target", target))
        with self._loaded() as (call, study):
            call(lib.pnsim_study_retarget, study, targets.pointer)
            return Table(call, lib.pnsim_study_table, study)

    @contextlib.contextmanager
    def _loaded(self) -> Iterator[tuple[Call, Any]]:
        with self._opened() as (call, path), \
                call.made(lib.pnsim_study_destroy, lib.pnsim_study_load, path) as study:
            yield call, study
