"""From the command's arguments to an output file, or to one line that says why there is none."""
from __future__ import annotations

import logging
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import BinaryIO

from . import page, runs, studies, style
from .result import Result
from .study import Study
from .style import Drawing

FAILED, INVALID = 1, 2
FORMS = ("html", "png", "svg", "pdf")


class Refusal(Exception):
    def __init__(self, message: str, status: int = INVALID) -> None:
        super().__init__(message)
        self.status = status


def check_output(output: str, force: bool) -> None:
    if os.path.exists(output) and not os.path.isfile(output):
        raise Refusal(f"cannot write {output}: it is not a regular file")
    if os.path.lexists(output) and not force:
        raise Refusal(f"{output} exists: give --force to replace it")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise Refusal(f"cannot write {output}: its folder does not exist")


def choose(result: Result, name: str | None) -> list[Drawing]:
    """The named figure; else those of the report, the most telling first."""
    study = Study(result) if result.is_study else None
    drawings = studies.drawings(study) if study else runs.drawings(result)
    chosen = [drawing for drawing in drawings
              if (drawing.in_report if name is None else drawing.name == name)]
    if not drawings:
        raise Refusal(f"{result.path} has nothing to draw: none of its runs has a result")
    if not chosen:
        names = ", ".join(drawing.name for drawing in drawings
                          if drawing.in_report or "-vs-" not in drawing.name)
        raise Refusal(f"{result.path} has no figure '{name}'; it has {names}"
                      + (studies.further_names(study) if study else ""))
    return chosen


def render(source: str, numbers: BinaryIO, form: str, name: str | None) -> bytes:
    try:
        result = Result(source, numbers)
        if not result.is_current():
            raise Refusal(f"{source} changed while it was read: try again", FAILED)
        drawings = choose(result, name)
        if form == "html":
            return page.report(result, drawings).encode(errors="replace")
        return style.draw(drawings[0], form)[0]
    except (OSError, KeyError) as error:
        raise Refusal(f"{source} is damaged: {error}") from error


def publish(output: str, content: bytes) -> None:
    """The output gets its name only once it is whole, and no signal leaves the draft behind."""
    output = os.path.realpath(output)
    draft = Path(f"{output}.{os.getpid()}.partial")
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        with draft.open("xb") as file:
            if os.path.exists(output):
                os.fchmod(file.fileno(), os.stat(output).st_mode & 0o777)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(output)
    except OSError as error:
        if os.path.exists(draft):
            draft.unlink()
        raise Refusal(f"cannot write {output}: {error.strerror}", FAILED) from error


def plot(source: str, output: str, force: bool, name: str | None) -> None:
    form = Path(output).suffix[1:].lower()
    if form not in FORMS:
        raise Refusal(f"cannot write '{output}': the name must end in .html, .png, .svg or .pdf")
    check_output(output, force)
    content = render(source, sys.stdin.buffer, form, name)
    check_output(output, force)  # it may have appeared meanwhile
    publish(output, content)


def main(source: str, output: str, existing: str, name: str | None = None) -> int:
    logging.disable(logging.WARNING)  # matplotlib's remarks on its caches and fonts
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    try:
        plot(source, output, existing == "replace", name)
        return 0
    except Refusal as refusal:
        message, status = str(refusal), refusal.status
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        message, status = f"cannot draw {source}: {type(error).__name__}: {error}", FAILED
    print("pnsim:", *message.splitlines(), file=sys.stderr)
    return status
