"""From a function's arguments to a config, and to the sources that it names."""
from __future__ import annotations

import contextlib
import decimal
import json
import math
import numbers
import os
import re
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, Union

import numpy as np

from ._calls import Call, FilePath, encode
from ._library import ffi, lib
from ._ranks import Ranks
from ._sources import Source
from .errors import InvalidError

Config = Union[Mapping[str, Any], FilePath, None]
Settings = Union[Mapping[str, Any], None]
Variations = Mapping[str, Iterable[Any]]
Rows = Any
"""An array, nested lists, a DataFrame, or the name of a file or of a built-in source."""


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def plain(value: Any) -> Any:
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    if is_path(value):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, (bytes, set, frozenset)):
        return [plain(item) for item in value]
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value)
    raise InvalidError(f"a config holds numbers, texts, lists and dicts, not {value!r}")


def to_yaml(value: Any) -> str:
    """JSON is YAML, once the characters that YAML refuses or reads as line ends are escaped."""
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}",
                  json.dumps(plain(value), ensure_ascii=False))


def keyed(argument: str, keys: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if keys is not None and not isinstance(keys, Mapping):
        raise InvalidError(f"{argument}: expected a dict of keys, not {type(keys).__name__}")
    return keys or {}


def whole(argument: str, count: Any, least: int) -> int:
    """As in a config, 1e6 is a whole number."""
    if not (isinstance(count, numbers.Real) and least <= float(count) and count % 1 == 0):
        raise InvalidError(f"{argument}: expected a whole number from {least} up, not {count!r}")
    return min(math.floor(count), 2**63 - 1)


def assignments(settings: Settings) -> list[str]:
    return [f"{key}={to_yaml(value)}" for key, value in keyed("set", settings).items()]


def axis_text(values: Iterable[Any]) -> str:
    """A long range stays one, so that the library can refuse it without listing it."""
    if isinstance(values, range) and values[1000:]:
        return f"{values[0]}..{values[-1]}{values.step:+}"
    return to_yaml(values)[1:-1]


def variations(vary: Variations | None) -> list[str]:
    """As the command's --vary takes them."""
    for key, values in keyed("vary", vary).items():
        if isinstance(values, (str, Mapping, set)) or not isinstance(values, Iterable):
            raise InvalidError(f"vary: {key}: expected a list of values to try")
    return [f"{key}={axis_text(values)}" for key, values in (vary or {}).items()]


def is_numbered_column(value: object, data: Rows) -> bool:
    """A DataFrame's columns may have numbers as names."""
    return isinstance(value, numbers.Integral) and value in getattr(data, "columns", ())


def is_names(value: Any) -> bool:
    """Targets are never text, so texts in their place name columns."""
    is_flat = isinstance(value, (list, tuple)) or getattr(value, "ndim", None) == 1
    return isinstance(value, str) or (is_flat and all(isinstance(one, str) for one in value))


class Data:
    """The rows that a caller gave, and the keys that lead the library to them."""

    def __init__(self, data: Rows = None, labels: Rows = None, targets: Rows = None,
                 test: Rows = None, validation: Rows = None) -> None:
        self.keys: dict[str, Any] = {}
        self.sources: list[Source] = []
        if isinstance(labels, str) or is_numbered_column(labels, data):
            self.keys["data.label"], labels = str(labels), None
        if is_numbered_column(targets, data):
            targets = str(targets)
        if is_names(targets):
            self.keys["data.targets"], targets = targets, None
        self.add("data.source", "data", data, targets)
        self.add("data.label_file", "labels", labels, are_labels=True)
        for argument, rows in {"test": test, "validation": validation}.items():
            rows, answers = rows if isinstance(rows, tuple) and len(rows) == 2 else (rows, None)
            if answers is not None and "data.targets" in self.keys:
                raise InvalidError(f"{argument}: the targets are columns of the data, so give one "
                                   "table with those columns in place of a pair")
            self.add(f"data.{argument}", argument, rows, None if targets is None else answers)
            self.add(f"data.{argument}_label_file", f"{argument}_labels",
                     answers if targets is None else None, are_labels=True)

    def add(self, key: str, argument: str, rows: Rows, targets: Rows = None,
            are_labels: bool = False) -> None:
        is_share = argument == "validation" and isinstance(rows, numbers.Real)
        if rows is not None and not is_path(rows) and not is_share:
            source = Source(argument, rows, are_labels)
            self.sources.append(source)
            self.keys[key] = source.name
            if targets is not None:
                source.add_targets(targets, self.sources[0].target_names)
        elif targets is not None:
            raise InvalidError(f"targets in an array need their {argument} in an array too")
        elif rows is not None:
            self.keys[key] = rows

    def held_as_text(self, labels: list[str]) -> bool:
        return any(source.texts.issuperset(labels) for source in self.sources)

    def call(self, names: Mapping[str, str] | None = None, ranks: Ranks = Ranks(None)) -> Call:
        kept: list[object] = []
        call = Call([source.describe(kept) for source in self.sources], names, ranks.is_root)
        call.kept = kept
        return call.cancellable(ranks.comm is None)

    def check_same(self, ranks: Ranks) -> None:
        """A user might expect each rank to bring its own share of the rows."""
        if ranks.comm is not None:
            checksums = ", ".join(f"{one.name} {one.checksum()}" for one in self.sources)
            Call()(lib.pnsim_same_text, b"the checksum of the rows in memory",
                   encode(checksums) or ffi.NULL, ranks.handle)


def config_path(name: FilePath) -> FilePath:
    """As in the command, a name that is no file may be an example's, such as lwta-band."""
    example = Path(__file__).parent / "configs" / f"{os.fspath(name)}.yaml"
    is_example = not os.path.isabs(name) and not os.path.exists(name) and os.path.exists(example)
    return example.resolve() if is_example else name


def config_source(config: Config) -> tuple[Any, Any]:
    """Its path and its text, of which one is NULL."""
    if isinstance(config, (str, os.PathLike)):
        return ffi.new("char[]", encode(config_path(config))), ffi.NULL
    if config is None or isinstance(config, Mapping):
        return ffi.NULL, ffi.new("char[]", encode(to_yaml(config or {})))
    raise InvalidError(f"config: expected a dict or a path, not {type(config).__name__}")


@contextlib.contextmanager
def open_config(config: Config, settings: Settings, data: Data, ranks: Ranks) -> Iterator[Any]:
    """A PnsimConfig, once all ranks are known to have the same one."""
    call = Call(warns=ranks.is_root)
    with contextlib.ExitStack() as stack:
        with ranks.together():
            path, text = config_source(config)
            made = stack.enter_context(
                call.made(lib.pnsim_config_destroy, lib.pnsim_config_create, path) if path
                else call.made(lib.pnsim_config_destroy, lib.pnsim_config_parse, text, ffi.NULL))
            for assignment in assignments(settings) + assignments(data.keys):
                call(lib.pnsim_config_set, made, encode(assignment), b"--set")
        call(lib.pnsim_same_config, made, ranks.handle)
        data.check_same(ranks)
        yield made
