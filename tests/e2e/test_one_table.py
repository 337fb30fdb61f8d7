"""`sweep`, `estimate` and `price` have the same figures, and the same rule for what cannot work."""
import csv
import json
import shutil

import h5py
import pytest

from harness import ROOT, Result, pnsim

MAP = {"model": "kohonen", "presentations": 50, "data": {"source": "disc"},
       "kohonen": {"map": [4, 4]}, "machine": {"pns": 4}}
NETWORK = {"model": "backprop", "presentations": 60, "data": {"source": "characters"},
           "backprop": {"hidden": [6], "epsilon": 0}, "machine": {"pns": 4}}
LETTERS = {"model": "category", "data": {"source": "characters"}, "machine": {"pns": 4}}


def rows_of(*words, status=0):
    return json.loads(pnsim(*words, "--json", status=status).stdout)


@pytest.fixture
def tables(config_file, train, tmp_path):
    """Gives the rows of each command for the same options."""
    def make(config, *options, status=0):
        path, study = config_file(config), tmp_path / "study.h5"
        pnsim("sweep", path, "-o", study, "--force", *options, status=status)
        return (rows_of("show", study), rows_of("estimate", path, *options, status=status),
                rows_of("price", train(config).path, *options, status=status))
    return make


def test_every_command_has_every_figure_of_a_machine(tables, train):
    run = train(MAP, {"machine.pns": 2}).summary
    assert run["messages"] == sum(kind["messages"] for kind in run["traffic"].values())
    phase, longest = max(run["cost"]["phases"].items(), key=lambda item: item[1]["cycles"])
    assert run["cost"]["longest_phase"] == {
        "phase": phase, "time_share": longest["cycles"] / run["cost"]["cycles"],
        "limited_by": longest["limited_by"], "busiest": longest["busiest"]}
    for rows in tables(MAP, "--vary", "machine.pns=2,4"):
        for name in "messages", "bits", "traffic", "bits_by_level", "machine", "network":
            assert rows[0][name] == run[name]
        for name in "kinds", "fullest_pn_bytes", "per_presentation":
            assert rows[0]["cost"][name] == run["cost"][name]
        assert rows[0]["cost"]["phases"]["update"]["joules"] == (
            run["cost"]["phases"]["update"]["joules"])


@pytest.mark.parametrize("config, options, cause", [
    (MAP, ["--vary", "machine.memory_bytes=1,1e6"], "machine.memory_bytes"),
    (MAP, ["--set", "machine.on_chip.topology=mesh", "--set", "machine.pns_per_chip=4",
           "--vary", "machine.on_chip.shape=[3,3],[2,2]"], "shape")])
def test_a_design_that_cannot_work_is_a_row(tables, config, options, cause):
    for bad, good in tables(config, *options, status=1):
        assert bad["problem"].startswith("failed: ") and cause in bad["problem"]
        assert "problem" not in good and good["cost"]["cycles"] > 0


def test_a_machine_that_fills_up_in_a_replay_fails_alone(train):
    run = train(LETTERS)
    rows = rows_of("price", run.path, "--vary", "machine.memory_bytes=1e6,200,2e6", status=1)
    assert ["problem" in row for row in rows] == [False, True, False]
    assert rows[2]["traffic"] == run.summary["traffic"]


def test_a_machine_that_is_too_small_for_a_trace_is_a_row(tmp_path):
    (tmp_path / "trace.csv").write_text("step,source,destination,bits\n0,0,1,8\n1,0,3,8\n")
    small, large = rows_of("price", tmp_path / "trace.csv", "--vary", "machine.pns=2,4", status=1)
    assert "there is no PN 3" in small["problem"] and large["bits"] == 16


def test_price_takes_a_rule_that_keeps_the_weights(train):
    options = ["--vary", "backprop.propagation=mirror,sign", "--vary", "machine.pns=2,4"]
    rows = rows_of("price", train(NETWORK).path, *options, status=1)
    for row in rows[:2]:
        run = train(NETWORK, row["keys"]).summary
        assert (row["cost"], row["traffic"]) == (run["cost"], run["traffic"])
    assert all("would change the weights" in row["problem"] for row in rows[2:])


def test_a_query_keeps_the_form_of_json(config_file, tmp_path):
    path, study = config_file(MAP), tmp_path / "study.h5"
    assert rows_of("estimate", path, "--where", "cycles > 0") == rows_of("estimate", path)
    assert rows_of("estimate", path, "--where", "cycles < 0") is None
    pnsim("sweep", path, "-o", study, "--seeds", 6, "--vary", "machine.off_chip.latency=1,9",
          "--set", "machine.pns_per_chip=2")
    assert rows_of("show", study, "--where", "latency = 9") == rows_of("show", study)[1:]
    errors = Result(study)["runs/metrics/quantization_error"][:6]
    row, _ = csv.DictReader(pnsim("show", study, "--csv", "--columns",
                                  "low.quantization_error,high.metrics.*").stdout.splitlines())
    assert float(row["low.metrics.quantization_error"]) == min(errors)
    assert float(row["high.metrics.quantization_error"]) == max(errors)


@pytest.mark.parametrize("changes, status", [("at 9, kohonen.rate from 0.1 to 0.2", 2),
                                             ("at 9, the weights were written", 0)])
def test_an_old_run_whose_keys_changed_is_not_priced(tmp_path, changes, status):
    copy = shutil.copy(ROOT / "tests/stored/2/kohonen.h5", tmp_path)
    with h5py.File(copy, "r+") as file:
        file.attrs["changes"] = changes
    done = pnsim("price", copy, status=status)
    assert ("was changed while it ran" in done.stderr) == bool(status)
