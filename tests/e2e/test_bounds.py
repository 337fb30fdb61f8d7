"""A design whose time is a lower bound never beats one that was simulated."""
import json

import pytest

from harness import CONFIGS, Result, pnsim, settings

MESH = {"topology": "mesh", "buffer": 2, "latency": 3, "width": 4}
# The limit is enough to simulate 16 PNs, but not 64.
SMALL = {"model": "backprop", "presentations": 20, "data": {"source": "characters"},
         "backprop": {"hidden": [80], "epsilon": 0},
         "machine": {"on_chip": MESH, "packet_hops": 6e4}}
SIZES = ["--vary", "machine.pns=64,16"]


def rows_of(*arguments):
    return json.loads(pnsim(*arguments, "--json").stdout)


def sizes(*arguments):
    return [row["machine"]["pns"] for row in rows_of(*arguments)]


def test_a_large_mesh_does_not_win_by_its_bound():
    best, other = rows_of("estimate", CONFIGS / "backprop-characters.yaml", "--sort", "cycles",
                          *settings({"backprop.hidden": [2000], "machine.on_chip": MESH}),
                          "--vary", "machine.pns=400,1600")
    assert (best["machine"]["pns"], best["cost"]["timing"]) == (400, "packet")
    assert "machine.packet_hops" in other["problem"]
    # These are the bound without credits, and the simulation with a higher limit.
    assert 31432 < other["cost"]["per_presentation"]["cycles"] <= 58812


@pytest.fixture(params=["estimate", "price", "show"])
def table(request, config_file, train, tmp_path):
    """The start of a command that answers queries on the two machines."""
    if request.param == "estimate":
        return ["estimate", config_file(SMALL), *SIZES]
    if request.param == "price":
        return ["price", train(SMALL).path, *SIZES]
    pnsim("sweep", config_file(SMALL), *SIZES, "-o", tmp_path / "study.h5")
    return ["show", tmp_path / "study.h5"]


def test_no_query_prefers_a_bound(table):
    simulated, bound = (row["cost"] for row in rows_of(*table, "--sort", "cycles"))
    assert (simulated["timing"], bound["timing"]) == ("packet", "bound")
    assert bound["cycles"] < simulated["cycles"]
    for query in (["--top", 1], ["--pareto", "seconds,area_mm2"],
                  ["--best-over", "machine.pns", "--sort", "seconds"],
                  ["--where", f"cycles <= {simulated['cycles']}"],
                  ["--where", f"not cycles > {simulated['cycles']}"], ["--where", "speedup >= 1"]):
        assert sizes(*table, *query) == [16], query
    assert sizes(*table, "--where", "machine.pns > 16") == [64]


def test_a_bound_is_last_even_where_no_design_can_be_built(config_file):
    assert sizes("estimate", config_file(SMALL), *SIZES, "--sort", "cycles",
                 "--set", "machine.reticle_mm2=1e-6") == [16, 64]


def test_a_study_marks_its_bounds(config_file, tmp_path):
    study = tmp_path / "study.h5"
    lines = pnsim("sweep", config_file(SMALL), *SIZES, "-o", study).stdout.splitlines()
    assert ["bound" in line for line in lines[1:3]] == [True, False]
    assert Result(study)["variants/pareto/cycles"].tolist() == [0, 1]


def test_bounds_alone_are_ranked_with_a_notice(config_file):
    query = ["estimate", config_file(SMALL), "--vary", "machine.pns=16,64", "--sort", "cycles",
             "--set", "machine.timing=bound"]
    assert sizes(*query) == [64, 16]
    assert "compares lower bounds" in pnsim(*query).stderr


def test_a_report_names_the_simulated_design(config_file, tmp_path):
    study, page = tmp_path / "study.h5", tmp_path / "report.html"
    pnsim("sweep", config_file(SMALL), *SIZES, "-o", study)
    pnsim("plot", study, "-o", page)
    assert "“pns 16” has the fewest cycles" in page.read_text()
    assert "timed by a lower bound" in page.read_text()
