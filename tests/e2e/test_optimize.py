"""A search agrees with the listing of its space, and says how firm its answer is."""
import json
import signal

import pytest

from harness import messages, pnsim, settings
from interruptions import Job, wait_until
from plotting import load, report_of

MAP = {"presentations": 500, "data": {"source": "characters"}, "kohonen": {"map": [16, 16]}}
NETWORK = {"model": "backprop", "presentations": 300, "data": {"source": "characters"},
           "backprop": {"hidden": [8], "epsilon": 0}}
SMALL = ["--vary", "machine.pns=4..256*4", "--vary", "machine.lanes=1..8*2",
         "--vary", "machine.clock_mhz=200,400,6000", "--vary", "kohonen.winner=chain,tree"]
LARGE = ["--vary", "machine.pns=1..256", "--vary", "machine.lanes=1..4096",
         "--vary", "machine.clock_mhz=1..2000"]
FIGURES = ["--columns", "cost.*"]


def optimize(*arguments, **options):
    answer = json.loads(pnsim("optimize", *arguments, "--json", **options).stdout)
    return answer["designs"], answer["findings"]


def listed(command, *arguments):
    return json.loads(pnsim(command, *arguments, "--json").stdout)


@pytest.mark.parametrize("query", [
    ["--where", "area_mm2 < 1", "--sort", "energy_delay", "--top", 4],
    ["--where", "lanes * pns >= 64", "--pareto", "joules,seconds"],
    ["--best-over", "lanes,clock_mhz,winner", "--sort", "joules * seconds^2"]])
def test_a_small_space_gives_the_answer_of_its_listing(config_file, query):
    asked = [config_file(MAP), *SMALL, *query, *FIGURES]
    designs, findings = optimize(*asked)
    assert len(designs) > 1 and findings["is_exhaustive"]
    assert designs == listed("estimate", *asked, "--where", "not problem")


def test_a_whole_search_knows_a_figure_that_only_its_last_designs_have(config_file):
    asked = [config_file(MAP), "--set", "machine.pns=4",
             "--vary", "machine.task=training,inference", "--vary", "machine.clock_mhz=1..260",
             "--sort", "machine.pns,0 * latency_seconds", "--top", 4,
             "--best-over", "task,clock_mhz", "--columns", "latency_seconds"]
    designs, findings = optimize(*asked, "--budget", 520)
    assert findings["priced"] == 520
    assert designs == listed("estimate", *asked)


def test_designs_that_tie_are_counted(config_file):
    _, findings = optimize(config_file(MAP), "--vary", "machine.pns=4,8", "--sort", "machine.pns",
                           "--vary", "machine.clock_mhz=1..5")
    assert findings["ties"] == 4


def test_each_task_gets_its_own_best_design(config_file):
    designs, _ = optimize(config_file(MAP), "--vary", "machine.task=training,inference",
                          "--vary", "machine.pns=4,16", "--best-over", "pns", "--sort", "seconds")
    assert sorted(design["keys"]["machine.task"] for design in designs) == ["inference", "training"]


def test_a_design_that_cannot_be_built_never_wins(config_file):
    designs, _ = optimize(config_file(MAP), *SMALL, "--sort", "seconds", "--top", 100)
    assert {design["keys"]["machine.clock_mhz"] for design in designs} == {200, 400}


def test_a_design_that_has_only_a_bound_leaves_the_winner_unproved(config_file):
    asked = [config_file(NETWORK), "--vary", "machine.pns=2,8", "--sort", "seconds",
             "--set", "machine.on_chip.topology=mesh", "--set", "machine.packet_hops=500"]
    assert [row["cost"]["timing"] for row in listed("estimate", *asked)] == ["packet", "bound"]
    designs, findings = optimize(*asked)
    assert len(designs) == 1 and findings["undecided"] == 1 and not findings["is_exhaustive"]
    assert "No other" not in findings["verdict"] and "packet_hops" in findings["verdict"]
    assert optimize(*asked[:3], *asked[5:], "--sort", "area_mm2")[1]["is_exhaustive"]


