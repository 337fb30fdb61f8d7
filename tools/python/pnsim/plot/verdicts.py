"""The answer that opens a report on a study or on several runs: who wins, by how much, and how
firmly. The library ranks the variants, parts them into jobs and judges each lead."""
from __future__ import annotations

import math
from typing import Sequence

from . import outcome, words
from .chart import Ranking, Table
from .variants import Measure, Variants, label_of

MOST_CHANGES, MOST_JOBS, LEAST_SEEDS = 4, 2000, 6
COUNTS = ("cycles", "cycles per presentation", "messages", "presentations", "PNs", "chips")
LEADS = {"apart": "beyond the noise", "steady": "beyond the noise", "noise": "within the noise",
         "same training": "firm: same training", "untested": "too few seeds to tell"}
# These keys choose held-out rows, by the name of those rows.
HELD_OUT = {"test": ("data.test", "data.test_label_file"),
            "validation": ("data.validation", "data.validation_seed", "data.validation_label_file")}

Ranks = list[list[int]]  # variants, best first, in lists of those that tie


def superlative(variants: Variants, measure: Measure) -> str:
    is_high = variants.goals[measure.path]
    if not is_high and measure.noun in COUNTS:
        return f"fewest {measure.noun}"
    return f"{'highest' if is_high else 'lowest'} {measure.noun}"


def quoted(variants: Variants, variant: int) -> str:
    return f"“{variants.brief_labels[variant]}”"


def differing(variants: Variants, keys: Sequence[str], groups: Sequence[list[int]]) -> list[str]:
    """The keys that take several values within one of the groups."""
    return [key for key in keys if key in variants.keys and any(
        len({variants.keys[key][variant] for variant in group}) > 1 for group in groups)]


def job_keys(variants: Variants) -> list[str]:
    return differing(variants, variants.query["job_keys"], [variants.drawn])


def quality_rows(variants: Variants) -> str:
    return variants.quality.noun.split()[0] if variants.quality else ""


def data_differences(variants: Variants) -> list[str]:
    """What sets apart the rows on which the variants were trained, or their quality measured."""
    fingerprints = set(variants.texts("data.fingerprint")) - {""}
    if len(fingerprints) == 1:
        return []
    keys = [key for key, is_data in variants.query["job_keys"].items() if is_data]
    found = differing(variants, [*keys, *HELD_OUT.get(quality_rows(variants), ())],
                      [variants.drawn])
    # A fingerprint also follows the seed and the number format.
    has_changed = fingerprints and all(
        key.startswith(("machine.", "host.", "record.")) for key in variants.keys)
    return found or ["a file changed between them"] * bool(has_changed)


# ---- By how much ----

def gap(measure: Measure, base: int, other: int) -> str:
    """As "12% more energy"; empty where the two are equal or cannot be compared."""
    first, second = measure.values[[base, other], 0]
    if first == second or not math.isfinite(first - second):
        return ""
    if words.is_share(measure.path):
        rows = abs(second - first) * measure.rows
        is_counted = measure.name.rpartition(".")[2] == "accuracy" and 0.5 < rows < 20
        points = words.rounded(100 * abs(second - first))
        return (f"{points} point{'s' * (points != '1')} {'more' if second > first else 'less'} "
                + measure.noun + f" ({rows:.3g} of {measure.rows:,} rows)" * bool(is_counted))
    if min(first, second) <= 0:
        return f"{measure.text(second)} against {measure.text(first)} in {measure.noun}"
    if second >= 2 * first:
        return f"{words.rounded(second / first)} times the {measure.noun}"
    way = "more" if second > first else "fewer" if measure.noun in COUNTS else "less"
    return f"{words.percent(abs(second / first - 1))} {way} {measure.noun}"


def gaps(variants: Variants, base: int, other: int) -> str:
    """In the ranked figure, and in the main ones."""
    measures = (variants.ranked_by, variants.time, *map(variants.measures.get,
                                                        ("joules", "area_mm2")),
                None if data_differences(variants) else variants.quality)
    found = {measure.path: gap(measure, base, other) for measure in measures if measure}
    return words.listed(list(filter(None, found.values())), len(measures)) or "the same figures"


