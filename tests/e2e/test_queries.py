"""Queries on a study, on estimates and on prices; `estimate --vary`; and ranges."""
import csv
import io
import json
import math
import random
import shutil

import h5py
import pytest

import query_model as model
from harness import CONFIGS, ROOT, messages, pnsim

# A memory of 900 bytes fails on 2 PNs, a chip of 16 cannot be built, and some seeds miss the
# target. Variants that share a training tie in its figures.
AXES = {"backprop.rate": [0.01, 0.25, 0.5], "machine.pns": [2, 4, 8, 16],
        "backprop.propagation": ["exact", "sign"], "machine.prefetch": [True, False]}
STUDY = {"model": "backprop", "presentations": 450, "data": {"source": "arm", "scale": "none"},
         "backprop": {"hidden": [6], "epsilon": 0.5, "activation": "sigmoid", "loss": "squared"},
         "machine": {"memory_bytes": 900, "reticle_mm2": 0.2},
         "study": {"seeds": 3, "vary": AXES}}
SHORT = {"cost.joules": "joules", "cost.cycles": "cycles", "cost.area_mm2": "area_mm2",
         "metrics.rms_error": "rms_error", "backprop.rate": "rate", "machine.pns": "pns",
         "backprop.propagation": "propagation"}
FIGURES = [*model.TOTALS, *model.OTHERS[:-1], "energy_delay"]
BAND = CONFIGS / "lwta-band.yaml"


def table(*words, **options):
    return list(csv.DictReader(io.StringIO(pnsim(*words, "--csv", **options).stdout)))


def refused(*words):
    [message] = messages(pnsim(*words, status=2))
    return message


def spelled(dice, name):
    return dice.choice([name, SHORT.get(name, name)])


def random_condition(dice, variants, depth=0):
    """A condition for the model, its text, and how tightly that text binds."""
    head = dice.choice(["and", "or", "not"]) if dice.random() < 0.6 - 0.2 * depth else None
    if head:
        strength = ["or", "and", "not"].index(head)
        parts = [random_condition(dice, variants, depth + 1) for _ in range(1 + (head != "not"))]
        texts = [text if binds >= strength else f"({text})" for _, text, binds in parts]
        text = f"not {texts[0]}" if head == "not" else f" {head} ".join(texts)
        return (head, *(part for part, _, _ in parts)), text, strength
    name = dice.choice([*FIGURES, *AXES])
    values = AXES.get(name) or [row[name] for row in variants if row[name] not in (None, math.inf)]
    value = dice.choice(values)
    is_text = isinstance(value, (str, bool))
    value = str(value).lower() if is_text else float(value)
    head = dice.choice(["=", "==", "!="] if is_text else list(model.COMPARISONS))
    return (head, name, value), dice.choice(["", " "]).join(
        [spelled(dice, name), head, str(value)]), 3


def random_goals(dice, count):
    goals, texts = [], []
    for name in dice.sample(FIGURES, count):
        ending = dice.choice(["", "", ":min", ":max"])
        high_is_best = ending == ":max" or (not ending and name == "cost.pn_utilisation")
        goals.append((name, -1 if high_is_best else 1))
        texts.append(spelled(dice, name) + ending)
    return goals, ",".join(texts)


def random_query(dice, variants):
    query, words = {"where": []}, ["--columns", "joules"]
    for _ in range(dice.choice([0, 1, 1, 2])):
        condition, text, _ = random_condition(dice, variants)
        query["where"].append(condition)
        words += ["--where", text]
    for option, counts in ("sort", [0, 1, 1, 2]), ("pareto", [0, 0, 0, 2, 3, 4]):
        query[option], text = random_goals(dice, dice.choice(counts))
        words += [f"--{option}", text] if text else []
    if query["sort"] and dice.random() < 0.5:
        query["best_over"] = dice.sample(list(AXES), dice.choice([1, 1, 2]))
        words += ["--best-over", ",".join(spelled(dice, key) for key in query["best_over"])]
    if dice.random() < 0.3:
        query["top"] = dice.randint(1, 12)
        words += ["--top", query["top"]]
    return query, words


def check_random_queries(study, variants):
    sizes = set()
    for seed in range(80):
        query, words = random_query(random.Random(seed), variants)
        expected = [row["variant"] for row in model.answer(variants, **query)]
        assert [row["variant"] for row in table("show", study, *words)] == expected, words
        sizes.add(len(expected))
    assert 0 in sizes and len(sizes) > 10


