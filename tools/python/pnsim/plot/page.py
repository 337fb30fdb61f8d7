"""The report: one HTML file that needs no other, and runs no script."""
from __future__ import annotations

import base64
import math
import struct
from html import escape
from pathlib import Path
from typing import Any, Iterator

from . import studies, style
from .result import Result, Tree
from .study import Study
from .style import Drawing

CSS_PIXELS_A_DOT = 0.62


def number(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def leaves(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def table(header: list[str], rows: list[list[str]]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"
    body = "".join(row("td", cells) for cells in rows)
    return f'<div class="table"><table>\n{row("th", header)}{body}</table></div>'


def section(drawing: Drawing) -> str:
    figure, caption = style.draw(drawing)
    image = style.image(figure, "png")
    width, height = (round(dots * CSS_PIXELS_A_DOT) for dots in struct.unpack(">II", image[16:24]))
    name, title = escape(drawing.name), escape(drawing.title)
    return (f'<section id="{name}"><h2>{title} <code>--figure {name}</code></h2>\n'
            f'<figure><img alt="{title}" width="{width}" height="{height}" '
            f'src="data:image/png;base64,{base64.b64encode(image).decode()}">\n'
            f"<figcaption>{escape(caption)}</figcaption></figure></section>\n")


def run_lead(summary: Tree) -> str:
    machine, cost, metrics = summary["machine"], summary["cost"], summary.get("metrics", {})
    tiles = {name.replace("_", " "): number(metrics[name])
             for name in (*style.QUALITIES, "prototypes", "traced_error") if name in metrics}
    tiles |= {"cycles": style.amount(cost["cycles"]),
              "simulated time": style.amount(cost["seconds"], "s"),
              "energy": style.amount(cost["joules"], "J")}
    if "area_mm2" in cost:  # 0.1.0 priced no silicon
        tiles |= {"leakage": style.amount(cost["static_joules"], "J"),
                  "power": style.amount(cost["watts"], "W"),
                  "area": f"{number(cost['area_mm2'])} mm²"}
    words = (f"A {summary['model']} run on {style.plural(machine['pns'], 'PN')} and "
             f"{style.plural(machine['chips'], 'chip')}, {summary['status']} after "
             f"{style.plural(summary['presentations'], 'presentation')}.")
    if "cannot_be_built" in machine:
        words += f" This machine cannot be built: {machine['cannot_be_built']}."
    return f'<p>{escape(words)}</p>\n<dl>' + "".join(
        f"<div><dt>{name}</dt><dd>{escape(value)}</dd></div>" for name, value in tiles.items()
    ) + "</dl>"


def study_lead(study: Study) -> str:
    summary = study.result.summary
    words = (f"A study of {style.plural(summary['variants'], 'variant')} at "
             f"{style.plural(summary['seeds'], 'seed')}, {summary['status']}.")
    for state in ("failed", "pending"):
        if summary[state] > 0:
            words += f" {state.capitalize()}: {style.plural(summary[state], 'run')}."
    if study.is_unbuildable.any():
        words += f" {style.plural(int(study.is_unbuildable.sum()), 'variant')} cannot be built."
    return f"<p>{escape(words)}</p>"


def interval(median: float, low: float, high: float) -> str:
    def text(value: float) -> str:
        if math.isinf(value):
            return "∞"
        return f"{value:.3g}" if 0.01 <= value < 1 else style.compact(value)
    if math.isnan(median):
        return "–"
    return text(median) + (f"\n{text(low)} to {text(high)}" if low < high else "")


def study_table(study: Study) -> str:
    measures = studies.compared(study)
    rows = [[label + f"\ncannot be built: {cause}" * bool(cause),
             *(interval(*measure.values[variant]) for measure in measures)]
            for variant, (label, cause) in enumerate(zip(study.labels, study.obstacles))]
    return ('<details open><summary>Variants</summary><p>Medians, over their 95% intervals. A run '
            "that failed or did not converge counts as ∞.</p>"
            f"{table(['variant', *(measure.label for measure in measures)], rows)}</details>")


def report(result: Result, drawings: list[Drawing]) -> str:
    study = Study(result) if result.is_study else None
    title = escape(Path(result.path).name)
    contents = " ".join(f'<a href="#{escape(drawing.name)}">{escape(drawing.title)}</a>'
                        for drawing in drawings)
    figures = [[name, number(value)] for name, value in leaves(result.summary)]
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} – pnsim</title>
<style>{Path(__file__).with_name("page.css").read_text()}</style></head>
<body><h1>{title}</h1>
{study_lead(study) if study else run_lead(result.summary)}
<nav>{contents}</nav>
{"".join(map(section, drawings))}
{study_table(study) if study else ""}
<details><summary>Summary</summary>{table(["name", "value"], figures)}</details>
<details><summary>Config</summary><pre>{escape(result.plot["config"])}</pre></details>
<footer>From a result of pnsim {escape(result.summary["pnsim_version"])}.</footer>
</body></html>
"""
