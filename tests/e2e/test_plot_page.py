"""Reports in a browser: on a phone, on a desktop, in dark mode and in print."""
import json

import pytest

from browser import Browser
from harness import pnsim
from plotting import load

NAMES = ["<b>x</b>", "</text><img>", "$x^$ #1c2329"]
PAPER_WIDTH = 688  # pixels: A4 within the page's margins

# Each text that shows, with its size on the screen and the box that it must not leave.
MEASURE = """(() => {
    const shade = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(
            part => ((part / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const paper = shade(getComputedStyle(document.body).backgroundColor), texts = [];
    for (const element of document.querySelectorAll("body *")) {
        const own = [...element.childNodes].filter(node => node.nodeType == 3 && node.data.trim());
        if (!own.length || !element.checkVisibility()) continue;
        const look = getComputedStyle(element), svg = element.ownerSVGElement;
        const range = document.createRange();
        range.selectNodeContents(element);
        const box = (svg ? element : range).getBoundingClientRect();
        const frame = (svg || document.body).getBoundingClientRect();
        const ink = shade(svg ? look.fill : look.color);
        if (box.width) texts.push({
            text: own.map(node => node.data).join(""), is_drawn: !!svg,
            size: parseFloat(look.fontSize) * (svg ? frame.width / svg.viewBox.baseVal.width : 1),
            contrast: Math.max(ink / paper, paper / ink), in_table: !!element.closest("table"),
            overhang: Math.max(frame.left - box.left, box.right - frame.right,
                               frame.top - box.top, box.bottom - frame.bottom)});
    }
    return {texts, is_dark: paper < 0.2, width: document.documentElement.scrollWidth,
            foreign: document.querySelectorAll("b, img, script").length};
})()"""


def write_pages(folder, train):
    """A run and a study whose names are markup. The study's table is wider than paper."""
    (folder / "rows.csv").write_text("a,b,kind\n" + "".join(
        f"{row % 3},{row % 2},{NAMES[row % 3]}\n" for row in range(12)))
    config = {"model": "category", "data": {"source": "rows.csv", "label": "kind"},
              "machine": {"pns": 4, "pns_per_chip": 1}}
    run = train(config).path.rename(folder / "<b>.h5")
    (folder / "study.yaml").write_text(json.dumps({**config, "study": {"variants": {
        name: {"machine.off_chip.latency": 10 ** place} for place, name in enumerate(NAMES)}}}))
    pnsim("sweep", folder / "study.yaml", "-o", folder / "study.h5")
    for name, plot in (("run", load(run)),
                       ("study", load(folder / "study.h5", query=["--columns", "cost.*"]))):
        (folder / f"{name}.html").write_bytes(plot.render("html"))
        yield folder / f"{name}.html"


def check(browser, width, scheme, media):
    browser.emulate(width, scheme, media)
    page = browser.evaluate(MEASURE)
    texts, where = page["texts"], (width, scheme, media)
    assert page["foreign"] == 0 and page["width"] <= width, where
    assert page["is_dark"] == (scheme == "dark" and media == "screen"), where
    assert any(text["is_drawn"] and text["text"] == NAMES[0] for text in texts), where
    assert all(any(name in text["text"] for text in texts) for name in NAMES), where
    assert [text for text in texts if text["size"] < (10 if media == "screen" else 9)] == [], where
    # The numbers of chips stand on colours of their own.
    assert [text for text in texts if text["contrast"] < 4.5
            and not (text["is_drawn"] and text["text"] in "0123")] == [], where
    # On a screen, a wide table scrolls.
    assert [text for text in texts if text["overhang"] > 2
            and not (text["in_table"] and media == "screen")] == [], where


@pytest.mark.slow
def test_reports_load_nothing_and_are_legible_everywhere(train, tmp_path):
    browser = Browser(tmp_path / "profile")
    try:
        for page in write_pages(tmp_path, train):
            assert [address for address in browser.open(page)
                    if not address.startswith("data:")] == [page.as_uri()]
            for view in ((390, "light", "screen"), (1280, "light", "screen"),
                         (1280, "dark", "screen"), (PAPER_WIDTH, "dark", "print")):
                check(browser, *view)
    finally:
        browser.close()