def check_medians_and_problems(study, variants):
    rows = table("show", study, "--where", "index >= 0")
    assert {row["problem"].split(":")[0] for row in rows} == {
        "", "failed", "cannot be built", "missed the stop target"}
    assert {row["converged"] for row in rows} >= {"", "1", "2", "3"}
    for row, expected in zip(rows, variants, strict=True):
        assert bool(row["problem"]) == expected["problem"]
        for name in FIGURES:
            assert (float(row[name]) if row[name] else None) == (
                None if expected[name] == math.inf else expected[name])
    plain = json.loads(pnsim("show", study, "--json").stdout)
    assert plain == json.loads(pnsim("show", study, "--json", "--where", "index >= 0").stdout)
    for row, statistics in zip(rows, plain, strict=True):
        cause = statistics.get("machine", {}).get("cannot_be_built", "")
        assert cause == row["machine.cannot_be_built"]
    with h5py.File(study) as file:
        for front in file["variants/pareto"].values():
            assert not any(row["problem"] and is_on for row, is_on in zip(rows, front[()]))


def check_a_winner_with_a_problem_says_so(study):
    words = ["show", study, "--where", "cannot_be_built", "--sort", "cycles", "--top", 1,
             "--columns", "cycles"]
    done = pnsim(*words)
    assert "ranked last" in done.stderr and "! cannot be built: a chip of" in done.stdout
    assert done.stdout.splitlines()[0].split()[-4:] == ["cycles", "converged", "runs", "failed"]
    assert json.loads(pnsim(*words, "--json").stdout)[0]["problem"].startswith("cannot be built")


def check_an_empty_answer_says_so(study):
    words = ["show", study, "--where", "joules < 0", "--columns", "joules"]
    done = pnsim(*words)
    assert done.stdout == "No variant matches this query.\n"
    assert "none of the 48 variants meets --where" in done.stderr
    assert json.loads(pnsim(*words, "--json").stdout) == []
    [header] = pnsim(*words, "--csv").stdout.splitlines()
    assert header.startswith("variant,backprop.rate,")
    assert header.endswith(",cost.joules,converged,runs,failed")


@pytest.mark.slow
def test_queries_on_a_study(config_file, tmp_path):
    """One test, so that parallel workers do not each run the sweep."""
    study = tmp_path / "study.h5"
    pnsim("sweep", config_file(STUDY), "-o", study, "--no-mpi", status=1)
    runs = table("show", study)
    variants = [model.variant_of(runs[first:first + 3], AXES) for first in range(0, len(runs), 3)]
    check_medians_and_problems(study, variants)
    check_random_queries(study, variants)
    check_a_winner_with_a_problem_says_so(study)
    check_an_empty_answer_says_so(study)


DESIGNS = ["estimate", BAND, "--vary", "machine.pns=1,4,per-node", "--vary",
           "kohonen.winner=chain,[chain,central]"]


@pytest.mark.parametrize("words, message", [
    (["--where", "joules <"], "--where: at the end of 'joules <': expected a value"),
    (["--where", ""], "expected the name of a figure"),
    (["--where", "pns > 25%"], "machine.pns is a number of PNs, so divide it"),
    (["--where", "(pns > 1"], "expected 'and', 'or' or ')'"),
    (["--where", "pns > 1 chips < 2"], "at character 9 of"),
    (["--where", "1 < pns"], "and the number after it"),
    (["--where", "joules < 5mJ"], "character 10 of 'joules < 5mJ': expected a number without"),
    (["--where", "pn_utilisation > 85"], "lies between 0 and 1"),
    (["--where", "joules"], "put the condition in quotes"),
    (["--where", "winner = 'chain"], "this quote is never closed"),
    (["--where", "winner > 2"], "kohonen.winner holds no numbers"),
    (["--where", "winner != chian"], "did you mean 'chain'?"),
    (["--where", "(" * 200 + "pns > 1" + ")" * 200], "nested at most 100 deep"),
    (["--sort", "cost.joles"], "did you mean 'cost.joules'?"),
    (["--sort", "energy"], "did you mean 'cost.joules'?"),
    (["--sort", "topology"], "may be levels.chip.topology, levels.board.topology"),
    (["--sort", "-joules"], "FIGURE:min or FIGURE:max"),
    (["--sort", "ratio.joules"], "needs --baseline"),
    (["--sort", "joules", "--sort", "cycles"], "--sort is given twice"),
    (["--pareto", "joules"], "two or more figures"),
    (["--pareto", "joules,timing"], "cost.timing holds text"),
    (["--best-over", "pns"], "add --sort"),
    (["--best-over", "chips", "--sort", "joules"], "'chips' is not a varied key"),
    (["--baseline", "pns=3"], "no variant has pns=3"),
    (["--columns", "joules,"], "a name is missing"),
    (["--top", "0"], "--top: expected a whole number from 1 up"),
])
def test_a_bad_query_gets_one_message(words, message):
    assert message in refused(*DESIGNS, *words)


