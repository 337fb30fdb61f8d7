"""Each file format gives the run that a clean CSV gives, and bad files get one message."""
import gzip
import resource
import struct

import h5py
import numpy as np
import pytest

from harness import SANITIZED, assert_same, pnsim

VALUES = np.random.default_rng(1).integers(0, 100, (30, 6))
LABELS = np.arange(30) * 7 % 3
MAP = {"model": "kohonen", "presentations": 200, "kohonen": {"map": [3, 2]}, "machine": {"pns": 3}}
LAYERS = {"model": "backprop", "presentations": 200, "backprop": {"hidden": [4]}}
CATEGORIES = {"model": "category"}


def idx(array, code=0x08, dtype="u1"):
    return (struct.pack(f">HBB{array.ndim}I", 0, code, array.ndim, *array.shape)
            + array.astype(dtype).tobytes())


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def saved(folder, name, content):
    path = folder / name
    if isinstance(content, np.ndarray):
        np.save(path, content)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def hdf5(folder, **datasets):
    with h5py.File(folder / "data.h5", "w") as file:
        for name, array in datasets.items():
            file.create_dataset(f"set/{name}", data=array, compression="gzip")
    return folder / "data.h5"


@pytest.fixture
def read_back(train, tmp_path):
    """What pnsim reads in a file, through a map that has a node for each row."""
    trained = train(MAP | {"data": {"source": saved(tmp_path, "rows.npy", VALUES)}},
                    {"kohonen.map": [30], "kohonen.init": tmp_path / "rows.npy",
                     "kohonen.format": "Q8.0", "data.scale": "none", "presentations": 0})

    def read_back(path):
        cells = [row.split(",") for row in pnsim("apply", trained.path, path).stdout.split()[1:]]
        assert {float(row[-1]) for row in cells} == {0}
        return [int(row[0]) for row in cells]
    return read_back


def test_every_format_holds_the_same_rows(read_back, tmp_path):
    cubes = VALUES.reshape(30, 2, 3)
    files = [saved(tmp_path, "a.csv.gz", gzip.compress(lines(VALUES, ",").encode())),
             saved(tmp_path, "a.dat", "6\n" + lines(VALUES)),
             saved(tmp_path, "a.train", "30 6 1\n" + lines(np.c_[VALUES, LABELS].reshape(-1, 10))),
             saved(tmp_path, "images-idx3-ubyte.gz", gzip.compress(idx(cubes))),
             saved(tmp_path, "fortran.npy", np.asfortranarray(cubes, ">i4")),
             hdf5(tmp_path, x=cubes.astype(">u2")), f"{tmp_path}/data.h5:/set/x"]
    files += [saved(tmp_path, f"{code}.idx", idx(VALUES, code, dtype)) for code, dtype in
              [(9, "i1"), (11, ">i2"), (12, ">i4"), (13, ">f4"), (14, ">f8")]]
    files += [saved(tmp_path, f"{number}.npy", VALUES.astype(dtype)) for number, dtype in
              enumerate(["u1", "<i2", ">u8", "<f2", ">f2", "<f4", ">f8"])]
    for version in (2, 3):
        files.append(tmp_path / f"version{version}.npy")
        with files[-1].open("wb") as file:
            np.lib.format.write_array(file, VALUES, (version, 0))
    for path in files:
        assert read_back(path) == list(range(30)), path


@pytest.mark.parametrize("dtype", ["i1", ">i2", "<i8", "<f2", "?"])
def test_signs_and_booleans_survive(train, tmp_path, dtype):
    values = (VALUES - 50).astype(dtype)
    runs = [train(MAP, {"data.source": saved(tmp_path, name, content)}) for name, content in
            [("a.csv", lines(values.astype(int), ",")), ("a.npy", values)]]
    assert runs[0].checksum == runs[1].checksum


@pytest.mark.parametrize("model", [LAYERS, CATEGORIES], ids=["backprop", "category"])
def test_labels_come_from_a_column_or_a_file(train, tmp_path, model):
    both = np.c_[VALUES, LABELS]
    store = hdf5(tmp_path, x=VALUES, y=LABELS)
    sources = [{"source": saved(tmp_path, "a.csv", lines(both, ",")), "label": 7},
               {"source": saved(tmp_path, "a.npy", both * 1.0), "label": 7},
               {"source": saved(tmp_path, "a.dat", "6\n" + lines(both))},
               {"source": saved(tmp_path, "x.idx", idx(VALUES)),
                "label_file": saved(tmp_path, "y.gz", gzip.compress(idx(LABELS)))},
               {"source": f"{store}:/set/x", "label_file": f"{store}:set/y"},
               {"source": tmp_path / "x.idx",
                "label_file": saved(tmp_path, "y.txt", lines(zip(np.array(list("abc"))[LABELS])))},
               {"source": saved(tmp_path, "a.train",
                                "30 6 3\n" + lines(np.c_[VALUES, np.eye(3)[LABELS] * 2 - 1]))}]
    # The last has targets in place of labels, and only a squared error treats those alike.
    keys = {"backprop.loss": "squared", "backprop.rate": 0.01} if model is LAYERS else {}
    assert len({train(model | {"data": data}, keys).checksum for data in sources}) == 1