def test_a_huge_space_gives_full_prices_that_meet_its_keys_condition(config_file):
    path = config_file(MAP)
    [best], findings = optimize(path, *LARGE, "--where", "lanes * pns = 1000 and joules < 9",
                                "--budget", 48, "--sort", "energy_delay", "--top", 1)
    assert findings["space"] == 256 * 4096 * 2000 and findings["estimates"] <= 48
    assert not findings["is_exhaustive"]
    assert best["keys"]["machine.lanes"] * best["keys"]["machine.pns"] == 1000
    sets = [f"--set={key}={value}" for key, value in best["keys"].items()]
    assert best["cost"] == listed("estimate", path, *sets)["cost"]


@pytest.mark.parametrize("condition", ["width > 2", "width * 2 > 4"])
def test_a_key_takes_numbers_even_if_every_winner_has_a_word(config_file, condition):
    [best], findings = optimize(config_file(MAP), "--set", "machine.pns=8", "--sort", "joules",
                                "--vary", "machine.on_chip.width=unlimited,1,2",
                                "--where", f"width = unlimited or {condition}")
    assert "machine.on_chip.width=unlimited, which no real link has" in findings["verdict"]
    assert best["keys"]["machine.on_chip.width"] == "unlimited"


def test_the_answer_depends_on_the_seed_but_not_on_the_ranks(config_file):
    asked = [config_file(MAP), *LARGE, "--budget", 36, "--sort", "joules", *FIGURES]
    alone = optimize(*asked)
    assert optimize(*asked, ranks=2) == alone
    assert optimize(*asked, "--set", "seed=9") != alone


@pytest.mark.slow
def test_bounds_rule_designs_out_but_are_never_printed(config_file):
    asked = [config_file(NETWORK), "--vary", "machine.pns=2..16", "--vary", "machine.lanes=1..16",
             "--vary", "machine.on_chip.topology=bus,ring,mesh",
             "--vary", "machine.on_chip.width=4,16,64", "--sort", "energy_delay", "--top", 3]
    designs, findings = optimize(*asked, "--budget", 1000, *FIGURES)
    assert findings["ruled_out_by_bounds"] > findings["priced"]
    assert designs == listed("estimate", *asked, *FIGURES)


@pytest.mark.parametrize("config, axes", [
    (NETWORK, ["backprop.propagation=exact,sign", "machine.pns=2,4"]),
    ({**NETWORK, "backprop": {"hidden": [8], "epsilon": 0, "propagation": "sign"}},
     ["machine.task=inference,training", "machine.pns=2,4"]),
    ({"model": "category", "data": {"source": "characters"}}, ["machine.pns=2,8,64"]),
    pytest.param({**MAP, "kohonen": {"map": [16, 16], "shortlist": {"block": 4}}},
                 ["machine.pns=4,16"], marks=pytest.mark.slow),
    pytest.param({**MAP, "faults": {"pns": [1], "remap": False}}, ["machine.pns=4,16"],
                 marks=pytest.mark.slow)])
def test_trained_designs_have_the_figures_of_a_sweep(config_file, tmp_path, config, axes):
    asked = [config_file(config), *(f"--vary={axis}" for axis in axes), "--seeds", 2]
    query = ["--sort", "joules", "--top", 9, "--columns", "cost.*,metrics.*,traffic.*"]
    query += ["--best-over", "pns"] if "machine.task" in axes[0] else []
    pnsim("sweep", *asked, "-o", tmp_path / "all.h5")
    swept = listed("show", tmp_path / "all.h5", *query)
    assert optimize(*asked, *query, "-o", tmp_path / "best.h5")[0] == swept
    assert listed("show", tmp_path / "best.h5", *query) == swept


@pytest.mark.slow
@pytest.mark.parametrize("ranks", [2, 5])
def test_trainings_give_one_answer_on_any_ranks(config_file, ranks):
    asked = [config_file(NETWORK), "--vary", "backprop.propagation=exact,sign", "--vary",
             "machine.pns=2..8", "--vary", "machine.lanes=1..8", "--budget", 30, "--sort", "joules",
             *FIGURES]
    assert optimize(*asked, ranks=ranks) == optimize(*asked)


def test_it_trains_where_an_estimate_would_not_know(config_file):
    formats = [config_file(NETWORK), "--set", "machine.pns=2", "--sort", "joules",
               "--vary", "backprop.format=float,Q3.1"]
    designs, findings = optimize(*formats)
    assert findings["seeds"] == 1 and all("metrics" in design for design in designs)
    assert "Nothing asked for quality" in findings["verdict"]
    assert "Nothing asked" not in optimize(*formats, "--where", "accuracy >= 0")[1]["verdict"]
    assert "ranked without their quality" in pnsim("estimate", *formats).stderr
    machines = [config_file(NETWORK), "--vary", "machine.pns=2,4", "--sort", "joules"]
    assert "quality" not in pnsim("estimate", *machines).stderr
    assert optimize(*machines)[1]["seeds"] == 0
    assert optimize(*machines, "--set", "backprop.propagation=sign")[1]["seeds"] == 1


