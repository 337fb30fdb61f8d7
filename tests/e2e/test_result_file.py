"""The result file: its layout, damage to it, and files that only look like one."""
import fcntl
import os
import subprocess

import h5py
import numpy as np
import pytest

from harness import assert_same, messages, pnsim
from interruptions import MODELS


@pytest.mark.parametrize("model", MODELS)
def test_layout(train, model):
    result = train(MODELS[model])
    with h5py.File(result.path) as file:
        assert file.attrs["format_version"] == 3
        assert {"weights", "state", "snapshots", "trace", "traffic", "cost", "host"} <= set(file)
        datasets = []
        file.visititems(lambda _, item: datasets.append(item) if hasattr(item, "dtype") else None)
        assert [item.name for item in datasets
                if item.dtype.kind != "S" and "unit" not in item.attrs] == []
        assert file["trace/presentations"][-1] == file.attrs["presentations"]
        assert list(file["snapshots/presentations"]) == [0, 7, 300]
    subprocess.run(["h5dump", result.path], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("model", MODELS)
def test_the_stored_config_repeats_the_run(train, tmp_path, model):
    result = train(MODELS[model], ranks=3)
    (tmp_path / "elsewhere").mkdir()
    with h5py.File(result.path) as file:
        (tmp_path / "elsewhere" / "c.yaml").write_text(file.attrs["config"])
    assert_same(train(tmp_path / "elsewhere" / "c.yaml"), result)


def test_a_snapshot_is_the_weights_at_that_moment(train):
    keys = {"backprop.rate": 0.002}  # the default follows the length of the run
    assert (train(MODELS["backprop"], keys, ranks=2)["snapshots/300/layer2"] ==
            train(MODELS["backprop"], {**keys, "presentations": 300})["weights/layer2"]).all()


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def make_text(path):
    path.write_text("1,2\n3,4\n")


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["weights/map"] = [[1, 2]]


def make_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs.modify("format_version", 4)


@pytest.mark.parametrize("spoil, words", [(truncate, "truncated"),
                                          (make_text, "not a pnsim result"),
                                          (make_foreign, "not a pnsim result"),
                                          (make_newer, "needs a newer pnsim")])
@pytest.mark.parametrize("model", MODELS)
def test_every_command_refuses_a_bad_file(train, config_file, tmp_path, model, spoil, words):
    config = config_file(MODELS[model])
    path = train(config).path
    spoil(path)
    spoilt = path.read_bytes()
    commands = [["show", path], ["shell", path], ["apply", path, config],
                ["export", path, "-o", tmp_path / "w.csv"],
                ["plot", path, "-o", tmp_path / "r.html"], ["run", config, "-o", path, "--resume"]]
    if model != "category" and spoil is not make_text:  # init also takes a table of numbers
        commands.append(["run", config, "-o", tmp_path / "o.h5", "--set", f"{model}.init={path}"])
    for arguments in commands:
        done = pnsim(*arguments, status=2, input="")
        assert done.stderr.splitlines() == messages(done)[:1], arguments
        assert path.name in done.stderr and words in done.stderr, arguments
    assert path.read_bytes() == spoilt


@pytest.mark.parametrize("verb", ["run", "sweep"])
def test_h5py_reads_text_attributes_as_str(config_file, tmp_path, verb):
    config = config_file({"presentations": 9, "machine": {"pns": 1},
                          "record": {"snapshots": list(range(100, 20_000))}})
    pnsim(verb, config, "-o", tmp_path / "out.h5")
    with h5py.File(tmp_path / "out.h5") as file:
        values = list(file.attrs.values())
        file.visititems(lambda _, item: values.extend(item.attrs.values()))
        assert {type(value) for value in values} - {np.int64, np.float64} == {str}
        assert file.attrs["status"] == "finished"
        assert len(file.attrs["config"]) > 1 << 16


@pytest.mark.parametrize("longest", [9, 20_000])
def test_a_long_text_does_not_pad_many_short_ones(train, tmp_path, longest):
    names = ["é" * longest, *(f"x{column}" for column in range(999))]
    rows = [names, ["1"] * 1000, ["2"] * 1000]
    (tmp_path / "d.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    path = train({"presentations": 9, "data": {"source": "d.csv"}}).path
    with h5py.File(path) as file:
        stored = file["data/input_names"]
        assert stored.asstr()[()].tolist() == names
        assert stored[()].tolist() == [name.encode() for name in names]
        assert stored[1] == b"x0" and (stored[()] == b"x0").sum() == 1
        assert stored[()].nbytes < 100_000
    pnsim("apply", path, tmp_path / "d.csv")
    path.write_bytes(path.read_bytes().replace(b"x998", b"x999"))
    assert "is damaged" in pnsim("apply", path, tmp_path / "d.csv", status=2).stderr


def test_a_repacked_result_opens(train, tmp_path):
    result = train(MODELS["category"])
    subprocess.run(["h5repack", result.path, tmp_path / "packed.h5"], check=True)
    assert (pnsim("apply", tmp_path / "packed.h5", "characters").stdout ==
            pnsim("apply", result.path, "characters").stdout)


def test_a_text_dataset_may_be_replaced(train):
    path = train(MODELS["category"]).path
    with h5py.File(path, "r+") as file:
        names = file["data"].pop("class_names").asstr()[()]
        file["data/class_names"] = ["alpha", *names[1:]]
    assert "alpha" in pnsim("apply", path, "characters").stdout


def test_a_result_that_is_locked_can_be_read(train, tmp_path):
    path = train(MODELS["kohonen"]).path
    with path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        pnsim("show", path)
        pnsim("apply", path, "disc")
        pnsim("export", path, "-o", tmp_path / "w.csv")
        train(MODELS["kohonen"], {"kohonen.init": path})


def test_a_users_own_notes_do_no_harm(train, config_file):
    config = config_file(MODELS["kohonen"])
    result = train(config)
    with h5py.File(result.path, "r+") as file:
        file.create_group("notes/lab").attrs["who"] = "me"
        file.attrs["remark"] = "after " + file.attrs["status"]
    assert result.summary["remark"] == "after finished"
    assert result.summary["notes"] == {"lab": {"who": "me"}}
    pnsim("run", config, "-o", result.path, "--resume")


def test_a_study_with_a_rewritten_config_opens(config_file, tmp_path):
    path = tmp_path / "study.h5"
    before = pnsim("sweep", config_file(MODELS["kohonen"]), "-o", path).stdout
    with h5py.File(path, "r+") as file:
        file.attrs["config"] = "# with a remark\n" + file.attrs.pop("config")
    assert pnsim("show", path).stdout == before


@pytest.mark.parametrize("group, name, edit", [
    ("/", "config", lambda text: text.replace("  pns: 6\n", "")),
    ("/", "config", lambda text: text.replace("pns: 6", "pns: per-node")),
    ("/", "config", lambda text: text.replace("  pns_per_chip: 2\n", "")),
    ("data", "classes", lambda count: 0),
])
def test_sizes_that_are_edited_out_are_refused(train, group, name, edit):
    path = train(MODELS["category"]).path
    with h5py.File(path, "r+") as file:
        file[group].attrs[name] = edit(file[group].attrs[name])
    [message] = messages(pnsim("apply", path, "characters", status=2))
    assert "is damaged" in message


@pytest.mark.parametrize("name, stored", [
    (b"caf\xe9 \xed\xa0\x80\xc0\xaf\xf0\x9f", "caf\\ufffd " + "\\ufffd" * 7),
    ("é\x81\u2028\uffff😀\"".encode(), "é\\u0081\\u2028\\uffff😀\\\""),
], ids=["not-utf8", "not-printable"])
def test_any_folder_name_gives_a_readable_result(config_file, tmp_path, name, stored):
    folder = tmp_path / os.fsdecode(name)
    folder.mkdir()
    (folder / "d.csv").write_text("1,2\n3,5\n4,4\n")
    run = ["run", config_file({"presentations": 9}), "--set", "data.source=d.csv", "-o", "r.h5"]
    for arguments in (run, [*run, "--resume"], ["apply", "r.h5", "d.csv"]):
        pnsim(*arguments, cwd=folder)
    with h5py.File(folder / "r.h5") as file:
        assert f"/{stored}/d.csv" in file.attrs["config"]


def test_a_config_that_is_stored_past_4_mib_gives_a_readable_result(train, tmp_path):
    config = tmp_path / "long.yaml"
    config.write_text("presentations: 9\nrecord: {snapshots: [" + "1e15," * 250_000 + "]}")
    pnsim("apply", train(config).path, "band")


def test_snapshots_may_be_listed_in_any_order(train):
    result = train({"presentations": 20,
                    "record": {"snapshots": [13, 2, 99, 13, 20, 1], "snapshot_every": 8}})
    assert result["snapshots/presentations"].tolist() == [0, 1, 2, 8, 13, 16, 20]
