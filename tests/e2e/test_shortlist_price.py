"""The price of a shortlist: who gets each row, who sleeps, and what a sample stands for."""
import random

import numpy as np
import pytest

from harness import Result, assert_same, pnsim, settings
from interruptions import checkpoint
from pricing import price

SEARCHES = ["chain", "central", "tree", "bus", "grid", ["chain", "central"], ["central", "tree"]]
SMALL = {"presentations": 600, "data": {"source": "square", "rows": 300},
         "kohonen": {"map": [24, 24], "init": "pca", "radius": {"from": 4, "to": 1},
                     "winner": "grid", "shortlist": {"block": 3, "keep": 2}},
         "machine": {"chips": 16, "pns_per_chip": 4, "sampled_rows": 32}}
LARGE = {"presentations": 10000, "data": {"source": "uniform", "dims": 32, "rows": 2000},
         "kohonen": {"map": [128, 128], "radius": 2, "winner": "tree", "shortlist": {"block": 8}},
         "machine": {"chips": 64, "pns_per_chip": 4, "placement": "tiles"}}
FULL = {"kohonen.shortlist.block": "none"}
TASKS = {"online": {}, "delay": {"kohonen.delay": 5}, "inference": {"machine.task": "inference"},
         "batch": {"kohonen.training": "batch", "kohonen.batch": 100},
         "replicas": {"kohonen.training": "batch", "kohonen.batch": 60, "kohonen.replicas": 2,
                      "kohonen.winner": "tree", "machine.split_inputs": 2}}


def test_a_row_goes_only_as_far_as_its_blocks_and_its_reach(train):
    """Each of 40 chips on a chain has one node of a line. Its 8 leaders lie on the first chips."""
    result = train({"presentations": 200, "data": {"source": "band"}, "record": {"winners": True},
                    "kohonen": {"map": [40], "rule": "bubble", "radius": 2, "winner": "chain",
                                "shortlist": {"block": 5, "keep": 1}},
                    "machine": {"chips": 40, "pns_per_chip": 1, "sampled_rows": 200}})
    winners, traffic = result["presented/winners"].astype(int), result.summary["traffic"]
    assert len(set(winners)) > 10
    block_ends, reach_ends = winners // 5 * 5 + 4, np.minimum(winners + 2, 39)
    row_bits = traffic["input"]["bits"] // (3 * 200)
    assert traffic["input"]["off_chip_bits"] == row_bits * (7 + block_ends + reach_ends).sum()
    assert traffic["winner"]["messages"] == 5 * 200
    winner_bits = traffic["winner"]["bits"] // traffic["winner"]["messages"]
    assert traffic["winner"]["off_chip_bits"] == winner_bits * block_ends.sum()
    assert result.summary["cost"]["winners"] == "real"
    assert result.summary["cost"]["sampled_rows"] == 200


@pytest.mark.parametrize("task", ["batch", *(pytest.param(task, marks=pytest.mark.slow)
                                             for task in TASKS if task != "batch")])
def test_the_price_is_the_same_on_any_ranks_and_across_a_checkpoint(train, config_file, tmp_path,
                                                                    task):
    keys = {"presentations": 30_000, **TASKS[task]}
    config, path, whole = config_file(SMALL), tmp_path / "out.h5", train(SMALL, keys)
    checkpoint(config, path, saves=5, options=settings(keys))
    pnsim("run", config, "-o", path, "--resume", *settings(keys), ranks=2)
    assert_same(Result(path), whole)
    assert price(whole.path)["cost"] == whole.summary["cost"]


@pytest.mark.parametrize("task", TASKS)
def test_the_reports_add_up_to_the_summary(train, task):
    result = train(SMALL, TASKS[task])
    for kind, sent in result.summary["traffic"].items():
        assert result[f"traffic/{kind}/bits_per_pn"].sum() == sent["bits"]
        assert result[f"traffic/{kind}/bits_per_link"].sum() == sent["off_chip_bits"]
    cost = result.summary["cost"]
    assert result["cost/joules_per_chip"].sum() == pytest.approx(cost["joules"])
    assert cost["watts"] <= cost["peak_watts"]


