"""Numbers and users' text, as they stand in labels and sentences."""
from __future__ import annotations

import math
import re
from os.path import commonprefix
from typing import Any, Sequence

from matplotlib import ticker

LONGEST_LABEL = 40
# In the order in which a report gives them.
QUALITIES = {"accuracy": "accuracy", "quantization_error": "quantization error",
             "balanced_accuracy": "balanced accuracy", "best_guess_accuracy": "best-guess accuracy",
             "topographic_error": "topographic error", "rms_error": "RMS error", "r2": "R²",
             "max_error": "largest error"}
# The rows that a metric is taken on, and its group within the metrics.
ROW_SETS = {"test": "test.", "validation": "validation.", "training": ""}


def is_formula(name: str) -> bool:
    return bool(re.search(r"[+*/^(]| - ", name))


def is_share(name: str) -> bool:
    endings = "accuracy", "topographic_error", "_share", "utilisation"
    return name.endswith(endings) and not name.startswith("ratio.") and not is_formula(name)


def spoken(name: str) -> str:
    return name.replace("_", " ").replace(".", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def short(text: str, most: int = LONGEST_LABEL) -> str:
    """A user's text as a label: on one line, printable, and of bounded length."""
    text = printable(text)
    return text if len(text) <= most else f"{text[:most // 2]}…{text[1 - most // 2:]}"


def distinct(names: Sequence[str], most: int = LONGEST_LABEL) -> list[str]:
    """Labels that all differ. Long names that begin alike are shown from where they part, and if
    some still agree, all get their number, from 1."""
    def cut(text: str) -> str:
        return text if len(text) <= most else text[:most - 1].rstrip() + "…"

    names = list(map(printable, names))
    alike: dict[str, list[str]] = {}
    for name in names:
        if len(name) > most:
            alike.setdefault(name[:most - 4], []).append(name)
    starts: dict[str, int] = {}
    for group in alike.values():
        shared = commonprefix(group) if len(set(group)) > 1 else ""
        word = max(map(shared.rfind, " _-/")) + 1
        starts |= dict.fromkeys(group, max(word, len(shared) - most // 2))
    labels = [cut("…" + name[starts[name]:] if starts.get(name) else name) for name in names]
    if len(set(labels)) == len(labels):
        return labels
    return [cut(f"{number}: {label}") for number, label in enumerate(labels, 1)]


def number(text: str) -> float:
    """NaN for a text that is none."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def note(notice: str) -> str:
    return f"Note: {notice}."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 4, comma: str = ", ") -> str:
    """As "a, b and c", or "a, b and 7 more"."""
    if len(items) > most:
        items = [*items[:most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [comma.join(items[:-1]), *items[-1:]]))


def amount(value: float | None, unit: str = "", digits: int = 3) -> str:
    """With an SI prefix: 1.5 M, 20 µJ. A run of no cycles has no power."""
    if value is None or math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞"
    return str(ticker.EngFormatter(unit, sep="\N{NO-BREAK SPACE}")(float(f"{value:.{digits}g}")))


def compact(value: float) -> str:
    return "".join(amount(value).split())


def rounded(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def quality(name: str, value: float) -> str:
    return percent(value) if is_share(name) else rounded(value)


def exact(value: Any) -> str:
    """For a table: every digit of a count, and six of a real."""
    if isinstance(value, str):
        return value
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞"
    if isinstance(value, int) or value % 0.5 == 0 and abs(value) < 1e15:
        return f"{value:,}".removesuffix(".0")
    return f"{value:,.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:,.6g}"
