"""The package gives what the command gives."""
import io
import json
import pickle
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas
import pytest
from conftest import CONFIGS, MAP, command, shown, simulated
from numpy.testing import assert_array_equal

import harness
import pnsim
from acls import access, share

STORED = harness.ROOT / "tests" / "stored" / "1"
pytestmark = pytest.mark.filterwarnings("ignore::pnsim.Notice")


def test_the_verilog_of_a_run_on_an_array_has_its_rows():
    rows = np.array([[1, 2], [250, 3]])
    config = {"kohonen": {"map": [3], "format": "U8.0"}, "presentations": 2,
              "data": {"scale": "none", "order": "sequential"}}
    pnsim.run(config, data=rows).export_verilog("chip")
    words = Path("chip/stimulus.hex").read_text().split()
    assert words[4:6] + words[10:] == ["01", "02", "fa", "03"]


@pytest.mark.parametrize("model", CONFIGS)
def test_a_run_equals_the_commands(frame, model):
    train, test = frame[:45], frame[45:]
    train.to_csv("train.csv", index=False)
    test.to_csv("test.csv", index=False)
    files = {"data.source": "train.csv", "data.test": "test.csv", "data.validation": 0.2}
    command("run", CONFIGS[model], "-o", "run.h5", *harness.settings(files))
    result = pnsim.run(CONFIGS[model], data=train, test=test, validation=0.2)
    theirs = shown("show", "run.h5")
    assert simulated(result.summary) == simulated(theirs)

    harness.pnsim("export", "run.h5", "-o", "w.npy")
    with h5py.File("run.h5") as file:
        assert set(result.weights) == set(file["weights"])
        for name, raw in result.raw_weights.items():
            assert_array_equal(raw, file["weights"][name][()], strict=False)
            assert raw.dtype.kind == file["weights"][name].dtype.kind.replace("u", "i")
            path = "w.npy" if name in ("map", "prototypes") else f"w.{name}.npy"
            assert_array_equal(result.weights[name], np.load(path))

    text = harness.pnsim("apply", "run.h5", "test.csv").stdout.replace("'=", "=")
    expected = pandas.read_csv(io.StringIO(text), float_precision="round_trip")
    for given in (test[["kind", "größe", "y", "x"]], test.iloc[:, :3].to_numpy(), "test.csv"):
        pandas.testing.assert_frame_equal(pandas.DataFrame(result.apply(given)), expected)


def test_an_output_is_written_kept_and_resumed(rows, trained):
    result = pnsim.run(MAP, data=rows, output="run.h5")
    assert result.path == Path("run.h5").absolute()
    assert simulated(result.summary) == simulated(trained.summary)
    with pytest.raises(pnsim.InvalidError, match="run.h5 exists"):
        pnsim.run(MAP, data=rows, output="run.h5")
    assert pnsim.run(MAP, data=rows, output="run.h5", resume=True).checksum == result.checksum
    pnsim.run(MAP, data=rows, output="run.h5", force=True, set={"seed": 2})
    with pytest.raises(pnsim.InvalidError, match="run.h5 has changed since it was loaded"):
        result.weights
    Path("run.h5").unlink()
    with pytest.raises(pnsim.InvalidError, match="^run.h5: No such file"):
        result.save("copy.h5")


def test_a_saved_result_is_the_commands_file_and_replaces_no_input(rows):
    np.save("rows.npy", rows)
    command("run", {**MAP, "data": {"source": "rows.npy"}}, "-o", "theirs.h5")
    result = pickle.loads(pickle.dumps(pnsim.run(Path("config.yaml"))))
    result.save("ours.h5")
    harness.assert_same(harness.Result("ours.h5"), harness.Result("theirs.h5"))
    with pytest.raises(pnsim.InvalidError, match="ours.h5 exists"):
        result.save("ours.h5")
    result.save("ours.h5", force=True)
    with pytest.raises(pnsim.InvalidError, match="rows.npy is also the output"):
        result.save("rows.npy", force=True)
    result.export("map.npy")
    assert_array_equal(np.load("map.npy"), result.weights["map"])


def test_files_of_the_first_release_open():
    result = pnsim.load(STORED / "runs" / "finished.h5")
    stored = json.loads((STORED / "runs" / "finished.json").read_text())
    assert (result.checksum, result.summary["metrics"]) == (stored["checksum"], stored["metrics"])
    with h5py.File(result.path) as file:
        for name, raw in result.raw_weights.items():
            assert_array_equal(raw, file["weights"][name][()])
    runs = pnsim.load(STORED / "studies" / "finished.h5").to_pandas()
    theirs = pandas.read_csv(STORED / "studies" / "finished.csv", dtype={"checksum": str})
    for column in ("checksum", "seed", "cost.cycles"):
        assert list(runs[column]) == list(theirs[column])