@pytest.mark.parametrize("winner", SEARCHES, ids=str)
def test_an_exported_trace_has_the_bits_of_every_row(train, tmp_path, winner):
    result = train(SMALL, {"presentations": 40, "kohonen.winner": winner,
                           "machine.sampled_rows": 40})
    pnsim("export", result.path, "--messages", "-o", tmp_path / "trace.csv")
    traced = price(tmp_path / "trace.csv")
    assert traced["off_chip_bits"] == result.summary["off_chip_bits"]


@pytest.mark.parametrize("task", ["online", "batch"])
def test_a_sample_stands_for_all_rows(train, task):
    """Some 250 samples of routes that vary by half their mean leave an error of about 3%."""
    keys = {"presentations": 5000, **TASKS[task]}
    sampled, every = (train(SMALL, keys | {"machine.sampled_rows": rows}).summary
                      for rows in (128, 5000))
    assert sampled["cost"]["sampled_rows"] < 1000
    assert sampled["off_chip_bits"] == pytest.approx(every["off_chip_bits"], rel=0.1)
    for figure in "cycles", "joules":
        assert sampled["cost"][figure] == pytest.approx(every["cost"][figure], rel=0.1)


def test_an_estimate_says_that_its_winners_fall_evenly(train, estimate):
    estimated, run = estimate(SMALL, {"machine.sampled_rows": 128}), train(SMALL).summary
    assert estimated["cost"]["winners"] == "assumed to fall evenly"
    assert "data_dependent_phases" not in estimated["cost"]
    assert estimated["cost"]["joules"] == pytest.approx(run["cost"]["joules"], rel=0.15)


def test_inference_is_priced_for_the_real_winners(train, tmp_path):
    """Rows that are all alike have one winner, so they queue for its PN."""
    (tmp_path / "alike.csv").write_text("0.9,0.9\n" * 299 + "0.1,0.2\n")
    keys = {"machine.task": "inference", "machine.on_chip.width": 256,
            "machine.off_chip.width": 256, "kohonen.shortlist.keep": 1}
    spread, alike = (train(SMALL, keys | more).summary["cost"]
                     for more in ({}, {"data.source": tmp_path / "alike.csv"}))
    assert spread["winners"] == alike["winners"] == "real"
    assert spread["rows_per_second"] > 1.5 * alike["rows_per_second"]


def test_the_chips_of_real_winners_do_the_work(train, tmp_path):
    (tmp_path / "alike.csv").write_text("0.9,0.9\n" * 299 + "0.1,0.2\n")
    even, alike = (train(SMALL, {"machine.leaders_per_pn": 16, "kohonen.radius": 1, **more})
                   ["cost/utilisation_per_chip"][1:]
                   for more in ({}, {"data.source": tmp_path / "alike.csv"}))
    assert np.median(alike) < alike.max() / 10
    assert np.median(even) > even.max() / 10


def test_the_copies_are_paid_for_and_the_other_pns_sleep(estimate):
    short, full = estimate(LARGE)["cost"], estimate(LARGE, FULL)["cost"]
    assert short["fullest_pn_bytes"]["weights"] > full["fullest_pn_bytes"]["weights"]

    def control_watts(cost):
        return cost["components"]["control"]["joules"] / cost["seconds"]
    assert control_watts(short) < control_watts(full) / 2
    assert short["joules"] - short["static_joules"] < (full["joules"] - full["static_joules"]) / 5


def test_pns_leak_as_much_asleep_as_awake(estimate):
    asleep, awake = (estimate(LARGE, {"kohonen.radius": radius})["cost"] for radius in (1, 250))
    assert asleep["watts"] < awake["watts"] / 2
    assert asleep["static_joules"] / asleep["seconds"] == pytest.approx(
        awake["static_joules"] / awake["seconds"], rel=0.01)


