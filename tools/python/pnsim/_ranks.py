"""The processes that share a job: those of an mpi4py communicator, or this one alone."""
from __future__ import annotations

import contextlib
import sys
from typing import TYPE_CHECKING, Callable, Iterator, TypeVar, cast

from ._calls import decode
from ._library import ffi, lib
from .errors import InvalidError

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

T = TypeVar("T")


def check_communicator(comm: Intracomm) -> None:
    """Importing mpi4py would start MPI, and whoever has a communicator has done that already."""
    MPI = sys.modules.get("mpi4py.MPI")
    if not MPI or not isinstance(comm, MPI.Intracomm) or not comm:
        raise InvalidError(f"comm: expected an mpi4py communicator, not {comm!r}")
    version = ffi.new("char[]", lib.MPI_MAX_LIBRARY_VERSION_STRING)
    lib.MPI_Get_library_version(version, ffi.new("int *"))
    ours, theirs = (text.strip("\0").splitlines()[0]
                    for text in (decode(version), MPI.Get_library_version()))
    if ours != theirs:
        raise InvalidError(f"pnsim uses {ours}, but mpi4py uses {theirs}; build both with one MPI")


class Ranks:
    def __init__(self, comm: Intracomm | None) -> None:
        self.comm, self.handle, self.is_root = None, lib.MPI_COMM_NULL, True
        if comm is None:
            return
        check_communicator(comm)
        if comm.size > 1:
            from mpi4py import MPI
            self.comm, self.is_root = comm, comm.rank == 0
            self.handle = ffi.cast("MPI_Comm *", MPI._addressof(comm))[0]

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """If any rank raises an exception in the block, all do, so that none waits for it."""
        try:
            yield
        except BaseException as error:
            for theirs in self.gather(error):
                # One rank's exception stops the others as Ctrl-C would.
                if isinstance(error, KeyboardInterrupt) and isinstance(theirs, Exception):
                    raise theirs from None
            raise
        for theirs in self.gather(None):
            raise theirs

    def gather(self, error: BaseException | None) -> list[BaseException]:
        """As plain exceptions, since one of a user's own class may not survive pickling."""
        if self.comm is None:
            return []
        if error and type(error).__module__ not in ("builtins", "pnsim.errors"):
            error = RuntimeError(f"rank {self.comm.rank} raised {error!r}")
        return [one for one in self.comm.allgather(error) if one]

    def check_same(self, what: str, value: object) -> None:
        if self.comm is not None and any(one != value for one in self.comm.allgather(value)):
            raise InvalidError(f"the ranks differ in {what}; each must give the same arguments")

    def from_root(self, work: Callable[[], T]) -> T:
        """Rank 0 does the work, and every rank gets its outcome."""
        with self.together():
            outcome = work() if self.is_root else None
        return cast(T, outcome if self.comm is None else self.comm.bcast(outcome))