@pytest.mark.parametrize("condition, indices", [
    ("machine.pns = per-node", [4, 5]),
    ("keys.machine.pns >= 4", [2, 3]),
    ("winner == [chain,central] && !(pns > 4 || pns < 4)", [3]),
    ('winner = "chain" AND pns <= 4', [0, 2]),
    ("pns < 2 or pns > 4e0 and winner = chain", [0, 1, 4]),
    ("not problem and pns <= chips", [0, 1]),
])
def test_the_ways_to_write_a_condition(condition, indices):
    assert [int(row["index"]) for row in table(*DESIGNS, "--where", condition)] == indices


def test_ratios_follow_the_baseline_even_if_where_removes_it():
    whole = table(*DESIGNS)
    for baseline, partners in (whole[1]["variant"], [1, 1, 1, 1]), ("pns=1", [0, 1, 0, 1]):
        rows = table(*DESIGNS, "--baseline", baseline, "--where", "pns > 1")
        for row, partner in zip(rows, partners, strict=True):
            own, base = ({name: float(each[name]) for name in
                          ("cost.joules", "cost.seconds", "machine.pns")}
                         for each in (row, whole[partner]))
            speedup = base["cost.seconds"] / own["cost.seconds"]
            assert float(row["ratio.cost.joules"]) == own["cost.joules"] / base["cost.joules"]
            assert float(row["speedup"]) == speedup
            assert float(row["efficiency"]) == speedup / own["machine.pns"]
    assert [row["speedup"] for row in whole[2:]] == [row["speedup"] for row in rows]


def test_a_price_takes_a_query(train):
    run = train(BAND, {"presentations": 20}).path
    words = ["price", run, "--vary", "machine.pns=1..8*2"]
    slowest = max(table(*words), key=lambda row: int(row["cost.cycles"]))
    assert table(*words, "--sort", "cycles:max", "--top", 1) == [slowest]
    assert "a query needs a study" in refused("show", run, "--top", 1)


def test_a_study_of_0_1_0_takes_a_query():
    rows = table("show", ROOT / "tests/stored/1/studies/finished.h5", "--sort", "model")
    assert [(row["model"], row["problem"]) for row in rows] == [
        ("kohonen", ""), *((name, "missed the stop target") for name in ("backprop", "category"))]


def test_names_stay_text(config_file):
    names = {"=1+1": 1, "007": 2, 'a, "b"': 4}
    path = config_file({"study": {"base": BAND, "variants": {
        name: {"machine.pns": pns} for name, pns in names.items()}}})
    rows = table("estimate", path, "--baseline", 'a, "b"', "--where", "name != 007")
    assert [(row["name"], row["ratio.machine.pns"]) for row in rows] == [
        ("'=1+1", "0.25"), ('a, "b"', "1")]
    for name in "=1+1", 'a, "b"':  # only a part of each label
        rows = table("estimate", path, "--vary", "machine.lanes=1,2", "--baseline", name)
        assert [float(row["ratio.machine.pns"]) for row in rows] == [
            pns / names[name] for pns in names.values() for _ in range(2)]


# ---- estimate --vary ----

def test_each_row_is_the_estimate_of_its_design(tmp_path):
    for name in "points.csv", "mixed-units.csv":
        shutil.copy(ROOT / "tests" / "inputs" / name, tmp_path)
    (tmp_path / "map.yaml").write_text("model: kohonen\n")
    words = ["estimate", "map.yaml", "--json"]
    axes = ["machine.pns=2,5", "kohonen.map=null,[3,4]", "data.source=points.csv,mixed-units.csv"]
    rows = json.loads(pnsim(*words, *(f"--vary={axis}" for axis in axes), cwd=tmp_path).stdout)
    assert len(rows) == 8
    for row in rows:
        sets = [word for pair in row["keys"].items() for word in ("--set", "%s=%s" % pair)]
        alone = json.loads(pnsim(*words, *sets, cwd=tmp_path).stdout)
        assert {name: row[name] for name in alone} == alone


