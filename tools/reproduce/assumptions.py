"""Halves and doubles each assumed constant, one at a time, and judges a study's conclusions again.

Each change is a machine file. A sweep over `machine.preset` then prices one training on them all.
"""
import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from timing import output_of

from .lab import PNSIM, Lab, Study, table
from .verdicts import Conclusion, Verdict

# The studies leave these at their defaults, which describe no real machine either.
DESIGN = ("machine.clock_mhz", "machine.on_chip.width", "machine.off_chip.width",
          "machine.off_chip.latency")
FACTORS = {"halved": 0.5, "doubled": 2}
UNCHANGED = "unchanged"


def constants() -> dict[str, float]:
    """The defaults of DESIGN, and each number that `pnsim keys` calls assumed."""
    rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]]
            for line in output_of([PNSIM, "keys", "--markdown"]).splitlines()
            if line.startswith("| `machine."))
    return {key: float(default) for key, meaning, _, default, _ in rows
            if ("(assumed" in meaning and default != "by-length") or key in DESIGN}


def machines(lab: Lab, varied: Collection[str] = (),
             preset: Mapping[str, float] = {}) -> dict[str, Path]:
    """A machine file for each change, but none for keys that the study itself varies. The files
    replace the study's own preset, so they start from its keys, which are in `preset`."""
    def written(name: str, change: Mapping[str, float]) -> Path:
        path = lab.folder / f"{name}.yaml"
        lines = [f"{key}: {value:g}\n" for key, value in {**preset, **change}.items()]
        path.write_text("".join(lines) or "machine: {}\n")
        return path

    files = {UNCHANGED: written(UNCHANGED, {})}
    for key, default in {**constants(), **preset}.items():
        if key not in varied:
            files |= {f"`{key.removeprefix('machine.')}` {word}":
                      written(f"{key}-{word}", {key: default * factor})
                      for word, factor in FACTORS.items()}
    return files


def presets(files: dict[str, Path]) -> dict[str, list[str]]:
    return {"machine.preset": [json.dumps(str(path)) for path in files.values()]}


def verdict_table(conclusions: Callable[..., list[Conclusion]], files: dict[str, Path],
                  *studies: Study) -> str:
    """Each study's last key is `presets(files)`. A change after which a conclusion's machines
    cannot be built counts neither for it nor against it."""
    found = {change: conclusions(*(study.where_last_is(path) for study in studies))
             for change, path in files.items()}
    rows, left_out = [], set()
    for index, conclusion in enumerate(found.pop(UNCHANGED)):
        verdicts = {change: again[index].verdict() for change, again in found.items()
                    if again[index].verdict() != Verdict.CANNOT_BE_BUILT}
        left_out |= found.keys() - verdicts.keys()
        moved = [f"{change} ({verdict})" for change, verdict in verdicts.items()
                 if verdict != conclusion.verdict()]
        rows.append([conclusion.claim, conclusion.verdict(),
                     f"{len(verdicts) - len(moved)} of {len(verdicts)}", ", ".join(moved)])
    note = f"\nMachines that cannot be built are left out: {', '.join(sorted(left_out))}.\n"
    return table(["Conclusion", "Verdict", "Changes that keep it", "Changes that do not"],
                 rows) + (note if left_out else "")
