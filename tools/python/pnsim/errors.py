"""What pnsim raises, and what it warns of."""
from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .study import Study
    from .table import Table


class Error(Exception):
    """Has the message that the command would print."""


class InvalidError(Error, ValueError):
    """Bad usage, config or data, for which the command exits with status 2."""


class FailedError(Error, RuntimeError):
    """Memory or the disk ran out, or some runs of a sweep failed. The command's status is 1."""

    partial: Study | Table | None = None
    """The study or the table, if only some of its runs or designs failed."""


class Notice(UserWarning):
    """Says what was assumed, dropped or saturated."""
