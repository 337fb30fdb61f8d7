"""The tables and figures of docs/studies/winner-search.md."""
from collections.abc import Iterable

from . import assumptions
from .lab import ERRORS, Key, Lab, Study, Variant, table, three_digits
from .verdicts import Check, Conclusion

GATHER, ROWS = "[chain, central]", "[chain, grid]"
SEARCHES = "chain", "central", "tree", "bus", "grid", GATHER, "[chain, tree]", "[chain, bus]", ROWS
WIRINGS = {"own": (), "mesh": ("machine.on_chip.topology=mesh", "machine.off_chip.topology=mesh")}
CHIPS, INPUTS, DELAY = (1, 4, 16, 64, 256, 1024, 4096), (2, 128), 16
CYCLES, JOULES = "cost.per_presentation.cycles", "cost.per_presentation.joules"
AREA = "cost.area_mm2"
CHIP_HEADINGS = ["1 chip", *(f"{count:,}" for count in CHIPS[1:])]
BATCH, SHORT_BITS = 2048, 10
# Equal quality is that of so many online presentations, within a factor and a difference.
REFERENCE, FIT_MARGIN, ORDER_MARGIN = 12288, 1.01, 0.02
Wirings = dict[str, Study]


def map_of(chips: int) -> list[int]:
    return [4 * round(chips ** 0.5)] * 2


def point(search: str, inputs: int, chips: int, delay: int = 0) -> Key:
    return search, inputs, delay, map_of(chips)


def cycle_rows(study: Study, inputs: int, delay: int, searches: Iterable[str]) -> list[list[str]]:
    return [[f"`{search}`", *(study[point(search, inputs, chips, delay)][CYCLES].show()
                              for chips in CHIPS)] for search in searches]


def cycle_tables(studies: Wirings) -> dict[str, str]:
    header = ["Search", *CHIP_HEADINGS]
    blocks = {f"search-cycles-{wiring}": table(
        ["Inputs", *header],
        ([inputs, *row] for inputs in INPUTS for row in cycle_rows(study, inputs, 0, SEARCHES)))
        for wiring, study in studies.items()}
    delayed = "chain", "central", "tree", "bus", GATHER, ROWS
    return blocks | {"search-cycles-delayed": table(
        ["Inputs", "Links", *header],
        ([inputs, wiring, *row] for inputs in INPUTS for wiring, study in studies.items()
         for row in cycle_rows(study, inputs, DELAY, delayed)))}


def silicon_table(studies: Wirings, leakless: Study, chips: int) -> str:
    def cells(search: str, inputs: int) -> Iterable[str]:
        now, delayed = point(search, inputs, chips), point(search, inputs, chips, DELAY)
        own, mesh = studies.values()
        for study, key in (own, now), (leakless, now), (own, delayed), (mesh, now), (mesh, delayed):
            yield three_digits(study[key][JOULES].median / 1e-6)
        for study, key in (own, now), (own, delayed), (mesh, now):
            yield three_digits(study[key][AREA].median)
    return table(["Inputs", "Search", "µJ: own links", "own, no leakage", "own, delayed", "mesh",
                  "mesh, delayed", "mm²: own links", "own, delayed", "mesh"],
                 ([inputs, f"`{search}`", *cells(search, inputs)]
                  for inputs in INPUTS for search in SEARCHES))


def priced_rows(lab: Lab, searches: Iterable[str], label: object, *settings: str,
                chips: Iterable[int] = CHIPS) -> dict[tuple[object, ...], list[str]]:
    study = lab.sweep("winner-search", *settings, output="search-priced", vary={
        "kohonen.winner": searches, "kohonen.delay": [0], "kohonen.map": map(map_of, chips)})
    return {(inputs, f"`{search}`", label):
            [f"{study[point(search, inputs, count)][CYCLES].median:,.0f}" for count in chips]
            for inputs in INPUTS for search in searches}


def shortcut_tables(lab: Lab) -> dict[str, str]:
    """Cycles per presentation with short distances, and in batches."""
    def by_inputs(label: str, rows: dict[tuple[object, ...], list[str]], sizes: int) -> str:
        return table(["Inputs", "Search", label, *CHIP_HEADINGS[:sizes]],
                     ([*key, *cells] for inputs in INPUTS for key, cells in rows.items()
                      if key[0] == inputs))

    batch = "kohonen.training=batch", f"kohonen.batch={BATCH}", f"presentations={BATCH}"
    sizes = CHIPS[:5]
    batches = priced_rows(lab, ["chain", "central", "tree", ROWS], "one", *batch, chips=sizes)
    for count in sizes:
        for key, cells in priced_rows(lab, ["chain"], "one per chip", *batch,
                                      f"kohonen.replicas={count}", f"machine.chips={count}",
                                      chips=[count]).items():
            batches.setdefault(key, []).extend(cells)
    short = priced_rows(lab, [*SEARCHES[:4], ROWS], SHORT_BITS,
                        f"kohonen.distance_bits={SHORT_BITS}")
    return {"search-cycles-batch": by_inputs("Copies of the map", batches, len(sizes)),
            "search-cycles-short": by_inputs("Bits", short, len(CHIPS))}


