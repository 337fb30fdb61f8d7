"""The tables of docs/studies/shortlists.md."""
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fashion import TRAINING_IMAGES, write_small_images

from .lab import Lab, Study, Variant, bold, table, three_digits
from .winner_search import CYCLES, FIT_MARGIN, JOULES, ORDER_MARGIN, ROWS, WIRINGS

CONFIG, BLOCK, KEEP = "winner-shortlist", "kohonen.shortlist.block", "kohonen.shortlist.keep"
SIDE, CHIPS, TASKS = 256, (16, 64, 256, 1024, 4096), ("training", "inference")
SEARCHES = {"own": ("chain", "tree"), "mesh": ("chain", ROWS)}
# A shortlist pays if it gains this factor, and the chain is back if it loses no more.
MARGIN = 1.1
Designs = dict[str, Study]  # by wiring


class Shortlist(NamedTuple):
    block: int
    keep: int

    def leaders(self) -> int:
        return (SIDE // self.block) ** 2

    def searched(self) -> int:
        return self.leaders() + self.keep * self.block ** 2

    def settings(self) -> list[str]:
        return [f"{BLOCK}={self.block}", f"{KEEP}={self.keep}"]


SHORTLISTS = [Shortlist(block, keep) for block in (8, 16) for keep in (1, 4)]
FULL = [f"{BLOCK}=none", f"{KEEP}=4"]


def judge_quality(lab: Lab, data: Sequence[str]) -> tuple[Shortlist, list[str]]:
    """Of those with equal quality, the one that searches the fewest nodes, and then leaders."""
    def errors(variant: Variant) -> list[float]:
        return [variant[f"metrics.validation.{kind}_error"].median
                for kind in ("quantization", "topographic")]

    full, = lab.sweep(CONFIG, *data, *FULL, output="shortlist-none").variants.values()
    study = lab.sweep(CONFIG, *data, output="shortlist-quality")
    (full_fit, full_order), cells, equal = errors(full), [], []
    for shortlist in SHORTLISTS:
        fit, order = errors(study[shortlist])
        if fit <= full_fit * FIT_MARGIN and order <= full_order + ORDER_MARGIN:
            equal.append(shortlist)
        cells.append(bold(f"{fit / full_fit:.3f}, {order - full_order:+.3f}", shortlist in equal))
    return min(equal, key=lambda each: (each.searched(), each.leaders())), cells


def designs(lab: Lab, *settings: str) -> Designs:
    return {wiring: lab.sweep(CONFIG, *settings, *WIRINGS[wiring], output="shortlist-priced",
                              seeds=1, vary={"kohonen.winner": searches, "machine.task": TASKS,
                                             "machine.chips": CHIPS})
            for wiring, searches in SEARCHES.items()}


def least(priced: Designs, figure: str, task: str, chips: int,
          wirings: Iterable[str] = SEARCHES) -> float:
    return min(priced[wiring][search, task, chips][figure].median
               for wiring in wirings for search in SEARCHES[wiring])


def gain_rows(full: Designs, short: Designs) -> Iterable[list[str]]:
    for task in TASKS:
        for name, figure in ("energy", JOULES), ("cycles", CYCLES):
            gains = [least(full, figure, task, chips) / least(short, figure, task, chips)
                     for chips in CHIPS]
            yield [f"{task}, {name}", *(bold(three_digits(gain), gain >= MARGIN) for gain in gains)]


def chain_rows(full: Designs, short: Designs) -> Iterable[list[str]]:
    for wiring in SEARCHES:
        for name, priced in ("full", full), ("shortlist", short):
            losses = [priced[wiring]["chain", "training", chips][CYCLES].median
                      / least(priced, CYCLES, "training", chips, [wiring]) for chips in CHIPS]
            yield [wiring, name, *(bold(three_digits(loss), loss <= MARGIN) for loss in losses)]


def leader_table(lab: Lab, data: Sequence[str]) -> str:
    """On 256 chips, what it gains to spread the leaders over more of them."""
    shortlist, spreads, searches = Shortlist(8, 4), (16, 32, 64), ("chain", "tree", "grid")

    def figures(study: Study, search: str, *more: int) -> list[float]:
        training, inference = (study[(search, task, *more)] for task in TASKS)
        return [training["cost.joules"].median - training["cost.static_joules"].median,
                training["off_chip_bits"].median, 1 / inference["cost.rows_per_second"].median]

    rows = []
    for pns in 1, 16:
        machine = *data, "machine.chips=256", f"machine.pns_per_chip={pns}"
        axes = {"kohonen.winner": searches, "machine.task": TASKS}
        counts = [shortlist.leaders() // (chips * pns) for chips in spreads]
        full = lab.sweep(CONFIG, *machine, *FULL, output="shortlist-priced", seeds=1, vary=axes)
        short = lab.sweep(CONFIG, *machine, *shortlist.settings(), output="shortlist-priced",
                          seeds=1, vary={**axes, "machine.leaders_per_pn": counts})
        rows += [[pns, f"`{search}`", *(
            ", ".join(f"{before / after:.1f}" for before, after
                      in zip(figures(full, search), figures(short, search, count)))
            for count in counts)] for search in searches]
    return table(["PNs per chip", "Search", *(f"Leaders on {chips} chips" for chips in spreads)],
                 rows)


def tables(lab: Lab) -> dict[str, str]:
    images = [f"data.source={write_small_images(TRAINING_IMAGES, lab.folder / 'images.csv')}"]
    sources: dict[str, list[str]] = {"images": images, "square": []}
    quality, gains, chains = [], [], []
    for name, data in sources.items():
        chosen, cells = judge_quality(lab, data)
        full, short = designs(lab, *data, *FULL), designs(lab, *data, *chosen.settings())
        quality.append([name, *cells, f"{chosen.block}, {chosen.keep}"])
        gains += [[name, *row] for row in gain_rows(full, short)]
        chains += [[name, *row] for row in chain_rows(full, short)]
    sizes = [f"{CHIPS[0]} chips", *(f"{chips:,}" for chips in CHIPS[1:])]
    return {"shortlist-quality": table(
                ["Data", *(f"Block {block}, keep {keep}" for block, keep in SHORTLISTS), "Chosen"],
                quality),
            "shortlist-gains": table(["Data", "Figure", *sizes], gains),
            "shortlist-chain": table(["Data", "Links", "Search", *sizes], chains),
            "shortlist-leaders": leader_table(lab, images)}