def test_ranks_share_what_the_first_has_read(train, tmp_path):
    text = "a,b,c,d,e,f,kind\n" + lines(np.c_[VALUES, np.array(["é", "<b>", "c"])[LABELS]], ",")
    config = LAYERS | {"data": {"source": saved(tmp_path, "a.csv", text), "test": "a.csv"},
                       "machine": {"pns": 4}}
    alone, together = train(config), train(config, ranks=3)
    assert_same(alone, together)
    assert together.stderr.count("column 7 (kind) holds text, and is taken as the label") == 1


def test_held_out_rows_are_matched_by_name_and_scaled_as_in_training(train, tmp_path):
    source = saved(tmp_path, "a.csv", "x,y,kind\n0,0,a\n1,4,b\n2,3,a\n")
    tests = {"same.csv": "x,y,kind\n2,0,b\n1,4,a\n", "bare.csv": "2,0,b\n1,4,a\n",
             "other.csv": "Kind;note;Y;x\nb;hello;-7;9\na;there;4;1\n"}
    runs = [train(LAYERS, {"data.source": source, "data.test": saved(tmp_path, *test),
                           "backprop.activation": "sigmoid"})
            for test in tests.items()]
    metrics = [run.summary["metrics"]["test"] for run in runs]
    assert metrics[0] == metrics[1] == metrics[2]
    assert ["saturated 2 values" in run.stderr for run in runs] == [False, False, True]


def test_missing_values_are_dropped_or_filled_and_counted(train, tmp_path):
    def run(text, missing="refuse"):
        return train(MAP, {"data.source": saved(tmp_path, "a.csv", text), "data.missing": missing})
    dropped, filled = (run("1,2\n?,5\n3,NA\n8,8\n", missing) for missing in ("drop", "mean"))
    assert dropped.checksum == run("1,2\n8,8\n").checksum and "dropped 2 rows" in dropped.stderr
    assert filled.checksum == run("1,2\n4,5\n3,5\n8,8\n").checksum
    assert "filled 2 missing values" in filled.stderr


@pytest.mark.parametrize("text", ["5,1\n5,2\n5,3\n", "5,1\n"], ids=["constant", "one row"])
def test_degenerate_data_gives_finite_weights(train, tmp_path, text):
    run = train(MAP, {"data.source": saved(tmp_path, "a.csv", text), "kohonen.format": "float"})
    assert np.isfinite(run["weights/map"]).all()
    assert run.summary["metrics"]["quantization_error"] < 1


def test_a_bad_last_line_stops_every_rank_with_one_message(refusal, tmp_path):
    source = saved(tmp_path, "a.csv", "1,2\n" * 50000 + "1,oops\n")
    assert 'line 50001, column 2: "oops"' in refusal(MAP, {"data.source": source}, ranks=4)