def training_tables(study: Study) -> dict[str, str]:
    """Each way of training at the reference length, and at the least length of equal quality."""
    names = list(dict.fromkeys(key[0] for key in study.variants))

    def equal_quality(name: object, inputs: int) -> list[str]:
        fit, order = (study["online", inputs, REFERENCE, "chain"][error].median for error in ERRORS)
        rows = study.query(f"--where=name = '{name}' and dims = {inputs}",
                           f"--where={ERRORS[0]} <= {fit * FIT_MARGIN}",
                           f"--where={ERRORS[1]} <= {order + ORDER_MARGIN}",
                           "--best-over=presentations", "--sort=presentations")
        costs = [row["cost"] for search in ("chain", "tree") for row in rows
                 if row["keys"]["kohonen.winner"] == search]
        return [f"{rows[0]['presentations']:,}", *(
            three_digits(cost[figure] / unit) for figure, unit in
            [("cycles", 1e6), ("joules", 1e-3), ("area_mm2", 1)] for cost in costs)
        ] if rows else ["never", *[""] * 6]

    return {
        "search-training-quality": table(
            ["Inputs", "Training", "Quantization error", "Topographic error"],
            ([inputs, name, *errors(study[name, inputs, REFERENCE, "chain"])]
             for inputs in INPUTS for name in names if "replicas" not in str(name))),
        "search-training-cost": table(
            ["Inputs", "Training", "Presentations", "Million cycles: `chain`", "`tree`",
             "mJ: `chain`", "`tree`", "mm²: `chain`", "`tree`"],
            ([inputs, name, *equal_quality(name, inputs)] for inputs in INPUTS for name in names))}


def errors(variant: Variant) -> list[str]:
    return [variant[ERRORS[0]].show("#.4g"), variant[ERRORS[1]].show(".3f")]


def quality_table(study: Study) -> str:
    return table(["Map", "Delay", "Quantization error", "Topographic error"],
                 ([key[0], f"{int(str(key[1])):,}", *errors(variant)]
                  for key, variant in study.variants.items()))


def conclusions(own: Study, mesh: Study) -> list[Conclusion]:
    def beats(claim: str, ours: str, theirs: Iterable[str], fewest: int = 1, most: int = CHIPS[-1],
              on: Iterable[Study] = (own,), figure: str = CYCLES) -> Conclusion:
        return Conclusion(claim, [
            Check("", study, figure, point(ours, inputs, chips), point(other, inputs, chips))
            for study in on for other in theirs for inputs in INPUTS for chips in CHIPS
            if fewest <= chips <= most])

    def hidden(most: int) -> Conclusion:
        return Conclusion(
            f"With 128 inputs and the delay, `chain` is within 1% of `tree` up to {most:,} chips",
            [Check("", own, CYCLES, point("chain", 128, chips, DELAY),
                   point("tree", 128, chips, DELAY), 1.01) for chips in CHIPS if chips <= most])

    both = own, mesh
    return [
        beats("On one chip, `chain` is the quickest", "chain", SEARCHES[1:], most=1, on=both),
        beats("`chain` is quicker than `central` at every size", "chain", ["central"], on=both),
        beats("On its own links, `chain` is quicker than `bus` at every size", "chain", ["bus"]),
        beats("On 4 chips, `chain` is quicker than `tree`", "chain", ["tree"], 4, 4, both),
        beats(f"From 4 chips, `{ROWS}` is quicker than `chain`", ROWS, ["chain"], 4, on=both),
        beats("On its own links, `tree` is quicker than `chain` from 16 chips", "tree", ["chain"],
              16),
        beats("On its own links, `tree` also takes less energy", "tree", ["chain"], 16,
              figure=JOULES),
        beats("On its own links, `tree` also takes less area", "tree", ["chain"], 16, figure=AREA),
        beats("On its own links, `tree` is quicker than either grid from 256 chips", "tree",
              ["grid", ROWS], 256),
        beats(f"On the shared mesh, `{ROWS}` is quicker than `tree` from 4 chips", ROWS, ["tree"],
              4, on=[mesh]),
        beats(f"On the shared mesh, `{ROWS}` takes less energy than `tree` or `chain` from 16 "
              "chips", ROWS, ["tree", "chain"], 16, on=[mesh], figure=JOULES),
        beats(f"`{GATHER}` is quicker than `chain` from 64 chips", GATHER, ["chain"], 64, on=both),
        hidden(256), hidden(1024)]


def draw(lab: Lab, wiring: str, output: str) -> None:
    study = lab.sweep("winner-search", "kohonen.delay=0", *WIRINGS[wiring], output="search-drawn",
                      vary={"kohonen.winner": SEARCHES[:6]})
    lab.plot(study.path, "per_presentation.cycles-vs-chips", output)


def tables(lab: Lab) -> dict[str, str]:
    files = assumptions.machines(lab)
    changed = {wiring: lab.sweep("winner-search", *keys, output=f"search-{wiring}",
                                 vary=assumptions.presets(files))
               for wiring, keys in WIRINGS.items()}
    studies = {wiring: study.where_last_is(files[assumptions.UNCHANGED])
               for wiring, study in changed.items()}
    leakless = lab.sweep("winner-search", "machine.logic_mw_per_mm2=0",
                         "machine.sram.low_leakage_share=0", output="search-leakless")
    draw(lab, "own", "readme.png")
    draw(lab, "mesh", "search-cycles.png")
    return {**cycle_tables(studies), **shortcut_tables(lab),
            **training_tables(lab.sweep("winner-training")),
            **{f"search-silicon-{chips}": silicon_table(studies, leakless, chips)
               for chips in (16, 4096)},
            "search-quality": quality_table(lab.sweep("winner-delay")),
            "search-verdicts": assumptions.verdict_table(conclusions, files, *changed.values())}
