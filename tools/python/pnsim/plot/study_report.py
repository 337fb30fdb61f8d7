"""The words and tables of a report on a study, or on several runs."""
from __future__ import annotations

import re
from typing import Iterator

from . import outcome, run_report, words
from .chart import Report, Table
from .variants import Measure, Variants, label_of, measure_name

MOST_ROWS, MOST_VALUES = 2000, 12
UNITS = {"seconds": "s", "joules": "J"}
REMARKS = {"message": "Failed", "machine.cannot_be_built": "Cannot be built", "notices": "Notice"}


def superlative(variants: Variants, measure: Measure) -> str:
    is_high = variants.goals[measure.path]
    if not is_high and measure.name in ("cycles", "bits", "messages", "presentations"):
        return f"fewest {measure.name}"
    return f"{'highest' if is_high else 'lowest'} {measure.noun}"


def answer(variants: Variants) -> str:
    query, count = variants.query, words.plural(len(variants.labels), variants.noun)
    condition = " and ".join(query["where"])
    if not variants.kept:
        return f"None of the {count} meets {condition}."
    filters = [*query["where"], *(f"each design's best {variants.short_key(key[len('keys.'):])}"
                                  for key in query["best_over"])]
    among = (f"The query keeps {len(variants.kept):,} of {count} ({'; '.join(filters)}). Of those"
             if filters else f"Of {count}")
    ranked = {variant for tied in variants.ranking for variant in tied}
    if not ranked.intersection(variants.answer):
        problems = dict.fromkeys(variants.texts("problem")[variant].partition(":")[0]
                                 for variant in variants.kept)
        return f"{among}, none can be ranked ({'; '.join(filter(None, problems)) or 'no value'})."
    best = variants.best_first[0]
    tied = next(tied for tied in variants.ranking if best in tied)
    if query["pareto"]:
        nouns = words.listed([label_of(path).partition(" (")[0] for path in query["pareto"]])
        among += (f", the Pareto front of {nouns} holds {len(variants.order('pareto')):,}. On the "
                  "front")
    others = f", tied with {words.plural(len(tied) - 1, 'other')}" * (len(tied) > 1)
    figures = variants.figures(best)
    return (f"{among}, “{variants.brief_labels[best]}” has the "
            f"{superlative(variants, variants.ranked_by)}{others}: it {outcome.reached(figures)}."
            + outcome.limit(figures)
            + f" These are medians of {variants.seeds:,} seeds." * (variants.seeds > 1))


def tiles(variants: Variants) -> dict[str, str]:
    """The leader in each of the main measures."""
    found = {}
    for measure in filter(None, [variants.quality, *map(variants.measures.get,
                                                        ("seconds", "joules", "area_mm2"))]):
        for best, *tied in variants.ranks(measure.path)[:1] * variants.varies(measure):
            value = measure.values[best, 0]
            found[superlative(variants, measure)] = (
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
    paths = [variants.ranked_by.path, "machine.chips", "machine.pns",
             variants.quality.path if variants.quality else "", *paths, "cost.watts"]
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
    ranks: dict[int, str] = {}
    for tied in variants.ranking:
        ranks |= dict.fromkeys(tied, f"{len(ranks) + 1:,}{'=' * (len(tied) > 1)}")

    def cell(measure: Measure, variant: int) -> str:
        _, low, high = measure.values[variant]
        return (measure.text(variants.columns[measure.path][variant])
                + (f"\n{measure.text(low)}\nto {measure.text(high)}" if low < high else ""))
    problems = variants.texts("problem")
    rows = [[ranks.get(variant) or f"–\n{problems[variant].partition(':')[0]}",
             *(texts[variant] for texts in names.values()),
             *(cell(measure, variant) for measure in measures)]
            for variant in variants.best_first[:MOST_ROWS]]
    seeds, query = variants.seeds, variants.query
    same = ", ".join(f"{measure.heading} {measure.text(variants.columns[measure.path][0])}"
                     for measure in constants)
    note = (f"Ranked by {variants.ranked_by.noun}; = marks a tie."
            + f" Medians of {seeds:,} seeds{', above their 95% intervals' * (seeds >= 6)}."
            * (seeds > 1) + " A run that failed or missed its target costs ∞." * any(problems)
            + f" Ratios are to {query['baseline']}." * bool(query["baseline"])
            + f" The same for all: {same}." * bool(same)
            + f" {len(rows):,} of {len(variants.labels):,} are listed."
            * (len(rows) < len(variants.labels)))
    return Table(f"{variants.noun.capitalize()}s",
                 ["rank", *names, *(measure.heading for measure in measures)], rows, note,
                 1 + len(names))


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
    tables = [*([main_table(variants)] if variants.drawn else []), remarks(variants), details]
    return Report(title, subtitle, answer(variants), list(warnings(variants)), tiles(variants),
                  [table for table in tables if table.rows], config)