# ---- How firmly ----

def firmness(variants: Variants, best: int, rivals: list[int]) -> str:
    doubtful = variants.doubtful(rivals)
    rival = (doubtful or rivals)[0]
    lead, lost = variants.places["lead"][rival], variants.places["lost_seeds"][rival]
    seeds = words.plural(variants.seeds, "seed")
    if lead == "same training":
        return "Both learned the same weights, so this lead owes nothing to luck in training."
    if lead in ("apart", "steady"):
        return "This lead is beyond the noise: " + (
            "their 95% intervals lie apart." if lead == "apart" else
            f"their intervals overlap, but it holds in {lost:,} of the {seeds}.")
    margin = gap(variants.ranked_by, best, rival)
    which = ("this lead" if rival == rivals[0] else
             f"the lead over {quoted(variants, rival)}" + f", which has {margin}," * bool(margin))
    if lead == "untested":
        return words.capital(f"{which} may be noise: " + (
            f"a sweep with {LEAST_SEEDS} seeds would tell." if variants.seeds < LEAST_SEEDS else
            "the figure has no interval."))
    return (words.capital(f"{which} is within the noise: their 95% intervals overlap")
            + ("." if lost is None else f", and it holds in only {lost:,} of the {seeds}.")
            + f" So is the lead over {words.plural(len(doubtful) - 1, 'other')}."
            * (len(doubtful) > 1))


def one_job(variants: Variants, among: str) -> list[str]:
    leaders = variants.places["leader"]
    best = next(leader for leader in leaders if leader is not None)
    tied = next(tied for tied in variants.ranking if best in tied)
    if variants.query["pareto"]:
        nouns = [label_of(path).partition(" (")[0] for path in variants.query["pareto"]]
        among += (f", the Pareto front of {words.listed(nouns)} holds "
                  f"{len(variants.order('pareto')):,}. On the front")
    others = f", tied with {words.plural(len(tied) - 1, 'other')}" * (len(tied) > 1)
    figures, rivals = variants.figures(best), variants.rivals(variants.ranking)
    return [f"{among}, {quoted(variants, best)} has the "
            f"{superlative(variants, variants.ranked_by)}{others}: it "
            f"{outcome.reached(figures, quality_rows(variants))}"
            + outcome.order(figures) * bool(outcome.disorder(figures)),
            f"The runner-up, {quoted(variants, rivals[0])}, has {gaps(variants, best, rivals[0])}. "
            + firmness(variants, best, rivals) if rivals else "",
            outcome.limit(figures, "The winner's" if rivals else "The")]


# ---- Several jobs ----

def winners(variants: Variants) -> list[tuple[str, str, int]]:
    """Each job's name, and its best design and variant. In a tie, the last job's design stays."""
    keys, parting = differing(variants, list(variants.keys), variants.jobs), job_keys(variants)
    found: list[tuple[str, str, int]] = []
    for tied, *_ in variants.contests:
        designs = {variants.describe([variant], keys) if variants.is_study else
                   variants.brief_labels[variant]: variant for variant in tied}
        design = found[-1][1] if found and found[-1][1] in designs else next(iter(designs))
        job = ", ".join(variants.phrase(key, variants.keys[key][tied[0]]) for key in parting
                        if variants.keys[key][tied[0]])
        found.append((words.short(job, 90), design, designs[design]))
    return found


