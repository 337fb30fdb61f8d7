"""Batch maps, their replicas and short distances."""
import random

import h5py
import numpy as np
import pytest

import batch_map_model
import kohonen_model
from harness import Result, assert_same, messages, pnsim
from test_kohonen_rules import PRESENTATIONS, some_run

DISC = {"model": "kohonen", "presentations": 400, "record": {"winners": True},
        "data": {"source": "disc", "rows": 120}, "machine": {"pns": 12},
        "kohonen": {"map": [9, 7], "training": "batch"}}
LEARNED = ["weights/map", "metrics/wins", "presented/winners", "trace/error"]


def some_batch_run(seed, folder):
    config, weights, rows, _ = some_run(seed, folder)
    dice = random.Random(seed)
    config["kohonen"].update(training="batch", delay=0, batch=dice.choice([1, 7, 20, 37, 100]),
                             distance_bits=dice.choice(["exact", "exact", 3, 7, 10, 40]))
    return config, weights, rows


def assert_learned_alike(result, other):
    for name in LEARNED:
        assert result[name].tobytes() == other[name].tobytes(), name


@pytest.mark.parametrize("seed", range(36))
def test_batch_training_follows_the_plain_model(train, tmp_path, seed):
    config, weights, rows = some_batch_run(seed, tmp_path)
    weights, winners = batch_map_model.train(config["kohonen"], weights, rows, PRESENTATIONS)
    result = train(config, {"host.isa": ["auto", "baseline", "plain", "auto", "auto"][seed % 5]})
    assert result["presented/winners"].tolist() == winners
    assert result["weights/map"].tolist() == weights.tolist()


@pytest.mark.parametrize("seed, delay", [(0, 0), (2, 0), (14, 3)])
def test_online_training_takes_short_distances_too(train, tmp_path, monkeypatch, seed, delay):
    config, weights, rows, _ = some_run(seed, tmp_path)
    keys = config["kohonen"]
    keys.update(distance_bits=9, delay=delay)
    monkeypatch.setattr(kohonen_model, "nearest",
                        lambda weights, x, _: batch_map_model.winner(keys, weights, x))
    _, winners = kohonen_model.train(keys, weights, rows, PRESENTATIONS)
    assert train(config)["presented/winners"].tolist() == winners


@pytest.mark.parametrize("keys", [
    {"kohonen.map": [32, 36], "kohonen.wrap": True, "kohonen.distance_bits": 8},
    {"kohonen.map": [1500], "kohonen.rule": "gaussian", "kohonen.rounding": "stochastic"}])
def test_a_large_map_dealt_over_ranks_matches_the_plain_loops(train, keys):
    keys = {**keys, "data.source": "uniform", "data.dims": 32}
    plain = train(DISC, {**keys, "host.isa": "plain"})
    assert_learned_alike(train(DISC, keys), plain)
    assert_learned_alike(train(DISC, keys, ranks=4), plain)


