"""What pnsim raises, and what it warns of."""
from __future__ import annotations

from typing import Any


class Error(Exception):
    """Has the message that the command would print."""


class InvalidError(Error, ValueError):
    """Bad usage, config or data, for which the command exits with status 2."""


class FailedError(Error, RuntimeError):
    """Memory or the disk ran out, or some runs of a sweep failed. The command's status is 1."""

    partial: Any = None
    """The Study or the Table, if only some of its runs or designs failed; otherwise None."""


class Notice(UserWarning):
    """Says what was assumed, dropped or saturated."""
