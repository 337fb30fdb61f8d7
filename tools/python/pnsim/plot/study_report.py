"""The words and tables of a report on a study, or on several runs."""
from __future__ import annotations

import math
import re
from typing import Iterator

from . import outcome, run_report, verdicts, words
from .chart import Ranking, Report, Table
from .variants import Measure, Variants, measure_name

MOST_ROWS, MOST_VALUES = 2000, 12
UNITS = {"seconds": "s", "joules": "J"}
REMARKS = {"message": "Failed", "machine.cannot_be_built": "Cannot be built", "notices": "Notice"}


def tiles(variants: Variants) -> dict[str, str]:
    """The leader in each of the main measures; or else of each job, if those are few."""
    if len(variants.jobs) > 1:
        winners = verdicts.winners(variants) * (1 < len(variants.contests) <= MOST_VALUES)
        ranked = variants.ranked_by
        return {job: ranked.text(variants.columns[ranked.path][best])
                + f"\n{ranked.heading}\n{design}" for job, design, best in winners}
    found = {}
    quality = None if verdicts.data_differences(variants) else variants.quality
    for measure in filter(None, [quality, *map(variants.measures.get,
                                               ("seconds", "joules", "area_mm2"))]):
        for best, *tied in variants.ranks(measure.path)[:1] * variants.varies(measure):
            value = measure.values[best, 0]
            found[verdicts.superlative(variants, measure)] = (
                words.amount(value, UNITS[measure.name]) if measure.name in UNITS else
                words.quality(measure.name, value) + " mm²" * (measure.name == "area_mm2")
            ) + f"\n{variants.brief_labels[best]}" + f", tied with {len(tied):,} more" * bool(tied)
    return found


def notices(variants: Variants) -> list[str]:
    """Per run, with one on each line."""
    if variants.is_study:
        return list(variants.remarks.get("notices") or [])
    return ["\n".join(run.notices) for run in variants.results]


def warnings(variants: Variants) -> Iterator[str]:
    if differences := verdicts.data_differences(variants):
        yield (f"These {variants.noun}s use different data ({words.listed(differences)}), so "
               "their qualities cannot be compared.")
    statuses, subjects = variants.remarks.get("status", []), f"{variants.noun.capitalize()}s"
    counts = {"Runs that failed": statuses.count("failed"),
              "Runs that missed the stop target": statuses.count("unconverged"),
              "Runs that are still to come": statuses.count("pending"),
              "Runs with a notice": sum(map(bool, notices(variants))),
              f"{subjects} that cannot be built": variants.is_unbuildable.sum(),
              f"{subjects} whose cycles are a lower bound":
              variants.texts("cost.timing").count("bound")}
    yield from (f"{text}: {count:,}." for text, count in counts.items() if count)
    reason = next(filter(None, variants.remarks.get("message", [])), "")
    if reason:
        yield f"The first failure: {reason}."
    if any(rows == "test" and target for rows, target in zip(variants.texts("stop.rows"),
                                                             variants.texts("stop.target"))):
        yield outcome.FLATTERED
    if "priced_by" in variants.results[0].summary:
        yield f"Several versions priced these runs: {variants.results[0].summary['priced_by']}."
    if variants.is_study:
        yield from map(words.note, variants.results[0].notices)
    yield from map(words.note, variants.notices)


