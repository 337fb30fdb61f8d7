"""compare.py PNSIM: prints how far each set's estimates lie from its synthesis."""
import csv
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from designs import Design, full_config, technology_of

HERE = Path(__file__).resolve().parent
FIGURES = ("area", "energy", "clock")
Pairs = dict[str, list[tuple[float, float]]]  # by figure, each as (estimated, measured)


def estimate(pnsim: str, design: Design, technology: str, folder: Path) -> Design:
    path = folder / "config.yaml"
    path.write_text(json.dumps(full_config(design, folder, technology)))
    summary: Design = json.loads(subprocess.run([pnsim, "estimate", path, "--json"], check=True,
                                                text=True, capture_output=True).stdout)
    return summary


def simple_pn(row: dict[str, str]) -> Design:
    """A row of simple_pns.csv holds one PN of a map of eight nodes, for one presentation."""
    pns, presentations = 8 // int(row["nodes"]), 1000
    rule = ({"metric": "manhattan", "alpha": 1, "beta": 1, "stretch": 1} if row["rule"] == "shift"
            else {"metric": "euclidean", "rate": 0.1, "radius": 2})
    kohonen = {"map": [8], "format": f"U0.{row['bits']}", "rule": row["rule"], **rule}
    machine = {"pns": pns, "lanes": int(row["lanes"]), "fused": row["datapath"] == "fused",
               "clock_mhz": 25}
    return {"inputs": int(row["inputs"]), "classes": 0, "stages": 1,
            "config": {"presentations": presentations, "kohonen": kohonen, "machine": machine},
            "measured": {"area_mm2": pns * float(row["area_um2"]) * 1e-6,
                         "period_ns": float(row["delay_ns"]),
                         "dynamic_joules": pns * presentations * float(row["energy_pj"]) * 1e-12}}


def measured_designs(name: str) -> list[Design]:
    if name == "simple_pns":
        return list(map(simple_pn, csv.DictReader((HERE / f"{name}.csv").read_text().splitlines())))
    return list(map(json.loads, (HERE / f"{name}.jsonl").read_text().splitlines()))


def compare(pnsim: str, name: str, folder: Path) -> Pairs:
    pairs: Pairs = {figure: [] for figure in FIGURES}
    for design in measured_designs(name):
        summary, measured = estimate(pnsim, design, technology_of(name), folder), design["measured"]
        cost, machine = summary["cost"], summary["machine"]
        if machine["stages"] != design["stages"]:
            raise ValueError(f"the model now builds other stages; measure {name} again")
        pairs["area"].append((cost["area_mm2"], measured["area_mm2"]))
        pairs["energy"].append((cost["joules"] - cost["static_joules"], measured["dynamic_joules"]))
        period_ns = max(machine["period_ns"], machine.get("search_period_ns", 0))
        pairs["clock"].append((1 / period_ns, 1 / measured["period_ns"]))
    return pairs


def errors(pairs: list[tuple[float, float]]) -> list[float]:
    return [estimated / measured - 1 for estimated, measured in pairs]


def count_on_target(name: str, figure: str, each: list[float]) -> int:
    allowed = 0.1 if figure == "area" else 0.2
    low, high = (-0.5, 1) if name == "simple_pns" else (-allowed, allowed)
    return sum(low <= error <= high for error in each)


def orders(pairs: list[tuple[float, float]]) -> list[bool]:
    """Says whether each two designs that were measured more than 25% apart rank right."""
    return [low[0] < high[0] for low, high in itertools.permutations(pairs, 2)
            if high[1] > 1.25 * low[1]]


def main(pnsim: str) -> None:
    for name in ["nangate45", "osu018", "larger", "simple_pns"]:
        with tempfile.TemporaryDirectory() as folder:
            for figure, pairs in compare(pnsim, name, Path(folder)).items():
                each, ranked = errors(pairs), orders(pairs)
                print(f"{name} {figure}: {min(each):+.1%} to {max(each):+.1%}, median size "
                      f"{statistics.median(map(abs, each)):.1%}, "
                      f"{count_on_target(name, figure, each)} of {len(each)} on target, "
                      f"{sum(ranked)} of {len(ranked)} pairs in order")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
