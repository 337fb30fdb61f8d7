"""Balanced accuracy and R², as metrics and targets, and networks that answer one class only."""
import csv
import io
import random

import h5py
import numpy as np
import pytest

from harness import Result, assert_same, messages, pnsim
from interruptions import checkpoint

SECTIONS = {"kohonen": {"map": [4, 4]}, "backprop": {"hidden": [5], "epsilon": 0}, "category": {}}
each_model = pytest.mark.parametrize("model", SECTIONS)


def write_table(path, rows, heading="x,y,class"):
    path.write_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]) + "\n")


def blobs(sizes, seed):
    dice = random.Random(seed)
    return [[dice.gauss(place, 0.35), dice.gauss(place % 2, 0.35), name]
            for place, (name, count) in enumerate(sizes.items()) for _ in range(count)]


@pytest.fixture
def tables(tmp_path):
    """The test rows lack one class, and have two that training never sees."""
    found = {"train": blobs({"a": 120, "b": 40, "c": 12}, 1),
             "validation": blobs({"a": 40, "b": 15, "c": 6}, 2),
             "test": blobs({"a": 30, "b": 9, "new": 3, "newer": 2}, 3)}
    for name, rows in found.items():
        write_table(tmp_path / f"{name}.csv", rows)
    return found


def config_of(model, **keys):
    return {"model": model, "presentations": 2000, "machine": {"pns": 4},
            "data": {"source": "train.csv", "label": "class", "validation": "validation.csv",
                     "test": "test.csv"},
            model: {**SECTIONS[model], **keys}}


def printed_rows(*arguments):
    return list(csv.DictReader(io.StringIO(pnsim(*arguments).stdout)))


@each_model
def test_balanced_accuracy_is_the_mean_recall_of_the_classes_that_occur(
        train, tmp_path, tables, model):
    result = train(config_of(model))
    metrics = result.summary["metrics"]
    for name, rows in tables.items():
        answers = printed_rows("apply", result.path, tmp_path / f"{name}.csv")
        labels = np.array([row[-1] for row in rows])
        right = np.array([answer["class"] == label
                          and answer.get("verdict", "identified") == "identified"
                          for answer, label in zip(answers, labels, strict=True)])
        figures = metrics.get(name, metrics)
        assert figures["accuracy"] == right.mean()
        assert figures["balanced_accuracy"] == pytest.approx(
            np.mean([right[labels == label].mean() for label in set(labels)]), rel=1e-12)
        assert "r2" not in figures
    assert "training row" not in result.stderr


