"""How near a search comes to the true best of spaces that can be listed, and how long one takes.

The parts are `accuracy` and `speed`. `tuning` draws other spaces, for work on the search itself.
"""
import csv
import io
import json
import math
import random
import resource
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from timing import BUILD, output_of, print_table

Axes = dict[str, list[Any]]
HELD_OUT, TUNING = range(1000, 1020), range(12)
LEAST_DESIGNS, MOST_DESIGNS = 4000, 6000
GOALS = ["energy_delay", "cost.joules", "cost.seconds"]
SHARED_AXES: Axes = {
    "machine.lanes": [1, 2, 4, 8, 16, 32],
    "machine.clock_mhz": [100, 200, 350, 500, 700, 1000, 1400, 2000],
    "machine.pns_per_chip": [4, 16, 64],
    "machine.volts": [0.8, 0.95, 1.1],
    "machine.fused": [True, False],
    "machine.cells": ["fast", "low-leakage", "registers"],
    "machine.on_chip.width": [4, 8, 16, 32, 64, 128],
    "machine.split_inputs": [1, 2, 4],
}
MAP_AXES: Axes = {"kohonen.winner": ["chain", "tree", "central", "grid"],
                  "machine.placement": ["spread", "tiles"]}
NETWORK_AXES: Axes = {"machine.on_chip.topology": ["bus", "ring", "mesh", "crossbar"],
                      "machine.placement": ["spread", "consecutive"]}
HUGE_SPACE = [
    "machine.pns=16..4096+16", "machine.lanes=1..64", "machine.clock_mhz=100..2000+100",
    "machine.pns_per_chip=16..1024*4", "kohonen.winner=chain,tree,central,grid",
    "machine.on_chip.width=8..128*2", "machine.volts=0.9,1.1", "machine.placement=spread,tiles"]


class Space(NamedTuple):
    config: dict[str, Any]
    axes: Axes
    goal: str
    limited: str  # a figure that the condition limits, or ""
    share: float  # of the sound designs that meet that limit


def draw_space(seed: int) -> Space:
    draw = random.Random(seed)
    is_map = draw.random() < 0.6
    side, hidden = draw.choice([16, 24, 32, 48]), draw.choice([16, 32, 64])
    model: dict[str, Any] = {"model": "backprop", "backprop": {"hidden": [hidden]}}
    if is_map:
        model = {"kohonen": {"map": [side, side]}}
    config = {"presentations": 1000, "data": {"source": "characters"}, **model,
              "machine": {"task": draw.choice(["training", "training", "inference"])}}
    pool = {**SHARED_AXES, **(MAP_AXES if is_map else NETWORK_AXES)}
    axes: Axes = {}
    while not LEAST_DESIGNS <= math.prod(map(len, axes.values())) <= MOST_DESIGNS:
        axes = {"machine.pns": [4, 8, 16, 32, 64, 128, 256] if is_map else [4, 8, 12, 16, 24, 32],
                **{key: pool[key] for key in draw.sample(sorted(pool), draw.randint(4, 6))}}
    goal = draw.choice(GOALS)
    limits = ["cost.area_mm2", "cost.watts"] if goal == "cost.seconds" else [
        "cost.area_mm2", "cost.seconds", ""]
    return Space(config, axes, goal, draw.choice(limits), draw.uniform(0.1, 0.6))


def list_space(arguments: list[object], space: Space) -> tuple[list[float], list[str]]:
    """The goals of all that qualify, and the condition. Some designs may fail."""
    figures = [space.goal, space.limited or space.goal]
    listing = output_of(["sh", "-c", '"$@"; test $? -le 1', "sh", BUILD / "pnsim", "estimate",
                         *arguments, "--where", "not problem", "--columns", ",".join(figures),
                         "--csv"])
    rows = [[float(row[figure]) for figure in figures]
            for row in csv.DictReader(io.StringIO(listing))]
    if not space.limited:
        return [goal for goal, _ in rows], []
    limit = sorted(limited for _, limited in rows)[int(space.share * len(rows))]
    return ([goal for goal, limited in rows if limited <= limit],
            ["--where", f"{space.limited} <= {limit!r}"])


def space_arguments(space: Space, folder: Path) -> list[object]:
    (folder / "config.yaml").write_text(json.dumps(space.config))
    return [folder / "config.yaml",
            *(f"--vary={key}={json.dumps(values)[1:-1]}" for key, values in space.axes.items())]


def search(*arguments: object) -> tuple[dict[str, Any], dict[str, Any]]:
    answer = json.loads(output_of([BUILD / "pnsim", "optimize", *arguments, "--json"]))
    return answer["designs"][0], answer["findings"]


def figure_of(design: Any, name: str) -> float:
    for part in name.split("."):
        design = design[part]
    return float(design)


def accuracy(seeds: range, folder: Path) -> None:
    rows: list[list[object]] = []
    gaps, by_chance = [], 0.0
    for seed in seeds:
        space = draw_space(seed)
        arguments = space_arguments(space, folder)
        goals, where = list_space(arguments, space)
        best = min(goals)
        near = sum(goal <= 1.01 * best for goal in goals)
        design, findings = search(*arguments, *where, "--sort", space.goal)
        gaps.append(100 * (figure_of(design, space.goal) / best - 1))
        share = findings["estimates"] / findings["space"]
        by_chance += 1 - (1 - share) ** near
        rows.append([seed, design["model"], space.goal, space.limited, findings["space"], near,
                     100 * share, gaps[-1]])
    print_table("Searches with the default budget",
                ["Seed", "Model", "Goal", "Limit on", "Designs", "Within 1%", "Estimates, %",
                 "Above the best, %"], rows)
    print(f"\n{sum(gap <= 1 for gap in gaps)} of {len(gaps)} are within 1%, and "
          f"{gaps.count(0)} found the best itself. The worst is {max(gaps):.3g}% above it. "
          f"As many random designs would come within 1% in {by_chance:.1f} spaces.")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(folder: Path) -> None:
    config = folder / "map.yaml"
    config.write_text(json.dumps({"presentations": 100000, "data": {"source": "characters"},
                                  "kohonen": {"map": [128, 128]}}))
    rows = []
    for seed in 1, 2, 3:
        began = cpu_seconds()
        design, findings = search(config, *(f"--vary={axis}" for axis in HUGE_SPACE), "--set",
                                  f"seed={seed}", "--where", "area_mm2 <= 100", "--sort",
                                  "energy_delay")
        rows.append([seed, findings["space"], findings["estimates"], cpu_seconds() - began,
                     f"{design['energy_delay']:.5g}"])
    print_table("A 128x128 map within 100 mm2, on one core",
                ["Seed", "Designs", "Estimates", "CPU seconds", "Energy x delay"], rows)


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for part in parts or ["accuracy", "speed"]:
            if part == "speed":
                speed(Path(folder))
            else:
                accuracy({"accuracy": HELD_OUT, "tuning": TUNING}[part], Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
