"""The scaling that is chosen from the data, and what maps and category networks make of it."""
import csv
import json

import h5py
import numpy as np
import pytest

from harness import CONFIGS, ROOT, assert_same, pnsim

INPUTS = ROOT / "tests" / "inputs"
MIXED = {"source": INPUTS / "mixed-units.csv", "test": INPUTS / "mixed-units-test.csv"}
DICE = np.random.default_rng(1)


def write(path, rows, labels=None):
    lines = [",".join(map(repr, map(float, row))) for row in rows]
    if labels is not None:
        lines = [f"{line},{label}" for line, label in zip(lines, labels)]
    path.write_text("\n".join(lines) + "\n")
    return path


def applied(result, path):
    return list(csv.DictReader(pnsim("apply", result.path, path).stdout.splitlines()))


def images():
    """8 x 8 pixels, with a border that is dim or dark."""
    brightness = np.pad(np.full((4, 4), 255), 2, constant_values=6)
    brightness[0] = 0
    return np.floor(DICE.random((30, 64)) * brightness.ravel())


@pytest.mark.parametrize("rows, scale", [
    (images(), "fit"),
    (DICE.random((30, 2)) * [40, 8] + [-55, 290], "fit"),
    (DICE.random((30, 6)) * [1, 2, 3, 1, 0, 2], "fit"),
    (DICE.random((30, 2)) * [60, 1e5], "columns"),
    (DICE.random((30, 5)) * [900, 1000, 800, 700, 20], "columns"),
    (DICE.random((30, 70)) * np.geomspace(1, 1e4, 70), "columns"),
], ids=["images", "coordinates", "one unit", "two units", "one narrow", "many units"])
def test_the_scaling_follows_the_values_and_not_the_files_format(train, tmp_path, rows, scale):
    np.save(tmp_path / "rows.npy", rows)
    config = {"model": "kohonen", "presentations": 50}
    named = train(config, {"data.source": write(tmp_path / "rows.csv", rows), "data.scale": scale})
    for name in ("rows.csv", "rows.npy"):
        result = train(config, {"data.source": tmp_path / name})
        assert (result.summary["data"]["scale"], result.checksum) == (scale, named.checksum)
        assert ("so data.scale is columns" in result.stderr) == (scale == "columns")


@pytest.mark.parametrize("model", ["kohonen", "category"])
def test_mixed_units_are_learned_by_default_on_any_ranks(train, model):
    config = {"model": model, "data": MIXED, "machine": {"pns": 4}}
    result = train(config)
    assert result.summary["metrics"]["test"]["accuracy"] >= 0.9
    truth = [row["kind"] for row in csv.DictReader(MIXED["test"].read_text().splitlines())]
    guesses = [row["class"] for row in applied(result, MIXED["test"])]
    tested = result.summary["metrics"]["test"]
    assert np.mean(np.array(guesses) == truth) == tested.get("best_guess_accuracy",
                                                             tested["accuracy"])
    assert_same(result, train(config, ranks=3))


@pytest.mark.parametrize("model", ["kohonen", "category"])
def test_estimates_runs_and_sweeps_choose_alike(train, config_file, tmp_path, model):
    config = config_file({"model": model, "data": MIXED, "machine": {"pns": 4}})
    result = train(config)
    estimate = json.loads(pnsim("estimate", config, "--json").stdout)
    assert estimate["data"]["scale"] == result.summary["data"]["scale"] == "columns"
    with h5py.File(result.path) as file:
        assert "scale: columns" in file.attrs["config"]
    pnsim("sweep", config, "-o", tmp_path / "study.h5", "--vary", "machine.pns=4,8")
    with h5py.File(tmp_path / "study.h5") as file:
        assert set(np.ravel(file["runs/checksum"].asstr())) == {result.checksum}


def test_a_scaled_map_of_mixed_units_is_in_order(train):
    result = train({"model": "kohonen", "data": {**MIXED, "scale": "columns"}})
    assert result.summary["metrics"]["topographic_error"] < 0.2


@pytest.mark.parametrize("number_format", ["float", "Q0.15", "U0.16"])
def test_category_learning_tells_rows_of_one_direction_apart(train, tmp_path, number_format):
    source = write(tmp_path / "rows.csv", [[-2, -4], [0, 0], [1, 2], [2, 4]], "abcd")
    result = train({"model": "category", "data": {"source": source}},
                   {"category.format": number_format})
    assert result.summary["metrics"]["accuracy"] == 1
    far = write(tmp_path / "far.csv", [[1e308, 1e308], [-9, -9]])
    assert [row["class"] for row in applied(result, far)] == ["d", "a"]


def test_binary_patterns_stay_as_they_are_unless_one_is_blank(train, tmp_path):
    truth_table = write(tmp_path / "xor.csv", [[0, 0], [0, 1], [1, 0], [1, 1]], "abba")
    for source, scale in (("characters", "none"), (truth_table, "fit")):
        summary = train({"model": "category", "data": {"source": source}}).summary
        assert (summary["data"]["scale"], summary["metrics"]["accuracy"]) == (scale, 1)


def test_the_format_follows_the_scaling_in_a_run_and_in_a_sweep(train, config_file, tmp_path):
    config = {"model": "category", "data": {"source": "characters"}, "machine": {"pns": 2}}
    variants = {"unset": {}, "float": {"category.format": "float"}}
    unset, in_float = (train(config, keys).checksum for keys in variants.values())
    assert unset == train(CONFIGS / "category-characters.yaml").checksum != in_float
    pnsim("sweep", config_file({**config, "study": {"variants": variants}}), "-o",
          tmp_path / "study.h5")
    with h5py.File(tmp_path / "study.h5") as file:
        assert list(np.ravel(file["runs/checksum"].asstr())) == [unset, in_float]
    assert train(config, {"data": MIXED})["weights/prototypes"].dtype == np.float32


def test_scaled_prototypes_are_exported_as_the_rows_that_they_store(train, tmp_path):
    result = train({"model": "category", "data": MIXED})
    for name in ("w.csv", "w.npy", "w.hex"):
        pnsim("export", result.path, "-o", tmp_path / name)
    assert (tmp_path / "w.csv").read_text().startswith("acid,ash,hue,mass\n")
    prototypes = np.load(tmp_path / "w.npy")
    assert np.array_equal(prototypes, np.loadtxt(tmp_path / "w.csv", delimiter=",", skiprows=1))
    rows = np.loadtxt(MIXED["source"], delimiter=",", skiprows=1, usecols=range(4))
    assert np.isclose(prototypes[:, None], rows).all(2).any(1).all()
    assert len((tmp_path / "w.hex").read_text().split()) == 5 * len(prototypes)