def h5py_has_its_own_hdf5():
    with open("/proc/self/maps") as maps:
        return len(set(re.findall(r"\S+/libhdf5(?!\w*_hl)\S*", maps.read()))) > 1


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_result_can_be_open_in_h5py_too(rows, trained, mode):
    trained.save("run.h5")
    with h5py.File("run.h5", mode) as file:
        if mode == "r+" and h5py_has_its_own_hdf5():  # the file then says that it is being written
            with pytest.raises(pnsim.InvalidError, match="open for writing"):
                pnsim.load("run.h5")
            return
        result = pnsim.load("run.h5")
        assert_array_equal(result.raw_weights["map"], file["weights/map"])
        assert_array_equal(result.apply(rows), trained.apply(rows))
        assert "u-matrix" in result.figures
        assert file.attrs["checksum"] == trained.checksum


def test_a_sweep_equals_the_commands(frame):
    frame.to_csv("rows.csv", index=False)
    command("sweep", MAP, "-o", "study.h5", "--set=data.source=rows.csv", "--seeds=2",
            "--vary=kohonen.map=[2,2],[4,5]", "--vary=machine.pns=1,4")
    study = pnsim.sweep(MAP, data=frame, seeds=2,
                        vary={"kohonen.map": [(2, 2), (4, 5)], "machine.pns": np.array([1, 4])})
    text = harness.pnsim("show", "study.h5", "--csv").stdout
    theirs = pandas.read_csv(io.StringIO(text), dtype={"checksum": str},
                             float_precision="round_trip")
    ours = study.to_pandas()
    for column in ("seed", "checksum", "cost.joules", "metrics.accuracy", "machine.pns"):
        assert list(ours[column]) == list(theirs[column])
    assert list(ours["kohonen.map"]) == ["[2, 2]"] * 4 + ["[4, 5]"] * 4
    assert [(row["label"], row["cost"]["joules"]) for row in study.statistics] == [
        (row["variant"], {"median": row["cost"]["joules"], "low": None, "high": None})
        for row in shown("show", "study.h5")]

    answer = study.query(where=["machine.pns > 1"], sort="cost.joules", top=1)
    [best] = shown("show", "study.h5", "--where=machine.pns > 1", "--sort=cost.joules", "--top=1")
    assert [simulated(row) for row in answer] == [simulated(best)]
    assert list(answer["cost.joules"]) == [best["cost"]["joules"]]
    with pytest.raises(pnsim.InvalidError, match="cost.joules"):
        study.query(sort="cost.joule")


def test_a_study_takes_a_target_and_draws_a_query(rows):
    study = pnsim.sweep(MAP, data=rows, vary={"machine.pns": [1, 4]}, seeds=1, output="study.h5",
                        set={"kohonen.stop.every": 10})
    query = {"target": "quantization_error=1e9", "sort": "joules", "where": "pns > 1"}
    options = [f"--{name}={value}" for name, value in query.items()]
    assert list(study.query(**query)) == shown("show", "study.h5", *options)
    assert list(study.query(**query)["presentations"]) == [10]
    study.report("ours.html", **query)
    with open("ours.html") as page:
        assert "The query keeps 1 of 2 variants" in page.read()
    with pytest.raises(pnsim.InvalidError, match="did you mean 'cost.joules'"):
        study.figure(sort="joule")


@pytest.mark.parametrize("model, keys, formats, accuracy", [
    ("backprop", {"hidden": [16], "stop": {"accuracy": 0.85}}, ["float", "Q3.12", "Q3.1"], 0.85),
    ("category", {}, ["float", "U0.8", "U0.2"], 0.85),
    ("kohonen", {"map": [8, 8]}, ["float", "U0.8", "U0.2"], 0.3)])
