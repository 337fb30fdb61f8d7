"""The manual's commands print what it shows, its links work, and its generated page is current."""
import re

import pytest

from harness import BUILD, ROOT, pnsim
from manual import BLOCK, PAGES, commands_of, with_real_output

NAMES = [page.stem for page in PAGES]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page.read_text())],
                         ids=lambda page: page.stem)
def test_commands_print_what_the_page_shows(tmp_path, page):
    """`make manual` writes the output into the pages again."""
    assert page.read_text() == with_real_output(page.read_text(), tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_no_shown_output_escapes_the_check(page):
    kinds = [block["kind"] for block in BLOCK.finditer(page.read_text())]
    assert set(kinds) <= {"sh", "sh slow", "text", "python", "python slow", "c", "formula"}
    assert all(before == "sh" for before, kind in zip(["", *kinds], kinds) if kind == "text")


def test_a_block_shows_the_chosen_lines_of_its_own_commands(tmp_path):
    page = ("```sh\necho a 0\n```\n```sh\necho a 1; echo b 2; echo '  c 3'\n```\n"
            "<!-- lines: a c -->\n```text\n{}```\n")
    assert with_real_output(page.format("old\n"), tmp_path) == page.format("a 1\n  c 3\n")
    with pytest.raises(AssertionError, match="no line starts with"):
        with_real_output(page.format("").replace("a c", "a d"), tmp_path / "again")


def anchors_of(page):
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


@pytest.mark.parametrize("page", PAGES, ids=NAMES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor


def test_the_readme_or_the_findings_list_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"{page.relative_to(ROOT)})" not in readme
            and f"studies/{page.name})" not in (ROOT / "docs" / "findings.md").read_text()] == []


def test_the_key_page_is_current():
    """`make keys` writes it again."""
    assert (ROOT / "docs" / "keys.md").read_text() == pnsim("keys", "--markdown").stdout


def test_the_man_page_has_every_command_and_option():
    page = (ROOT / "docs" / "pnsim.1").read_text().replace("\\-", "-")
    for name in re.findall(r"^  pnsim (\w+)", pnsim("--help").stdout, re.M):
        assert f"pnsim {name}" in page
        for option in re.findall(r"^  (--\w+)", pnsim(name, "--help").stdout, re.M):
            assert option in page


@pytest.mark.parametrize("example", ["train_map", pytest.param("own_rule", marks=pytest.mark.slow)])
def test_an_example_prints_the_same_on_any_rank_count(example):
    alone, spread = (pnsim(program=BUILD / "examples" / example, ranks=ranks).stdout
                     for ranks in (1, 2))
    assert "cycles" in alone and alone == spread


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_a_page_goes_on_with_the_winner_of_its_search(page):
    text = (ROOT / page).read_text().split("pnsim optimize")[1]
    names, values = (line.split() for line in text.split("```text\n")[1].splitlines()[:2])
    chosen = re.findall(r"--set \w+\.(\w+)=(\S+)", text.split("pnsim run")[1].split("```")[0])
    assert dict(chosen) == dict(zip(names[:names.index("area_mm2")], values))