def remarks(variants: Variants) -> Table:
    """Each different text once, with the variants that gave it."""
    found: dict[tuple[str, str], list[int]] = {}
    for name, kind in REMARKS.items():
        texts = (notices(variants) if name == "notices" else
                 variants.remarks.get(name) or variants.texts(name))
        for run, text in enumerate(texts):
            for line in text.splitlines():
                found.setdefault((kind, line), []).append(run // variants.seeds)
    rows = [[f"{text}\n{kind} ({words.plural(len(runs), 'run')}): " + words.listed(
        [variants.brief_labels[variant] for variant in dict.fromkeys(runs)], comma="; ")]
        for (kind, text), runs in found.items()]
    return Table("Failures and notices", ["reason"], rows[:MOST_ROWS],
                 f"The first {MOST_ROWS:,} of {len(rows):,}." * (len(rows) > MOST_ROWS))


def figure_columns(variants: Variants) -> tuple[list[Measure], list[Measure]]:
    """Those that the table shows, and those that it only mentions, since they never differ."""
    paths = [path for path in variants.headlines if path not in ("index", "variant", "problem")]
    if variants.query["has_columns"]:
        return list(map(variants.measure, paths)), []
    quality = variants.quality.path if variants.quality else ""
    paths = [variants.ranked_by.path, "machine.chips", "machine.pns", quality,
             f"metrics.test.{quality.rpartition('.')[2]}", *paths, "cost.watts"]
    if variants.time.name == "cycles" and variants.ranked_by.name != "seconds":
        paths = [path for path in paths if path != "cost.seconds"]
    measures = [variants.measure(path) for path in dict.fromkeys(paths)
                if measure_name(path) in variants.measures and path not in variants.grid]
    is_same = {measure.path: len(variants.answer) > 1 and measure.path != variants.ranked_by.path
               and len(set(zip(variants.texts(measure.path), map(bytes, measure.values)))) == 1
               for measure in measures}
    return ([measure for measure in measures if not is_same[measure.path]],
            [measure for measure in measures if is_same[measure.path]])


def name_columns(variants: Variants) -> dict[str, list[str]]:
    if not variants.is_study:
        return {"run": variants.brief_labels}
    columns = {"variant": variants.names} if any(variants.names) else {}
    columns |= {variants.short_key(key): variants.keys[key] for key in variants.grid}
    return columns or {"variant": variants.labels}


def main_table(variants: Variants) -> Table:
    names, (measures, constants) = name_columns(variants), figure_columns(variants)
    ranks: dict[int, tuple[int, str]] = {}
    for ranking in variants.contests:
        before = len(ranks)
        for tied in ranking:
            rank = len(ranks) - before + 1
            ranks |= dict.fromkeys(tied, (rank, f"{rank:,}{'=' * (len(tied) > 1)}"))
    noisy = {variant for ranking in variants.contests for variant in variants.rivals(ranking)
             if variants.places["lead"][variant] == "noise"}

    def cell(measure: Measure, variant: int) -> str:
        _, low, high = measure.values[variant]
        return (measure.text(variants.columns[measure.path][variant])
                + (f"\n{measure.text(low)}\nto {measure.text(high)}" if low < high else ""))
    problems = variants.texts("problem")
    # Every job keeps its best rows.
    chosen = set(sorted(variants.best_first, key=lambda variant: ranks[variant][0]
                        if variant in ranks else math.inf)[:MOST_ROWS])
    listed = [variant for variant in variants.best_first if variant in chosen]
    rows = [[ranks[variant][1] + " ≈" * (variant in noisy) if variant in ranks else
             f"–\n{problems[variant].partition(':')[0]}",
             *(texts[variant] for texts in names.values()),
             *(cell(measure, variant) for measure in measures)]
            for variant in listed]
    values = [[ranks[variant][0] if variant in ranks else math.inf,
               *(words.number(texts[variant]) for texts in names.values()),
               *(measure.values[variant, 0] for measure in measures)] for variant in listed]
    seeds, query = variants.seeds, variants.query
    same = ", ".join(f"{measure.heading} {measure.text(variants.columns[measure.path][0])}"
                     for measure in constants)
    note = (f"Ranked by {variants.ranked_by.noun}"
            + " within each job" * (len(variants.contests) > 1)
            + "; = marks a tie" + ", and ≈ a lag within the noise" * bool(noisy) + "."
            + f" Medians of {seeds:,} seeds{', above their 95% intervals' * (seeds >= 6)}."
            * (seeds > 1) + " A run that failed or missed its target costs ∞." * any(problems)
            + f" Ratios are to {query['baseline']}." * bool(query["baseline"])
            + f" The same for all: {same}." * bool(same)
            + f" {len(rows):,} of {len(variants.labels):,} are listed."
            * (len(rows) < len(variants.labels)))
    return Table(f"{variants.noun.capitalize()}s",
                 ["rank", *names, *(measure.heading for measure in measures)], rows, note,
                 1 + len(names), ranking=Ranking(
                     [variants.brief_labels[variant] for variant in listed], values,
                     [False] * (1 + len(names)) + [bool(variants.goals.get(measure.path))
                                                   for measure in measures]))


def differing_keys(variants: Variants) -> Table:
    return Table("Keys that differ", ["key", *variants.brief_labels],
                 [[key, *(text or "–" for text in texts)] for key, texts in variants.keys.items()],
                 texts=1 + len(variants.labels))


def marked_config(config: str, keys: dict[str, list[str]]) -> str:
    """A study stores one variant's value for a varied key. This names all of them instead."""
    lines, path = ["# Varied:"] * bool(keys), [""]
    for key, texts in keys.items():
        values = [text or "null" for text in dict.fromkeys(texts)]
        lines.append(f"#   {key}: {' | '.join(values[:MOST_VALUES])}"
                     + f" | and {len(values) - MOST_VALUES:,} more" * (len(values) > MOST_VALUES))
    for line in config.splitlines():
        name = line.lstrip().partition(":")[0]
        path[(len(line) - len(line.lstrip())) // 2:] = [name]
        if ".".join(path) in keys:
            line = f"{line.partition(':')[0]}: (varied)"
        elif level := re.match(r' *- \{name: "([^"]*)"', line):
            if "machine.levels" in keys:
                continue
            for field in (key.rpartition(".")[2] for key in keys if f".{level[1]}." in key):
                line = re.sub(rf", {field}: (\[.*?\]|[^,}}]*)", f", {field}: (varied)", line)
        lines.append(line)
    return "\n".join(lines)


def report(variants: Variants) -> Report:
    first = variants.results[0]
    if variants.is_study:
        title, config = first.name, marked_config(first.plot["config"], variants.keys)
        subtitle = (f"A study of pnsim {first.summary['pnsim_version']}: "
                    f"{words.plural(len(variants.labels), 'variant')} with "
                    f"{words.plural(variants.seeds, 'seed')} each")
        details = run_report.summary_table(first)
    else:
        title, config = f"{len(variants.labels)} runs compared", ""
        subtitle, details = words.listed(variants.brief_labels, 6), differing_keys(variants)
    tables = [*([verdicts.table_of_jobs(variants), main_table(variants)] if variants.drawn else []),
              remarks(variants), details]
    return Report(title, subtitle, verdicts.answer(variants), list(warnings(variants)),
                  tiles(variants), [table for table in tables if table.rows], config)