def test_one_sweep_and_one_query_find_the_chip_that_serves_an_accuracy(model, keys, formats,
                                                                       accuracy):
    config = {"model": model, model: keys, "presentations": 4000, "data": {"source": "characters"}}
    serving, sizes = {"machine.task": "inference"}, [1, 16]
    study = pnsim.sweep(config, set=serving, seeds=1,
                        vary={f"{model}.format": formats, "machine.pns": sizes})
    [best] = study.query(where=f"accuracy >= {accuracy:.0%}", sort="per_presentation.joules", top=1)

    # Each network is trained alone, on a machine that learns, and then priced for its use.
    joules, good_enough = {}, []
    for name in formats:
        run = pnsim.run(config, set={f"{model}.format": name})
        for pns in sizes:
            cost = run.price(set={**serving, "machine.pns": pns})["cost"]
            variant = f"{model}.format={name}, machine.pns={pns}"
            joules[variant] = cost["per_presentation"]["joules"]
            good_enough += [variant] * (run.summary["metrics"]["accuracy"] >= accuracy)
    assert min(joules, key=joules.get) not in good_enough
    assert best["variant"] == min(good_enough, key=joules.get)
    ours = dict(zip(study.variants["variant"], study.variants["cost.per_presentation.joules"]))
    assert ours == pytest.approx(joules, rel=1e-12, abs=0)


def test_a_sweep_with_failed_runs_keeps_the_others(rows):
    with pytest.raises(pnsim.FailedError, match="1 of 2 runs failed; error.partial") as raised:
        pnsim.sweep(MAP, data=rows, vary={"machine.memory_bytes": [1, 10**6]})
    assert list(raised.value.partial.runs["status"]) == ["failed", "finished"]


def test_estimates_and_prices_equal_the_commands(rows, trained):
    np.save("rows.npy", rows)
    vary, source = {"machine.pns": [2, 5]}, "--set=data.source=rows.npy"
    command("run", MAP, "-o", "run.h5", source)
    assert pnsim.estimate(MAP, data=rows) == shown("estimate", "config.yaml", source)
    assert list(pnsim.estimate(MAP, data=rows, vary=vary)) == shown(
        "estimate", "config.yaml", source, "--vary=machine.pns=2,5")
    theirs = shown("price", "run.h5", "--vary=machine.pns=2,5")
    assert list(trained.price(vary=vary)) == list(pnsim.price("run.h5", vary=vary)) == theirs
    assert pnsim.price(trained, set={"machine.pns": 5}) == shown(
        "price", "run.h5", "--set=machine.pns=5")
    assert list(trained.price(vary=vary).query(baseline="machine.pns=5")) == shown(
        "price", "run.h5", "--vary=machine.pns=2,5", "--baseline=machine.pns=5")
    assert len(pnsim.estimate({**MAP, "study": {"vary": vary}})) == 2


def test_a_price_that_replays_the_run_needs_its_rows(frame):
    config = {**CONFIGS["backprop"], "backprop": {"hidden": [3], "propagation": "threshold"}}
    pnsim.run(config, data=frame, output="run.h5")
    wider = pnsim.run(config, data=frame, set={"machine.pns": 3})
    with pytest.raises(pnsim.InvalidError, match="memory:data: .* not been given again"):
        pnsim.price("run.h5", set={"machine.pns": 3})
    price = pnsim.load("run.h5", data=frame).price(set={"machine.pns": 3})
    assert price["cost"]["cycles"] == wider.summary["cost"]["cycles"]


def test_figures_are_drawn_and_named(trained):
    figure = trained.figure("u-matrix")
    assert figure.axes[0].has_data() and figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(pnsim.InvalidError, match="^the result has no chart 'v-matrix'"):
        trained.figure("v-matrix")


def test_an_unfinished_study_is_not_saved_without_its_journal():
    for name in ("stopped.h5", "stopped.h5.journal"):
        shutil.copy(STORED / "studies" / name, name)
    with pytest.raises(pnsim.InvalidError, match="copy the two files together"):
        pnsim.load("stopped.h5").save("copy.h5")


def test_a_replaced_file_keeps_its_acl(trained, rows):
    writers = {"run.h5": lambda name: pnsim.run(MAP, data=rows, output=name, force=True),
               "copy.h5": lambda name: trained.save(name, force=True),
               "report.html": lambda name: trained.report(name, force=True)}
    for name, write in writers.items():
        Path(name).write_text("old")
        share(name)
        before = access(name)
        write(name)
        assert Path(name).read_bytes() != b"old" and access(name) == before


def test_damage_that_only_the_drawing_code_reads_is_refused(trained):
    trained.save("run.h5")
    with h5py.File("run.h5") as file:
        offset = file["metrics/wins"].id.get_chunk_info(0).byte_offset
    content = bytearray(Path("run.h5").read_bytes())
    content[offset] ^= 1
    Path("run.h5").write_bytes(content)
    with pytest.raises(pnsim.InvalidError, match="run.h5 is damaged"):
        pnsim.load("run.h5").figure("wins")
