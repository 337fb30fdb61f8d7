"""No output replaces a file that its run was made from. Replacing keeps modes and links."""
import os
import stat

import h5py
import numpy as np
import pytest

from acls import STRANGER, access, share
from harness import PNSIM, Result, messages, pnsim
from interruptions import MODELS, checkpoint

FILES = {
    "data.csv": "1,2\n3,5\n4,4\n", "test.csv": "2,2\n", "other.csv": "1,1\n2,3\n5,5\n",
    "labels.csv": "a\nb\na\n", "test-labels.csv": "a\n", "first.csv": "1,2\n3,4\n",
    "net.layer1.csv": "0.1,0.2,0.3\n", "net.layer2.csv": "0.1,0.2\n0.3,0.4\n",
    "map.yaml": "presentations: 9\nmachine: {pns: 1}\nkohonen: {map: [2], init: first.csv}\n"
                "data: {source: data.csv, test: test.csv}\n",
    "net.yaml": "model: backprop\npresentations: 9\nbackprop: {hidden: [1], init: net.csv}\n"
                "data: {source: data.csv, label_file: labels.csv, test: test.csv,\n"
                "       test_label_file: test-labels.csv}\n",
    "study.yaml": "study: {base: map.yaml, variants: {a: {}, b: {data.source: other.csv}}}\n",
}
MAP_INPUTS = ["map.yaml", "data.csv", "test.csv", "first.csv"]
STUDY_INPUTS = ["study.yaml", "other.csv", *MAP_INPUTS]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    path = tmp_path / "work"
    path.mkdir()
    for name, text in FILES.items():
        (path / name).write_text(text)
    monkeypatch.chdir(path)
    return path


def contents():
    return {name: open(name, "rb").read() for name in os.listdir() if os.path.isfile(name)}


def assert_spared(*arguments, **options):
    before = contents()
    [message] = messages(pnsim(*arguments, status=2, **options))
    assert "would replace" in message, arguments
    assert contents() == before


def link(name, target):
    if os.path.lexists(name):
        os.unlink(name)
    os.symlink(target, name)
    return name


@pytest.mark.parametrize("verb, config, inputs", [
    ("run", "map.yaml", MAP_INPUTS),
    ("run", "net.yaml", ["labels.csv", "test-labels.csv", "net.layer1.csv", "net.layer2.csv"]),
    ("sweep", "study.yaml", STUDY_INPUTS),
])
def test_a_job_spares_its_inputs(folder, verb, config, inputs):
    for name in inputs:
        assert_spared(verb, config, "-o", name, "--force")
    assert_spared(verb, config, "-o", link("soft.h5", inputs[1]), "--force", ranks=2)
    os.link(inputs[1], "hard.h5")
    assert_spared(verb, config, "-o", "hard.h5", "--force")
    for suffix in "partial", "journal":
        link(f"{suffix}.h5.{suffix}", inputs[1])
        assert_spared(verb, config, "-o", f"{suffix}.h5")


def test_a_dataset_in_a_file_is_that_file(folder):
    with h5py.File("data.h5", "w") as file:
        file["rows"] = [[1, 2], [3, 4]]
    assert_spared("run", "map.yaml", "--set", "data.source=data.h5:/rows", "-o", "data.h5",
                  "--force")


ROWS = np.array([[1., 2], [3, 4]])


def write_rows(name):
    with h5py.File(name, "w") as file:
        file["rows"] = ROWS
    return name


def behind_links(file):
    os.mkdir("far")
    with h5py.File("far/between.h5", "w") as between:
        between["all"] = h5py.ExternalLink("end.h5", "/")
    file["rows"] = h5py.ExternalLink("far/between.h5", "/all/rows")
    return ["far/between.h5", write_rows("far/end.h5")]


def in_raw_files(file):
    file.create_dataset("rows", data=ROWS, external=[("a.raw", 0, 16), ("b.raw", 0, 16)])
    return ["a.raw", "b.raw"]


def virtual(file, source="100%.h5"):
    layout = h5py.VirtualLayout(ROWS.shape, float)
    layout[:] = h5py.VirtualSource(source.replace("%", "%%"), "rows", ROWS.shape)
    file.create_virtual_dataset("rows", layout)
    return [source if os.path.exists(source) else write_rows(source)]


