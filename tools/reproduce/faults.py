"""The tables of docs/studies/faults.md."""
import json
from collections.abc import Iterator

from timing import output_of

from .lab import CONFIGS, PNSIM, Interval, Lab, Row, Study, bold, table, three_digits
from .verdicts import Verdict, below

SHARES, MOMENTS = (0, 0.05, 0.1, 0.2, 0.4), {"0": "before", "end": "after"}
ACCURACY, GUESS = "metrics.accuracy", "metrics.best_guess_accuracy"
MODELS = {"Back propagation": ("backprop", ACCURACY), "Map": ("map", ACCURACY),
          "Category, identified": ("category", ACCURACY),
          "Category, best guess": ("category", GUESS)}
JUDGED, KEPT = 0.1, 0.9  # with this share lost, a tolerant model keeps so much of its accuracy

TOPOLOGIES = "chain", "ring", "tree", "fat-tree", "mesh", "torus"
SEARCHES, DEAD_CHIPS = ("chain", "tree", "[chain, grid]"), ("0.1%", "1%", "5%")
MOST_CUT_OFF = 10  # of 1,024 chips, in a machine that keeps working

RULES, LOSSES = ("exact", "sign", "threshold"), (0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9)

LANES, WAFER_PNS, DENSITIES = 2 ** 18, [4 ** power for power in range(4, 10)], (0.1, 1, 10)

# `estimate` has no statistics. Of 11 values, the 2nd and the 10th enclose the median at 95%.
SEEDS = 11


def over_seeds(values: list[float]) -> Interval:
    ordered = sorted(values)
    return Interval(ordered[len(ordered) // 2], ordered[1], ordered[-2])


def estimate(config: str, *settings: str, is_faulty: bool = True) -> list[Row]:
    seeds = f"faults.seed=1..{SEEDS}" if is_faulty else "seed=1"
    rows: list[Row] = json.loads(output_of(
        [PNSIM, "estimate", CONFIGS / "studies" / f"{config}.yaml", "--json", f"--vary={seeds}",
         *(f"--set={setting}" for setting in settings)]))
    return rows


def accuracy_rows(study: Study) -> Iterator[list[object]]:
    for at, moment in MOMENTS.items():
        for name, (model, figure) in MODELS.items():
            found = {share: study[model, at, share][figure] for share in SHARES}
            is_worse = below(found[JUDGED], study["backprop", at, JUDGED][ACCURACY])
            yield [moment, name, *(each.show(".0f", 0.01) for each in found.values()),
                   below(found[0], found[JUDGED], 1 / KEPT),
                   is_worse if model == "category" else ""]


def chip_tables() -> dict[str, str]:
    def cycles(row: Row) -> float:
        return float(row["cost"]["per_presentation"]["cycles"])

    reach, time = [], []
    for topology in TOPOLOGIES:
        for search in SEARCHES:
            design = f"machine.off_chip.topology={topology}", f"kohonen.winner={search}"
            sound, = estimate("faults-chips", *design, is_faulty=False)
            faulty = [estimate("faults-chips", *design, f"faults.chips={share}")
                      for share in DEAD_CHIPS]
            cut = [over_seeds([row["faults"]["unreachable_chips"] for row in rows])
                   for rows in faulty]
            if search == SEARCHES[0]:
                reach.append([topology, *(bold(each.show(), each.high <= MOST_CUT_OFF)
                                          for each in cut)])
            if any(each.high <= MOST_CUT_OFF for each in cut):
                time.append([topology, f"`{search}`", f"{cycles(sound):,.0f}", *(
                    over_seeds(list(map(cycles, rows))).show() if each.high <= MOST_CUT_OFF else ""
                    for rows, each in zip(faulty, cut))])
    return {"faults-reach": table(["Topology", *DEAD_CHIPS], reach),
            "faults-time": table(["Topology", "Search", "Sound", *DEAD_CHIPS], time)}


def message_rows(study: Study) -> Iterator[list[str]]:
    for loss in LOSSES:
        cycles = [study[rule, loss]["cost.cycles"] for rule in RULES]
        yield [f"{loss:.0%}",
               *(bold(each.show(".1f", 1e6), below(each, cycles[0]) == Verdict.HOLDS)
                 + f", {study[rule, loss].converged}" for rule, each in zip(RULES, cycles))]


def wafer_table() -> str:
    def joules(row: Row) -> float:
        return float(row["cost"]["per_presentation"]["joules"])

    designs = [(f"machine.pns={pns}", f"machine.lanes={LANES // pns}") for pns in WAFER_PNS]
    sound = [estimate("faults-wafer", *design, is_faulty=False)[0] for design in designs]
    columns = []
    for density in DENSITIES:
        found = [estimate("faults-wafer", *design, f"faults.defects_per_cm2={density}")
                 for design in designs]
        spent = [over_seeds(list(map(joules, rows))) for rows in found]
        dead = [over_seeds([row["faults"]["dead_pns"] / pns for row in rows]).median
                for rows, pns in zip(found, WAFER_PNS)]
        columns.append([bold(each.show(".2f", 1e-3), each.low <= min(spent).high)
                        + f", {100 * share:.2g}%" for each, share in zip(spent, dead)])
    return table(["PNs", "mm² per PN", "Sound", *(f"{density} per cm²" for density in DENSITIES)],
                 ([f"{pns:,}", three_digits(row["cost"]["area_mm2"] / pns),
                   f"{1e3 * joules(row):.2f}", *cells]
                  for pns, row, *cells in zip(WAFER_PNS, sound, *columns)))


def tables(lab: Lab) -> dict[str, str]:
    return {"faults-accuracy": table(
                ["Lost", "Model", *(f"{share:.0%}" for share in SHARES), "Tolerant",
                 "Below back propagation"],
                accuracy_rows(lab.sweep("faults-models"))),
            **chip_tables(),
            "faults-messages": table(["Lost", *(f"`{rule}`" for rule in RULES)],
                                     message_rows(lab.sweep("faults-messages"))),
            "faults-wafer": wafer_table()}
