"""From the command's arguments to an output file, or to one line that says why there is none."""
from __future__ import annotations

import contextlib
import errno
import logging
import mmap
import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Iterator, Sequence

from .plots import FAILED, FORMS, Plot, Refusal
from .result import Numbers

ACL = "system.posix_acl_access"


def check_output(output: str, force: bool) -> None:
    if os.path.exists(output) and not os.path.isfile(output):
        raise Refusal(f"cannot write {output}: it is not a regular file")
    if os.path.lexists(output) and not force:
        raise Refusal(f"{output} exists: give --force to replace it")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise Refusal(f"cannot write {output}: its folder does not exist")


def parts(sources: Sequence[str], numbers: mmap.mmap) -> Iterator[tuple[str, Numbers]]:
    """Cuts what the library wrote at the zero byte after each summary but the last."""
    start = 0
    for source in sources[:-1]:
        end = numbers.find(b"\0", start) + 1
        yield source, numbers[start:end]
        start = end
    yield sources[-1], numbers[start:] if start else numbers


def render(sources: Sequence[str], form: str, name: str | None) -> bytes:
    try:
        with Plot(list(parts(sources, mmap.mmap(0, 0, access=mmap.ACCESS_READ)))) as drawn:
            return drawn.render(form, name)
    except (OSError, KeyError) as error:
        raise Refusal(f"{' or '.join(sources)} is damaged: {error}") from error


def acl_of(file: str | int) -> bytes:
    try:
        return os.getxattr(file, ACL)
    except OSError as error:
        if error.errno in (errno.ENODATA, errno.ENOTSUP):
            return b""
        raise


def copy_access(descriptor: int, model: str) -> None:
    """Keeps who may use a file that is replaced, by the rules of src/record/access.c."""
    old, acl = os.stat(model), acl_of(model)
    for owner in -1, old.st_uid:
        with contextlib.suppress(OSError):
            os.fchown(descriptor, owner, old.st_gid)
    mode = old.st_mode & 0o777
    if os.fstat(descriptor).st_gid != old.st_gid:
        mode &= 0o700 if acl else 0o700 | mode >> 3 & 0o7
    elif acl:
        os.setxattr(descriptor, ACL, acl)
    if not acl and acl_of(descriptor):  # from its folder
        os.removexattr(descriptor, ACL)
    os.fchmod(descriptor, mode)


def publish(output: str, content: bytes) -> None:
    """The output gets its name only once it is whole, and no signal leaves the draft behind."""
    output = os.path.realpath(output)
    draft = Path(f"{output}.{os.getpid()}.partial")
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    replaces = os.path.exists(output)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL,
                          0o600 if replaces else 0o666), "wb") as file:
            if replaces:
                copy_access(file.fileno(), output)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(output)
    except OSError as error:
        if os.path.exists(draft):
            draft.unlink()
        raise Refusal(f"cannot write {output}: {error.strerror}", FAILED) from error


def plot(sources: Sequence[str], output: str, force: bool, name: str | None) -> None:
    form = Path(output).suffix[1:].lower()
    if form not in FORMS:
        raise Refusal(f"cannot write '{output}': the name must end in .html, .png, .svg, .pdf "
                      "or .csv")
    check_output(output, force)
    content = render(sources, form, name)
    check_output(output, force)  # it may have appeared meanwhile
    publish(output, content)


def main(output: str, existing: str, name: str, *sources: str) -> int:
    logging.disable(logging.WARNING)  # matplotlib's remarks on its caches and fonts
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    try:
        plot(sources, output, existing == "replace", name or None)
        return 0
    except Refusal as refusal:
        message, status = str(refusal), refusal.status
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        message, status = f"cannot draw {output}: {type(error).__name__}: {error}", FAILED
    print("pnsim:", *message.splitlines(), file=sys.stderr)
    return status
