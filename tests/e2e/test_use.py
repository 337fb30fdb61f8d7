"""apply, export, and first weights from what export wrote or from an earlier run."""
import csv
import io

import numpy as np
import pytest

from harness import messages, pnsim

RANDOM = np.random.default_rng(2)
KINDS = np.arange(60) % 3
VALUES = (np.eye(3)[KINDS] * 8 + RANDOM.random((60, 3))).round(3) * [1, 3, 2] + [0, 0, 1]
NAMES, CLASSES = ["=x", 'a,"b"', "#z"], np.array(["=1+1", "<b>", 'a,"b"'])
MAP = {"model": "kohonen", "presentations": 600, "kohonen": {"map": [3, 4]}, "machine": {"pns": 5}}
LAYERS = {"model": "backprop", "presentations": 3000, "backprop": {"hidden": [5]},
          "machine": {"pns": 5}}


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    return path


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def applied(run, data, *options):
    return cells(pnsim("apply", run.path, data, *options).stdout)


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "data.csv", [*NAMES, "kind"],
                       [[*row, kind] for row, kind in zip(VALUES.tolist(), CLASSES[KINDS])])


@pytest.fixture
def reversed_table(tmp_path):
    """The same data with rows, columns and so classes in the opposite order."""
    return write_table(tmp_path / "reversed.csv", ["kind", *NAMES[::-1]],
                       [[kind, *row[::-1]] for row, kind in
                        zip(VALUES.tolist(), CLASSES[KINDS])][::-1])


def test_a_map_gives_each_row_its_nearest_node(train, table, reversed_table, tmp_path):
    run = train(MAP, {"data.source": table})
    pnsim("export", run.path, "-o", tmp_path / "w.npy")
    distances = np.linalg.norm(VALUES[:, None] - np.load(tmp_path / "w.npy"), axis=2)
    header, *rows = applied(run, table)
    winner, down, across, distance = np.array(rows)[:, :4].astype(float).T
    assert header == ["winner", "axis1", "axis2", "distance", "class"]
    assert (winner == distances.argmin(axis=1)).all() and (winner == down * 4 + across).all()
    assert distance == pytest.approx(distances.min(axis=1), abs=1e-5)
    assert applied(run, reversed_table)[:0:-1] == rows


@pytest.mark.parametrize("config", [LAYERS, {"model": "category"}], ids=["backprop", "category"])
def test_classes_come_back_as_text(train, table, config):
    header, *rows = applied(train(config, {"data.source": table}), table)
    assert [row[0] for row in rows] == ["'=1+1", "<b>", 'a,"b"'] * 20
    assert header[1:] in (["'=1+1", "<b>", 'a,"b"'], ["verdict"])


def test_real_outputs_are_in_the_users_units(train, tmp_path):
    rows = np.c_[VALUES, 500 + 100 * KINDS]
    table = write_table(tmp_path / "real.csv", ["a", "b", "c", "price"], rows.tolist())
    header, *outputs = applied(train(LAYERS, {"data.source": table, "data.targets": ["price"]}),
                               table)
    assert header == ["price"]
    assert np.array(outputs, float)[:, 0] == pytest.approx(rows[:, 3], abs=15)


def test_apply_keeps_a_row_for_each_row(train, tmp_path):
    source, data = tmp_path / "train.csv", tmp_path / "new.csv"
    source.write_text("x,y\n0,0\n2,9\n10,3\n")
    run = train(MAP, {"data.source": source})
    data.write_text("x,y\n?,1\n4,1\n99,1\n4,NA\n")
    assert "line 2, column 1 (x)" in pnsim("apply", run.path, data, status=2).stderr
    filled = pnsim("apply", run.path, data, "--set", "data.missing=mean")
    assert cells(filled.stdout)[1] == cells(filled.stdout)[2]
    assert "saturated 1 value " in filled.stderr
    dropped = applied(run, data, "--set", "data.missing=drop")
    assert dropped[1:] == [[""] * 4, *cells(filled.stdout)[2:4], [""] * 4]

    assert "only data.*" in pnsim("apply", run.path, data, "--set", "seed=2", status=2).stderr
    for text, cause in [("x,w\n1,2\n", 'no column "y"'), ("1,2,3\n", "the network takes 2")]:
        data.write_text(text)
        done = pnsim("apply", run.path, data, status=2)
        assert cause in done.stderr and done.stdout == ""


