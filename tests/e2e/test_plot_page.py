"""Reports in a browser: on a phone, on a desktop, in dark mode and in print."""
import base64
import json
import time
from xml.etree import ElementTree

import numpy as np
import pytest

from browser import Browser
from harness import HANG_SECONDS, pnsim
from plotting import load
from test_plot_studies import MAP, sweep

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
            foreign: document.querySelectorAll("b, img, script").length - 1};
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


@pytest.mark.slow
def test_a_colour_bar_with_long_numbers_keeps_its_label(train, tmp_path):
    run = train({"presentations": 10, "data": {"source": "uniform", "dims": 3},
                 "kohonen": {"map": [32, 32], "format": "U0.8", "radius": 1, "rate": 0.3},
                 "machine": {"pns": 1024, "pns_per_chip": 4, "off_chip": {"topology": "mesh"}}})
    page = tmp_path / "run.html"
    page.write_bytes(load(run.path).render("html", "floor-plan"))
    browser = Browser(tmp_path / "profile")
    try:
        browser.emulate(1280)
        browser.open(page)
        texts = {text["text"]: text["overhang"] for text in browser.evaluate(MEASURE)["texts"]}
    finally:
        browser.close()
    assert "0.05%" in texts and texts["load"] <= 2


@pytest.mark.slow
def test_a_printed_table_repeats_its_headings(tmp_path):
    """Tall headings then push rows onto further pages."""
    page = tmp_path / "study.html"
    page.write_bytes(load(sweep(tmp_path, MAP, "machine.pns=1..16", "machine.lanes=1..16"))
                     .render("html", "trade-off"))
    browser = Browser(tmp_path / "profile")

    def pages(style):
        browser.open(page)
        browser.evaluate(f"document.querySelector('thead').style = '{style}';"
                         "document.querySelector('th').style.height = '150px'")
        return base64.b64decode(browser.call("Page.printToPDF")["data"]).count(b"/Type /Page\n")
    try:
        assert pages("") > pages("display: table-row-group")
    finally:
        browser.close()


# As a reader would: these type into a column's filter, click its heading, and read the rows.
READER = """
const table = document.querySelector("#table-variants table");
const place = name => [...table.rows[0].cells].findIndex(cell => cell.textContent == name);
const type = (name, text) => {
    const input = table.rows[1].cells[place(name)].firstChild;
    input.value = text;
    input.dispatchEvent(new Event("input"));
};
const click = name => table.rows[0].cells[place(name)].firstChild.click();
const read = () => [...table.tBodies[0].rows].filter(row => row.checkVisibility())
    .map(row => row.querySelector(".name").textContent);
"""


@pytest.mark.slow
def test_a_reader_sorts_filters_and_saves_and_needs_no_script_to_read(tmp_path):
    names = ["</script><b>x</b>", "var(--ink) & \"]]>"]
    config = {**MAP, "study": {"variants": {name: {"machine.lanes": 1 + place}
                                            for place, name in enumerate(names)}}}
    study, page = sweep(tmp_path, config, "machine.pns=2..18+2"), tmp_path / "study.html"
    plot = load(study)
    page.write_bytes(plot.render("html", "trade-off"))

    def shown(*query):
        return [f"{row['name']}, pns {row['machine']['pns']}"
                for row in json.loads(pnsim("show", study, "--json", *query).stdout)]
    browser = Browser(tmp_path / "profile")
    try:
        browser.emulate(1280)
        browser.open(page)
        browser.evaluate(READER)
        small = shown("--where", "area_mm2 <= 0.2", "--sort", "joules")
        assert 2 < len(small) < 18
        browser.evaluate("type('area (mm²)', '<= 0.2 mm²')")
        assert browser.evaluate("click('energy'); read()") == small
        assert browser.evaluate("click('energy'); read()") == small[::-1]
        low, high = np.quantile(plot.variants.columns["cost.joules"], [0.3, 0.7])
        middle = shown("--where", f"joules > {low} and joules < {high}", "--sort", "joules:max")
        browser.evaluate("type('area (mm²)', '')")
        browser.evaluate(f"type('energy', '>{low * 1e6} µJ <{high * 1e9}n')")
        assert browser.evaluate("read()") == middle != []
        assert browser.evaluate("type('energy', '< x'); type('variant', '<B>'); read()") == [
            name for name in shown("--sort", "joules:max") if "<b>" in name]
        assert "9 of 18 rows match. A condition" in browser.evaluate("document.body.innerText")

        saved = tmp_path / "trade-off.svg"
        browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
        browser.evaluate("document.querySelector('figure button').click()")
        deadline = time.monotonic() + HANG_SECONDS
        while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
        image = ElementTree.parse(saved).getroot()
        texts = "\n".join(image.itertext())
        assert all(text in texts for text in (*names, "Trade-offs", "energy (J)"))
        assert not [part for part in image.iter()
                    if "var(" in part.get("style", "") or part.tag.endswith(("}b", "}script"))]

        browser.call("Emulation.setScriptExecutionDisabled", value=True)
        browser.emulate(390)
        browser.open(page)
        browser.evaluate(READER + "table.parentNode.scrollLeft = 300")
        assert browser.evaluate("read()") == shown("--sort", "seconds")
        assert browser.evaluate("document.querySelectorAll('button, input').length") == 0
        assert browser.evaluate("""table.parentNode.scrollLeft > 0
            && table.querySelector(".name").getBoundingClientRect().left > 0""")
        assert "to see all 18 rows" in browser.evaluate("document.body.innerText")
    finally:
        browser.close()
