"""Runs the commands of the manual. `make manual` rewrites what the pages show of their output.

A block marked `text` shows the output of the `sh` block before it. A comment above the block, such
as `<!-- lines: status cycles -->`, keeps only the lines that start with those words.
"""
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD, CONFIGS, ENVIRONMENT, HANG_SECONDS, LOCAL_MPI, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^(?P<head>(?:<!-- lines: (?P<words>[^\n]*) -->\n)?```(?P<kind>[^\n]*)\n)"
                   r"(?P<body>.*?)^```", re.M | re.S)


def commands_of(text: str) -> list[str]:
    """Blocks marked `sh slow` take long, or need root or further packages."""
    return [block["body"] for block in BLOCK.finditer(text) if block["kind"] == "sh"]


def outputs_of(commands: list[str], folder: Path) -> list[str]:
    """One shell runs all blocks, so that each finds the files and variables of those before it."""
    shutil.copytree(CONFIGS, folder / "configs")
    (folder / "src").symlink_to(ROOT / "src")
    environment = dict(ENVIRONMENT, PATH=f"{BUILD}:/usr/bin:{ENVIRONMENT['PATH']}")
    done = subprocess.run([LOCAL_MPI, "bash", "-e", "-c", "printf '\\f'\n".join(commands)],
                          cwd=folder, env=environment, stdin=subprocess.DEVNULL, text=True,
                          capture_output=True, timeout=HANG_SECONDS)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\f")


def excerpt(output: str, words: list[str]) -> str:
    lines = [line.rstrip() + "\n" for line in output.splitlines()]
    if words:
        lines = [line for line in lines if line.strip() and line.split()[0] in words]
        missing = set(words) - {line.split()[0] for line in lines}
        assert not missing, f"no line starts with {sorted(missing)} in:\n{output}"
    assert lines, "the commands before a `text` block print nothing"
    return "".join(lines)


def with_real_output(text: str, folder: Path) -> str:
    outputs = iter(outputs_of(commands_of(text), folder))
    output = ""

    def renew(block: re.Match[str]) -> str:
        nonlocal output
        shown, output = output, next(outputs) if block["kind"] == "sh" else ""
        if block["kind"] != "text":
            return block[0]
        return block["head"] + excerpt(shown, (block["words"] or "").split()) + "```"

    return BLOCK.sub(renew, text)


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        if "```text" in page.read_text():
            print(page, flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                page.write_text(with_real_output(page.read_text(), Path(scratch)))
