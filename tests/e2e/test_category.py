"""Category learning as its users meet it."""
import csv

import numpy as np
import pytest

from harness import CONFIGS, assert_same, pnsim

CHARACTERS = CONFIGS / "category-characters.yaml"


@pytest.fixture
def table(tmp_path):
    """table(rows, labels, **category) writes a data file and gives the thesis's config."""
    def table(rows, labels, name="rows.csv", **category):
        lines = [",".join(f"x{column}" for column in range(len(rows[0]))) + ",kind"]
        lines += [",".join(map(str, [*row, label])) for row, label in zip(rows, labels)]
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return {"model": "category", "category": category, "machine": {"pns": 5},
                "data": {"source": tmp_path / name, "label": "kind", "order": "sequential",
                         "scale": "none"}}
    return table


def scattered(count, inputs=6, classes=3):
    random = np.random.default_rng(count)
    return random.random((count, inputs)), [f"c{n}" for n in random.integers(classes, size=count)]


@pytest.mark.parametrize("keys", [{}, {"category.format": "float"}, {"category.inputs": "bipolar"}],
                         ids=["8 bits", "float", "bipolar"])
def test_all_the_characters_are_learned(train, keys):
    result = train(CHARACTERS, keys)
    summary = result.summary
    metrics = summary["metrics"]
    assert summary["status"] == "converged" and summary["presentations"] % 286 == 0
    assert (metrics["accuracy"], metrics["unidentified"], metrics["confused"]) == (1, 0, 0)
    assert list(metrics["prototypes_per_class"]) == list("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    assert (list(metrics["prototypes_per_class"].values())
            == np.bincount(result["weights/classes"]).tolist())
    assert metrics["prototypes"] == len(result["weights/prototypes"]) < 286


def test_length_and_threshold_choose_the_same_prototypes_in_float(train, table):
    by_threshold, by_length = (train(table(*scattered(200), format="float", adjust=adjust))
                               for adjust in ("threshold", "length"))
    for name in ("weights/prototypes", "weights/classes"):
        assert np.array_equal(by_threshold[name], by_length[name])
    thresholds = by_threshold["weights/thresholds"].astype(float)
    assert len(set(thresholds)) > 100
    products = by_length["weights/factors"] * thresholds
    assert np.all((products <= 1) & (products > 1 - 2e-7))


def test_a_first_factor_is_not_rounded_to_a_whole_sum(train, table):
    """The second row's sum is 1 of 3, which passes 0.3 but not a threshold rounded to 1."""
    config = table([[1, 1, 1], [1, 1, 0]], "aa", inputs="bipolar", adjust="length", threshold=0.3)
    assert train(config)["weights/factors"].tolist() == [int(2 ** 32 / 0.3)]


@pytest.mark.parametrize("category, ranks", [
    ({"format": "U0.4", "adjust": "length"}, 3),
    ({"format": "float", "prototypes_per_pn": 30}, 2),
    ({"format": "U0.16"}, 7),
], ids=["length", "full", "idle ranks"])
def test_ranks_change_nothing(train, table, category, ranks):
    config = table(*scattered(300), **category)
    assert_same(train(config), train(config, ranks=ranks))


def test_four_bits_end_with_rows_unidentified_and_no_prototype_twice(train):
    result = train(CHARACTERS, {"category.format": "U0.4"})
    summary = result.summary
    assert summary["status"] == "converged"
    unidentified = summary["metrics"]["unidentified"]
    assert unidentified > 0 and summary["metrics"]["accuracy"] == (286 - unidentified) / 286
    assert f"do not fire even their own prototype: {unidentified};" in result.stderr
    stored = np.column_stack([result["weights/prototypes"], result["weights/classes"]])
    assert len(np.unique(stored, axis=0)) == len(stored)


def test_identical_rows_with_different_labels_are_reported_with_their_lines(train, table):
    result = train(table([[1, 0], [0, 1], [3, 3], [0, 1]], "abcd"), ranks=2)
    summary = result.summary
    assert summary["status"] == "converged"
    assert (summary["metrics"]["conflicting_rows"], summary["metrics"]["accuracy"]) == (2, 0.5)
    assert result.stderr.count("lines 3 and 5 have the same inputs") == 1
    assert '"b" and "d"' in result.stderr


def test_a_full_array_keeps_what_it_learned_and_says_so(train, table):
    result = train(table(np.eye(13), "abcdefghijklm", prototypes_per_pn=2))
    metrics = result.summary["metrics"]
    assert (metrics["prototypes"], metrics["capacity"], metrics["rows_without_room"]) == (10, 10, 3)
    assert (metrics["accuracy"], metrics["unidentified"]) == (10 / 13, 3)
    assert "the array is full (prototypes: 10; rows that found no room: 3)" in result.stderr


def test_an_array_that_is_just_large_enough_is_not_called_full(train, table):
    result = train(table(np.eye(10), "abcdefghij", prototypes_per_pn=2))
    assert result.summary["metrics"]["rows_without_room"] == 0 and "full" not in result.stderr


@pytest.mark.parametrize("on, bits", [(1, 1), (2, 2), (4, 3), (5, 4), (55, 7), (144, 9)])
def test_binary_rows_give_the_bits_of_section_6_1(train, table, on, bits):
    metrics = train(table([[0] * 144 + [1], [1] * on + [0] * (145 - on)], "ab")).summary["metrics"]
    assert (metrics["most_inputs_on"], metrics["bits_needed"]) == (on, bits)


