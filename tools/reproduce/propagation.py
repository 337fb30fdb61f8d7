"""The tables and figure of docs/studies/propagation.md."""
from collections.abc import Callable, Iterable

from . import assumptions
from .lab import Lab, Study, Variant, table
from .verdicts import Check, Conclusion, below

RULES = "exact", "sign", "threshold", "mirror", "partial-sum", "random"
TUNED_AS = {"mirror": "exact", "partial-sum": "exact"}  # they learn the same weights
RATE, RATES = "backprop.rate", (0.125, 0.25, 0.5, 1, 2, 4)
ARM = "data.source=arm", "backprop.hidden=[20]", "backprop.epsilon=0.15"
TASKS = {"characters": ("propagation", ()), "arm": ("propagation-arm", ARM)}
# The topology and latency between chips, and PNs a chip, of 32 PNs.
Machine = tuple[str, int, int]
ONE_CHIP, BUS, MESH, SLOW_MESH = ("mesh", 1, 32), ("bus", 1, 1), ("mesh", 1, 1), ("mesh", 256, 1)
MACHINES = {"1 chip": ONE_CHIP, "Bus of 32": BUS, "Mesh of 32": MESH, "Slow mesh of 32": SLOW_MESH}
# The activation and the hidden layers, and the lowest of the six rates that are tried.
NETWORKS = {"ReLU, one layer": ("relu", [30], 2 ** -10),
            "ReLU, three layers": ("relu", [30] * 3, 2 ** -11),
            "Sigmoid, three layers": ("sigmoid", [30] * 3, 2 ** -7)}
SLOW_PRESET = {"machine.clock_mhz": 25}
CYCLES, JOULES, EACH = "cost.cycles", "cost.joules", "cost.per_presentation.cycles"


def best_rates(tuning: Study) -> dict[str, float]:
    """A tie keeps the study's order, and so goes to the lower rate."""
    return {row["keys"]["backprop.propagation"]: row["keys"][RATE]
            for row in tuning.query(f"--best-over={RATE}", "--sort=presentations")}


def check_rates(study: Study, best: dict[str, float]) -> None:
    for rule in RULES:
        rate = best[TUNED_AS.get(rule, rule)]
        if float(study[(rule, *ONE_CHIP)].figures["keys"][RATE]) != rate:
            raise SystemExit(f"configs/studies/{study.path.stem}.yaml must give {rule} "
                             f"its best rate, which is now {rate:g}")


def rate_table(tunings: dict[str, Study]) -> str:
    def cells(tuning: Study, rule: str, best: float) -> Iterable[str]:
        for rate in RATES:
            text = f"{tuning[rule, rate]['presentations'].median / 1e3:.1f}".replace("inf", "never")
            yield f"**{text}**" if rate == best else text
    return table(["Task", "Rule", *map(str, RATES)],
                 ([task, f"`{rule}`", *cells(tuning, rule, best_rates(tuning)[rule])]
                  for task, tuning in tunings.items() for rule in RULES if rule not in TUNED_AS))


def learning_table(studies: dict[str, Study]) -> str:
    def cells(variant: Variant) -> list[object]:
        return [variant.converged, variant["presentations"].show(".1f", 1e3),
                variant["messages"].show(".2f", 1e6),
                f"{variant['traffic.weight.messages_per_presentation'].median:.3g}"
                if "weight" in variant.figures["traffic"] else 0,
                variant["cost.fullest_pn_bytes.total"].show(), variant["cost.area_mm2"].show(".3f")]
    return table(["Task", "Rule", "Converged", "Thousand presentations", "Million messages",
                  "Weights sent per presentation", "Bytes in the fullest PN", "mm² on 1 chip"],
                 ([task, f"`{rule}`", *cells(study[(rule, *ONE_CHIP)])]
                  for task, study in studies.items() for rule in RULES))


def cost_table(studies: dict[str, Study], cell: Callable[[Variant], str]) -> str:
    return table(["Task", "Rule", *MACHINES],
                 ([task, f"`{rule}`", *(cell(study[(rule, *machine)])
                                        for machine in MACHINES.values())]
                  for task, study in studies.items() for rule in RULES))


