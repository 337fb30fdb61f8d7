"""Machines of several levels, as users write them."""
import csv
import io

import numpy as np
import pytest

from harness import Result, assert_same, pnsim, settings
from interruptions import checkpoint
from pricing import MAP, MODELS, SIGN, THREE_LEVELS, costs, refused

ON_CHIP, OFF_CHIP = {"topology": "mesh", "latency": 1}, {"topology": "ring", "buffer": 3}
SHORT = {"pns": 20, "pns_per_chip": 4, "on_chip": ON_CHIP, "off_chip": OFF_CHIP}
LONG = {"pns": 20, "levels": [{"name": "chip", "size": 4, **ON_CHIP},
                              {"name": "board", **OFF_CHIP}]}
RACK = {**MAP, "machine": THREE_LEVELS}
LATENCY = "machine.levels.board.latency_ns"


@pytest.fixture
def estimate(estimate):
    return lambda *arguments: costs(estimate(*arguments))


@pytest.mark.parametrize("model", MODELS)
def test_the_long_and_short_forms_give_one_price(model, train):
    assert_same(train({**MODELS[model], "machine": SHORT}),
                train({**MODELS[model], "machine": LONG}), but=["@config"])


def test_chips_stand_in_place_of_pns(estimate):
    assert estimate(RACK, {"machine.chips": 10}) == estimate(RACK, {"machine.pns": 40})


def test_nanoseconds_and_gigabytes_are_cycles_and_bits(estimate):
    """Only the transceivers differ, since a link of some width has that many pins."""
    timed = estimate(RACK)
    counted = estimate(RACK, {"machine.levels.board.latency": 5, "machine.levels.board.width": 16})
    assert timed["levels"] == counted["levels"] and timed["traffic"] == counted["traffic"]
    assert timed["cost"]["cycles"] == counted["cost"]["cycles"]


def test_a_machine_file_is_found_beside_its_config_and_yields_to_keys(config_file, estimate):
    config = {**MAP, "machine": {"preset": config_file({"machine": THREE_LEVELS}).name}}
    from_file = estimate(config, {LATENCY: 50})
    del from_file["machine"]["preset"]
    assert from_file == estimate(RACK, {LATENCY: 50}) != estimate(RACK)


@pytest.mark.parametrize("study, options", [
    ({}, ["--vary", f"{LATENCY}=50,900"]),
    ({"vary": {LATENCY: [50, 900]}}, []),
    ({"variants": {"near": {LATENCY: 50},
                   "far": {"machine": {"levels": {"board": {"latency_ns": 900}}}}}}, []),
])
def test_a_study_reaches_a_level_by_its_name(study, options, config_file, estimate, tmp_path):
    pnsim("sweep", config_file({**RACK, "study": study}), "-o", tmp_path / "study.h5", *options)
    rows = csv.DictReader(io.StringIO(pnsim("show", tmp_path / "study.h5", "--csv").stdout))
    near, far = (estimate(RACK, {LATENCY: value})["cost"]["cycles"] for value in (50, 900))
    assert [int(row["cost.cycles"]) for row in rows] == [near, far] and near < far


@pytest.mark.parametrize("keys, words", [
    ({"machine.levels.rack.latency": 1}, "machine.levels.rack.latency: the machine has no such"),
    ({"machine.levels.board.latncy": 1}, "did you mean 'machine.levels.board.latency'"),
    ({"machine.levels.board.size": 2}, "machine.levels.board.size: the last level holds 2 of"),
    ({"machine.levels.package.size": None}, "the level 'package' needs a size"),
    ({"machine.levels.chip.shape": [3, 3]}, "machine.levels.chip.shape: needs"),
    ({"kohonen.winner": ["chain", "tree"]}, "kohonen.winner"),
])
def test_levels_that_do_not_fit_are_refused_with_the_key(keys, words, config_file):
    assert words in refused("estimate", config_file(RACK), *settings(keys))


def test_buffers_on_three_levels_resume_on_any_ranks(config_file, train, tmp_path):
    config = config_file({**SIGN, "presentations": 600, "machine": THREE_LEVELS,
                          "record": {"trace_every": 5, "checkpoint_seconds": 0}})
    path = tmp_path / "resumed.h5"
    checkpoint(config, path, saves=3)
    pnsim("run", config, "-o", path, "--resume", ranks=3)
    assert_same(Result(path), train(config))


def test_a_search_for_each_level_is_the_same_on_any_ranks(train):
    keys = {"kohonen.winner": ["chain", "tree", "central"]}
    result = train(RACK, keys)
    assert result.checksum == train(MAP).checksum
    assert_same(result, train(RACK, keys, ranks=3))


@pytest.mark.parametrize("model", MODELS)
def test_the_links_add_up_to_their_levels(model, train):
    result = train({**MODELS[model], "machine": THREE_LEVELS})
    summary = result.summary
    for name, level in summary["levels"].items():
        bits, busy, queue, ends = (result[f"levels/{name}/link_{part}"]
                                   for part in ("bits", "utilisation", "deepest_queue", "ends"))
        assert ends.shape == (level["links"], 2)
        assert bits.sum() == level["bits"] == sum(
            kind[name] for kind in summary["bits_by_level"].values())
        assert queue.max() == level["deepest_queue"]
        assert np.all(busy <= 1) and np.array_equal(busy > 0, bits > 0)
        assert np.all(busy * summary["cost"]["cycles"] * level["width"] >= bits * (1 - 1e-9))
    assert all(phase["busiest"] for phase in summary["cost"]["phases"].values() if phase["cycles"])
