"""The result of one run."""
from __future__ import annotations

import functools
from typing import TYPE_CHECKING, overload

from . import _network
from ._calls import Call, FilePath, Summary, Texts, checked_flag, checked_path, encode
from ._inputs import Rows, Settings, Variations, assignments, variations
from ._library import lib
from ._ranks import Ranks
from ._sources import Array
from ._stored import Stored
from .table import Table, answer_of

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

    from .simulation import Simulation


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

    def export_verilog(self, path: FilePath, *, force: bool = False) -> None:
        """Writes the machine into a folder, as `pnsim export --verilog` does."""
        with self._opened(self._data) as (call, own):
            call(lib.pnsim_export_verilog, own, encode(checked_path("path", path)),
                 checked_flag("force", force))

    def resume(self, *, comm: Intracomm | None = None) -> Simulation:
        """A simulation that goes on from this state."""
        from .simulation import Simulation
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
