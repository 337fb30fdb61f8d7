"""How make finds libraries, and what it refuses. tests/install/check has the whole builds."""
import subprocess

import pytest

from harness import ROOT


@pytest.fixture
def make(tmp_path):
    def make(*words, status=0, **variables):
        done = subprocess.run(["make", "-sC", ROOT, f"BUILD={tmp_path}/build", *words], text=True,
                              env={"PATH": "/usr/bin:/bin", **variables}, capture_output=True)
        assert done.returncode == status, done.stderr
        return done.stderr.splitlines()[0] if status else done.stdout
    return make


@pytest.mark.parametrize("download, mirrored, words", [
    ("", True, "needs libcsv-3.0.3: add DOWNLOAD=1"),
    ("1", True, "does not have the pinned checksum"),
    ("1", False, "cannot download")])
def test_only_a_pinned_archive_is_used(make, tmp_path, download, mirrored, words):
    archives, mirror = tmp_path / "archives", tmp_path / "mirror"
    for folder in [archives, mirror][:1 + mirrored]:
        folder.mkdir()
        (folder / "libcsv-3.0.3.tar.gz").write_text(folder.name)
    (tmp_path / "csv.h").write_text("#error as if it were missing\n")
    assert words in make("libraries", f"CPPFLAGS=-I{tmp_path}", f"ARCHIVES={archives}",
                         f"MIRROR=file://{mirror}", f"DOWNLOAD={download}", status=2)
    assert [path.read_text() for path in archives.iterdir()] == ["archives"]


def test_objects_for_other_libraries_are_not_reused(make, tmp_path):
    make("libraries")
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "hdf5.h").touch()
    assert "make clean" in make(HDF5_DIR=str(tmp_path), status=2)


def test_a_modules_folders_are_recorded_in_the_program(make):
    flags = make("print-LIBS", LIBRARY_PATH="/site/a:/site/cuda/stubs:/usr/lib64",
                 LDFLAGS="-L/site/b", LDLIBS="-lextra").split()
    assert "-lextra" in flags
    assert [flag for flag in flags if "rpath" in flag] == ["-Wl,-rpath,/site/b",
                                                           "-Wl,-rpath,/site/a"]
