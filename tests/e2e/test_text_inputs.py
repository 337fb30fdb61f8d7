"""A column of text is one input per value: it acts as those columns of 0 and 1 would."""
import csv
import gzip
import resource

import pytest

from harness import ROOT, SANITIZED, assert_same, messages, pnsim

SOURCE = ROOT / "tests" / "inputs" / "text-inputs.csv"
HEADER, *ROWS = csv.reader(SOURCE.read_text().splitlines())
NAMES = ["size", "colour=red", "colour=green", "colour=blue", "shop=north", "shop=south"]
DATA = {"source": SOURCE, "label": "kind", "scale": "columns"}
COMMON = {"presentations": 120, "machine": {"pns": 2}, "data": DATA}
MAP = COMMON | {"model": "kohonen", "kohonen": {"map": [2, 2]}}
LAYERS = COMMON | {"model": "backprop", "backprop": {"hidden": [3]}}
CATEGORY = {"model": "category", "machine": {"pns": 2}, "data": DATA}


@pytest.fixture
def table(tmp_path):
    def table(name, rows, header=HEADER):
        with open(tmp_path / name, "w", newline="") as file:
            csv.writer(file).writerows([header, *rows] if header else rows)
        return tmp_path / name
    return table


@pytest.fixture
def by_hand(table):
    def by_hand(name, rows):
        return table(name, [[size, *(int(name in (f"colour={colour}", f"shop={shop}"))
                                     for name in NAMES[1:]), kind]
                            for _, size, colour, shop, kind in rows], NAMES + ["kind"])
    return by_hand


def changed(row, column, value):
    rows = [list(cells) for cells in ROWS]
    rows[row][HEADER.index(column)] = value
    return rows


def applied(run, *arguments, **options):
    return pnsim("apply", run.path, *arguments, **options).stdout


@pytest.mark.parametrize("config", [MAP, LAYERS, CATEGORY], ids=lambda config: config["model"])
def test_text_trains_tests_and_applies_as_zeros_and_ones_do(train, table, by_hand, config):
    later = changed(2, "colour", "pink")[:9]
    test = table("test.csv", [row[::-1] for row in later], HEADER[::-1])
    run = train(config, {"data.test": test})
    plain = train(config, {"data.source": by_hand("a.csv", ROWS),
                           "data.test": by_hand("b.csv", later)})
    assert run.checksum == plain.checksum
    assert run.summary["metrics"] == plain.summary["metrics"]
    assert [name.decode() for name in run["data/input_names"]] == NAMES
    assert "column 1 (order) is left out, since its values never repeat" in run.stderr
    done = pnsim("apply", run.path, test)
    assert done.stdout == applied(plain, by_hand("b.csv", later))
    for notices in (run.stderr, done.stderr):
        assert 'never saw the value of column 3 (colour) in 1 row, such as "pink"' in notices


def test_ranks_share_the_values(train):
    run = train(LAYERS, ranks=2)
    assert_same(run, train(LAYERS))
    assert applied(run, SOURCE, ranks=2) == applied(run, SOURCE)


@pytest.mark.parametrize("has_names", [True, False])
def test_rows_without_names_are_matched_by_position(train, table, has_names):
    whole = table("whole.csv", ROWS, None)
    run = train(LAYERS, {"data.source": SOURCE if has_names else whole, "data.label": 5,
                         "data.test": whole})
    expected = applied(train(LAYERS), SOURCE)
    assert applied(run, whole) == expected
    assert applied(run, table("inputs.csv", [row[1:4] for row in ROWS], None)) == expected
    short = table("short.csv", [row[1:3] for row in ROWS], None)
    assert "the 3 columns of inputs" in messages(pnsim("apply", run.path, short, status=2))[0]


def test_an_export_names_the_values_and_starts_a_run(train, by_hand, tmp_path):
    run = train(MAP)
    plain = train(MAP, {"data.source": by_hand("a.csv", ROWS)})
    for name in ("w.csv", "w.npy"):
        pnsim("export", run.path, "-o", tmp_path / name)
    assert (tmp_path / "w.csv").read_text().splitlines()[0] == ",".join(NAMES)
    assert len({train(MAP, {"kohonen.init": init}).checksum
                for init in (tmp_path / "w.csv", tmp_path / "w.npy", run.path, plain.path)}) == 1


def test_a_value_that_only_validation_rows_have_is_no_input(train, table):
    rows = [[row % 7, "common" if row < 8 else f"rare{row}", "a"] for row in range(40)]
    source = table("a.csv", rows, ["x", "word", "kind"])
    run = train(MAP, {"data.source": source, "data.validation": 0.5})
    names = [name.decode() for name in run["data/input_names"]]
    rare = sum(name.startswith("word=rare") for name in names)
    assert 12 <= rare < 20 and f"(word) in {32 - rare} rows" in run.stderr


