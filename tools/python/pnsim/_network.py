"""A network's weights and outputs as NumPy arrays."""
from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from ._calls import Call, decode, encode
from ._inputs import Data, Rows
from ._library import ffi, lib
from ._ranks import Ranks
from ._sources import Array
from .errors import InvalidError


def view(values: Any, rows: int, columns: int) -> Array:
    """It lasts only as long as the library's object."""
    shape = (rows, columns) if columns else (rows,)
    return np.frombuffer(ffi.buffer(values, 8 * rows * max(columns, 1))).reshape(shape)


def read_weights(call: Call, function: Any, network: Any, raw: bool) -> dict[str, Array]:
    units = lib.PNSIM_RAW if raw else lib.PNSIM_USER_UNITS
    with call.made(lib.pnsim_weights_destroy, function, network, units) as weights:
        return {decode(one.name): view(one.values, one.rows, one.columns).astype(
                    np.int64 if one.is_whole else np.float64)
                for one in weights.arrays[0:weights.count]}


def as_labels(texts: list[str], training: Data) -> Array:
    """A result stores labels as text. They become numbers again if that loses nothing of it."""
    for kind in () if training.held_as_text(texts) else (np.int64, np.uint64, np.float64):
        with contextlib.suppress(ValueError, OverflowError):
            labels = np.array(texts).astype(kind)
            if [str(label).removesuffix(".0") for label in labels.tolist()] == texts:
                return labels
    return np.array(texts)


def read_column(values: Array, about: Any, training: Data) -> Array:
    if not about.texts:
        is_whole = about.is_whole and not np.isnan(values).any()
        return values.astype(np.int64) if is_whole else values
    labels = as_labels([decode(text) for text in about.texts[0:about.text_count]], training)
    is_known = values >= 0
    column = labels[np.where(is_known, values, 0).astype(np.intp)]
    if is_known.all():
        return column
    return np.where(is_known, column, "" if labels.dtype.kind == "U" else np.nan)


def apply(function: Any, network: Any, rows: Rows, training: Data, ranks: Ranks,
          names: dict[str, str]) -> Array:
    given = Data()
    with ranks.together():
        if rows is None:
            raise InvalidError("apply: expected rows of values, not None")
        given.add("rows", "rows", rows)
        call = given.call(names, ranks)
        source = encode(given.keys["rows"])
    given.check_same(ranks)
    with call.made(lib.pnsim_outputs_destroy, function, network, source) as outputs:
        columns: dict[str, Array] = {}
        for index, values in enumerate(view(outputs.values, outputs.rows, outputs.columns).T):
            name = decode(outputs.names[index])
            while name in columns:  # a class may itself be named "class"
                name += f"_{index + 1}"
            columns[name] = read_column(values, lib.pnsim_output_column(outputs, index), training)
        table = np.empty(outputs.rows, [(name, column.dtype) for name, column in columns.items()])
        for name, column in columns.items():
            table[name] = column
        return table
