"""The file behind a result: one of the user's, or bytes in memory."""
from __future__ import annotations

import contextlib
import os
import tempfile
from pathlib import Path
from typing import Iterator

from ._calls import FilePath
from ._ranks import Ranks
from .errors import InvalidError


@contextlib.contextmanager
def temporary_path() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="pnsim-") as folder:
        yield os.path.join(folder, "result.h5")


@contextlib.contextmanager
def shared_temporary_path(ranks: Ranks) -> Iterator[str]:
    """Its folder is on rank 0's host."""
    with contextlib.ExitStack() as stack:
        yield ranks.from_root(lambda: stack.enter_context(temporary_path()))


class NamedFile:
    """Notices when another job replaces it, which would mix the figures of two results."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()
        self.name = os.fspath(path)
        self.identity = self.identify()

    def identify(self) -> tuple[int, int, int]:
        try:
            facts = self.path.stat()
        except OSError as error:
            raise InvalidError(f"{self.name}: {error.strerror}") from None
        return facts.st_ino, facts.st_size, facts.st_mtime_ns

    @contextlib.contextmanager
    def opened(self) -> Iterator[str]:
        if self.identify() != self.identity:
            raise InvalidError(f"{self.name} has changed since it was loaded: load it again")
        yield str(self.path)


class MemoryFile:
    """It is on the disk only while the library reads it, so nothing is left after a crash."""

    path = None
    name = "the result"

    def __init__(self, path: FilePath) -> None:
        self.content = Path(path).read_bytes()

    @contextlib.contextmanager
    def opened(self) -> Iterator[str]:
        with temporary_path() as path:
            Path(path).write_bytes(self.content)
            yield path