def test_held_out_rows_get_a_class_and_a_verdict(train, table):
    rows = [[9, 1, 0], [0, 0, 1], [1, 1, 0], [1, 9, 0], [0, 5, 1]]
    held_out = table(rows, ["a", "a", "a", "a", "unseen"], name="test.csv")["data"]["source"]
    result = train(table([[1, 0, 0], [0, 1, 0]], "ab", threshold=0.6), {"data.test": held_out})
    assert result.summary["metrics"]["test"] == {
        "accuracy": 0.2, "balanced_accuracy": 0.125, "best_guess_accuracy": 0.6,
        "misclassified": 2, "unidentified": 1, "confused": 1}
    printed = csv.DictReader(pnsim("apply", result.path, held_out).stdout.splitlines())
    assert [(row["class"], row["verdict"]) for row in printed] == [
        ("a", "identified"), ("a", "unidentified"), ("a", "confused"), ("b", "identified"),
        ("b", "identified")]


@pytest.mark.parametrize("number_format", ["float", "Q0.7"])
def test_a_best_guess_is_the_nearest_prototype_and_a_firing_one_first(train, table, number_format):
    (rows, labels), (tested, truth) = scattered(150), scattered(1100)
    held_out = table(tested - 0.8, truth, name="test.csv")["data"]["source"]
    config = table(rows - 0.5, labels, format=number_format)
    result = train(config, {"data.test": held_out}, ranks=3)
    units = (tested - 0.8) / np.linalg.norm(tested - 0.8, axis=1, keepdims=True)
    if number_format != "float":
        units = np.minimum(np.floor(units * 128 + 0.5), 127)
    sums = units @ result["weights/prototypes"].T
    fires = sums > result["weights/thresholds"]
    nearest = np.where(fires | ~fires.any(1, keepdims=True), sums, -np.inf).argmax(1)
    assert (nearest != sums.argmax(1)).any()
    guesses = result["data/class_names"].astype(str)[result["weights/classes"][nearest]]
    printed = list(csv.DictReader(pnsim("apply", result.path, held_out).stdout.splitlines()))
    assert [row["class"] for row in printed] == guesses.tolist()
    assert {row["verdict"] for row in printed} == {"identified", "unidentified", "confused"}
    assert result.summary["metrics"]["test"]["best_guess_accuracy"] == np.mean(guesses == truth)


def test_an_empty_network_guesses_nothing(train, table):
    config = table([[1, 0], [0, 1]], "ab")
    result = train(config, {"presentations": 0})
    assert result.summary["metrics"]["best_guess_accuracy"] == 0
    assert pnsim("apply", result.path, config["data"]["source"]).stdout.split()[1:] == [
        ",unidentified"] * 2


def test_per_node_gives_every_prototype_a_pn(train, table):
    summary = train(table(*scattered(40)), {"machine.pns": "per-node"}).summary
    assert summary["machine"]["pns"] == 40
    assert "bits_needed" not in summary["metrics"]


@pytest.mark.parametrize("rows, keys, words", [
    ([[1, 0], [0, 0]], {}, "rows.csv, line 3"),
    ([[1, 0], [0, -1]], {}, "rows.csv, line 3"),
    ([[1, 0], [0, 2]], {"category.inputs": "bipolar"}, "rows.csv, line 3"),
    ([[1, 0], [0, 1]], {"category.inputs": "bipolar", "data.scale": "fit"}, "data.scale"),
    ([[1, 0], [0, 1]], {"category.adjust": "length", "category.threshold": 0},
     "category.threshold"),
], ids=["zero row", "negative", "not binary", "rescaled", "division by zero"])
def test_what_makes_no_sense_is_refused(refusal, table, rows, keys, words):
    assert words in refusal(table(rows, "ab"), keys)


@pytest.mark.parametrize("ranks", [1, 2])
def test_wires_are_laid_for_the_memory_that_the_trained_network_needs(train, ranks):
    config = {"model": "category", "data": {"source": "characters"},
              "machine": {"pns": 4, "clock_mhz": 2000, "wire_ns_per_mm": 20,
                          "on_chip": {"topology": "mesh"}}}
    grown = train(config, ranks=ranks).summary
    prototypes = -(-grown["metrics"]["prototypes"] // 4)
    bits = 144 * 8 + 16 + 5  # the weights, a threshold and a class
    fixed = train(config, {"machine.memory_bytes": -(-prototypes * bits // 8)}).summary
    assert grown["cost"] == fixed["cost"]


@pytest.mark.slow
def test_many_rows_get_the_answers_of_few(train, tmp_path):
    """Many rows pass through a sieve, which a check during training must not leave stale."""
    random = np.random.default_rng(1)
    labels = random.integers(3000, size=24_000)
    places = random.normal(size=(3000, 20))[labels] + random.normal(0, 0.4, (len(labels), 20))
    rows = (places @ random.normal(size=(20, 130))).astype(np.float32)
    for name, values in ("rows", rows), ("few", rows[:2000]), ("labels", labels):
        np.save(tmp_path / f"{name}.npy", values)
    config = {"model": "category", "presentations": len(rows), "machine": {"pns": 2},
              "data": {"source": tmp_path / "rows.npy", "label_file": tmp_path / "labels.npy"}}
    result = train(config)
    checked = train(config, {"record.evaluate_every": len(rows) // 2}, ranks=2)
    assert checked.summary["metrics"] == result.summary["metrics"]
    many, few = (pnsim("apply", result.path, tmp_path / f"{name}.npy").stdout.splitlines()
                 for name in ("rows", "few"))
    assert many[:len(few)] == few and len({line.split(",")[1] for line in few[1:]}) == 3
