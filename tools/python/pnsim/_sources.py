"""Describes arrays and DataFrames to the library, which reads their cells where they are."""
from __future__ import annotations

import decimal
import functools
import math
import numbers
import sys
import zlib
from typing import Any, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ._calls import Texts
from ._library import ffi, lib
from .errors import InvalidError

Array = NDArray[Any]
NUMBERS = (numbers.Real, np.bool_, decimal.Decimal, type(None))


class Source:
    """A table of blocks that stand side by side. A block of objects holds text, or None."""

    def __init__(self, argument: str, values: object, are_labels: bool = False) -> None:
        self.name = f"memory:{argument}"
        self.blocks, self.column_names = read_table(self.name, values, are_labels)
        self.target_names: list[str] = []

    def add_targets(self, targets: object, trained: list[str]) -> None:
        """Held-out targets pair with the `trained` ones by name, or else by position."""
        blocks, names = read_table(f"the targets of {self.name}", targets, False)
        if len(blocks[0]) != len(self.blocks[0]):
            raise InvalidError(f"{self.name}: has {len(self.blocks[0])} rows, but its targets "
                               f"have {len(blocks[0])}")
        names = names or [f"target{i + 1}" for i in range(sum(one.shape[1] for one in blocks))]
        if trained and len(names) != len(trained):
            raise InvalidError(f"{self.name}: has {len(names)} columns of targets, but the "
                               f"training rows have {len(trained)}")
        if names != trained and len(set(names) & set(trained)) == len(names):
            columns = dict(zip(names, (column for block in blocks for column in block.T)))
            blocks = [columns[name].reshape(-1, 1) for name in trained]
        self.blocks += blocks
        self.target_names = trained or names
        if self.column_names:
            self.column_names += [f"target{i + 1}" if name in self.column_names else name
                                  for i, name in enumerate(self.target_names)]

    @functools.cached_property
    def texts(self) -> set[str | None]:
        return {cell for block in self.blocks if block.dtype == object for cell in set(block.flat)}

    def checksum(self) -> str:
        total = 0
        for block in self.blocks:
            for part in np.array_split(block, 1 + block.nbytes // 2**24):
                total = zlib.crc32(ascii(part.tolist()).encode() if part.dtype == object
                                   else part.tobytes(), total)
        return f"{total:08x}"

    def describe(self, kept: list[object]) -> dict[str, Any]:
        """As a PnsimSource, which points into what this adds to `kept`."""
        name, names = Texts([self.name]), Texts(self.column_names or [])
        blocks = ffi.new("PnsimBlock[]", [describe_block(block, kept) for block in self.blocks])
        kept += [self, name, names, blocks]
        return {"name": name.items[0], "rows": len(self.blocks[0]), "blocks": blocks,
                "block_count": len(blocks), "targets": len(self.target_names),
                "column_names": names.pointer if self.column_names else ffi.NULL}


def describe_block(block: Array, kept: list[object]) -> dict[str, Any]:
    kind = ord(block.dtype.kind)
    if block.dtype == object:
        distinct = list(set(block.flat) - {None})
        texts = Texts(distinct)
        addresses = dict(zip([*distinct, None],
                             np.frombuffer(ffi.buffer(texts.pointer), np.uintp).tolist()))
        block = np.fromiter(map(addresses.get, block.flat), np.uintp).reshape(block.shape)
        kind = lib.PNSIM_CELL_TEXT
        kept += [texts, block]
    return {"cells": ffi.cast("void *", block.ctypes.data), "kind": kind, "bytes": block.itemsize,
            "columns": block.shape[1], "row_stride": block.strides[0],
            "column_stride": block.strides[1]}


def read_table(name: str, values: Any, are_labels: bool) -> tuple[list[Array], list[str] | None]:
    arrays, names = split_columns(name, values)
    blocks: list[Array] = []
    for array in arrays:
        if array.ndim == 0:
            raise InvalidError(f"{name}: expected rows of values, not {type(values).__name__}")
        blocks += as_blocks(name, array.reshape(len(array), math.prod(array.shape[1:])), are_labels)
    columns = sum(block.shape[1] for block in blocks)
    if columns == 0:
        raise InvalidError(f"{name}: has no columns")
    if names and len(names) != columns:
        raise InvalidError(f"{name}: a named field must hold one value per row")
    return blocks, names


def split_columns(name: str, values: Any) -> tuple[list[Array], list[str] | None]:
    """Arrays that stand side by side, and the names of their columns if they have any."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(values, pandas.DataFrame):
        parts = [values] if values.dtypes.nunique() == 1 else [part for _, part in values.items()]
        return [from_pandas(part) for part in parts], [str(column) for column in values.columns]
    if pandas and isinstance(values, (pandas.Series, pandas.Index,
                                      pandas.api.extensions.ExtensionArray)):
        series = pandas.Series(values)
        return [from_pandas(series)], None if series.name is None else [str(series.name)]
    if isinstance(values, Mapping):
        raise InvalidError(f"{name}: expected rows of values, not a dict; give a DataFrame")
    try:
        array = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    except ValueError as error:
        raise InvalidError(f"{name}: its rows differ in length") from error
    if array.dtype.names:
        return [array[field] for field in array.dtype.names], list(array.dtype.names)
    if array.dtype.kind == "U" and isinstance(values, (list, tuple)):
        array = np.array(values, object)  # or the numbers among the texts would become text too
    return [array], None


def from_pandas(part: Any) -> Array:
    array: Array = part.to_numpy()
    if array.dtype.kind in "biufc":
        return array
    return with_gaps(part.to_numpy(object), part.isna().to_numpy(), None)


def with_gaps(array: Array, are_missing: Array, mark: Any) -> Array:
    return np.where(are_missing, mark, array)


def as_blocks(name: str, array: Any, are_labels: bool) -> Iterator[Array]:
    kind = array.dtype.kind
    if kind == "c":
        raise InvalidError(f"{name}: holds complex numbers")
    if isinstance(array, np.ma.MaskedArray):
        array = with_gaps(array.data, array.mask, np.nan if kind in "biuf" else None)
    if array.dtype == bool:
        yield array.view(np.uint8)
    elif kind in "biuf":
        yield array.astype(array.dtype.newbyteorder("=") if array.itemsize <= 8 else float,
                           copy=False)
    else:
        if array.dtype.kind in "mM":
            array = with_gaps(array.astype(str), np.isnat(array), None)
        for column in array.T:
            yield from_objects(name, column.tolist(), are_labels).reshape(-1, 1)


def from_objects(name: str, cells: list[Any], are_labels: bool) -> Array:
    """A column of numbers if it holds nothing else; otherwise of text."""
    kinds = set(map(type, cells))
    if kinds == {str}:
        return np.array(cells, object)
    if pandas := sys.modules.get("pandas"):
        if gaps := kinds & {type(pandas.NA), type(pandas.NaT)}:
            return from_objects(name, [None if type(cell) in gaps else cell for cell in cells],
                                are_labels)
    others = {kind for kind in kinds if not issubclass(kind, NUMBERS)}
    if not others:
        whole = np.array(cells)  # large integers stay exact
        return whole if whole.dtype.kind in "iu" else np.array(cells, float)
    if any(issubclass(kind, (list, tuple, dict, np.ndarray)) for kind in others):
        raise InvalidError(f"{name}: its rows differ in length, or a cell holds several values")
    cells = [None if isinstance(cell, (float, np.floating)) and math.isnan(cell) else cell
             for cell in cells]
    if not are_labels and any(cell is not None and type(cell) not in others for cell in cells):
        row = next(row for row, cell in enumerate(cells) if type(cell) in others)
        raise InvalidError(f"{name}, row {row + 1}: {cells[row]!r} is in a column of numbers; "
                           "a missing value is None or NaN")
    return np.array([None if cell is None else as_text(cell) for cell in cells], object)


def as_text(cell: object) -> str:
    """The numbers 3.0 and 3 are one class."""
    if isinstance(cell, bytes):
        return cell.decode(errors="surrogateescape")
    return str(cell).removesuffix(".0") if isinstance(cell, NUMBERS) else str(cell)
