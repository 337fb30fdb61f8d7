"""Files that are easy to misread give the right rows, or a message that names the cause."""
import bz2
import fcntl
import gzip
import json
import lzma
import pickle
import re
import struct
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pandas
import pytest

from harness import PNSIM, ROOT, assert_same, messages, pnsim

INPUTS = ROOT / "tests" / "inputs"
MAP = {"model": "kohonen", "presentations": 50, "kohonen": {"map": [2, 2]}}
LAYERS = {"model": "backprop", "presentations": 50, "backprop": {"hidden": [3]}}
TABLE = np.array([[7.3, 19.9, 17.1], [26.1, 7.9, 29.2], [25.4, 14.8, 10.4], [6.3, 17.1, 5.5],
                  [10.6, 1.9, 20], [18.1, 20.4, 25.3]])


@pytest.fixture
def written(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name
    return written


@pytest.fixture
def stored(tmp_path):
    def stored(values, attributes=(), name="a.h5", **options):
        with h5py.File(tmp_path / name, "w") as file:
            file.create_dataset("x", data=values, **options).attrs.update(attributes)
        return tmp_path / name
    return stored


@pytest.fixture
def assert_holds(train, tmp_path):
    """A source trains the map that these rows do, and is scaled as they are."""
    def assert_holds(source, rows, keys=None):
        np.save(tmp_path / "clean.npy", np.array(rows, float))
        runs = [train(MAP, {"data.source": source} | (keys or {})),
                train(MAP, {"data.source": tmp_path / "clean.npy"})]
        data = [run.summary["data"] for run in runs]
        assert data[0]["rows"] == len(rows) and runs[0].checksum == runs[1].checksum
        if not data[0].get("classes"):
            assert data[0]["fingerprint"] == data[1]["fingerprint"]
        return runs[0]
    return assert_holds


def test_a_header_that_counts_up_is_no_row(train):
    data = train(LAYERS, {"data.source": INPUTS / "counting-header.csv"}).summary["data"]
    assert (data["rows"], data["inputs"], data["classes"]) == (8, 4, 2)


@pytest.mark.parametrize("decimal, prices", [("point", [1.2, 950, 2.45, 800]),
                                             ("comma", [1200, 950, 2450, 800])])
def test_the_decimal_key_settles_thousands(assert_holds, decimal, prices):
    assert_holds(INPUTS / "thousands.csv", np.c_[prices, [3, 2, 5, 1]], {"data.decimal": decimal})


def test_esom_keys_are_no_inputs(assert_holds):
    assert_holds(INPUTS / "esom.lrn", [[0.5, 1.5], [0.7, 1.1], [2.5, 0.5], [2.2, 0.1]])


@pytest.mark.parametrize("name, rows", [
    ("count-without-key.lrn", [[0.5, 2.5], [1.5, 2], [4, 0.5], [4.5, 1]]),
    ("row-names.txt", [[7.1, 8], [4, 5.5], [5, 6]]),
    ("fruit.arff", [[4.1, 5], [4.4, 5.2], [7.9, 8], [7.5, 8.1]])])
def test_other_programs_tables_are_read(assert_holds, name, rows):
    run = assert_holds(INPUTS / name, rows)
    assert run["data/input_names"].tolist() in ([b"w", b"h"], [b"length", b"width"])
    assert run.summary["data"].get("classes", 0) == (2 if name == "fruit.arff" else 0)


def test_scikit_learns_counts_are_no_header(train):
    source = INPUTS / "counts-first.csv"
    run = train(LAYERS, {"data.source": source, "data.test": source})
    data = run.summary["data"]
    assert (data["rows"], data["inputs"], data["classes"]) == (6, 4, 3)
    assert len(pnsim("apply", run.path, source).stdout.splitlines()) == 7


def test_nominal_attributes_are_inputs_and_the_last_is_the_label(train, written):
    arff = written("a.arff", "@relation r\n@attribute doors {2,4,6}\n@attribute x real\n"
                   "@attribute kind {0,1}\n@data\n4,1.5,1\n2,3,0\n?,4,0\n4,2,1\n")
    run = train(LAYERS, {"data.source": arff, "data.missing": "drop"})
    plain = written("a.csv", "four,two,x,kind\n1,0,1.5,1\n0,1,3,0\n1,0,2,1\n")
    assert run.checksum == train(LAYERS, {"data.source": plain, "data.label": "kind"}).checksum
    assert run["data/input_names"].tolist() == [b"doors=4", b"doors=2", b"x"]


@pytest.mark.parametrize("name, cause", [
    ("rows.json", "is JSON; convert it with: python3"),
    ("thousands.csv", "line 2: its points could be decimal marks or thousands separators; set "
                      "data.decimal"),
    ("fill-value.h5", "row 3, column 2: the value is missing"),
    ("virtual-source-missing.h5", "source file gone.h5 is missing"),
    ("damaged-second-member.csv.gz", "gzip data is damaged"),
    ("weighted.dat", 'line 2: SOM_PAK\'s "weight=2" is not supported'),
    ("text-labels.npy", "data.label_file")])
def test_a_refusal_names_the_cause(refusal, name, cause):
    message = refusal(MAP, {"data.source": INPUTS / name})
    assert name in message and cause in message


# ---- Compressed and foreign files ----

def test_every_gzip_member_is_read(assert_holds, refusal, written):
    rows = np.random.default_rng(1).integers(0, 10**9, (20000, 2))
    members = [gzip.compress("".join(f"{x},{y}\n" for x, y in part).encode())
               for part in (rows[:1], rows[1:1], rows[1:])]
    whole = b"".join(members)
    assert_holds(written("a.gz", whole + bytes(512)), rows)
    for ending in (b"1,2\n", members[0][:1], members[0][:-1]):
        source = written("a.gz", whole + ending)
        assert "damaged or cut short" in refusal(MAP, {"data.source": source})


def test_the_line_that_unpacks_an_npz_works(refusal, train, tmp_path):
    message = refusal(MAP, {"data.source": INPUTS / "arrays.npz"})
    assert "NumPy .npz" in message
    line = message.split("with: ")[1].replace("python3", sys.executable, 1)
    subprocess.run(line, shell=True, cwd=tmp_path, check=True)
    train(MAP, {"data.source": next(tmp_path.glob("*.npy"))})


@pytest.mark.parametrize("content, name", [
    (b'\xef\xbb\xbf[\n {"w": 1, "h": 2},\n {"w": 3, "h": 5}\n]', "is JSON;"),
    (b'{"w": 1, "h": 2}\n{"w": 3, "h": 5}\n', "is JSON lines;"),
    (pickle.dumps(pandas.DataFrame({"w": [1, 3], "h": [2, 5]})), "is a Python pickle")],
    ids=["json", "lines", "pickle"])
def test_the_line_that_converts_a_file_works(refusal, assert_holds, written, tmp_path, content,
                                             name):
    message = refusal(MAP, {"data.source": written("it's $HOME", content)})
    assert name in message
    line = message.split("with: ")[1].replace("python3", sys.executable, 1)
    subprocess.run(line, shell=True, cwd=tmp_path, check=True)
    assert_holds(tmp_path / "table.csv", [[1, 2], [3, 5]])


def test_other_formats_are_named(refusal, written, tmp_path):
    for name, member in [("book", "[Content_Types].xml"), ("b.xlsx", "_rels/.rels"),
                         ("c", "a.csv")]:
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr(member, "1,2\n")
    for path, cause in [(written("a.bz2", bz2.compress(b"1,2\n", 1)), "bzip2 -dk"),
                        (written("a.xz", lzma.compress(b"1,2\n")), "xz -dk"),
                        (written("a.mat", b"MATLAB 5.0 MAT-file".ljust(128)), "'-v7.3'"),
                        (written("a.nc", b"CDF\1\0\0\0\0"), "nccopy"),
                        (written("a.fcs", b"FCS3.1         256"), "fcsparser"),
                        (written("a.rds", gzip.compress(b"X\n\0\0\0\3\0\4")), "readRDS"),
                        (written("a.rda", gzip.compress(b"RDX3\nX\n\0\0\0\3")), "RData"),
                        (tmp_path / "book", "read_excel"), (tmp_path / "b.xlsx", "read_excel"),
                        (tmp_path / "c", "a ZIP archive")]:
        assert cause in refusal(MAP, {"data.source": path})


# ---- HDF5 ----

def test_packed_values_are_unpacked(assert_holds, stored):
    with h5py.File(INPUTS / "scale-factor.h5") as file:
        assert_holds(INPUTS / "scale-factor.h5", file["t"][()] * 0.01 + 15)
    signed = np.array([[1, 200], [255, 3], [130, 7]], "u1").view("i1")
    assert_holds(stored(signed, {"_Unsigned": "true", "_FillValue": np.int8(-1), "add_offset": 1}),
                 [[2, 201], [131, 8]], {"data.missing": "drop"})


@pytest.mark.parametrize("dtype, cell, attributes, options", [
    ("f4", -999.9, {"missing_value": -999.9}, {}),
    ("i2", 99, {"missing_value": [98, 99]}, {}),
    ("i2", -99, {"missing_value": np.bytes_("-99")}, {}),
    ("i2", 99, {"valid_range": [0, 10]}, {}),
    ("f8", -1, {"valid_min": 0}, {}),
    ("f4", 9.969209968386869e36, {}, {"fillvalue": 9.969209968386869e36})])
def test_marked_cells_are_missing(assert_holds, stored, dtype, cell, attributes, options):
    source = stored(np.array([[1, 2], [cell, 3], [5, 4]], dtype), attributes, **options)
    assert_holds(source, [[1, 2], [5, 4]], {"data.missing": "drop"})


@pytest.mark.parametrize("name", ["no-fill-float.nc", "default-fill-short.nc"])
def test_netcdfs_default_fill_is_missing(train, name):
    run = train(MAP, {"data.source": f"{INPUTS / name}:/x", "data.missing": "mean"})
    assert "filled 10 missing values" in run.stderr


@pytest.mark.parametrize("dtype, fill", [
    ("i1", -127), ("u1", 255), ("i2", -32767), ("u2", 65535), ("i4", -2147483647),
    ("u4", 4294967295), ("i8", -9223372036854775806), ("u8", 18446744073709551614),
    ("f8", 9.969209968386869e36)])
def test_only_netcdf_has_default_fills_and_not_for_bytes(train, stored, dtype, fill):
    def rows(attributes):
        source = stored(np.array([[1, 2], [fill, 3], [5, 4]], dtype), attributes)
        return train(MAP, {"data.source": source, "data.missing": "drop"}).summary["data"]["rows"]

    netcdf = {"_Netcdf4Coordinates": [0, 1]}
    assert rows(netcdf) == (3 if dtype[1] == "1" else 2)
    assert rows({}) == rows(netcdf | {"_FillValue": np.array(9, dtype)}) == 3


def test_a_user_block_may_have_any_size_and_content(assert_holds, tmp_path):
    with h5py.File(INPUTS / "user-block.h5") as file:
        [rows] = [dataset[()] for dataset in file.values()]
    assert_holds(INPUTS / "user-block.h5", rows)
    with h5py.File(tmp_path / "a.h5", "w", userblock_size=1 << 22) as file:
        file["x"] = TABLE
    with open(tmp_path / "a.h5", "r+b") as file:
        file.write(b'{"made": "today"}')
    assert_holds(tmp_path / "a.h5", TABLE)


@pytest.mark.parametrize("path", ["", ":/x"])
def test_a_file_of_hdf5_2_is_read_or_asks_for_it(train, refusal, path):
    keys = {"data.source": f"{INPUTS / 'written-by-hdf5-2.h5'}{path}"}
    libraries = subprocess.run(["ldd", PNSIM], capture_output=True, text=True).stdout
    if int(re.search(r"libhdf5\w*\.so\.(\d+)", libraries)[1]) >= 320:  # that of HDF5 2.0
        assert train(MAP, keys).summary["data"]["rows"] > 0
    else:
        assert "written-by-hdf5-2.h5:/x: needs a newer HDF5" in refusal(MAP, keys)


def test_a_dataset_that_is_too_new_is_not_passed_over(assert_holds, refusal, tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file["old"], file["new"] = TABLE, TABLE[:2]
        layout = struct.pack("<BBQ", 3, 1, file["new"].id.get_offset())  # version, class, address
    assert path.read_bytes().count(layout) == 1
    path.write_bytes(path.read_bytes().replace(layout, b"\x63" + layout[1:]))
    assert "they are /new (needs a newer HDF5), /old" in refusal(MAP, {"data.source": path})
    assert "a.h5:/new: needs a newer HDF5" in refusal(MAP, {"data.source": f"{path}:/new"})
    assert_holds(f"{path}:/old", TABLE)


def test_matlab_arrays_are_turned_back(assert_holds, refusal, stored, train):
    assert_holds(INPUTS / "matlab-7.3.mat", TABLE)
    cubes = np.random.default_rng(1).integers(0, 99, (12000, 2, 3))
    double = {"MATLAB_class": np.bytes_("double")}
    assert_holds(stored(cubes.T, double, chunks=(3, 1, 700)), cubes.reshape(-1, 6))
    for shape in [(1, 6), (6, 1)]:
        keys = {"data.source": INPUTS / "matlab-7.3.mat",
                "data.label_file": stored(np.arange(6).reshape(shape) % 2, double)}
        assert train(LAYERS, keys).summary["data"]["classes"] == 2
    letters = stored(cubes[0], {"MATLAB_class": np.bytes_("char")})
    assert "is a MATLAB char" in refusal(MAP, {"data.source": letters})


def virtual(path, source, dataset="x", rows=6, fill=None):
    layout = h5py.VirtualLayout((rows, 3), "f8")
    layout[:6] = h5py.VirtualSource(str(source), dataset, (6, 3))
    with h5py.File(path, "w") as file:
        file.create_virtual_dataset("x", layout, fill)
    return path


def test_every_cell_of_a_virtual_dataset_needs_a_source(assert_holds, refusal, stored, tmp_path):
    path, source = tmp_path / "virtual.h5", stored(TABLE)
    for name in (source, "a.h5", "/moved/away/a.h5"):
        assert_holds(virtual(path, name), TABLE)
    assert_holds(virtual(path, source, rows=7, fill=np.nan), TABLE, {"data.missing": "drop"})
    for arguments, cause in [((source, "y"), "has no dataset y"), ((source, "x", 7), "3 of its"),
                             ((INPUTS / "virtual-source-missing.h5",), "gone.h5"),
                             ((".",), "nested deeper")]:
        assert cause in refusal(MAP, {"data.source": virtual(path, *arguments)})


def test_reading_takes_no_lock(assert_holds, refusal, stored, train, tmp_path):
    source = stored(TABLE)
    with h5py.File(tmp_path / "link.h5", "w") as file:
        file["x"] = h5py.ExternalLink("a.h5", "x")
    keys = {"data.source": virtual(tmp_path / "virtual.h5", source)}
    earlier = train(MAP, {"data.source": source})
    with open(source) as data, open(earlier.path) as result:
        for file in (data, result):
            fcntl.flock(file, fcntl.LOCK_EX)
        for path in (source, f"{tmp_path}/link.h5:/x"):
            assert_holds(path, TABLE)
        train(MAP, {"data.source": source, "kohonen.init": earlier.path})
        assert "HDF5_USE_FILE_LOCKING" in refusal(MAP, keys, env={"HDF5_USE_FILE_LOCKING": "TRUE"})
        unlocked = train(MAP, keys, env={"HDF5_USE_FILE_LOCKING": "FALSE"})
    assert unlocked.checksum == earlier.checksum


def test_a_filter_that_is_not_installed_is_named(refusal, stored):
    source = stored(np.zeros((100, 3)), compression="lzf")
    assert "filter 32000 (lzf)" in refusal(MAP, {"data.source": source},
                                           env={"HDF5_PLUGIN_PRELOAD": "::"})


def test_text_labels_are_read_from_arrays(train, stored, written, tmp_path):
    def classes(labels):
        run = train(LAYERS, {"data.source": INPUTS / "inputs.npy", "data.label_file": labels})
        return pnsim("apply", run.path, INPUTS / "inputs.npy").stdout

    assert classes(INPUTS / "text-labels.npy") == classes(written("a.txt", "a\nb\n" * 3))
    words = ["é", "猫 🐈", "b", "é", "b", "b"]
    encoded = np.char.encode(words, "utf-8")
    np.save(tmp_path / "big.npy", np.array(words, ">U3"))
    np.save(tmp_path / "bytes.npy", encoded)
    expected = classes(written("a.txt", "\n".join(words)))
    assert "猫 🐈" in expected
    for labels in (tmp_path / "big.npy", tmp_path / "bytes.npy", stored(encoded),
                   stored(words, name="variable.h5", dtype=h5py.string_dtype())):
        assert classes(labels) == expected


# ---- Rows that pair with something else ----

@pytest.mark.parametrize("rows, place", [
    ("x,y\n1,10\n,\n9,33\n,\n", 2), ("x,y\n,\n1,10\n9,33\n", 1), ("x\ty\n1\t10\n\t\n\n9\t33\n", 2),
    ('x;y\n1;10\n"";""\n"9";"33"\n', 2), ("x\n1\n\n9\n\n", 2)])
def test_apply_stays_in_step_with_an_empty_row(train, written, rows, place):
    source = written("a.csv", "x,y\n1,10\n9,33\n" if "y" in rows else "x\n1\n9\n")
    run = train(MAP, {"data.source": source})
    [message] = messages(pnsim("apply", run.path, written("b.csv", rows), status=2))
    assert f"line {place + 1}, column 1 (x): the value is missing" in message
    expected = pnsim("apply", run.path, source).stdout.splitlines()
    expected.insert(place, "," * expected[0].count(","))
    done = pnsim("apply", run.path, written("b.csv", rows), "--set", "data.missing=drop")
    assert done.stdout.splitlines() == expected


def test_a_label_file_stays_in_step_with_an_empty_row(train, refusal, written):
    keys = {"data.source": written("a.csv", "1,10\n,\n9,33\n4,4\n"), "data.missing": "drop"}
    run = train(LAYERS, keys | {"data.label_file": written("a.txt", "a\nb\nc\na\n")})
    clean = train(LAYERS, {"data.source": written("b.csv", "1,10,a\n9,33,c\n4,4,a\n")})
    assert run.checksum == clean.checksum
    keys["data.label_file"] = written("a.txt", "a\nb\nc\n")
    assert "has 3 labels, but" in refusal(LAYERS, keys)


# ---- The shape of first weights ----

@pytest.fixture
def from_codebook(written):
    return {"data": {"source": written("p.csv", "0,0\n1,0.3\n2.5,1\n0.4,0.8\n2,0.1\n")},
            "kohonen": {"init": INPUTS / "hexagonal.cod"}, "presentations": 50,
            "machine": {"pns": 2}}


def test_a_codebook_gives_its_shape_and_lattice(train, config_file, from_codebook):
    spelt_out = train(from_codebook, {"kohonen.map": [2, 3], "kohonen.lattice": "hexagonal"})
    assert_same(train(from_codebook, ranks=2), spelt_out)
    assert train(from_codebook, {"kohonen.lattice": "rectangular"}).checksum != spelt_out.checksum
    estimate = json.loads(pnsim("estimate", config_file(from_codebook), "--json").stdout)
    assert estimate["network"] == "2x3"


def test_a_sweep_takes_the_codebooks_shape_too(train, config_file, from_codebook, tmp_path):
    path = tmp_path / "study.h5"
    pnsim("sweep", config_file(from_codebook), "--vary", "machine.pns=2,3", "-o", path, ranks=2)
    with h5py.File(path) as file:
        assert file["runs/checksum"].asstr()[()].tolist() == [train(from_codebook).checksum] * 2


def test_a_codebook_in_a_pipe_asks_for_its_lattice(refusal, from_codebook):
    keys = {"kohonen.init": "/dev/stdin", "kohonen.map": [2, 3]}
    codebook = (INPUTS / "hexagonal.cod").read_text()
    assert "set kohonen.lattice" in refusal(from_codebook, keys, input=codebook)


@pytest.mark.parametrize("model, shape", [
    ("kohonen", {"map": [4, 3], "lattice": "hexagonal", "wrap": True}),
    ("backprop", {"hidden": [3, 2]})])
def test_an_earlier_run_gives_its_shape(train, model, shape):
    config = {"model": model, "presentations": 50, "machine": {"pns": 2},
              "data": {"source": INPUTS / "counting-header.csv"}}
    init = {"init": train(config | {model: shape}).path}
    assert_same(train(config | {model: init}, ranks=2), train(config | {model: init | shape}))


def test_a_study_reads_yaml_as_pyyaml_does(written, tmp_path):
    def study(name, variants):
        path = written(f"{name}.yaml", "presentations: 50\nmachine: {pns: 2}\n"
                       f"data: {{source: {INPUTS / 'counting-header.csv'}}}\nstudy: {variants}")
        pnsim("sweep", path, "-o", tmp_path / f"{name}.h5")
        with h5py.File(tmp_path / f"{name}.h5") as file:
            return file["runs/checksum"][()].tolist()

    merged = study("merged", """{<<: {vary: {data.header: [yes]}}, variants: {
        a: {kohonen: &map {map: [2, 2], rate: 0.9}}, b: {kohonen: {<<: *map, rate: Null}}}}""")
    assert merged[0] != merged[1]
    assert merged == study("plain", """{variants: {
        a: {kohonen: {map: [2, 2], rate: 0.9}}, b: {kohonen: {map: [2, 2]}}}}""")