def test_more_winners_than_subtotals_change_nothing(train):
    keys = {"data.source": "uniform", "data.dims": 4096, "data.rows": 1200, "kohonen.map": [20, 20],
            "presentations": 1200, "kohonen.radius": 1, "kohonen.init": "random"}
    result = train(DISC, keys)
    winners, inputs = result["presented/winners"], result["presented/inputs"].astype(int)
    assert len(set(winners)) > 256
    for node in set(winners):
        near = abs(winners // 20 - node // 20) + abs(winners % 20 - node % 20) <= 1
        mean = batch_map_model.quotient(inputs[near].sum(0), near.sum(), "nearest")
        assert np.array_equal(result["weights/map"][node], mean)


@pytest.mark.parametrize("replicas, ranks, number_format", [(3, 1, "U0.16"), (2, 4, "float"),
                                                            (4, 3, "U0.16")])
def test_replicas_never_change_the_weights(train, replicas, ranks, number_format):
    keys = {"kohonen.format": number_format, "host.transport": "faithful"}
    assert_learned_alike(train(DISC, {**keys, "kohonen.replicas": replicas}, ranks=ranks),
                         train(DISC, keys))


@pytest.mark.parametrize("before, after", [(2, 1), (1, 4)])
def test_a_run_resumes_in_the_middle_of_a_batch(train, config_file, tmp_path, before, after):
    config = config_file({**DISC, "kohonen": {**DISC["kohonen"], "replicas": 2}})
    output = tmp_path / "halted.h5"
    pnsim("shell", config, input=f"step 131\nsave {output}\nstep 20\nsave --force {output}\n",
          ranks=before)
    assert Result(output)["state/batch_sums"].any()
    pnsim("run", config, "-o", output, "--resume", ranks=after)
    assert_same(Result(output), train(config))


def test_damaged_sums_are_refused(config_file, tmp_path):
    config, output = config_file(DISC), tmp_path / "halted.h5"
    pnsim("shell", config, input=f"step 131\nsave {output}\n")
    with h5py.File(output, "r+") as file:
        file["state/batch_sums"][3, 0] = -5
    [message] = messages(pnsim("run", config, "-o", output, "--resume", status=2))
    assert "damaged" in message


@pytest.mark.parametrize("source", ["disc", "spiral"])
def test_default_schedules_come_within_five_percent_of_online_training(train, source):
    config = {"model": "kohonen", "data": {"source": source, "rows": 1000},
              "kohonen": {"map": [10, 10]}}
    online, batch = (train(config, {"kohonen.training": kind}).summary
                     for kind in ["online", "batch"])
    assert batch["presentations"] == online["presentations"]
    assert batch["metrics"]["quantization_error"] < 1.05 * online["metrics"]["quantization_error"]


@pytest.mark.parametrize("presentations, batches, bits", [(360, 3, 7), (250, 2, 8), (50, 1, 7)])
def test_the_price_counts_sums_means_and_short_winners(train, presentations, batches, bits):
    keys = {"presentations": presentations, "kohonen.replicas": 2, "kohonen.distance_bits": 9}
    traffic = train(DISC, keys).summary["traffic"]
    assert traffic["winner"]["messages"] == presentations * 2 * (6 - 1)
    assert traffic["winner"]["bits"] == traffic["winner"]["messages"] * (9 + 6)
    # In each batch, both replicas send the worth of 63 nodes' 3 sums, as wide as the longest needs.
    assert traffic["sums"]["bits"] == batches * 2 * 63 * 3 * (16 + bits)


@pytest.mark.parametrize("rule", ["bubble", "gaussian", "shift"])
def test_a_few_more_presentations_change_little(train, rule):
    keys = {"data.rows": 999, "kohonen.map": [10, 10], "kohonen.rule": rule}
    whole, *longer = (train(DISC, {**keys, "presentations": count}).summary["metrics"]
                      for count in [19980, 19981, 20000, 20978])
    for metrics in longer:
        assert metrics["quantization_error"] == pytest.approx(whole["quantization_error"], rel=0.05)


def test_a_run_resumed_at_its_last_presentation_equals_the_unbroken_one(train, config_file,
                                                                        tmp_path):
    config, output = config_file(DISC), tmp_path / "again.h5"
    pnsim("shell", config, input="run\nsave whole.h5\n", cwd=tmp_path)
    pnsim("shell", "whole.h5", input=f"save {output}\n", cwd=tmp_path)
    assert_same(Result(output), train(config))


def test_a_batch_map_starts_on_the_principal_axes_unless_told_otherwise(train):
    assert train(DISC).checksum == train(DISC, {"kohonen.init": "pca"}).checksum
    assert train(DISC).checksum != train(DISC, {"kohonen.init": "random"}).checksum


@pytest.mark.parametrize("keys, key, reason", [
    ({"kohonen.delay": 2}, "kohonen.delay", "for online training"),
    ({"kohonen.training": "online", "kohonen.replicas": 2}, "kohonen.replicas", "training: batch"),
    ({"kohonen.replicas": 4, "kohonen.batch": 50}, "kohonen.replicas", "50 rows"),
    ({"kohonen.replicas": 5}, "kohonen.replicas", "12 PNs"),
    ({"kohonen.rule": "gaussian", "kohonen.batch": 10 ** 10}, "kohonen.batch", "at most")])
def test_what_makes_no_sense_is_refused(refusal, keys, key, reason):
    message = refusal(DISC, keys)
    assert key in message and reason in message
