"""The manual's commands print what it shows, its links work, and its generated page is current."""
import re
import shutil
import subprocess
from fnmatch import fnmatchcase

import pytest

from harness import BUILD, CONFIGS, ENVIRONMENT, HANG_SECONDS, LOCAL_MPI, ROOT, pnsim

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NAMES = [page.stem for page in PAGES]


def commands_of(page):
    """Blocks marked `sh slow` take long, or need root or further packages."""
    return "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))


def shown_lines_of(page):
    """A `text` block shows some lines of the output, and `...` stands for any part of a line."""
    blocks = re.findall(r"^```text\n(.*?)^```", page.read_text(), re.M | re.S)
    return [" ".join(line.split()) for line in "".join(blocks).splitlines()]


def lines_not_printed(page, output):
    printed = iter(" ".join(line.split()) for line in output.splitlines())
    return [shown for shown in shown_lines_of(page)
            if not any(fnmatchcase(line, shown.replace(" ...", "*")) for line in printed)]


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)],
                         ids=lambda page: page.stem)
def test_commands_run(tmp_path, page):
    shutil.copytree(CONFIGS, tmp_path / "configs")
    (tmp_path / "src").symlink_to(ROOT / "src")
    environment = dict(ENVIRONMENT, PATH=f"{BUILD}:/usr/bin:{ENVIRONMENT['PATH']}")
    done = subprocess.run([LOCAL_MPI, "bash", "-e", "-c", commands_of(page)], cwd=tmp_path,
                          env=environment, stdin=subprocess.DEVNULL, text=True,
                          capture_output=True, timeout=HANG_SECONDS)
    assert done.returncode == 0, done.stderr
    assert lines_not_printed(page, done.stdout) == []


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


@pytest.mark.parametrize("example", ["train_map", "own_rule"])
def test_an_example_prints_the_same_on_any_rank_count(example):
    alone, spread = (pnsim(program=BUILD / "examples" / example, ranks=ranks).stdout
                     for ranks in (1, 2))
    assert "cycles" in alone and alone == spread
