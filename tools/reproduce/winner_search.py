"""The tables and figures of docs/studies/winner-search.md."""
from collections.abc import Iterable

from . import assumptions
from .lab import ERRORS, Key, Lab, Study, Variant, table, three_digits
from .verdicts import Check, Conclusion

GATHER, ROWS = "[chain, central]", "[chain, grid]"
SEARCHES = "chain", "central", "tree", "bus", "grid", GATHER, "[chain, tree]", "[chain, bus]", ROWS
SHOWN, CONTENDERS = (*SEARCHES[:6], ROWS), ("chain", "tree", ROWS)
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


def cycle_table(studies: Wirings, delay: int, searches: Iterable[str]) -> str:
    """A search that is equally quick on both kinds of links has one row."""
    def rows(inputs: int, search: str) -> list[list[object]]:
        cells = {wiring: [study[point(search, inputs, chips, delay)][CYCLES].show()
                          for chips in CHIPS] for wiring, study in studies.items()}
        if cells["own"] == cells["mesh"]:
            cells = {"either": cells["own"]}
        return [[inputs, f"`{search}`", wiring, *row] for wiring, row in cells.items()]
    return table(["Inputs", "Search", "Links", *CHIP_HEADINGS],
                 (row for inputs in INPUTS for search in searches for row in rows(inputs, search)))


def silicon_table(studies: Wirings, leakless: Study) -> str:
    def cells(search: str, inputs: int, chips: int) -> Iterable[str]:
        now, delayed = point(search, inputs, chips), point(search, inputs, chips, DELAY)
        own, mesh = studies.values()
        for study, key in (own, now), (leakless, now), (own, delayed), (mesh, now), (mesh, delayed):
            yield three_digits(study[key][JOULES].median / 1e-6)
        for study, key in (own, now), (own, delayed), (mesh, now):
            yield three_digits(study[key][AREA].median)
    return table(["Chips", "Inputs", "Search", "µJ: own links", "own, no leakage", "own, delayed",
                  "mesh", "mesh, delayed", "mm²: own links", "own, delayed", "mesh"],
                 ([f"{chips:,}", inputs, f"`{search}`", *cells(search, inputs, chips)]
                  for chips, searches in [(16, CONTENDERS), (CHIPS[-1], SHOWN)]
                  for inputs in INPUTS for search in searches))


def priced(lab: Lab, searches: Iterable[str], sizes: Iterable[int], *settings: str) -> Study:
    return lab.sweep("winner-search", *settings, output="search-priced", vary={
        "kohonen.winner": searches, "kohonen.delay": [0], "kohonen.map": map(map_of, sizes)})


def batch_table(lab: Lab) -> str:
    batch = "kohonen.training=batch", f"kohonen.batch={BATCH}", f"presentations={BATCH}"
    sizes, searches = CHIPS[:5], ["chain", "central", "tree", ROWS]
    one = dict.fromkeys(sizes, priced(lab, searches, sizes, *batch))
    copies = {chips: priced(lab, ["chain"], [chips], *batch, f"kohonen.replicas={chips}",
                            f"machine.chips={chips}") for chips in sizes}
    rows = [*((search, "one", one) for search in searches), ("chain", "one per chip", copies)]
    return table(["Inputs", "Search", "Copies of the map", *CHIP_HEADINGS[:len(sizes)]],
                 ([inputs, f"`{search}`", label,
                   *(study[point(search, inputs, chips)][CYCLES].show()
                     for chips, study in by_chips.items())]
                  for inputs in INPUTS for search, label, by_chips in rows))


def short_table(lab: Lab, exact: Study) -> str:
    """The share of a presentation's cycles that short distances save."""
    searches = [*SEARCHES[:4], ROWS]
    short = priced(lab, searches, CHIPS, f"kohonen.distance_bits={SHORT_BITS}")

    def saved(key: Key) -> str:
        return f"{1 - short[key][CYCLES].median / exact[key][CYCLES].median:.0%}"
    return table(["Inputs", "Search", *CHIP_HEADINGS],
                 ([inputs, f"`{search}`", *(saved(point(search, inputs, chips)) for chips in CHIPS)]
                  for inputs in INPUTS for search in searches))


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
    return {"search-cycles": cycle_table(studies, 0, SHOWN),
            "search-cycles-delayed": cycle_table(studies, DELAY, [*CONTENDERS, "central"]),
            "search-cycles-batch": batch_table(lab),
            "search-cycles-short": short_table(lab, studies["own"]),
            **training_tables(lab.sweep("winner-training")),
            "search-silicon": silicon_table(studies, leakless),
            "search-quality": quality_table(lab.sweep("winner-delay")),
            "search-verdicts": assumptions.verdict_table(conclusions, files, *changed.values())}
