"""The thesis's seven conclusions, each as comparisons between 95% intervals."""
import math
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from .lab import Interval, Key, Study, table

# A figure counts as "about as good" within these factors, and "significantly less" below the last.
TRAINING_MARGIN, QUALITY_MARGIN, ACCURACY_MARGIN, SAVING = 1.5, 1.1, 1.01, 0.9


class Verdict(IntEnum):
    """In this order, `min` is "all of" and `max` is "any of"."""
    CANNOT_BE_BUILT = -1
    DOES_NOT = 0
    CANNOT_TELL = 1
    HOLDS = 2

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


def below(ours: Interval, theirs: Interval, factor: float = 1) -> Verdict:
    """Whether ours < factor * theirs, at every point of both intervals or at none."""
    if ours.high < factor * theirs.low:
        return Verdict.HOLDS
    if ours.low >= factor * theirs.high and math.isfinite(theirs.high):
        return Verdict.DOES_NOT
    return Verdict.CANNOT_TELL


class Check(NamedTuple):
    task: str
    study: Study
    figure: str
    ours: Key
    theirs: Key
    factor: float = 1

    def intervals(self) -> tuple[Interval, Interval]:
        return self.study[self.ours][self.figure], self.study[self.theirs][self.figure]

    def verdict(self) -> Verdict:
        if not all(self.study[which].can_be_built for which in (self.ours, self.theirs)):
            return Verdict.CANNOT_BE_BUILT
        return below(*self.intervals(), self.factor)

    def row(self) -> list[object]:
        return [self.task, f"`{self.figure}`",
                f"{self.ours} < {f'{self.factor} × ' * (self.factor != 1)}{self.theirs}",
                *self.outcome()]

    def outcome(self) -> list[object]:
        ours, theirs = self.intervals()
        ratio = ours.median / theirs.median
        return [f"{ratio:.2f}" if 0 < ratio < math.inf else "-", self.verdict()]


class Conclusion(NamedTuple):
    claim: str
    checks: list[Check]
    combine: Callable[[Iterable[Verdict]], Verdict] = min

    def verdict(self) -> Verdict:
        return self.combine(check.verdict() for check in self.checks)


def conclusions(characters: Study, arm: Study, category: Study, maps: Study) -> list[Conclusion]:
    def on_both_tasks(figure: str, ours: str, theirs: str = "16-bit weights",
                      factor: float = 1) -> list[Check]:
        return [Check(task, study, figure, ours, theirs, factor)
                for task, study in [("characters", characters), ("arm", arm)]]

    def classifies_as_well(ours: str, theirs: str) -> list[Check]:
        return [Check("category", category, "metrics.prototypes", ours, theirs, QUALITY_MARGIN),
                Check("category", category, "metrics.accuracy", theirs, ours, ACCURACY_MARGIN)]

    return [
        Conclusion("Limited precision serves all three algorithms", [
            *on_both_tasks("presentations", "16-bit weights", "float", TRAINING_MARGIN),
            *classifies_as_well("8-bit", "float"),
            Check("map", maps, "metrics.quantization_error", "16-bit", "float", QUALITY_MARGIN)]),
        Conclusion("Back propagation's communication can be cut", [
            *on_both_tasks("bits", "threshold 0.1"),
            *on_both_tasks("cost.communication_cycles", "threshold 0.1")]),
        Conclusion("Summing weight changes saves time",
                   on_both_tasks("cost.cycles", "accumulate 10")),
        Conclusion("Noise in the weights can speed convergence", [
            *on_both_tasks("presentations", "1 noise bit"),
            *on_both_tasks("presentations", "4 noise bits")], max),
        Conclusion("Category learning needs no division",
                   classifies_as_well("float", "float with division")),
        Conclusion("Binary inputs need only binary weights",
                   classifies_as_well("bipolar", "float")),
        Conclusion("A map's distance can be made much cheaper", [
            Check("map", maps, "cost.phases.distance.cycles", "16-bit", "16-bit with root",
                  SAVING)]),
    ]


def tables(found: list[Conclusion], guarded: list[Conclusion]) -> dict[str, str]:
    """`guarded` has the same conclusions, from back propagation with guard bits."""
    def anew(check: Check, again: Check) -> list[object]:
        return ["", ""] if again.study is check.study else again.outcome()

    numbered = list(enumerate(zip(found, guarded), 1))
    return {
        "verdicts": table(["", "Conclusion", "Verdict", "With guard bits"],
                          ([number, one.claim, one.verdict(), other.verdict()]
                           for number, (one, other) in numbered)),
        "evidence": table(["", "Task", "Figure", "Comparison", "Ratio of medians", "Result",
                           "Ratio with guard bits", "Result"],
                          ([number, *check.row(), *anew(check, again)]
                           for number, (one, other) in numbered
                           for check, again in zip(one.checks, other.checks))),
    }
