"""How a network tells classes apart."""
from __future__ import annotations

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from . import style, words
from .chart import Chart, Drawing, Key, Panel
from .result import Array, Result

MOST_NAMED, MOST_COUNTED = 26, 11
MATRIX_LETTERS, BAR_LETTERS = 14, 20
RIGHT, WRONG = Key("right", style.PIXEL_BLUE), Key("wrong", style.RED)
NO_ANSWER = "(none)"


def drawings(result: Result) -> list[Drawing]:
    found = [("confusion", "Confusion matrix", confusion, bool(judged(result))),
             ("recall", "Recall per class", recall, bool(judged(result))),
             ("prototypes", "Prototypes per class", prototypes,
              "prototypes_per_class" in result.summary.get("metrics", {}))]
    return [Drawing(name, title, partial(draw, result)) for name, title, draw, has in found if has]


def judged(result: Result) -> dict[str, str]:
    """The sets of rows that have a confusion matrix, test rows first, and their groups."""
    groups = {rows: "metrics/" + group.replace(".", "/") for rows, group in words.ROW_SETS.items()}
    return {rows: group for rows, group in groups.items()
            if f"{group}confusion" in result and result[f"{group}confusion"].any()}


def class_names(result: Result, count: int = 0) -> list[str]:
    """One-hot targets stand for classes, where there are no labels."""
    for path in "data/class_names", "data/target_names":
        if path in result:
            return result.texts(path)
    return [f"output{number + 1}" for number in range(count)]


def draw_matrix(counts: Array, names: list[str], axes: Axes) -> None:
    classes, answers = counts.shape
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    pixels = to_rgba_array([WRONG.colour, RIGHT.colour])[np.eye(classes, answers, dtype=int)]
    faintest = 0.1 if answers <= MOST_COUNTED else 0.35  # counts must stay legible
    pixels[..., 3] = np.where(counts > 0, faintest + 0.65 * np.sqrt(shares), 0)
    axes.imshow(pixels, interpolation="none", aspect="auto")
    axes.set(xlabel="answer", ylabel="true class")
    axes.spines[:].set_visible(True)
    if classes > MOST_NAMED:
        axes.set(xlabel="answer (class number)", ylabel="true class number")
        return
    labels = words.distinct(names[:answers], MATRIX_LETTERS)
    is_upright = answers * max(map(len, labels)) > 38
    axes.set_xticks(range(answers), labels, color=style.INK)
    axes.set_yticks(range(classes), labels[:classes], color=style.INK)
    for label in axes.get_xticklabels():
        if is_upright and len(label.get_text()) > 1:
            label.set(rotation=90, rotation_mode="anchor", ha="right", va="center")
    axes.tick_params(length=0)
    if answers <= MOST_COUNTED:
        for row, column in np.argwhere(counts):
            count = counts[row, column]
            axes.text(column, row, str(count) if count < 1e4 else words.compact(count),
                      ha="center", va="center")


def confusion(result: Result) -> Chart:
    matrices = {rows: result[f"{group}confusion"] for rows, group in judged(result).items()}
    rows, counts = next(iter(matrices.items()))
    names = [*class_names(result, len(counts)), NO_ANSWER]
    wrong = np.where(np.eye(len(counts), len(names), dtype=bool), 0, counts)
    wanted, answer = np.unravel_index(wrong.argmax(), wrong.shape)
    labels = words.distinct(names)
    mistake = (f"The commonest mistake is to give “{labels[wanted]}” "
               + (f"the answer “{labels[answer]}”" if answer < len(counts) else
                  "no answer") + f" ({words.plural(wrong.max(), 'row')}).")
    shown = counts if counts[:, -1].any() else counts[:, :-1]
    height = min(1.6 + 0.25 * len(counts), 3.5)
    return Chart([Panel(partial(draw_matrix, shown, names), height=height)],
                 f"The {rows} rows of each class, by the answer that they got. A stronger colour "
                 f"is a larger share. {mistake if wrong.any() else 'No answer is wrong.'}",
                 lambda: ({"rows": rows, "class": name, "answer": names, "count": answers}
                          for rows, counts in matrices.items()
                          for name, answers in zip(names, counts)), [RIGHT, WRONG])


def class_bars(labels: list[str], values: Array, label: str, axes: Axes) -> None:
    axes.barh(range(len(labels)), values, 0.66, color=style.BLUE)
    style.name_rows(axes, labels)
    axes.set_xlabel(label)


def bars_height(count: int) -> float:
    return 0.55 + count * (0.2 if count <= 12 else 0.118)


def recall(result: Result) -> Chart:
    recalls = {rows: result[f"{group}recall"] for rows, group in judged(result).items()}
    (rows, values), *others = recalls.items()
    names, known = class_names(result, len(values)), int(np.isfinite(values).sum())
    order = np.argsort(values, kind="stable")[:min(known, MOST_NAMED)]
    marks = [Key(f"{name} rows", style.INK, None, marker, 4, True)
             for (name, _), marker in zip(others[::-1], "oD")]

    def draw(axes: Axes) -> None:
        # A value stands at the foot of its bar, since other rows' marks may lie near its end.
        labels = words.distinct(names, BAR_LETTERS)
        class_bars([f"{labels[number]}: {words.percent(values[number])}" for number in order],
                   values[order], "recall", axes)
        for key, (_, other) in zip(marks, others[::-1]):
            axes.plot(other[order], range(len(order)), **key.look, clip_on=False)
        axes.set_xlim(0, 1)
        style.amount_axis(axes.xaxis, True)
        axes.set_xticks([0, 0.5, 1])
    return Chart([Panel(draw, height=bars_height(len(order)))],
                 f"The share of each class's {rows} rows that got the right answer, lowest first."
                 + f" Of {known:,} classes, the lowest {len(order)} are shown."
                 * (known > len(order)), lambda: [{"class": names, **recalls}],
                 [Key(f"{rows} rows", style.BLUE), *marks])


def prototypes(result: Result) -> Chart:
    counted: dict[str, int] = result.summary["metrics"]["prototypes_per_class"]
    names, counts = list(counted), np.array(list(counted.values()))
    order = np.argsort(-counts, kind="stable")[:MOST_NAMED]

    def draw(axes: Axes) -> None:
        labels = words.distinct(names, BAR_LETTERS)
        class_bars([labels[number] for number in order], counts[order], "prototypes", axes)
        style.label_bars(axes, counts[order], [f"{count:,}" for count in counts[order]])
        style.count_axis(axes.xaxis)
    return Chart([Panel(draw, height=bars_height(len(order)))],
                 "How many prototypes each class needed, most first."
                 + f" Of {len(names):,} classes, the first {len(order)} are shown."
                 * (len(names) > len(order)), lambda: [{"class": names, "prototypes": counts}])
