"""Runs the code in the manual, and follows its links.

A page runs from top to bottom in an empty folder that also has defs/ and examples/. A
block with a `title="name"` is written to that file, and a `python` block is run. Of a
`console` block, each `$ ` line is run, and the lines below must be in its output, in order.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.tools import ROOT, llvm_include_dir, llvm_tool, qemu

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNER = Path(__file__).with_name("runner.py")
NEEDS = {
    "llvm-config": llvm_include_dir,
    "--engine qemu": qemu,
    'engine="qemu"': qemu,
    "clang-22": lambda: llvm_tool("clang"),
    "$ ninja": lambda: shutil.which("ninja") or pytest.skip("needs ninja-build"),
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path):
    text = page.read_text("utf-8")
    for block in re.findall(
        r"^```(?:console|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE
    ):
        for marker, require in NEEDS.items():
            if marker in block:
                require()
    for folder in ("defs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    run = subprocess.run(
        [sys.executable, RUNNER, page],
        cwd=tmp_path,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(
        r"^```.*?^```|`[^`\n]*`",
        "",
        page.read_text("utf-8"),
        flags=re.DOTALL | re.MULTILINE,
    )
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or target.suffix != ".md" or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [
        page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme
    ] == []
