"""Stop rules, the rows that they are judged on, and curves of quality against cost."""
import csv
import io
import json
import random

import h5py
import numpy as np
import pytest

from harness import CONFIGS, ROOT, Result, assert_same, messages, pnsim
from interruptions import PausedJob, checkpoint

COSTS = ["presentations", "messages", "bits", "cycles", "seconds", "joules"]
SIZES = {"a": 120, "b": 60, "c": 19, "lone": 1}


def write_blobs(path, sizes, seed):
    """Overlapping classes, sorted. The first column tells the rows apart."""
    dice = random.Random(seed)
    rows = [[dice.random(), dice.gauss(place, 0.4), dice.gauss(place % 2, 0.4), name]
            for place, (name, count) in enumerate(sizes.items()) for _ in range(count)]
    write_rows(path, rows)
    return rows


def write_rows(path, rows):
    path.write_text("u,x,y,class\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.fixture
def blobs(tmp_path):
    write_blobs(tmp_path / "other.csv", {"a": 30, "b": 20, "c": 10}, 2)
    return write_blobs(tmp_path / "train.csv", SIZES, 1)


def network(**keys):
    return {"model": "backprop", "presentations": 4000, "machine": {"pns": 4},
            "data": {"source": "train.csv", "label": "class", "validation": 0.25},
            "backprop": {"hidden": [5], "activation": "sigmoid", "loss": "squared",
                         "stop": {"accuracy": 0.85, "every": 35}, **keys}}


def a_map(**keys):
    return {"presentations": 1500, "machine": {"pns": 4},
            "data": {"source": "train.csv", "label": "class", "validation": "other.csv"},
            "kohonen": {"map": [4, 4], "stop": {"quantization_error": 0.4, "accuracy": 0.8,
                                                "every": 35}, **keys}}


def attributes(result, group):
    with h5py.File(result.path) as file:
        return dict(file[group].attrs)


@pytest.mark.parametrize("config", [
    network(accumulate=4, replicas=2, gradient="top-k", propagation="threshold"),
    a_map(training="batch", batch=20, replicas=2)], ids=["replicas", "batch-map"])
def test_a_run_stops_at_its_first_good_check_however_it_is_launched(
        train, config_file, tmp_path, blobs, config):
    result = train(config)
    summary = result.summary
    stop = config[config.get("model", "kohonen")]["stop"]
    met = result["curve/accuracy"] >= stop["accuracy"]
    if "quantization_error" in stop:
        met &= result["curve/quantization_error"] <= stop["quantization_error"]
    assert len(met) > 2 and list(np.flatnonzero(met)) == [len(met) - 1]
    assert list(result["curve/presentations"]) == list(range(35, summary["presentations"] + 1, 35))
    assert (summary["status"], summary["stop"]["rows"], summary["stop"]["outcome"]) == \
        ("converged", "validation", "reached")
    assert result["curve/accuracy"][-1] == summary["metrics"]["validation"]["accuracy"]
    for cost in ["cycles", "seconds", "joules"]:
        assert result[f"curve/{cost}"][-1] == summary["cost"][cost]

    path, resumed = config_file(config), tmp_path / "resumed.h5"
    checkpoint(path, resumed, saves=4)
    pnsim("run", path, "-o", resumed, "--resume", ranks=2)
    assert_same(Result(resumed), result, but=["@config"])


def test_checks_change_nothing_that_is_learned(train, blobs):
    stopped = train(network(accumulate=3))
    plain = train(network(accumulate=3, stop={}, epsilon=0),
                  {"presentations": int(stopped["curve/presentations"][-1])})
    assert plain.checksum == stopped.checksum
    assert attributes(plain, "cost") == attributes(stopped, "cost")


def test_the_rows_are_validation_else_test_else_training(train, blobs):
    both = {"data.test": "other.csv"}
    for keys, rows, group in [(both, "validation", "metrics/validation"),
                              ({**both, "data.validation": None}, "test", "metrics/test"),
                              ({**both, "backprop.stop.rows": "training"}, "training", "metrics"),
                              ({"data.validation": None}, "training", "metrics")]:
        config = network()
        config["data"].update(test=keys.get("data.test"))
        result = train(config, {key: keys[key] for key in keys if key != "data.test"})
        assert attributes(result, "stop")["rows"] == rows
        assert result["curve/rms_error"][-1] == attributes(result, group)["rms_error"]


def test_a_target_replaces_epsilon_and_alone_decides_the_outcome(train, config_file, tmp_path):
    config = {"model": "backprop", "presentations": 3000, "data": {"source": "characters"},
              "machine": {"pns": 2}, "backprop": {"hidden": [8], "stop": {"rms_error": 0}}}
    missed = train(config, {"presentations": 300})
    assert "epsilon: 0\n" in attributes(missed, "/")["config"]
    cut_short = train(config, {"backprop.epsilon": 1}).summary
    assert cut_short["presentations"] < 3000
    for summary in missed.summary, cut_short:
        assert (summary["status"], summary["stop"]["outcome"]) == ("finished", "missed")
    study = tmp_path / "study.h5"
    pnsim("sweep", config_file(config), "-o", study, "--set", "backprop.epsilon=1")
    assert list(Result(study)["runs/status"]) == [b"unconverged"]


def test_a_share_is_stratified_and_has_no_part_in_training(train, tmp_path, blobs):
    config = {**a_map(init="pca", stop={}), "record": {"sample_rows": 2000}}
    result = train(config, {"data.validation": "25%"})
    kept_marks = result["data/sample"][:, 0]
    is_kept = [np.abs(kept_marks - row[0]).min() < 1e-6 for row in blobs]
    kept = [row for row, flag in zip(blobs, is_kept) if flag]
    held = [row for row, flag in zip(blobs, is_kept) if not flag]
    assert [sum(row[3] == name for row in held) for name in SIZES] == [30, 15, 5, 0]
    assert 5 < sum(is_kept[:60]) - 30 < 25  # not the first rows of a class, nor its last

    for keys, is_same in [({"seed": 7}, True), ({"data.validation_seed": 7}, False)]:
        other = train(config, {"data.validation": 0.25, **keys})
        assert np.array_equal(other["data/sample"], result["data/sample"]) == is_same

    write_rows(tmp_path / "train.csv", kept)
    write_rows(tmp_path / "other.csv", held)
    assert_same(train(config), result, but=["@config"])


def test_an_estimate_counts_the_rows_that_a_share_leaves(train, config_file):
    config = {"data": {"source": "disc", "rows": 200, "validation": 0.1},
              "presentations": 10, "kohonen": {"map": [3]}, "machine": {"pns": 1}}
    estimate = json.loads(pnsim("estimate", config_file(config), "--json").stdout)
    run = attributes(train(config), "data")
    assert (estimate["data"]["rows"], run["rows"], run["validation_rows"]) == (180, 180, 20)


@pytest.mark.parametrize("keys, cause", [
    ({"data.validation": 1}, "a share between 0 and 1"),
    ({"data.validation": 0.001}, "too small to take any of the 200 rows"),
    ({"data.validation": 0.2, "data.validation_label_file": "x"}, "needs a file"),
    ({"kohonen.stop.rows": "test"}, "needs data.test"),
    ({"data.source": "disc", "data.label": None, "data.validation": None}, "have no classes"),
])
def test_refusals(refusal, blobs, keys, cause):
    assert cause in refusal(a_map(), keys)


def test_the_validation_file_is_an_input(train, config_file, tmp_path, blobs):
    path, result = config_file(a_map()), train(a_map())
    done = pnsim("run", path, "-o", tmp_path / "other.csv", "--force", status=2)
    assert "data.validation" in messages(done)[0]
    write_rows(tmp_path / "other.csv", blobs)
    done = pnsim("run", path, "-o", result.path, "--resume", status=2)
    assert "or data.validation has changed" in messages(done)[0]


def test_a_long_curve_keeps_each_check_that_was_the_best_so_far(train, blobs):
    config = a_map(stop={"every": 10})
    first_half = train(config, {"presentations": 1000, "kohonen.rate": 0.2, "kohonen.radius": 1})
    whole = train(config, {"presentations": 5000, "kohonen.rate": 0.2, "kohonen.radius": 1})
    assert len(first_half["curve/presentations"]) == len(whole["curve/presentations"]) == 100
    assert list(whole["curve/presentations"][[0, -1]]) == [10, 5000]
    for error in first_half["curve/quantization_error"]:
        assert len({run["curve/presentations"][np.argmax(run["curve/quantization_error"] <= error)]
                    for run in (first_half, whole)}) == 1


def rows_of(*arguments):
    return list(csv.DictReader(io.StringIO(pnsim("show", *arguments, "--csv").stdout)))


def test_a_study_keeps_the_curve_of_each_machine(train, config_file, tmp_path, blobs):
    study = Result(tmp_path / "study.h5")
    pnsim("sweep", config_file(network()), "-o", study.path, "--vary", "machine.pns=2,5",
          "--seeds", 2)
    assert list(study["host/runs/shared_by"]) == [2] * 4
    alone = train(network(), {"machine.pns": 5, "seed": 2})
    for name in COSTS + ["accuracy", "rms_error"]:
        assert np.array_equal(study[f"curves/{name}"][study["curves/run"] == 3],
                              alone[f"curve/{name}"])
    for name in ["messages", "bits"]:
        assert alone[f"curve/{name}"][-1] == study[f"runs/{name}"][3]
    assert [row["stop.rows"] for row in rows_of(study.path)] == ["validation"] * 4


def test_a_study_of_long_runs_keeps_curves_unasked(train, config_file, tmp_path):
    config = {"model": "kohonen", "data": {"source": "disc", "rows": 10},
              "kohonen": {"map": [3, 3]}}
    pnsim("sweep", config_file(config), "-o", tmp_path / "study.h5",
          "--vary", "presentations=310,330", "--vary", "machine.pns=1,3")
    study = Result(tmp_path / "study.h5")
    assert list(study["curves/run"]) == [2] * 5 + [3] * 5
    assert list(study["curves/presentations"][5:]) == [80, 160, 240, 320, 330]
    alone = train(config, {"presentations": 330, "machine.pns": 3}).summary
    assert study["curves/quantization_error"][-1] == alone["metrics"]["quantization_error"]
    assert study["curves/cycles"][-1] == alone["cost"]["cycles"]


def test_another_target_costs_what_a_sweep_to_it_would(config_file, tmp_path, blobs):
    def sweep(name, stop):
        pnsim("sweep", config_file(network(stop=stop, epsilon=0)), "-o", tmp_path / name,
              "--vary", "backprop.rate=0.001,0.25", "--vary", "machine.pns=2,5")
        return tmp_path / name
    curves = sweep("curves.h5", {"every": 50})
    direct = sweep("direct.h5", {"every": 50, "accuracy": "80%"})
    read_off, wanted = rows_of(curves, "--target", "accuracy >= 80%"), rows_of(direct)
    assert [row["status"] for row in wanted] == ["unconverged"] * 2 + ["converged"] * 2
    for ours, theirs in zip(read_off, wanted):
        assert {"cost.joules", "bits", "metrics.validation.accuracy", "stop.target"} < set(ours)
        rates = ("host.", "cost.per_", "cost.watts", "cost.pn_util", "traffic.", "notices",
                 "cost.longest_phase.time_share", "cost.connection_updates_per_second")
        assert [name for name in ours
                if ours[name] != theirs[name] and not name.startswith(rates)] == []
    [best] = rows_of(curves, "--target", "validation.accuracy=0.8", "--sort", "joules", "--top", 1)
    assert best["backprop.rate"] == "0.25"

    assert "2 of 4 runs stopped" in pnsim("show", direct, "--target", "accuracy=1").stderr
    for target, cause in [("accuracy=80", "expected a value"), ("accuracy<=0.5", "expected"),
                          ("test.accuracy=0.5", "measured the validation rows"),
                          ("cycles=1", "is not accuracy"), ("topographic_error=0", "not measure")]:
        assert cause in messages(pnsim("show", curves, "--target", target, status=2))[0]
    old = ROOT / "tests/stored/1/studies/finished.h5"
    assert "no curve" in messages(pnsim("show", old, "--target", "accuracy=1", status=2))[0]


def test_the_best_schedule_is_the_shortest_that_reaches_the_target(tmp_path):
    study = tmp_path / "study.h5"
    pnsim("sweep", CONFIGS / "studies/shortest-schedule.yaml", "-o", study)
    reaching = rows_of(study, "--where", "not problem and pns = 64")
    lengths = [int(row["keys.presentations"]) for row in reaching]
    assert 250 < min(lengths) < max(lengths)
    best = rows_of(study, "--best-over", "presentations", "--sort", "cycles")
    assert [(int(row["keys.presentations"]), row["machine.pns"]) for row in best] == \
        [(min(lengths), "64"), (min(lengths), "4")]


def test_a_sweep_notices_a_test_file_that_changes_beside_generated_rows(config_file, tmp_path):
    (tmp_path / "labels.txt").write_text("a\nb\n" * 5)
    (tmp_path / "test.csv").write_text("0.5,0.5,a\n0.6,0.4,b\n")
    config = {"model": "category", "machine": {"pns": 2},
              "data": {"source": "square", "rows": 10, "label_file": "labels.txt",
                       "test": "test.csv"}}
    job = PausedJob("saved:1", "sweep", config_file(config), "-o", tmp_path / "study.h5",
                    "--seeds", 2)
    (tmp_path / "test.csv").write_text("0.5,0.5,a\n0.7,0.4,b\n")
    assert job.go_on().returncode != 0
    assert b"data.test has changed" in Result(tmp_path / "study.h5")["runs/message"][-1]


DELAYED = {"model": "kohonen", "data": {"source": "disc"}, "machine": {"pns": 4},
           "presentations": 6000, "kohonen": {"map": [8, 8], "delay": 256}}


def test_a_delayed_map_is_saved_with_the_error_that_it_claims(train):
    stop = {"kohonen.stop.quantization_error": 0.07, "kohonen.stop.every": 100}
    delayed, prompt = (train(DELAYED, {**stop, "kohonen.delay": delay}).summary
                       for delay in [256, 0])
    assert delayed["stop"]["outcome"] == "reached"
    assert delayed["metrics"]["quantization_error"] <= 0.07
    assert delayed["presentations"] > prompt["presentations"] / 2


@pytest.mark.parametrize("ranks, keys", [
    (1, {}), (2, {"kohonen.rounding": "stochastic", "kohonen.map": [40, 40], "data.dims": 32,
                  "data.source": "uniform", "data.rows": 50})])
def test_checks_change_nothing_that_a_delayed_map_learns(train, ranks, keys):
    keys = {**keys, "presentations": 700}
    checked = train(DELAYED, {**keys, "kohonen.stop.every": 100}, ranks=ranks)
    assert checked.checksum == train(DELAYED, keys).checksum
