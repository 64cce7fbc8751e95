"""Make and Ninja settle after a build, and notice each edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.dialects import PRELUDE

DIALECTS = """include "part.td"
def A : Dialect { let name = "a"; let summary = Text; }
def B : Dialect { let name = "b"; let summary = Text; }
"""
COMMAND = f'{sys.executable} -m dialectgen d.td -I "$$FOLDER" -o "$$OUT" --depfile "$$OUT/b.py.d"'
MAKEFILE = f"$(OUT)/b.py: d.td\n\t{COMMAND}\n-include $(OUT)/b.py.d\n"
NINJA = f"rule g\n  command = {COMMAND}\n  depfile = $out.d\nbuild out/b.py: g d.td\n"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.td").write_text(PRELUDE + DIALECTS)
    Path("Makefile").write_text(MAKEFILE)
    Path("build.ninja").write_text(NINJA)


def runs(tool, folder, *options, out="out"):
    if shutil.which(tool) is None:
        pytest.skip("needs make and ninja-build")
    verbose = ["-v"] if tool == "ninja" else []
    variables = {**os.environ, "FOLDER": folder, "OUT": out}
    output = subprocess.check_output([tool, *verbose, *options], env=variables)
    return b"-m dialectgen" in output


def part_in(folder):
    Path(folder).mkdir()
    Path(folder, "part.td").write_text('defvar Text = "t";')
    return Path(folder, "part.td")


def edit(path, out="out"):
    later = Path(out, "b.py").stat().st_mtime + 10
    os.utime(path, (later, later))


@pytest.mark.parametrize("tool", ["make", "ninja"])
@pytest.mark.parametrize("folder", ["a b:c#$é", "a=b;c%(d)[*]\\'"])
def test_any_path(tool, folder):
    part = part_in(folder)
    assert runs(tool, folder)
    assert not runs(tool, folder, "-n")
    edit(part)
    assert runs(tool, folder, "-n")
    part.unlink()
    assert runs(tool, folder, "-n")


def test_make_with_an_equals_sign_in_the_output():
    part = part_in("x=y;z")
    assert runs("make", "x=y;z", out="a=b")
    assert not runs("make", "x=y;z", "-n", out="a=b")
    edit(part, "a=b")
    assert runs("make", "x=y;z", "-n", out="a=b")