@pytest.mark.parametrize("axis, goal, seeds, lead, overlap", [
    ("backprop.format=float,Q3.4", "joules", 6, "apart", 0),
    ("backprop.format=float,Q3.4", "1 / energy_delay", 6, "apart", 0),
    ("backprop.rate=0.1,0.1001", "rms_error", 6, "noise", 1),
    ("machine.clock_mhz=500,501", "rms_error * seconds", 6, "steady", 1),
    ("machine.lanes=1,2", "energy_delay", 1, "same training", None),
    ("backprop.format=float,Q3.4", "joules", 2, "untested", None)])
def test_a_search_and_its_report_judge_a_lead_alike(config_file, tmp_path, axis, goal, seeds, lead,
                                                    overlap):
    study = tmp_path / "best.h5"
    _, findings = optimize(config_file(NETWORK), "--set", "machine.pns=2", "--vary", axis,
                           "--seeds", seeds, "--sort", goal, "-o", study)
    assert findings["runner_up"]["lead"] == lead
    assert findings["runner_up"].get("intervals_overlap") == overlap
    assert ("may be noise" in findings["verdict"]) == (lead in ("noise", "untested"))
    assert load(study, query=["--sort", goal]).variants.places["lead"] == [None, lead]


def test_a_constant_that_changes_the_winner_is_named(config_file):
    asked = [config_file(MAP), "--set", "machine.pns=16", "--vary", "machine.pns_per_chip=4,16",
             "--sort", "area_mm2:max"]
    areas = [design["cost"]["area_mm2"] for design in listed("estimate", *asked)]
    asked += ["--where", f"area_mm2 <= {areas[0]!r}"]
    _, findings = optimize(*asked)
    assert findings["runner_up"]["gap"] == pytest.approx(1 - areas[1] / areas[0])
    changes = findings["winner_with"]
    assert changes["machine.off_chip.um2_per_bit doubled"] == "machine.pns_per_chip=16"
    assert "machine.off_chip.pj_per_bit doubled" not in changes


@pytest.mark.parametrize("conditions, binding", [
    (["seconds < 100", "area_mm2 < 1e-6", "watts < 1e6"], "area_mm2 < 1e-6"),
    (["seconds < 100 AND (area_mm2 < 1e-6 or pns < 0)&&watts < 1e6"],
     "(area_mm2 < 1e-6 or pns < 0)"),
    (["seconds < 100 and pns < 0 or watts < 0"], "seconds < 100 and pns < 0 or watts < 0"),
    (["lanes > 1", "lanes * pns = 7"], "lanes * pns = 7")])
def test_the_binding_condition_is_named(config_file, conditions, binding):
    designs, findings = optimize(config_file(MAP), *SMALL, "--sort", "joules",
                                 *(f"--where={condition}" for condition in conditions))
    assert designs == [] and findings["binding"] == binding


@pytest.mark.parametrize("condition", ["area_mm2 <= 0", "1e-6 - area_mm2 > 0"])
def test_the_nearest_design_is_found_for_a_limit_of_zero(config_file, condition):
    _, findings = optimize(config_file(MAP), "--vary", "machine.pns=16,4,64", "--sort", "joules",
                           "--where", condition)
    assert findings["nearest"] == "machine.pns=4"


@pytest.mark.parametrize("arguments, message", [
    (SMALL, "--sort FIGURE or --pareto"),
    (["--sort", "joules"], "nothing to search"),
    (["--vary", "machine.task=training,inference", "--sort", "joules"], "different jobs"),
    ([*SMALL, "--sort", "jules"], "--sort: 'jules' is not a figure"),
    ([*SMALL, "--sort", "joule"], "did you mean 'cost.joules'"),
    ([*SMALL, "--sort", "joules", "--where", "test.accuracy > 80%"], "add --seeds"),
    ([*SMALL, "--sort", "joules", "--where", "area_mm2 * < 1"], "--where: at character 12"),
    ([*SMALL, "--sort", "joules", "--where", "pns > 1 and"], "at the end of 'pns > 1 and'"),
    (["--vary", "machine.lanes=1,0", "--sort", "joules"], "machine.lanes"),
    (["--vary", "machine.memory_bytes=1,2", "--sort", "joules"], "all 2 designs"),
    ([*LARGE, "--sort", "joules", "--budget", 10**6], "100,000")])
