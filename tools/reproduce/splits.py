"""The tables of docs/studies/splits.md."""
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from .lab import Lab, Row, Study, table, three_digits

CHIPS, GROUP = (4, 16, 64, 256), "backprop.accumulate"
SECONDS, JOULES = "seconds", "joules"


class Links(NamedTuple):
    latency: int
    width: int
    pj_per_bit: float


class Split(NamedTuple):
    family: str
    detail: str
    condition: str

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.family, self.detail]))


ALL_LINKS = [Links(*values) for values in product((4, 100), (64, 8), (0.5, 10))]
SHOWN_LINKS = {"fast": ALL_LINKS[0], "slow": ALL_LINKS[-1]}
WHOLE = "machine.split_inputs = 1 and machine.placement = "
ONE_COPY = [Split("spread", "single rows", f"accumulate = 1 and {WHOLE}spread"),
            Split("spread", "groups", f"accumulate > 1 and {WHOLE}spread"),
            Split("pipeline", "", f"{WHOLE}consecutive"),
            Split("split nodes", "single rows", "accumulate = 1 and machine.split_inputs > 1"),
            Split("split nodes", "groups", "accumulate > 1 and machine.split_inputs > 1")]
REPLICAS = [*(Split("replicas", f"`{shape}`, `exact`",
                    f"all_reduce = {shape} and backprop.gradient = exact")
              for shape in ("ring", "tree", "halving")),
            Split("replicas", "`sign`", "backprop.gradient = sign")]
# Each split's best variant, by the links and the number of chips.
Best = dict[Split, dict[tuple[Links, int], Row]]


def best_variants(one_copy: Study, replicas: Study, figure: str, cells: str = "fast") -> Best:
    def machine(row: Row) -> tuple[Links, int]:
        return (Links(*(row["keys"][f"machine.off_chip.{key}"] for key in Links._fields)),
                row["keys"]["machine.chips"])
    # The best comes last, and so is the one that stays.
    return {split: {machine(row): row for row in reversed(study.query(
        f"--where={split.condition}", f"--where=machine.cells = {cells}", "--where=not problem",
        f"--sort={figure}"))}
        for study, splits in [(one_copy, ONE_COPY), (replicas, REPLICAS)] for split in splits}


def thousandths(row: Row | None, figure: str) -> str:
    return three_digits(row["cost"][figure] * 1e3) if row else ""


def cost_table(best: Best, figure: str) -> str:
    return table(["Links", "Split", *(f"{chips} chips" for chips in CHIPS)],
                 ([name, split, *(thousandths(rows.get((links, chips)), figure) for chips in CHIPS)]
                  for name, links in SHOWN_LINKS.items() for split, rows in best.items()))


def winner_table(best: Best, figure: str, kinds: Iterable[Links]) -> str:
    """The best family of splits on each machine, and how many times more the next one costs."""
    def cell(machine: tuple[Links, int]) -> str:
        ranked = sorted((rows[machine]["cost"][figure], split.family)
                        for split, rows in best.items() if machine in rows)
        least, family = ranked[0]
        second = next(cost for cost, other in ranked if other != family)
        return f"{family}, {three_digits(least * 1e3)} ({second / least:.2f})"
    return table(["Latency", "Width", "pJ per bit", *(f"{chips} chips" for chips in CHIPS)],
                 ([*links, *(cell((links, chips)) for chips in CHIPS)] for links in kinds))


def replica_table(bests: dict[str, tuple[Best, str]]) -> str:
    """The best replicas' cost over that of the best single copy, on the links that suit them."""
    def least(best: Best, figure: str, splits: list[Split], machine: tuple[Links, int]) -> float:
        return min(float(best[split][machine]["cost"][figure])
                   for split in splits if machine in best[split])

    def ratio(best: Best, figure: str, chips: int) -> float:
        return min(least(best, figure, REPLICAS, (links, chips))
                   / least(best, figure, ONE_COPY, (links, chips)) for links in ALL_LINKS)
    return table(["Cost", *(f"{chips} chips" for chips in CHIPS)],
                 ([name, *(three_digits(ratio(*cost, chips)) for chips in CHIPS)]
                  for name, cost in bests.items()))


def learning_table(one_copy: Study, replicas: Study) -> str:
    def training(run: dict[str, str]) -> tuple[int, int, str]:
        group = int(run[f"keys.{GROUP}"])
        if run.get("keys.backprop.gradient") == "sign":
            count = int(run["keys.backprop.replicas"])
            return group, count, f"`sign` gradients, {count} replicas"
        return group, 0, "exact"

    seeds: dict[tuple[int, int, str], dict[str, dict[str, str]]] = {}
    for run in one_copy.runs() + replicas.runs():
        seeds.setdefault(training(run), {})[run["seed"]] = run
    return table(["Rows per group", "Training", "Thousand presentations", "Test accuracy in %"], (
        [group, name,
         ", ".join(f"{int(run['presentations']) / 1e3:.1f}" if run["status"] == "converged"
                   else "never" for run in runs.values()),
         ", ".join(f"{100 * float(run['metrics.test.accuracy']):.1f}" for run in runs.values())]
        for (group, _, name), runs in sorted(seeds.items())))


def tables(lab: Lab) -> dict[str, str]:
    one_copy, replicas = (lab.sweep(f"splits-{name}") for name in ("one-copy", "replicas"))
    quickest, thriftiest = (best_variants(one_copy, replicas, name) for name in (SECONDS, JOULES))
    low_leakage = best_variants(one_copy, replicas, JOULES, "auto")
    return {"splits-learning": learning_table(one_copy, replicas),
            "splits-time": cost_table(quickest, SECONDS),
            "splits-energy": cost_table(thriftiest, JOULES),
            "splits-least-time": winner_table(quickest, SECONDS, ALL_LINKS[::2]),
            "splits-least-energy": winner_table(thriftiest, JOULES, ALL_LINKS),
            "splits-low-leakage": winner_table(low_leakage, JOULES, SHOWN_LINKS.values()),
            "splits-replicas": replica_table({
                "Time": (quickest, SECONDS), "Energy": (thriftiest, JOULES),
                "Energy with `cells: auto`": (low_leakage, JOULES)})}