@pytest.mark.parametrize("number_format", ["U0.16", "Q3.20", "float"])
def test_a_map_reads_back_what_export_wrote(train, table, tmp_path, number_format):
    keys = {"data.source": table, "kohonen.format": number_format, "kohonen.lattice": "hexagonal"}
    run = train(MAP, keys)
    files = [tmp_path / f"w.{extension}" for extension in ("csv", "npy", "cod")]
    for path in files:
        pnsim("export", run.path, "-o", path)
    for path in [*files, run.path]:
        again = train(MAP, keys | {"kohonen.init": path, "presentations": 0},
                      ranks=3 if (path, number_format) == (files[0], "U0.16") else 1)
        assert again.checksum == run.checksum, path
    assert cells(files[0].read_text())[0] == ["'=x", 'a,"b"', "#z"]
    assert files[2].read_text().startswith("3 hexa 4 3 bubble\n")
    assert (np.loadtxt(files[2], skiprows=1) == np.load(files[1])).all()


@pytest.mark.parametrize("extension", ["csv", "npy"])
def test_layers_read_back_what_export_wrote(train, table, tmp_path, extension):
    run = train(LAYERS, {"data.source": table})
    pnsim("export", run.path, "-o", tmp_path / f"w.{extension}")
    for init in [f"w.{extension}", [f"w.layer1.{extension}", f"w.layer2.{extension}"], run.path]:
        config = LAYERS | {"backprop": {"hidden": [5], "init": init}, "presentations": 0}
        assert train(config, {"data.source": table}).checksum == run.checksum


@pytest.mark.parametrize("header", ["400,410,420\n", ""], ids=["numeric names", "no names"])
def test_names_and_weights_are_not_taken_for_each_other(train, tmp_path, header):
    weights = header + "0,1,2\n0.5,0.5,0.5\n"
    (tmp_path / "a.csv").write_text(weights)
    run = train(MAP, {"data.source": tmp_path / "a.csv", "data.header": bool(header),
                      "data.scale": "none", "kohonen.format": "U2.4", "kohonen.map": [2],
                      "kohonen.init": tmp_path / "a.csv", "presentations": 0})
    pnsim("export", run.path, "-o", tmp_path / "w.csv")
    assert (tmp_path / "w.csv").read_text() == weights


def test_a_map_continues_in_another_precision_and_scaling(train, table, reversed_table, tmp_path):
    first = train(MAP, {"data.source": table, "kohonen.format": "float"})
    second = train(MAP, {"data.source": reversed_table, "data.scale": "columns",
                         "kohonen.format": "Q1.14", "kohonen.init": first.path, "presentations": 0})
    for name, run in [("first", first), ("second", second)]:
        pnsim("export", run.path, "-o", tmp_path / f"{name}.npy")
    assert np.load(tmp_path / "second.npy")[:, ::-1] == pytest.approx(
        np.load(tmp_path / "first.npy"), abs=1e-3)


def test_layers_continue_on_data_in_another_order_and_range(train, table, reversed_table):
    keys = {"backprop.format": "float"}
    first = train(LAYERS, keys | {"data.source": table})
    with reversed_table.open("a") as file:
        file.write("<b>,-9,40,-3\n")
    second = train(LAYERS, keys | {"data.source": reversed_table, "backprop.init": first.path,
                                   "presentations": 0}, ranks=2)
    before, after = (np.array(applied(run, table))[1:, 1:].astype(float) for run in (first, second))
    assert after[:, ::-1] == pytest.approx(before, abs=1e-4)


