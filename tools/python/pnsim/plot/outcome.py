"""What a run or a variant reached, at what cost, and what limited it. Figures have dotted names."""
from __future__ import annotations

from typing import Iterator

from . import words
from .result import Tree

FLATTERED = "The test rows decided when to stop, so their score is too high."
# What a map is called, by the topographic error that it exceeds (docs/reports.md).
DISORDERS = {"tangled": 0.25, "only partly ordered": 0.1}


def qualities(figures: Tree) -> Iterator[tuple[str, str]]:
    """Each with the name of its rows, held-out rows first."""
    for name, label in words.QUALITIES.items():
        for rows, group in words.ROW_SETS.items():
            if figures.get(f"metrics.{group}{name}") is not None:
                yield f"{rows} {label}", words.quality(name, figures[f"metrics.{group}{name}"])


def reached(figures: Tree, rows: str = "") -> str:
    """As "reaches a test accuracy of 85% in 2 M cycles (80 ms) and 20 µJ, on 8 PNs in 2 chips.",
    and then any sentences on inference and faults. The quality is that on `rows`, if it has one."""
    found = sorted(qualities(figures), key=lambda quality: not quality[0].startswith(rows))
    verb = next((f"reaches a {label} of {value} in" for label, value in found), "takes")
    if figures.get("machine.task") == "inference":  # The cost is then not that of the training.
        verb = "".join(f"has a {label} of {value}, and " for label, value in found[:1]) + (
            f"runs inference on {words.plural(int(figures['cost.rows']), 'row')} in")
    if figures.get("stop.target") and figures.get("status") != "interrupted":
        target = f"its target ({figures['stop.target']} on the {figures['stop.rows']} rows)"
        verb = (f"misses {target}, and {verb}" if figures.get("stop.outcome") == "missed" else
                f"meets {target}, and {verb}")
    mm2 = figures.get("cost.area_mm2")  # 0.1.0 priced no silicon
    area = f" ({words.rounded(mm2)}\N{NO-BREAK SPACE}mm²)" if mm2 else ""
    return (f"{verb} {words.amount(figures['cost.cycles'])} cycles "
            f"({words.amount(figures['cost.seconds'], 's')}) and "
            f"{words.amount(figures['cost.joules'], 'J')}, with "
            f"{words.plural(int(figures['machine.pns']), 'PN')} on "
            f"{words.plural(int(figures['machine.chips']), 'chip')}{area}."
            + serving(figures) + losses(figures))


def serving(figures: Tree) -> str:
    """A sentence on the rate of inference; none for training."""
    if figures.get("machine.task") != "inference":
        return ""
    return (f" That is {words.amount(figures['cost.per_presentation.joules'], 'J')} per row, and a "
            f"full pipeline serves {words.amount(figures['cost.rows_per_second'])} rows per second."
            " Training is not priced.")


def losses(figures: Tree) -> str:
    """A sentence on what faults have taken; none for a sound machine."""
    pns, nodes = (figures["machine.pns"] - figures.get("faults.living_pns", figures["machine.pns"]),
                  figures.get("faults.lost_nodes", 0))
    lost = f" and {words.exact(nodes)} of its nodes" if nodes else ""
    return f" Faults have taken {words.exact(pns)} of its PNs{lost}." if pns else ""


def disorder(figures: Tree) -> str:
    error = figures.get("metrics.topographic_error") or 0
    return next((name for name, least in DISORDERS.items() if error > least), "")


def order(figures: Tree) -> str:
    """Sentences on how well a map is ordered; none for other models."""
    error, hits = (figures.get(f"metrics.{name}")
                   for name in ("topographic_error", "shortlist_hit_rate"))
    if error is None:
        return ""
    return ((f" The map is {disorder(figures)}: for {words.percent(error)} of the training rows, "
             "the two nearest nodes are not neighbours." if disorder(figures) else
             f" Its topographic error is {words.percent(error)}.")
            + ("" if hits is None else " That covers only the blocks of its shortlist, which holds "
               f"the true winner for {words.percent(hits)} of the rows."))


def longest_phase(figures: Tree) -> tuple[str, float, str] | None:
    """Its name, its share of the time, and the group that has its limit."""
    if "cost.longest_phase.phase" in figures:
        return (figures["cost.longest_phase.phase"], figures["cost.longest_phase.time_share"],
                "cost.longest_phase")
    phases = {path.split(".")[2]: cycles for path, cycles in figures.items()
              if path.startswith("cost.phases.") and path.endswith(".cycles")}
    if not figures["cost.cycles"] or not phases:
        return None
    phase = max(phases, key=phases.__getitem__)
    return phase, phases[phase] / figures["cost.cycles"], f"cost.phases.{phase}"


def limit(figures: Tree, whose: str = "The") -> str:
    """A sentence on the longest phase; none where no time has passed."""
    if not (longest := longest_phase(figures)):
        return ""
    phase, share, group = longest
    place = figures.get(f"{group}.busiest")
    causes = {"work": f"the work of {place}", "bandwidth": f"the bandwidth of the {place}",
              "latency": "the latency of its messages"}
    opening = (f" {whose} {words.spoken(phase)} phase takes {words.percent(share)} of the time, "
               "and ")
    if cause := causes.get(figures.get(f"{group}.limited_by", "")):
        return f"{opening}is limited by {cause}."
    waiting = words.percent(figures["cost.communication_cycles"] / figures["cost.cycles"])
    return f"{opening}the PNs wait for messages in {waiting} of all cycles."
