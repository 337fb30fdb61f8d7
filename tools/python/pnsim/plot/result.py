"""A result file, with the summary and the cells that the command worked out (pnsim/plot.h)."""
from __future__ import annotations

import json
import mmap
from pathlib import Path
from typing import Any, Iterator, Union

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Tree = dict[str, Any]
Numbers = Union[bytes, mmap.mmap]

CELL = np.dtype([("row", "i4"), ("column", "i4"), ("chip", "i4"), ("distance", "f4")])
BLOCK_VALUES = 1 << 22


def open_file(path: str) -> h5py.File:
    try:
        return h5py.File(path, "r", locking=False)
    except OSError:  # the caller may have it open, and HDF5 then insists on the same locking
        return h5py.File(path, "r")


class Result:
    def __init__(self, path: str, content: Numbers) -> None:
        end = content.find(b"\0", 0)
        self.path, self.name = path, Path(path).name
        self.summary: Tree = json.loads(content[:end].decode(errors="replace"))
        self.plot: Tree = self.summary.pop("plot")
        self.is_study = self.summary["kind"] == "study"
        self.rest = memoryview(content)[end + 1:]  # a map's cells, or a comparison
        self.file = open_file(path)

    @property
    def cells(self) -> Array:
        return np.frombuffer(self.rest, CELL)

    @property
    def prices_training(self) -> bool:
        return bool(self.summary["machine"].get("task") != "inference")

    def is_current(self) -> bool:
        """A running job may have replaced the file since the command read it."""
        return all(self.file.attrs.get(name) == self.summary.get(name)
                   for name in ("checksum", "presentations", "pending"))

    def __contains__(self, path: str) -> bool:
        return path in self.file

    def __getitem__(self, path: str) -> Array:
        return np.asarray(self.file[path][()])

    def members(self, path: str) -> list[str]:
        return list(self.file.get(path, ()))

    def texts(self, path: str) -> list[str]:
        return [text.decode(errors="replace") for text in self[path]]

    @property
    def notices(self) -> list[str]:
        """What the command said when it made the file. A study's runs have their own."""
        return [text for path in ("host/notices/start", "host/notices/end")
                if path in self for text in self.texts(path)]

    def reals(self, path: str, rows: Array, columns: Array) -> Array:
        """Some rows, in ascending order, and columns of a table that may not fit in memory."""
        table = self.file[path]
        step = max(1, BLOCK_VALUES // table.shape[1])
        blocks = np.split(rows, np.flatnonzero(np.diff(rows // step)) + 1)
        raw = [table[block[0]:block[-1] + 1][np.ix_(block - block[0], columns)] for block in blocks]
        return np.asarray(np.concatenate(raw) / 2.0 ** table.attrs.get("fraction_bits", 0))


def leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The figures of a summary, under their dotted names."""
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def spaced(count: int, most: int) -> Array:
    """At most `most` evenly spaced numbers below `count`, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def binned(values: Array, most: int) -> tuple[Array, Array, Array]:
    """The edges, means and peaks of at most `most` equal runs of values."""
    starts = np.arange(0, len(values), -(-len(values) // most))
    runs = np.split(values, starts[1:])
    return (np.append(starts, len(values)) - 0.5, np.array([run.mean() for run in runs]),
            np.array([run.max() for run in runs]))