@pytest.mark.parametrize("name, content, cause", [
    ("a.npy", np.array([{}, {}]), "object array"),
    ("a.npy", np.zeros(3, "f4,i4"), "structured array"),
    ("a.npy", np.zeros(3, complex), "type <c16"),
    ("a.npy", np.array([[1, np.inf]]), "row 1, column 2: the value is missing"),
    ("a.npy", np.zeros((0, 3)), "no rows"),
    ("a.idx", idx(VALUES)[:-1], "cut short"),
    ("a.idx", idx(VALUES) + b"\0", "has more data after the 30 rows"),
    ("a.csv.gz", gzip.compress(lines(VALUES).encode())[:-9], "damaged or cut short"),
    ("a.csv", "x,y\n1,2\n".encode("utf-16"), "CSV UTF-8"),
    ("a.xlsx", b"PK\3\4\24\0\0\0", "CSV UTF-8"),
    ("a.h5", b"\x89HDF\r\n\x1a\n" + bytes(100), "HDF5 cannot open it"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_that_cannot_be_used_is_refused_by_name(refusal, tmp_path, name, content, cause):
    message = refusal(MAP, {"data.source": saved(tmp_path, name, content)})
    assert name in message and cause in message


def test_refusals_say_what_there_is_to_choose_from(refusal, tmp_path):
    store = hdf5(tmp_path, x=VALUES, y=LABELS[1:], words=np.array([b"a"]))
    assert "/set/words, /set/x, /set/y" in refusal(MAP, {"data.source": store})
    assert "no dataset /x; it holds" in refusal(MAP, {"data.source": f"{store}:/x"})
    assert "holds text" in refusal(MAP, {"data.source": f"{store}:/set/words"})
    assert "data.label" in refusal(LAYERS, {"data.source": f"{store}:/set/x"})
    assert "has 29 labels, but" in refusal(LAYERS, {"data.source": f"{store}:/set/x",
                                                    "data.label_file": f"{store}:/set/y"})
    assert "No such file" in refusal(MAP, {"data.source": tmp_path / "absent.csv"})
    assert "Is a directory" in refusal(MAP, {"data.source": tmp_path})


def test_generated_data_that_cannot_fit_is_refused_before_it_is_made(refusal):
    keys = {"data.source": "uniform", "data.rows": 10**9, "data.dims": 10**6}
    assert "the data does not fit in memory" in refusal(MAP, keys)


def capped():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def huge_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", (10**9, 1000), "f8", chunks=(10, 1000))


@pytest.mark.parametrize("write, cause", [
    (lambda path: path.write_bytes(b"1" * (65 << 20)), "line 1: is longer than the limit of 64"),
    (lambda path: path.write_bytes(b"1," * (2 << 20)), "more than 1048576 columns"),
    (lambda path: path.write_bytes(gzip.compress((b"1" + b" " * 1022 + b"\n") * 1024) * 4000),
     "expands to over 250 times"),
    (lambda path: path.write_bytes(struct.pack(">4I", 0x803, 9, 65536, 65536)), "columns"),
    (lambda path: path.write_bytes(struct.pack(">3I", 0x802, 10**9, 10**6)), "cut short"),
    (lambda path: path.write_bytes(struct.pack(">2I", 0x801, 2**32 - 1)), "2000000000 rows"),
    (huge_hdf5, "expands to over 250 times"),
], ids=["line", "columns", "gzip", "idx columns", "idx promise", "idx rows", "hdf5"])
def test_input_past_a_limit_is_refused_within_a_cap(config_file, tmp_path, write, cause):
    write(tmp_path / "big")
    config = config_file(MAP | {"data": {"source": "big"}})
    done = pnsim("estimate", config, status=2, preexec_fn=capped)
    (tmp_path / "big").unlink()
    assert cause in done.stderr


def test_an_outlier_is_measured_from_where_it_is(train, tmp_path):
    far = saved(tmp_path, "far.csv", "20\n")
    run = train({"data": {"source": saved(tmp_path, "a.csv", "0\n10\n"), "test": far},
                 "kohonen": {"map": [2], "radius": 0}}, ranks=2)
    assert run.summary["metrics"]["test"]["quantization_error"] == pytest.approx(10, abs=0.01)
    distance = pnsim("apply", run.path, far).stdout.split(",")[-1]
    assert float(distance) == pytest.approx(10, abs=0.01)


def test_errors_are_against_the_targets_as_given(train, tmp_path):
    source = saved(tmp_path, "a.csv", "x,t\n0,0\n1,10\n")
    run = train({"model": "backprop", "presentations": 2000, "backprop": {"activation_bits": 4},
                 "data": {"source": source, "targets": ["t"],
                          "test": saved(tmp_path, "far.csv", "x,t\n1,1000\n")}}, ranks=2)
    low, high = map(float, pnsim("apply", run.path, source).stdout.split()[1:])
    metrics = run.summary["metrics"]
    assert metrics["max_error"] == pytest.approx(max(abs(low), abs(high - 10)), rel=1e-5)
    assert metrics["test"]["max_error"] == pytest.approx(1000 - high, rel=1e-5)


@pytest.mark.parametrize("model", ["kohonen", "category"])
def test_a_drowned_column_is_pointed_out(train, tmp_path, model):
    def notices(income):
        rows = f"kind,age,income\na,30,{income}\nb,34,{2 * income}\n"
        return train({"model": model, "data": {"source": saved(tmp_path, "a.csv", rows)}}).stderr
    assert "column 3 spans 4e+04 and column 2 only 4," in notices(40000)
    assert "spans" not in notices(40)


def test_default_regression_beats_a_straight_line(train, tmp_path):
    inputs = np.random.default_rng(1).uniform(-4, 4, (400, 3))
    target = 3 * inputs[:, 0] - 2 * inputs[:, 1] + inputs[:, 2] ** 2
    np.save(tmp_path / "a.npy", np.column_stack([inputs, target]))
    run = train({"model": "backprop", "data": {"source": "a.npy", "targets": [4]}})
    assert run.summary["metrics"]["rms_error"] < np.std(inputs[:, 2] ** 2) / 3