def test_a_bad_request_gets_one_message(config_file, arguments, message):
    [said] = messages(pnsim("optimize", config_file(MAP), *arguments, status=2))
    assert message in said


def test_a_search_does_not_offer_to_resume(config_file, tmp_path):
    (tmp_path / "best.h5").touch()
    done = pnsim("optimize", config_file(MAP), *SMALL, "--sort", "joules", "-o",
                 tmp_path / "best.h5", status=2)
    assert "--force" in done.stderr and "--resume" not in done.stderr


def test_a_tie_is_no_lead(config_file):
    _, findings = optimize(config_file(NETWORK), "--set", "machine.pns=2", "--sort", "area_mm2",
                           "--vary", "seed=1,2")
    assert "is level in area_mm2" in findings["verdict"] and "lead" not in findings["runner_up"]
    assert "beats 1 close rival when" in findings["verdict"]


@pytest.mark.slow
def test_a_misspelt_column_does_not_lose_the_study(config_file, tmp_path):
    study = tmp_path / "best.h5"
    done = pnsim("optimize", config_file(NETWORK), "-o", study, "--vary", "machine.pns=2,4",
                 "--sort", "joules", "--columns", "joule", status=2)
    assert "'joule'" in done.stderr and f"the best designs are in {study}" in done.stderr
    assert len(json.loads(pnsim("show", study, "--json").stdout)) == 2


def test_ctrl_c_gives_the_best_so_far(config_file):
    job = Job("optimize", config_file(MAP), *LARGE, "--sort", "joules", "--budget", 100000,
              "--json")

    def cpu_ticks():
        with open(f"/proc/{job.process.pid}/stat") as facts:
            return int(facts.read().split()[13])
    wait_until(lambda: cpu_ticks() > 200)
    job.process.send_signal(signal.SIGINT)
    answer = json.loads(job.process.communicate()[0])
    assert job.process.returncode == 3 and len(answer["designs"]) == 5
    assert 0 < answer["findings"]["estimates"] < 100000


# ---- Arithmetic, which every query takes ----

@pytest.mark.parametrize("condition, holds", [
    ("lanes*pns = 64", lambda pns, lanes: pns * lanes == 64),
    ("(lanes + 1) * 2 > pns / 4 - 1", lambda pns, lanes: (lanes + 1) * 2 > pns / 4 - 1),
    ("(pns = lanes^2 or pns-lanes-1 = 2)", lambda pns, lanes: pns == lanes**2 or pns - lanes == 3),
    ("not (-lanes^2 < -1e+1)", lambda pns, lanes: not -lanes**2 < -10),
    ("lanes = pns", lambda pns, lanes: lanes == pns),
    ("pns >= 2 * (3 + 5)", lambda pns, lanes: pns >= 16)])
def test_conditions_take_arithmetic(config_file, condition, holds):
    rows = listed("estimate", config_file(MAP), *SMALL[:4], "--where", condition)
    assert [tuple(row["keys"].values()) for row in rows] == [
        (pns, lanes) for pns in (4, 16, 64, 256) for lanes in (1, 2, 4, 8) if holds(pns, lanes)]


@pytest.mark.parametrize("formula, falls", [
    ("cost.joules * 0.5", False), ("1 / seconds", True), ("(-1 / seconds)", False),
    ("pn_utilisation / watts", True), ("presentations / seconds", True),
    ("lanes * pns / area_mm2", True), ("pns * seconds", False), ("lanes * pns", False)])
def test_a_formula_is_a_column_that_is_best_as_its_first_figure_is(config_file, formula, falls):
    values = [row[formula] for row in listed("estimate", config_file(MAP), *SMALL[:4], "--sort",
                                             formula)]
    assert len(set(values)) > 1 and values == sorted(values, reverse=falls)


def test_the_verdict_says_which_way_a_formula_is_best(config_file):
    _, findings = optimize(config_file(MAP), *SMALL[:2], "--sort", "presentations / seconds")
    assert "'presentations / seconds' counts as best when high." in findings["verdict"]