def test_an_empty_cell_is_missing_unless_its_column_is_left_out(train, refusal, table):
    assert train(LAYERS, {"data.source": table("a.csv", changed(4, "order", ""))}).checksum == \
        train(LAYERS).checksum
    rows = changed(0, "colour", "")
    rows[7][1] = "NA"
    keys = {"data.source": table("b.csv", rows[:7])}
    assert "line 2, column 3 (colour): the value is missing" in refusal(LAYERS, keys)
    keys = {"data.source": table("b.csv", rows)}
    assert train(LAYERS, keys | {"data.missing": "drop"}).checksum == \
        train(LAYERS, {"data.source": table("c.csv", ROWS[1:7] + ROWS[8:])}).checksum
    means = train(LAYERS, keys | {"data.missing": "mean"})["data/input_mean"]
    colours = [row[2] for row in ROWS[1:]]
    assert means[1:4].tolist() == [colours.count(colour) / len(colours)
                                   for colour in ("green", "blue", "red")]


@pytest.mark.parametrize("row", [0, 5, len(ROWS) - 1])
def test_a_typo_among_numbers_is_refused(refusal, table, row):
    message = refusal(LAYERS, {"data.source": table("a.csv", changed(row, "size", "l0"))})
    assert f'line {row + 2}, column 2 (size): "l0" is not a number' in message


@pytest.mark.parametrize("cells, place", [
    (["unknown"] * 30 + ["1", "2", "2"], 'line 2, column 2 (x): "unknown"'),
    (["5 kg", "6.5 kg", "5 kg"], 'line 2, column 2 (x): "5 kg"')])
def test_numbers_are_text_only_if_a_key_says_so(train, refusal, table, cells, place):
    keys = {"data.source": table("a.csv", [[row, cell, "ab"[row % 2]] for row, cell in
                                           enumerate(cells)], ["n", "x", "kind"])}
    assert place in refusal(LAYERS, keys)
    run = train(LAYERS, keys | {"data.text": ["x"]})
    assert run.summary["data"]["inputs"] == 1 + len(set(cells))


def test_a_table_may_hold_nothing_but_text(train, table):
    words = table("a.csv", [row[2:] for row in ROWS], HEADER[2:])
    run = train(LAYERS, {"data.source": words})
    assert run.checksum == train(LAYERS, {"data.ignore": ["size"]}).checksum
    assert applied(run, table("b.csv", [row[2:4] for row in ROWS], None)) == applied(run, SOURCE)


def test_text_is_an_input_where_targets_are_learned(train):
    data = {"source": SOURCE, "targets": ["size"], "ignore": ["order", "shop", "kind"]}
    assert train(LAYERS | {"data": data}).summary["data"]["inputs"] == 3


def test_a_run_of_0_2_0_keeps_its_text_left_out(config_file, tmp_path):
    stored = tmp_path / "sales.h5"
    stored.write_bytes(gzip.decompress((SOURCE.parent / "sales-0.2.0.h5.gz").read_bytes()))
    config = config_file({"data": {"source": SOURCE.parent / "sales.csv"}})
    assert "5c897f49240fa2da" in pnsim("run", config, "-o", stored, "--resume").stdout
    assert len(pnsim("apply", stored, SOURCE.parent / "sales.csv").stdout.splitlines()) == 9


def test_the_label_is_not_guessed_among_several_texts(train, refusal):
    unlabelled = MAP | {"data": {"source": SOURCE}}
    assert "name the class column in data.label" in refusal(unlabelled)
    data = train(unlabelled, {"data.text": ["colour", "shop", "kind"],
                              "data.ignore": ["order"]}).summary["data"]
    assert (data["inputs"], data.get("classes", 0)) == (8, 0)


def test_very_many_values_take_no_memory(train, refusal, table):
    def limit():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))

    rows = [[f"id{row}", row % 9, "ab"[row % 2]] for row in range(50000)]
    header = ["name", "x", "kind"]
    run = train(MAP, {"data.source": table("a.csv", rows, header)}, preexec_fn=limit)
    assert run.summary["data"]["inputs"] == 1 and "(name) is left out" in run.stderr
    message = refusal(MAP, {"data.source": table("b.csv", rows[:1] + rows, header)},
                      preexec_fn=limit)
    assert "column 1 (name): has more than 1000 different values" in message


def test_a_study_of_0_2_0_keeps_its_text_left_out(tmp_path):
    folder = ROOT / "tests" / "stored" / "2" / "text"
    study = tmp_path / "study.h5"
    study.write_bytes(gzip.decompress((folder / "study.h5.gz").read_bytes()))
    done = pnsim("sweep", folder / "study.yaml", "-o", study, "--resume")
    assert "0 of 1 runs to go" in done.stderr
