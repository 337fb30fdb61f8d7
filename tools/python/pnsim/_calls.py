"""Calls into libpnsim: statuses become exceptions, and notices become warnings."""
from __future__ import annotations

import contextlib
import json
import os
import re
import sys
import threading
import warnings
from types import FrameType
from typing import Any, ContextManager, Iterator, Mapping, Sequence, Union

import numpy as np

from ._library import ffi, lib
from ._progress import Report, ignore
from .errors import FailedError, InvalidError, Notice

FilePath = Union[str, "os.PathLike[str]"]
Summary = dict[str, Any]

# HDF5 is seldom built thread-safe, so calls that may reach it take turns.
HDF5_LOCK = threading.RLock()

# A line number tells a user nothing if the config was a dict, or if it is held in memory.
UNSEEN_LINE = re.compile(r"(\bthe config(?: in the result)?):\d+")


def encode(text: FilePath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidError(f"{text!r} holds a zero character")
    return encoded


def checked_path(argument: str, path: object) -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise InvalidError(f"{argument}: expected the path of a file, not {type(path).__name__}")
    return os.fsdecode(encode(os.fsdecode(path)))


def checked_flag(argument: str, flag: object) -> bool:
    """Any text would count as true, so force="no" would replace a file."""
    if flag is not None and not isinstance(flag, (int, np.bool_, np.integer)):
        raise InvalidError(f"{argument}: expected True or False, not {type(flag).__name__}")
    return bool(flag)


def decode(text: Any) -> str:
    return str(ffi.string(text).decode(errors="replace"))


class Texts:
    """A C list of texts that ends in NULL. It lasts as long as this object."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.items = [ffi.new("char[]", encode(text)) for text in texts]
        self.pointer = ffi.new("char *[]", [*self.items, ffi.NULL])


class Call:
    """What the library is given for the time of one call, and what it tells in that time."""

    def __init__(self, sources: Sequence[Any] = (), names: Mapping[str, str] | None = None,
                 warns: bool = True) -> None:
        """`names` says what messages should call the paths of temporary files."""
        self.sources = ffi.new("PnsimSource[]", list(sources))
        self.names = dict(names or {})
        self.warns = warns
        self.report: Report = ignore
        self.status: int = lib.PNSIM_OK
        self.product: Any = ffi.NULL  # some failures still make one
        self.raised: BaseException | None = None
        self.kept: list[object] = []  # what the sources point into
        self.canceller: Any = ffi.NULL

    def cancellable(self, allowed: bool = True) -> Call:
        """Lets Ctrl-C abandon the work. Ranks that share the work cannot allow that."""
        if allowed:
            self.canceller = ffi.new("PacedWatcher *", {"slow": {"call": lib.hear_signals}})
        return self

    def watcher(self, report: Report) -> Any:
        """A PnsimWatcher. Python's signal handlers run in it, and any exception stops the work."""
        self.report = report
        self.pace = ffi.new("PacedWatcher *", {"slow": {"call": lib.hear_progress}})
        return ffi.new("PnsimWatcher *", [ffi.addressof(lib, "watch_at_pace"), self.pace])

    def __call__(self, function: Any, *arguments: Any,
                 lock: ContextManager[object] = HDF5_LOCK) -> None:
        """cffi releases the GIL while the function runs."""
        with lock:
            outer = THREAD.call  # a callback may use pnsim too
            outer_canceller = lib.cancel_at_pace(self.canceller)
            try:
                make_current(self)
                self.status = function(*arguments)
                message = self.reword(decode(lib.pnsim_error()))
            finally:
                lib.cancel_at_pace(outer_canceller)
                make_current(outer)
        if self.raised:
            raise self.raised
        if self.status == lib.PNSIM_INTERRUPTED:
            raise KeyboardInterrupt
        if self.status != lib.PNSIM_OK:
            raise (InvalidError if self.status == lib.PNSIM_INVALID else FailedError)(message)

    def reword(self, message: str) -> str:
        for name, better in self.names.items():
            message = message.replace(name, better)
        return UNSEEN_LINE.sub(r"\1", message)

    @contextlib.contextmanager
    def made(self, destroy: Any, function: Any, *arguments: Any) -> Iterator[Any]:
        """The function's last argument, which is destroyed when the block ends."""
        made = ffi.new(ffi.typeof(function).args[-1])
        try:
            self(function, *arguments, made)
            yield made[0]
        finally:
            self.product = made[0]
            if made[0]:
                destroy(made[0])

    def owned(self, destroy: Any, function: Any, *arguments: Any) -> Any:
        """The same, but it lasts for as long as it is referred to."""
        made = ffi.new(ffi.typeof(function).args[-1])
        try:
            self(function, *arguments, made)
        finally:
            self.product = ffi.gc(made[0], destroy)
        return self.product

    def written(self, function: Any, *arguments: Any) -> bytes:
        """What the function writes to the stream that is its last argument."""
        text, size = ffi.new("char **"), ffi.new("size_t *")
        stream = lib.open_memstream(text, size)
        if not stream:
            raise MemoryError
        try:
            try:
                self(function, *arguments, stream)
            finally:
                is_whole = lib.fclose(stream) == 0
            if not is_whole:
                raise MemoryError
            return bytes(ffi.buffer(text[0], size[0]))
        finally:
            lib.free(text[0])

    def text(self, function: Any, *arguments: Any) -> str:
        return self.written(function, *arguments).decode(errors="replace").rstrip()

    def parsed(self, function: Any, *arguments: Any) -> Any:
        """The same for a function whose last arguments are a style and a stream."""
        return json.loads(self.text(function, *arguments, lib.PNSIM_JSON))

    def summary(self, function: Any, *arguments: Any) -> Summary:
        with self.made(lib.pnsim_summary_destroy, function, *arguments) as summary:
            return dict(self.parsed(lib.pnsim_summary_write, summary, b""))


class Thread(threading.local):
    call = Call()


THREAD = Thread()


def make_current(call: Call) -> None:
    THREAD.call = call
    lib.pnsim_provide(call.sources, len(call.sources))
    lib.pnsim_on_notice(lib.hear_notice, ffi.NULL)


def keep_exception(kind: object, error: BaseException, traceback: Any) -> None:
    """No exception can pass through C, so it is raised again once the call has returned."""
    THREAD.call.raised = THREAD.call.raised or error.with_traceback(traceback)


def hear_notice(notice: Any, context: Any) -> None:
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(("pnsim.", "contextlib")):
        frame, level = frame.f_back, level + 1
    if THREAD.call.warns:
        warnings.warn(THREAD.call.reword(decode(notice)), Notice, stacklevel=level)


def hear_progress(done: int, most: int, context: Any) -> bool:
    THREAD.call.report(done, most)
    return hear_signals()


def hear_signals(*_: object) -> bool:
    """Python runs its signal handlers on the way into any function."""
    return THREAD.call.raised is not None


ffi.def_extern(onerror=keep_exception)(hear_notice)
ffi.def_extern(onerror=keep_exception, error=True)(hear_progress)
ffi.def_extern(onerror=keep_exception, error=True)(hear_signals)