@pytest.mark.parametrize("command", ["estimate", "optimize"])
@pytest.mark.parametrize("sizes", [["--vary", "machine.pns=4,8"], ["--set", "machine.pns=8"]])
@pytest.mark.parametrize("condition, part", [("pns > 4", "pns"), ("chips > 2", "chips")])
def test_a_count_of_parts_is_never_the_share_that_is_dead(config_file, command, sizes, condition,
                                                          part):
    lines = pnsim(command, config_file(MAP), "--set", "machine.pns_per_chip=2", *sizes, "--vary",
                  f"faults.{part}=0,25%", "--where", condition, "--sort", "seconds", "--columns",
                  "living_pns").stdout.partition("\n\n")[0].splitlines()
    assert [line.split()[-2:] for line in lines] == [
        [f"faults.{part}", "living_pns"], ["0", "8"], ["0.25", "6"]]


def test_a_share_of_all_parts_is_a_number_too(config_file):
    asked = ["estimate", config_file(MAP), "--set", "machine.pns=4", "--vary",
             "faults.links=0%..100%+50%"]
    rows = json.loads(pnsim(*asked, "--where", "faults.links >= 50%", "--baseline",
                            "faults.links=0%", "--json").stdout)
    assert [row["keys"]["faults.links"] for row in rows] == [0.5, 1]
    assert "between 0 and 1" in pnsim(*asked, "--where", "faults.links < 5", status=2).stderr


def test_an_accuracy_is_never_the_target(config_file):
    designs, _ = optimize(config_file({**NETWORK, "machine": {"pns": 2}}), "--sort", "joules",
                          "--vary", "backprop.stop.accuracy=1%", "--where", "accuracy > 1%")
    assert [design["metrics"]["accuracy"] > 0.01 for design in designs] == [True]


def test_a_sound_machine_competes_with_faulty_ones(config_file):
    designs, _ = optimize(config_file(MAP), "--set", "machine.pns=16", "--vary",
                          "faults.defects_per_cm2=0,900", "--where", "lost_nodes = 0", "--sort",
                          "yield")
    assert len(designs) == 2 and designs[0]["cost"]["yield"] == 1
    assert {name: count for name, count in designs[0]["faults"].items() if count} == {
        "living_pns": 16}


def test_the_seeds_that_the_winner_fails_with_are_told(config_file, tmp_path):
    asked = [config_file(MAP), "--set", "faults.defects_per_cm2=150", "--vary", "machine.pns=1,4",
             "--seeds", 9, "--sort", "pns"]
    text = pnsim("optimize", *asked, "--columns", "joules", "-o", tmp_path / "best.h5").stdout
    failed = listed("show", tmp_path / "best.h5", "--where", "pns = 1")[0]["failed"]
    assert 0 < failed and f"The winner failed with {failed} of 9 seeds" in text
    assert text.split("\n")[0].split()[-1] == "failed" and "--seeds 6" not in text
    assert optimize(*asked, "--where", "failed = 0")[0][0]["machine"]["pns"] == 4
    assert any("give --sort 'pns'" in note
               for note in report_of(load(tmp_path / "best.h5")).warnings)


@pytest.mark.parametrize("keys, words", [
    ({"backprop.epsilon": None}, "backprop.epsilon=0"),
    ({"backprop.stop.accuracy": 0.99}, "ease the target"),
    ({"backprop.stop.accuracy": 0.99, "faults": {"pns": [0], "at": "end"}}, "It lost nodes")])
def test_a_missed_rule_is_told_from_a_missed_target(config_file, keys, words):
    designs, findings = optimize(config_file(NETWORK), *settings(keys), "--vary", "machine.pns=2,4",
                                 "--seeds", 1, "--sort", "joules")
    assert designs == [] and words in findings["verdict"]


def test_varied_keys_are_columns(config_file):
    text = pnsim("estimate", config_file(MAP), "--vary", "machine.pns=4", "--vary",
                 "machine.on_chip.width=8", "--vary", "machine.off_chip.width=2", "--set",
                 "machine.pns_per_chip=2", "--columns", "pns,chips").stdout
    assert [line.split() for line in text.splitlines()] == [
        ["pns", "on_chip.width", "off_chip.width", "chips"], ["4", "8", "2", "2"]]