def test_the_data_is_read_once(config_file):
    path = config_file({"model": "kohonen", "data": {"source": "/dev/stdin"}})
    rows = table("estimate", path, "--vary", "machine.pns=1..3", input="1,2\n3,5\n4,4\n")
    assert [row["data.rows"] for row in rows] == ["3"] * 3


def test_designs_fail_as_in_a_sweep():
    words = ["estimate", BAND, "--set", "machine.pns=1"]
    rows = table(*words, "--vary", "machine.memory_bytes=1,1e6", status=1)
    assert [row["problem"].split(":")[0] for row in rows] == ["failed", ""]
    assert "memory_bytes=1)" in refused(*words, "--vary", "machine.memory_bytes=1,2")
    assert "machine.clock_mhz" in refused(*words, "--vary", "machine.clock_mhz=10,-1")
    assert "backprop.rate" in refused(*words, "--vary", "backprop.rate=0.1,0.2")


def test_an_estimate_that_leaves_out_traffic_does_not_beat_a_whole_one():
    rows = table("estimate", CONFIGS / "backprop-arm.yaml", "--vary",
                 "backprop.propagation=sign,exact", "--sort", "joules")
    assert [row["backprop.propagation"] for row in rows] == ["exact", "sign"]
    assert float(rows[1]["cost.joules"]) < float(rows[0]["cost.joules"])
    assert "depends on the data" in rows[1]["problem"]


# ---- Ranges ----

def test_ranges(config_file):
    ranges = {"1..4": [1, 2, 3, 4], "0..1+0.25": [0, 0.25, 0.5, 0.75, 1], "7..7": [7], "9": [9],
              "1..100*10": [1, 10, 100], "1..7*2": [1, 2, 4], "0.1..0.3+0.1": [0.1, 0.2, 0.3],
              "0.3..0-0.1": [0.3, 0.2, 0.1, 0], "1..1e-3/10": [1, 0.1, 0.01, 0.001],
              "1e-2..3e-2+1e-2": [0.01, 0.02, 0.03], "2 .. 6 + 3": [2, 5], "27..1/3": [27, 9, 3, 1],
              "0.5..2.5": [0.5, 1.5, 2.5], "0%..30%+15%": [0, 0.15, 0.3]}
    key = "machine.pj.memory"
    rows = table("estimate", BAND, "--vary", f"{key}={','.join(ranges)}", "--columns", key)
    assert [float(row[key]) for row in rows] == sum(ranges.values(), [])


def test_a_study_file_takes_ranges(tmp_path):
    path = tmp_path / "study.yaml"
    path.write_text(f"presentations: 10\nstudy:\n  base: {BAND}\n  vary:\n"
                    "    machine.pns: 1..4*2\n    machine.clock_mhz: [10..20+10, 50]\n")
    pnsim("sweep", path, "-o", tmp_path / "study.h5", "--no-mpi")
    labels = [f"machine.pns={pns}, machine.clock_mhz={clock}"
              for pns in (1, 2, 4) for clock in (10, 20, 50)]
    assert [row["label"] for row in table("show", tmp_path / "study.h5")] == labels
    assert [row["variant"] for row in table("estimate", path)] == labels


@pytest.mark.parametrize("text, message", [
    *((text, "never reaches its end")
      for text in "4..1 1..4+0 1..4*1 0..4*2 1..4*0.5 1..4*-2 1..4/0 4..1*0".split()),
    *((text, "expected a range") for text in ["1..", "1...4", "1..4*", "1..inf", "1..4%2"]),
    *((text, "needs a step") for text in ["0.6..1.1", "0..0.3", "1..2.5", "0%..30%"]),
    *((text, "thousands separator") for text in ["512,1,024", "1,000,000", "1..4,096*2"]),
    ("1..1e18", "has 1e+18 values, but the limit is 100000"),
    ("1..1e5,1..2", "100002 variants"),
])
def test_a_bad_range_is_refused(text, message):
    assert message in refused("estimate", BAND, "--vary", f"machine.pns={text}")
