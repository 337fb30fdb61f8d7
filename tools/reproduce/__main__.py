"""Runs both papers' experiments, and writes their tables and figures beside the published ones."""
import argparse
import re
from pathlib import Path

from PIL import Image

from . import faults, papers, propagation, shortlists, splits, winner_search
from .lab import Lab

BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
FIGURE = re.compile(r"\]\(charts/([^)]+)\)")
# With the factor by which each page's figures shrink.
PAGES = {"papers.md": 2, "propagation.md": 1, "shortlists.md": 1, "splits.md": 1,
         "winner-search.md": 1, "faults.md": 1}
STUDIES = {"propagation": propagation.tables, "winner-search": winner_search.tables,
           "shortlists": shortlists.tables, "splits": splits.tables, "faults": faults.tables}


def write_report(lab: Lab, blocks: dict[str, str]) -> Path:
    sections = [f"## {name.replace('-', ' ').capitalize()}\n\n{text}"
                for name, text in blocks.items()]
    images = [f"## {path.stem}\n\n![{path.stem}]({path.name})\n" for path in lab.figures]
    report = lab.folder / "README.md"
    report.write_text("\n".join([
        "# Reproduced results\n\nEach figure of pnsim's is a median over seeds, with its 95% "
        "interval. The pages in docs/studies explain them.\n", *sections, *images]))
    return report


def shrink(source: Path, target: Path, factor: int) -> None:
    """Few pixels and few colours keep the repository small."""
    with Image.open(source) as image:
        small = image.convert("RGB").reduce(factor).quantize(48, Image.Quantize.FASTOCTREE)
    small.save(target, optimize=True)


def refresh_page(page: Path, blocks: dict[str, str], figures: list[Path]) -> None:
    """Replaces those of the page's generated blocks and figures that have been made."""
    text = BLOCK.sub(lambda found: found[1] + blocks[found[2]] + found[3]
                     if found[2] in blocks else found[0], page.read_text())
    page.write_text(text)
    (page.parent / "charts").mkdir(exist_ok=True)
    for figure in figures:
        if figure.name in FIGURE.findall(text):
            shrink(figure, page.parent / "charts" / figure.name, PAGES[page.name])


def main() -> None:
    parser = argparse.ArgumentParser(prog="reproduce", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the results go")
    parser.add_argument("--studies", action="store_true",
                        help="run the further studies in place of the papers'")
    parser.add_argument("--docs", type=Path, help="run both, and renew the pages in this folder")
    parser.add_argument("--only", choices=["papers", *STUDIES], help="run this part alone")
    arguments = parser.parse_args()
    lab = Lab(arguments.folder)
    blocks: dict[str, str] = {}
    parts = ["papers", *STUDIES] if arguments.docs else STUDIES if arguments.studies else ["papers"]
    for name in [arguments.only] if arguments.only else parts:
        if name == "papers":
            blocks |= papers.tables(lab)
            papers.figures(lab)
        else:
            blocks |= STUDIES[name](lab)
    report = write_report(lab, blocks)
    verdicts = [text for name, text in blocks.items() if name.endswith("verdicts")]
    print("", *verdicts, f"The tables and charts are in {report}", sep="\n")
    if arguments.docs:
        for page in PAGES:
            refresh_page(arguments.docs / page, blocks, lab.figures)


if __name__ == "__main__":
    main()