def conclusions(characters: Study, arm: Study) -> list[Conclusion]:
    def cheaper(claim: str, figure: str, ours: str, theirs: str, *machines: Machine) -> Conclusion:
        return Conclusion(claim, [Check("", study, figure, (ours, *machine), (theirs, *machine))
                                  for study in (characters, arm) for machine in machines])

    def pays(rule: str) -> list[Conclusion]:
        return [cheaper(f"`{rule}` takes fewer {noun} than `exact` {place}", figure, rule, "exact",
                        *machines)
                for place, machines in [("on one chip", [ONE_CHIP]), ("on the mesh", [MESH])]
                for noun, figure in [("cycles", CYCLES), ("joules", JOULES)]]

    return [*pays("threshold"), *pays("sign"),
            cheaper("`sign` takes fewer cycles than `threshold` on one chip", CYCLES, "sign",
                    "threshold", ONE_CHIP),
            cheaper("`threshold` takes fewer cycles than `mirror` on one chip", CYCLES, "threshold",
                    "mirror", ONE_CHIP),
            cheaper("`threshold` takes fewer cycles than `random` on one chip and both meshes",
                    CYCLES, "threshold", "random", ONE_CHIP, MESH, SLOW_MESH),
            cheaper("On the slow mesh, `mirror` has a quicker presentation than `threshold`",
                    EACH, "mirror", "threshold", SLOW_MESH)]


def network_rows(lab: Lab, name: str) -> Iterable[list[object]]:
    activation, hidden, lowest = NETWORKS[name]
    keys = f"backprop.activation={activation}", f"backprop.hidden={hidden}"
    tuning = lab.sweep("propagation-networks", *keys, "seed=101", "machine.pns=1", seeds=9,
                       vary={"backprop.propagation": RULES[:3],
                             RATE: [lowest * 2 ** step for step in range(6)]})
    rates = best_rates(tuning)
    studies = {rule: lab.sweep("propagation-networks", *keys, f"backprop.propagation={rule}",
                               f"{RATE}={rates[rule]}", vary={"machine.pns_per_chip": [32, 1]})
               for rule in RULES[:3]}
    for rule, study in studies.items():
        costs = [(study[(size,)][figure], studies["exact"][(size,)][figure])
                 for size in (32, 1) for figure in (CYCLES, JOULES)]
        yield [name, f"`{rule}`", f"1/{1 / rates[rule]:.0f}", study[(32,)].converged,
               study[(32,)]["presentations"].show(".1f", 1e3),
               *(f"{ours.median / exact.median:.2f} ({below(ours, exact)})" if rule != "exact"
                 else 1 for ours, exact in costs)]


def network_table(lab: Lab) -> str:
    return table(["Network", "Rule", "Best rate", "Converged", "Thousand presentations",
                  "Cycles, 1 chip", "Joules, 1 chip", "Cycles, mesh", "Joules, mesh"],
                 (row for name in NETWORKS for row in network_rows(lab, name)))


def tables(lab: Lab) -> dict[str, str]:
    tunings = {task: lab.sweep("propagation-rates", *keys, output=f"rates-{task}")
               for task, (_, keys) in TASKS.items()}
    studies = {task: lab.sweep(name) for task, (name, _) in TASKS.items()}
    for task, study in studies.items():
        check_rates(study, best_rates(tunings[task]))
    blocks = {"rule-rates": rate_table(tunings), "rule-learning": learning_table(studies),
              "rule-presentation": cost_table(studies, lambda one: f"{one[EACH].median:,.0f}"),
              "rule-cycles": cost_table(studies, lambda one: one[CYCLES].show(".1f", 1e6)),
              "rule-energy": cost_table(studies, lambda one: one[JOULES].show(".2f", 1e-3)),
              "rule-networks": network_table(lab)}
    drawn = lab.sweep("propagation", "machine.off_chip.latency=1", output="propagation-drawn")
    lab.plot(drawn.path, "cycles-vs-chips", "propagation-cycles.png")
    files = assumptions.machines(lab, ["machine.off_chip.latency"], SLOW_PRESET)
    changed = [lab.sweep(name, output=f"{name}-assumptions",
                         vary={"machine.off_chip.topology": ["mesh"],
                               "machine.pns_per_chip": [32, 1], **assumptions.presets(files)})
               for name, _ in TASKS.values()]
    return blocks | {"rule-verdicts": assumptions.verdict_table(conclusions, files, *changed)}