def virtual_behind_links(file):
    with h5py.File("linking.h5", "w") as linking:
        holders = behind_links(linking)
    return holders + virtual(file, "linking.h5")


def numbered(file):
    blocks = h5py.h5s.create_simple((4, 2), (h5py.h5s.UNLIMITED, 2))
    blocks.select_hyperslab((0, 0), (h5py.h5s.UNLIMITED, 1), (2, 1), (2, 2))
    layout = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    layout.set_virtual(blocks, b"part%b.h5", b"rows", h5py.h5s.create_simple((2, 2)))
    h5py.h5d.create(file.id, b"rows", h5py.h5t.NATIVE_DOUBLE, blocks, layout)
    return [write_rows("part0.h5"), write_rows("part1.h5")]


@pytest.mark.parametrize("store, source", [
    (behind_links, "data.h5:/rows"), (in_raw_files, "data.h5"), (virtual, "data.h5"),
    (virtual_behind_links, "data.h5:/rows"), (numbered, "data.h5")])
def test_every_file_that_holds_a_dataset_is_spared(folder, store, source):
    with h5py.File("data.h5", "w") as file:
        holders = store(file)
    data = ["--set", f"data.source={source}"]
    pnsim("run", "map.yaml", *data, "-o", "run.h5")
    for name in holders:
        assert_spared("run", "map.yaml", *data, "-o", name, "--force")
    name = holders[-1]
    assert_spared("sweep", "map.yaml", "--vary", f"data.test=test.csv,{source}", "-o", name,
                  "--force")
    assert_spared("shell", "map.yaml", *data, input=f"save --force {name}\n")
    assert_spared("export", "run.h5", "-o", link("w.csv", name), "--force")
    assert_spared("plot", "run.h5", "-o", link("r.html", name), "--force")


def test_raw_files_are_looked_for_where_hdf5_does(folder, monkeypatch):
    os.mkdir("far")
    with monkeypatch.context() as inside:
        inside.chdir("far")
        with h5py.File("data.h5", "w") as file:
            in_raw_files(file)
    assert_spared("run", "map.yaml", "--set", "data.source=far/data.h5", "-o", "far/b.raw",
                  "--force", env={"HDF5_EXTFILE_PREFIX": "${ORIGIN}"})


def test_a_built_in_source_is_no_file(folder):
    (folder / "band").write_text("old")
    pnsim("run", "map.yaml", "--set", "data.source=band", "-o", "band", "--force")


def test_a_side_file_that_is_a_link_is_not_written_through(folder):
    link("a.h5.partial", "other.csv")
    pnsim("run", "map.yaml", "-o", "a.h5")
    link("b.h5.journal", "other.csv")
    assert "is a link" in pnsim("run", "map.yaml", "-o", "b.h5", status=2).stderr
    assert (folder / "other.csv").read_text() == FILES["other.csv"]


@pytest.mark.parametrize("moves", [False, True])
def test_what_a_stored_run_was_made_from_is_spared(folder, moves):
    os.mkdir("results")
    pnsim("run", "map.yaml", "-o", "results/run.h5")
    if moves:
        folder.rename(folder.with_name("moved"))
    for name in [*MAP_INPUTS, "results/run.h5"]:
        assert_spared("export", "results/run.h5", "-o", link("w.csv", name), "--force")
        assert_spared("plot", "results/run.h5", "-o", link("r.html", name), "--force")


def test_a_layers_file_is_spared(folder):
    pnsim("run", "net.yaml", "-o", "run.h5")
    assert_spared("export", "run.h5", "-o", "net.csv", "--force")


def test_what_a_stored_study_was_made_from_is_spared(folder):
    pnsim("sweep", "study.yaml", "-o", "study.h5")
    for name in STUDY_INPUTS:
        assert_spared("plot", "study.h5", "-o", link("r.html", name), "--force")


def test_the_shell_spares_its_inputs_but_continues_its_result(folder):
    pnsim("shell", "map.yaml", input="step\nsave run.h5\n")
    pnsim("shell", "run.h5", input="step\nsave --force run.h5\n")
    assert Result("run.h5").summary["presentations"] == 2
    for name in MAP_INPUTS:
        for opened in "map.yaml", "run.h5":
            assert_spared("shell", opened, input=f"save --force {name}\n")


