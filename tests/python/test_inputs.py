"""However the same rows are held, they give one result; bad ones give one message."""
from fractions import Fraction

import numpy as np
import pandas
import pytest
from conftest import CONFIGS, MAP, command
from numpy.testing import assert_array_equal

import harness
import pnsim

FORMS = {
    **{kind: lambda rows, kind=kind: rows.astype(kind)
       for kind in ("u1", "i1", ">i2", "u4", "i8", "f2", ">f4", "g", "O")},
    "fortran": np.asfortranarray,
    "backwards": lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda rows: np.repeat(np.repeat(rows, 2, 0), 3, 1)[::2, ::3],
    "unaligned": lambda rows: np.frombuffer(b" " + rows.tobytes(), offset=1).reshape(rows.shape),
    "three axes": lambda rows: rows[:, None, :],
    "lists": np.ndarray.tolist,
    "records": lambda rows: np.rec.fromarrays(rows.T, formats="u1,f4,i8"),
    "masked": np.ma.array,
    "frame": lambda rows: pandas.DataFrame(rows).astype({0: "Int64", 1: "f4", 2: "category"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_rows_gives_one_result(rows, trained, form):
    given = FORMS[form](rows)
    assert pnsim.run(MAP, data=given).checksum == trained.checksum


@pytest.mark.parametrize("names", [[7, -1, 2**53 + 1], [2**53, 2**53 + 1, 0], ["1", "2", "3"],
                                   ["007", "é", "class"], [1.0, 2.5, -3.0],
                                   ["1.0", "1", "2E1"], [2**64 - 1, 2**64 - 2, 2**63]], ids=str)
def test_labels_come_back_as_they_were_given(rows, names):
    labels = names * 20
    result = pnsim.run(CONFIGS["category"], data=rows, labels=labels, test=(rows[:9], labels[:9]))
    assert result.summary["metrics"]["test"]["accuracy"] == 1
    assert result.apply(rows)["class"].tolist() == labels


@pytest.mark.filterwarnings("ignore::pnsim.Notice")
def test_targets_are_columns_or_an_array(frame, rows):
    config = CONFIGS["backprop"]
    named = pnsim.run(config, data=frame.iloc[:, :3], targets="y", validation=frame[:9])
    apart = pnsim.run(config, data=frame[["x", "größe"]], targets=frame["y"],
                      validation=(frame[["größe", "x"]][:9], rows[:9, 1]))
    assert named.checksum == apart.checksum
    assert named.summary["metrics"] == apart.summary["metrics"]


@pytest.mark.parametrize("names", [None, ["x", "y", "z"]])
def test_targets_and_columns_pair_by_name(rows, names):
    table, order = pandas.DataFrame(rows, columns=names), [2, 0, 1]
    for data, test in ((rows, rows), (table, rows), (table, table.iloc[:, order])):
        result = pnsim.run(CONFIGS["backprop"], data=data, targets=table**2,
                           test=(test, table.iloc[:, order]**2))
        metrics = result.summary["metrics"]
        assert metrics["test"]["rms_error"] == metrics["rms_error"]
        assert_array_equal(result.apply(test), result.apply(rows))


@pytest.mark.parametrize("name", [0, 3, "no", "1e3", "null", "a: b, c", "a\x85\x7f\u2028b"],
                         ids=repr)
def test_a_column_is_found_by_any_name(rows, name):
    table = pandas.DataFrame(rows, columns=[1, 2, 4])
    table[name] = ["1", "2", "3"] * 20
    result = pnsim.run(CONFIGS["category"], data=table, labels=name)
    assert result.apply(table)["class"].tolist() == list(table[name])


def test_targets_are_named_by_any_sequence(frame):
    for names in (("x", "y"), frame.columns[:2]):
        result = pnsim.run(CONFIGS["backprop"], data=frame.iloc[:, :3], targets=names)
        assert result.apply(frame).dtype.names == ("x", "y")


@pytest.mark.parametrize("labels", [
    ["a", pandas.NA], ["a", pandas.NaT], ["a", np.float32("nan")], [1, pandas.NA],
    pandas.array(["a", None], "string"), pandas.Index(["a", None], "string"),
    np.array(["2020-01-01", "NaT"], "M8[D]")], ids=lambda labels: "")
def test_a_missing_label_is_no_class(labels):
    with pytest.raises(pnsim.InvalidError, match="row 2: the label is missing"):
        pnsim.run(CONFIGS["category"], data=[[1], [2]], labels=labels)


def test_missing_values_follow_the_config(rows):
    gaps = rows.copy()
    gaps[4, 1] = np.nan
    expected = pnsim.run(MAP, data=np.delete(rows, 4, 0)).checksum
    for given in (gaps, np.ma.array(rows.astype(int), mask=np.isnan(gaps)),
                  pandas.DataFrame(gaps).astype("Int64")):
        with pytest.raises(pnsim.InvalidError, match="^memory:data, row 5, column 2.* missing"):
            pnsim.run(MAP, data=given)
        with pytest.warns(pnsim.Notice, match="dropped 1 row") as heard:
            result = pnsim.run(MAP, data=given, set={"data.missing": "drop"})
        assert result.checksum == expected and heard[0].filename == __file__
    with pytest.warns(pnsim.Notice):
        assert_array_equal(np.isnan(result.apply(gaps)["winner"]), np.arange(60) == 4)


@pytest.mark.parametrize("arguments, message", [
    (dict(data=[[1, 2], [3]]), "rows differ in length"),
    (dict(data=np.zeros((0, 3))), "has no rows"),
    (dict(data=np.zeros((3, 0))), "has no columns"),
    (dict(data=3.5), "expected rows of values, not float"),
    (dict(data=[[1j, 2]]), "complex"),
    (dict(data=[[1, 2], [3, "?"]]), r"row 2: '\?' is in a column of numbers"),
    (dict(data=[[1], [2]], labels=[1]), "has 1 labels, but memory:data has 2 rows"),
    (dict(data=[[1], [2]], labels=["a\0b", "a\0c"]), "zero character"),
    (dict(data=[[1], [2]], labels=[b"\xff", b"a"]), "not UTF-8"),
    (dict(data=[[1], [2]], targets=[1]), "has 2 rows, but its targets have 1"),
    (dict(data=[[1, 2], [2, 3]], test=[[1]]), "memory:test: has 1 columns of inputs"),
    (dict(data=pandas.DataFrame({"x": [1, 2]}), test=pandas.DataFrame({"x": ["a", "b"]})),
     r"column 1 \(x\): holds text"),
    (dict(set={"seed": object()}), "a config holds numbers"),
    (dict(set={"kohonen.map": {3, 4}}), "a config holds numbers"),
    (dict(set=["seed=2"]), "set: expected a dict of keys, not list"),
    (dict(data=[{"x": 1}, {"x": 2}]), "a cell holds several values"),
    (dict(resume=True), "resume needs the output"),
], ids=lambda value: value if isinstance(value, str) else "")
@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
def test_bad_input_is_named(arguments, message):
    with pytest.raises(pnsim.InvalidError, match=message):
        pnsim.run(MAP, **arguments)


def test_bad_rows_to_apply_are_named(trained):
    with pytest.raises(pnsim.InvalidError, match="expected rows of values"):
        trained.apply(None)
    with pytest.raises(pnsim.InvalidError, match="2 columns of inputs, but the network takes 3"):
        trained.apply([[1, 2]])


def test_an_exception_has_the_commands_message():
    config = {"kohonen": {"mapp": [2, 2]}}
    [message] = harness.messages(command("run", config, "-o", "run.h5", status=2))
    for given, place in (("config.yaml", "config.yaml:1"), (config, "the config")):
        for function in (pnsim.run, pnsim.sweep, pnsim.estimate):
            with pytest.raises(ValueError) as raised:
                function(given)
            assert f"pnsim: {raised.value}" == message.replace("config.yaml:1", place)


def test_a_config_takes_numpy_values_and_schedules(rows):
    plain = {**MAP, "kohonen": {"map": [4, 5], "rate": {0: 0.5, 100: 0.05}}}
    fancy = {**MAP, "kohonen.map": np.array([4, 5]), "seed": np.int8(1),
             "kohonen": {"rate": {np.int64(0): np.float32(0.5), 100: Fraction(1, 20)}}}
    assert pnsim.run(plain, data=rows).checksum == pnsim.run(fancy, data=rows).checksum


def test_a_frames_text_gives_the_inputs_that_its_file_does():
    path = harness.ROOT / "tests" / "inputs" / "text-inputs.csv"
    frame = pandas.read_csv(path).astype({"shop": "category"})
    config = {"model": "backprop", "presentations": 100}
    with pytest.warns(Warning) as notices:
        from_file = pnsim.run(config, data=path, labels="kind")
        result = pnsim.run(config, data=frame.drop(columns="kind"), labels=frame["kind"])
    assert sum("(order) is left out" in str(notice.message) for notice in notices) == 2
    assert result.summary["data"]["inputs"] == 6 and result.checksum == from_file.checksum
    assert_array_equal(result.apply(frame[["shop", "size", "colour"]]), from_file.apply(path))
