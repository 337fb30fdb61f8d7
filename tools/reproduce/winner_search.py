"""The tables and figures of docs/study-winner-search.md."""
from collections.abc import Iterable

from . import assumptions
from .lab import Key, Lab, Study, table
from .verdicts import Check, Conclusion

GATHER, ROWS = "[chain, central]", "[chain, grid]"
SEARCHES = "chain", "central", "tree", "bus", "grid", GATHER, "[chain, tree]", "[chain, bus]", ROWS
WIRINGS = {"own": (), "mesh": ("machine.on_chip.topology=mesh", "machine.off_chip.topology=mesh")}
CHIPS, INPUTS, DELAY = (1, 4, 16, 64, 256, 1024, 4096), (2, 128), 16
CYCLES, JOULES = "cost.per_presentation.cycles", "cost.per_presentation.joules"
AREA = "cost.area_mm2"
Wirings = dict[str, Study]


def point(search: str, inputs: int, chips: int, delay: int = 0) -> Key:
    return search, inputs, delay, [4 * round(chips ** 0.5)] * 2


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def cycle_rows(study: Study, inputs: int, delay: int, searches: Iterable[str]) -> list[list[str]]:
    return [[f"`{search}`", *(study[point(search, inputs, chips, delay)][CYCLES].show()
                              for chips in CHIPS)] for search in searches]


def cycle_tables(studies: Wirings) -> dict[str, str]:
    header = ["Search", "1 chip", *(f"{count:,}" for count in CHIPS[1:])]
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
    return table(["Inputs", "Search", "µJ: own", "no leakage", "delayed", "mesh", "delayed",
                  "mm²: own", "delayed", "mesh"],
                 ([inputs, f"`{search}`", *cells(search, inputs)]
                  for inputs in INPUTS for search in SEARCHES))


def quality_table(study: Study) -> str:
    return table(["Map", "Delay", "Quantization error", "Topographic error"],
                 ([key[0], f"{int(str(key[1])):,}",
                   variant["metrics.quantization_error"].show("#.4g"),
                   variant["metrics.topographic_error"].show(".3f")]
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
        beats("It also takes less energy", "tree", ["chain"], 16, figure=JOULES),
        beats("It also takes less area", "tree", ["chain"], 16, figure=AREA),
        beats("It is quicker than either grid from 256 chips", "tree", ["grid", ROWS], 256),
        beats(f"On the shared mesh, `{ROWS}` is quicker than `tree` from 4 chips", ROWS, ["tree"],
              4, on=[mesh]),
        beats("It also takes less energy than `tree` or `chain` from 16 chips", ROWS,
              ["tree", "chain"], 16, on=[mesh], figure=JOULES),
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
    return {**cycle_tables(studies),
            **{f"search-silicon-{chips}": silicon_table(studies, leakless, chips)
               for chips in (16, 4096)},
            "search-quality": quality_table(lab.sweep("winner-delay")),
            "search-verdicts": assumptions.verdict_table(conclusions, files, *changed.values())}