def test_fewer_leaders_on_a_pn_are_quicker_but_need_more_traffic(estimate):
    few, many = (estimate(LARGE, {"machine.leaders_per_pn": count}) for count in (2, 32))
    assert (few["machine"]["leader_pns"], many["machine"]["leader_pns"]) == (128, 8)
    assert few["cost"]["cycles"] < many["cost"]["cycles"]
    assert few["off_chip_bits"] > many["off_chip_bits"]


@pytest.mark.parametrize("winner, each, entries", [
    ("central", 1, 64), ("central", 16, 4 * 5), ("chain", 1, 16 * (1 + 2 + 3) + 4 + 15 * 5),
    ("chain", 2, 8 * (2 + 4 + 5) + 8 * 5)])
def test_a_pn_hands_on_only_the_leaders_that_it_has_seen(estimate, winner, each, entries):
    """There are 64 leaders. A chain runs through the four PNs of each chip, and then the chips."""
    traffic = estimate(SMALL, {"kohonen.winner": winner, "kohonen.shortlist.keep": 5,
                               "machine.leaders_per_pn": each})["traffic"]
    assert traffic["leader"]["messages_per_presentation"] == entries


@pytest.mark.parametrize("samples", [1, 2, 100])
def test_overlapping_rows_wait_for_the_leaders_pn_however_few_are_sampled(estimate, samples):
    """One PN takes a cycle for each of the 32 weights of all 256 leaders."""
    cost = estimate(LARGE, TASKS["inference"] | {"machine.leaders_per_pn": 256,
                                                 "machine.sampled_rows": samples})["cost"]
    assert cost["per_presentation"]["cycles"] >= 256 * 32


def test_inference_on_a_huge_machine_is_not_slowed_by_a_small_sample(estimate):
    keys = TASKS["inference"] | {"kohonen.map": [2048, 2048], "kohonen.shortlist.block": 64,
                                 "machine.chips": 1024, "machine.pns_per_chip": 256}
    default, few, many = (estimate(LARGE, keys | sample)["cost"] for sample in
                          ({}, {"machine.sampled_rows": 2}, {"machine.sampled_rows": 128}))
    assert few["rows_per_second"] < default["rows_per_second"] == many["rows_per_second"]
    assert default["sampled_rows"] == many["sampled_rows"]


@pytest.mark.parametrize("task", ["batch", "inference"])
def test_rows_on_different_chips_overlap(estimate, task):
    alone, together = (estimate(LARGE, TASKS[task] | keys)["cost"]["cycles"]
                       for keys in ({"machine.rows_in_flight": 1}, {}))
    assert together < alone / 3


@pytest.mark.parametrize("seed", range(16))
def test_a_bound_is_never_above_the_simulated_price(estimate, seed):
    dice = random.Random(seed)
    keys = {"kohonen.winner": dice.choice(SEARCHES), "machine.chips": dice.randint(1, 19),
            "machine.pns_per_chip": dice.choice([2, 6, 16]),
            "machine.split_inputs": dice.choice([1, 2]),
            "machine.placement": dice.choice(["tiles", "spread"]),
            "machine.off_chip.topology": dice.choice(["mesh", "ring", "bus", "tree", "fat-tree"]),
            **TASKS[dice.choice(["online", "delay", "batch", "inference"])]}
    bound, simulated = (estimate(SMALL, keys | {"machine.timing": timing})
                        for timing in ("bound", "packet"))
    assert bound["traffic"] == simulated["traffic"]
    assert 0 < bound["cost"]["cycles"] <= simulated["cost"]["cycles"]


@pytest.mark.parametrize("keys, words", [
    ({"machine.leaders_per_pn": 1, "machine.chips": 2}, "must be at least 8"),
    ({**TASKS["batch"], "machine.reuse": 2}, "machine.reuse: does not go with kohonen.shortlist"),
    ({**TASKS["batch"], "machine.shared_rows": True}, "machine.shared_rows: does not go with")])
def test_a_machine_that_cannot_hold_or_share_is_refused(refusal, keys, words):
    assert words in refusal(SMALL, keys)
