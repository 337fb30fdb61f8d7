"""Leaves the compiling, and the version, to the project's Makefile."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parents[2]
MAKE = ["make", "--no-print-directory", "-C", str(ROOT), f"PYTHON={sys.executable}"]


def make_variable(name: str) -> str:
    return subprocess.check_output([*MAKE, "-s", f"print-{name}"], text=True).strip()


class BuildWithMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        jobs = [] if "-j" in os.environ.get("MAKEFLAGS", "") else [
            f"-j{len(os.sched_getaffinity(0))}"]
        built = make_variable("PYTHON_EXTENSION")
        subprocess.check_call([*MAKE, *jobs, built])
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / built, target)


# Setuptools would leave its own folders among the sources.
with tempfile.TemporaryDirectory() as scratch:
    setup(version=make_variable("VERSION"), cmdclass={"build_ext": BuildWithMake},
          ext_modules=[Extension("pnsim._library", [], py_limited_api=True)],
          options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch}})
