"""Seeded maps of every kind, against an independent model and across hosts and machines."""
import random

import numpy as np
import pytest

import kohonen_model
from harness import assert_same

FORMATS = ["U0.16", "Q3.12", "float", "U8.0", "Q0.5", "Q7.16", "U0.13"]
METRICS = ["euclidean", "manhattan", "chessboard"]
SEARCHES = ["chain", "central", "tree", "bus", "grid"]
PRESENTATIONS = 60


def some_map(seed):
    """Each 36 seeds hold every rule on every geometry."""
    dice = random.Random(seed)
    hexagonal, wrap = seed % 2, seed // 2 % 2 == 1
    shapes = ([[6, 7], [2, 19], [12, 13], [4, 1]] + [[11, 7], [7, 11], [1, 9]] * (not wrap)
              if hexagonal else
              [[141], [9, 18], [9, 2], [5, 6, 7], [7, 1], [2, 3, 1, 3, 4], [70, 3]])
    return {
        "map": dice.choice(shapes), "lattice": ["rectangular", "hexagonal"][hexagonal],
        "wrap": wrap, "grid_distance": METRICS[seed // 4 % 3],
        "rule": ["shift", "bubble", "gaussian"][seed // 12 % 3],
        "format": FORMATS[seed % len(FORMATS)], "metric": dice.choice(METRICS),
        "rounding": dice.choice(["truncate", "nearest", "floor"]),
        "delay": dice.choice([0, 0, 1, 7, 100]),
        "rate": {"from": dice.choice([0.3, 1, 1.7]), "to": 0.01},
        "radius": dice.choice([{"from": 6, "to": 0}, {"from": 6, "to": 0}, 0, 1, 3 ** 0.5]),
        "alpha": {"from": 0, "to": dice.choice([3, 20])}, "beta": dice.choice([0, 2]),
        "stretch": {"from": dice.choice([1, 5]), "to": 1},
    }


def some_values(random_values, number_format, shape, path):
    """Raw values, which are saved as real ones."""
    if number_format == "float":
        raw, step = random_values.normal(size=shape).astype(np.float32), 1
    else:
        low, high, fraction = kohonen_model.limits(number_format)
        raw, step = random_values.integers(low, high + 1, shape), 0.5 ** fraction
    np.savetxt(path, raw * step, delimiter=",", fmt="%.17g")
    return raw, step


def some_run(seed, folder):
    keys, random_values = some_map(seed), np.random.default_rng(seed)
    inputs = [2, 1, 3, 6, 21][seed % 5]
    rows, step = some_values(random_values, keys["format"], (37, inputs), folder / "rows.csv")
    weights, _ = some_values(random_values, keys["format"], (np.prod(keys["map"]), inputs),
                             folder / "init.csv")
    config = {"model": "kohonen", "presentations": PRESENTATIONS, "record": {"winners": True},
              "data": {"source": "rows.csv", "scale": "none", "order": "sequential"},
              "kohonen": {**keys, "init": "init.csv"}}
    return config, weights, rows, step


@pytest.mark.parametrize("seed", range(36))
def test_training_follows_the_independent_model(train, tmp_path, seed):
    config, weights, rows, step = some_run(seed, tmp_path)
    keys, result = config["kohonen"], train(config)
    weights, winners = kohonen_model.train(keys, weights, rows, PRESENTATIONS)
    assert result["presented/winners"].tolist() == winners
    assert np.array_equal(result["presented/inputs"], rows[np.arange(PRESENTATIONS) % len(rows)])
    assert result["weights/map"].tolist() == weights.tolist()
    assert result["metrics/wins"].tolist() == np.bincount(winners, minlength=len(weights)).tolist()
    metrics = result.summary["metrics"]
    pairs = np.array([np.argsort(kohonen_model.norm(weights - row, keys["metric"]),
                                 kind="stable")[:2] for row in rows])
    torn = [kohonen_model.grid_gaps(keys, first)[:, second].max() > 1 for first, second in pairs]
    assert (metrics["quantization_error"], metrics["topographic_error"]) == pytest.approx(
        (np.linalg.norm(rows - weights[pairs[:, 0]], axis=1).mean() * step, np.mean(torn)),
        rel=1e-5)


@pytest.mark.parametrize("seed, search, ranks, isa", [
    (2, "chain", 4, "plain"), (15, "central", 3, "baseline"), (30, "tree", 5, "baseline"),
    (19, "bus", 2, "auto"), (7, "grid", 6, "plain")])
def test_ranks_and_instruction_sets_change_nothing(train, tmp_path, seed, search, ranks, isa):
    config, *_ = some_run(seed, tmp_path)
    keys = {"kohonen.init": "random", "kohonen.rounding": "stochastic", "presentations": 150,
            "kohonen.winner": search, "machine.pns": 4 + seed, "machine.pns_per_chip": 3,
            "host.isa": isa, "host.transport": "faithful"}
    alone = train(config, keys)
    assert_same(alone, train(config, keys, ranks=ranks))
    other = train(config, {**keys, "kohonen.winner": "bus", "machine.pns": 1, "host.isa": "auto",
                           "machine.pns_per_chip": 1})
    assert other.checksum == alone.checksum
    assert other["trace/error"].tobytes() == alone["trace/error"].tobytes()
