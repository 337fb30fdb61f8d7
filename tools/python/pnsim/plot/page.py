"""The report: one HTML file that needs no other. Its script only sorts, filters and saves."""
from __future__ import annotations

import base64
import hashlib
import math
from html import escape
from pathlib import Path
from typing import Sequence

from . import style, svg
from .chart import NORMAL, SMALL, WIDE, Drawing, Panel, Report, Table

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{}'"
SIZES = {SMALL: "small", NORMAL: "normal", WIDE: "wide"}
LONGEST_UNBROKEN = 18
MOST_UNSCROLLED = 16  # rows; more are sure to overflow the box of page.css
PORTRAIT_LETTERS, LANDSCAPE_LETTERS = 100, 140  # in a printed row


def panel_html(panel: Panel, width: float, name: str, title: str) -> str:
    versions = {"on-desktop": WIDE, "on-phone": NORMAL} if width == WIDE else {"": width}
    images = "".join(
        f'<svg class="{version}" role="img" aria-label="{escape(panel.title or title)}" '
        f'viewBox="0 0 {72 * inches:g} {72 * panel.height:g}">'
        f"{svg.of_panel(panel, inches, name + version)}</svg>"
        for version, inches in versions.items())
    return f'<div>{f"<h3>{escape(panel.title)}</h3>" * bool(panel.title)}{images}</div>\n'


def section_html(drawing: Drawing) -> str:
    chart, name = drawing.chart(), escape(drawing.name)
    legend = "".join(f"<li>{svg.of_key(key)}{escape(key.name)}</li>" for key in chart.legend)
    panels = "".join(panel_html(panel, chart.width, f"{name}{place}", drawing.title)
                     for place, panel in enumerate(chart.panels))
    span = "half" if len(chart.panels) * chart.width <= NORMAL else "full"
    return (f'<figure id="{name}" class="{span}"><header><h2>{escape(drawing.title)}</h2>'
            f"<code>--figure {name}</code></header>\n"
            f'<p class="caption">{escape(chart.caption)}</p>\n'
            + f'<ul class="legend">{legend}</ul>\n' * bool(legend)
            + f'<div class="panels {SIZES[chart.width]}">{panels}</div></figure>\n')


def with_details(text: str) -> str:
    first, *details = escape(text).split("\n")
    return first + "".join(f"<small>{line}</small>" for line in details)


def row_html(tag: str, cells: Sequence[str], texts: int, attributes: Sequence[str] = (),
             name: str = "") -> str:
    """Short words stay on one line, as numbers do."""
    kinds = ["" if place >= texts else ' class="words"' if len(cell) <= LONGEST_UNBROKEN else
             ' class="words long"' for place, cell in enumerate(cells)]
    contents = list(map(with_details, cells))
    contents[0] += f'<span class="name">{escape(name)}</span>' * bool(name)
    return "<tr>" + "".join(f"<{tag}{kind}{more}>{content}</{tag}>" for kind, more, content
                            in zip(kinds, attributes or [""] * len(cells), contents)) + "</tr>\n"


def rows_html(table: Table) -> tuple[str, str]:
    """The head and the body."""
    if not table.ranking:
        return (row_html("th", table.header, table.texts),
                "".join(row_html("td", cells, table.texts) for cells in table.rows))
    names, values, high_is_best = table.ranking

    def attribute(value: float) -> str:
        return f' data-value="{value:.15g}"'.replace("inf", "Infinity") * (not math.isnan(value))
    return (row_html("th", table.header, table.texts,
                     [" data-high" * is_high for is_high in high_is_best]),
            "".join(row_html("td", cells, table.texts, list(map(attribute, own)), name)
                    for cells, own, name in zip(table.rows, values, names)))


def anchor(table: Table) -> str:
    return "table-" + table.title.lower().replace(" ", "-")


def paper_of(table: Table) -> str:
    """The classes that keep a table's columns on the page."""
    letters = sum(1.5 + max(*map(len, heading.split() or [""]),
                            *(min(len(line), LONGEST_UNBROKEN)
                              for cell in cells for line in cell.split("\n")))
                  for heading, *cells in zip(table.header, *table.rows))
    return "landscape" * (letters > PORTRAIT_LETTERS) + " folded" * (letters > LANDSCAPE_LETTERS)


def table_html(table: Table) -> str:
    head, body = rows_html(table)
    is_tall = len(table.rows) > MOST_UNSCROLLED
    has_names = bool(table.ranking and any(table.ranking.names))
    classes = paper_of(table) + " ranked" * has_names + " tall" * is_tall
    return (f'<details id="{anchor(table)}" class="{classes}"{" open" * table.is_open}>'
            f"<summary>{escape(table.title)}</summary>"
            + f"<p>{escape(table.note)}</p>" * bool(table.note)
            + f'<div class="table" tabindex="0"><table><thead>{head}</thead>'
            f"<tbody>{body}</tbody></table></div>"
            + f'<p class="more">Scroll within the table to see all {len(table.rows):,} rows.</p>'
            * is_tall + "</details>\n")


def html_of(report: Report, drawings: Sequence[Drawing]) -> str:
    with style.styled():
        charts = "".join(map(section_html, drawings))
    links = {**{drawing.name: drawing.title for drawing in drawings},
             **{anchor(table): table.title for table in report.tables}}
    contents = " ".join(f'<a href="#{escape(name)}">{escape(title)}</a>'
                        for name, title in links.items())
    tiles = "".join(f"<div><dt>{escape(name)}</dt><dd>{with_details(value)}</dd></div>"
                    for name, value in report.tiles.items())
    warnings = "".join(f"<p>{escape(warning)}</p>" for warning in report.warnings)
    config = f'<details id="config"><summary>Config</summary><pre>{escape(report.config)}</pre>'
    answer = "".join(f"<p>{escape(line)}</p>" for line in report.answer.split("\n"))
    script = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    policy = POLICY.format(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(report.title)} – pnsim</title>
<style>{Path(__file__).with_name("page.css").read_text()}</style></head>
<body><h1>{escape(report.title)}</h1>
<p class="subtitle">{escape(report.subtitle)}</p>
<div id="answer">{answer}</div>
{f"<aside>{warnings}</aside>" * bool(warnings)}{f"<dl>{tiles}</dl>" * bool(tiles)}
<nav>{contents}</nav>
<main>{charts}</main>
{"".join(map(table_html, report.tables))}{f"{config}</details>" * bool(report.config)}
<script>{script}</script>
</body></html>
"""
