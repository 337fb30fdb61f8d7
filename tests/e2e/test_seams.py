"""The layers above the models know no model, and their files call one another one way."""
import graphlib
import re
import subprocess

from harness import BUILD, ROOT

FOLDERS = ("cli", "plot", "use", "study", "run", "record")
SOURCES = [path.relative_to(ROOT) for folder in FOLDERS
           for path in (ROOT / "src" / folder).rglob("*.[ch]")]


def symbols(source, option):
    built = BUILD / "obj" / source.with_suffix(".o")
    listing = subprocess.check_output(["nm", "--extern-only", option, built], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def test_a_model_is_known_only_by_its_kind():
    known = re.compile(r"\bMODEL_\w+|(?:->|\.)(?:kohonen|backprop|category)\b|\"models/\w+/")
    assert SOURCES
    assert [(str(path), word) for path in SOURCES
            for word in known.findall((ROOT / path).read_text())] == []


def test_files_call_one_another_in_no_circle():
    files = [path for path in SOURCES if path.suffix == ".c"]
    home = {name: path for path in files for name in symbols(path, "--defined-only")}
    calls = {path: {home[name] for name in symbols(path, "--undefined-only") if name in home}
             for path in files}
    assert any(calls.values())
    assert set(graphlib.TopologicalSorter(calls).static_order()) == set(files)
