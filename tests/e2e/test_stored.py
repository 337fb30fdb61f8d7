"""Files that earlier releases wrote: they open, show what they stored, plot and resume."""
import csv
import io
import json
import shutil

import h5py
import pytest

from harness import ROOT, Result, messages, pnsim

STORED = ROOT / "tests" / "stored"


def each(pattern):
    paths = sorted(STORED.glob(pattern))
    assert paths
    return pytest.mark.parametrize("stored", paths, ids=[str(p.relative_to(STORED)) for p in paths])


def copy_of(stored, folder):
    for path in stored.parent.glob(f"{stored.name}*"):
        shutil.copy(path, folder)
    return folder / stored.name


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@each("*/*.h5")
def test_a_checkpoint_resumes_to_the_unbroken_run(train, tmp_path, stored):
    copy, config = copy_of(stored, tmp_path), stored.with_suffix(".yaml")
    assert Result(copy).summary["status"] == "interrupted"
    pnsim("export", copy, "-o", tmp_path / "weights.csv")
    pnsim("run", config, "-o", copy, "--resume", ranks=2)
    with h5py.File(copy) as file:
        (tmp_path / "again.yaml").write_text(file.attrs["config"])
    resumed, unbroken = Result(copy).summary, train(tmp_path / "again.yaml").summary
    assert f"checksum {resumed['checksum']}" in config.read_text()
    priced = () if "incomplete" in resumed["cost"] else ("traffic", "cost")
    for part in ("checksum", "metrics", *priced):
        assert resumed[part] == unbroken[part]


@each("*/runs/*.h5")
def test_a_run_shows_its_figures_and_ends_with_its_weights(tmp_path, stored):
    copy, config = copy_of(stored, tmp_path), stored.with_suffix(".yaml")
    assert Result(copy).summary == json.loads(stored.with_suffix(".json").read_text())
    pnsim("shell", copy, input="run\nsave by-hand.h5\n", cwd=tmp_path)
    pnsim("run", config, "-o", copy, "--resume")
    for path in copy, tmp_path / "by-hand.h5":
        assert f"checksum {Result(path).checksum}" in config.read_text()


def test_a_checkpoint_keeps_the_snapshots_in_its_journal(tmp_path):
    copy = copy_of(STORED / "1/runs/momentum.h5", tmp_path)
    config = STORED / "1/runs/momentum.yaml"
    [message] = messages(pnsim("run", config, "-o", copy, "--resume", "--set",
                               "backprop.guard_bits=6", status=2))
    assert "backprop.guard_bits: is 6, but was 0" in message
    pnsim("run", config, "-o", copy, "--resume")
    assert Result(copy)["snapshots/presentations"].tolist() == [0, 40, 2900]


@each("*/studies/*.csv")
def test_a_study_shows_its_rows(stored):
    shown = pnsim("show", stored.with_suffix(".h5"), "--csv").stdout
    assert rows(shown) == rows(stored.read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["1/runs/finished", "1/runs/momentum", "1/studies/finished",
                                  "2/runs/finished", "2/studies/finished"])
def test_a_stored_file_plots(tmp_path, name):
    pnsim("plot", STORED / f"{name}.h5", "-o", tmp_path / "figure.svg")
    assert "<svg" in (tmp_path / "figure.svg").read_text()


@each("*/studies/stopped.h5")
def test_a_stopped_study_ends_with_the_weights_of_its_release(tmp_path, stored):
    folder, copy = stored.parent, copy_of(stored, tmp_path)
    again = ["sweep", folder / "models.yaml", "-o", copy, "--resume"]
    assert "presentations was 600" in pnsim(*again, "--set", "presentations=9", status=2).stderr
    assert "variants" in pnsim(*again, "--vary", "model=backprop,kohonen,category", status=2).stderr
    pnsim(*again, ranks=2)
    assert "0 of 12 runs to go" in pnsim(*again).stderr
    assert ([row["checksum"] for row in rows(pnsim("show", copy, "--csv").stdout)] ==
            [row["checksum"] for row in rows((folder / "finished.csv").read_text())])
    # Any other key here has a default that changed without a row in src/record/migrate.c.
    [given] = Result(copy)["state/given_keys"]
    assert {line.split(":")[0] for line in given.decode().splitlines()[1:-1]} - {"model"} == {
        "presentations", "data.source", "kohonen.map", "backprop.hidden", "machine.preset",
        "machine.pns"}


def test_a_resumed_study_says_which_release_priced_its_runs(tmp_path):
    copy = copy_of(STORED / "1/studies/stopped.h5", tmp_path)
    with h5py.File(copy, "r+") as file:
        file.attrs["pnsim_version"] = "0.0.9"  # whichever this pnsim is, the two then differ
    done = pnsim("sweep", STORED / "1/studies/models.yaml", "-o", copy, "--resume")
    assert "0.0.9 (3 runs)" in done.stdout
    with h5py.File(copy) as file:
        assert file.attrs["priced_by"].startswith("0.0.9 (3 runs), ")


def test_a_study_that_a_total_past_63_bits_broke_opens():
    small, large = rows(pnsim("show", STORED / "1/studies/overflow.h5", "--csv").stdout)
    assert 0 < float(small["cost.cycles"]) < 2 ** 63 < float(large["cost.cycles"])
