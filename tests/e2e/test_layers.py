"""The source keeps to the one-way flow that docs/architecture.md describes."""
import collections
import graphlib
import re
import subprocess

import pytest

from harness import BUILD, ROOT

ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text()
LAYERS = re.findall(r"^\| `(\w+)/` \|", ARCHITECTURE.split("## A run")[0], re.M)
SOURCES = {path.relative_to(ROOT / "src"): path.read_text()
           for path in (ROOT / "src").rglob("*.[ch]")}


def may_include(layer, other):
    if layer == "cli" or other == "pnsim":
        return other in ("cli", "pnsim")
    return LAYERS.index(other) >= LAYERS.index(layer)


def test_a_folder_includes_only_those_below_it():
    assert {path.parts[0] for path in SOURCES} == set(LAYERS)
    assert [(str(path), other) for path, text in SOURCES.items()
            for other in re.findall(r'#include "(\w+)/', text)
            if not may_include(path.parts[0], other)] == []


def test_only_the_transport_calls_mpi():
    assert {path.parts[0] for path, text in SOURCES.items()
            if re.search(r"\bMPI_[A-Z][a-z_]+\(", text)} == {"transport"}


def test_no_type_name_is_defined_in_two_headers():
    """An opaque `typedef struct Name Name;` defines nothing, and may stand in several."""
    definition = (r"^(?:\} |typedef [^;\n]*\{.*\} )(\w+);|^struct (\w+) \{"
                  r"|^typedef (?!struct)[\w *]*?(?:\(\*)?(\w+)\)?(?:[;(]| __attr)")
    headers = collections.defaultdict(set)
    for path in [*(ROOT / "src").rglob("*.h"), *(ROOT / "include").rglob("*.h")]:
        for names in re.findall(definition, path.read_text(), re.M):
            headers["".join(names)].add(str(path.relative_to(ROOT)))
    assert {"Range", "Tensor", "Rounding", "Isa", "ChunkHandler", "Status"} <= set(headers)
    assert {name: paths for name, paths in headers.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("layer", LAYERS)
def test_no_files_of_a_folder_need_each_other(layer):
    """By the symbols of their objects, of which a vector kernel has one per instruction set."""
    objects = [found for path in SOURCES if path.parts[0] == layer and path.suffix == ".c"
               for pattern in (f"{path.stem}.o", f"{path.stem}.*.o")
               for found in (BUILD / "obj" / "src" / path.parent).glob(pattern)]
    listing = subprocess.check_output(["nm", "-gAP", *objects], text=True)
    symbols = re.findall(r"/obj/src/(\S+)\.o: (\S+) (\w)", listing)
    homes = {name: file for file, name, kind in symbols if kind != "U"}
    assert homes
    order = graphlib.TopologicalSorter()
    for file, name, kind in symbols:
        if kind == "U" and name in homes:
            order.add(file, homes[name])
    order.prepare()  # raises an error that lists a cycle


# A config's sections, and the files of a map, still include each other's headers.
@pytest.mark.parametrize("layer", [name for name in LAYERS if name not in ("config", "models")])
def test_no_files_of_a_folder_include_each_other(layer):
    """A source and the header of the same name count as one."""
    order = graphlib.TopologicalSorter()
    for path, text in SOURCES.items():
        if path.parts[0] == layer:
            own = str(path.with_suffix(""))
            order.add(own, *set(re.findall(r'#include "([\w/]+)\.h"', text)) - {own})
    order.prepare()


def folders_with(pattern):
    return {path.parts[0] for path, text in SOURCES.items() if re.search(pattern, text)}


def test_a_model_is_known_only_by_its_kind():
    assert folders_with(r"\bMODEL_[A-Z]") <= {"models", "config"}
    by_name = r'(->|\.)(kohonen|backprop|category)\b|"models/\w+/'
    # The Verilog export has one file for each model's design.
    assert folders_with(by_name) == {"models", "config", "verilog"}


def test_the_machine_uses_no_word_of_a_model():
    assert "machine" not in folders_with(r"(?i)kohonen|backprop|category|prototype|\bmap\b")