def several_jobs(variants: Variants, among: str) -> list[str]:
    keys = job_keys(variants)
    opening = f"{among} do {len(variants.jobs):,} different jobs, as {words.listed(keys)} "
    opening += "differs" if len(keys) == 1 else "differ"
    if len(variants.jobs) == len(variants.drawn):
        first, last = variants.ranking[0][0], variants.ranking[-1][-1]
        return [f"{opening}, so none is the best.",
                f"{quoted(variants, first)} "
                f"{outcome.reached(variants.figures(first), quality_rows(variants))}"
                + f" Against it, {quoted(variants, last)} has {gaps(variants, first, last)}."
                * (first != last)]
    spans: list[tuple[str, list[str]]] = []
    for job, design, _ in winners(variants):
        if not spans or spans[-1][0] != design:
            spans.append((design, []))
        spans[-1][1].append(job)
    told = [f"“{design}” " + (f"from {jobs[0]} to {jobs[-1]}" if len(keys) == 1 and len(jobs) > 2
                              else f"at {words.listed(jobs, comma='; ')}")
            for design, jobs in spans[:MOST_CHANGES]]
    best, jobs = superlative(variants, variants.ranked_by), len(variants.contests)
    leads = [variants.places["lead"][rival] for ranking in variants.contests
             for rival in variants.doubtful(variants.rivals(ranking))[:1]]
    counts = {"The best is tied": sum(len(ranking[0]) > 1 for ranking in variants.contests),
              "A lead is within the noise": leads.count("noise"),
              "There are too few seeds to tell a lead from noise": leads.count("untested"),
              "Nothing can win": len(variants.jobs) - jobs}
    return [f"{opening}. "
            + (f"“{spans[0][0]}” has the {best} in each." if len(spans) == 1 and jobs > 1 else
               f"The design with the {best} is {'; then '.join(told)}.")
            + f" It changes {words.plural(len(spans) - MOST_CHANGES, 'more time')}."
            * (len(spans) > MOST_CHANGES),
            "".join(f"{text} in {words.plural(count, 'job')}. "
                    for text, count in counts.items() if count)
            + "The Pareto front spans all jobs, and so favours the smallest. "
            * bool(variants.query["pareto"])
            + "The table “Best of each job” gives the margins." * (jobs > 1)]


def table_of_jobs(variants: Variants) -> Table:
    measure, rows, values = variants.ranked_by, [], []
    keys = differing(variants, list(variants.keys), variants.jobs)
    contests = variants.contests[:MOST_JOBS] * (len(variants.contests) > 1)
    for (job, design, best), ranking in zip(winners(variants), contests):
        rivals, ties = variants.rivals(ranking), len(ranking[0]) - 1
        runner_up = lead = "–"
        if rivals:
            runner_up = ((variants.describe(rivals[:1], keys) if variants.is_study else
                          variants.brief_labels[rivals[0]]) + f"\n{gap(measure, best, rivals[0])}")
            lead = LEADS[variants.places["lead"][(variants.doubtful(rivals) or rivals)[0]]]
        rows.append([job, design + f"\ntied with {ties:,} more" * bool(ties), runner_up, lead,
                     measure.text(variants.columns[measure.path][best])])
        values.append([*[math.nan] * 4, measure.values[best, 0]])
    return Table("Best of each job", ["job", "best", "runner-up", "least firm lead",
                                      measure.heading], rows, texts=4, ranking=Ranking(
                     [""] * len(rows), values, [False] * 4 + [bool(variants.goals[measure.path])]))


def answer(variants: Variants) -> str:
    query, count = variants.query, words.plural(len(variants.labels), variants.noun)
    if not variants.kept:
        return f"None of the {count} meets {' and '.join(query['where'])}."
    filters = [*query["where"], *(f"each design's best {variants.short_key(key[len('keys.'):])}"
                                  for key in query["best_over"])]
    keeps = f"The query keeps {len(variants.kept):,} of {count} ({'; '.join(filters)})."
    among = f"{keeps} Of those" if filters else f"Of {count}"
    if all(leader is None for leader in variants.places.get("leader", [])) or not variants.drawn:
        problems = dict.fromkeys(variants.texts("problem")[variant].partition(":")[0]
                                 for variant in variants.kept)
        return f"{among}, none can be ranked ({'; '.join(filter(None, problems)) or 'no value'})."
    first, *rest = (several_jobs(variants, f"{keeps} Those" if filters else f"The {count}")
                    if len(variants.jobs) > 1 else one_job(variants, among))
    first += f" These are medians of {variants.seeds:,} seeds." * (variants.seeds > 1)
    return "\n".join(line.strip() for line in (first, *rest) if line)