each_writer = pytest.mark.parametrize("name, arguments, script", [
    ("out.h5", ["run", "map.yaml", "-o", "out.h5", "--force"], None),
    ("out.h5", ["sweep", "study.yaml", "-o", "out.h5", "--force"], None),
    ("out.h5", ["shell", "map.yaml"], "save --force out.h5\n"),
    ("out.csv", ["export", "run.h5", "-o", "out.csv", "--force"], None),
    pytest.param("out.svg", ["plot", "run.h5", "-o", "out.svg", "--force"], None,
                 marks=pytest.mark.slow),
])


@pytest.mark.parametrize("mode", [0o600, 0o440])
@each_writer
def test_replacing_keeps_the_mode_and_the_link(folder, name, arguments, script, mode):
    pnsim("run", "map.yaml", "-o", "run.h5")
    (folder / "far").mkdir()
    target = folder / "far" / "target"
    target.write_text("old")
    target.chmod(mode)
    link("far/between", "target")
    link(name, "far/between")
    pnsim(*arguments, input=script)
    assert os.readlink(name) == "far/between" and sorted(os.listdir("far")) == ["between", "target"]
    assert target.read_bytes() != b"old" and stat.S_IMODE(target.stat().st_mode) == mode


@pytest.mark.parametrize("shared", ["file", "folder"])
@each_writer
def test_replacing_keeps_an_acl_and_gains_none(folder, name, arguments, script, shared):
    pnsim("run", "map.yaml", "-o", "run.h5")
    (folder / name).write_text("old")
    os.chmod(name, 0o640)
    share(name) if shared == "file" else share(folder, "system.posix_acl_default")
    if os.getuid() == 0:
        os.chown(name, STRANGER + 1, STRANGER + 2)
    before = access(name)
    pnsim(*arguments, input=script)
    assert (folder / name).read_bytes() != b"old" and access(name) == before


@pytest.mark.skipif(os.getuid() != 0, reason="only root can make a file of another group")
@pytest.mark.parametrize("has_acl", [False, True])
@pytest.mark.parametrize("verb, source, name", [
    ("run", "map.yaml", "out.h5"),
    pytest.param("plot", "run.h5", "out.csv", marks=pytest.mark.slow)])
def test_a_group_that_cannot_be_kept_gains_nothing(folder, verb, source, name, has_acl):
    pnsim("run", "map.yaml", "-o", "run.h5")
    (folder / name).write_text("old")
    if has_acl:
        share(name)
    os.chown(name, 0, STRANGER)
    os.chmod(name, 0o664 if has_acl else 0o604)  # the group may not read what all others may
    pnsim("--bounding-set=-chown", PNSIM, verb, source, "-o", name, "--force", program="setpriv")
    assert access(name)[:3] == (0o600, 0, os.getgid())


def test_a_journal_has_the_acl_of_its_result(config_file, folder):
    (folder / "out.h5").write_text("old")
    share("out.h5")
    before = access("out.h5")
    checkpoint(config_file(MODELS["kohonen"]), folder / "out.h5", options=["--force"])
    assert access("out.h5") == access("out.h5.journal") == before


def test_a_link_may_lead_to_a_new_file_but_not_to_a_device_or_itself(folder):
    pnsim("run", "map.yaml", "-o", link("run.h5", "new.h5"))
    assert Result("new.h5").summary["status"] == "finished"
    os.mkfifo("pipe")
    assert "regular" in pnsim("export", "run.h5", "-o", link("w.csv", "pipe"), "--force",
                              status=2).stderr
    assert "links" in pnsim("run", "map.yaml", "-o", link("loop.h5", "loop.h5"), status=2).stderr


def test_a_checkpoint_behind_a_link_has_its_journal_beside_it(config_file, folder):
    config = config_file(MODELS["kohonen"])
    link("link.h5", "real.h5")
    checkpoint(config, folder / "link.h5")
    assert (folder / "real.h5.journal").exists()
    pnsim("run", config, "-o", "link.h5", "--resume")
    assert Result("real.h5")["snapshots/presentations"].tolist() == [0, 7, 300]
