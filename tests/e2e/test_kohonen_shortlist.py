"""Shortlists against a plain model, and across ranks, instruction sets and checkpoints."""
import random

import numpy as np
import pytest

import batch_map_model
import kohonen_model
import shortlist_model
from harness import Result, assert_same, messages, pnsim
from interruptions import checkpoint
from test_kohonen_batch import assert_learned_alike
from test_kohonen_rules import PRESENTATIONS, some_run

LARGE = {"model": "kohonen", "presentations": 300, "record": {"winners": True},
         "data": {"source": "uniform", "dims": 33, "rows": 150}, "machine": {"pns": 12},
         "kohonen": {"map": [70, 67], "shortlist": {"block": 6, "keep": 3}, "init": "pca",
                     "radius": {"from": 12, "to": 1}, "rounding": "stochastic"}}


def quick_then_slow(cases, quick):
    return [pytest.param(case, marks=[pytest.mark.slow] * (place >= quick))
            for place, case in enumerate(cases)]


def some_shortlist_run(seed, folder):
    config, weights, rows, step = some_run(seed, folder)
    dice = random.Random(-seed)
    config["kohonen"].update(
        shortlist={"block": dice.choice([1, 2, 2, 3, 4, 5, 20]),
                   "keep": dice.choice([1, 1, 2, 4, 9, 40])},
        distance_bits=dice.choice(["exact", "exact", 3, 7, 10, 14]))
    if dice.random() < 0.4:
        config["kohonen"].update(training="batch", delay=0, batch=dice.choice([1, 7, 20, 37]))
    config["host"] = {"isa": dice.choice(["auto", "auto", "baseline", "plain"])}
    return config, weights, rows, step


@pytest.mark.parametrize("seed", quick_then_slow([5 * i % 72 for i in range(72)], 10))
def test_training_and_use_follow_the_plain_model(train, tmp_path, monkeypatch, seed):
    config, weights, rows, step = some_shortlist_run(seed, tmp_path)
    keys, result = config["kohonen"], train(config)
    blocks = shortlist_model.blocks_of(keys)
    monkeypatch.setattr(kohonen_model, "nearest", lambda weights, x, _: int(
        shortlist_model.search(keys, blocks, weights, x)[0]))
    monkeypatch.setattr(batch_map_model, "winner",
                        lambda _, weights, x: kohonen_model.nearest(weights, x, None))
    model = batch_map_model if "batch" in keys else kohonen_model
    weights, winners = model.train(keys, weights, rows, PRESENTATIONS)
    assert result["presented/winners"].tolist() == winners
    assert result["weights/map"].tolist() == weights.tolist()

    exact = {**keys, "distance_bits": "exact"}
    found = [shortlist_model.search(exact, blocks, weights, row) for row in rows]
    winners = np.array([nodes[0] for nodes in found])
    nearest = [np.argmin(batch_map_model.compared(exact, weights, row)) for row in rows]
    torn = [kohonen_model.grid_gaps(keys, nodes[0])[:, nodes[1]].max() > 1
            for nodes in found if len(nodes) > 1]
    metrics = result.summary["metrics"]
    assert metrics["shortlist_hit_rate"] == np.mean(winners == nearest)
    assert metrics["topographic_error"] == (np.mean(torn) if torn else None)
    assert metrics["quantization_error"] == pytest.approx(
        np.linalg.norm(rows - weights[winners], axis=1).mean() * step, rel=1e-5)
    answers = pnsim("apply", result.path, tmp_path / "rows.csv").stdout.splitlines()
    column = answers[0].split(",").index("winner")
    assert [int(line.split(",")[column]) for line in answers[1:]] == winners.tolist()


@pytest.mark.parametrize("case", quick_then_slow([
    (3, {}),
    (4, {"training": "batch", "replicas": 2, "distance_bits": 9}),
    (2, {"wrap": True, "lattice": "hexagonal", "rule": "gaussian", "delay": 5}),
    (5, {"training": "batch", "format": "float", "rounding": "nearest", "winner": "tree"}),
    (3, {"map": [2100], "shortlist": {"block": 7, "keep": 20}, "metric": "manhattan"}),
    (3, {"map": [5, 900], "wrap": True, "distance_bits": 8, "winner": "grid"}),
    (4, {"map": [3, 40, 21], "shortlist": {"block": 4, "keep": 256}}),
    (2, {"map": [14, 13, 40], "shortlist": {"block": 1, "keep": 5}, "metric": "chessboard"}),
    (4, {"map": [9, 7], "training": "batch", "replicas": 2}),
    (3, {"map": [9, 7]})], 2))
def test_ranks_and_instruction_sets_change_nothing(train, case):
    ranks, keys = case
    config = {**LARGE, "kohonen": {**LARGE["kohonen"], **keys}}
    alone = train(config)
    assert_same(train(config, ranks=ranks), alone)
    for isa in ["plain", "baseline"]:
        other = train(config, {"host.isa": isa})
        assert_learned_alike(other, alone)
        assert other.summary["metrics"] == alone.summary["metrics"]


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"delay": 3}, {"training": "batch", "batch": 700, "replicas": 2}])
def test_any_rank_count_resumes(train, config_file, tmp_path, keys):
    config = config_file({**LARGE, "presentations": 60_000, "record": {},
                          "kohonen": {**LARGE["kohonen"], **keys}})
    output = tmp_path / "out.h5"
    checkpoint(config, output, 2, saves=3)
    assert 0 < Result(output).summary["presentations"] < 60_000
    pnsim("run", config, "-o", output, "--resume", ranks=3)
    assert_same(Result(output), train(config))


def test_checks_change_nothing_that_is_learned(train):
    keys = {"kohonen.delay": 4}
    assert_learned_alike(train(LARGE, {**keys, "kohonen.stop.every": 70}), train(LARGE, keys))


def test_a_shortlist_of_every_block_is_the_full_search(train):
    whole = train(LARGE, {"kohonen.shortlist.keep": 144})
    assert_learned_alike(whole, train(LARGE, {"kohonen.shortlist.block": "none"}))
    assert whole.summary["metrics"]["shortlist_hit_rate"] == 1


def test_a_presentation_takes_one_exchange(train):
    def collectives(presentations):
        keys = {"presentations": presentations}
        return train(LARGE, keys, ranks=2).summary["host"]["mpi_collectives"]

    assert 4000 <= collectives(4000) < 6000


def test_the_verilog_refuses_a_shortlist(train, tmp_path):
    result = train(LARGE, {"kohonen.map": [8, 8]})
    [message] = messages(pnsim("export", result.path, "--verilog", "-o", tmp_path / "v", status=2))
    assert "kohonen.shortlist.block" in message and "search every node" in message
