"""Tables of variants or runs, and queries on them."""
from __future__ import annotations

import functools
import math
import operator
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Mapping, NoReturn, Sequence, Union

import numpy as np

from ._calls import Call, Summary, Texts, decode
from ._inputs import Variations, whole
from ._library import ffi, lib
from ._sources import Array
from .errors import FailedError, InvalidError

if TYPE_CHECKING:
    from pandas import DataFrame

Names = Union[str, Sequence[str], None]


def listed(argument: str, names: Any) -> list[str]:
    if names is None:
        return []
    is_list = isinstance(names, Iterable) and getattr(names, "ndim", 1) == 1
    items = list(names) if is_list and not isinstance(names, (str, Mapping)) else [names]
    for item in items:
        if not isinstance(item, str):
            raise InvalidError(f"{argument}: expected a text or a list of texts, "
                               f"not {type(item).__name__}")
    return items


def cell_value(cell: Any) -> int | float | str | None:
    if cell.kind == lib.PNSIM_FIGURE_TEXT:
        return decode(cell.text)
    if cell.kind == lib.PNSIM_FIGURE_COUNT:
        return int(cell.count)
    is_defined = cell.kind == lib.PNSIM_FIGURE_REAL and not math.isnan(cell.real)
    return float(cell.real) if is_defined else None


class Query:
    """A PnsimQuery, which keeps its texts alive."""

    def __init__(self, *, baseline: str | None = None, where: Names = None,
                 best_over: Names = None, pareto: Names = None, sort: Names = None, top: int = 0,
                 columns: Names = None) -> None:
        fields = {"baseline": baseline, "best_over": best_over, "pareto": pareto, "sort": sort,
                  "columns": columns}
        given = {name: text for name, value in fields.items()
                 if (text := ",".join(listed(name, value)))}
        conditions, top = listed("where", where), whole("top", top, 0)
        self.is_empty = not (given or conditions or top)
        self._texts, self._conditions = Texts(list(given.values())), Texts(conditions)
        self.pointer = ffi.new("PnsimQuery *", {**dict(zip(given, self._texts.items)),
                                                "where": self._conditions.pointer, "top": top})


class Table:
    """`table["cost.joules"]` is a column, and `table[0]` is a row in the form of a summary."""

    def __init__(self, call: Call, function: Any, *arguments: Any) -> None:
        try:
            call.owned(lib.pnsim_table_destroy, function, *arguments)
        except FailedError as error:
            error.partial = self if call.product else None
            raise
        finally:
            self._table = self._queried = call.product

    def __len__(self) -> int:
        return int(lib.pnsim_table_rows(self._table))

    @functools.cached_property
    def columns(self) -> list[str]:
        """The names that the command's --csv gives."""
        return [decode(lib.pnsim_table_heading(self._table, column))
                for column in range(lib.pnsim_table_columns(self._table))]

    def __getitem__(self, item: int | str) -> Any:
        if not isinstance(item, str):
            row = range(len(self))[operator.index(item)]
            return Call().parsed(write_row, self._table, row)
        if item not in self:
            raise KeyError(f"{item}: the table has no such column; its `columns` lists them")
        return self._column(self.columns.index(item))

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def __iter__(self) -> Iterator[Summary]:
        return (self[row] for row in range(len(self)))

    def query(self, *, baseline: str | None = None, where: Names = None, best_over: Names = None,
              pareto: Names = None, sort: Names = None, top: int = 0,
              columns: Names = None) -> Table:
        """Each argument is the command's option of that name; a list stands for several values."""
        query = Query(baseline=baseline, where=where, best_over=best_over, pareto=pareto,
                      sort=sort, top=top, columns=columns)
        return Table(Call(), lib.pnsim_table_query, self._queried, query.pointer)

    def to_dict(self) -> dict[str, Array]:
        """Each column as an array. An absent number is NaN, and an absent text is None."""
        return {name: self._column(column) for column, name in enumerate(self.columns)}

    def to_pandas(self) -> DataFrame:
        import pandas
        return pandas.DataFrame(self.to_dict())

    def __repr__(self) -> str:
        return Call().text(lib.pnsim_table_write, self._table, lib.PNSIM_TEXT)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a table cannot be copied or pickled; its to_dict() and to_pandas() can")

    def _column(self, column: int) -> Array:
        values = [cell_value(lib.pnsim_table_cell(self._table, row, column))
                  for row in range(len(self))]
        kinds = set(map(type, values))
        return np.array(values, object if str in kinds else np.int64 if kinds == {int} else float)


class Optimum(Table):
    """The best designs of a search. Its `findings` say how firm that answer is."""

    def __init__(self, designs: Any, findings: Any) -> None:
        self._table = self._queried = ffi.gc(designs, lib.pnsim_table_destroy)
        with ffi.gc(findings, lib.pnsim_summary_destroy) as summary:
            self.findings: Summary = Call().parsed(lib.pnsim_summary_write, summary, b"")

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{self.findings['verdict'].rstrip()}"


def write_row(table: Any, row: int, style: int, stream: Any) -> Any:
    summary = lib.pnsim_table_row(table, row)
    return lib.pnsim_summary_write(summary, b"", style, stream) if summary else lib.PNSIM_FAILED


def answer_of(table: Table, vary: Variations | None) -> Summary | Table:
    """As the command answers: with the figures that a query adds, and alone if it is one row."""
    answer = table.query()
    if vary is None and "variant" not in table:
        return dict(answer[0])
    answer._queried = table._table  # so that a query equals the command's, which has only one
    return answer
