"""A Simulation advances when it is told to. It gives a Result, which can resume as another."""
from __future__ import annotations

import contextlib
import functools
import threading
from typing import TYPE_CHECKING, Any, Iterator, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _network
from ._calls import Call, FilePath, Summary, Texts, checked_flag, checked_path, encode
from ._files import MemoryFile, NamedFile, shared_temporary_path
from ._inputs import (Config, Data, Rows, Settings, Variations, assignments, open_config,
                      variations, whole)
from ._library import ffi, lib
from ._progress import Progress, reporting
from ._ranks import Ranks
from ._sources import Array
from ._stored import Stored
from .errors import InvalidError
from .table import Table, answer_of

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

MOST_PRESENTATIONS = 2**63 - 1


class Simulation:
    """Takes the arguments of `run`. With `comm`, every rank must make the same calls, and close it.

    Each property gives a copy of the state at that moment.
    """

    def __init__(self, config: Config = None, *, data: Rows = None, labels: Rows = None,
                 targets: Rows = None, test: Rows = None, validation: Rows = None,
                 set: Settings = None, comm: Intracomm | None = None) -> None:
        ranks = Ranks(comm)
        with ranks.together():
            given = Data(data, labels, targets, test, validation)
        with open_config(config, set, given, ranks) as made:
            self._open(given, ranks, {}, lib.pnsim_create, made)

    @classmethod
    def _resumed(cls, file: NamedFile | MemoryFile, data: Data, ranks: Ranks) -> Simulation:
        simulation = cls.__new__(cls)
        with contextlib.ExitStack() as stack:
            path = ranks.from_root(lambda: stack.enter_context(file.opened()))
            simulation._open(data, ranks, {path: file.name}, lib.pnsim_resume, encode(path),
                             ffi.NULL)
        return simulation

    def _open(self, data: Data, ranks: Ranks, names: dict[str, str], function: Any,
              *arguments: Any) -> None:
        self._data, self._ranks, self._lock = data, ranks, threading.RLock()
        self._is_busy = False
        with ranks.together():
            call = data.call(names, ranks)
        # The garbage collector cannot make a collective call, since ranks collect at other times.
        destroy = lib.pnsim_destroy if ranks.comm is None else lambda handle: None
        with ranks.together():
            self._handle = call.owned(destroy, function, *arguments, ffi.NULL, ranks.handle)

    def step(self, presentations: int | None = 1, *, progress: Progress = None) -> int:
        """Presents so many rows, or with None all that remain. Gives the count so far.

        Ctrl-C leaves the simulation ready to go on.
        """
        return self._step(presentations, progress, may_be_lost=False)

    def _step(self, presentations: int | None, progress: Progress, may_be_lost: bool) -> int:
        with self._ranks.together():
            count = MOST_PRESENTATIONS if presentations is None else whole("step", presentations, 0)
        self._ranks.check_same("the presentations of a step", count)
        with self._used(cancellable=may_be_lost) as (call, handle), \
                reporting(progress, "presentations", self._ranks.is_root) as report:
            try:
                call(lib.pnsim_step, handle, count, call.watcher(report), lock=self._lock)
            finally:
                if call.status != lib.PNSIM_OK:
                    self._destroy()
        return self.presentations

    @property
    def presentations(self) -> int:
        with self._lock:
            return int(lib.pnsim_presentations(self._live()))

    @property
    def is_over(self) -> bool:
        """Whether it has met its stop rule, or reached the config's `presentations`."""
        with self._lock:
            return bool(lib.pnsim_is_over(self._live()))

    def summary(self, *, evaluate: bool = True) -> Summary:
        """Traffic and cost so far; with `evaluate` also the metrics, from a pass over the data."""
        with self._used() as (call, handle):
            return call.summary(lib.pnsim_summary, handle, checked_flag("evaluate", evaluate))

    @property
    def weights(self) -> dict[str, Array]:
        """As a result's."""
        with self._used() as (call, handle):
            return _network.read_weights(call, lib.pnsim_weights, handle, raw=False)

    @property
    def raw_weights(self) -> dict[str, Array]:
        """As a result's."""
        with self._used() as (call, handle):
            return _network.read_weights(call, lib.pnsim_weights, handle, raw=True)

    def write_raw_weights(self, name: str, values: ArrayLike) -> None:
        """Replaces one array of `raw_weights`. This is not priced; the result records it."""
        array, rows, columns = encode(f"weights/{name}"), ffi.new("int64_t *"), ffi.new("int64_t *")
        with self._used() as (call, handle):
            try:
                cells = np.ascontiguousarray(values, np.float64)
            except (TypeError, ValueError) as error:
                raise InvalidError(f"values: expected an array of numbers: {error}") from None
            call(lib.pnsim_shape, handle, array, rows, columns)
            if cells.shape != (rows[0], columns[0]):
                raise InvalidError(f"weights/{name} has the shape {rows[0], columns[0]}, "
                                   f"not {cells.shape}")
        with self._used() as (call, handle):
            call(lib.pnsim_write, handle, array, 0, len(cells), ffi.from_buffer("double[]", cells))

    def set(self, settings: Settings) -> None:
        """Changes live keys, one after another. The result records each change."""
        with self._ranks.together():
            changes = assignments(settings)
        self._ranks.check_same("the keys to set", changes)
        for assignment in changes:
            with self._used() as (call, handle):
                call(lib.pnsim_set, handle, encode(assignment))

    def apply(self, rows: Rows) -> Array:
        """As a result's."""
        with self._used() as (call, handle):
            return _network.apply(lib.pnsim_apply_source, handle, rows, self._data, self._ranks, {})

    def result(self) -> Result:
        """The result so far, which can be saved, drawn, priced and resumed."""
        with shared_temporary_path(self._ranks) as path:
            with self._used() as (call, handle):
                call(lib.pnsim_save, handle, encode(path))
            result = self._ranks.from_root(lambda: Result(MemoryFile(path)))
        result._data = self._data
        return result

    def close(self) -> None:
        """Frees the network and its rows."""
        if self._handle is not None:
            with self._used():
                self._destroy()

    def __repr__(self) -> str:
        with self._lock:
            state = "closed" if self._handle is None else f"{self.presentations} presentations"
        return f"<pnsim.Simulation: {state}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a simulation cannot be copied or pickled; its result() can, and "
                        "result().resume() gives a second simulation")

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        """A rank that raises alone must not wait for the others, or the job could never end."""
        if not raised or self._ranks.comm is None:
            self.close()

    def _live(self) -> Any:
        if self._handle is None:
            raise InvalidError("the simulation is closed")
        return self._handle

    def _destroy(self) -> None:
        handle, self._handle = self._handle, None
        lib.pnsim_destroy(handle)
        ffi.gc(handle, None)

    @contextlib.contextmanager
    def _used(self, cancellable: bool = True) -> Iterator[tuple[Call, Any]]:
        """Other threads wait. A callback cannot, since it is in the middle of a call."""
        with self._lock:
            if self._is_busy:
                raise InvalidError("a callback cannot use the simulation that is calling it")
            try:
                self._is_busy = True
                with self._ranks.together():
                    call = Call(warns=self._ranks.is_root)
                    yield call.cancellable(cancellable and self._ranks.comm is None), self._live()
            finally:
                self._is_busy = False


