"""docs/sweeps.md in plain Python: a row is a dict, in which a missing figure is None."""
import math
import operator
import statistics

COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "==": operator.eq,
               "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
TOTALS = ["presentations", "cost.cycles", "cost.joules", "cost.seconds"]
OTHERS = ["cost.area_mm2", "cost.pn_utilisation", "metrics.rms_error", "machine.pns"]


def median_of(runs, name):
    """A run that failed or did not converge has infinite totals."""
    if not any(run[name] for run in runs):
        return None
    return statistics.median(
        math.inf if name in TOTALS and run["status"] in ("failed", "unconverged")
        else float(run[name]) for run in runs if run[name] or name in TOTALS)


def variant_of(runs, axes):
    """From the variant's rows in the study's plain CSV."""
    row = {name: median_of(runs, name) for name in TOTALS + OTHERS}
    converged = sum(run["status"] == "converged" for run in runs)
    row["problem"] = 2 * converged <= len(runs) or bool(runs[0]["machine.cannot_be_built"])
    row["energy_delay"] = row["cost.joules"] and row["cost.joules"] * row["cost.seconds"]
    row["variant"] = runs[0]["label"]
    row["axes"] = {axis: runs[0][f"keys.{axis}"] for axis in axes}
    return row


def truth(condition, row):
    """True, False, or None where a missing figure leaves it open."""
    head, *rest = condition
    if head in COMPARISONS:
        name, value = rest
        own = row["axes"][name] if name in row["axes"] else row[name]
        return None if own is None else COMPARISONS[head](type(value)(own), value)
    parts = [truth(part, row) for part in rest]
    if head == "not":
        return None if parts[0] is None else not parts[0]
    decisive = head == "or"
    return decisive if decisive in parts else None if None in parts else not decisive


def losses(row, goals):
    """Low is best, and what is missing or infinite is worst."""
    return [math.inf if row[name] in (None, math.inf) else sign * row[name] for name, sign in goals]


def can_win(row, goals):
    return not row["problem"] and math.inf not in losses(row, goals)


def beats(a, b):
    return a != b and all(map(operator.le, a, b))


def answer(rows, where=(), best_over=(), pareto=(), sort=(), top=None):
    """A goal is a figure's name with 1 if low is best, or -1."""
    places = {row["variant"]: place for place, row in enumerate(rows)}

    def ranked(rows, goals):
        return sorted(rows, key=lambda row: (not can_win(row, goals), losses(row, goals),
                                             places[row["variant"]]))
    rows = [row for row in rows if all(truth(condition, row) for condition in where)]
    if best_over:
        best = {}
        for row in ranked(rows, sort):
            design = tuple(value for key, value in row["axes"].items() if key not in best_over)
            best.setdefault(design, row)
        rows = list(best.values())
    if pareto:
        rows = [row for row in ranked(rows, pareto) if can_win(row, pareto)]
        rows = [row for row in rows
                if not any(beats(losses(other, pareto), losses(row, pareto)) for other in rows)]
    if sort or (top and not pareto):
        rows = ranked(rows, sort)
    return rows[:top]