def test_a_constant_is_in_the_users_units(train, tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("100,120\n200,130\n")
    run = train(MAP, {"data.source": source, "kohonen.init": 125, "presentations": 0,
                      "kohonen.format": "U8.0"})
    assert run["weights/map"].tolist() == [[64, 13]] * 12


def test_first_weights_that_do_not_fit_are_refused(train, refusal, table, tmp_path):
    run = train(MAP, {"data.source": table})
    pnsim("export", run.path, "-o", tmp_path / "w.cod")
    np.save(tmp_path / "short.npy", np.zeros((11, 3)))
    for config, keys, cause in [
            (MAP, {"kohonen.init": run.path, "kohonen.map": [4, 3]}, "kohonen.map to [3, 4]"),
            (MAP, {"kohonen.init": tmp_path / "w.cod", "kohonen.map": [4, 3]}, "map to [3, 4]"),
            (MAP, {"kohonen.init": tmp_path / "short.npy"}, "11 rows, but the map has 12"),
            (MAP, {"kohonen.init": 300, "data.scale": "none", "kohonen.format": "U8.0"}, "300"),
            (LAYERS, {"backprop.init": run.path}, "holds a kohonen network"),
            (LAYERS, {"backprop.init": tmp_path / "short.npy"}, "2 tables")]:
        message = refusal(config, {"data.source": table} | keys)
        assert ".init" in message and cause in message
    assert "No such file" in refusal(MAP, {"kohonen.init": "absent.csv"}, ranks=3)


def test_hex_holds_the_raw_words(train, table, tmp_path):
    def words(name):
        return (tmp_path / name).read_text().split()
    run = train(LAYERS, {"data.source": table, "backprop.format": "Q3.10"})
    pnsim("export", run.path, "-o", tmp_path / "w.hex")
    raw = run["weights/layer2"].ravel().tolist()
    assert min(raw) < 0 and words("w.layer2.hex") == [f"{word % 2**14:04x}" for word in raw]

    run = train(MAP, {"data.source": table, "kohonen.format": "float"})
    pnsim("export", run.path, "-o", tmp_path / "map.hex")
    assert words("map.hex") == [f"{word:08x}" for word in run["weights/map"].view("u4").ravel()]

    run = train({"model": "category"}, {"data.source": "characters", "category.inputs": "bipolar"})
    pnsim("export", run.path, "-o", tmp_path / "bits.hex")
    assert words("bits.hex") == [str(int(word > 0)) for word in run["weights/prototypes"].ravel()]


def test_prototypes_are_exported_with_thresholds_and_classes(train, table, tmp_path):
    run = train({"model": "category"}, {"data.source": table, "data.order": "sequential",
                                        "data.scale": "none"})
    pnsim("export", run.path, "-o", tmp_path / "w.csv")
    prototypes = np.array(cells((tmp_path / "w.csv").read_text())[1:], float)
    assert (prototypes == run["weights/prototypes"] / 2**8).all()
    assert (np.loadtxt(tmp_path / "w.thresholds.csv") == run["weights/thresholds"] / 2**16).all()
    assert cells((tmp_path / "w.classes.csv").read_text())[:2] == [["'=1+1"], ["<b>"]]


def test_export_replaces_nothing_without_force(train, table, tmp_path):
    run = train(LAYERS, {"data.source": table})
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "w.layer2.csv").write_text("mine")
    for name, cause in [("w.csv", "w.layer2.csv exists"), ("w.cod", "holds a map"),
                        ("w.txt", "must end in"), ("absent/w.csv", "No such file")]:
        [message] = messages(pnsim("export", run.path, "-o", folder / name, status=2))
        assert cause in message
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"w.layer2.csv": "mine"}
    pnsim("export", run.path, "-o", folder / "w.csv", "--force")
    assert np.loadtxt(folder / "w.layer2.csv", delimiter=",").shape == (3, 6)
