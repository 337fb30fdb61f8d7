"""The exported map is the judge of a run's weights and cycles."""
import random

import pytest

from harness import messages, pnsim
from hardware import Machine


def random_schedule(dice, draw, presentations):
    return dice.choice([
        draw(), {"from": draw(), "to": draw()},
        {"from": draw(), "to": draw(), "over": presentations // 2},
        {0: draw(), presentations // 3: draw(), presentations // 2: draw()}])


def random_map(seed, folder, most_pns, presentations):
    dice = random.Random(seed)
    inputs = dice.choice([1, 2, 3, 5, 8])
    rows = folder / "rows.csv"
    rows.write_text("".join(",".join(f"{dice.uniform(-1, 1):.4f}" for _ in range(inputs)) + "\n"
                            for _ in range(40)))
    kohonen = {
        "map": [dice.randint(2, 20)] if dice.random() < 0.3 else [dice.randint(2, 6),
                                                                  dice.randint(2, 7)],
        "format": dice.choice(["U0.4", "U0.8", "U0.12", "U0.16", "Q0.7", "Q1.9", "Q3.20"]),
        "rounding": dice.choice(["truncate", "nearest", "floor"]),
        "metric": dice.choice(["euclidean", "manhattan", "chessboard"]),
        "rule": dice.choice(["shift", "bubble"]),
        "winner": dice.choice(["chain", "tree"]),
        "delay": dice.choice([0, 0, 1, 2, 5]),
    }
    if kohonen["rule"] == "shift":
        draws = {"alpha": lambda: dice.randint(0, 6), "beta": lambda: dice.randint(0, 5),
                 "stretch": lambda: dice.choice([1, 1, 2, 3])}
        kohonen["grid_distance"] = dice.choice(["manhattan", "chessboard"])
    else:
        draws = {"rate": lambda: dice.choice([0.01, 0.1, 0.3, 0.5, 0.9, 1.7]),
                 "radius": lambda: dice.randint(0, 8) / 2}
        kohonen["grid_distance"] = dice.choice(["manhattan", "chessboard", "euclidean"])
    kohonen |= {key: random_schedule(dice, draw, presentations) for key, draw in draws.items()}
    pns = dice.randint(1, most_pns)
    machine = {
        "pns": pns, "pns_per_chip": dice.choice([pns, dice.randint(1, pns), min(pns, 3)]),
        "lanes": dice.choice([1, 1, 2, 3, 4, 7, 16]),
        "clock_mhz": dice.choice([25, 25, 500, 900, 2000]),
        "prefetch": dice.random() < 0.7,
        "on_chip": {"latency": dice.choice([0, 0, 1, 2]), "width": dice.choice([5, 8, 32, 64])},
        "off_chip": {"latency": dice.choice([0, 1, 4, 9]), "width": dice.choice([3, 8, 12, 40])},
    }
    return {"model": "kohonen", "seed": seed, "presentations": presentations,
            "data": {"source": str(rows)}, "kohonen": kohonen, "machine": machine}


def check_random_map(train, seed, folder, most_pns, presentations):
    machine = Machine(train(random_map(seed, folder, most_pns, presentations)))
    machine.simulate("SIMULATOR=icarus")
    print(f"cycle error {machine.cycle_error:+.5f}")
    assert machine.has_the_runs_weights
    assert abs(machine.cycle_error) <= 0.02


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_small_random_map_agrees(train, seed, tmp_path):
    check_random_map(train, seed, tmp_path, most_pns=6, presentations=40)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(101, 151))
def test_a_random_map_agrees(train, seed, tmp_path):
    check_random_map(train, seed, tmp_path, most_pns=14, presentations=100)