@each_model
def test_a_run_stops_at_a_balanced_accuracy_on_any_ranks(train, tables, model):
    curve = train(config_of(model, stop={"every": 20}))["curve/balanced_accuracy"]
    first = int(curve.argmax())
    assert first > 0
    config = config_of(model, stop={"every": 20, "balanced_accuracy": curve[first]})
    stopped = train(config)
    summary = stopped.summary
    assert (summary["stop"]["outcome"], summary["status"]) == ("reached", "converged")
    assert summary["metrics"]["validation"]["balanced_accuracy"] == curve[first]
    assert list(stopped["curve/presentations"]) == list(range(20, summary["presentations"] + 1, 20))
    assert list(stopped["curve/balanced_accuracy"][:-1] < curve[first]) == \
        [True] * (summary["presentations"] // 20 - 1)
    assert_same(stopped, train(config, ranks=3))


def test_classes_too_many_for_a_matrix_have_a_balanced_accuracy(train, tmp_path):
    rows = [[number % 40, number // 40, f"c{number}"] for number in range(1100)]
    write_table(tmp_path / "train.csv", rows + rows[:1] * 100)
    result = train({"presentations": 10, "kohonen": {"map": [1, 1]},
                    "data": {"source": "train.csv", "label": "class"}})
    metrics = result.summary["metrics"]
    assert (metrics["accuracy"], metrics["balanced_accuracy"]) == (101 / 1200, 1 / 1100)


def test_rows_without_classes_refuse_a_balanced_target(refusal):
    assert "kohonen.stop.balanced_accuracy: the training rows have no classes" in refusal(
        {"data": {"source": "square"}, "kohonen": {"stop": {"balanced_accuracy": 0.5}}})


def test_a_category_network_that_converges_short_of_its_target_misses_it(train, tables):
    plain = train(config_of("category"))
    missed = train(config_of("category", stop={"accuracy": 1, "rows": "test", "every": 50}))
    summary = missed.summary
    assert (summary["status"], summary["stop"]["outcome"]) == ("finished", "missed")
    assert plain.summary["presentations"] == missed["curve/presentations"][-1] < 3000
    assert summary["cost"] == plain.summary["cost"]
    assert np.array_equal(missed["weights/thresholds"], plain["weights/thresholds"])


def test_wires_are_laid_for_the_network_that_meets_the_target(train):
    config = {"model": "category", "data": {"source": "characters"},
              "machine": {"pns": 4, "clock_mhz": 2000, "wire_ns_per_mm": 20,
                          "on_chip": {"topology": "mesh"}}}
    stopped = train(config, {"category.stop.accuracy": 0.2, "category.stop.every": 10}).summary
    assert stopped["stop"]["outcome"] == "reached"
    assert 2 * stopped["metrics"]["prototypes"] < train(config).summary["metrics"]["prototypes"]
    short = train(config, {"presentations": stopped["presentations"]}).summary
    assert stopped["cost"] == short["cost"]


@each_model
def test_a_study_reads_a_balanced_target_off_its_curves(
        train, config_file, tmp_path, tables, model):
    study, config = tmp_path / "study.h5", config_of(model, stop={"every": 40})
    pnsim("sweep", config_file(config), "-o", study, "--seeds", 1)
    [row] = printed_rows("show", study, "--target", "validation.balanced_accuracy>=55%", "--csv",
                         "--where", "validation.balanced_accuracy >= 55%")
    stopped = train(config, {f"{model}.stop.balanced_accuracy": "55%"}).summary
    assert float(row["presentations"]) == stopped["presentations"] < 3000
    assert float(row["cost.cycles"]) == stopped["cost"]["cycles"]
    assert "expected a value" in messages(
        pnsim("show", study, "--target", "balanced_accuracy=55", status=2))[0]


def test_a_curve_without_balanced_accuracy_resumes(train, config_file, tmp_path, tables):
    config, older = config_file(config_of("category", stop={"every": 9})), tmp_path / "older.h5"
    checkpoint(config, older, saves=3)
    with h5py.File(older, "r+") as file:
        lacking = len(file["curve/balanced_accuracy"])
        del file["curve/balanced_accuracy"]
    pnsim("run", config, "-o", older, "--resume")
    resumed, unbroken = Result(older), train(config)
    assert resumed.summary["metrics"] == unbroken.summary["metrics"]
    assert np.isnan(resumed["curve/balanced_accuracy"][:lacking]).all()
    assert list(resumed["curve/balanced_accuracy"][lacking:]) == \
        list(unbroken["curve/balanced_accuracy"][lacking:])


def test_r2_is_the_mean_over_the_outputs_that_vary(train, tmp_path):
    dice = np.random.default_rng(1)
    tables = {}
    for name in "train", "test":
        x, y, noise = dice.random((3, 80))
        tables[name] = np.column_stack([x, y, 5000 + 300 * x, y + noise, np.full(80, 7.3)])
        write_table(tmp_path / f"{name}.csv", tables[name], "x,y,p,q,constant")
    result = train({"model": "backprop", "presentations": 3000, "backprop": {"hidden": [4]},
                    "data": {"source": "train.csv", "test": "test.csv",
                             "targets": ["p", "q", "constant"]}})
    metrics = result.summary["metrics"]
    for name, table in tables.items():
        answers = printed_rows("apply", result.path, tmp_path / f"{name}.csv")
        outputs = np.array([[float(row["p"]), float(row["q"])] for row in answers])
        targets = table[:, 2:4]
        each = 1 - ((outputs - targets) ** 2).mean(axis=0) / targets.var(axis=0)
        assert metrics.get(name, metrics)["r2"] == pytest.approx(each.mean(), abs=1e-4)
    assert "balanced_accuracy" not in metrics


APART = [[0.1 * row, 0.3 * (row % 3), "b" if row == 5 else "a"] for row in range(12)]
ALIKE = [[row % 2, row % 2, "b" if row < 2 else "a"] for row in range(12)]
CROWDED = [[row % 2 + 0.001 * row, row % 2, label] for row, (*_, label) in enumerate(APART)]
CLOSE = [[0, 0.001, "b"], [0, 0.002, "a"], *([row % 5, row // 5, "a"] for row in range(20))]


@pytest.mark.parametrize("model, rows, keys, words", [
    ("kohonen", APART, {"kohonen.map": [1, 2]}, "a larger kohonen.map"),
    ("kohonen", CLOSE, {"kohonen.map": [8, 8]}, "the commonest at every node"),
    ("kohonen", ALIKE, {}, "have the same inputs"),
    ("kohonen", CROWDED, {"presentations": 1, "kohonen.rule": "bubble", "kohonen.rate": 0.01},
     "has not spread"),
    ("category", APART, {"category.prototypes_per_pn": 1}, 'but "a", because the array is full'),
    ("category", APART, {"presentations": 1}, "before it converged"),
    ("category", ALIKE, {}, "no training row, because rows of different classes have the same"),
    ("category", [[0, 1, "a"], [1, 0, "b"]],
     {"category.threshold": 1, "category.inputs": "bipolar"}, "because prototypes do not fire")])
def test_a_network_that_answers_one_class_says_why(train, tmp_path, model, rows, keys, words):
    write_table(tmp_path / "train.csv", rows)
    result = train({"model": model, "presentations": 600, "machine": {"pns": 1},
                    "data": {"source": "train.csv", "label": "class"}, model: SECTIONS[model]},
                   keys)
    [notice] = [line for line in result.stderr.splitlines() if "training row" in line]
    assert words in notice
