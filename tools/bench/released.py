"""Version 0.2.0, built from the repository's own history, for benchmarks to stand beside."""
import shutil
import tempfile
from functools import cache
from pathlib import Path

from timing import BUILD, ROOT, output_of

COMMIT = "dc18509"
SOURCE = BUILD / "released"


def unpack() -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        archive, tree = Path(folder, "source.tar"), Path(folder, "tree")
        output_of(["git", "-C", ROOT, "archive", "-o", archive, COMMIT])
        shutil.unpack_archive(archive, tree)
        tree.rename(SOURCE)


@cache
def released_build(smpi: bool = False) -> Path:
    """The folder that holds its `pnsim`, as BUILD holds today's. Only the first call compiles."""
    if not SOURCE.exists():
        unpack()
    output_of(["make", "-C", SOURCE, "BUILD=build", "smpi" if smpi else "all"])
    return SOURCE / "build" / "smpi" if smpi else SOURCE / "build"
