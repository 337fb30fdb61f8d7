"""Draws the small machines that are both synthesised and estimated."""
import random
from pathlib import Path
from typing import Any

Design = dict[str, Any]

# Each set has its technology, and the number of designs that it draws with each seed. The model was
# fitted to `fit` and `osu018_seen`, each design at its own stages. The others played no part.
SETS = {"fit": ("nangate45", {1: 14, 2: 30, 6: 46}),
        "osu018_seen": ("osu018", {3: 10, 7: 20}),
        "nangate45": ("nangate45", {4: 30}),
        "osu018": ("osu018", {5: 10}),
        "larger": ("nangate45", {8: 10})}
MORE_INPUTS = {"larger": 6}  # times as many
CLOCKS_MHZ = {"nangate45": [100, 400, 500, 650], "osu018": [25, 100, 130, 170]}

# The Verilog keeps everything in flip-flops, and synthesis knows no wires or drivers.
AS_SYNTHESISED = {"cells": "registers", "wire_ns_per_mm": 0, "wire_pj_per_mm": 0,
                  "on_chip": {"um2_per_bit": 0}}


def draw_map(dice: random.Random) -> Design:
    pns, lanes = dice.choice([(2, 1), (3, 1), (4, 1), (2, 2), (3, 2), (2, 4)])
    inputs = dice.choice([2, 4, 8])
    kohonen = {"map": [pns, dice.choice([1, 2, 4] if lanes <= inputs else [2, 4])],
               "format": dice.choice(["U0.6", "U0.8", "U0.12", "U0.16"]),
               "metric": dice.choice(["euclidean", "manhattan"]),
               "winner": dice.choice(["chain", "tree"]), "grid_distance": "manhattan"}
    kohonen |= dice.choice([{"rule": "shift", "alpha": dice.randint(1, 3), "beta": 1, "stretch": 1},
                            {"rule": "bubble", "rate": dice.choice([0.05, 0.3]),
                             "radius": dice.randint(0, 3)}])
    return {"inputs": inputs, "classes": 0,
            "config": {"model": "kohonen", "presentations": 40, "kohonen": kohonen,
                       "machine": {"pns": pns, "lanes": lanes}}}


def draw_network(dice: random.Random) -> Design:
    pns, lanes = dice.choice([(1, 1), (1, 2), (2, 1)])
    activation, loss = dice.choice([("relu", "cross-entropy"), ("sigmoid", "squared")])
    backprop = {"hidden": [dice.choice([2, 4])], "activation": activation, "loss": loss,
                "format": dice.choice(["Q1.6", "Q3.8", "Q3.12"]),
                "activation_bits": dice.choice([4, 6, 8]), "delta_bits": dice.choice([6, 8, 12]),
                "rate": dice.choice([0.05, 0.25]), "momentum": dice.choice([0, 0.5, 0.9]),
                "propagation": dice.choice(["exact", "sign", "threshold"]), "epsilon": 0}
    return {"inputs": dice.randint(2, 6), "classes": 2,
            "config": {"model": "backprop", "presentations": 16, "backprop": backprop,
                       "machine": {"pns": pns, "lanes": lanes}}}


def draw(name: str) -> list[Design]:
    technology, counts = SETS[name]
    designs = []
    for seed, count in counts.items():
        dice = random.Random(seed)
        designs += [(draw_map, draw_network)[number % 2](dice) for number in range(count)]
        for design in designs[-count:]:
            design["config"]["machine"]["clock_mhz"] = dice.choice(CLOCKS_MHZ[technology])
            design["inputs"] *= MORE_INPUTS.get(name, 1)
    return designs


def technology_of(name: str) -> str:
    is_own = name in SETS and SETS[name][0] == "osu018"
    return str(Path(__file__).resolve().with_name("osu018.yaml")) if is_own else "nangate45"


def full_config(design: Design, folder: Path, technology: str) -> Design:
    """Writes random rows into the folder, and returns the config that trains on them."""
    dice, classes = random.Random(0), design["classes"]
    rows = [[f"{dice.uniform(-1, 1):.4f}" for _ in range(design["inputs"])]
            + ([f"class{row % classes}"] if classes else []) for row in range(40)]
    path = folder / f"rows-{design['inputs']}-{classes}.csv"
    path.write_text("".join(",".join(row) + "\n" for row in rows))
    config: Design = design["config"]
    return config | {"data": {"source": str(path)},
                     "machine": config["machine"] | AS_SYNTHESISED | {"technology": technology}}