def price_file(call: Call, path: bytes, settings: Settings,
               vary: Variations | None) -> Summary | Table:
    sets, varies = Texts(assignments(settings)), Texts(variations(vary))
    return answer_of(Table(call, lib.pnsim_price, path, sets.pointer, varies.pointer), vary)


class Result(Stored):
    """A trained network with its metrics and costs, from `run`, `load` or `Simulation.result`."""

    @property
    def checksum(self) -> str:
        """Of the weights. The command gives the same one."""
        return str(self.summary["checksum"])

    @functools.cached_property
    def weights(self) -> dict[str, Array]:
        """Each array of the file's /weights, in the user's units as `pnsim export` writes them."""
        return self._weights(raw=False)

    @functools.cached_property
    def raw_weights(self) -> dict[str, Array]:
        """The same arrays as the machine holds them: integers, unless the format is float."""
        return self._weights(raw=True)

    def apply(self, rows: Rows) -> Array:
        """A structured array with one item per row, whose fields are `pnsim apply`'s columns."""
        with self._opened() as (call, path):
            return _network.apply(lib.pnsim_apply_stored_source, path, rows, self._data,
                                  Ranks(None), call.names)

    @overload
    def price(self, *, set: Settings = None, vary: None = None) -> Summary: ...

    @overload
    def price(self, *, set: Settings = None, vary: Variations) -> Table: ...

    def price(self, *, set: Settings = None, vary: Variations | None = None) -> Summary | Table:
        """The cost of this run on another machine; with `vary`, a table of machines."""
        with self._opened(self._data) as (call, path):
            return price_file(call, path, set, vary)

    def export(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the weights as `pnsim export` does: as .csv, .npy, .cod or .hex."""
        with self._opened() as (call, own):
            call(lib.pnsim_export, own, encode(checked_path("path", path)),
                 checked_flag("force", force))

    def export_verilog(self, path: FilePath, *, set: Settings = None, force: bool = False) -> None:
        """Writes the machine into a folder, as `pnsim export --verilog` does."""
        sets = Texts(assignments(set))
        with self._opened(self._data) as (call, own):
            call(lib.pnsim_export_verilog, own, sets.pointer, encode(checked_path("path", path)),
                 checked_flag("force", force))

    def resume(self, *, comm: Intracomm | None = None) -> Simulation:
        """A simulation that goes on from this state."""
        return Simulation._resumed(self._file, self._data, Ranks(comm))

    def __repr__(self) -> str:
        return ("<pnsim.Result: {model}, {status} after {presentations} presentations, "
                "checksum {checksum}>".format_map(self.summary))

    def _weights(self, raw: bool) -> dict[str, Array]:
        with self._opened() as (call, path):
            weights = _network.read_weights(call, lib.pnsim_weights_stored, path, raw)
        for array in weights.values():
            array.flags.writeable = False  # they are kept, so a change would pass for the run's
        return weights
