"""The words and tables of a run's report."""
from __future__ import annotations

from . import outcome, words
from .chart import Report, Table
from .result import Result, Tree, leaves

NETWORKS = {"kohonen": "Kohonen map of {} nodes", "backprop": "{} backprop network",
            "category": "category network"}
MOST_QUALITIES = 4


def answer(figures: Tree) -> str:
    network = NETWORKS[figures["model"]].format(figures.get("network"))
    opening = (f"was interrupted after {words.plural(figures['presentations'], 'presentation')}, "
               "and so far ") * (figures["status"] == "interrupted")
    return (f"The {network} {opening}{outcome.reached(figures)}"
            + outcome.order(figures) + outcome.limit(figures))


def warnings(figures: Tree, notices: list[str]) -> list[str]:
    texts = {"machine.cannot_be_built": "This machine cannot be built: {}.",
             "cost.incomplete": "The cost {}."}
    if not notices:  # a file of 0.1.0 has only the figures
        texts |= {"metrics.stalled": "The map has stopped moving for lack of precision.",
                  "metrics.stalled_layers": "Layers that have stopped moving for lack of "
                                            "precision: {}."}
    found = [text.format(figures[path]) for path, text in texts.items() if figures.get(path)]
    if figures.get("cost.timing") == "bound":
        found.append("The cycles are a lower bound, in which no packet waits for another.")
    if figures.get("stop.rows") == "test" and figures.get("stop.outcome") == "reached":
        found.append(outcome.FLATTERED)
    return found + list(map(words.note, notices))


def tiles(figures: Tree) -> dict[str, str]:
    found = dict(list(outcome.qualities(figures))[:MOST_QUALITIES])
    found |= {words.spoken(name): words.rounded(figures[f"metrics.{name}"])
              for name in ("prototypes", "traced_error") if figures.get(f"metrics.{name}")}
    found |= {"cycles": words.amount(figures["cost.cycles"]),
              "simulated time": words.amount(figures["cost.seconds"], "s"),
              "energy": words.amount(figures["cost.joules"], "J")}
    if "cost.area_mm2" in figures:
        found["energy"] += f"\nof which {words.amount(figures['cost.static_joules'], 'J')} leaks"
        found |= {"power": words.amount(figures["cost.watts"], "W"),
                  "area": f"{words.rounded(figures['cost.area_mm2'])} mm²"}
    return found


def summary_table(result: Result) -> Table:
    return Table("Summary", ["figure", "value"],
                 [[name, words.exact(value)] for name, value in leaves(result.summary)], texts=2,
                 is_open=False)


def report(run: Result) -> Report:
    figures = dict(leaves(run.summary))
    return Report(run.name, f"A run of pnsim {figures['pnsim_version']}: {figures['status']} after "
                  f"{words.plural(figures['presentations'], 'presentation')}", answer(figures),
                  warnings(figures, run.notices), tiles(figures), [summary_table(run)],
                  run.plot["config"])
